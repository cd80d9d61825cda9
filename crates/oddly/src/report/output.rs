//! One labelled result.

use crate::distribution::{Distribution, Event, FarTails, Moments, Share};
use crate::error::{Error, Result};
use crate::meter::Meter;
use crate::number::Chance;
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
}

#[derive(Clone, Debug)]
pub(super) enum Answer {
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
}

/// One labelled result of a [`Report`](super::Report).
#[derive(Clone, Debug)]
pub struct Output {
    pub(super) label: String,
    pub(super) meaning: Meaning,
    pub(super) exact: bool,
    /// Empty if there are answers instead.
    pub(super) table: Distribution,
    pub(super) ends: Option<(i64, i64)>,
    pub(super) moments: Option<Moments>,
    pub(super) answers: Vec<Answer>,
    /// The roll respelled without ambiguity.
    pub(crate) spelled: Option<String>,
    /// The roll's own label, and the values that a sweep gave its names.
    pub(crate) sweep: Option<(String, Vec<(String, i64)>)>,
    pub(crate) explosion: Option<Explosion>,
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
        let (table, answers) = (Distribution::empty(), Vec::new());
        Output {
            label,
            meaning,
            exact: false,
            table,
            ends: None,
            moments: None,
            answers,
            spelled: None,
            sweep: None,
            explosion: None,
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
        if !matches!(output.meaning, Meaning::Names(_)) {
            (output.ends, output.moments) = (table.lowest().zip(table.highest()), table.moments(meter)?);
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
        if questions.is_empty() || sum.would_be_exact(meter) {
            return Output::of_table(label, sum.table(meter)?, Meaning::Number, questions, meter);
        }
        let percentile = |share| sum.far_outcome_at_share(share, meter).map(Some);
        Ok(Output {
            ends: Some((sum.lowest(), sum.highest())),
            moments: Some(sum.moments(meter)?),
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

    pub(super) fn name_of(&self, outcome: i64) -> Option<&str> {
        self.names()?.get(outcome as usize).map(String::as_str)
    }

    pub(super) fn median(&self, meter: &Meter) -> Result<Option<i64>> {
        if self.ends.is_none() { Ok(None) } else { self.table.outcome_at_share(Share::HALF, meter) }
    }

    /// The chance of yes, for a yes-or-no question.
    pub(super) fn yes(&self, meter: &Meter) -> Result<Option<Chance>> {
        (self.meaning == Meaning::YesNo).then(|| self.table.chance_within(1..=1, meter)).transpose()
    }
}
