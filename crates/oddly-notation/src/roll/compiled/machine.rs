//! Runs a compiled roll.

use std::rc::Rc;

use oddly_core::error::{Code, Error};
use oddly_core::limits::MAX_OPEN_CALLS;
use oddly_core::outcome::{Hand, Showing, Store, Value};
use smallvec::SmallVec;

use super::cup::Cup;
use super::instruction::*;
use crate::arithmetic::{Operator, is_true};
use crate::fallen;
use crate::roll::Rolling;
use crate::roll::pools::MOST_PLAIN_SIDES;
use crate::roll::rolling::Named;
use crate::tree::Definition;
use crate::world::{World, field_of};

/// The work on cups is not counted, and nor is their memory. So larger ones are left to the interpreter.
const MOST_FACES: usize = 500;
const MOST_SAVED: usize = 100_000;

/// Why a play has no result.
enum Stop {
    /// It has gone wrong, or beyond what instructions do.
    NeedsInterpreter,
    OutOfTime(Error),
}

type Going<T> = Result<T, Stop>;

impl From<Error> for Stop {
    #[cold]
    fn from(error: Error) -> Stop {
        if matches!(error.id(), Code::TimeLimit | Code::WorkLimit) {
            Stop::OutOfTime(error)
        } else {
            Stop::NeedsInterpreter
        }
    }
}

/// Dice that are within the limits of a roll.
struct Counted {
    count: u64,
    sides: u64,
}

pub(crate) struct Machine<'a> {
    code: Vec<Instruction<'a>>,
    state: State,
}

struct State {
    registers: Box<[Value; REGISTERS]>,
    cups: Vec<Cup>,
    /// For each call that is under way, the instruction after it.
    returns: Vec<usize>,
    saved_values: Vec<Value>,
    saved_cups: Vec<Cup>,
    /// The cards that are left in a draw.
    deck: Vec<Showing>,
}

impl std::ops::Index<Register> for State {
    type Output = Value;

    #[inline(always)]
    fn index(&self, register: Register) -> &Value {
        &self.registers[usize::from(register.0) % REGISTERS]
    }
}

impl std::ops::IndexMut<Register> for State {
    #[inline(always)]
    fn index_mut(&mut self, register: Register) -> &mut Value {
        &mut self.registers[usize::from(register.0) % REGISTERS]
    }
}

impl<'a> Machine<'a> {
    pub(super) fn new(Program { code, mut registers, cups, .. }: Program<'a>) -> Machine<'a> {
        registers.resize(REGISTERS, Value::ZERO);
        let registers = registers.try_into().expect("there are as many as that");
        let state = State {
            registers,
            cups,
            returns: Vec::new(),
            saved_values: Vec::new(),
            saved_cups: Vec::new(),
            deck: Vec::new(),
        };
        Machine { code, state }
    }

    /// The result of one play. With `None`, the interpreter has to make that play again.
    pub fn play(&mut self, rolling: &mut Rolling<'a>) -> oddly_core::error::Result<Option<Value>> {
        self.state.returns.clear();
        self.state.saved_values.clear();
        self.state.saved_cups.clear();
        rolling.thrower.start_roll()?;
        match self.state.run(&self.code, rolling) {
            Ok(()) => Ok(Some(self.state[Register::RESULT])),
            Err(Stop::NeedsInterpreter) => Ok(None),
            Err(Stop::OutOfTime(error)) => Err(error),
        }
    }
}

#[inline(always)]
fn require(holds: bool) -> Going<()> {
    if holds { Ok(()) } else { Err(Stop::NeedsInterpreter) }
}

impl State {
    fn run<'a>(&mut self, code: &[Instruction<'a>], rolling: &mut Rolling<'a>) -> Going<()> {
        let store = &rolling.checked.store;
        let mut next = 0;
        loop {
            let instruction = &code[next];
            next += 1;
            let mut jump = |target: Target| next = target.0 as usize;
            match *instruction {
                Instruction::Copy { to, from } => self[to] = self[from],
                Instruction::Add(operands) => self.arithmetic(Operator::Add, operands, store)?,
                Instruction::Subtract(operands) => self.arithmetic(Operator::Subtract, operands, store)?,
                Instruction::Arithmetic(operator, operands) => self.arithmetic(operator, operands, store)?,
                Instruction::Apply { to, ref operation } => self[to] = self.applied(operation, rolling)?,
                Instruction::Throw { to, dice } => {
                    let Counted { count, sides } = self.counted(dice, rolling)?;
                    self[to] = Value::count(rolling.thrower.total_of(count, sides));
                }

                Instruction::Jump(target) => jump(target),
                Instruction::JumpIf { left, relation, right, when, target } => {
                    if relation.holds_of(self[left], self[right], store)? == when {
                        jump(target);
                    }
                }
                Instruction::JumpIfTruth { test, when, target } => {
                    if is_true(self[test], store)? == when {
                        jump(target);
                    }
                }
                Instruction::CountDown { left, done } => match self.count(left)? {
                    0 => jump(done),
                    count => self[left] = Value::count(count - 1),
                },
                Instruction::Step(target) => {
                    rolling.thrower.count_step()?;
                    jump(target);
                }
                Instruction::Call(target) => {
                    rolling.thrower.count_step()?;
                    require(self.returns.len() < MAX_OPEN_CALLS)?;
                    self.returns.push(std::mem::replace(&mut next, target.0 as usize));
                }
                Instruction::Return => match self.returns.pop() {
                    Some(after_call) => next = after_call,
                    None => return Ok(()),
                },
                Instruction::Save(place) => self.save(place)?,
                Instruction::Restore(place) => self.restore(place),

                Instruction::Load { to, from } => {
                    let value = self[from];
                    self.cup(to).load(value, store);
                    self.check_size(to)?;
                }
                Instruction::Unload { to, from } => self[to] = self.cup(from).unload(store)?,
                Instruction::CopyDice { to, from } => self.both(to, from, |to, from| to.copy_from(from)),
                Instruction::SwapDice(one, other) => self.cups.swap(one.0.into(), other.0.into()),
                Instruction::AsPool(cup) => self.cup(cup).forget_value(),
                Instruction::Empty(cup) => drop(self.cup(cup).emptied()),
                Instruction::ThrowInto { to, dice } => self.throw_into(to, dice, rolling)?,
                Instruction::Draw { to, deck, cards } => self.draw(to, deck, cards, rolling)?,
                Instruction::DrawOne { to, deck } => self[to] = self.draw_one(deck, rolling)?,
                Instruction::Put { cup, dice, copies } => {
                    let dice = self[dice];
                    let copies = self.count(copies)?;
                    self.cup(cup).changing().add_each(dice, copies, store);
                    self.check_size(cup)?;
                }
                Instruction::Take { cup, dice } => {
                    let dice = self[dice];
                    self.cup(cup).changing().cancel_each(dice, store);
                }
                Instruction::Join { cup, more } => {
                    self.both(cup, more, |cup, more| cup.changing().join(more.hand(), store));
                    self.check_size(cup)?;
                }
                Instruction::Cancel { cup, fewer } => {
                    self.both(cup, fewer, |cup, fewer| cup.changing().cancel(fewer.hand(), store))
                }
                Instruction::Keep { cup, ranks, number } => {
                    let number = self.count(number)?;
                    fallen::keep(self.cup(cup).changing(), ranks, number, store)?;
                }
                Instruction::Total { to, of } => self[to] = self.cup(of).fallen.worth(store)?,
                Instruction::Size { to, of } => {
                    let size = self.cup(of).hand().size();
                    require(size < i64::MAX as u64)?;
                    self[to] = Value::count(size);
                }
                Instruction::NextFace { of, index, face, dice, done } => {
                    let place = self.count(index)?;
                    match self.cup(of).hand().faces().get(place as usize).copied() {
                        None => jump(done),
                        Some(showing) => {
                            self[index] = Value::count(place + 1);
                            self[face] = showing.face;
                            self[dice] = Value::count(showing.dice);
                        }
                    }
                }

                Instruction::Interpret(ref interpreted) => self.interpret(interpreted, rolling)?,
            }
        }
    }

    #[inline(always)]
    fn arithmetic(&mut self, operator: Operator, Operands { to, left, right }: Operands, store: &Store) -> Going<()> {
        self[to] = operator.on_values(self[left], self[right], store)?;
        Ok(())
    }

    #[inline(never)]
    fn applied(&self, operation: &Operation, rolling: &Rolling) -> Going<Value> {
        let store = &rolling.checked.store;
        Ok(match operation {
            Operation::Function(function, value) => function.on_value(self[*value], store),
            Operation::Field(record, field) => field_of(self[*record], *field, store),
            Operation::Single(value) => store.single(self[*value]),
            Operation::Lookup(lookup, parts) => {
                let values: SmallVec<[Value; 8]> = parts.iter().map(|part| self[*part]).collect();
                lookup.apply(&values, rolling.checked)
            }
        }?)
    }

    /// The value of a register that has to be whole, and 0 or more.
    #[inline(always)]
    fn count(&self, register: Register) -> Going<u64> {
        u64::try_from(self[register].word()).map_err(|_| Stop::NeedsInterpreter)
    }

    #[inline(always)]
    fn counted(&self, dice: PlainDice, rolling: &mut Rolling) -> Going<Counted> {
        let count = self.count(dice.count)?;
        let sides = self[dice.sides].word();
        require((1..=MOST_PLAIN_SIDES).contains(&sides))?;
        rolling.thrower.count_dice(count)?;
        Ok(Counted { count, sides: sides as u64 })
    }

    fn save(&mut self, place: Place) -> Going<()> {
        match place {
            Place::Value(register) => self.saved_values.push(self[register]),
            Place::Dice(cup) => self.saved_cups.push(self.cups[usize::from(cup.0)].clone()),
        }
        require(self.saved_values.len() + MOST_FACES * self.saved_cups.len() <= MOST_SAVED)
    }

    fn restore(&mut self, place: Place) {
        match place {
            Place::Value(register) => self[register] = self.saved_values.pop().expect("it has been saved"),
            Place::Dice(cup) => *self.cup(cup) = self.saved_cups.pop().expect("it has been saved"),
        }
    }

    #[inline(always)]
    fn cup(&mut self, cup: CupId) -> &mut Cup {
        &mut self.cups[usize::from(cup.0)]
    }

    #[inline(always)]
    fn both(&mut self, changed: CupId, read: CupId, change: impl FnOnce(&mut Cup, &Cup)) {
        let [changed, read] = self.cups.get_disjoint_mut([changed.0.into(), usize::from(read.0)]).expect("they differ");
        change(changed, read);
    }

    #[inline(always)]
    fn check_size(&mut self, cup: CupId) -> Going<()> {
        require(self.cup(cup).hand().faces().len() <= MOST_FACES)
    }

    #[inline(never)]
    fn throw_into(&mut self, to: CupId, dice: PlainDice, rolling: &mut Rolling) -> Going<()> {
        let Counted { count, sides } = self.counted(dice, rolling)?;
        require(count.min(sides) <= MOST_FACES as u64)?;
        rolling.thrower.throw_into(self.cup(to).emptied(), count, sides, &rolling.checked.store);
        Ok(())
    }

    #[inline(never)]
    fn draw(&mut self, to: CupId, deck: CupId, cards: Register, rolling: &mut Rolling) -> Going<()> {
        let cards = self.count(cards)?;
        let State { cups, deck: left, .. } = self;
        let [to, deck] = cups.get_disjoint_mut([to.0.into(), usize::from(deck.0)]).expect("they differ");
        left.clear();
        left.extend_from_slice(deck.hand().faces());
        rolling.thrower.draw(left, cards, |_| {})?;
        to.emptied().set_to_difference(deck.hand(), left);
        Ok(())
    }

    #[inline(never)]
    fn draw_one(&mut self, deck: CupId, rolling: &mut Rolling) -> Going<Value> {
        let deck = self.cup(deck).hand();
        let size = deck.size();
        require(size > 0)?;
        rolling.thrower.count_dice(1)?;
        let card = deck.faces()[rolling.thrower.pick(deck.faces(), size)].face;
        match card.whole() {
            Some(_) => Ok(card),
            None => Ok(fallen::Fallen::plain(Hand::of_one(card)).worth(&rolling.checked.store)?),
        }
    }

    /// Lends the names to the interpreter, and takes back those that it has rolled.
    #[inline(never)]
    fn interpret<'a>(&mut self, Interpreted { part, names }: &Interpreted<'a>, rolling: &mut Rolling<'a>) -> Going<()> {
        let crate::checked::Checked { tree, store, .. } = rolling.checked;
        let is_unrolled = |state: &State, lent: &Lent| lent.flag.is_some_and(|flag| state[flag] == Value::ZERO);
        for lent in names {
            let is_pool = matches!(tree.name(lent.name).definition, Definition::Pool(_));
            rolling.names[lent.name.index()] = match lent.place {
                _ if is_unrolled(self, lent) => Named::Unrolled,
                Place::Value(register) => Named::Value(self[register]),
                Place::Dice(cup) if is_pool => Named::Pool(Rc::new(self.cup(cup).fallen.clone())),
                Place::Dice(cup) => Named::Value(self.cup(cup).unload(store)?),
            };
        }
        match *part {
            Part::Value(value, to) => self[to] = rolling.value(value)?,
            Part::Pool(pool, to) => {
                *self.cup(to) = Cup::of(fallen::pool(rolling, pool)?);
                self.check_size(to)?;
            }
        }
        for lent in names {
            let Some(flag) = lent.flag.filter(|_| is_unrolled(self, lent)) else { continue };
            match (&rolling.names[lent.name.index()], lent.place) {
                (Named::Unrolled, _) => continue,
                (Named::Value(value), Place::Value(register)) => self[register] = store.checked(*value)?,
                (Named::Value(value), Place::Dice(cup)) => self.cup(cup).load(store.checked(*value)?, store),
                (Named::Pool(pool), Place::Dice(cup)) => *self.cup(cup) = Cup::of((**pool).clone()),
                (Named::Pool(_), Place::Value(_)) => unreachable!("a pool has a cup"),
            }
            self[flag] = Value::ONE;
        }
        Ok(())
    }
}
