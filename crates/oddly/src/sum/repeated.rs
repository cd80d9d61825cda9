//! Totals by plain convolution, exact or floating: of alike dice, and of the unlike terms of a sum.

use std::collections::VecDeque;

use super::{Alike, Sum};
use crate::distribution::convolve::{self, Flat, Shape, convolve};
use crate::distribution::{Distribution, Table};
use crate::error::{Error, Result};
use crate::meter::{Cost, Meter};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Method {
    Squaring,
    /// Cheaper for a die with wide gaps, whose sums have many more rows than it has.
    OneByOne,
}

fn add_step(cost: &mut Cost, a: &Shape, b: &Shape) {
    let step = convolve::plan(a, b).1;
    *cost = Cost::new(cost.work + step.work + 300.0, cost.bytes.max(step.bytes + a.bytes()));
}

/// The cheaper way to add `dice` dice, given the shape of the total of any number of them.
pub(super) fn plan(dice: u64, shape: impl Fn(f64) -> Shape) -> (Method, Cost) {
    let die = shape(1.0);
    let mut squaring = Cost::new(20.0 * die.rows * die.words(), die.bytes());
    for bit in (0..dice.ilog2()).rev() {
        let half = shape((dice >> (bit + 1)) as f64);
        add_step(&mut squaring, &half, &half);
        if (dice >> bit) & 1 == 1 {
            add_step(&mut squaring, &shape(((dice >> bit) - 1) as f64), &die);
        }
    }
    if dice < 4 {
        return (Method::Squaring, squaring);
    }
    // The steps grow, so the one at 60% stands for the average, and the last for the memory.
    let (mut typical, mut last) = (Cost::default(), Cost::default());
    add_step(&mut typical, &shape(0.6 * dice as f64), &die);
    add_step(&mut last, &shape(dice as f64 - 1.0), &die);
    let one_by_one = Cost::new(typical.work * (dice - 1) as f64, last.bytes);
    if one_by_one.work < squaring.work { (Method::OneByOne, one_by_one) } else { (Method::Squaring, squaring) }
}

/// Moves a table so that it starts at `lowest`.
fn moved<W>(mut table: Table<W>, lowest: i64) -> Table<W> {
    let shift = lowest.wrapping_sub(table.outcomes[0]);
    table.outcomes.iter_mut().for_each(|outcome| *outcome = outcome.wrapping_add(shift));
    table
}

/// Where a table of this span starts if it is centred on 0. Any sum of centred tables fits in 64 bits
/// if the span of the whole does, short of the very edge.
fn centred(span: u64) -> i64 {
    -((span / 2) as i64)
}

fn add<W: Flat>(a: &Table<W>, b: &Table<W>, meter: &Meter) -> Result<Table<W>> {
    a.outcomes[a.len() - 1].checked_add(b.outcomes[b.len() - 1]).ok_or_else(Error::overflow)?;
    let _held = meter.reserve(a.bytes())?;
    let mut sum = convolve(a, b, meter)?;
    if !W::EXACT {
        // Rounding in the total would otherwise double with each squaring.
        let total = std::mem::replace(&mut sum.total, W::of(1));
        sum.weights.iter_mut().for_each(|weight| *weight = weight.divided_by(&total));
    }
    Ok(sum)
}

/// The total of a term's dice, moved so that its lowest outcome is `lowest`.
pub(super) fn power<W: Flat>(method: Method, term: &Alike, lowest: i64, meter: &Meter) -> Result<Table<W>> {
    let die = W::table(&term.die, meter)?;
    let _held = meter.reserve(die.bytes())?;
    let die = moved(die.copied(meter)?, centred(term.die.span()));
    if term.dice == 1 {
        return Ok(moved(die, lowest));
    }
    let mut sum = add(&die, &die, meter)?;
    match method {
        Method::OneByOne => {
            for _ in 2..term.dice {
                sum = add(&sum, &die, meter)?;
            }
        }
        Method::Squaring => {
            for bit in (0..term.dice.ilog2()).rev() {
                if (term.dice >> bit) & 1 == 1 {
                    sum = add(&sum, &die, meter)?;
                }
                if bit > 0 {
                    sum = add(&sum, &sum, meter)?;
                }
            }
        }
    }
    Ok(moved(sum, lowest))
}

/// Joins neighbours in rounds, so that the two sides of a step are of like size.
fn in_rounds<T>(parts: Vec<T>, mut join: impl FnMut(T, T) -> Result<T>) -> Result<Option<T>> {
    let mut parts = VecDeque::from(parts);
    while let Some(first) = parts.pop_front() {
        match parts.pop_front() {
            Some(second) => parts.push_back(join(first, second)?),
            None => return Ok(Some(first)),
        }
    }
    Ok(None)
}

pub(super) fn joining_cost(shapes: Vec<Shape>) -> Cost {
    let mut cost = Cost::default();
    let _ = in_rounds(shapes, |a, b| {
        add_step(&mut cost, &a, &b);
        Ok(a.plus(&b))
    });
    cost
}

/// The table of a sum of several terms, given a way to total each from a lowest outcome.
pub(super) fn join<W: Flat>(
    sum: &Sum,
    meter: &Meter,
    mut total: impl FnMut(&Alike, i64) -> Result<Distribution>,
) -> Result<Table<W>> {
    let totals =
        sum.terms.iter().map(|term| total(term, centred(term.die.span() * term.dice))).collect::<Result<_>>()?;
    let mut left = sum.terms.len();
    let mut whole = Table::certain(sum.lowest);
    in_rounds(totals, |a: Distribution, b| {
        let table = add(W::table(&a, meter)?, W::table(&b, meter)?, meter)?;
        left -= 1;
        if left > 1 {
            return W::store(table, meter);
        }
        whole = table;
        Ok(a)
    })?;
    Ok(moved(whole, sum.lowest))
}
