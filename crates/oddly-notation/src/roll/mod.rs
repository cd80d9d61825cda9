//! Throws real dice for a typed tree. It shares no counting with the odds, so each can check the other.

mod calls;
mod compiled;
mod log;
mod pools;
mod rolling;
mod throw;

pub(crate) use compiled::compile;
pub(crate) use log::{Happening, Line, Log, Thrown};
pub(crate) use rolling::Rolling;
pub(crate) use throw::{Die, Random, Thrower};
