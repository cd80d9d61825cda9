//! Exact dice probabilities, at any size.

pub mod classic;
mod distribution;
mod error;
mod meter;
mod notation;
mod number;
mod options;
mod report;
mod sum;
#[cfg(test)]
mod testing;

pub use distribution::Distribution;
pub use error::{Error, ErrorKind, Note};
pub use notation::{evaluate, odds};
pub use number::{Chance, Count};
pub use options::{Options, Precision, Progress, Question};
pub use report::{Format, Layout, Output, Report, View};
pub use sum::sum_probabilities;
