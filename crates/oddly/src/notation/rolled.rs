//! One roll as it fell, and how it is shown.

use std::fmt::{self, Write};

use super::throw::Die;
use crate::error::printable;
use crate::number::{Chance, decimal};
use crate::report::json::text_of as string;

/// A line for people shows this many dice of a term, and this many terms.
const SHOWN: usize = 60;

#[derive(Clone, Debug)]
pub(super) struct Thrown {
    pub term: String,
    pub dice: Vec<Die>,
    pub counts: bool,
}

/// The dice of one roll and what they came to. It prints as one line, in which `(2)` was dropped,
/// `1→5` rerolled, `6!` exploded, `9✓` a success and `1✗` a failure.
#[derive(Clone, Debug)]
pub struct Roll {
    pub(super) text: std::sync::Arc<str>,
    pub(super) terms: Vec<Thrown>,
    pub(super) total: i64,
    /// The named result, or `yes` or `no`.
    pub(super) name: Option<String>,
    pub(super) is_named: bool,
    /// The chance of this total or less; for a name, of that name.
    pub(super) luck: Option<Chance>,
}

impl Die {
    fn marked(&self, counts: bool) -> String {
        let mut text: String = self.earlier.iter().map(|face| format!("{face}→")).collect();
        if !self.parts.is_empty() {
            text += &(self.parts.iter().map(i64::to_string).collect::<Vec<_>>().join("!+") + "=");
        }
        let _ = write!(text, "{}{}", self.face, if self.exploded && self.parts.is_empty() { "!" } else { "" });
        match self.worth {
            _ if self.dropped => format!("({text})"),
            Some(1) if counts => text + "✓",
            Some(-1) if counts => text + "✗",
            Some(worth) if !counts => format!("{text}→{worth}"),
            _ => text,
        }
    }

    fn write_json(&self, json: &mut String) {
        let Die { face, dropped, exploded, .. } = self;
        let value = if self.dropped { 0 } else { self.worth.unwrap_or(self.face) };
        let _ = write!(json, r#"{{"face":{face},"value":{value},"dropped":{dropped},"exploded":{exploded}"#);
        for (opening, numbers) in [(r#","earlier":["#, &self.earlier), (r#"],"parts":["#, &self.parts)] {
            json.push_str(opening);
            separated(json, numbers, |number, json| json.push_str(itoa::Buffer::new().format(*number)));
        }
        json.push_str("]}");
    }
}

/// Writes the items of a list in place, since a roll can have a million.
fn separated<T>(json: &mut String, items: &[T], write: impl Fn(&T, &mut String)) {
    for (index, item) in items.iter().enumerate() {
        json.push_str(if index == 0 { "" } else { "," });
        write(item, json);
    }
}

impl Roll {
    /// The total, with 1 for yes and 0 for no; `None` for a named result.
    pub fn total(&self) -> Option<i64> {
        (!self.is_named).then_some(self.total)
    }

    /// The named result, or `yes` or `no`.
    pub fn name(&self) -> Option<&str> {
        self.name.as_deref()
    }

    /// The percentage of rolls that give this total or less, unless that would take long to find.
    pub fn percentile(&self) -> Option<f64> {
        self.luck.as_ref().filter(|_| self.name.is_none()).map(|luck| 100.0 * luck.to_f64())
    }

    /// One JSON object: `total`, `result`, `percentile`, `chance`, and `terms` with their `dice`.
    pub fn to_json(&self) -> String {
        let null = |text: Option<String>| text.unwrap_or("null".into());
        let chance = self.luck.as_ref().filter(|_| self.name.is_some()).map(|luck| decimal(luck.wide()).to_string());
        let mut json = format!(
            r#"{{"total":{},"result":{},"percentile":{},"chance":{},"terms":["#,
            null(self.total().map(|total| total.to_string())),
            null(self.name.as_ref().map(string)),
            null(self.percentile().map(|percent| format!("{percent:?}"))),
            null(chance),
        );
        separated(&mut json, &self.terms, |term, json| {
            let _ = write!(json, r#"{{"term":{},"dice":["#, string(&term.term));
            separated(json, &term.dice, Die::write_json);
            json.push_str("]}");
        });
        json + "]}"
    }
}

impl fmt::Display for Roll {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let more = |all: usize| if all > SHOWN { format!(" … {} more", all - SHOWN) } else { String::new() };
        write!(f, "{}: ", printable(self.text.trim()))?;
        for term in self.terms.iter().take(SHOWN) {
            let dice: Vec<_> = term.dice.iter().take(SHOWN).map(|die| die.marked(term.counts)).collect();
            let name = if self.terms.len() > 1 { printable(&term.term) + " " } else { String::new() };
            write!(f, "{name}[{}{}] ", dice.join(", "), more(term.dice.len()))?;
        }
        if self.terms.len() > SHOWN {
            write!(f, "{} ", more(self.terms.len()).trim_start())?;
        }
        match (&self.name, &self.luck) {
            (Some(name), Some(luck)) => write!(f, "= {} (a {} chance)", printable(name), luck.percent(1)),
            (Some(name), None) => write!(f, "= {}", printable(name)),
            (None, Some(luck)) => write!(f, "= {} (percentile: {} roll this or less)", self.total, luck.percent(1)),
            (None, None) => write!(f, "= {}", self.total),
        }
    }
}
