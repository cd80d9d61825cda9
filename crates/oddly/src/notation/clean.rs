//! Turns text as people paste it into plain lower-case letters that remember where they were typed.

use crate::error::Span;

#[derive(Clone, Copy)]
pub(super) struct Letter {
    pub plain: char,
    pub span: Span,
}

/// `≠` stays a letter of its own, because `!=` after dice can also mean an explosion.
pub(super) const NOT_EQUAL: char = '≠';

pub(super) fn clean(text: &str) -> Vec<Letter> {
    let mut letters = Vec::with_capacity(text.len());
    for (start, typed) in text.char_indices() {
        let span = Span::new(start, start + typed.len_utf8());
        let mut push = |plain: char| letters.push(Letter { plain: plain.to_ascii_lowercase(), span });
        match typed {
            '\u{ff01}'..='\u{ff5e}' => push((typed as u32 - 0xfee0) as u8 as char),
            '\u{200b}'..='\u{200f}' | '\u{2060}' | '\u{feff}' | '\u{ad}' => {}
            '−' | '–' | '—' => push('-'),
            '×' | '·' => push('*'),
            '÷' => push('/'),
            '“' | '”' | '„' => push('"'),
            '≥' => ">=".chars().for_each(push),
            '≤' => "<=".chars().for_each(push),
            '\n' => push('\n'),
            _ if typed.is_whitespace() => push(' '),
            _ => push(typed),
        }
    }
    letters
}
