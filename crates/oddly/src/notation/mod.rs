//! Dice notation: text in, report out.

mod atoms;
mod clean;
mod dialect;
mod evaluate;
mod explosions;
mod fraction;
mod known;
mod lex;
mod meaning;
mod modifiers;
mod odds;
mod parse;
mod pools;
mod report;
mod roll;
mod rolled;
mod rolling;
mod scope;
mod spell;
mod steps;
mod syntax;
mod terms;
mod throw;

pub use report::{evaluate, odds};
pub use roll::Roller;
pub use rolled::Roll;
