//! The inner loop: instructions on plain numbers, which are most of those that a slow program runs.
//! It touches nothing but the registers, so the compiler keeps its state in the processor's own.

use super::code::{Instruction, Register, Relation, Unary};
use super::operators::{item, on_numbers};
use super::value::Value::{self, Number, Sequence};

/// Sequences up to this long are read here, where the work is not metered.
const SHORT: usize = 64;

/// What the loop has done since it was entered.
#[derive(Default)]
pub(super) struct Turns {
    pub loops: u64,
    pub instructions: usize,
}

#[inline(always)]
pub(super) fn set(register: &mut Value, number: i64) {
    #[cold]
    #[inline(never)]
    fn replace(register: &mut Value, number: i64) {
        *register = Number(number);
    }
    if let Number(old) = register { *old = number } else { replace(register, number) }
}

#[inline(always)]
fn compare(relation: Relation, a: &Value, b: &Value) -> Option<i64> {
    match (a, b) {
        (Number(a), Number(b)) => Some(i64::from(relation.holds(a.cmp(b)))),
        (Sequence(a), Number(b)) if a.items.len() <= SHORT => {
            Some(a.items.iter().filter(|item| relation.holds((*item).cmp(b))).count() as i64)
        }
        _ => None,
    }
}

/// Runs from `next`, and gives the first instruction that it left undone: one that needs the whole machine,
/// or the end of a loop, when it is time to look at the meter.
#[inline(always)]
pub(super) fn run(code: &[Instruction], registers: &mut [Value], mut next: usize, turns: &mut Turns) -> usize {
    // Stores a number and goes on; with none, leaves the instruction to the machine.
    macro_rules! compute {
        ($to:expr, $number:expr) => {{
            let number = $number;
            let Some(number) = number else { return next };
            set(&mut registers[$to as usize], number);
            next + 1
        }};
    }
    loop {
        let get = |register: Register| &registers[register as usize];
        let number = |register| if let Number(number) = get(register) { Some(*number) } else { None };
        next = match code[next] {
            Instruction::Copy { to, from } => compute!(to, number(from)),
            Instruction::Add { to, a, b } => compute!(to, number(a).and_then(|a| a.checked_add(number(b)?))),
            Instruction::Subtract { to, a, b } => compute!(to, number(a).and_then(|a| a.checked_sub(number(b)?))),
            Instruction::Compare { relation, to, a, b } => compute!(to, compare(relation, get(a), get(b))),
            Instruction::Binary { operator, to, a, b } => {
                compute!(to, number(a).and_then(|a| on_numbers(operator, a, number(b)?)))
            }
            Instruction::At { to, a, b } => compute!(
                to,
                match (get(a), get(b)) {
                    (Number(position), Sequence(roll)) => Some(item(&roll.items, *position)),
                    (Sequence(positions), Sequence(roll)) if positions.items.len() <= SHORT => {
                        positions
                            .items
                            .iter()
                            .try_fold(0i64, |sum, position| sum.checked_add(item(&roll.items, *position)))
                    }
                    _ => None,
                }
            ),
            Instruction::Unary { operator, to, a } => compute!(
                to,
                match (operator, get(a)) {
                    (Unary::Length, Sequence(sequence)) => Some(sequence.items.len() as i64),
                    (Unary::Not, Number(number)) => Some(i64::from(*number == 0)),
                    (Unary::Negate, Number(number)) => number.checked_neg(),
                    _ => None,
                }
            ),
            Instruction::Jump { target } => target as usize,
            Instruction::Unless { condition, target } => match number(condition) {
                Some(0) => target as usize,
                Some(_) => next + 1,
                None => return next,
            },
            Instruction::UnlessCompare { relation, a, b, target } => match compare(relation, get(a), get(b)) {
                Some(0) => target as usize,
                Some(_) => next + 1,
                None => return next,
            },
            Instruction::OverRange { state, first, last } => {
                let Some((first, last)) =
                    number(first).zip(number(last)).filter(|ends| ends.0.abs_diff(ends.1) < 1 << 20)
                else {
                    return next;
                };
                set(&mut registers[state as usize + 1], last);
                compute!(state, Some((last - first + 1).max(0)))
            }
            Instruction::Next { .. } if turns.instructions > 1 << 16 => return next,
            Instruction::Next { state, variable, target } => {
                let (value, cursor) = match (get(state), get(state + 1)) {
                    (&Number(left @ 1..), &Number(last)) => (last - (left - 1), left - 1),
                    (&Number(index), Sequence(over)) if (index as usize) < over.items.len() => {
                        (over.items[index as usize], index + 1)
                    }
                    _ => {
                        next += 1;
                        continue;
                    }
                };
                set(&mut registers[state as usize], cursor);
                set(&mut registers[variable as usize], value);
                turns.loops += 1;
                turns.instructions += next + 1 - target as usize;
                target as usize
            }
            _ => return next,
        };
    }
}
