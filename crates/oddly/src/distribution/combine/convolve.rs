//! The sum of two independent rolls.

use crate::distribution::{Distribution, Stored, Table, Tally, outcome_at, stride};
use crate::error::Result;
use crate::meter::{Cost, Meter};
use crate::number::{Count, Grid, Weight, Wide, gcd, product, sorted_rolls, words_for};

/// Up to this many pairs of floating rows are added one by one, and no tail is trimmed.
const UNTRIMMED_PAIRS: f64 = 1e4;

/// The size of a table, real or foreseen.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Shape {
    pub rows: f64,
    /// From the lowest outcome to the highest.
    pub span: f64,
    pub step: u64,
    /// Of the total; `None` in floating point.
    pub bits: Option<f64>,
}

impl Shape {
    /// That of a constant in floating point.
    pub const CERTAIN: Shape = Shape { rows: 1.0, span: 0.0, step: 0, bits: None };

    pub fn of<W: Weight>(table: &Table<W>) -> Shape {
        let outcomes = &table.outcomes[table.bulk()];
        let span = outcomes.last().map_or(0, |last| last.abs_diff(outcomes[0])) as f64;
        let bits = W::EXACT.then(|| table.total.wide().log2().max(0.0));
        Shape { rows: outcomes.len() as f64, span, step: stride(outcomes), bits }
    }

    pub fn of_die(die: &Distribution, exact: bool) -> Shape {
        Shape { rows: die.rows() as f64, span: die.span() as f64, step: die.step(), bits: exact.then(|| die.bits()) }
    }

    /// The number of outcomes from lowest to highest, were none missing.
    pub fn places(&self) -> f64 {
        self.span / self.step.max(1) as f64 + 1.0
    }

    pub fn words(&self) -> f64 {
        self.bits.map_or(1.0, words_for)
    }

    pub fn bytes(&self) -> f64 {
        let words = self.words();
        self.rows
            * if self.bits.is_none() {
                24.0
            } else if words <= 2.0 {
                32.0
            } else {
                64.0 + 9.0 * words
            }
    }

    pub fn plus(&self, other: &Shape) -> Shape {
        let bits = self.bits.zip(other.bits).map(|(a, b)| a + b);
        let sum = Shape { rows: 0.0, span: self.span + other.span, step: gcd(self.step, other.step), bits };
        Shape { rows: sum.places().min(self.rows * other.rows), ..sum }
    }

    pub fn times(&self, dice: f64) -> Shape {
        let sum = Shape { span: self.span * dice, bits: self.bits.map(|bits| bits * dice), ..*self };
        let rows = if self.rows >= self.places() { f64::INFINITY } else { sorted_rolls(dice, self.rows) };
        Shape { rows: sum.places().min(rows), ..sum }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Method {
    /// Every pair of rows into a tally: for tables with wide gaps.
    Pairs,
    /// One long pass over the first table for each row of the second.
    Passes,
    /// The same with the tables swapped.
    SwappedPasses,
    /// One product of two long numbers.
    Kronecker,
}

/// The cheapest method for two tables of these shapes, and its cost.
pub(crate) fn plan(a: &Shape, b: &Shape) -> (Method, Cost) {
    let sum = a.plus(b);
    let places = |shape: &Shape| shape.span / sum.step.max(1) as f64 + 1.0;
    let exact = sum.bits.is_some();
    let pair = if sum.words() <= 2.0 { 25.0 } else { 90.0 + product::work(a.words(), b.words()) };
    let pairs = (Method::Pairs, Cost::new(a.rows * b.rows * pair + 100.0 * sum.rows, 3.0 * sum.bytes()));
    if !exact && a.rows * b.rows <= UNTRIMMED_PAIRS {
        return pairs;
    }
    let grid = sum.places() * sum.words();
    let flat = |work: f64, grids: f64| Cost::new(work + 6.0 * grid + 40.0 * sum.rows, 8.0 * grid * grids + sum.bytes());
    let pass = if exact { 1.3 * sum.words() } else { 0.25 };
    let passes = |long: &Shape, short: &Shape| flat(short.rows * short.words() * (10.0 + places(long) * pass), 2.0);
    let kronecker = flat(product::work(places(a) * sum.words(), places(b) * sum.words()), 8.0);
    let choices = [
        pairs,
        (Method::Passes, passes(a, b)),
        (Method::SwappedPasses, passes(b, a)),
        (Method::Kronecker, if exact { kronecker } else { Cost::IMPOSSIBLE }),
    ];
    choices.into_iter().min_by(|x, y| x.1.work.total_cmp(&y.1.work)).unwrap_or(pairs)
}

/// A weight whose tables can be added as flat arrays.
pub(crate) trait Flat: Stored {
    fn flat(long: &Table<Self>, short: &Table<Self>, kronecker: bool, meter: &Meter) -> Result<Table<Self>>;
}

/// The table of `a + b`. The caller has checked that its outcomes fit, and that neither is empty.
pub(crate) fn convolve<W: Flat>(a: &Table<W>, b: &Table<W>, meter: &Meter) -> Result<Table<W>> {
    let (method, cost) = plan(&Shape::of(a), &Shape::of(b));
    let _held = meter.admit(if method == Method::Pairs { Cost { bytes: 0.0, ..cost } } else { cost })?;
    by_method(method, a, b, meter)
}

pub(crate) fn by_method<W: Flat>(method: Method, a: &Table<W>, b: &Table<W>, meter: &Meter) -> Result<Table<W>> {
    let sum = match method {
        Method::Pairs => pairs(a, b, meter)?,
        Method::Passes => W::flat(a, b, false, meter)?,
        Method::SwappedPasses => W::flat(b, a, false, meter)?,
        Method::Kronecker => W::flat(a, b, true, meter)?,
    };
    Ok(sum.trimmed_if(a.trimmed || b.trimmed))
}

fn pairs<W: Weight>(a: &Table<W>, b: &Table<W>, meter: &Meter) -> Result<Table<W>> {
    let (lowest, highest) = (a.outcomes[0] + b.outcomes[0], a.outcomes[a.len() - 1] + b.outcomes[b.len() - 1]);
    let mut tally = Tally::within(lowest, highest, a.len() as f64 * b.len() as f64, &a.total.times(&b.total), meter)?;
    let work = a.total.product_work(&b.total);
    for (x, x_ways) in a.rows() {
        for (y, y_ways) in b.rows() {
            meter.charge(work)?;
            tally.add(x + y, &x_ways.times(y_ways), meter)?;
        }
    }
    tally.into_table(meter)
}

/// The common step of two lists of outcomes, and a function from an outcome and its list's first to its place.
fn lattice(a: &[i64], b: &[i64]) -> (u64, impl Fn(i64, i64) -> usize + use<>) {
    let step = gcd(stride(a), stride(b)).max(1);
    (step, move |outcome: i64, first: i64| if step == 1 { outcome.abs_diff(first) } else { outcome.abs_diff(first) / step } as usize)
}

impl Flat for Count {
    fn flat(long: &Table<Count>, short: &Table<Count>, kronecker: bool, meter: &Meter) -> Result<Table<Count>> {
        let (step, place) = lattice(&long.outcomes, &short.outcomes);
        let width = long.total.times(&short.total).words().len();
        let spread = |table: &Table<Count>| {
            let mut grid = Grid::zeros(place(table.outcomes[table.len() - 1], table.outcomes[0]) + 1, width);
            for (outcome, ways) in table.rows() {
                grid.row_mut(place(outcome, table.outcomes[0]))[..ways.words().len()].copy_from_slice(ways.words());
            }
            grid
        };
        let first = long.outcomes[0] + short.outcomes[0];
        let rows = |counts: &mut dyn ExactSizeIterator<Item = Count>| {
            Table::from_many(counts.enumerate().map(|(row, ways)| (outcome_at(first, step, row), ways)), meter)
        };
        let long = spread(long);
        if kronecker {
            let product = product::multiply(long.words(), spread(short).words(), meter)?;
            return rows(&mut product.words().chunks(width).map(Count::from_words));
        }
        let mut sum = Grid::zeros(long.rows() + place(short.outcomes[short.len() - 1], short.outcomes[0]), width);
        for (outcome, ways) in short.rows() {
            sum.add_scaled(place(outcome, short.outcomes[0]), long.words(), ways.words(), meter)?;
        }
        rows(&mut sum.counts())
    }
}

/// `sum += long * factor`
#[multiversion::multiversion(targets("x86_64+avx+avx2"))]
pub(crate) fn add_scaled(sum: &mut [f64], long: &[f64], factor: f64) {
    for (sum, weight) in sum.iter_mut().zip(long) {
        *sum += weight * factor;
    }
}

impl Flat for Wide {
    /// Plain `f64`s, lifted so that no product that matters is subnormal, which would be slow and imprecise.
    fn flat(long: &Table<Wide>, short: &Table<Wide>, _: bool, meter: &Meter) -> Result<Table<Wide>> {
        let lift = Wide::scaled(1.0, 510);
        let (long_bulk, short_bulk) = (long.bulk(), short.bulk());
        let (xs, ys) = (&long.outcomes[long_bulk.clone()], &short.outcomes[short_bulk.clone()]);
        let (step, place) = lattice(xs, ys);
        let mut spread = vec![0.0; place(xs[xs.len() - 1], xs[0]) + 1];
        for (&outcome, &weight) in xs.iter().zip(&long.weights[long_bulk.clone()]) {
            spread[place(outcome, xs[0])] = (weight / long.total * lift).to_f64();
        }
        // The running maxima from each end show where the products become negligible.
        let highest_so_far = |most: &mut f64, weight: &f64| {
            *most = most.max(*weight);
            Some(*most)
        };
        let rising: Vec<f64> = spread.iter().scan(0.0, highest_so_far).collect();
        let falling: Vec<f64> = spread.iter().rev().scan(0.0, highest_so_far).collect();
        let negligible = (Wide::NEGLIGIBLE * lift * lift).to_f64();
        let mut trimmed = xs.len() < long.len() || ys.len() < short.len();
        let mut sum = vec![0.0; spread.len() + place(ys[ys.len() - 1], ys[0])];
        let rarest = spread.iter().copied().filter(|weight| *weight > 0.0).fold(f64::INFINITY, f64::min);
        trimmed |= spread.iter().filter(|weight| **weight > 0.0).count() < xs.len();
        for (&outcome, &weight) in ys.iter().zip(&short.weights[short_bulk]) {
            let factor = (weight / short.total * lift).to_f64();
            let too_rare = |most: &f64| most * factor < negligible;
            trimmed |= too_rare(&rarest);
            let (from, to) = (rising.partition_point(too_rare), spread.len() - falling.partition_point(too_rare));
            if from < to {
                meter.charge(20 + (to - from) / 4)?;
                add_scaled(&mut sum[place(outcome, ys[0]) + from..], &spread[from..to], factor);
            }
        }
        let rows =
            sum.iter().enumerate().map(|(row, &sum)| (outcome_at(xs[0] + ys[0], step, row), Wide::scaled(sum, -1020)));
        let end = |i: usize, j: usize| {
            (long.outcomes[i] + short.outcomes[j], long.weights[i] / long.total * (short.weights[j] / short.total))
        };
        Ok(between_ends(end(0, 0), rows, end(long.len() - 1, short.len() - 1), meter)?.trimmed_if(trimmed))
    }
}

/// A floating table from its bulk and its true first and last rows, however rare those are.
pub(crate) fn between_ends(
    first: (i64, Wide),
    bulk: impl Iterator<Item = (i64, Wide)>,
    last: (i64, Wide),
    meter: &Meter,
) -> Result<Table<Wide>> {
    let inside = bulk.filter(|row| first.0 < row.0 && row.0 < last.0);
    Table::from_many([first].into_iter().chain(inside).chain((last.0 > first.0).then_some(last)), meter)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{assert_close, seeded, tables};
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(seeded(100))]
        #[test]
        fn every_method_agrees_with_pairs(a in tables(), b in tables()) {
            let meter = Meter::default();
            let plain = pairs(&a, &b, &meter).unwrap();
            let floats = |table: &Table<Count>| Table::from_rows(table.rows().map(|(x, ways)| (x, ways.wide())));
            for method in [Method::Passes, Method::SwappedPasses, Method::Kronecker] {
                prop_assert_eq!(&by_method(method, &a, &b, &meter).unwrap(), &plain);
                assert_close(&by_method(method, &floats(&a), &floats(&b), &meter).unwrap(), &plain, 1e-14);
            }
        }
    }
}
