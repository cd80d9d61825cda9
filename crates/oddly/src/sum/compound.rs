//! The total of a random number of dice: `(1d4)d6`, or with a random die as well, `(1d4)d(1d6)`.
//!
//! An exact or small roll gets a table for each number of dice. A large one adds one die at a time in floating point.

use std::cmp::Ordering;
use std::ops::RangeInclusive;

use super::Sum;
use super::dense::{End, Faces, Mixture, Pile, adding_work};
use crate::distribution::convolve::Shape;
use crate::distribution::{Distribution, Stored, Table};
use crate::error::{Error, Result};
use crate::meter::{Cost, Meter};
use crate::number::{Weight, Wide, gcd, product, words_for};

/// Below this much work, each count gets a table of its own even in floating point, and no row is trimmed.
const SMALL_WORK: f64 = 1e6;
/// The work of making one row of a floating table and mixing it in.
const FLOATING_ROW_WORK: f64 = 40.0;
/// Adding one die at a time needs at least one face, and one count, in this many places.
const SPARSEST: u64 = 20;
/// With fewer counts than this, a table for each is as quick.
const FEWEST_COUNTS: usize = 3;

/// The most rows of a total of this many dice that are not negligible.
fn window(die: &Shape, dice: f64) -> f64 {
    die.times(dice).places().min(40.0 * die.places() * (dice.sqrt() + 1.0))
}

/// The work of stepping through so many counts, up to `most`, in floating point.
pub(crate) fn compound_work(most: f64, counts: f64, die: &Shape, fair: bool) -> f64 {
    let places = window(die, most);
    most.min(counts + 1.0) * (Pile::work(places, die.rows, fair) + adding_work(places, 1.0))
}

/// The total of as many rolls of `die` as one roll of `counts` shows.
pub(crate) fn compound(counts: &Distribution, die: &Distribution, meter: &Meter) -> Result<Distribution> {
    let range = CountRange::of(counts)?;
    // The largest total must fit.
    Sum::of(die, range.most)?;
    if die.len() == 1 {
        return counts.mapped(|count| Ok(count * die.outcome(0)), meter);
    } else if let Some(count) = counts.only_outcome() {
        return Sum::of(die, count as u64)?.table(meter);
    }
    let tables = Tables::of(counts, die, meter)?;
    let each_table = |die: &Distribution| counts.mixed(|count| Sum::of(die, count as u64)?.table(meter), meter);
    if tables.are_wanted(meter) {
        meter.begin(tables.cost.work)?;
        return each_table(die);
    }
    let only_die = Distribution::certain(0);
    if let Some(total) = stepped(counts, &only_die, &|_| Ok(die.clone()), meter)? {
        return Ok(total);
    }
    let rows_each = window(&Shape::of_die(die, false), range.most as f64);
    meter.begin(FLOATING_ROW_WORK * counts.len() as f64 * rows_each.min(tables.rows))?;
    each_table(&die.floating(meter)?)
}

/// The same when one roll of `choices` says which die they all are, as the sides do in `(d100)d(d100)`.
///
/// It decides on exactness once, so no time goes into exact parts of a result that will be in floating point.
pub(crate) fn compound_of_choices(
    counts: &Distribution,
    choices: &Distribution,
    die_for: &dyn Fn(i64) -> Result<Distribution>,
    meter: &Meter,
) -> Result<Distribution> {
    let range = CountRange::of(counts)?;
    if choices.len() > 1 && range.is_dense(counts) {
        let mut tables = Tables { rows: 0.0, cost: Cost::default(), can_be_exact: choices.is_exact() };
        choices.listed(meter)?;
        for choice in choices.outcomes() {
            tables.include(Tables::of(counts, &die_for(choice)?, meter)?);
        }
        if !tables.are_wanted(meter)
            && let Some(total) = stepped(counts, choices, die_for, meter)?
        {
            return Ok(total);
        }
    }
    choices.mixed(|choice| compound(counts, &die_for(choice)?, meter), meter)
}

/// The fewest and the most dice that can be rolled.
#[derive(Clone, Copy)]
struct CountRange {
    fewest: u64,
    most: u64,
}

impl CountRange {
    fn of(counts: &Distribution) -> Result<CountRange> {
        let fewest = counts.lowest().unwrap_or(0);
        if fewest < 0 {
            let error = Error::input("negative-count", format!("the number of dice can be {fewest}"));
            return Err(error.with_hint("use max(0, ...)"));
        }
        Ok(CountRange { fewest: fewest as u64, most: counts.highest().unwrap_or(0) as u64 })
    }

    /// Whether enough of the numbers between can come up for a walk through them all to pay.
    fn is_dense(self, counts: &Distribution) -> bool {
        counts.len() >= FEWEST_COUNTS && (self.most - self.fewest) / SPARSEST < counts.rows()
    }
}

/// What an exact table for each number of dice would take.
struct Tables {
    rows: f64,
    cost: Cost,
    can_be_exact: bool,
}

impl Tables {
    fn of(counts: &Distribution, die: &Distribution, meter: &Meter) -> Result<Tables> {
        meter.charge(20 * counts.listed(meter)?.len())?;
        let shape = Shape::of_die(die, true);
        let rows: f64 = counts.outcomes().map(|count| shape.times(count as f64).rows).sum();
        let bits = counts.bits() + die.bits() * counts.highest().unwrap_or(0) as f64;
        let counting = shape.rows.min(20.0) * words_for(bits) / 2.0;
        let mixing = 60.0 + product::work(words_for(bits / 3.0), words_for(bits / 2.0));
        let cost = Cost::new(rows * (counting + mixing), 0.0).with_bits(bits);
        Ok(Tables { rows, cost, can_be_exact: counts.is_exact() && die.is_exact() })
    }

    /// Takes in the tables for another die.
    fn include(&mut self, other: Tables) {
        self.rows += other.rows;
        self.cost = self.cost.and(other.cost).with_bits(self.cost.bits.max(other.cost.bits));
        self.can_be_exact &= other.can_be_exact;
    }

    /// Whether they would be exact, or are so small that they are the best way in floating point too.
    fn are_wanted(&self, meter: &Meter) -> bool {
        self.cost.work < SMALL_WORK || (self.can_be_exact && meter.would_afford_exact(self.cost))
    }
}

/// The places that a mixture needs, and the work of filling them.
struct Layout {
    totals: RangeInclusive<i64>,
    /// Every total is a multiple of this.
    step: u64,
    work: f64,
}

impl Layout {
    /// `None` if the die's array would be mostly gaps.
    fn of(range: CountRange, die: &Distribution, meter: &Meter) -> Result<Option<Layout>> {
        let step = gcd(die.step(), die.lowest().unwrap_or(0).unsigned_abs()).max(1);
        if die.span() / step / SPARSEST >= die.rows() {
            return Ok(None);
        }
        let with_fewest = Sum::of(die, range.fewest)?;
        let with_most = Sum::of(die, range.most)?;
        // Fewer dice stray no further than the most do, about a mean that lies between.
        let likely = with_most.likely_totals(meter)?;
        let width = likely.end().abs_diff(*likely.start());
        let near_fewest = with_fewest.likely_totals(meter)?;
        let lowest = *likely.start().min(&near_fewest.start().saturating_sub_unsigned(width));
        let highest = *likely.end().max(&near_fewest.end().saturating_add_unsigned(width));
        let possible = with_fewest.lowest.min(with_most.lowest)..=with_fewest.highest.max(with_most.highest);
        let totals = lowest.max(*possible.start())..=highest.min(*possible.end());

        let shape = Shape { step, ..Shape::of_die(die, false) };
        let counts = (range.most - range.fewest) as f64;
        let work = compound_work(range.most as f64, counts, &shape, die.fair_step() == Some(step));
        Ok(Some(Layout { totals, step, work }))
    }

    fn and(self, other: Layout) -> Layout {
        let totals = *self.totals.start().min(other.totals.start())..=*self.totals.end().max(other.totals.end());
        Layout { totals, step: gcd(self.step, other.step), work: self.work + other.work }
    }
}

/// Adds one die at a time in floating point. `None` if the arrays would be mostly gaps, or there is no room for them.
fn stepped(
    counts: &Distribution,
    choices: &Distribution,
    die_for: &dyn Fn(i64) -> Result<Distribution>,
    meter: &Meter,
) -> Result<Option<Distribution>> {
    let range = CountRange::of(counts)?;
    if !range.is_dense(counts) {
        return Ok(None);
    }
    let layouts = choices.outcomes().map(|choice| Layout::of(range, &die_for(choice)?, meter));
    let layouts = layouts.collect::<Result<Option<Vec<Layout>>>>()?;
    let Some(layout) = layouts.and_then(|layouts| layouts.into_iter().reduce(Layout::and)) else { return Ok(None) };
    let cost = Mixture::cost(&layout.totals, layout.step);
    if !meter.has_room(2.0 * cost.bytes) {
        return Ok(None);
    }
    meter.begin(layout.work + cost.work)?;
    let table = mix(Wide::table(counts, meter)?, Wide::table(choices, meter)?, die_for, layout, meter)?;
    Wide::store(table, meter).map(Some)
}

fn mix(
    counts: &Table<Wide>,
    choices: &Table<Wide>,
    die_for: &dyn Fn(i64) -> Result<Distribution>,
    layout: Layout,
    meter: &Meter,
) -> Result<Table<Wide>> {
    let mut mixture = Mixture::new(layout.totals, layout.step, meter)?;
    let mut lowest = End { outcome: i64::MAX, chance: Wide::ZERO };
    let mut highest = End { outcome: i64::MIN, chance: Wide::ZERO };
    let mut is_trimmed = counts.has_untrusted_rows() || choices.has_untrusted_rows();
    let bulk = counts.bulk();
    for (choice, &chosen) in choices.rows() {
        let die = die_for(choice)?;
        let fewest = counts.outcomes[bulk.start] as u64;
        let mut pile = Pile::new(&Sum::constant(0), &die, fewest, layout.step, meter)?;
        for row in bulk.clone() {
            let total = pile.grown_to(counts.outcomes[row] as u64, meter)?;
            mixture.add(total, &Faces::zero().in_case(chosen * counts.weights[row]), meter)?;
        }

        // An end of the mixture is every die on its lowest face, or every die on its highest.
        let faces = Wide::table(&die, meter)?;
        is_trimmed |= faces.has_untrusted_rows();
        meter.charge(10 * counts.len())?;
        for (end, face, further) in
            [(&mut lowest, 0, Ordering::Less), (&mut highest, faces.len() - 1, Ordering::Greater)]
        {
            let own = furthest(counts, faces.outcomes[face], faces.weights[face], further);
            if own.outcome.cmp(&end.outcome) == further {
                *end = End { outcome: own.outcome, chance: Wide::ZERO };
            }
            if own.outcome == end.outcome {
                end.chance += chosen * own.chance;
            }
        }
    }
    Ok(mixture.into_table(lowest, highest, meter)?.trimmed_if(is_trimmed))
}

/// The total that lies furthest one way when every die shows this face. It takes the fewest or the most dice; or any
/// number of them, if the face is 0.
fn furthest(counts: &Table<Wide>, face: i64, face_chance: Wide, way: Ordering) -> End {
    let row = if face.cmp(&0) == way { counts.len() - 1 } else { 0 };
    let outcome = counts.outcomes[row] * face;
    let cases = counts.rows().filter(|(dice, _)| dice * face == outcome);
    End { outcome, chance: cases.map(|(dice, &chance)| chance * face_chance.pow(dice as u64)).sum() }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::number::Count;
    use crate::testing::{assert_close, seeded, tables};
    use crate::{Options, Precision};
    use proptest::prelude::*;

    /// Holds stepping against an exact table for each count and each die. Gives whether it could step.
    fn check(counts: &Distribution, dice: &[Distribution]) -> bool {
        let meter = Meter::new(&Options::new().precision(Precision::Exact));
        let choices = Distribution::from_faces(0..dice.len() as i64).unwrap();
        let each_count = |die: &Distribution| counts.mixed(|count| Sum::of(die, count as u64)?.table(&meter), &meter);
        let exact = choices.mixed(|choice| each_count(&dice[choice as usize]), &meter).unwrap();
        let floats = stepped(counts, &choices, &|choice| Ok(dice[choice as usize].clone()), &meter).unwrap();
        let Some(floats) = floats else { return false };
        assert_close(Wide::table(&floats, &meter).unwrap(), Count::table(&exact, &meter).unwrap(), 1e-11);
        true
    }

    proptest! {
        #![proptest_config(seeded(60))]
        #[test]
        fn stepping_agrees_with_a_table_for_each_count(
            dice in prop::collection::vec(tables(), 1..4),
            counts in prop::collection::btree_set(0i64..25, 3..9),
        ) {
            let dice: Vec<_> = dice.into_iter().map(|die| Count::store(die, &Meter::default()).unwrap()).collect();
            prop_assume!(check(&Distribution::from_faces(counts).unwrap(), &dice));
        }
    }

    #[test]
    fn fair_dice_keep_their_tails() {
        let dice =
            |sides: RangeInclusive<u64>| sides.map(|sides| Distribution::die(sides).unwrap()).collect::<Vec<_>>();
        assert!(check(&Distribution::from_faces(0..20).unwrap(), &dice(1..=12)));
        assert!(check(&Distribution::from_faces(700..712).unwrap(), &dice(5..=6)));
        assert!(check(&Distribution::from_faces([9000, 9001, 9040]).unwrap(), &dice(2..=2)));
    }

    #[test]
    fn random_sides_spend_nothing_on_exactness_that_is_lost() {
        let meter = Meter::default();
        let d100 = Distribution::die(100).unwrap();
        let total = compound_of_choices(&d100, &d100, &|sides| Distribution::die(sides as u64), &meter).unwrap();
        assert!((total.mean().unwrap() - 50.5 * 25.75).abs() < 1e-9);
        assert!(meter.work() < 100_000_000, "{}", meter.work());
    }
}
