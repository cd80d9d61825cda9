//! Keeps an error's rewrite only if the program then runs.
//!
//! In `output 2 * level`, writing `LEVEL` is the cure only if the program assigns `LEVEL`. The hint says so either
//! way, but a rewrite is something that a shell may apply with one click, so it has to work.

use crate::error::{Error, Span};

/// The same error, less those of its rewrites for which `runs` refuses the rewritten text.
pub(in crate::anydice) fn with_working_rewrites(error: Error, text: &str, runs: &dyn Fn(&str) -> bool) -> Error {
    let Some(span) = error.span() else { return error };
    let works = |rewrite: &&String| runs(&[&text[..span.start], rewrite, &text[span.end..]].concat());
    let working: Vec<&String> = error.rewrites().iter().filter(works).collect();
    if working.len() == error.rewrites().len() {
        return error;
    }
    let mut rebuilt = Error::input(error.code(), error.message()).at(Span::new(span.start, span.end));
    if let Some(hint) = error.hint() {
        rebuilt = rebuilt.with_hint(hint);
    }
    for (call, place) in error.calls() {
        rebuilt = rebuilt.called_from(call.into(), Span::new(place.start, place.end));
    }
    working.into_iter().fold(rebuilt, Error::with_rewrite)
}
