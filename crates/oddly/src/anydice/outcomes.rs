//! The possible outcomes of a die, even where its floating table has left the rarest ones out.
//!
//! The table of `40000d6` has 26,781 rows, since the other totals are rarer than 1e-300. But `{40000d6}` and
//! `[maximum of ...]` ask what is possible, however rare. For a sum of dice that follows from their faces. For a die
//! that was made from such a table, as `40000d6 / 2` is, the same operation is done again on a *flat* die: one with
//! the same outcomes, all equally likely, so that none is rare.

use std::ops::RangeInclusive;
use std::rc::Rc;

use super::context::{Context, Operation, Settings};
use super::value::{Die, Value, check_length};
use crate::distribution::{Alike, Distribution, FarTails, Spacing, Stored};
use crate::error::{Error, ErrorKind, Result};
use crate::meter::Meter;
use crate::number::{Count, Wide, gcd};
use crate::options::Precision;
use crate::paced;
use crate::sum::Sum;

/// Finding the outcomes is given up after this much work, which is about two seconds.
const MOST_WORK: f64 = 2e9;
/// A die that is more operations than this away from whole tables forgets how it was made.
const MOST_OPERATIONS: usize = 32;
const RUN_PAIR_WORK: usize = 20;

/// What is known of the rare outcomes of a die that was made from a trimmed table.
pub(super) struct Origin {
    /// Its lowest and highest outcomes are right, though some between them may be missing.
    has_true_ends: bool,
    recipe: Option<Recipe>,
}

/// How a die was made.
struct Recipe {
    operation: Operation,
    operands: Vec<Value>,
    settings: Settings,
    /// The length of the longest chain of recipes that ends in this one.
    operations: usize,
}

impl Die {
    /// Whether it was made from a table that had left some outcomes out.
    pub fn may_lack_outcomes(&self) -> bool {
        self.sum.as_ref().is_some_and(Sum::has_trimmed_part)
    }

    pub fn has_true_ends(&self) -> bool {
        !self.may_lack_outcomes() || self.origin.get().is_some_and(|origin| origin.has_true_ends)
    }

    /// Says that this mixture has the true ends, because all its parts do.
    pub fn vouch_for_ends(&self) {
        self.origin.get_or_init(|| Box::new(Origin { has_true_ends: true, recipe: None }));
    }

    fn recipe(&self) -> Option<&Recipe> {
        self.origin.get()?.recipe.as_ref()
    }
}

impl Context<'_> {
    /// Notes how a result was made, if its outcomes may have to be found again.
    pub fn note_origin(&self, result: &Value, operation: Operation, operands: &[Value]) {
        let Value::Die(die) = result else { return };
        if !die.may_lack_outcomes() || operands.contains(result) {
            return;
        }
        let dice = || operands.iter().filter_map(Value::as_die);
        let has_true_ends = operation.maps_ends_to_ends() && dice().all(|die| die.has_true_ends());
        let operations = 1 + dice().filter_map(|die| die.recipe()).map(|recipe| recipe.operations).max().unwrap_or(0);
        // A recipe keeps its operands' tables alive.
        let has_room = self.meter.used_memory() < self.meter.max_memory() / 8;
        let recipe = (has_room && operations <= MOST_OPERATIONS).then(|| Recipe {
            operation,
            operands: operands.to_vec(),
            settings: self.settings,
            operations,
        });
        die.origin.get_or_init(|| Box::new(Origin { has_true_ends, recipe }));
    }
}

/// A table with a row for every possible total of the die. Its chances mean nothing.
pub(super) fn all_outcomes(die: &Rc<Die>, meter: &Meter) -> Result<Distribution> {
    let is_at_hand = die.has_table() || die.sum.as_ref().is_none_or(Sum::is_quick_to_list);
    if is_at_hand && !die.table(meter)?.is_trimmed() {
        return die.table(meter).cloned();
    }
    match flat_total(die, meter)? {
        Some(flat) => Ok(flat),
        None => Some(die.table(meter)?.clone()).filter(|table| !table.is_trimmed()).ok_or_else(too_rare),
    }
}

/// The highest possible total, or `None` for the empty die.
pub(super) fn highest_outcome(die: &Rc<Die>, meter: &Meter) -> Result<Option<i64>> {
    if die.has_true_ends() {
        return Ok(die.sum.as_ref().map(Sum::highest));
    }
    Ok(all_outcomes(die, meter)?.highest())
}

/// The die's table, with a negligible row for each outcome that was left out of it.
pub(super) fn with_every_outcome(die: &Rc<Die>, meter: &Meter) -> Result<Distribution> {
    let table = die.table(meter)?;
    if !table.is_trimmed() {
        return Ok(table.clone());
    }
    let outcomes = all_outcomes(die, meter)?;
    check_length(outcomes.rows() as f64)?;
    let rare = outcomes.outcomes().map(|outcome| (outcome, Wide::NEGLIGIBLE));
    let likely = Wide::table(table, meter)?.rows().map(|(outcome, chance)| (outcome, *chance));
    let whole = Distribution::tallied(likely.chain(rare), meter)?;
    Wide::store(Wide::table(&whole, meter)?.copied(meter)?.trimmed_if(true), meter)
}

pub(super) fn too_rare() -> Error {
    let message = "this needs every outcome of a die, and some of them are too rare for floating point to follow";
    Error::limit("precision-limit", message).with_hint("ask for an exact result, or use fewer dice")
}

/// The flat die with the totals of this one; `None` if they are unknown, or too much work to find.
fn flat_total(die: &Rc<Die>, meter: &Meter) -> Result<Option<Distribution>> {
    let mut bounded = meter.fork();
    bounded.precision = Precision::Exact;
    bounded.max_work = meter.max_work.min(meter.work() as f64 + MOST_WORK);
    let flat = flattened(&Value::Die(die.clone()), Form::Total, &bounded).and_then(|flat| flat.table(&bounded));
    meter.charge((bounded.work() - meter.work()) as usize)?;
    match flat {
        Err(error) if error.kind() != ErrorKind::Input && error.code() != "time-limit" => Ok(None),
        flat => flat.map(Some),
    }
}

/// What is needed of a pool.
#[derive(Clone, Copy, PartialEq)]
enum Form {
    Total,
    EachDie,
}

/// A value that has the same possible outcomes, in exact tables with small counts.
fn flattened(value: &Value, form: Form, meter: &Meter) -> Result<Value> {
    let Some(die) = value.as_die() else { return Ok(value.clone()) };
    let Some(sum) = &die.sum else { return Ok(value.clone()) };
    if die.may_lack_outcomes() {
        let remade = crate::stack::deeper(|| remade(die.recipe().ok_or_else(too_rare)?, meter))?;
        return flattened(&remade, form, meter);
    }
    match &die.pool {
        Some((dice, one)) if form == Form::EachDie => Value::pool(*dice, flat_sum(&Sum::of(one, 1)?, meter)?),
        _ => Value::of_table(flat_sum(sum, meter)?),
    }
}

/// What a recipe gives for flat operands.
fn remade(recipe: &Recipe, meter: &Meter) -> Result<Value> {
    let form = if recipe.operation.tells_dice_apart() { Form::EachDie } else { Form::Total };
    let mut operands = Vec::new();
    for operand in &recipe.operands {
        operands.push(flattened(operand, form, meter)?);
    }
    let mut context = Context::new(meter);
    context.settings = recipe.settings;
    let remade = context.apply(recipe.operation, &operands)?;
    if remade.as_die().is_some_and(|die| die.may_lack_outcomes()) { Err(too_rare()) } else { Ok(remade) }
}

/// The flat die with the totals of a sum, none of whose dice is trimmed.
fn flat_sum(sum: &Sum, meter: &Meter) -> Result<Distribution> {
    let terms = sum.dice();
    let step = terms.iter().fold(0, |step, term| gcd(step, term.die.step()));
    let mut totals = Places::zero();
    for Alike { die, dice } in &terms {
        let term = Places::of(die, meter)?.repeated(*dice, meter)?;
        totals = totals.plus(&term.spread(die.step() / step, meter)?, meter)?;
    }
    let places = totals.runs.last().map_or(0, |run| *run.end()).checked_add(1).ok_or_else(too_rare)?;
    let spacing = Spacing { lowest: sum.lowest(), step, places };
    if places > 1 && totals.runs.len() == 1 {
        return Ok(Distribution::evenly(spacing));
    }
    check_length(totals.len())?;
    Distribution::tallied(totals.runs.into_iter().flatten().map(|place| (spacing.outcome(place), Count::ONE)), meter)
}

/// A set of outcomes, each as its number of steps above the lowest. `d{10, 20, 50}` has the places 0, 1 and 4.
#[derive(Clone)]
struct Places {
    /// Ascending, with a gap between any two.
    runs: Vec<RangeInclusive<u64>>,
}

impl Places {
    fn zero() -> Places {
        Places { runs: vec![0..=0] }
    }

    /// The places of a die that has two faces or more.
    fn of(die: &Distribution, meter: &Meter) -> Result<Places> {
        let step = die.step();
        let last = die.span() / step;
        if die.rows() - 1 == last {
            return Ok(Places { runs: vec![0..=last] });
        }
        let places = die.outcomes().map(|outcome| outcome.abs_diff(die.outcome(0)) / step);
        Ok(Places::joining(paced::collect(places.map(|place| place..=place), RUN_PAIR_WORK, meter)?))
    }

    /// From runs in the order of their starts, which may touch or overlap.
    fn joining(mut runs: Vec<RangeInclusive<u64>>) -> Places {
        runs.dedup_by(|later, earlier| {
            let touches = *later.start() <= earlier.end().saturating_add(1);
            if touches {
                *earlier = *earlier.start()..=*earlier.end().max(later.end());
            }
            touches
        });
        Places { runs }
    }

    fn len(&self) -> f64 {
        self.runs.iter().map(|run| (run.end() - run.start()) as f64 + 1.0).sum()
    }

    /// Every sum of one of these and one of those. It cannot overflow, since the whole total fits in 64 bits.
    fn plus(&self, other: &Places, meter: &Meter) -> Result<Places> {
        let pairs = self.runs.len() as f64 * other.runs.len() as f64;
        check_length(pairs)?;
        let _held = meter.reserve(pairs * size_of::<RangeInclusive<u64>>() as f64)?;
        let mut runs = Vec::with_capacity(pairs as usize);
        for mine in &self.runs {
            meter.charge(RUN_PAIR_WORK * other.runs.len())?;
            runs.extend(other.runs.iter().map(|theirs| mine.start() + theirs.start()..=mine.end() + theirs.end()));
        }
        paced::sort(&mut runs, |run| i64::MIN.wrapping_add_unsigned(*run.start()), meter)?;
        Ok(Places::joining(runs))
    }

    /// Every sum of this many of them, by doubling.
    fn repeated(&self, times: u64, meter: &Meter) -> Result<Places> {
        if times == 1 {
            return Ok(self.clone());
        }
        let half = self.repeated(times / 2, meter)?;
        let doubled = half.plus(&half, meter)?;
        if times % 2 == 1 { doubled.plus(self, meter) } else { Ok(doubled) }
    }

    /// The same outcomes, counted in steps that are this many times smaller.
    fn spread(self, factor: u64, meter: &Meter) -> Result<Places> {
        if factor == 1 {
            return Ok(self);
        }
        check_length(self.len())?;
        drop(meter.reserve(self.len() * size_of::<RangeInclusive<u64>>() as f64)?);
        meter.charge(RUN_PAIR_WORK * self.len() as usize)?;
        Ok(Places { runs: self.runs.into_iter().flatten().map(|place| place * factor..=place * factor).collect() })
    }
}
