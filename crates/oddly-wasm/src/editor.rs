//! The editor's text: which language it is in, its rolls, and places in it as JavaScript counts them.

use oddly::Note;
use serde_json::{Value, json};

pub struct Editor<'a> {
    text: &'a str,
    pub is_program: bool,
    /// Each line that holds a roll, and the byte at which it starts.
    lines: Vec<(usize, &'a str)>,
}

/// A program has a statement's keyword, an assignment or a comment where no roll could.
fn looks_like_program(text: &str) -> bool {
    text.lines().any(|line| {
        let code = line.split(['#', '"', '[']).next().unwrap_or_default().trim();
        let mut words =
            code.split(|letter: char| !letter.is_ascii_alphabetic() && letter != '_').filter(|word| !word.is_empty());
        let is_keyword =
            |word: &str| ["output", "function", "loop"].iter().any(|keyword| keyword.eq_ignore_ascii_case(word));
        let assigns = code
            .split_once(':')
            .is_some_and(|(name, _)| name.trim().bytes().all(|letter| letter.is_ascii_uppercase() || letter == b'_'));
        let sets = code == "set" && line.contains('"');
        let is_command = code.starts_with(['/', '!']);
        !is_command
            && (code.starts_with('\\') || assigns || sets || (words.any(is_keyword) && !code.starts_with("let")))
    })
}

impl<'a> Editor<'a> {
    pub fn new(text: &'a str, language: &str) -> Self {
        let is_program = language == "anydice" || (language != "rolls" && looks_like_program(text));
        let starts =
            text.split('\n').scan(0, |start, line| Some((std::mem::replace(start, *start + line.len() + 1), line)));
        let holds_roll = |(_, line): &(usize, &str)| !line.trim().is_empty() && !line.trim().starts_with('#');
        Editor { text, is_program, lines: starts.filter(holds_roll).collect() }
    }

    pub fn rolls(&self) -> Vec<&'a str> {
        self.lines.iter().map(|line| line.1).collect()
    }

    /// A note as in the JSON contract, with `from` and `to` in UTF-16 units of the whole text.
    pub fn remark(&self, note: &Note) -> Value {
        let mut remark: Value = serde_json::from_str(&note.to_json()).unwrap_or_default();
        let line = self.lines.get(remark["roll"].as_u64().unwrap_or(0) as usize).filter(|_| !self.is_program);
        let units =
            |byte: usize| self.text.get(..line.map_or(0, |line| line.0) + byte).map(|text| text.encode_utf16().count());
        if let Some(span) = note.span() {
            (remark["from"], remark["to"]) = (json!(units(span.start)), json!(units(span.end)));
        }
        remark
    }
}
