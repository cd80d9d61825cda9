//! Undoes what the shell does to a roll typed without quotes.

use std::ffi::OsString;

/// Puts a space before `-3` or `-d4`, so that it is taken for a value and not for an option.
pub fn protect_negatives(word: OsString) -> OsString {
    let negative = |text: &&str| {
        let rest = text.strip_prefix('-').unwrap_or_default();
        rest.strip_prefix(['d', 'D'])
            .unwrap_or(rest)
            .starts_with(|next: char| next.is_ascii_digit() || "(.{%F ".contains(next))
    };
    word.to_str().filter(negative).map(|text| format!(" {text}").into()).unwrap_or(word)
}
