//! Solves a large game for its mean alone, in `f64`, as a memoised recursion would. It keeps one number for each position,
//! and no moves.
//!
//! The caller works out one position at a time, from the means of others. Those that are not known yet become *pending*,
//! and what is to be done with them is written on a [`tape`]. A [`Search`] then works them out in turn, depth first, and
//! replays the tape. Tarjan's algorithm finds the positions that depend on each other, and [`cycle`] iterates their tapes.
//!
//! Several searches can work on one game, each with its own store of values. They agree on [`keys`] for the positions, and
//! now and then [`exchange`](Search::exchange) what they have solved.
//!
//! It does not suit every game: see [`Stop::Unsuited`].

mod cycle;
mod keys;
mod means;
mod search;
mod table;
mod tape;

use oddly_core::error::{Error, ErrorKind};

pub use keys::{Key, Keys, MOST_VALUES};
pub use search::{Order, Position, Search};
pub use table::Table;
pub use tape::{Combine, Mark, Operand};

/// Why there is no mean.
pub enum Stop {
    /// The game needs the board: it has a mistake, may never end, converges slowly, or does more to a result than add it.
    Unsuited,
    Limit(Error),
}

impl From<Error> for Stop {
    fn from(error: Error) -> Stop {
        if error.kind() == ErrorKind::Input { Stop::Unsuited } else { Stop::Limit(error) }
    }
}

pub type Going<T> = Result<T, Stop>;

/// How large a game is.
#[derive(Clone, Copy, Default)]
pub struct Extent {
    /// How many have been worked out.
    pub positions: u64,
    /// The most positions that have waited for each other.
    pub depth: usize,
    pub has_cycles: bool,
    /// The furthest that a mean is from 0.
    pub largest_mean: f64,
}

impl Extent {
    /// Takes in another search of the same game.
    pub fn include(&mut self, other: Extent) {
        self.positions += other.positions;
        self.depth = self.depth.max(other.depth);
        self.has_cycles |= other.has_cycles;
        self.largest_mean = self.largest_mean.max(other.largest_mean);
    }
}
