//! The forms that a distribution is held in: a list of rows, or a formula for them.

mod compact;
mod formula;
mod listed;
mod table;
mod tally;
mod unlisted;

pub(crate) use compact::{Compact, Counts};
pub(crate) use formula::{Formula, Spacing};
pub(crate) use listed::{FarTails, Listed};
pub(crate) use table::{Table, outcome_at, stride, total};
pub(crate) use tally::Tally;
pub(crate) use unlisted::{QUICK_LISTING, Unlisted};
