//! Builds the sequence that `{...}` stands for.

use std::rc::Rc;

use super::Machine;
use super::faults;
use crate::anydice::code::{Part, Register};
use crate::anydice::operators::items;
use crate::anydice::value::{Sequence, Value};
use crate::error::Result;

impl Machine<'_> {
    /// An end of a range, or a number of repeats.
    #[inline]
    pub(super) fn bound(&mut self, register: Register) -> Result<i64> {
        if let Value::Number(number) = self.get(register) {
            return Ok(*number);
        }
        match self.read(register)?.summed(self.context.meter)? {
            Value::Number(number) => Ok(number),
            die => Err(faults::not_a_bound(&die, self.context.meter)),
        }
    }

    pub(super) fn sequence(&mut self, to: Register, parts: &[Part]) -> Result<Value> {
        let meter = self.context.meter;
        let reads = |part: &Part| part.first == to || part.last == Some(to) || part.times == Some(to);
        // `X: {X, ...}` appends in place, so that a loop of them is linear.
        let appends = matches!(parts, [Part { first, last: None, times: None }, rest @ ..]
            if *first == to && !rest.iter().any(reads))
            && matches!(self.get(to), Value::Sequence(old) if Rc::strong_count(old) == 1);
        let reads_itself = !appends && parts.iter().any(reads);
        // The sequence that was here last time lends its memory, unless something else still holds it.
        let old = if reads_itself { Value::Unbound } else { std::mem::take(&mut self.registers[to as usize]) };
        let mut shared =
            if let Value::Sequence(old) = old { Some(old).filter(|old| Rc::strong_count(old) == 1) } else { None }
                .unwrap_or_default();
        let mut spare = Sequence::default();
        let sequence = Rc::get_mut(&mut shared).unwrap_or(&mut spare);
        if !appends {
            sequence.items.clear();
        }
        for part in &parts[usize::from(appends)..] {
            let start = sequence.items.len();
            if let Some(last) = part.last {
                let range = self.bound(part.first)?..=self.bound(last)?;
                sequence.make_room(range.size_hint().0, meter)?;
                sequence.items.extend(range);
            } else {
                match self.read(part.first)? {
                    Value::Die(die) => {
                        let table = crate::anydice::outcomes::all_outcomes(&die, meter)?;
                        sequence.make_room(table.len(), meter)?;
                        sequence.items.extend(table.outcomes());
                    }
                    list => {
                        let items = items(&list).unwrap_or_default();
                        sequence.make_room(items.len(), meter)?;
                        sequence.items.extend_from_slice(items);
                    }
                }
            }
            if let Some(times) = part.times {
                let (times, once) = (self.bound(times)?.max(0), start..sequence.items.len());
                sequence.make_room(
                    once.len().saturating_mul(usize::try_from((times - 1).max(0)).unwrap_or(usize::MAX)),
                    meter,
                )?;
                (1..if once.is_empty() { 0 } else { times })
                    .for_each(|_| sequence.items.extend_from_within(once.clone()));
                sequence.items.truncate(if times == 0 { start } else { usize::MAX });
            }
        }
        Ok(Value::Sequence(shared))
    }
}
