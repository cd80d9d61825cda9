//! The sorted rolls of a pool: listed one by one, or left partly known.

mod explorer;
mod knowledge;
mod listing;
mod weigh;

pub(super) use explorer::Explorer;
pub(super) use knowledge::Query;
pub(super) use listing::{Faces, Rolls};
