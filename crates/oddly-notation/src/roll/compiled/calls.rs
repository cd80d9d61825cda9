//! Compiles calls. A definition that does not call itself is inlined. Any other is compiled once, and a call of it that gives
//! its caller's result is a jump.

use super::compiler::Compiler;
use super::instruction::{CupId, Instruction, Place, Register, Target};
use crate::ops::Call;
use crate::tree::Expr;

/// What is left to do in a definition, once some part of it has its value.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum After {
    Return,
    /// One step of arithmetic with this register, as in `1 + turns(n)`.
    Joining(Register),
    Anything,
}

#[derive(Clone)]
struct Compiled {
    function: usize,
    start: Target,
    parameters: Vec<Place>,
}

/// The definition that is being compiled, and the first register and cup of its body.
struct Current {
    compiled: Compiled,
    first_register: usize,
    first_cup: usize,
}

/// The recursive definitions that are called.
#[derive(Default)]
pub(super) struct Functions {
    called: Vec<Compiled>,
    current: Option<Current>,
}

impl Compiler<'_, '_> {
    /// Compiles the definitions that have been called, and those that they call.
    pub fn waiting_functions(&mut self) -> Option<()> {
        let mut done = 0;
        while let Some(compiled) = self.functions.called.get(done).cloned() {
            let function = &self.tree.functions[compiled.function];
            self.mark(compiled.start);
            self.start_body()?;
            function.parameters.iter().zip(&compiled.parameters).for_each(|(name, place)| self.bind(*name, *place));
            let [first_register, first_cup] = [self.program.registers.len(), self.program.cups.len()];
            self.functions.current = Some(Current { compiled, first_register, first_cup });
            self.body(function.body)?;
            done += 1;
        }
        Some(())
    }

    fn compiled(&mut self, function: usize) -> Option<Compiled> {
        if let Some(compiled) = self.functions.called.iter().find(|compiled| compiled.function == function) {
            return Some(compiled.clone());
        }
        let tree = self.tree;
        let places = tree.functions[function].parameters.iter().map(|name| self.new_place(tree.name(*name).holds_dice));
        let parameters = places.collect::<Option<_>>()?;
        let compiled = Compiled { function, start: self.label(), parameters };
        self.functions.called.push(compiled.clone());
        Some(compiled)
    }

    pub fn call(&mut self, call: &Call<Expr>, to: Place, after: After) -> Option<()> {
        let function = &self.tree.functions[call.function];
        let arguments: Vec<Place> =
            call.arguments.iter().map(|argument| self.part(*argument)).collect::<Option<_>>()?;
        if !function.is_recursive {
            function.parameters.iter().zip(arguments).for_each(|(name, place)| self.bind(*name, place));
            return self.part_into(function.body, to, after);
        }
        let Compiled { start, parameters, .. } = self.compiled(call.function)?;
        if after == After::Return {
            self.pass(arguments, &parameters, Arguments::AreSpent)?;
            return self.emit(Instruction::Step(start));
        }
        let saved = self.at_risk(call.function, after);
        saved.iter().try_for_each(|place| self.emit(Instruction::Save(*place)))?;
        self.pass(arguments, &parameters, Arguments::AreKept)?;
        self.emit(Instruction::Call(start))?;
        saved.iter().rev().try_for_each(|place| self.emit(Instruction::Restore(*place)))?;
        self.copy(to, Place::Value(Register::RESULT))
    }

    /// The places that are needed after a call, and that it could overwrite by coming back to the current definition.
    fn at_risk(&self, callee: usize, after: After) -> Vec<Place> {
        let component = |function: usize| self.tree.functions[function].component;
        let current = self.functions.current.as_ref();
        let Some(current) = current.filter(|current| component(current.compiled.function) == component(callee)) else {
            return Vec::new();
        };
        let mut places = match after {
            After::Joining(register) => vec![Place::Value(register)],
            _ => {
                let registers =
                    (current.first_register..self.program.registers.len()).map(|number| Register(number as u16));
                let cups = (current.first_cup..self.program.cups.len()).map(|number| CupId(number as u16));
                let own = registers.map(Place::Value).chain(cups.map(Place::Dice));
                own.chain(current.compiled.parameters.iter().copied()).collect()
            }
        };
        places.retain(|place| !self.is_constant(*place));
        places
    }

    /// Moves the arguments to the parameters, as if all at once.
    fn pass(&mut self, mut arguments: Vec<Place>, parameters: &[Place], afterwards: Arguments) -> Option<()> {
        for (index, argument) in arguments.iter_mut().enumerate() {
            if parameters[..index].contains(argument) {
                let copy = self.new_place(matches!(argument, Place::Dice(_)))?;
                self.copy(copy, std::mem::replace(argument, copy))?;
            }
        }
        for (index, (&argument, &parameter)) in arguments.iter().zip(parameters).enumerate() {
            let is_spent = afterwards == Arguments::AreSpent
                && !self.is_constant(argument)
                && !arguments[index + 1..].contains(&argument);
            match (parameter, argument) {
                (Place::Dice(to), Place::Dice(from)) if is_spent && to != from => {
                    self.emit(Instruction::SwapDice(to, from))?
                }
                _ => self.copy(parameter, argument)?,
            }
        }
        Some(())
    }
}

/// Whether the caller still needs the places of its arguments.
#[derive(Clone, Copy, PartialEq)]
enum Arguments {
    AreKept,
    AreSpent,
}
