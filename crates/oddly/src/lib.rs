//! Exact dice probabilities, at any size.
//!
//! ```
//! let ability = oddly::odds("4d6kh3")?;
//! assert_eq!(ability.exactly(18).to_string(), "7/432");
//! assert_eq!(oddly::sum_probabilities(1000, 6)?.len(), 5001);
//! # Ok::<(), oddly::Error>(())
//! ```
//!
//! | To | Use |
//! |---|---|
//! | Read dice notation | [`odds`], or [`evaluate`] for options, notes and several rolls |
//! | Run a sheet or an AnyDice program | [`run`] |
//! | Build a roll in code | [`Distribution`], [`Pool`] and [`Deck`] |
//! | Have outcomes of your own type | [`Odds`], and [`Pool::fold`] for your own question about dice |
//! | Play a game to its end, and find the best play | [`Play`] |
//! | Throw the dice | [`Roller`] |
//! | Print a table, JSON or a plot | [`Report`] and [`Layout`] |
//! | Limit time and memory, or force exactness | [`Options`] |
//! | Learn the textbook methods | [`classic`] |
//!
//! The library does no I/O and has no clock. Bad input gives an [`Error`], with a code, a place and a hint.

mod anydice;
mod chain;
pub mod classic;
mod distribution;
mod error;
mod graph;
mod language;
mod limits;
mod memory;
mod meter;
mod notation;
mod number;
mod options;
mod outcome;
mod paced;
mod pool;
mod report;
mod setting;
#[doc(hidden)]
pub mod shell;
mod spelling;
mod stack;
mod sum;
mod sweep;
#[cfg(test)]
mod testing;
mod typed;

pub use distribution::{Distribution, View};
pub use error::{Error, ErrorKind, Note};
pub use language::run;
pub use notation::{Roll, Roller, evaluate, odds};
pub use number::{Chance, Count};
pub use options::{Dialect, Options, Precision, Progress, Question};
pub use pool::{Deck, Keep, Pool};
pub use report::{FieldValue, Format, Layout, Output, Report};
pub use sum::{sum_probabilities, sum_probabilities_with};
pub use typed::{Odds, Play, Turn};
