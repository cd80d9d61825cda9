//! Results that are several values from one roll.
//!
//! `let p = 5d10; {hits: count(p >= 8), ones: count(p == 1)}` has the fields `hits` and `ones`. Each pair of values
//! that can occur is one record, and the output's table gives the chance of each record.

use std::fmt;

use serde::Serialize;

/// What one field of a record holds.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(untagged)]
#[non_exhaustive]
pub enum FieldValue {
    /// A number, such as a count of hits.
    Number(i64),
    /// A named result, such as `hit`.
    Name(String),
}

impl fmt::Display for FieldValue {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            FieldValue::Number(number) => number.fmt(out),
            FieldValue::Name(name) => name.fmt(out),
        }
    }
}

/// The records that an output can give. Outcome `i` of its table stands for `rows[i]`.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Records {
    /// The names of the fields, in the order first written.
    pub fields: Vec<String>,
    /// In ascending order, each with one value for each field.
    pub rows: Vec<Vec<FieldValue>>,
}

impl Records {
    /// The record as one name, such as `hits 2, ones 1`.
    pub fn name_of(&self, values: &[FieldValue]) -> String {
        if self.fields.is_empty() {
            return "blank".into();
        }
        let parts = self.fields.iter().zip(values).map(|(field, value)| format!("{field} {value}"));
        parts.collect::<Vec<_>>().join(", ")
    }
}
