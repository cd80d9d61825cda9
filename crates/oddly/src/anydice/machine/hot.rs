//! The inner loop: instructions on plain numbers, which are most of those that a slow program runs.
//! It touches nothing but the registers, so the compiler keeps its state in the processor's own.

use crate::anydice::code::{Binary, Instruction, Register, Relation, Unary};
use crate::anydice::operators::{item, on_numbers};
use crate::anydice::value::Value::{self, Number, Sequence};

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

/// An instruction with its kind as one bit. Testing bits takes conditional branches, which processors predict
/// even where their guard against Spectre makes every jump through a table a miss.
#[derive(Clone, Copy)]
pub(super) struct Quick {
    kind: u32,
    relation: Relation,
    /// A register, or for a jump its target.
    to: u32,
    a: Register,
    b: Register,
}

const AT: u32 = 1;
const ADD: u32 = 1 << 1;
const SUBTRACT: u32 = 1 << 2;
const COMPARE: u32 = 1 << 3;
const NEXT: u32 = 1 << 4;
const UNLESS_COMPARE: u32 = 1 << 5;
const UNLESS: u32 = 1 << 6;
const JUMP: u32 = 1 << 7;
const COPY: u32 = 1 << 8;
const MULTIPLY: u32 = 1 << 9;
const AND: u32 = 1 << 10;
const OR: u32 = 1 << 11;
const DIVIDE: u32 = 1 << 12;
const LENGTH: u32 = 1 << 13;
const NOT: u32 = 1 << 14;
const NEGATE: u32 = 1 << 15;
const RANGE: u32 = 1 << 16;

impl Quick {
    pub fn new(instruction: &Instruction) -> Quick {
        let plain = |kind, to, a, b| Quick { kind, relation: Relation(0), to, a, b };
        match *instruction {
            Instruction::At { to, a, b } => plain(AT, to, a, b),
            Instruction::Add { to, a, b } => plain(ADD, to, a, b),
            Instruction::Subtract { to, a, b } => plain(SUBTRACT, to, a, b),
            Instruction::Compare { relation, to, a, b } => Quick { kind: COMPARE, relation, to, a, b },
            Instruction::Next { state, variable, target } => plain(NEXT, target, state, variable),
            Instruction::UnlessCompare { relation, a, b, target } => {
                Quick { kind: UNLESS_COMPARE, relation, to: target, a, b }
            }
            Instruction::Unless { condition, target } => plain(UNLESS, target, condition, condition),
            Instruction::Jump { target } => plain(JUMP, target, 0, 0),
            Instruction::Copy { to, from } => plain(COPY, to, from, from),
            Instruction::Binary { operator: Binary::Multiply, to, a, b } => plain(MULTIPLY, to, a, b),
            Instruction::Binary { operator: Binary::And, to, a, b } => plain(AND, to, a, b),
            Instruction::Binary { operator: Binary::Or, to, a, b } => plain(OR, to, a, b),
            Instruction::Binary { operator: Binary::Divide, to, a, b } => plain(DIVIDE, to, a, b),
            Instruction::Unary { operator: Unary::Length, to, a } => plain(LENGTH, to, a, a),
            Instruction::Unary { operator: Unary::Not, to, a } => plain(NOT, to, a, a),
            Instruction::Unary { operator: Unary::Negate, to, a } => plain(NEGATE, to, a, a),
            Instruction::OverRange { state, first, last } => plain(RANGE, state, first, last),
            _ => plain(0, 0, 0, 0),
        }
    }
}

#[inline(always)]
fn at(positions: &Value, roll: &Value) -> Option<i64> {
    match (positions, roll) {
        (Number(position), Sequence(roll)) => Some(item(&roll.items, *position)),
        (Sequence(positions), Sequence(roll)) if positions.items.len() <= SHORT => {
            positions.items.iter().try_fold(0i64, |sum, position| sum.checked_add(item(&roll.items, *position)))
        }
        _ => None,
    }
}

#[inline(always)]
fn arithmetic(kind: u32, a: i64, b: i64) -> Option<i64> {
    if kind & ADD != 0 {
        on_numbers(Binary::Add, a, b)
    } else if kind & SUBTRACT != 0 {
        on_numbers(Binary::Subtract, a, b)
    } else if kind & COPY != 0 {
        Some(a)
    } else if kind & MULTIPLY != 0 {
        on_numbers(Binary::Multiply, a, b)
    } else if kind & (AND | OR) != 0 {
        if kind & AND != 0 { on_numbers(Binary::And, a, b) } else { on_numbers(Binary::Or, a, b) }
    } else if kind & DIVIDE != 0 {
        on_numbers(Binary::Divide, a, b)
    } else if kind & NOT != 0 {
        Some(i64::from(a == 0))
    } else {
        a.checked_neg()
    }
}

/// Runs from `next`, and gives the first instruction that it left undone: one that needs the whole machine,
/// or the end of a loop, when it is time to look at the meter.
#[inline(always)]
pub(super) fn run(code: &[Quick], registers: &mut [Value], mut next: usize, turns: &mut Turns) -> usize {
    loop {
        let Quick { kind, relation, to, a, b } = code[next];
        let (to, get) = (to as usize, |register: Register| &registers[register as usize]);
        let number = if kind & (ADD | SUBTRACT | COPY | MULTIPLY | AND | OR | DIVIDE | NOT | NEGATE) != 0 {
            let (Number(a), Number(b)) = (get(a), get(b)) else { return next };
            arithmetic(kind, *a, *b)
        } else if kind & AT != 0 {
            at(get(a), get(b))
        } else if kind & (COMPARE | UNLESS_COMPARE) != 0 {
            let Some(truth) = compare(relation, get(a), get(b)) else { return next };
            if kind & UNLESS_COMPARE != 0 {
                next = if truth == 0 { to } else { next + 1 };
                continue;
            }
            Some(truth)
        } else if kind & NEXT != 0 && turns.instructions < 1 << 16 {
            let (value, cursor) = match (get(a), get(a + 1)) {
                (&Number(left @ 1..), &Number(last)) => (last - (left - 1), left - 1),
                (&Number(index), Sequence(over)) if (index as usize) < over.items.len() => {
                    (over.items[index as usize], index + 1)
                }
                _ => {
                    next += 1;
                    continue;
                }
            };
            set(&mut registers[a as usize], cursor);
            set(&mut registers[b as usize], value);
            (turns.loops, turns.instructions, next) = (turns.loops + 1, turns.instructions + next + 1 - to, to);
            continue;
        } else if kind & UNLESS != 0 {
            let Number(truth) = get(a) else { return next };
            next = if *truth == 0 { to } else { next + 1 };
            continue;
        } else if kind & JUMP != 0 {
            next = to;
            continue;
        } else if kind & LENGTH != 0 {
            if let Sequence(sequence) = get(a) { Some(sequence.items.len() as i64) } else { None }
        } else if kind & RANGE != 0
            && let (&Number(first), &Number(last)) = (get(a), get(b))
            && first.abs_diff(last) < 1 << 20
        {
            set(&mut registers[to + 1], last);
            Some((last - first + 1).max(0))
        } else {
            None
        };
        let Some(number) = number else { return next };
        set(&mut registers[to], number);
        next += 1;
    }
}
