//! Compiles the parts that give a single value, and tests.

use oddly_core::outcome::{Relation, Value};

use super::calls::After;
use super::compiler::Compiler;
use super::instruction::{Instruction, Operands, Operation, Part, Place, PlainDice, Register, Target};
use crate::arithmetic::Operator;
use crate::ops::{Asking, Branch, Dice, Link, Sides};
use crate::tree::{Binder, Definition, Expr, Op};

/// Whether a part gives dice is a guess, from this many levels of it.
const LEVELS_GUESSED_FROM: u32 = 6;

impl<'a> Compiler<'_, 'a> {
    /// Whether a part is best kept in a cup. Either kind of place can hold any value.
    pub fn gives_dice(&self, part: Expr) -> bool {
        self.gives_dice_within(part, LEVELS_GUESSED_FROM)
    }

    fn gives_dice_within(&self, part: Expr, levels: u32) -> bool {
        let tree = self.tree;
        let inner = |part: Expr| levels > 0 && self.gives_dice_within(part, levels - 1);
        match &tree[part].op {
            Op::Ask(ask) => matches!(ask.asking, Asking::Listed),
            Op::Name(name) => match tree.name(*name).definition {
                Definition::Value(value) => inner(value),
                _ => tree.name(*name).holds_dice,
            },
            Op::If(branches, otherwise) => inner(branches[0].result) || inner(*otherwise),
            Op::Bind(Binder::Let(_, body)) => inner(*body),
            Op::Bind(Binder::Scope(scope)) => inner(scope.body),
            Op::Call(call) => !tree.functions[call.function].is_recursive && inner(tree.functions[call.function].body),
            _ => false,
        }
    }

    /// Compiles a part, and gives the place of its value. That must not be changed.
    pub fn part(&mut self, part: Expr) -> Option<Place> {
        match self.tree[part].op {
            Op::Const(value) => self.constant(value).map(Place::Value),
            Op::Name(name) => self.deeper(|this| this.name(name)),
            _ => {
                let place = self.new_place(self.gives_dice(part))?;
                self.part_into(part, place, After::Anything).map(|()| place)
            }
        }
    }

    pub fn value(&mut self, part: Expr) -> Option<Register> {
        match self.part(part)? {
            Place::Value(register) => Some(register),
            Place::Dice(from) => {
                self.register().and_then(|to| self.emit(Instruction::Unload { to, from }).map(|()| to))
            }
        }
    }

    pub fn part_into(&mut self, part: Expr, to: Place, after: After) -> Option<()> {
        self.deeper(|this| match (&this.tree[part].op, to) {
            (Op::Const(_) | Op::Name(_), _) => this.part(part).and_then(|from| this.copy(to, from)),
            (Op::If(branches, otherwise), _) => this.branches(branches, *otherwise, to, after),
            (Op::Call(call), _) => this.call(call, to, after),
            (Op::Bind(Binder::Scope(scope)), _) => {
                this.open_scope(scope)?;
                this.part_into(scope.body, to, after)
            }
            (Op::Bind(Binder::Let(names, body)), _) => {
                let mut needed = names.iter().filter(|name| this.tree.name(**name).is_needed);
                needed.try_for_each(|name| this.name(*name).map(drop))?;
                this.part_into(*body, to, after)
            }
            (Op::Ask(ask), _) if matches!(ask.asking, Asking::Listed) => this.listed(&ask.pools[0], to),
            (_, Place::Value(to)) => this.single_into(part, to, after),
            (_, Place::Dice(to)) => {
                let from = this.register()?;
                this.single_into(part, from, After::Anything)?;
                this.emit(Instruction::Load { to, from })
            }
        })
    }

    fn single_into(&mut self, part: Expr, to: Register, after: After) -> Option<()> {
        let node = &self.tree[part];
        let operation = match &node.op {
            Op::Chain(first, links) => return self.chain(*first, links, to, after),
            Op::Negate(inner) => {
                let operands = Operands { to, left: self.constant(Value::ZERO)?, right: self.value(*inner)? };
                return self.arithmetic(Operator::Subtract, operands);
            }
            Op::Compare(..) | Op::Not(_) | Op::All(_) | Op::Any(_) => return self.truth(part, to),
            Op::Dice(dice) if is_plain(dice) => {
                return self.plain_dice(dice).and_then(|dice| self.emit(Instruction::Throw { to, dice }));
            }
            Op::Repeat { times, each } => return self.repeat(*times, *each, to),
            Op::Rounds { each, target } => return self.rounds(*each, *target, to),
            Op::Ask(ask) if matches!(ask.asking, Asking::Worth) => return self.total(&ask.pools[0], to),
            Op::Worth(pool) => match self.part(*pool)? {
                Place::Dice(of) => return self.emit(Instruction::Total { to, of }),
                Place::Value(value) => Operation::Single(value),
            },
            Op::Function(function, inner) => Operation::Function(*function, self.value(*inner)?),
            Op::Field(record, field) => Operation::Field(self.value(*record)?, *field),
            Op::Lookup(lookup, parts) => {
                Operation::Lookup(*lookup, parts.iter().map(|part| self.value(*part)).collect::<Option<_>>()?)
            }
            _ => return self.interpret(Part::Value(part, to), &node.facts.free),
        };
        self.emit(Instruction::Apply { to, operation: Box::new(operation) })
    }

    /// For dice that are [plain](is_plain).
    pub fn plain_dice(&mut self, dice: &Dice<Expr>) -> Option<PlainDice> {
        let Sides::Numbered(sides) = dice.sides else { return None };
        Some(PlainDice { count: self.value(dice.count)?, sides: self.value(sides)? })
    }

    fn arithmetic(&mut self, operator: Operator, operands: Operands) -> Option<()> {
        self.emit(match operator {
            Operator::Add => Instruction::Add(operands),
            Operator::Subtract => Instruction::Subtract(operands),
            _ => Instruction::Arithmetic(operator, operands),
        })
    }

    fn chain(&mut self, first: Expr, links: &[Link<Expr>], to: Register, after: After) -> Option<()> {
        let mut left = self.value(first)?;
        let Some((last, earlier)) = links.split_last() else { return self.emit(Instruction::Copy { to, from: left }) };
        for link in earlier {
            let operands = Operands { left, right: self.value(link.operand)?, to: self.register()? };
            self.arithmetic(link.operator, operands)?;
            left = operands.to;
        }
        let right = if after == After::Return && self.tree[last.operand].facts.is_recursive {
            self.part_into(last.operand, Place::Value(Register::RESULT), After::Joining(left))?;
            Register::RESULT
        } else {
            self.value(last.operand)?
        };
        self.arithmetic(last.operator, Operands { to, left, right })
    }

    fn branches(&mut self, branches: &[Branch<Expr>], otherwise: Expr, to: Place, after: After) -> Option<()> {
        let end = self.label();
        for branch in branches {
            let next = self.label();
            self.jump_if(branch.condition, false, next)?;
            self.part_into(branch.result, to, after)?;
            self.emit(if after == After::Return { Instruction::Return } else { Instruction::Jump(end) })?;
            self.mark(next);
        }
        self.part_into(otherwise, to, after)?;
        self.mark(end);
        Some(())
    }

    /// Jumps if the truth of a test is `when`, and otherwise goes on.
    pub fn jump_if(&mut self, test: Expr, when: bool, target: Target) -> Option<()> {
        self.deeper(|this| match &this.tree[test].op {
            Op::Compare(left, relation, right) => {
                let [left, right] = [this.value(*left)?, this.value(*right)?];
                this.emit(Instruction::JumpIf { left, relation: *relation, right, when, target })
            }
            Op::Not(inner) => this.jump_if(*inner, !when, target),
            Op::All(parts) => this.jump_if_any(parts, false, when, target),
            Op::Any(parts) => this.jump_if_any(parts, true, when, target),
            _ => this.value(test).and_then(|test| this.emit(Instruction::JumpIfTruth { test, when, target })),
        })
    }

    /// The same for tests of which the first whose truth is `settling` makes that the truth of all.
    fn jump_if_any(&mut self, tests: &[Expr], settling: bool, when: bool, target: Target) -> Option<()> {
        let onward = self.label();
        tests
            .iter()
            .try_for_each(|test| self.jump_if(*test, settling, if when == settling { target } else { onward }))?;
        if when != settling {
            self.emit(Instruction::Jump(target))?;
        }
        self.mark(onward);
        Some(())
    }

    fn truth(&mut self, test: Expr, to: Register) -> Option<()> {
        let [no, end] = [self.label(), self.label()];
        self.jump_if(test, false, no)?;
        self.set(to, Value::ONE)?;
        self.emit(Instruction::Jump(end))?;
        self.mark(no);
        self.set(to, Value::ZERO)?;
        self.mark(end);
        Some(())
    }

    fn add_to(&mut self, total: Register, more: Register) -> Option<()> {
        self.emit(Instruction::Add(Operands { to: total, left: total, right: more }))
    }

    fn counter(&mut self) -> Option<Register> {
        self.register().and_then(|counter| self.set(counter, Value::ZERO).map(|()| counter))
    }

    fn repeat(&mut self, times: Expr, each: Expr, to: Register) -> Option<()> {
        let times = self.value(times)?;
        let total = self.counter()?;
        self.times(times, &mut |this| this.value(each).and_then(|more| this.add_to(total, more)))?;
        self.emit(Instruction::Copy { to, from: total })
    }

    fn rounds(&mut self, each: Expr, target: Expr, to: Register) -> Option<()> {
        let goal = self.value(target)?;
        let [total, rounds, one] = [self.counter()?, self.counter()?, self.constant(Value::ONE)?];
        self.repeatedly(&mut |this, done| {
            let relation = Relation::Less;
            this.emit(Instruction::JumpIf { left: total, relation, right: goal, when: false, target: done })?;
            this.value(each).and_then(|more| this.add_to(total, more))?;
            this.add_to(rounds, one)
        })?;
        self.emit(Instruction::Copy { to, from: rounds })
    }
}

/// Whether a term has numbered sides and no modifiers, as `3d6` does.
pub(super) fn is_plain(dice: &Dice<Expr>) -> bool {
    matches!(dice.sides, Sides::Numbered(_)) && dice.rules.modifiers.is_empty()
}
