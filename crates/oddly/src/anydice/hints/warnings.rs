//! The notes for results that may not be what the author expects, or what anydice.com shows.
//!
//! `loop N over {1..3} { output d6 <= {1, N} }` raises the same warning three times, and gets one note.

use std::collections::BTreeSet;

use super::and_other_places;
use crate::error::{Note, Span};
use crate::limits::MAX_CALL_DEPTH;

/// The hint about depth asks for twice the depth in force, and for at least this.
const LEAST_SUGGESTED_DEPTH: usize = 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::anydice) enum Warning {
    ParameterLeak,
    DieAtMostSequence,
    PhantomWeight,
    EmptyDie,
    ZeroPower,
    DepthLimit,
}

/// The warnings of one run of a program.
#[derive(Default)]
pub(in crate::anydice) struct Warnings {
    places: BTreeSet<(Span, Warning)>,
    /// The greatest function depth that has proved too small.
    pub short_depth: usize,
}

impl Warnings {
    pub fn add(&mut self, warning: Warning, span: Span) {
        self.places.insert((span, warning));
    }

    pub fn is_empty(&self) -> bool {
        self.places.is_empty()
    }

    pub fn has(&self, warning: Warning, span: Span) -> bool {
        self.places.contains(&(span, warning))
    }

    pub fn absorb(&mut self, other: Warnings) {
        self.places.extend(other.places);
        self.short_depth = self.short_depth.max(other.short_depth);
    }

    /// One note for each kind of warning, at the first of its places.
    pub fn notes(&self) -> Vec<Note> {
        let mut said = Vec::new();
        let mut notes = Vec::new();
        for &(span, warning) in &self.places {
            if !said.contains(&warning) {
                said.push(warning);
                notes.push(self.note(warning).at(span));
            }
        }
        notes
    }

    fn note(&self, warning: Warning) -> Note {
        let places = self.places.iter().filter(|(_, other)| *other == warning).count();
        let differs = |code, why: &str| {
            Note::new(code, format!("anydice.com may show a different result: {why}{}", and_other_places(places)))
        };
        match warning {
            Warning::ParameterLeak => differs(
                "parameter-leak",
                "this parameter is changed, and AnyDice lets the change leak into later rolls",
            )
            .with_hint("copy it to a new variable first, and both agree"),
            Warning::DieAtMostSequence => {
                differs("die-at-most-sequence", "AnyDice computes die <= sequence as die > sequence")
                    .with_hint("add 0 to the sequence, and both agree")
            }
            Warning::PhantomWeight => differs(
                "phantom-weight",
                "some rolls give an empty die here, and AnyDice loses their share of the total",
            )
            .with_hint("oddly scales the rest up to 100%"),
            Warning::EmptyDie => {
                let why = "the empty die counts as 0 here, and AnyDice passes the other side through unchanged";
                differs("empty-die-operand", why).with_hint("give the function a result in every case")
            }
            Warning::ZeroPower => {
                differs("zero-power", "0 to a negative power is 0 here, and AnyDice gives an error or a huge number")
                    .with_hint("keep the base from 0")
            }
            Warning::DepthLimit => self.depth_note(),
        }
    }

    fn depth_note(&self) -> Note {
        let deeper = (2 * self.short_depth).clamp(LEAST_SUGGESTED_DEPTH, MAX_CALL_DEPTH);
        Note::new("depth-limit", "calls went past the maximum function depth, so the results were cut short")
            .with_hint(format!("raise it with set \"maximum function depth\" to {deeper}"))
    }
}
