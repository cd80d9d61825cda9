//! What `serde_json` needs to be told: numbers below the range of `f64`, lists that are made as they are written,
//! and text that is safe in a terminal.

use std::cell::Cell;
use std::io;

use serde::ser::{Error as _, SerializeSeq};
use serde::{Serialize, Serializer};
use serde_json::ser::Formatter;
use serde_json::value::RawValue;

use crate::error::{Error, Result};
use crate::number::{Count, Wide, decimal};

/// Beyond what JSON demands, this escapes the controls that a terminal would act on.
struct Harmless;

impl Formatter for Harmless {
    fn write_string_fragment<W: ?Sized + io::Write>(&mut self, out: &mut W, text: &str) -> io::Result<()> {
        for part in text.split_inclusive(char::is_control) {
            match part.char_indices().next_back().filter(|(_, last)| last.is_control()) {
                Some((at, control)) => write!(out, "{}\\u{:04x}", &part[..at], u32::from(control))?,
                None => out.write_all(part.as_bytes())?,
            }
        }
        Ok(())
    }
}

pub(super) fn write(value: &impl Serialize, out: impl io::Write) -> serde_json::Result<()> {
    value.serialize(&mut serde_json::Serializer::with_formatter(out, Harmless))
}

/// The JSON of a value that cannot fail to be written.
pub(crate) fn text_of(value: &impl Serialize) -> String {
    let mut text = Vec::new();
    write(value, &mut text).ok().and(String::from_utf8(text).ok()).unwrap_or_default()
}

impl Serialize for Wide {
    #[inline]
    fn serialize<S: Serializer>(&self, out: S) -> std::result::Result<S::Ok, S::Error> {
        match self.to_f64() {
            plain if plain.is_normal() || self.is_zero() => out.serialize_f64(plain),
            _ => serde_json::from_str::<&RawValue>(&decimal(*self)).map_err(S::Error::custom)?.serialize(out),
        }
    }
}

/// A count as a string, since most readers would round so long a number.
pub(super) struct Digits(pub Count);

impl Serialize for Digits {
    fn serialize<S: Serializer>(&self, out: S) -> std::result::Result<S::Ok, S::Error> {
        out.collect_str(&self.0)
    }
}

/// Where a list leaves the error that ended it, since `serde_json` keeps only an error's message.
pub(super) type Failure = Cell<Option<Error>>;

/// A list whose items are made as they are written, so that it may be larger than memory.
pub(super) struct List<'a, T> {
    items: Cell<Option<Box<dyn Iterator<Item = Result<T>> + 'a>>>,
    failure: &'a Failure,
}

impl<'a, T> List<'a, T> {
    pub fn new(items: impl Iterator<Item = Result<T>> + 'a, failure: &'a Failure) -> Self {
        List { items: Cell::new(Some(Box::new(items))), failure }
    }
}

impl<T: Serialize> Serialize for List<'_, T> {
    fn serialize<S: Serializer>(&self, out: S) -> std::result::Result<S::Ok, S::Error> {
        let mut list = out.serialize_seq(None)?;
        for item in self.items.take().into_iter().flatten() {
            match item {
                Ok(item) => list.serialize_element(&item)?,
                Err(error) => {
                    self.failure.set(Some(error));
                    return Err(S::Error::custom("the list failed"));
                }
            }
        }
        list.end()
    }
}
