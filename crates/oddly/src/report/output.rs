//! One labelled result.

use std::sync::Arc;

use super::records::Records;
use crate::distribution::{Distribution, EachRow, Event, FarTails, Moments, Share, View};
use crate::error::{Error, Result};
use crate::meter::Meter;
use crate::number::{Chance, Need};
use crate::options::Question;
use crate::sum::Sum;

/// What the outcomes of a result stand for.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Meaning {
    Number,
    /// 1 for yes, 0 for no.
    YesNo,
    /// Each outcome is an index into these.
    Names(Vec<String>),
    /// Each outcome is an index into the rows of these.
    Records(Arc<Records>),
}

#[derive(Clone, Debug)]
pub(crate) enum Answer {
    Chance(Event, Chance),
    Percentile(f64, Option<i64>),
}

impl Answer {
    /// The question's name in JSON and CSV, and its value.
    pub fn question(&self) -> (&'static str, String) {
        match self {
            Answer::Chance(Event::Exactly(value), _) => ("exactly", value.to_string()),
            Answer::Chance(Event::AtLeast(value), _) => ("at-least", value.to_string()),
            Answer::Chance(Event::AtMost(value), _) => ("at-most", value.to_string()),
            Answer::Percentile(percent, _) => ("percentile", percent.to_string()),
        }
    }
}

/// How far exploding dice were followed.
#[derive(Clone, Debug)]
pub(crate) struct Explosion {
    pub depth: u32,
    /// The chance that any chain was cut short.
    pub cut_short: f64,
    /// Whether `cut_short` is only an upper bound on that chance.
    pub is_bound: bool,
}

/// What is known of an output that has numbers for outcomes.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Statistics {
    pub lowest: i64,
    pub highest: i64,
    pub moments: Moments,
}

/// The place of an output in a sweep such as `ac=10..20`.
#[derive(Clone, Debug)]
pub(crate) struct Sweep {
    /// The label of the roll itself.
    pub roll: String,
    /// Each name that the roll uses, and its value in this output.
    pub values: Vec<(String, i64)>,
}

impl Sweep {
    /// As in `ac=15, bonus=2`.
    pub fn values_text(&self) -> String {
        self.values.iter().map(|(name, value)| format!("{name}={value}")).collect::<Vec<_>>().join(", ")
    }
}

/// One labelled result of a [`Report`](super::Report).
#[derive(Clone, Debug)]
pub struct Output {
    pub(super) label: String,
    pub(super) meaning: Meaning,
    pub(super) exact: bool,
    /// Empty if there are answers instead.
    pub(super) table: Distribution,
    /// Named results have none, and nor has an empty table.
    pub(super) statistics: Option<Statistics>,
    pub(super) answers: Vec<Answer>,
    /// The roll respelled without ambiguity.
    pub(crate) spelled: Option<String>,
    pub(crate) sweep: Option<Sweep>,
    pub(crate) explosion: Option<Explosion>,
    /// The chance that the condition after `given` holds. The table has the odds within it.
    pub(crate) given: Option<Chance>,
}

fn answers(
    questions: &[Question],
    chance: impl Fn(Event) -> Result<Chance>,
    percentile: impl Fn(Share) -> Result<Option<i64>>,
) -> Result<Vec<Answer>> {
    let answer = |question: &Question| {
        let event = match *question {
            Question::Exactly(value) => Event::Exactly(value),
            Question::AtLeast(value) => Event::AtLeast(value),
            Question::AtMost(value) => Event::AtMost(value),
            Question::Percentile(percent) => return Ok(Answer::Percentile(percent, percentile(Share::new(percent)?)?)),
        };
        Ok(Answer::Chance(event, chance(event)?))
    };
    questions.iter().map(answer).collect()
}

impl Output {
    fn bare(label: String, meaning: Meaning) -> Output {
        Output {
            label,
            meaning,
            exact: false,
            table: Distribution::empty(),
            statistics: None,
            answers: Vec::new(),
            spelled: None,
            sweep: None,
            explosion: None,
            given: None,
        }
    }

    pub(crate) fn of_table(
        label: String,
        table: Distribution,
        meaning: Meaning,
        questions: &[Question],
        meter: &Meter,
    ) -> Result<Output> {
        let table = table.settled(meter)?;
        let mut output = Output { exact: table.is_exact(), ..Output::bare(label, meaning) };
        if !matches!(output.meaning, Meaning::Names(_) | Meaning::Records(_)) {
            let ends = table.lowest().zip(table.highest());
            let statistics = ends.zip(table.moments(meter)?);
            output.statistics = statistics.map(|((lowest, highest), moments)| Statistics { lowest, highest, moments });
        } else if !questions.is_empty() {
            let error = Error::call("bad-option", "a question needs numbers, and this roll gives named results");
            return Err(error.with_hint("leave the question out to see the chance of each name"));
        }
        output.answers =
            answers(questions, |event| table.chance(event, meter), |at| table.outcome_at_share(at, meter))?;
        if questions.is_empty() {
            output.table = table;
        }
        Ok(output)
    }

    /// Questions about a floating sum are answered without its table.
    pub(crate) fn of_sum(label: String, sum: &Sum, questions: &[Question], meter: &Meter) -> Result<Output> {
        let table = if questions.is_empty() { Some(sum.distribution(meter)?) } else { sum.for_questions(meter)? };
        if let Some(table) = table {
            return Output::of_table(label, table, Meaning::Number, questions, meter);
        }
        let percentile = |share| sum.far_outcome_at_share(share, meter).map(Some);
        Ok(Output {
            statistics: Some(Statistics { lowest: sum.lowest(), highest: sum.highest(), moments: sum.moments(meter)? }),
            answers: answers(questions, |event| sum.far_chance(event, meter), percentile)?,
            ..Output::bare(label, Meaning::Number)
        })
    }

    /// The roll as typed, or the name that a program gave it.
    pub fn label(&self) -> &str {
        &self.label
    }

    /// The table, unless questions were asked in its place.
    pub fn distribution(&self) -> Option<&Distribution> {
        self.answers.is_empty().then_some(&self.table)
    }

    /// For named results such as `win`, `tie` and `lose`, the names. Each outcome is an index into them.
    pub fn names(&self) -> Option<&[String]> {
        match &self.meaning {
            Meaning::Names(names) => Some(names),
            _ => None,
        }
    }

    /// Whether the roll is a yes-or-no question, whose outcomes are 1 for yes and 0 for no.
    pub fn is_yes_or_no(&self) -> bool {
        self.meaning == Meaning::YesNo
    }

    pub(super) fn records(&self) -> Option<&Records> {
        match &self.meaning {
            Meaning::Records(records) => Some(records),
            _ => None,
        }
    }

    pub(super) fn name_of(&self, outcome: i64) -> Option<&str> {
        self.names()?.get(outcome as usize).map(String::as_str)
    }

    pub(super) fn median(&self, meter: &Meter) -> Result<Option<i64>> {
        if self.statistics.is_none() { Ok(None) } else { self.table.outcome_at_share(Share::HALF, meter) }
    }

    /// The values that a sweep gave the roll's names.
    pub(super) fn set_values(&self) -> &[(String, i64)] {
        self.sweep.as_ref().map_or(&[], |sweep| &sweep.values)
    }

    /// Each row of its own. Names have no order, so they have no running chances.
    pub(super) fn each_row<'a>(&'a self, view: View, need: Need, meter: &'a Meter) -> EachRow<'a> {
        self.table.each_row(if self.names().is_some() { View::Normal } else { view }, need, meter)
    }

    /// `None` unless this is one of its named results.
    pub(super) fn chance_of_name(&self, name: &str, need: Need, meter: &Meter) -> Result<Option<Chance>> {
        let Some(index) = self.names().and_then(|names| names.iter().position(|known| known == name)) else {
            return Ok(None);
        };
        self.table.chance_within(index as i64..=index as i64, meter)?.settled(need, meter).map(Some)
    }

    /// The chance of yes, for a yes-or-no question.
    pub(super) fn yes(&self, meter: &Meter) -> Result<Option<Chance>> {
        (self.meaning == Meaning::YesNo).then(|| self.table.chance_within(1..=1, meter)).transpose()
    }
}
