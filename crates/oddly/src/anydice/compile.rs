//! Builds the code as the parser goes, and follows which variables each function takes from outside.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::code::{
    Binary, Builtin, Constant, Function, Instruction, Parameter, Part, Piece, Program, Register, Signature, Site, Unary,
};
use crate::error::{Result, Span};
use crate::meter::Meter;

/// A function with more variables than this is not followed, and so is neither remembered nor reordered.
const FOLLOWED: usize = 200;
/// A range of constants up to this long is written out at once.
const FOLDED: i64 = 200;

#[derive(Clone, Copy)]
pub(super) struct Operand {
    pub register: Register,
    pub span: Span,
}

/// The variables that are sure to have been assigned at some point; `None` after a `result`, where all are.
pub(super) type Assigned = Option<Rc<Vec<Register>>>;

/// The function being compiled, or the top level.
#[derive(Default)]
struct Body {
    function: Function,
    idle: Vec<Register>,
    assigns: FxHashSet<Register>,
    reads: FxHashSet<Register>,
    calls: Vec<(usize, Rc<Vec<Register>>)>,
}

#[derive(Default)]
pub(super) struct Compiler {
    pub program: Program,
    variables: FxHashMap<String, Register>,
    numbers: FxHashMap<i64, Register>,
    values: FxHashMap<Register, i64>,
    busy: FxHashSet<Register>,
    signatures: FxHashMap<String, usize>,
    body: Body,
    pub assigned: Assigned,
    finished: Vec<Body>,
}

impl Compiler {
    fn register(&mut self) -> Register {
        self.program.registers += 1;
        self.program.registers as Register - 1
    }

    fn temporary(&mut self) -> Register {
        let register = self.body.idle.pop().unwrap_or_else(|| self.lasting());
        self.busy.insert(register);
        register
    }

    /// A temporary that is never used for anything else.
    fn lasting(&mut self) -> Register {
        let register = self.register();
        self.body.function.registers.push(register);
        register
    }

    /// The operand's register, for its one use.
    pub fn spend(&mut self, operand: Operand) -> Register {
        if self.busy.remove(&operand.register) {
            self.body.idle.push(operand.register);
        }
        operand.register
    }

    pub fn emit(&mut self, instruction: Instruction, span: Span) -> usize {
        self.program.code.push(instruction);
        self.program.spans.push(span);
        self.program.code.len() - 1
    }

    fn compute(&mut self, span: Span, instruction: impl FnOnce(Register) -> Instruction) -> Operand {
        let register = self.temporary();
        self.emit(instruction(register), span);
        Operand { register, span }
    }

    /// Takes back the last instruction, if it computed this operand and `change` has a use for it.
    fn retract<T>(&mut self, operand: Operand, change: impl FnOnce(&Program, Instruction) -> Option<T>) -> Option<T> {
        let changed =
            change(&self.program, *self.program.code.last().filter(|_| self.busy.contains(&operand.register))?)?;
        self.program.code.pop();
        self.program.spans.pop();
        self.spend(operand);
        Some(changed)
    }

    pub fn number(&mut self, number: i64, span: Span) -> Operand {
        let register = self.numbers.get(&number).copied().unwrap_or_else(|| {
            let register = self.register();
            self.program.constants.push((register, Constant::Number(number)));
            self.numbers.insert(number, register);
            self.values.insert(register, number);
            register
        });
        Operand { register, span }
    }

    pub fn variable(&mut self, name: &str) -> Register {
        self.variables.get(name).copied().unwrap_or_else(|| {
            let register = self.register();
            self.variables.insert(name.into(), register);
            self.program.names.insert(register, name.into());
            register
        })
    }

    pub fn read(&mut self, name: &str, span: Span) -> Operand {
        let register = self.variable(name);
        self.program.reads.push((register, span));
        if self.assigned.as_ref().is_some_and(|assigned| !assigned.contains(&register)) {
            self.body.reads.insert(register);
        }
        Operand { register, span }
    }

    fn mark_assigned(&mut self, register: Register) {
        if let Some(assigned) =
            self.assigned.as_mut().filter(|assigned| assigned.len() < FOLLOWED && !assigned.contains(&register))
        {
            Rc::make_mut(assigned).push(register);
        }
    }

    /// Joins another branch's assignments with those of the branch just compiled.
    pub fn join(&mut self, other: Assigned) {
        self.assigned = match (self.assigned.take(), other) {
            (Some(a), Some(b)) if a != b => {
                Some(Rc::new(a.iter().copied().filter(|register| b.contains(register)).collect()))
            }
            (a, b) => a.or(b),
        };
    }

    pub fn assign(&mut self, name: &str, value: Operand) {
        use Instruction::*;
        let (variable, computed) = (self.variable(name), self.busy.contains(&value.register));
        let from = self.spend(value);
        match self.program.code.last_mut().filter(|_| computed) {
            Some(
                Add { to, .. }
                | Subtract { to, .. }
                | Compare { to, .. }
                | At { to, .. }
                | Binary { to, .. }
                | Call { to, .. }
                | Sequence { to, .. },
            ) => *to = variable,
            _ => drop(self.emit(Copy { to: variable, from }, value.span)),
        }
        self.body.assigns.insert(variable);
        self.mark_assigned(variable);
    }

    pub fn binary(&mut self, operator: Binary, left: Operand, right: Operand) -> Operand {
        let (b, a) = (self.spend(right), self.spend(left));
        self.compute(left.span.to(right.span), |to| match operator {
            Binary::Add => Instruction::Add { to, a, b },
            Binary::Subtract => Instruction::Subtract { to, a, b },
            Binary::Compare(relation) => Instruction::Compare { relation, to, a, b },
            Binary::At => Instruction::At { to, a, b },
            _ => Instruction::Binary { operator, to, a, b },
        })
    }

    pub fn unary(&mut self, operator: Unary, operand: Operand, span: Span) -> Operand {
        if let Some(negated) = self
            .values
            .get(&operand.register)
            .and_then(|number| number.checked_neg())
            .filter(|_| operator == Unary::Negate)
        {
            return self.number(negated, span);
        }
        let a = self.spend(operand);
        self.compute(span, |to| Instruction::Unary { operator, to, a })
    }

    pub fn sequence(&mut self, parts: Vec<[Option<Operand>; 3]>, span: Span) -> Operand {
        let mut part = |[first, last, times]: [Option<Operand>; 3]| {
            let [first, last, times] = [first, last, times].map(|operand| operand.map(|operand| self.spend(operand)));
            Part { first: first.unwrap_or_default(), last, times }
        };
        let parts: Vec<Part> = parts.into_iter().map(&mut part).collect();
        let constant = |part: &Part| {
            let (first, last) = (*self.values.get(&part.first)?, *self.values.get(&part.last.unwrap_or(part.first))?);
            (part.times.is_none() && last.checked_sub(first)? < FOLDED / parts.len() as i64 + 1).then_some(first..=last)
        };
        if let Some(ranges) = parts.iter().map(constant).collect::<Option<Vec<_>>>() {
            let register = self.register();
            self.program.constants.push((register, Constant::Sequence(ranges.into_iter().flatten().collect())));
            return Operand { register, span };
        }
        self.program.parts.push(parts);
        let parts = self.program.parts.len() as u32 - 1;
        self.compute(span, |to| Instruction::Sequence { to, parts })
    }

    /// A string whose `[VARIABLE]`s are filled in at run time. `start` is where its text begins.
    pub fn label(&mut self, text: &str, start: usize) -> u32 {
        let (mut pieces, mut done) = (Vec::new(), 0);
        for (at, _) in text.match_indices('[') {
            let length =
                text[at + 1..].bytes().take_while(|letter| letter.is_ascii_uppercase() || *letter == b'_').count();
            if length > 0 && text[at + 1 + length..].starts_with(']') {
                pieces.push(Piece::Text(text[done..at].replace("\r\n", "\n")));
                done = at + length + 2;
                pieces.push(Piece::Variable(
                    self.read(&text[at + 1..done - 1], Span::new(start + at + 1, start + done - 1)).register,
                ));
            }
        }
        pieces.push(Piece::Text(text[done..].replace("\r\n", "\n")));
        self.program.labels.push(pieces);
        self.program.labels.len() as u32 - 1
    }

    pub fn legacy(&mut self, label: u32, span: Span) -> Operand {
        self.compute(span, |to| Instruction::Legacy { to, label })
    }

    fn signature(&mut self, text: String) -> usize {
        *self.signatures.entry(text).or_insert_with_key(|text| {
            self.program.signatures.push(Signature { text: text.clone(), builtin: Builtin::named(text) });
            self.program.signatures.len() - 1
        })
    }

    pub fn call(&mut self, signature: String, arguments: Vec<Operand>, span: Span) -> Operand {
        let (signature, arguments) =
            (self.signature(signature), arguments.into_iter().map(|argument| self.spend(argument)).collect());
        self.body.calls.extend(self.assigned.clone().map(|assigned| (signature, assigned)));
        self.body.function.is_open_ended |= self.program.signatures[signature].builtin.is_none();
        self.program.sites.push(Site { signature, arguments });
        let site = self.program.sites.len() as u32 - 1;
        self.compute(span, |to| Instruction::Call { to, site })
    }

    /// A jump that is taken if the condition is 0, to be aimed later.
    pub fn unless(&mut self, condition: Operand) -> usize {
        let fused = self.retract(condition, |_, last| match last {
            Instruction::Compare { relation, a, b, .. } => {
                Some(Instruction::UnlessCompare { relation, a, b, target: 0 })
            }
            _ => None,
        });
        let jump = fused.unwrap_or_else(|| Instruction::Unless { condition: self.spend(condition), target: 0 });
        self.emit(jump, condition.span)
    }

    /// Aims a jump at the next instruction.
    pub fn land(&mut self, jump: usize) {
        let here = self.program.code.len() as u32;
        if let Instruction::Jump { target }
        | Instruction::Unless { target, .. }
        | Instruction::UnlessCompare { target, .. } = &mut self.program.code[jump]
        {
            *target = here;
        }
    }

    /// Begins a loop, and gives its state and what ends it.
    pub fn looped(&mut self, name: &str, over: Operand) -> (Register, impl FnOnce(&mut Compiler) + use<>) {
        let (state, _) = (self.lasting(), self.lasting());
        let range = self.retract(over, |program, last| match last {
            Instruction::Sequence { parts, .. } => match program.parts[parts as usize][..] {
                [Part { first, last: Some(last), times: None }] => Some(Instruction::OverRange { state, first, last }),
                _ => None,
            },
            _ => None,
        });
        let start = range.unwrap_or_else(|| Instruction::Over { state, sequence: self.spend(over) });
        self.emit(start, over.span);
        self.body.function.is_open_ended = true;
        let (jump, before, variable) =
            (self.emit(Instruction::Jump { target: 0 }, over.span), self.assigned.clone(), self.variable(name));
        self.body.assigns.insert(variable);
        self.mark_assigned(variable);
        (state, move |compiler: &mut Compiler| {
            compiler.land(jump);
            compiler.emit(Instruction::Next { state, variable, target: jump as u32 + 1 }, over.span);
            compiler.assigned = before;
        })
    }

    /// Begins a function, and gives what ends it.
    pub fn function(
        &mut self,
        signature: String,
        parameters: Vec<Parameter>,
        span: Span,
    ) -> impl FnOnce(&mut Compiler) + use<> {
        self.emit(Instruction::Define { function: self.finished.len() as u32 }, span);
        let skip = self.emit(Instruction::Jump { target: 0 }, span);
        self.assigned = Some(Rc::default());
        parameters.iter().for_each(|parameter| self.mark_assigned(parameter.register));
        let function =
            Function { signature: self.signature(signature), parameters, start: skip + 1, ..Function::default() };
        let top = std::mem::replace(&mut self.body, Body { function, ..Body::default() });
        move |compiler| {
            let end = compiler.emit(Instruction::ReturnNothing, span);
            compiler.land(skip);
            let mut body = std::mem::replace(&mut compiler.body, top);
            body.function.length = end - skip;
            body.function
                .parameters
                .iter_mut()
                .for_each(|parameter| parameter.assigned = body.assigns.contains(&parameter.register));
            compiler.finished.push(body);
            compiler.assigned = None;
        }
    }

    pub fn finish(mut self, meter: &Meter) -> Result<Program> {
        self.emit(Instruction::Halt, Span::default());
        let mut callers = vec![Vec::new(); self.program.signatures.len()];
        for (caller, body) in self.finished.iter().enumerate() {
            body.calls.iter().for_each(|(signature, assigned)| callers[*signature].push((caller, assigned)));
        }
        // What a function reads from outside, its callers do too, unless they have assigned it. `None` is "too many".
        let mut outer = vec![Some(FxHashSet::default()); self.finished.len()];
        let mut passed_on = FxHashSet::default();
        let own = |(function, body): (usize, &Body)| {
            body.reads.iter().map(|register| (function, Some(*register))).collect::<Vec<_>>()
        };
        let mut news: Vec<(usize, Option<Register>)> = self.finished.iter().enumerate().flat_map(own).collect();
        while let Some((function, register)) = news.pop() {
            let Some(known) = &mut outer[function] else { continue };
            let register = register.filter(|_| known.len() < FOLLOWED);
            match register {
                Some(register) => drop(known.insert(register)),
                None => outer[function] = None,
            }
            let signature = self.finished[function].function.signature;
            if passed_on.insert((signature, register)) {
                meter.charge(100 * callers[signature].len())?;
                let exposed = callers[signature]
                    .iter()
                    .filter(|call| register.is_none_or(|register| !call.1.contains(&register)));
                news.extend(exposed.map(|call| (call.0, register)));
            }
        }
        for (Body { mut function, assigns, .. }, outer) in self.finished.into_iter().zip(outer) {
            let bound: FxHashSet<_> = function.parameters.iter().map(|parameter| parameter.register).collect();
            function.variables = assigns.union(&bound).count();
            function.registers.splice(..0, assigns.union(&bound).copied());
            function.outer = outer.map(|outer| outer.difference(&bound).copied().collect());
            function.carried =
                function.outer.iter().flatten().copied().filter(|register| assigns.contains(register)).collect();
            self.program.functions.push(function);
        }
        Ok(self.program)
    }
}
