//! Sums in floating point, with every probability accurate relative to itself. This file chooses the method.
//!
//! Tilting is the fast one, and says when it cannot vouch for a row, as in the valleys between the peaks
//! of a lumpy sum. The other two only add and multiply positive numbers, so they always can.

mod spectrum;
mod split;
mod tilt;
mod tilted;

use super::{Sum, Term, repeated};
use crate::distribution::convolve::Shape;
use crate::distribution::{Event, Stored, Table};
use crate::error::Result;
use crate::meter::{Cost, Meter};
use crate::number::{Chance, Wide, gcd};
use split::Split;
use tilt::Lattice;

/// Deviations across a table whose ends are negligible: e^(-39^2 / 2) is 1e-330.
const DEVIATIONS: f64 = 78.0;
/// Tilting's work for a table: a fixed part, and parts for each row and each face.
const TILT_WORK: (f64, f64, f64) = (5e4, 30.0, 6e3);
/// A table that takes less work than this answers a question as fast as a tilt does.
const QUICK_TABLE: f64 = 3e4;

/// The shape of the total of some dice, less its negligible tails.
fn trimmed_shape(die: &Shape, variance: f64, dice: f64) -> Shape {
    let whole = die.times(dice);
    let shape = Shape { span: whole.span.min(DEVIATIONS * (variance * dice).sqrt() + 30.0 * die.span), ..whole };
    // Each face but one has a count of its own, within its own window.
    let spread = (DEVIATIONS * (dice / die.rows).sqrt() + 30.0).powf(die.rows - 1.0);
    Shape { rows: whole.rows.min(shape.places()).min(spread), ..shape }
}

/// What each method would cost.
struct Estimate {
    shape: Shape,
    powers: Vec<repeated::Method>,
    direct: Cost,
    tilting: Cost,
}

impl Estimate {
    fn new(sum: &Sum, meter: &Meter) -> Result<Estimate> {
        let (mut shapes, mut powers, mut direct) = (Vec::new(), Vec::new(), Cost::default());
        let (mut faces, mut variance, mut widest, mut step) = (0.0, 0.0, 0.0f64, 0);
        for Term { die, dice } in &sum.terms {
            let mut shape = Shape::of_die(die, false);
            if die.is_trimmed() {
                shape.span = Shape::of(Wide::table(die, meter)?).span;
            }
            let spread = die.moments(meter)?.map_or(0.0, |moments| moments.variance.to_f64());
            let (method, cost) = repeated::plan(*dice, |dice| trimmed_shape(&shape, spread, dice));
            shapes.push(trimmed_shape(&shape, spread, *dice as f64));
            powers.push(method);
            direct = direct.and(cost);
            (faces, variance) = (faces + shape.rows, variance + spread * *dice as f64);
            (widest, step) = (widest.max(shape.span), gcd(step, shape.step));
        }
        let mut shape =
            shapes.iter().fold(Shape { rows: 1.0, span: 0.0, step, bits: None }, |sum, next| sum.plus(next));
        shape.span = shape.span.min(DEVIATIONS * variance.sqrt() + 30.0 * widest);
        shape.rows = shape.rows.min(shape.places());
        let work = TILT_WORK.0 + TILT_WORK.1 * shape.places() + TILT_WORK.2 * faces;
        let tilting = Cost::new(work, 40.0 * shape.places());
        Ok(Estimate { shape, powers, direct: direct.and(repeated::joining_cost(shapes)), tilting })
    }
}

pub(super) fn table(sum: &Sum, meter: &Meter) -> Result<Table<Wide>> {
    if sum.terms.is_empty() {
        return Ok(Table::certain(sum.lowest));
    }
    let estimate = Estimate::new(sum, meter)?;
    drop(meter.reserve(estimate.shape.bytes()).map_err(|error| {
        error.with_hint("ask one question, such as --at-least X, which needs no table; or raise --max-memory")
    })?);
    let trimmed = sum.terms.iter().any(|term| term.die.is_trimmed());
    let gapless = estimate.shape.rows >= estimate.shape.places();
    if gapless
        && estimate.tilting.work < estimate.direct.work
        && let Some(lattice) = Lattice::new(sum, meter)?
    {
        let _held = meter.admit(estimate.tilting)?;
        if let Some(table) = tilted::table(&lattice, meter)? {
            return Ok(table.trimmed_if(trimmed));
        }
    }
    if estimate.direct.work > estimate.tilting.work.min(1e7)
        && let Some(split) = Split::best(sum, meter)?
    {
        let each = Estimate::new(&split.given(split.typical())?, meter)?;
        let work = split.cases() * (each.direct.work.min(each.tilting.work) + 20.0 * each.shape.rows);
        if work < estimate.direct.work {
            meter.begin(work)?;
            return Ok(split.table(table, estimate.shape.rows, meter)?.trimmed_if(trimmed));
        }
    }
    meter.begin(estimate.direct.work)?;
    direct(sum, &estimate.powers, meter)
}

fn direct(sum: &Sum, methods: &[repeated::Method], meter: &Meter) -> Result<Table<Wide>> {
    if let ([term], [method]) = (&sum.terms[..], methods) {
        return repeated::power(*method, term, sum.lowest, meter);
    }
    let mut methods = methods.iter();
    repeated::join(sum, meter, |term, lowest| {
        let method = methods.next().copied().unwrap_or(repeated::Method::Squaring);
        Wide::store(repeated::power(method, term, lowest, meter)?, meter)
    })
}

pub(super) fn chance(sum: &Sum, event: Event, meter: &Meter) -> Result<Chance> {
    let outcomes = event.outcomes();
    let certain = outcomes.contains(&sum.lowest) && outcomes.contains(&sum.highest);
    if certain || *outcomes.end() < sum.lowest || *outcomes.start() > sum.highest {
        return Ok(Chance::float(Wide::ZERO, certain));
    }
    let estimate = Estimate::new(sum, meter)?;
    let from_table = || Wide::store(table(sum, meter)?, meter)?.chance(event, meter);
    if estimate.direct.work < QUICK_TABLE + 300.0 * sum.terms.iter().map(|term| term.die.len() as f64).sum::<f64>() {
        let chance = from_table()?;
        if !chance.is_tiny() {
            return Ok(chance);
        }
    }
    let Some(lattice) = Lattice::new(sum, meter)? else { return from_table() };
    let trusted = |value: Wide| match sum.terms.iter().any(|term| term.die.is_trimmed()) && value < Wide::TRUSTED {
        true => Chance::TINY,
        false => Chance::float(value, false),
    };
    let Some((tilt, goal)) = lattice.tilt_for(event, meter)? else { return Ok(trusted(Wide::ZERO)) };
    if let Some(value) = tilted::chance(&tilt, goal, event, meter)? {
        return Ok(trusted(value));
    }
    match Split::best(sum, meter)? {
        Some(split) if split.cases() * QUICK_TABLE < estimate.direct.work => {
            Ok(split.chance(chance, event, &tilt, goal, meter)?.map_or(Chance::TINY, trusted))
        }
        _ => from_table(),
    }
}

#[cfg(test)]
mod tests;
