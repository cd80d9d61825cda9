//! A compiled program: instructions over one array of registers.
//!
//! Every variable name, constant and temporary has a register of its own. Scope is dynamic, so a call just
//! saves the registers that its function assigns and puts them back afterwards; no name is looked up at run time.

use crate::error::Span;

pub(super) type Register = u32;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Binary {
    Add,
    Subtract,
    Multiply,
    Divide,
    Power,
    And,
    Or,
    Compare(Relation),
    At,
    Dice,
}

/// The orderings that pass: bit 0 for less, bit 1 for equal and bit 2 for greater.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Relation(pub u8);

impl Relation {
    pub const AT_MOST: Relation = Relation(0b011);

    pub fn of(sign: &str) -> Option<Relation> {
        ["<", "=", "<=", ">", "!=", ">="].iter().position(|known| *known == sign).map(|index| Relation(index as u8 + 1))
    }

    #[inline(always)]
    pub fn holds(self, order: std::cmp::Ordering) -> bool {
        self.0 >> (order as i8 + 1) & 1 == 1
    }

    /// The same relation with its two sides exchanged.
    pub fn flipped(self) -> Relation {
        Relation(self.0 & 0b010 | self.0 >> 2 | (self.0 & 1) << 2)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Unary {
    Negate,
    Not,
    Length,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Builtin {
    Absolute,
    Contains,
    Count,
    /// The higher of two numbers, or the lower.
    Extreme(bool),
    /// The highest of one pool, or the lowest.
    Keep(bool),
    /// The same of several groups together.
    KeepAmong(bool),
    Middle,
    Maximum,
    Explode,
    Reverse,
    Sort,
}

pub(super) const BUILTINS: [(&str, Builtin); 16] = [
    ("absolute ?", Builtin::Absolute),
    ("? contains ?", Builtin::Contains),
    ("count ? in ?", Builtin::Count),
    ("highest of ? and ?", Builtin::Extreme(true)),
    ("lowest of ? and ?", Builtin::Extreme(false)),
    ("highest ? of ?", Builtin::Keep(true)),
    ("lowest ? of ?", Builtin::Keep(false)),
    ("highest ? of ? and ?", Builtin::KeepAmong(true)),
    ("lowest ? of ? and ?", Builtin::KeepAmong(false)),
    ("highest ? of ? and ? and ?", Builtin::KeepAmong(true)),
    ("lowest ? of ? and ? and ?", Builtin::KeepAmong(false)),
    ("middle ? of ?", Builtin::Middle),
    ("maximum of ?", Builtin::Maximum),
    ("explode ?", Builtin::Explode),
    ("reverse ?", Builtin::Reverse),
    ("sort ?", Builtin::Sort),
];

impl Builtin {
    pub fn named(signature: &str) -> Option<Builtin> {
        BUILTINS.iter().find(|builtin| builtin.0 == signature).map(|builtin| builtin.1)
    }
}

/// The commonest operators have instructions of their own, which saves the machine a second jump.
#[derive(Clone, Copy, Debug)]
pub(super) enum Instruction {
    Copy {
        to: Register,
        from: Register,
    },
    Add {
        to: Register,
        a: Register,
        b: Register,
    },
    Subtract {
        to: Register,
        a: Register,
        b: Register,
    },
    Compare {
        relation: Relation,
        to: Register,
        a: Register,
        b: Register,
    },
    At {
        to: Register,
        a: Register,
        b: Register,
    },
    Binary {
        operator: Binary,
        to: Register,
        a: Register,
        b: Register,
    },
    Unary {
        operator: Unary,
        to: Register,
        a: Register,
    },
    Sequence {
        to: Register,
        parts: u32,
    },
    Legacy {
        to: Register,
        label: u32,
    },
    Call {
        to: Register,
        site: u32,
    },
    Jump {
        target: u32,
    },
    Unless {
        condition: Register,
        target: u32,
    },
    UnlessCompare {
        relation: Relation,
        a: Register,
        b: Register,
        target: u32,
    },
    /// A loop keeps its next index or number in `state`, and its sequence or last number in `state + 1`.
    Over {
        state: Register,
        sequence: Register,
    },
    OverRange {
        state: Register,
        first: Register,
        last: Register,
    },
    /// Ends a loop's body: goes back to `target` with the next value, if there is one.
    Next {
        state: Register,
        variable: Register,
        target: u32,
    },
    Return {
        from: Register,
    },
    ReturnNothing,
    Output {
        from: Register,
        label: Option<u32>,
        /// The state of a loop that comes here on every turn.
        looped: Option<Register>,
    },
    Set {
        setting: Setting,
        from: Register,
    },
    Define {
        function: u32,
    },
    /// A statement that is an error if it is ever reached.
    Fail {
        error: u32,
    },
    Halt,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Setting {
    HighestFirst(bool),
    FunctionDepth,
    ExplodeDepth,
}

/// `first`, or `first..last`, and perhaps `:times`.
#[derive(Clone, Copy, Debug)]
pub(super) struct Part {
    pub first: Register,
    pub last: Option<Register>,
    pub times: Option<Register>,
}

pub(super) enum Piece {
    Text(String),
    Variable(Register),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Type {
    Any,
    Number,
    Sequence,
    Die,
}

pub(super) struct Site {
    pub signature: usize,
    pub arguments: Vec<Register>,
}

pub(super) struct Parameter {
    pub register: Register,
    pub kind: Type,
    pub span: Span,
    /// The body assigns to it somewhere.
    pub assigned: bool,
}

#[derive(Default)]
pub(super) struct Function {
    pub signature: usize,
    pub parameters: Vec<Parameter>,
    pub start: usize,
    pub length: usize,
    /// It loops or calls a function that the program defines, so a run may take long.
    pub is_open_ended: bool,
    /// The variables that it binds or assigns, of which there are so many, and then its temporaries.
    pub registers: Vec<Register>,
    pub variables: usize,
    /// The outer variables that it or anything it calls might read; `None` if there are too many to follow.
    pub outer: Option<Vec<Register>>,
    /// Those of them that it also assigns, through which one run could hear from an earlier one.
    pub carried: Vec<Register>,
}

pub(super) struct Signature {
    /// Its words, with `?` for each slot.
    pub text: String,
    pub builtin: Option<Builtin>,
}

pub(super) enum Constant {
    Number(i64),
    Sequence(Vec<i64>),
}

#[derive(Default)]
pub(super) struct Program {
    pub code: Vec<Instruction>,
    pub spans: Vec<Span>,
    pub registers: usize,
    pub constants: Vec<(Register, Constant)>,
    /// Each mention of a variable's value, in the order of the text.
    pub reads: Vec<(Register, Span)>,
    pub names: rustc_hash::FxHashMap<Register, String>,
    pub parts: Vec<Vec<Part>>,
    pub labels: Vec<Vec<Piece>>,
    pub sites: Vec<Site>,
    pub signatures: Vec<Signature>,
    pub functions: Vec<Function>,
    pub errors: Vec<crate::error::Error>,
}
