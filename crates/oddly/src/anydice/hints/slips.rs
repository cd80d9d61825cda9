//! The notes for slips that were mended.

use crate::anydice::lex::{Slip, Slips};
use crate::error::{Note, Span};

pub(in crate::anydice) fn slip_notes(mut slips: Slips, source: &str) -> Vec<Note> {
    crate::paced::sort_short(&mut slips, |slip| (slip.0 as i64) << 32 | slip.1.start as i64);
    let note = |same: &[(Slip, Span, String)]| {
        let (slip, span, right) = &same[0];
        let typed = &source[span.start..span.end];
        let (code, message) = match slip {
            Slip::KeywordCase => ("keyword-case", format!("`{typed}` was read as `{right}`: keywords are lower case")),
            Slip::CapitalD => ("capital-d", "`D` was read as `d`: the dice operator is lower case".into()),
            Slip::CurlyQuotes => ("curly-quotes", "curly quotes were read as straight ones".into()),
            Slip::Semicolon => ("semicolon", "`;` was skipped: statements need no separator".into()),
            Slip::DoubledSign => ("doubled-sign", format!("`{typed}` was read as `{right}`")),
            Slip::TypesetSign => ("typeset-sign", format!("`{typed}` was read as `{right}`")),
            Slip::NoOutput => ("no-output", "the expression was read with `output` before it".into()),
        };
        let more = if same.len() > 1 { format!(" ({} places)", same.len()) } else { String::new() };
        Note::new(code, message + &more).at(*span).with_rewrite(right)
    };
    slips.chunk_by(|a, b| a.0 == b.0).map(note).collect()
}
