//! The syntax tree of a roll. Whatever depends on the dialect has been settled in it, or is marked.

use std::ops::RangeInclusive;

use crate::error::Span;
use crate::pool::Keep;

/// Both parts fit in 64 bits, so that one more operation cannot overflow.
pub(super) type Fraction = num_rational::Ratio<i128>;

pub(super) struct Expr {
    pub node: Node,
    pub span: Span,
}

pub(super) enum Node {
    Number(Fraction),
    /// A name from `--set` or `let`, by its number.
    Name(usize),
    /// A named result, by its number.
    Text(usize),
    Dice(Box<Term>),
    Brackets(Box<Expr>),
    Negate(Box<Expr>),
    Not(Box<Expr>),
    /// Left to right. A list rather than a tree, so that a long one needs no deep recursion.
    Chain(Box<Expr>, Vec<(Operator, Expr)>),
    All(Vec<Expr>),
    Any(Vec<Expr>),
    Compare(Box<Comparison>),
    Versus(Box<[Expr; 2]>),
    Call(Function, Vec<Expr>),
    /// A question about the pool with this name.
    Ask(usize, Asking, Box<Expr>),
    Let(Vec<(usize, Expr)>, Box<Expr>),
    If(Vec<(Expr, Expr)>, Box<Expr>),
}

pub(super) struct Comparison {
    pub left: Expr,
    pub relation: Relation,
    pub right: Expr,
    /// Set if this could have been meant as a count of dice: the number, and whether the sign touches the dice.
    pub doubt: Option<(i64, bool)>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
    DivideDown,
    /// With the sign of the divisor.
    Modulo,
    /// With the sign of the left side.
    Remainder,
    Power,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Relation {
    Equal,
    Unequal,
    Less,
    AtMost,
    Greater,
    AtLeast,
}

impl Relation {
    /// Whether it holds, given -1, 0 or 1 for a left side below, at or above the right.
    pub fn holds(self, sign: i64) -> bool {
        match self {
            Relation::Equal => sign == 0,
            Relation::Unequal => sign != 0,
            Relation::Less => sign < 0,
            Relation::AtMost => sign <= 0,
            Relation::Greater => sign > 0,
            Relation::AtLeast => sign >= 0,
        }
    }

    pub fn sign(self) -> &'static str {
        ["=", "<>", "<", "<=", ">", ">="][self as usize]
    }

    /// The whole numbers that stand in this relation to `number`; for `Unequal`, those that do not.
    pub fn faces(self, number: Fraction) -> RangeInclusive<i64> {
        let (down, up) = (number.floor().to_integer(), number.ceil().to_integer());
        let (low, high) = match self {
            Relation::Equal | Relation::Unequal => (up, down),
            Relation::Less => (i128::MIN, up - 1),
            Relation::AtMost => (i128::MIN, down),
            Relation::Greater => (down + 1, i128::MAX),
            Relation::AtLeast => (up, i128::MAX),
        };
        match (i64::try_from(low.max(i64::MIN.into())), i64::try_from(high.min(i64::MAX.into()))) {
            (Ok(low), Ok(high)) => low..=high,
            _ => RangeInclusive::new(1, 0),
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Function {
    Floor,
    Ceil,
    Round,
    Abs,
    Min,
    Max,
    Repeat,
    Rounds,
}

pub(super) const FUNCTIONS: [(&str, Function); 8] = {
    use Function::*;
    [
        ("floor", Floor),
        ("ceil", Ceil),
        ("round", Round),
        ("abs", Abs),
        ("min", Min),
        ("max", Max),
        ("repeat", Repeat),
        ("rounds", Rounds),
    ]
};

#[derive(Clone, Copy)]
pub(super) enum Asking {
    Highest,
    Lowest,
    Nth,
    Count(Relation),
}

/// Dice or a group, with its modifiers in the order in which they run.
pub(super) struct Term {
    pub source: Source,
    pub modifiers: Vec<Modifier>,
    pub span: Span,
}

pub(super) enum Source {
    Dice(Expr, Sides),
    /// Each member's total acts as one die.
    Members(Vec<Expr>),
    /// The dice of all these terms together, and a constant that is added afterwards.
    Loose(Vec<Term>, i64),
}

pub(super) enum Sides {
    Numbered(Expr),
    Faces(Vec<i64>),
}

pub(super) struct Modifier {
    pub action: Action,
    /// As typed, in lower case; empty for a test with no name.
    pub name: &'static str,
    pub span: Span,
    /// A number was written with no sign before it.
    pub bare: bool,
}

pub(super) enum Action {
    Reroll {
        test: Test,
        again: bool,
        cap: Option<u64>,
    },
    Explode {
        test: Test,
        compound: bool,
        penetrate: bool,
        once: bool,
        cap: Option<u64>,
    },
    Min(i64),
    Max(i64),
    /// Adds to each die, for Roll20's `{3d20+5}>21`.
    Add(i64),
    Keep(Keep),
    Filter {
        test: Test,
        keep: bool,
    },
    Success(Test),
    Failure(Test),
    Sort,
}

/// A face matches if any part does.
#[derive(Clone)]
pub(super) struct Test(pub Vec<Part>);

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Part {
    Lowest,
    Highest,
    Is(Relation, i64),
}

impl Action {
    /// The step at which it runs, unless the dialect runs modifiers as written.
    pub fn stage(&self) -> u8 {
        match self {
            Action::Reroll { .. } => 1,
            Action::Explode { .. } => 2,
            Action::Min(_) | Action::Max(_) | Action::Add(_) => 3,
            Action::Keep(_) | Action::Filter { .. } => 4,
            Action::Success(_) => 5,
            Action::Failure(_) => 6,
            Action::Sort => 7,
        }
    }
}

impl Expr {
    pub fn number(number: i64, span: Span) -> Expr {
        Expr { node: Node::Number(Fraction::from(i128::from(number))), span }
    }

    pub fn whole_number(&self) -> Option<i64> {
        match &self.node {
            Node::Number(number) if number.is_integer() => i64::try_from(number.to_integer()).ok(),
            Node::Negate(inner) => inner.whole_number()?.checked_neg(),
            _ => None,
        }
    }

    /// The dice term that this is, brackets aside.
    pub fn term(&self) -> Option<&Term> {
        match &self.node {
            Node::Dice(term) => Some(term),
            Node::Brackets(inner) => inner.term(),
            _ => None,
        }
    }

    /// The dice term that this ends with, if no bracket closes after it.
    pub fn last_term(&self) -> Option<&Term> {
        match &self.node {
            Node::Dice(term) => Some(term),
            Node::Negate(inner) => inner.last_term(),
            Node::Chain(_, rest) => rest.last()?.1.last_term(),
            _ => None,
        }
    }
}
