//! The built-in functions. They give what expanding their arguments would, by the engine's direct methods.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::code::Builtin;
use super::context::{Context, Operation};
use super::operators::{add_up, items};
use super::outcomes::highest_outcome;
use super::rolls::{Faces, Rolls};
use super::value::{Die, Value};
use crate::distribution::{Distribution, Mixer};
use crate::error::{Error, Result};
use crate::meter::{Held, Meter};
use crate::paced;
use crate::pool::{Kinds, Pool, weighted_ranks};
use crate::sum::Sum;

/// How many pairs of an item from each list are equal.
fn equal_pairs(a: &[i64], b: &[i64], meter: &Meter) -> Result<i64> {
    if a.len().min(b.len()) <= 32 {
        return Ok(a.iter().map(|x| b.iter().filter(|y| x == *y).count() as i64).sum());
    }
    let (times, _held) = tally(a, meter)?;
    b.iter().try_fold(0, |pairs, item| meter.charge(20).map(|()| pairs + times.get(item).unwrap_or(&0)))
}

/// How many times each item stands in a list.
pub(super) fn tally(items: &[i64], meter: &Meter) -> Result<(FxHashMap<i64, i64>, Held)> {
    let (mut times, mut held) = (FxHashMap::default(), Held::default());
    for item in items {
        // A full table is copied into one of twice the size.
        if times.len() == times.capacity() && times.len() > 1000 {
            meter.grow(&mut held, 60.0 * times.len() as f64)?;
        }
        meter.charge(30)?;
        *times.entry(*item).or_default() += 1;
    }
    Ok((times, held))
}

impl Context<'_> {
    pub fn builtin(&mut self, builtin: Builtin, arguments: &[Value]) -> Result<Value> {
        match self.on_lists(builtin, arguments)? {
            Some(value) => Ok(value),
            None => {
                self.remembered(Operation::Builtin(builtin), arguments, |context| context.with_dice(builtin, arguments))
            }
        }
    }

    /// The cases in which no die goes in or comes out.
    fn on_lists(&mut self, builtin: Builtin, arguments: &[Value]) -> Result<Option<Value>> {
        use Value::Number;
        let Some(first) = items(&arguments[0]) else { return Ok(None) };
        let Some(last) = items(&arguments[arguments.len() - 1]) else { return Ok(None) };
        self.meter.charge(10 + 4 * (first.len() + last.len()))?;
        Ok(Some(match (builtin, arguments) {
            (Builtin::Absolute, [Number(number)]) => Number(number.checked_abs().ok_or_else(Error::overflow)?),
            (Builtin::Contains, [_, Number(number)]) => Number(i64::from(first.contains(number))),
            (Builtin::Count, _) => Number(equal_pairs(first, last, self.meter)?),
            (Builtin::Extreme(highest), [Number(a), Number(b)]) => Number(if highest { *a.max(b) } else { *a.min(b) }),
            (Builtin::Maximum, _) => Number(add_up(first.iter().copied())?),
            (Builtin::Reverse, _) => Value::sequence(first.iter().rev().copied(), self.meter)?,
            (Builtin::Sort, _) => Value::sorted(first, self.settings.highest_first, self.meter)?,
            (Builtin::KeepAmong(highest), [Number(keep), groups @ ..]) => {
                let Some(groups) = groups.iter().map(items).collect::<Option<Vec<_>>>() else { return Ok(None) };
                let (all, keep) = (
                    Value::sorted(&groups.concat(), highest, self.meter)?,
                    usize::try_from(*keep.max(&0)).unwrap_or(usize::MAX),
                );
                Number(add_up(items(&all).unwrap_or_default().iter().copied().take(keep))?)
            }
            _ => return Ok(None),
        }))
    }

    fn with_dice(&mut self, builtin: Builtin, arguments: &[Value]) -> Result<Value> {
        let (meter, first, last) = (self.meter, &arguments[0], &arguments[arguments.len() - 1]);
        let takes_die = matches!(builtin, Builtin::Keep(_) | Builtin::Middle | Builtin::Maximum | Builtin::Explode);
        if arguments[..arguments.len() - usize::from(takes_die)].iter().any(Value::is_empty_die) {
            return Ok(self.phantom.clone());
        } else if last.is_empty_die() {
            return Ok(if builtin == Builtin::Maximum { Value::Number(0) } else { self.empty.clone() });
        }
        // A table for each value of an `:n` argument; where there is just one, the sum stays as it is.
        let each = |number: &Value, sum: &dyn Fn(i64) -> Result<Sum>| match number {
            Value::Number(number) => sum(*number).map(Value::of_sum),
            _ => Value::of_table(number.table(meter)?.mixed(|number| sum(number)?.table(meter), meter)?),
        };
        match (builtin, first, last) {
            (Builtin::Absolute, ..) => Value::of_table(
                first.table(meter)?.mapped(|face| face.checked_abs().ok_or_else(Error::overflow), meter)?,
            ),
            (Builtin::Extreme(highest), ..) => {
                Value::of_table(first.table(meter)?.extreme(&last.table(meter)?, highest, meter)?)
            }
            (Builtin::Contains, Value::Die(pool), _) => each(last, &|number| {
                let shows = pool.one(meter)?.mapped(|face| Ok(i64::from(face == number)), meter)?;
                weighted_ranks(&vec![(shows, pool.count())], &[(1, 1), (pool.count() - 1, 0)], meter)
            }),
            (Builtin::Contains, ..) => {
                let (present, _held) = tally(items(first).unwrap_or_default(), meter)?;
                Value::of_table(last.table(meter)?.mapped(|face| Ok(i64::from(present.contains_key(&face))), meter)?)
            }
            (Builtin::Count, Value::Die(a), Value::Die(b)) => self.count_among_dice(a, b),
            (Builtin::Count, Value::Die(pool), list) | (Builtin::Count, list, Value::Die(pool)) => {
                self.count(items(list).unwrap_or_default(), pool).map(Value::of_sum)
            }
            (Builtin::Keep(_) | Builtin::KeepAmong(_) | Builtin::Middle, ..) => {
                let kinds = self.kinds(&arguments[1..], takes_die)?;
                let dice =
                    kinds.iter().try_fold(0u64, |dice, kind| dice.checked_add(kind.1)).ok_or_else(Error::overflow)?;
                each(first, &|keep| {
                    let keep = keep.max(0).unsigned_abs().min(dice);
                    let skip = match builtin {
                        Builtin::Keep(true) | Builtin::KeepAmong(true) => 0,
                        Builtin::Middle => (dice - keep) / 2,
                        _ => dice - keep,
                    };
                    weighted_ranks(&kinds, &[(skip, 0), (keep, 1), (dice - keep - skip, 0)], meter)
                })
            }
            (Builtin::Explode, ..) if first.as_die().is_none() => {
                self.with_dice(builtin, &[Value::of_table(first.table(meter)?)?])
            }
            (Builtin::Maximum, Value::Die(die), _) => Ok(Value::Number(highest_outcome(die, meter)?.unwrap_or(0))),
            (Builtin::Explode, Value::Die(die), _) => {
                let top = highest_outcome(die, meter)?;
                let die = first.table(meter)?;
                let depth = u32::try_from(self.settings.explode_depth).unwrap_or(u32::MAX);
                Pool::new(1, &die).compound(move |face| Some(face) == top, depth).sum(meter).map(Value::of_sum)
            }
            // Sorting or reversing each roll leaves its total.
            (_, Value::Die(die), _) => Ok(Value::die(die.as_term()?, None, false)),
            _ => Ok(first.clone()),
        }
    }

    /// The dice of some arguments. A sequence is one die, its total, if `summed`; otherwise each element is a die.
    fn kinds(&self, groups: &[Value], summed: bool) -> Result<Kinds> {
        let mut kinds = Kinds::new();
        for group in groups {
            match group {
                Value::Die(pool) => kinds.push((pool.one(self.meter)?.clone(), pool.count())),
                _ if summed => kinds.push((group.table(self.meter)?, 1)),
                _ => {
                    let (times, _held) = tally(items(group).unwrap_or_default(), self.meter)?;
                    drop(self.meter.reserve(600.0 * times.len() as f64)?);
                    let die = |(face, times)| (Distribution::certain(face), times as u64);
                    kinds.extend(paced::collect(times.into_iter().map(die), 200, self.meter)?);
                }
            }
        }
        Ok(kinds)
    }

    fn count(&self, wanted: &[i64], pool: &Die) -> Result<Sum> {
        let (times, _held) = tally(wanted, self.meter)?;
        Sum::of(
            &pool.one(self.meter)?.mapped(|face| Ok(times.get(&face).copied().unwrap_or(0)), self.meter)?,
            pool.count(),
        )
    }

    /// Lists the rolls of whichever pool has fewer.
    fn count_among_dice(&self, a: &Rc<Die>, b: &Rc<Die>) -> Result<Value> {
        let meter = self.meter;
        let faces = |pool: &Die| Faces::new(pool.one(meter)?, pool.count(), false, meter);
        let (first, second) = (faces(a)?, faces(b)?);
        let (listed, other) = if first.rolls() <= second.rolls() { (first, b) } else { (second, a) };
        meter.begin(3e3 * listed.rolls())?;
        let (mut mixer, mut rolls) = (Mixer::new(&listed.total), Rolls::new(listed));
        mixer.trimmed = rolls.pool.trimmed;
        loop {
            meter.charge(1000)?;
            mixer.add(&self.count(&rolls.roll, other)?.table(meter)?, 0, rolls.ways.clone(), meter)?;
            if !rolls.advance() {
                return Value::of_table(mixer.finish(meter)?);
            }
        }
    }
}
