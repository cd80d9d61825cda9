//! Runs the code. Calls are frames on a list, not on the processor's stack, so recursion cannot overflow it.

mod call;
mod expansion;
mod explore;
mod faults;
mod frame;
mod hot;
mod memory;
mod results;
mod sequence;
mod share;

use super::code::{Binary, Constant, Instruction, Piece, Program, Register, Setting, Unary};
use super::context::Context;
use super::legacy;
use super::shortcuts::Shortcuts;
use super::value::{Value, check_length};
use crate::error::{Error, Result};
use crate::limits::{self, MAX_OUTPUTS, MAX_STEPS};
use crate::meter::{Held, Meter};
use crate::options::Question;
use crate::report::{Meaning, Output};
use explore::Exploring;
use frame::{Callee, Frame};

/// The work of one instruction on numbers.
const STEP_WORK: usize = 3;

pub(super) struct Machine<'a> {
    program: &'a Program,
    quick: Vec<hot::Quick>,
    pub context: Context<'a>,
    registers: Vec<Value>,
    /// The next instruction.
    next: usize,
    frames: Vec<Frame>,
    /// What the registers that the active calls assign held before them.
    saved: Vec<Value>,
    /// The arguments of the call being made.
    arguments: Vec<Value>,
    /// What each signature stands for now.
    callees: Vec<Callee>,
    /// How many calls of each function are active.
    active: Vec<u32>,
    /// Turns of loops and calls so far, in this run of a function or at the top level.
    steps: u64,
    stack: Held,
    shortcuts: Shortcuts,
    exploring: Vec<Exploring>,
    /// An exploration in which one run has turned out to depend on another.
    ordered: Option<usize>,
    /// The most calls that were active or asked for at once, since the current call began.
    deepest: usize,
    /// This machine does one share of another's listing.
    is_share: bool,
    pub outputs: Vec<Output>,
    labels: (Held, f64),
    questions: &'a [Question],
}

impl<'a> Machine<'a> {
    pub fn new(
        program: &'a Program,
        questions: &'a [Question],
        shortcuts: Shortcuts,
        meter: &'a Meter,
    ) -> Result<Self> {
        let mut registers = vec![Value::Unbound; program.registers];
        for (register, constant) in &program.constants {
            registers[*register as usize] = match constant {
                Constant::Number(number) => Value::Number(*number),
                Constant::Sequence(items) => Value::sequence(items.iter().copied(), meter)?,
            };
        }
        Ok(Machine {
            program,
            quick: program.code.iter().map(hot::Quick::new).collect(),
            context: Context::new(meter),
            registers,
            next: 0,
            frames: Vec::new(),
            saved: Vec::new(),
            arguments: Vec::new(),
            callees: program
                .signatures
                .iter()
                .map(|signature| signature.builtin.map_or(Callee::Unknown, Callee::Builtin))
                .collect(),
            active: vec![0; program.functions.len()],
            steps: 0,
            stack: Held::default(),
            shortcuts,
            exploring: Vec::new(),
            ordered: None,
            deepest: 0,
            is_share: false,
            outputs: Vec::new(),
            labels: Default::default(),
            questions,
        })
    }

    /// Runs up to the end of the program.
    pub fn run(&mut self) -> Result<()> {
        self.run_bare().map_err(|error| faults::located(error, self))
    }

    /// The same, with an error left as it was raised.
    fn run_bare(&mut self) -> Result<()> {
        while let Err(error) = self.execute() {
            if !self.fall_back(&error)? {
                return Err(error);
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn get(&self, register: Register) -> &Value {
        &self.registers[register as usize]
    }

    /// Counts turns of loops and calls.
    #[inline(always)]
    fn step(&mut self, steps: u64, work: usize) -> Result<()> {
        self.steps += steps;
        if self.steps > MAX_STEPS { Err(faults::too_many_steps()) } else { self.context.meter.charge(work) }
    }

    fn execute(&mut self) -> Result<()> {
        let Program { code, spans, .. } = self.program;
        loop {
            let mut turns = hot::Turns::default();
            let undone = hot::run(&self.quick, &mut self.registers, self.next, &mut turns);
            self.next = undone + 1;
            if turns.loops > 0 {
                self.step(turns.loops, STEP_WORK * turns.instructions)?;
            }
            match code[undone] {
                Instruction::Halt => return Ok(()),
                Instruction::Next { .. } => self.next = undone,
                Instruction::Return { from } if matches!(self.get(from), Value::Number(_)) => {
                    self.give(self.get(from).clone())?
                }
                ref instruction => {
                    self.context.span = spans[undone];
                    self.general(instruction)?;
                }
            }
        }
    }

    /// A register's value, which may be a partly known roll.
    #[inline(always)]
    fn glance(&mut self, register: Register) -> Result<Value> {
        match self.get(register) {
            Value::Number(number) => Ok(Value::Number(*number)),
            Value::Sequence(sequence) => Ok(Value::Sequence(sequence.clone())),
            Value::Die(die) => Ok(Value::Die(die.clone())),
            _ => self.settle(register),
        }
    }

    #[cold]
    fn settle(&mut self, register: Register) -> Result<Value> {
        match self.get(register) {
            Value::Unbound => Err(faults::unbound(register, self)),
            Value::Roll(roll) => Ok(Value::Roll(*roll)),
            Value::Carried(exploring) => {
                self.ordered = Some(*exploring as usize);
                Err(Error::input("ordered", "a run reads what an earlier one wrote"))
            }
            _ => self.reveal(register),
        }
    }

    /// A register's whole value.
    #[inline]
    fn read(&mut self, register: Register) -> Result<Value> {
        if matches!(self.get(register), Value::Roll(_)) { self.reveal(register) } else { self.glance(register) }
    }

    fn reveal(&mut self, register: Register) -> Result<Value> {
        let value = self.revealed(self.get(register).clone())?;
        self.registers[register as usize] = value.clone();
        Ok(value)
    }

    fn binary(&mut self, operator: Binary, left: Register, right: Register) -> Result<Value> {
        let (mut a, mut b) = (self.glance(left)?, self.glance(right)?);
        if matches!(a, Value::Roll(_)) || matches!(b, Value::Roll(_)) {
            if let Some(answer) = self.question(operator, &a, &b)? {
                return Ok(Value::Number(answer));
            }
            (a, b) = (self.read(left)?, self.read(right)?);
        }
        self.context.binary(operator, a, b)
    }

    /// Any instruction, on any values.
    #[inline(never)]
    fn general(&mut self, instruction: &Instruction) -> Result<()> {
        let (to, value) = match *instruction {
            Instruction::Copy { to, from } => (to, self.glance(from)?),
            Instruction::Add { to, a, b } => (to, self.binary(Binary::Add, a, b)?),
            Instruction::Subtract { to, a, b } => (to, self.binary(Binary::Subtract, a, b)?),
            Instruction::Compare { relation, to, a, b } => (to, self.binary(Binary::Compare(relation), a, b)?),
            Instruction::At { to, a, b } => (to, self.binary(Binary::At, a, b)?),
            Instruction::Binary { operator, to, a, b } => (to, self.binary(operator, a, b)?),
            Instruction::Unary { operator, to, a } => match (operator, self.get(a)) {
                (Unary::Length, Value::Roll(roll)) => (to, Value::Number(self.dice(*roll) as i64)),
                _ => (to, self.read(a).and_then(|a| self.context.unary(operator, a))?),
            },
            Instruction::Sequence { to, parts } => (to, self.sequence(to, &self.program.parts[parts as usize])?),
            Instruction::Legacy { to, label } => {
                (to, self.label(label).and_then(|text| legacy::evaluate(&text, &mut self.context))?)
            }
            Instruction::Call { to, site } => return self.call(to, &self.program.sites[site as usize]),
            Instruction::Return { from } => return self.glance(from).and_then(|value| self.give(value)),
            Instruction::ReturnNothing => return self.give(self.context.empty.clone()),
            Instruction::Unless { condition, target } => {
                return self.read(condition).and_then(|truth| self.branch(truth, target));
            }
            Instruction::UnlessCompare { relation, a, b, target } => {
                return self.binary(Binary::Compare(relation), a, b).and_then(|truth| self.branch(truth, target));
            }
            Instruction::Over { state, sequence } => {
                let over = self.read(sequence)?;
                if !matches!(over, Value::Sequence(_)) {
                    return Err(faults::not_a_sequence(&over, self.context.meter));
                }
                self.registers[state as usize] = Value::Number(0);
                (state + 1, over)
            }
            Instruction::OverRange { state, first, last } => {
                let (first, last) = (self.bound(first)?, self.bound(last)?);
                let turns = if first <= last { last.abs_diff(first) as f64 + 1.0 } else { 0.0 };
                check_length(turns)?;
                self.registers[state as usize] = Value::Number(turns as i64);
                (state + 1, Value::Number(last))
            }
            Instruction::Output { from, label, looped } => return self.output(from, label, looped),
            Instruction::Set { setting, from } => return self.set(setting, from),
            Instruction::Define { function } => {
                let callee = &mut self.callees[self.program.functions[function as usize].signature];
                if std::mem::replace(callee, Callee::Function(function as usize)) != *callee {
                    self.context.forget();
                }
                return Ok(());
            }
            Instruction::Fail { error } => return Err(self.program.errors[error as usize].clone()),
            Instruction::Jump { .. } | Instruction::Next { .. } | Instruction::Halt => return Ok(()),
        };
        self.registers[to as usize] = value;
        Ok(())
    }

    fn branch(&mut self, condition: Value, target: u32) -> Result<()> {
        match condition {
            Value::Number(0) => self.next = target as usize,
            Value::Number(_) => {}
            _ => return Err(faults::not_a_condition(&condition, self.context.meter)),
        }
        Ok(())
    }

    fn label(&mut self, label: u32) -> Result<String> {
        let mut text = String::new();
        for piece in &self.program.labels[label as usize] {
            match piece {
                Piece::Text(piece) => text.push_str(piece),
                Piece::Variable(register) => text.push_str(&self.read(*register)?.text(self.context.meter)?),
            }
        }
        self.context.meter.charge(100 + text.len()).map(|()| text)
    }

    fn output(&mut self, from: Register, label: Option<u32>, looped: Option<Register>) -> Result<()> {
        let (value, meter) = (self.read(from)?, self.context.meter);
        let turns_left = match looped.map(|state| (self.get(state), self.get(state + 1))) {
            Some((&Value::Number(left), Value::Number(_))) => left as usize,
            Some((&Value::Number(next), Value::Sequence(over))) => over.items.len() - next as usize,
            _ => 0,
        };
        if self.outputs.len() + turns_left >= MAX_OUTPUTS {
            return Err(limits::too_many_outputs());
        }
        let label = label.map_or(Ok(format!("output {}", self.outputs.len() + 1)), |label| self.label(label))?;
        self.labels.1 += (label.len() + 2 * size_of::<Output>() + 500) as f64;
        meter.grow(&mut self.labels.0, self.labels.1)?;
        meter.charge(1000)?;
        // A sequence is shown as the die that it would make, not as its total.
        let value = if matches!(value, Value::Sequence(_)) { self.context.die_of(&value)? } else { value };
        self.outputs.push(match &value {
            Value::Die(die) if die.count() > 0 && (!self.questions.is_empty() || !die.has_table()) => {
                Output::of_sum(label, &die.as_term()?.ok_or_else(Error::overflow)?, self.questions, meter)?
            }
            _ => Output::of_table(label, value.table(meter)?, Meaning::Number, self.questions, meter)?,
        });
        Ok(())
    }

    fn set(&mut self, setting: Setting, from: Register) -> Result<()> {
        let Value::Number(depth @ 1..) = self.read(from)? else {
            return Err(super::hints::bad_setting("explode depth").with_hint("use a number such as 5"));
        };
        match setting {
            Setting::HighestFirst(highest) => self.context.settings.highest_first = highest,
            Setting::FunctionDepth => {
                self.context.settings.function_depth = usize::try_from(depth).unwrap_or(usize::MAX)
            }
            Setting::ExplodeDepth => self.context.settings.explode_depth = depth as u64,
        }
        self.context.forget();
        Ok(())
    }
}
