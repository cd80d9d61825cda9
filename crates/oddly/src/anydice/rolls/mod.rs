//! The sorted rolls of a pool, and their weights. Nothing here knows of programs.
//!
//! `2d3` has six sorted rolls. `{3, 3}` comes up in one way and `{3, 2}` in two, of nine ways in all. `listing` goes
//! through them one by one. The `explorer` does not: asked how many dice show 3, it parts them into three cases, and
//! `knowledge` says what each case has in common.

mod cases;
mod explorer;
mod faces;
mod knowledge;
mod listing;
mod scales;

pub(super) use cases::Setback;
pub(super) use explorer::Explorer;
pub(super) use faces::Faces;
pub(super) use knowledge::{FaceSet, Query};
pub(super) use listing::Rolls;
