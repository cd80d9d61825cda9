//! Compiles names. Each is rolled where it is first read, and at most once.
//!
//! Mostly the compiler knows whether that has happened. Where it depends on the way that play has come, the name gets a
//! *flag*, which is a register that says so.

use oddly_core::outcome::Value;

use super::calls::After;
use super::compiler::Compiler;
use super::instruction::{Instruction, Interpreted, Lent, Part, Place, Register};
use crate::ops::Slot;
use crate::tree::{Definition, Scope};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Rolled {
    No,
    Perhaps,
    Yes,
}

/// Where a name's value is kept.
#[derive(Clone, Copy)]
pub(super) struct Home {
    pub place: Place,
    flag: Option<Register>,
}

impl<'a> Compiler<'_, 'a> {
    /// Starts the roll itself, or a recursive definition. Only the names that are given have values.
    pub fn start_body(&mut self) -> Option<()> {
        self.rolled = Some(vec![Rolled::Yes; self.tree.names.len()]);
        self.homes.clear();
        for &(name, value) in self.given {
            let register = self.rolling.checked.store.checked(value).ok().and_then(|value| self.constant(value))?;
            self.bind(name, Place::Value(register));
        }
        Some(())
    }

    pub fn bind(&mut self, name: Slot, place: Place) {
        self.homes.insert(name, Home { place, flag: None });
    }

    fn is_rolled(&self, name: Slot) -> Rolled {
        self.rolled.as_ref().map_or(Rolled::Yes, |rolled| rolled[name.index()])
    }

    fn set_rolled(&mut self, name: Slot, now: Rolled) {
        self.rolled.iter_mut().for_each(|rolled| rolled[name.index()] = now);
    }

    pub fn open_scope(&mut self, scope: &Scope) -> Option<()> {
        for &name in &scope.names {
            let holds_dice = match self.tree.name(name).definition {
                Definition::Given => continue,
                Definition::Value(value) => self.gives_dice(value),
                Definition::Pool(_) => true,
            };
            let place = self.new_place(holds_dice)?;
            let flag = if self.program.flagged.contains(&name) { Some(self.register()?) } else { None };
            flag.map_or(Some(()), |flag| self.set(flag, Value::ZERO))?;
            self.homes.insert(name, Home { place, flag });
            self.set_rolled(name, Rolled::No);
        }
        Some(())
    }

    /// The flag of a name that needs one. Until the compiler has been through the roll once, that is a stand-in.
    fn flag_of(&mut self, name: Slot, home: Home) -> Register {
        self.program.flagged.insert(name);
        home.flag.unwrap_or(Register::RESULT)
    }

    /// Rolls a name, unless that has been done, and gives its place.
    pub fn name(&mut self, name: Slot) -> Option<Place> {
        let home = *self.homes.get(&name)?;
        let done = self.label();
        match self.is_rolled(name) {
            Rolled::Yes => return Some(home.place),
            Rolled::No => {}
            Rolled::Perhaps => {
                let test = self.flag_of(name, home);
                self.emit(Instruction::JumpIfTruth { test, when: true, target: done })?;
            }
        }
        match (&self.tree.name(name).definition, home.place) {
            (Definition::Value(value), place) => self.part_into(*value, place, After::Anything)?,
            (Definition::Pool(pool), Place::Dice(cup)) => self.pool_into(pool, cup)?,
            _ => return None,
        }
        home.flag.map_or(Some(()), |flag| self.set(flag, Value::ONE))?;
        self.mark(done);
        self.set_rolled(name, Rolled::Yes);
        Some(home.place)
    }

    /// Leaves a part to the interpreter. It reads these names, and so may roll them and those that they need.
    pub fn interpret(&mut self, part: Part<'a>, read: &[Slot]) -> Option<()> {
        let mut names: Vec<Lent> = Vec::new();
        let mut waiting = read.to_vec();
        while let Some(name) = waiting.pop() {
            if names.iter().any(|lent| lent.name == name) {
                continue;
            }
            let home = *self.homes.get(&name)?;
            let flag = (self.is_rolled(name) != Rolled::Yes).then(|| self.flag_of(name, home));
            if flag.is_some() {
                waiting.extend(&self.tree.name(name).facts.free);
                self.set_rolled(name, Rolled::Perhaps);
            }
            names.push(Lent { name, place: home.place, flag });
        }
        self.emit(Instruction::Interpret(Box::new(Interpreted { part, names })))
    }
}
