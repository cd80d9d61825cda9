//! What the terminal can show.

use anstream::{AutoStream, ColorChoice};

/// `COLUMNS`, or else the terminal's width, or else 80.
pub fn width() -> usize {
    let asked = std::env::var("COLUMNS").ok().and_then(|columns| columns.parse().ok());
    asked.or_else(|| terminal_size::terminal_size_of(std::io::stdout()).map(|size| usize::from(size.0.0))).unwrap_or(80)
}

/// Colour goes only to a terminal, and not with `NO_COLOR` set.
pub fn wants_colour() -> bool {
    AutoStream::choice(&std::io::stdout()) != ColorChoice::Never
}
