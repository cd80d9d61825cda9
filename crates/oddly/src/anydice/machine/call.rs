//! Calls and returns.

use super::expansion::Expansion;
use super::faults;
use super::frame::{Callee, Frame, Pending};
use super::{Machine, STEP_WORK};
use crate::anydice::code::{Function, Register, Site, Type};
use crate::anydice::context::Warning;
use crate::anydice::value::Value;
use crate::error::{Error, Result};
use crate::limits::MAX_CALL_DEPTH;

impl<'a> Machine<'a> {
    pub(super) fn call(&mut self, to: Register, site: &Site) -> Result<()> {
        let mut arguments = std::mem::take(&mut self.arguments);
        for register in &site.arguments {
            arguments.push(self.glance(*register)?);
        }
        self.deepest = self.deepest.max(self.frames.len() + 1);
        let result = match self.callees[site.signature] {
            Callee::Unknown => return Err(faults::unknown_function(site.signature, self)),
            _ if self.frames.len() >= self.context.settings.function_depth => {
                self.context.warn(Warning::DepthLimit(self.context.settings.function_depth));
                Some(self.context.empty.clone())
            }
            Callee::Builtin(builtin) => Some(self.builtin(builtin, &mut arguments)?),
            Callee::Function(function) => self.enter(function, to, &mut arguments)?,
        };
        if let Some(result) = result {
            self.registers[to as usize] = result;
        }
        arguments.clear();
        self.arguments = arguments;
        Ok(())
    }

    /// Converts the arguments and starts the body; or gives the result, if the body need not run.
    fn enter(&mut self, index: usize, to: Register, arguments: &mut Vec<Value>) -> Result<Option<Value>> {
        let (function, meter, mut expands) = (&self.program.functions[index], self.context.meter, false);
        // A sequence given for a number is an expansion with one case, which only makes the result a die.
        let mut gives_die = false;
        self.step(1, 30 + STEP_WORK * function.length)?;
        for (parameter, argument) in function.parameters.iter().zip(arguments.iter_mut()) {
            if matches!((parameter.kind, &*argument), (Type::Number | Type::Die, Value::Roll(_))) {
                *argument = self.revealed(std::mem::take(argument))?;
            }
            match (parameter.kind, &*argument) {
                (Type::Number | Type::Sequence, Value::Die(die)) if die.sum.is_none() => {
                    return Ok(Some(self.context.phantom.clone()));
                }
                (Type::Number | Type::Sequence, Value::Die(_)) => expands = true,
                (Type::Number, Value::Sequence(sequence)) => {
                    (*argument, gives_die) = (Value::Number(sequence.sum(meter)?), true)
                }
                (Type::Sequence, Value::Number(number)) => {
                    *argument = Value::sequence(std::iter::once(*number), meter)?
                }
                (Type::Die, Value::Number(number)) => *argument = self.context.certain(*number)?,
                (Type::Die, Value::Sequence(sequence)) => *argument = self.context.certain(sequence.sum(meter)?)?,
                _ => {}
            }
        }
        match self.recall(index, arguments) {
            Ok(result) => return if gives_die { self.as_die(result) } else { Ok(result) }.map(Some),
            Err(pending) => self.push_frame(index, to, pending, gives_die)?,
        }
        if expands {
            self.expand(function, std::mem::take(arguments))?;
        } else {
            // Of two parameters with one name, the first is bound.
            for (parameter, argument) in function.parameters.iter().zip(arguments.drain(..)).rev() {
                self.registers[parameter.register as usize] = argument;
            }
        }
        self.next = function.start;
        Ok(None)
    }

    /// The registers that a call must put back. Temporaries matter only if the function is under way already.
    fn owned(function: &'a Function, nested: bool) -> &'a [Register] {
        &function.registers[..if nested { function.registers.len() } else { function.variables }]
    }

    pub(super) fn push_frame(
        &mut self,
        function: usize,
        to: Register,
        pending: Pending,
        gives_die: bool,
    ) -> Result<()> {
        if self.frames.len() >= MAX_CALL_DEPTH {
            let error = Error::limit("call-limit", format!("more than {MAX_CALL_DEPTH} calls are under way at once"));
            return Err(error.with_hint("make the recursion end, or lower the maximum function depth"));
        }
        let owned = Self::owned(&self.program.functions[function], self.active[function] > 0);
        self.saved.extend(owned.iter().map(|register| self.registers[*register as usize].clone()));
        if self.frames.len() % 64 == 63 {
            let bytes = self.saved.len() * size_of::<Value>()
                + self.frames.len() * (size_of::<Frame>() + size_of::<Expansion>());
            self.context.meter.grow(&mut self.stack, 2.0 * bytes as f64 + 200.0 * self.saved.len() as f64)?;
        }
        self.active[function] += 1;
        self.frames.push(Frame { function, back: self.next, to, expansion: None, pending, gives_die });
        Ok(())
    }

    pub(super) fn pop_frame(&mut self) -> Option<Frame> {
        let frame = self.frames.pop()?;
        self.active[frame.function] -= 1;
        for register in
            Self::owned(&self.program.functions[frame.function], self.active[frame.function] > 0).iter().rev()
        {
            self.registers[*register as usize] = self.saved.pop().unwrap_or_default();
        }
        Some(frame)
    }

    fn as_die(&mut self, result: Value) -> Result<Value> {
        match self.revealed(result)?.summed(self.context.meter)? {
            Value::Number(number) => self.context.certain(number),
            Value::Die(die) if die.pool.is_some() || die.phantom => Ok(Value::die(die.as_term()?, None, false)),
            die => Ok(die),
        }
    }

    /// Ends one run of a function's body.
    pub(super) fn give(&mut self, value: Value) -> Result<()> {
        let result = if self.is_exploring() {
            self.next_answer(value)?
        } else if self.frames.last().is_some_and(|frame| frame.expansion.is_some()) {
            self.next_run(value)?
        } else {
            Some(value)
        };
        if let Some(result) = result
            && let Some(frame) = self.pop_frame()
        {
            let (to, gives_die) = (frame.to as usize, frame.gives_die);
            self.next = frame.back;
            self.remember(frame, Some(&result));
            self.registers[to] = if gives_die { self.as_die(result)? } else { result };
        }
        Ok(())
    }
}
