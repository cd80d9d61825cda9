//! The table of outcomes and their chances: how it is stored, read and combined.

mod arithmetic;
mod compact;
pub(crate) mod convolve;
mod mix;
mod moments;
mod query;
mod table;
mod tally;

use std::fmt;
use std::sync::{Arc, OnceLock};

pub(crate) use compact::{Compact, Counts};
pub(crate) use mix::{Mixer, check_condition};
pub(crate) use moments::Moments;
pub(crate) use query::{Event, FarTails, Share};
pub(crate) use table::{Table, outcome_at, stride};
pub(crate) use tally::Tally;

use crate::error::{Error, Result};
use crate::meter::{Held, Meter};
use crate::number::{Chance, Count, Ratio, Ways, Weight, Wide, Word};
use crate::options::Precision;
use crate::paced;

/// The chance of every outcome of a roll. It never changes, and a clone is cheap.
///
/// How often do two dice show seven?
///
/// ```
/// use oddly::{Distribution, Options};
///
/// let roll = Distribution::die(6)?.sum(2, &Options::new())?;
/// assert_eq!(roll.exactly(7).to_string(), "1/6");
/// assert_eq!(roll.mean(), Some(7.0));
/// # Ok::<(), oddly::Error>(())
/// ```
#[derive(Clone)]
pub struct Distribution(Arc<Inner>);

struct Inner {
    body: Body,
    /// The same rows in the other forms, made when an algorithm first asks for them.
    counts: OnceLock<Box<(Table<Count>, Held)>>,
    floats: OnceLock<Box<(Table<Wide>, Held)>>,
    moments: OnceLock<Moments>,
    _held: Held,
}

enum Body {
    Compact(Compact),
    Counts(Table<Count>),
    /// The weights total 1.
    Floats(Table<Wide>, Option<Arc<dyn FarTails>>),
}

/// A weight that distributions are stored in.
pub(crate) trait Stored: Weight {
    /// Counts are only to be had from an exact distribution.
    fn table<'a>(distribution: &'a Distribution, meter: &Meter) -> Result<&'a Table<Self>>;
    fn store(table: Table<Self>, meter: &Meter) -> Result<Distribution>;
}

fn cached<'a, W: Weight>(
    cache: &'a OnceLock<Box<(Table<W>, Held)>>,
    source: &Distribution,
    total: W,
    weight: impl Fn(&[Word]) -> W,
    meter: &Meter,
) -> Result<&'a Table<W>> {
    if let Some(done) = cache.get() {
        return Ok(&done.0);
    }
    let held = meter.reserve(source.len() as f64 * total.row_bytes())?;
    let mut weights = Vec::with_capacity(source.len());
    for row in 0..source.len() {
        meter.charge(30 + 4 * total.size())?;
        weights.push(weight(source.ways(row)));
    }
    let table = Table { outcomes: paced::collect(source.outcomes(), 4, meter)?, weights, total, trimmed: false };
    Ok(&cache.get_or_init(|| Box::new((table, held))).0)
}

impl Stored for Count {
    fn table<'a>(distribution: &'a Distribution, meter: &Meter) -> Result<&'a Table<Count>> {
        match &distribution.0.body {
            Body::Counts(table) => Ok(table),
            Body::Compact(compact) => {
                cached(&distribution.0.counts, distribution, compact.total.clone(), Count::from_words, meter)
            }
            Body::Floats(..) => Err(Error::call("not-exact", "this needs an exact distribution")),
        }
    }

    fn store(table: Table<Count>, meter: &Meter) -> Result<Distribution> {
        let bytes = table.bytes();
        Distribution::new(Body::Counts(table), bytes, meter)
    }
}

impl Stored for Wide {
    fn table<'a>(distribution: &'a Distribution, meter: &Meter) -> Result<&'a Table<Wide>> {
        let total = match &distribution.0.body {
            Body::Floats(table, _) => return Ok(table),
            Body::Compact(compact) => &compact.total,
            Body::Counts(table) => &table.total,
        };
        let ratio = Ratio::new(total);
        cached(&distribution.0.floats, distribution, Wide::ONE, |ways| ratio.wide(ways), meter)
    }

    fn store(table: Table<Wide>, meter: &Meter) -> Result<Distribution> {
        Distribution::from_floats(table, None, meter)
    }
}

impl Distribution {
    fn new(body: Body, bytes: f64, meter: &Meter) -> Result<Distribution> {
        let _held = meter.reserve(bytes + size_of::<Inner>() as f64)?;
        let (counts, floats, moments) = Default::default();
        Ok(Distribution(Arc::new(Inner { body, counts, floats, moments, _held })))
    }

    pub(crate) fn from_compact(compact: Compact, meter: &Meter) -> Result<Distribution> {
        let bytes = compact.bytes() as f64;
        Distribution::new(Body::Compact(compact), bytes, meter)
    }

    pub(crate) fn from_floats(
        mut table: Table<Wide>,
        far_tails: Option<Arc<dyn FarTails>>,
        meter: &Meter,
    ) -> Result<Distribution> {
        let total = std::mem::replace(&mut table.total, Wide::ONE);
        table.weights.iter_mut().for_each(|weight| *weight = *weight / total);
        let bytes = table.bytes();
        Distribution::new(Body::Floats(table, far_tails), bytes, meter)
    }

    /// A fair die with faces from 1 to `sides`.
    pub fn die(sides: u64) -> Result<Distribution> {
        Distribution::fair(1, sides, &Meter::default())
    }

    pub(crate) fn fair(lowest: i64, sides: u64, meter: &Meter) -> Result<Distribution> {
        if sides == 0 {
            return Err(Error::input("no-sides", "a die needs at least one side").with_hint("write d6 for six sides"));
        }
        lowest.checked_add_unsigned(sides - 1).ok_or_else(Error::overflow)?;
        drop(meter.reserve(sides as f64 * size_of::<Word>() as f64)?);
        let mut counts = Vec::with_capacity(sides as usize);
        while counts.len() < sides as usize {
            let more = (sides as usize - counts.len()).min(1 << 18);
            meter.charge(4 * more)?;
            counts.resize(counts.len() + more, 1);
        }
        Distribution::from_compact(Compact::new(lowest, 1, Counts::Words(counts), Count::from(sides)), meter)
    }

    /// A die with these faces, each entry equally likely. Faces may repeat, skip or be negative.
    pub fn from_faces(faces: impl IntoIterator<Item = i64>) -> Result<Distribution> {
        Distribution::from_counts(faces.into_iter().map(|face| (face, Count::ONE)))
    }

    /// A die with these faces and their numbers of ways, in any order.
    pub fn from_counts(faces: impl IntoIterator<Item = (i64, Count)>) -> Result<Distribution> {
        let die = Distribution::tallied(faces, &Meter::default())?;
        if die.is_empty() { Distribution::die(0) } else { Ok(die) }
    }

    pub(crate) fn tallied<W: Stored>(rows: impl IntoIterator<Item = (i64, W)>, meter: &Meter) -> Result<Distribution> {
        let mut tally = Tally::new(&W::of(1));
        for (face, ways) in rows {
            meter.charge(20)?;
            tally.add(face, &ways, meter)?;
        }
        W::store(tally.into_table(meter)?, meter)
    }

    /// The roll that always gives this outcome.
    pub fn certain(outcome: i64) -> Distribution {
        Distribution::unmetered(Table::certain(outcome))
    }

    pub(crate) fn empty() -> Distribution {
        Distribution::unmetered(Table::from_rows(std::iter::empty()))
    }

    fn unmetered(table: Table<Count>) -> Distribution {
        let body = Body::Counts(table);
        let (counts, floats, moments, _held) = Default::default();
        Distribution(Arc::new(Inner { body, counts, floats, moments, _held }))
    }

    /// The form in which a result leaves the engine: floating point if that was asked for.
    pub(crate) fn settled(self, meter: &Meter) -> Result<Distribution> {
        match meter.precision {
            Precision::Float => self.floating(meter),
            Precision::Exact if !self.is_exact() => {
                let error =
                    Error::call("not-exact", "part of this is in floating point already, so it cannot be exact");
                Err(error.with_hint("compute that part exactly too"))
            }
            _ => Ok(self),
        }
    }

    pub(crate) fn floating(&self, meter: &Meter) -> Result<Distribution> {
        if !self.is_exact() {
            return Ok(self.clone());
        }
        let table = Wide::table(self, meter)?;
        drop(meter.reserve(table.bytes())?);
        Wide::store(table.copied(meter)?, meter)
    }

    /// Whether the chances are whole counts over a whole total, and not floating point.
    pub fn is_exact(&self) -> bool {
        self.total().is_some()
    }

    /// The number of rows: every possible outcome, except that a floating table may leave out those
    /// below 1e-300 other than the lowest and highest.
    pub fn len(&self) -> usize {
        match &self.0.body {
            Body::Compact(compact) => compact.len(),
            Body::Counts(table) => table.len(),
            Body::Floats(table, _) => table.len(),
        }
    }

    /// Whether there is no outcome at all, as with AnyDice's `d{}`.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The outcomes, in ascending order.
    pub fn outcomes(&self) -> impl DoubleEndedIterator<Item = i64> + ExactSizeIterator {
        (0..self.len()).map(|row| self.outcome(row))
    }

    /// The probability of each of the [`outcomes`](Self::outcomes), as the nearest `f64`.
    pub fn probabilities(&self) -> impl DoubleEndedIterator<Item = f64> + ExactSizeIterator {
        let ratio = self.total().map(Ratio::new);
        (0..self.len()).map(move |row| match &ratio {
            Some(ratio) => ratio.nearest(self.ways(row)),
            None => self.weight(row).to_f64(),
        })
    }

    /// The number of ways to get each of the [`outcomes`](Self::outcomes), if exact.
    pub fn counts(&self) -> Option<impl DoubleEndedIterator<Item = Count> + ExactSizeIterator> {
        self.is_exact().then(|| (0..self.len()).map(|row| Count::from_words(self.ways(row))))
    }

    /// The sum of the [`counts`](Self::counts), if exact.
    pub fn total(&self) -> Option<&Count> {
        match &self.0.body {
            Body::Compact(compact) => Some(&compact.total),
            Body::Counts(table) => Some(&table.total),
            Body::Floats(..) => None,
        }
    }

    /// The lowest possible outcome.
    pub fn lowest(&self) -> Option<i64> {
        self.outcomes().next()
    }

    /// The highest possible outcome.
    pub fn highest(&self) -> Option<i64> {
        self.outcomes().next_back()
    }

    #[inline]
    pub(crate) fn outcome(&self, row: usize) -> i64 {
        match &self.0.body {
            Body::Compact(compact) => compact.outcome(row),
            Body::Counts(table) => table.outcomes[row],
            Body::Floats(table, _) => table.outcomes[row],
        }
    }

    /// A row's count. A floating table has none.
    #[inline]
    pub(crate) fn ways(&self, row: usize) -> &[Word] {
        match &self.0.body {
            Body::Compact(compact) => compact.ways(row),
            Body::Counts(table) => table.weights[row].words(),
            Body::Floats(..) => &[],
        }
    }

    /// A number in proportion to a row's chance, with no rounding if the count is below 2^53.
    #[inline]
    pub(crate) fn weight(&self, row: usize) -> Wide {
        match &self.0.body {
            Body::Floats(table, _) => table.weights[row],
            _ => Wide::from_words(self.ways(row)),
        }
    }

    pub(crate) fn row_ways(&self, row: usize) -> Ways {
        if self.is_exact() { Ways::exact(Count::from_words(self.ways(row))) } else { Ways::Float(self.weight(row)) }
    }

    /// What the [`row_ways`](Self::row_ways) add up to.
    pub(crate) fn all_ways(&self) -> Ways {
        self.total().map_or(Ways::Float(Wide::ONE), |total| Ways::exact(total.clone()))
    }

    /// The outcome, if there is just one.
    pub(crate) fn only_outcome(&self) -> Option<i64> {
        (self.len() == 1 && !self.is_trimmed()).then(|| self.outcome(0))
    }

    pub(crate) fn is_trimmed(&self) -> bool {
        matches!(&self.0.body, Body::Floats(table, _) if table.trimmed)
    }

    /// The size of the total, which no count exceeds; 0 in floating point.
    pub(crate) fn bits(&self) -> f64 {
        self.total().filter(|total| !total.is_zero()).map_or(0.0, Count::log2)
    }

    /// The step between the faces, if they are evenly spaced and equally likely.
    pub(crate) fn fair_step(&self) -> Option<u64> {
        if !self.is_exact() || self.len() < 2 {
            return None;
        }
        let step = self.outcome(1).abs_diff(self.outcome(0));
        let fits = |row| self.ways(row) == self.ways(0) && self.outcome(row).abs_diff(self.outcome(row - 1)) == step;
        (1..self.len()).all(fits).then_some(step)
    }

    /// A quick test for two dice being the same; it may miss some that are.
    pub(crate) fn is_same(&self, other: &Distribution) -> bool {
        let same_row = |row| self.outcome(row) == other.outcome(row) && self.ways(row) == other.ways(row);
        Arc::ptr_eq(&self.0, &other.0)
            || (self.is_exact()
                && self.total() == other.total()
                && self.len() == other.len()
                && (0..self.len()).all(same_row))
    }

    fn chance_of_row(&self, row: usize) -> Chance {
        match self.total() {
            Some(total) => Chance::exact(Count::from_words(self.ways(row)), total.clone()),
            None => Chance::float(self.weight(row), self.len() == 1 && !self.is_trimmed()),
        }
    }
}

/// Two distributions are equal when they give the same outcomes with the same chances, and both or neither are exact.
impl PartialEq for Distribution {
    fn eq(&self, other: &Distribution) -> bool {
        let same_chance = |row| match (self.chance_of_row(row).fraction(), other.chance_of_row(row).fraction()) {
            (Some((a, b)), Some((c, d))) => {
                if b == d {
                    a == c
                } else {
                    a.times(d) == c.times(b)
                }
            }
            (None, None) => self.weight(row) == other.weight(row),
            _ => false,
        };
        self.outcomes().eq(other.outcomes()) && (0..self.len()).all(same_chance)
    }
}

impl fmt::Debug for Distribution {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let rows = (0..self.len().min(50)).map(|row| (self.outcome(row), self.chance_of_row(row).to_string()));
        let mut map = f.debug_map();
        map.entries(rows);
        if self.len() > 50 { map.finish_non_exhaustive() } else { map.finish() }
    }
}
