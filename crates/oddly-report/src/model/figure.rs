//! One number that sums an output up: the mean of `2d6`, the chance that `d20 >= 15`, or the chance of `win`.

use oddly_core::error::{Result, printable};
use oddly_core::meter::Meter;
use oddly_core::number::{Chance, Count, Interval, Need};

use super::amount::Amount;
use super::rows::possible_names;
use crate::Output;
use crate::answer::Answer;
use crate::number::Number;
use crate::unbounded::NOT_FINITE;

/// However small a fractional result is, the larger of its mean and its deviation is shown to so many digits, and the
/// deviation to one fewer.
const FEWEST_DIGITS: f64 = 3.0;

/// A mean or a deviation.
#[derive(Clone, Copy)]
pub(super) struct Moment {
    /// The error is the words that say it has no finite value.
    pub value: std::result::Result<f64, &'static str>,
    /// The decimals that it needs, unless some number of them was asked for.
    pub fewest_places: usize,
    pub is_percent: bool,
    pub interval: Option<Interval>,
}

impl Output {
    /// The mean and the deviation. Those of `d6 / 1000` would be 0.00 with the decimals that suit whole numbers.
    pub(super) fn mean_and_deviation(&self) -> Option<[Moment; 2]> {
        self.statistics.as_ref()?;
        let values = [self.mean().ok_or(NOT_FINITE[0]), self.deviation().ok_or(NOT_FINITE[1])];
        let factor = if self.is_percent { 100.0 } else { 1.0 };
        let [mean, deviation] = values.map(|value| factor * value.unwrap_or(0.0));
        let places_for =
            |size: f64, digits: f64| if size > 0.0 { (digits - 1.0 - size.log10().floor()) as usize } else { 0 };
        let needed =
            places_for(mean.abs().max(deviation), FEWEST_DIGITS).max(places_for(deviation, FEWEST_DIGITS - 1.0));
        let fewest_places = if self.scale().is_whole() { 0 } else { needed };
        Some([0, 1].map(|place| Moment {
            value: values[place],
            fewest_places,
            is_percent: self.is_percent,
            interval: self.interval(place),
        }))
    }
}

#[derive(Clone)]
pub(super) enum Figure {
    Mean(Moment),
    Chance(Chance),
    /// `None` for an end that has no limit.
    Total(Option<Number>),
    /// All there is to an output that rolls no dice.
    Amount(Amount),
}

impl Figure {
    /// One of an output's answers. None for the percentile of an empty table.
    pub fn of_answer(answer: &Answer, output: &Output) -> Option<Figure> {
        match answer {
            Answer::Chance(_, chance) => Some(Figure::Chance(chance.clone())),
            Answer::Percentile(_, total) => output.statistics.is_some().then(|| Figure::Total(total.clone())),
        }
    }

    pub fn interval(&self) -> Option<Interval> {
        match self {
            Figure::Mean(mean) => mean.interval,
            Figure::Chance(chance) => chance.interval(),
            Figure::Total(_) => None,
            Figure::Amount(amount) => amount.interval,
        }
    }

    /// The number to draw, if it is finite.
    pub fn value(&self, need: Need, meter: &Meter) -> Result<Option<f64>> {
        Ok(match self {
            Figure::Mean(mean) => mean.value.ok(),
            Figure::Chance(chance) => Some(chance.clone().settled(need, meter)?.to_f64()),
            Figure::Total(total) => total.as_ref().map(Number::to_f64),
            Figure::Amount(amount) => {
                amount.value.number().map(|number| number.to_f64()).filter(|value| value.is_finite())
            }
        })
    }
}

/// Which figure to take from an output.
#[derive(Clone)]
pub(super) enum Measure<'a> {
    /// The mean, which for a yes-or-no question is the chance of yes, and for an output that rolls no dice is its value.
    Mean,
    /// The chance of a named result.
    Name(&'a str),
    /// The answer to one of the questions.
    Answer { index: usize, heading: String },
    /// The chance of the output's condition.
    Given,
}

impl<'a> Measure<'a> {
    /// The measures that sum these outputs up. [`Measure::Given`] is not among them, as it is no result.
    pub fn all_of(outputs: &[&'a Output]) -> Vec<Measure<'a>> {
        if let Some(asked) = outputs.first().filter(|output| !output.answers.is_empty()) {
            let measure = |(index, answer): (usize, &Answer)| Measure::Answer { index, heading: answer.heading() };
            return asked.answers.iter().enumerate().map(measure).collect();
        }
        if outputs.iter().all(|output| output.study.is_some()) {
            return vec![Measure::Mean];
        }
        let mean = outputs.iter().any(|output| !output.is_named()).then_some(Measure::Mean);
        mean.into_iter().chain(possible_names(outputs.iter().copied()).into_iter().map(Measure::Name)).collect()
    }

    /// What tells it from the other measures of a roll. The mean needs nothing.
    pub fn name(&self) -> Option<String> {
        match self {
            Measure::Mean => None,
            Measure::Name(name) => Some(printable(name)),
            Measure::Answer { heading, .. } => Some(heading.clone()),
            Measure::Given => Some("given".into()),
        }
    }

    /// None if the output has no such figure, as a named result has no mean.
    pub fn of(&self, output: &Output, need: Need, meter: &Meter) -> Result<Option<Figure>> {
        Ok(match self {
            Measure::Mean if output.study.is_some() => output.amount().map(Figure::Amount),
            Measure::Mean if output.is_yes_or_no() => output.yes(meter)?.map(|yes| Figure::Chance(output.as_seen(yes))),
            Measure::Mean => output.mean_and_deviation().map(|[mean, _]| Figure::Mean(mean)),
            Measure::Name(_) if !output.is_named() => None,
            Measure::Name(name) => {
                let never = || Chance::exact(Count::ZERO, Count::ONE);
                Some(Figure::Chance(output.as_seen(output.chance_of_name(name, need, meter)?.unwrap_or_else(never))))
            }
            Measure::Answer { index, .. } => {
                output.answers.get(*index).and_then(|answer| Figure::of_answer(answer, output))
            }
            Measure::Given => output.given.clone().map(Figure::Chance),
        })
    }
}

/// What the figures that sum up these outputs are, in a word or three.
pub(super) fn caption<'a>(mut outputs: impl Iterator<Item = &'a Output> + Clone) -> &'static str {
    if outputs.clone().any(|output| !output.answers.is_empty()) {
        "answers"
    } else if outputs.clone().all(|output| output.study.is_some()) {
        "value"
    } else if outputs.clone().all(Output::has_totals) {
        "mean"
    } else if outputs.any(Output::has_totals) {
        "mean, or chance"
    } else {
        "chance"
    }
}

/// Whether the figures that sum up these outputs are all shown as percents.
pub(super) fn are_percents<'a>(mut outputs: impl Iterator<Item = &'a Output>) -> bool {
    outputs.all(|output| output.is_percent || !output.has_totals())
}
