//! What is kept of a call while it is under way.

use super::expansion::Expansion;
use crate::anydice::code::{Builtin, Register};
use crate::anydice::value::Value;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Callee {
    Unknown,
    Builtin(Builtin),
    Function(usize),
}

pub(super) struct Frame {
    pub function: usize,
    /// The instruction after the call, and the register that gets the result.
    pub back: usize,
    pub to: Register,
    pub expansion: Option<Box<Expansion>>,
    pub pending: Pending,
    pub gives_die: bool,
}

/// What a frame keeps, to remember its call when it returns.
#[derive(Default)]
pub(super) struct Pending {
    pub key: Option<Vec<Value>>,
    pub start: u64,
    /// The deepest call before this one began.
    pub deepest: usize,
}
