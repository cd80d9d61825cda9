//! What the terminal can show.

use std::io::{self, IsTerminal, StdoutLock, Write};

use anstream::{AutoStream, ColorChoice};

const USUAL_WIDTH: usize = 80;
/// Erases the screen, and puts the cursor at its top left.
const CLEAR_SCREEN: &str = "\x1b[2J\x1b[H";

/// `COLUMNS`, or else the terminal's width, or else the usual one.
pub fn width() -> usize {
    let asked = std::env::var("COLUMNS").ok().and_then(|columns| columns.parse().ok());
    let measured = || terminal_size::terminal_size_of(io::stdout()).map(|(width, _)| usize::from(width.0));
    asked.or_else(measured).unwrap_or(USUAL_WIDTH)
}

/// Standard output, if it takes colour: that goes only to a terminal, and not with `NO_COLOR` set.
///
/// Making the stream turns on the escape codes of a Windows console. For one too old to have them, it translates them.
pub fn in_colour() -> Option<AutoStream<StdoutLock<'static>>> {
    let out = AutoStream::auto(io::stdout().lock());
    (out.current_choice() != ColorChoice::Never).then_some(out)
}

/// Clears the screen, if standard output is a terminal that takes escape codes.
pub fn clear() -> io::Result<()> {
    let Some(mut out) = in_colour().filter(|_| io::stdout().is_terminal()) else { return Ok(()) };
    out.write_all(CLEAR_SCREEN.as_bytes())?;
    out.flush()
}
