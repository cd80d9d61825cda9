//! Exact dice probabilities, at any size.

pub mod classic;
mod distribution;
mod error;
mod meter;
mod number;
mod options;
mod sum;
#[cfg(test)]
mod testing;

pub use distribution::Distribution;
pub use error::{Error, ErrorKind, Note};
pub use number::{Chance, Count};
pub use options::{Options, Precision, Progress, Question};
pub use sum::sum_probabilities;
