//! What each operator does to each kind of value.

use std::collections::BTreeMap;

use super::code::{Binary, Relation, Unary};
use super::context::{Context, Operation, Warning};
use super::value::{Die, Value};
use crate::distribution::Distribution;
use crate::error::{Error, Result};
use crate::number::Count;
use crate::pool::weighted_ranks;
use crate::sum::{Sum, compound};

/// An operator on two numbers; `None` on overflow, and for `d`, `@` and 0 to a negative power.
#[inline(always)]
pub(super) fn on_numbers(operator: Binary, a: i64, b: i64) -> Option<i64> {
    match operator {
        Binary::Add => a.checked_add(b),
        Binary::Subtract => a.checked_sub(b),
        Binary::Multiply => a.checked_mul(b),
        Binary::Divide if b == 0 => Some(0),
        Binary::Divide => a.checked_div(b),
        Binary::Power if b < 0 && a == 0 => None,
        Binary::Power if a.unsigned_abs() <= 1 => Some(if b == 0 {
            1
        } else if b % 2 == 0 {
            a * a
        } else {
            a
        }),
        Binary::Power if b < 0 => Some(0),
        Binary::Power => a.checked_pow(u32::try_from(b).ok()?),
        Binary::And => Some(i64::from(a != 0 && b != 0)),
        Binary::Or => Some(i64::from(a != 0 || b != 0)),
        Binary::Compare(relation) => Some(i64::from(relation.holds(a.cmp(&b)))),
        Binary::At | Binary::Dice => None,
    }
}

pub(super) fn add_up(mut numbers: impl Iterator<Item = i64>) -> Result<i64> {
    numbers.try_fold(0i64, i64::checked_add).ok_or_else(Error::overflow)
}

/// The item at a position that counts from 1; 0 if there is none.
#[inline(always)]
pub(super) fn item(items: &[i64], position: i64) -> i64 {
    usize::try_from(position.wrapping_sub(1)).ok().and_then(|index| items.get(index)).copied().unwrap_or(0)
}

/// A number as a list of one, or a sequence's elements.
pub(super) fn items(value: &Value) -> Option<&[i64]> {
    match value {
        Value::Number(number) => Some(std::slice::from_ref(number)),
        Value::Sequence(sequence) => Some(&sequence.items),
        _ => None,
    }
}

fn term(value: &Value) -> Result<Option<Sum>> {
    match value {
        Value::Die(die) => die.as_term(),
        Value::Number(number) => Ok(Some(Sum::constant(*number))),
        _ => Ok(None),
    }
}

impl Context<'_> {
    pub fn binary(&mut self, operator: Binary, a: Value, b: Value) -> Result<Value> {
        match (operator, items(&a), items(&b)) {
            (Binary::Dice, ..) | (_, None, _) | (_, _, None) => {
                self.remembered(Operation::Binary(operator), &[a.clone(), b.clone()], |context| {
                    context.on_dice(operator, a, b)
                })
            }
            (_, Some(left), Some(right)) => {
                self.meter.charge(10 + left.len() + if operator == Binary::At { 0 } else { right.len() })?;
                let passing = |items: &[i64], relation: Relation, number: &i64| {
                    items.iter().filter(|item| relation.holds((*item).cmp(number))).count() as i64
                };
                Ok(Value::Number(match (operator, &a, &b) {
                    (Binary::At, _, Value::Number(number)) => {
                        add_up(left.iter().map(|position| self.digit(*number, *position)))?
                    }
                    (Binary::At, ..) => add_up(left.iter().map(|position| item(right, *position)))?,
                    (Binary::Compare(relation), _, Value::Number(number)) => passing(left, relation, number),
                    (Binary::Compare(relation), Value::Number(number), _) => passing(right, relation.flipped(), number),
                    (Binary::Compare(relation), ..) => i64::from(relation.holds(left.cmp(right))),
                    _ => self.arithmetic(operator, add_up(left.iter().copied())?, add_up(right.iter().copied())?)?,
                }))
            }
        }
    }

    fn arithmetic(&mut self, operator: Binary, a: i64, b: i64) -> Result<i64> {
        if operator == Binary::Power && a == 0 && b < 0 {
            self.warn(Warning::ZeroPower);
            return Ok(0);
        }
        on_numbers(operator, a, b).ok_or_else(Error::overflow)
    }

    fn digit(&self, number: i64, position: i64) -> i64 {
        let digits = digits(number);
        let power =
            if self.settings.highest_first { digits.saturating_sub(position) } else { position.saturating_sub(1) };
        if (0..digits).contains(&power) { number / 10i64.pow(power as u32) % 10 } else { 0 }
    }

    fn on_dice(&mut self, operator: Binary, a: Value, b: Value) -> Result<Value> {
        let meter = self.meter;
        match (operator, &a, &b) {
            (Binary::Dice, ..) => return self.dice(a.summed(meter)?, b),
            (Binary::At, Value::Die(_), _) => {
                let error = Error::input(
                    "die-as-position",
                    format!(
                        "the left side of @ must be a number or a sequence, and this is the die {}",
                        a.text(meter)?
                    ),
                );
                return Err(error.with_hint("the position comes first, as in 1@3d6; to roll for it, pass the die to a function with an :n parameter"));
            }
            (Binary::At, _, Value::Die(pool)) => return self.positions(items(&a).unwrap_or_default(), pool),
            (Binary::Compare(Relation::AT_MOST), Value::Die(die), Value::Sequence(_)) if die.sum.is_some() => {
                self.warn(Warning::DieAtMostSequence)
            }
            _ if a.is_empty_die() || b.is_empty_die() => return self.with_empty(operator, a, b),
            _ => {}
        }
        let (a, b) = (a.summed(meter)?, b.summed(meter)?);
        let Some((left, right)) = term(&a)?.zip(term(&b)?) else { return Ok(self.empty.clone()) };
        if operator == Binary::Multiply
            && let Some(product) = left.by_constant(&right, meter)?
        {
            return Value::of_long_sum(product, meter);
        }
        match operator {
            Binary::Add => Value::of_long_sum(left.plus(&right)?, meter),
            Binary::Subtract => Value::of_long_sum(left.plus(&right.negated(meter)?)?, meter),
            Binary::Compare(relation) if left.is_quick_to_list() && right.is_quick_to_list() => {
                let signs = a.table(meter)?.compared(&b.table(meter)?, meter)?;
                Value::of_table(signs.mapped(|sign| Ok(i64::from(relation.holds(sign.cmp(&0)))), meter)?)
            }
            Binary::Compare(relation) => {
                Value::of_table(left.compare(&right, &|order| i64::from(relation.holds(order)), meter)?)
            }
            _ => {
                // `&` and `|` ask only whether a side is 0, which leaves four pairs.
                let table = |side: &Value| match operator {
                    Binary::And | Binary::Or => side.table(meter)?.mapped(|face| Ok(i64::from(face != 0)), meter),
                    _ => side.table(meter),
                };
                Value::of_table(table(&a)?.combined(&table(&b)?, |x, y| self.arithmetic(operator, x, y), meter)?)
            }
        }
    }

    fn with_empty(&mut self, operator: Binary, a: Value, b: Value) -> Result<Value> {
        if (a.is_empty_die() && b.is_empty_die()) || !matches!(operator, Binary::Add | Binary::Subtract | Binary::Or) {
            return Ok(self.empty.clone());
        }
        let empty_first = a.is_empty_die();
        let other = if empty_first { b } else { a };
        let unsummed = empty_first && matches!(other, Value::Sequence(_));
        let other = other.summed(self.meter)?;
        let not_truth =
            operator == Binary::Or && term(&other)?.is_some_and(|sum| sum.lowest() < 0 || sum.highest() > 1);
        if (unsummed && operator != Binary::Subtract) || not_truth {
            self.warn(Warning::EmptyDie);
        }
        if operator == Binary::Or || (operator == Binary::Subtract && empty_first) {
            self.binary(operator, Value::Number(0), other)
        } else {
            Ok(other)
        }
    }

    /// The die with one face.
    pub fn certain(&mut self, face: i64) -> Result<Value> {
        self.remembered(Operation::ToDie, &[Value::Number(face)], |_| Value::of_table(Distribution::certain(face)))
    }

    /// The die that the right side of `d` stands for.
    pub fn die_of(&self, sides: &Value) -> Result<Value> {
        match sides {
            Value::Number(sides) => {
                Value::of_table(Distribution::fair((*sides).min(1), sides.unsigned_abs().max(1), self.meter)?)
            }
            Value::Sequence(faces) => {
                Value::of_table(Distribution::tallied(faces.items.iter().map(|face| (*face, Count::ONE)), self.meter)?)
            }
            _ => Ok(sides.clone()),
        }
    }

    fn dice(&mut self, count: Value, sides: Value) -> Result<Value> {
        let meter = self.meter;
        let die = match (&count, &sides) {
            (Value::Number(1), _) | (_, Value::Die(_)) => self.die_of(&sides)?,
            _ => self.binary(Binary::Dice, Value::Number(1), sides)?,
        };
        if die.is_empty_die() || count.is_empty_die() {
            return Ok(self.empty.clone());
        }
        let faces = |negative: bool| {
            die.table(meter).and_then(|table| if negative { table.scaled(-1, meter) } else { Ok(table) })
        };
        match count {
            Value::Number(0) => Value::of_table(Distribution::certain(0)),
            Value::Number(1) => Ok(die),
            Value::Number(count) => Value::pool(count.unsigned_abs(), faces(count < 0)?),
            _ => {
                let counts = count.table(meter)?;
                let part = |negative: i64| {
                    let size = |count: i64| {
                        ((count < 0) == (negative == 1))
                            .then(|| count.checked_abs().ok_or_else(Error::overflow))
                            .transpose()
                    };
                    compound(&counts.filtered(size, meter)?, &faces(negative == 1)?, meter)
                };
                Value::of_table(counts.mapped(|count| Ok(i64::from(count < 0)), meter)?.mixed(part, meter)?)
            }
        }
    }

    fn positions(&self, positions: &[i64], pool: &Die) -> Result<Value> {
        let (dice, mut times) = (pool.count(), BTreeMap::new());
        if dice == 0 {
            return Ok(self.empty.clone());
        }
        let _held = self.meter.reserve(120.0 * dice.min(positions.len() as u64) as f64)?;
        for position in positions
            .iter()
            .filter_map(|position| u64::try_from(*position).ok())
            .filter(|position| (1..=dice).contains(position))
        {
            self.meter.charge(50)?;
            *times.entry(if self.settings.highest_first { position - 1 } else { dice - position }).or_insert(0) += 1;
        }
        let (mut runs, mut next) = (Vec::new(), 0);
        for (rank, times) in times {
            runs.extend([(rank - next, 0), (1, times)]);
            next = rank + 1;
        }
        runs.push((dice - next, 0));
        weighted_ranks(&vec![(pool.one(self.meter)?.clone(), dice)], &runs, self.meter).map(Value::of_sum)
    }

    pub fn unary(&mut self, operator: Unary, value: Value) -> Result<Value> {
        let meter = self.meter;
        match (operator, &value) {
            (Unary::Length, Value::Number(number)) => Ok(Value::Number(digits(*number))),
            (Unary::Length, Value::Sequence(sequence)) => Ok(Value::Number(sequence.items.len() as i64)),
            (Unary::Length, Value::Die(die)) => {
                i64::try_from(die.count()).map(Value::Number).map_err(|_| Error::overflow())
            }
            (_, Value::Die(die)) => {
                self.remembered(Operation::Unary(operator), std::slice::from_ref(&value), |context| {
                    match (operator, &die.pool, die.as_term()?) {
                        (_, _, None) => Ok(context.empty.clone()),
                        (Unary::Not, ..) => {
                            Value::of_table(die.table(meter)?.mapped(|face| Ok(i64::from(face == 0)), meter)?)
                        }
                        (_, Some((dice, one)), _) => Value::pool(*dice, one.scaled(-1, meter)?),
                        (_, None, Some(sum)) => Ok(Value::of_sum(sum.negated(meter)?)),
                    }
                })
            }
            (Unary::Not, _) => self.binary(Binary::Compare(Relation(0b010)), value.summed(meter)?, Value::Number(0)),
            _ => self.binary(Binary::Subtract, Value::Number(0), value),
        }
    }
}

fn digits(number: i64) -> i64 {
    i64::from(number.unsigned_abs().checked_ilog10().unwrap_or(0)) + 1
}
