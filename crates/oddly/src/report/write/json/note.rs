//! Errors and notes in JSON. Their spans count characters.

use std::ops::Range;

use serde::Serialize;

use super::text_of;
use crate::error::Note;

#[derive(Serialize)]
pub(super) struct NoteJson<'a> {
    code: &'a str,
    message: &'a str,
    span: Option<[usize; 2]>,
    hint: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    roll: Option<usize>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    rewrites: &'a [String],
    #[serde(skip_serializing_if = "Vec::is_empty")]
    calls: Vec<CallJson<'a>>,
}

#[derive(Serialize)]
struct CallJson<'a> {
    call: &'a str,
    span: [usize; 2],
}

impl<'a> NoteJson<'a> {
    pub fn of(note: &'a Note) -> Self {
        let in_characters = |bytes: Range<usize>| {
            let characters = note.characters(bytes);
            [characters.start, characters.end]
        };
        NoteJson {
            code: note.code(),
            message: note.message(),
            span: note.span().map(in_characters),
            hint: note.hint(),
            roll: note.roll(),
            rewrites: note.rewrites(),
            calls: note.calls().map(|(call, span)| CallJson { call, span: in_characters(span) }).collect(),
        }
    }
}

impl Note {
    /// The note as a JSON object, as a report writes it.
    pub fn to_json(&self) -> String {
        text_of(&NoteJson::of(self))
    }
}
