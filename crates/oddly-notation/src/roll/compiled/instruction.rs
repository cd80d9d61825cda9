//! The instructions of a compiled roll.

use oddly_core::outcome::{Relation, Value};
use rustc_hash::FxHashSet;

use super::cup::Cup;
use crate::arithmetic::{Function, Operator};
use crate::ops::{Lookup, Ranks, Slot};
use crate::tree::{Expr, Pool};

/// A power of two, so that a mask can stand in for a check of bounds.
pub(super) const REGISTERS: usize = 1 << 12;

/// It holds one value.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Register(pub u16);

impl Register {
    /// Where a call leaves its result, and so does the whole roll.
    pub const RESULT: Register = Register(0);
}

/// The number of a [`Cup`].
#[derive(Clone, Copy, PartialEq)]
pub(super) struct CupId(pub u16);

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Place {
    Value(Register),
    Dice(CupId),
}

/// While compiling, the number of a label. In a program, the index of an instruction.
#[derive(Clone, Copy)]
pub(super) struct Target(pub u32);

#[derive(Clone, Copy)]
pub(super) struct Operands {
    pub to: Register,
    pub left: Register,
    pub right: Register,
}

/// So many dice, with the faces from 1 up to so many sides.
#[derive(Clone, Copy)]
pub(super) struct PlainDice {
    pub count: Register,
    pub sides: Register,
}

#[repr(u8)]
pub(super) enum Instruction<'a> {
    Copy {
        to: Register,
        from: Register,
    },
    /// These two are most of all arithmetic, and so are spared a second dispatch.
    Add(Operands),
    Subtract(Operands),
    Arithmetic(Operator, Operands),
    Apply {
        to: Register,
        operation: Box<Operation>,
    },
    Throw {
        to: Register,
        dice: PlainDice,
    },

    Jump(Target),
    /// Jumps if the relation's truth is `when`.
    JumpIf {
        left: Register,
        relation: Relation,
        right: Register,
        when: bool,
        target: Target,
    },
    JumpIfTruth {
        test: Register,
        when: bool,
        target: Target,
    },
    /// Jumps if the count is 0, and otherwise takes 1 from it.
    CountDown {
        left: Register,
        done: Target,
    },
    /// A jump that counts against the limit on steps.
    Step(Target),
    Call(Target),
    Return,
    /// Keeps what a place holds until a call has returned.
    Save(Place),
    Restore(Place),

    /// The dice of a value, which may be a listed pool.
    Load {
        to: CupId,
        from: Register,
    },
    /// The reverse.
    Unload {
        to: Register,
        from: CupId,
    },
    CopyDice {
        to: CupId,
        from: CupId,
    },
    SwapDice(CupId, CupId),
    /// Makes a single value that was loaded into a pool of one.
    AsPool(CupId),
    Empty(CupId),
    ThrowInto {
        to: CupId,
        dice: PlainDice,
    },
    Draw {
        to: CupId,
        deck: CupId,
        cards: Register,
    },
    /// The same for one card, as a single value.
    DrawOne {
        to: Register,
        deck: CupId,
    },
    /// Adds so many copies of a die, or of a listed pool.
    Put {
        cup: CupId,
        dice: Register,
        copies: Register,
    },
    Take {
        cup: CupId,
        dice: Register,
    },
    Join {
        cup: CupId,
        more: CupId,
    },
    Cancel {
        cup: CupId,
        fewer: CupId,
    },
    Keep {
        cup: CupId,
        ranks: Ranks,
        number: Register,
    },
    Total {
        to: Register,
        of: CupId,
    },
    Size {
        to: Register,
        of: CupId,
    },
    /// Gives the face at an index and how many dice show it, and adds 1 to the index. Jumps if there is none.
    NextFace {
        of: CupId,
        index: Register,
        face: Register,
        dice: Register,
        done: Target,
    },

    Interpret(Box<Interpreted<'a>>),
}

/// A function of some single values.
pub(super) enum Operation {
    Function(Function, Register),
    Field(Register, usize),
    Single(Register),
    Lookup(Lookup, Vec<Register>),
}

/// A part that is left to the tree's interpreter.
pub(super) struct Interpreted<'a> {
    pub part: Part<'a>,
    /// All that it can read.
    pub names: Vec<Lent>,
}

#[derive(Clone, Copy)]
pub(super) enum Part<'a> {
    Value(Expr, Register),
    Pool(&'a Pool, CupId),
}

#[derive(Clone, Copy)]
pub(super) struct Lent {
    pub name: Slot,
    pub place: Place,
    /// If it may not have been rolled, the register that says whether it has.
    pub flag: Option<Register>,
}

/// It starts at its first instruction, with these contents.
pub(super) struct Program<'a> {
    pub code: Vec<Instruction<'a>>,
    pub registers: Vec<Value>,
    pub cups: Vec<Cup>,
    /// The names that are read where they may or may not have been rolled.
    pub flagged: FxHashSet<Slot>,
}

impl Instruction<'_> {
    pub fn target_mut(&mut self) -> Option<&mut Target> {
        use Instruction::*;
        match self {
            Jump(target) | Step(target) | Call(target) => Some(target),
            JumpIf { target, .. } | JumpIfTruth { target, .. } => Some(target),
            CountDown { done, .. } | NextFace { done, .. } => Some(done),
            _ => None,
        }
    }

    pub fn can_go_on(&self) -> bool {
        !matches!(self, Instruction::Jump(_) | Instruction::Step(_) | Instruction::Return)
    }
}
