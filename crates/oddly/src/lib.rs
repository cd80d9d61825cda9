//! Exact dice probabilities, at any size.

mod anydice;
pub mod classic;
mod distribution;
mod error;
mod limits;
mod meter;
mod notation;
mod number;
mod options;
mod paced;
mod pool;
mod report;
mod sum;
#[cfg(test)]
mod testing;

pub use anydice::run;
pub use distribution::Distribution;
pub use error::{Error, ErrorKind, Note};
pub use notation::{Roll, Roller, evaluate, odds};
pub use number::{Chance, Count};
pub use options::{Dialect, Options, Precision, Progress, Question};
pub use pool::{Keep, Pool};
pub use report::{Format, Layout, Output, Report, View};
pub use sum::{sum_probabilities, sum_probabilities_with};
