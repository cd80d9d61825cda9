//! The statement `output 3d6 named "[N] dice"`.

use super::{Machine, Step};
use crate::anydice::compile::{LoopState, Piece, Register};
use crate::anydice::values::Value;
use crate::error::Result;
use crate::limits::{self, MAX_OUTPUTS};
use crate::meter::{Held, Meter};
use crate::options::Question;
use crate::report::{Meaning, Output};

const LABEL_WORK: usize = 100;
const OUTPUT_WORK: usize = 1000;
/// An output beside its label and its table: its place in a list that doubles, and the smallest table.
const OUTPUT_BYTES: usize = 2 * size_of::<Output>() + 500;

pub(in crate::anydice) struct Outputs<'a> {
    pub list: Vec<Output>,
    /// What the host wants to know of each output, in place of its table.
    questions: &'a [Question],
    bytes: usize,
    held: Held,
}

impl<'a> Outputs<'a> {
    pub(super) fn new(questions: &'a [Question]) -> Self {
        Outputs { list: Vec::new(), questions, bytes: 0, held: Held::default() }
    }

    /// Adds a number or a die.
    fn add(&mut self, label: String, value: &Value, meter: &Meter) -> Result<()> {
        self.bytes += label.len() + OUTPUT_BYTES;
        meter.grow(&mut self.held, self.bytes as f64)?;
        meter.charge(OUTPUT_WORK)?;
        // A sum can be shown, and asked questions, without a table.
        let sum = match value {
            Value::Die(die) if !self.questions.is_empty() || !die.has_table() => die.as_term()?,
            _ => None,
        };
        self.list.push(match sum {
            Some(sum) => Output::of_sum(label, &sum, self.questions, meter)?,
            None => Output::of_table(label, value.table(meter)?, Meaning::Number, self.questions, meter)?,
        });
        Ok(())
    }
}

impl Machine<'_> {
    pub(super) fn output(&mut self, from: Register, label: Option<u32>, in_loop: Option<LoopState>) -> Step<()> {
        let value = self.read(from)?;
        // A loop that is bound to pass the limit is refused at its first turn.
        let still_to_come = in_loop.map_or(0, |state| self.turns_left(state));
        if self.outputs.list.len() + still_to_come >= MAX_OUTPUTS {
            return Err(limits::too_many_outputs().into());
        }
        let label = match label {
            Some(label) => self.label(label)?,
            None => format!("output {}", self.outputs.list.len() + 1),
        };
        // A sequence is shown as the die that it would make, and not as its total.
        let value = if matches!(value, Value::Sequence(_)) { self.context.die_of(&value)? } else { value };
        Ok(self.outputs.add(label, &value, self.context.meter)?)
    }

    fn turns_left(&self, state: LoopState) -> usize {
        match (self.get(state.cursor), self.get(state.source())) {
            (&Value::Number(turns), Value::Number(_)) => turns as usize,
            (&Value::Number(index), Value::Sequence(sequence)) => sequence.items.len() - index as usize,
            _ => 0,
        }
    }

    /// A string with its variables filled in.
    pub(super) fn label(&mut self, label: u32) -> Step<String> {
        let mut text = String::new();
        for piece in &self.program.labels[label as usize] {
            match piece {
                Piece::Text(piece) => text.push_str(piece),
                Piece::Variable(register) => text.push_str(&self.read(*register)?.text(self.context.meter)?),
            }
        }
        self.context.meter.charge(LABEL_WORK + text.len())?;
        Ok(text)
    }
}
