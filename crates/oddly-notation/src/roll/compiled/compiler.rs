//! Lays out the code of a roll: its registers, its instructions, and the labels that they jump to.
//!
//! Every step gives `None` if the roll cannot be compiled.

use oddly_core::outcome::Value;
use rustc_hash::{FxHashMap, FxHashSet};

use super::calls::{After, Functions};
use super::cup::Cup;
use super::instruction::{CupId, Instruction, Place, Program, REGISTERS, Register, Target};
use super::names::{Home, Rolled};
use crate::ops::Slot;
use crate::roll::Rolling;
use crate::tree::{Expr, Tree};

/// Calls are inlined, and what is known of the names is copied at each jump. These limits keep both quick.
const MOST_INSTRUCTIONS: usize = 10_000;
const MOST_PARTS: usize = 30_000;
const MOST_NAMES: usize = 2_000;

pub(super) struct Compiler<'c, 'a> {
    pub tree: &'a Tree,
    /// It works out the pools that never change.
    pub rolling: &'c mut Rolling<'a>,
    pub given: &'c [(Slot, Value)],
    pub program: Program<'a>,
    constants: FxHashMap<Value, Register>,
    pub constant_cups: Vec<CupId>,
    labels: Vec<Label>,
    pub homes: FxHashMap<Slot, Home>,
    /// For each name, on the ways to the next instruction. `None` if there are no such ways.
    pub rolled: Option<Vec<Rolled>>,
    pub functions: Functions,
    parts: usize,
}

#[derive(Default)]
struct Label {
    instruction: u32,
    /// For each name, on the jumps to it so far.
    rolled: Option<Vec<Rolled>>,
}

/// Takes one more way to an instruction into what is known there.
fn merge(known: &mut Option<Vec<Rolled>>, way: &[Rolled]) {
    for (known, way) in known.get_or_insert_with(|| way.to_vec()).iter_mut().zip(way) {
        *known = if known == way { *way } else { Rolled::Perhaps };
    }
}

impl<'c, 'a> Compiler<'c, 'a> {
    pub fn new(rolling: &'c mut Rolling<'a>, given: &'c [(Slot, Value)], flagged: FxHashSet<Slot>) -> Self {
        Compiler {
            tree: &rolling.checked.tree,
            rolling,
            given,
            program: Program { code: Vec::new(), registers: vec![Value::ZERO], cups: Vec::new(), flagged },
            constants: FxHashMap::default(),
            constant_cups: Vec::new(),
            labels: Vec::new(),
            homes: FxHashMap::default(),
            rolled: None,
            functions: Functions::default(),
            parts: 0,
        }
    }

    pub fn program(mut self, roll: Expr) -> Option<Program<'a>> {
        if self.tree.names.len() > MOST_NAMES {
            return None;
        }
        self.start_body()?;
        self.body(roll)?;
        self.waiting_functions()?;
        for target in self.program.code.iter_mut().filter_map(Instruction::target_mut) {
            *target = Target(self.labels[target.0 as usize].instruction);
        }
        Some(self.program)
    }

    /// Compiles a part, and returns its value.
    pub fn body(&mut self, body: Expr) -> Option<()> {
        self.part_into(body, Place::Value(Register::RESULT), After::Return)?;
        self.emit(Instruction::Return)
    }

    /// Compiles one more part of the tree.
    pub fn deeper<T>(&mut self, compile: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        self.parts += 1;
        (self.parts <= MOST_PARTS).then(|| oddly_core::stack::deeper(|| compile(self)))?
    }

    pub fn register(&mut self) -> Option<Register> {
        let registers = &mut self.program.registers;
        registers.push(Value::ZERO);
        (registers.len() <= REGISTERS).then(|| Register(registers.len() as u16 - 1))
    }

    pub fn constant(&mut self, value: Value) -> Option<Register> {
        if let Some(register) = self.constants.get(&value) {
            return Some(*register);
        }
        let register = self.register()?;
        self.program.registers[usize::from(register.0)] = value;
        self.constants.insert(value, register);
        Some(register)
    }

    pub fn is_constant(&self, place: Place) -> bool {
        match place {
            Place::Value(register) => {
                self.constants.get(&self.program.registers[usize::from(register.0)]) == Some(&register)
            }
            Place::Dice(cup) => self.constant_cups.contains(&cup),
        }
    }

    pub fn cup(&mut self) -> Option<CupId> {
        self.program.cups.push(Cup::default());
        u16::try_from(self.program.cups.len() - 1).ok().map(CupId)
    }

    pub fn new_place(&mut self, holds_dice: bool) -> Option<Place> {
        if holds_dice { self.cup().map(Place::Dice) } else { self.register().map(Place::Value) }
    }

    /// An instruction that nothing leads to is left out.
    pub fn emit(&mut self, mut instruction: Instruction<'a>) -> Option<()> {
        let Some(rolled) = &self.rolled else { return Some(()) };
        if let Some(target) = instruction.target_mut() {
            merge(&mut self.labels[target.0 as usize].rolled, rolled);
        }
        if !instruction.can_go_on() {
            self.rolled = None;
        }
        self.program.code.push(instruction);
        (self.program.code.len() <= MOST_INSTRUCTIONS).then_some(())
    }

    pub fn copy(&mut self, to: Place, from: Place) -> Option<()> {
        match (to, from) {
            _ if to == from => Some(()),
            (Place::Value(to), Place::Value(from)) => self.emit(Instruction::Copy { to, from }),
            (Place::Value(to), Place::Dice(from)) => self.emit(Instruction::Unload { to, from }),
            (Place::Dice(to), Place::Value(from)) => self.emit(Instruction::Load { to, from }),
            (Place::Dice(to), Place::Dice(from)) => self.emit(Instruction::CopyDice { to, from }),
        }
    }

    pub fn set(&mut self, to: Register, value: Value) -> Option<()> {
        let from = self.constant(value)?;
        self.emit(Instruction::Copy { to, from })
    }

    pub fn label(&mut self) -> Target {
        self.labels.push(Label::default());
        Target(self.labels.len() as u32 - 1)
    }

    /// Puts a label before the next instruction.
    pub fn mark(&mut self, label: Target) {
        let label = &mut self.labels[label.0 as usize];
        label.instruction = self.program.code.len() as u32;
        label.rolled.take().into_iter().for_each(|way| merge(&mut self.rolled, &way));
    }

    /// Compiles a loop. Its `turn` is given the label to jump to when it is done.
    pub fn repeatedly(&mut self, turn: &mut dyn FnMut(&mut Self, Target) -> Option<()>) -> Option<()> {
        // An earlier turn may have rolled any name.
        let unrolled = self.rolled.iter_mut().flatten().filter(|rolled| **rolled == Rolled::No);
        unrolled.for_each(|rolled| *rolled = Rolled::Perhaps);
        let [start, done] = [self.label(), self.label()];
        self.mark(start);
        turn(self, done)?;
        self.emit(Instruction::Step(start))?;
        self.mark(done);
        Some(())
    }

    /// Compiles a loop that has so many turns.
    pub fn times(&mut self, times: Register, turn: &mut dyn FnMut(&mut Self) -> Option<()>) -> Option<()> {
        let left = self.register()?;
        self.emit(Instruction::Copy { to: left, from: times })?;
        self.repeatedly(&mut |this, done| this.emit(Instruction::CountDown { left, done }).and_then(|()| turn(this)))
    }
}
