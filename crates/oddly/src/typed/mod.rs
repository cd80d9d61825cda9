//! Odds over a user's own types, and the two things that make them: a fold over a pool, and a game.
//!
//! The engine knows only whole numbers. So each distinct value gets a number, and is looked up again at the end.

mod fold;
mod odds;
mod play;
mod record;

pub use odds::Odds;
pub use play::{Play, Turn};
