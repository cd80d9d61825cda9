//! What operators and built-ins share while a program runs: settings, warnings and results worth keeping.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::code::{Binary, Builtin, Unary};
use super::value::Value;
use crate::error::{Note, Result, Span};
use crate::meter::{Held, Meter};

/// What is remembered is let go when it holds this many bytes, or an eighth of the memory limit.
const REMEMBERED_BYTES: u64 = 48 << 20;

#[derive(Clone, Copy)]
pub(super) struct Settings {
    pub highest_first: bool,
    pub function_depth: usize,
    pub explode_depth: u64,
}

/// Where the result may not be what the author expects, or what anydice.com shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Warning {
    ParameterLeak,
    DieAtMostSequence,
    PhantomWeight,
    EmptyDie,
    ZeroPower,
    DepthLimit(usize),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Operation {
    Binary(Binary),
    Unary(Unary),
    Builtin(Builtin),
    ToDie,
}

impl Operation {
    /// Whether it can treat a pool otherwise than its total.
    pub fn tells_dice_apart(self) -> bool {
        use Builtin::{Contains, Count, Keep, KeepAmong, Middle};
        matches!(
            self,
            Operation::Binary(Binary::At)
                | Operation::Unary(Unary::Negate)
                | Operation::Builtin(Contains | Count | Keep(_) | KeepAmong(_) | Middle)
        )
    }

    /// Whether the ends of the result come from the ends of the operands alone.
    pub fn maps_ends_to_ends(self) -> bool {
        use Binary::{Add, At, Dice, Multiply, Subtract};
        matches!(
            self,
            Operation::Binary(Add | Subtract | Multiply | Dice | At)
                | Operation::Unary(Unary::Negate)
                | Operation::Builtin(Builtin::Extreme(_) | Builtin::Sort | Builtin::Reverse)
        )
    }
}

/// The calls of one function that are remembered.
#[derive(Default)]
pub(super) struct Remembered {
    /// The result, the depth of calls that it took, and its work.
    pub calls: FxHashMap<Vec<Value>, (Value, usize, u64)>,
    /// Credit used up. Without any, the function's calls are not looked up until one proves slow.
    pub debt: u64,
}

pub(super) type Warnings = BTreeSet<(Span, Warning)>;

pub(super) struct Context<'a> {
    pub meter: &'a Meter,
    pub settings: Settings,
    /// The place of the instruction being run.
    pub span: Span,
    pub warnings: Warnings,
    /// How many warnings have been raised, repeats included.
    pub raised: usize,
    pub empty: Value,
    pub phantom: Value,
    /// The same operation on the same dice gives the very same die, which later steps can then recognise.
    results: FxHashMap<(Operation, [Value; 4]), Value>,
    /// Calls, by function.
    pub calls: FxHashMap<usize, Remembered>,
    /// How many results have had to be computed.
    pub computed: usize,
    /// The bytes of entries, and the memory in use when they were last let go.
    entries: (Held, f64),
    baseline: u64,
}

impl<'a> Context<'a> {
    pub fn new(meter: &'a Meter) -> Self {
        Context {
            meter,
            settings: Settings { highest_first: true, function_depth: 10, explode_depth: 2 },
            span: Span::default(),
            warnings: Warnings::new(),
            raised: 0,
            empty: Value::die(None, None, false),
            phantom: Value::die(None, None, true),
            results: FxHashMap::default(),
            calls: FxHashMap::default(),
            computed: 0,
            entries: Default::default(),
            baseline: meter.used_memory(),
        }
    }

    pub fn warn(&mut self, warning: Warning) {
        self.raised += 1;
        self.warnings.insert((self.span, warning));
    }

    /// One note for each kind of warning, at the first of its places.
    pub fn notes(&self) -> Vec<Note> {
        let note = |span: Span, warning: Warning, places: usize| {
            let (code, message, hint) = match warning {
                Warning::ParameterLeak => (
                    "parameter-leak",
                    "this parameter is changed, and AnyDice lets the change leak into later rolls",
                    "copy it to a new variable first, and both agree",
                ),
                Warning::DieAtMostSequence => (
                    "die-at-most-sequence",
                    "AnyDice computes die <= sequence as die > sequence",
                    "add 0 to the sequence, and both agree",
                ),
                Warning::PhantomWeight => (
                    "phantom-weight",
                    "some rolls give an empty die here, and AnyDice loses their share of the total",
                    "oddly scales the rest up to 100%",
                ),
                Warning::EmptyDie => (
                    "empty-die-operand",
                    "the empty die counts as 0 here, and AnyDice passes the other side through unchanged",
                    "give the function a result in every case",
                ),
                Warning::ZeroPower => (
                    "zero-power",
                    "0 to a negative power is 0 here, and AnyDice gives an error or a huge number",
                    "keep the base from 0",
                ),
                Warning::DepthLimit(depth) => {
                    let note = Note::new(
                        "depth-limit",
                        "calls went past the maximum function depth, so the results were cut short",
                    );
                    let deeper = (2 * depth).clamp(10, crate::limits::MAX_CALL_DEPTH);
                    return note
                        .at(span)
                        .with_hint(format!("raise it with set \"maximum function depth\" to {deeper}"));
                }
            };
            let more = if places > 1 { format!(" ({places} places)") } else { String::new() };
            Note::new(code, format!("anydice.com may show a different result: {message}{more}"))
                .at(span)
                .with_hint(hint)
        };
        let mut kinds: Vec<(Span, Warning, usize)> = Vec::new();
        for &(span, warning) in &self.warnings {
            match kinds.iter_mut().find(|kind| std::mem::discriminant(&kind.1) == std::mem::discriminant(&warning)) {
                Some(kind) => (kind.1, kind.2) = (kind.1.max(warning), kind.2 + 1),
                None => kinds.push((span, warning, 1)),
            }
        }
        kinds.into_iter().map(|(span, warning, places)| note(span, warning, places)).collect()
    }

    /// The result of an operation, computed unless it is remembered. One that warns is not, since its place may differ.
    pub fn remembered(
        &mut self,
        operation: Operation,
        operands: &[Value],
        compute: impl FnOnce(&mut Self) -> Result<Value>,
    ) -> Result<Value> {
        let key = (operation, std::array::from_fn(|i| operands.get(i).cloned().unwrap_or_default()));
        self.meter.charge(
            40 + operands
                .iter()
                .map(|value| if let Value::Sequence(sequence) = value { sequence.items.len() } else { 0 })
                .sum::<usize>(),
        )?;
        if let Some(known) = self.results.get(&key) {
            return Ok(known.clone());
        }
        let raised = self.raised;
        let result = compute(self)?;
        self.meter.charge(400)?;
        self.note_origin(&result, operation, operands);
        self.computed += 1;
        if self.raised == raised && self.keep(500.0) {
            self.results.insert(key, result.clone());
        }
        Ok(result)
    }

    pub fn apply(&mut self, operation: Operation, operands: &[Value]) -> Result<Value> {
        match operation {
            Operation::Binary(operator) => self.binary(operator, operands[0].clone(), operands[1].clone()),
            Operation::Unary(operator) => self.unary(operator, operands[0].clone()),
            Operation::Builtin(builtin) => self.builtin(builtin, operands),
            Operation::ToDie => Value::of_table(operands[0].table(self.meter)?),
        }
    }

    /// Makes room for an entry of this size, by forgetting everything if need be, and says whether there is any.
    pub fn keep(&mut self, bytes: f64) -> bool {
        if self.meter.used_memory() > self.baseline + REMEMBERED_BYTES.min(self.meter.max_memory() / 8) {
            self.forget();
        }
        self.entries.1 += bytes;
        self.meter.grow(&mut self.entries.0, self.entries.1).is_ok()
    }

    pub fn forget(&mut self) {
        (self.results, self.calls, self.entries) = Default::default();
        self.baseline = self.meter.used_memory();
    }
}
