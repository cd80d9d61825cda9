//! Plays a roll many times over, for a simulation. It is compiled once to instructions on registers, and those run several
//! times as fast as [`Rolling`] walks the tree.
//!
//! The instructions cover what games spend their time on. They hand any other part to [`Rolling`], and they throw the same
//! dice in the same order as it would. So they need no error messages: a play that goes wrong is simply played again by
//! [`Rolling`], from the same seed.
//!
//! [`compiler`] lays out the code, [`names`], [`values`], [`calls`] and [`pools`] compile their parts of the tree, and
//! [`machine`] runs the result.

mod calls;
mod compiler;
mod cup;
mod instruction;
mod machine;
mod names;
mod pools;
#[cfg(test)]
mod tests;
mod values;

use oddly_core::outcome::Value;

use super::Rolling;
use crate::ops::Slot;
use crate::tree::Expr;
use crate::world::World;
use compiler::Compiler;
pub(crate) use machine::Machine;

/// `None` if the roll is too large. It must have no choices, figures or closures. The `given` names have their values.
pub(crate) fn compile<'a>(roll: Expr, given: &[(Slot, Value)], rolling: &mut Rolling<'a>) -> Option<Machine<'a>> {
    given.iter().for_each(|(name, value)| rolling.bind(*name, *value));
    // Only compiling shows which names need a flag, and their scopes have to know that from the start.
    let flagged = Compiler::new(rolling, given, Default::default()).program(roll)?.flagged;
    Compiler::new(rolling, given, flagged).program(roll).map(Machine::new)
}
