//! Compiles pools, and the questions about them that are asked most.

use oddly_core::outcome::Value;

use super::compiler::Compiler;
use super::cup::Cup;
use super::instruction::{CupId, Instruction, Part, Place, Register};
use super::values::is_plain;
use crate::fallen;
use crate::ops::{Each, FactsOf, PoolOp};
use crate::tree::{Expr, Op, Pool};

impl<'a> Compiler<'_, 'a> {
    /// Compiles a pool, and gives its place. That must not be changed. A register stands for the dice of its value.
    fn pool(&mut self, pool: &'a Pool) -> Option<Place> {
        self.deeper(|this| match pool.op {
            PoolOp::Name(name) => this.name(name),
            PoolOp::One(value) | PoolOp::Listed(value) => this.part(value),
            _ => {
                let cup = this.cup()?;
                if !this.fills_for_good(pool, cup) {
                    this.pool_into(pool, cup)?;
                }
                Some(Place::Dice(cup))
            }
        })
    }

    fn dice(&mut self, pool: &'a Pool) -> Option<CupId> {
        match self.pool(pool)? {
            Place::Dice(cup) => Some(cup),
            Place::Value(from) => self.cup().and_then(|to| self.emit(Instruction::Load { to, from }).map(|()| to)),
        }
    }

    /// Whether a pool is a deck that never changes.
    fn is_fixed_deck(&self, pool: &Pool) -> bool {
        let is_set = |name: &_| self.tree.is_set_name(*name);
        matches!(pool.op, PoolOp::Cards(_) | PoolOp::Range { .. })
            && self.tree.facts_of_pool(pool).free.iter().all(is_set)
    }

    /// Works out such a deck now, and says whether it has.
    fn fills_for_good(&mut self, pool: &'a Pool, cup: CupId) -> bool {
        let Some(Ok(deck)) = self.is_fixed_deck(pool).then(|| fallen::pool(self.rolling, pool)) else { return false };
        self.program.cups[usize::from(cup.0)] = Cup::of(deck);
        self.constant_cups.push(cup);
        true
    }

    /// Compiles a pool as a value. A single value becomes a pool of one.
    pub fn listed(&mut self, pool: &'a Pool, to: Place) -> Option<()> {
        let cup = if let Place::Dice(cup) = to { cup } else { self.cup()? };
        match self.is_fixed_deck(pool) {
            true => self.pool(pool).and_then(|deck| self.copy(Place::Dice(cup), deck))?,
            false => self.pool_into(pool, cup)?,
        }
        self.copy(to, Place::Dice(cup))
    }

    pub fn pool_into(&mut self, pool: &'a Pool, to: CupId) -> Option<()> {
        self.deeper(|this| this.pool_op_into(pool, to))
    }

    fn pool_op_into(&mut self, pool: &'a Pool, to: CupId) -> Option<()> {
        match &pool.op {
            PoolOp::Name(_) | PoolOp::One(_) | PoolOp::Listed(_) => {
                self.pool(pool).and_then(|from| self.copy(Place::Dice(to), from))?;
                self.emit(Instruction::AsPool(to))
            }
            PoolOp::Dice(dice) if is_plain(dice) => {
                self.plain_dice(dice).and_then(|dice| self.emit(Instruction::ThrowInto { to, dice }))
            }
            PoolOp::Draw { from, cards } => {
                let draw = Instruction::Draw { to, deck: self.dice(from)?, cards: self.value(*cards)? };
                self.emit(draw)
            }
            PoolOp::Keep { from, ranks, number } => {
                self.start_with(from, to)?;
                self.value(*number).and_then(|number| self.emit(Instruction::Keep { cup: to, ranks: *ranks, number }))
            }
            PoolOp::Join(parts) if parts.len() > 1 => {
                self.start_with(&parts[0], to)?;
                parts[1..].iter().try_for_each(|part| self.pool(part).and_then(|more| self.join(to, more)))
            }
            PoolOp::Without(pair) => {
                self.start_with(&pair[0], to)?;
                match self.pool(&pair[1])? {
                    Place::Value(dice) => self.emit(Instruction::Take { cup: to, dice }),
                    Place::Dice(fewer) => self.emit(Instruction::Cancel { cup: to, fewer }),
                }
            }
            PoolOp::If(condition, pair) => {
                let [no, end] = [self.label(), self.label()];
                self.jump_if(*condition, false, no)?;
                self.pool_into(&pair[0], to)?;
                self.emit(Instruction::Jump(end))?;
                self.mark(no);
                self.pool_into(&pair[1], to)?;
                self.mark(end);
                Some(())
            }
            PoolOp::Repeat { times, each } => {
                let times = self.value(*times)?;
                self.emit(Instruction::Empty(to))?;
                self.times(times, &mut |this| this.part(*each).and_then(|more| this.join(to, more)))
            }
            PoolOp::Each(each) => self.each(each, to),
            _ => self.interpret(Part::Pool(pool, to), &self.tree.facts_of_pool(pool).free),
        }
    }

    /// Puts the dice of a pool in a cup, whose next instruction changes them.
    fn start_with(&mut self, pool: &'a Pool, to: CupId) -> Option<()> {
        if matches!(pool.op, PoolOp::Name(_) | PoolOp::One(_) | PoolOp::Listed(_)) || self.is_fixed_deck(pool) {
            return self.pool(pool).and_then(|from| self.copy(Place::Dice(to), from));
        }
        self.pool_into(pool, to)
    }

    fn join(&mut self, cup: CupId, more: Place) -> Option<()> {
        match more {
            Place::Value(dice) => {
                self.constant(Value::ONE).and_then(|copies| self.emit(Instruction::Put { cup, dice, copies }))
            }
            Place::Dice(more) => self.emit(Instruction::Join { cup, more }),
        }
    }

    /// A body that rolls no dice is worked out once for all the dice that show one face.
    fn each(&mut self, each: &'a Each<Expr>, to: CupId) -> Option<()> {
        let of = self.dice(&each.over)?;
        let [index, face, dice] = [self.register()?, self.register()?, self.register()?];
        self.bind(each.face, Place::Value(face));
        each.count.into_iter().for_each(|name| self.bind(name, Place::Value(dice)));
        self.emit(Instruction::Empty(to))?;
        self.set(index, Value::ZERO)?;
        let mut once = |this: &mut Self| this.part(each.body).and_then(|more| this.join(to, more));
        self.repeatedly(&mut |this, done| {
            this.emit(Instruction::NextFace { of, index, face, dice, done })?;
            match each.count {
                Some(_) => once(this),
                None if this.tree[each.body].facts.rolls => this.times(dice, &mut once),
                None => this
                    .value(each.body)
                    .and_then(|new| this.emit(Instruction::Put { cup: to, dice: new, copies: dice })),
            }
        })
    }

    /// Compiles the single value of a pool.
    pub fn total(&mut self, pool: &'a Pool, to: Register) -> Option<()> {
        let is_one = |part: Expr| matches!(self.tree[part].op, Op::Const(Value::ONE));
        let instruction = match &pool.op {
            PoolOp::Each(each) if each.count.is_none() && is_one(each.body) => {
                Instruction::Size { to, of: self.dice(&each.over)? }
            }
            PoolOp::Draw { from, cards } if is_one(*cards) => Instruction::DrawOne { to, deck: self.dice(from)? },
            _ => Instruction::Total { to, of: self.dice(pool)? },
        };
        self.emit(instruction)
    }
}
