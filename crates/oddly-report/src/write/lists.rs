//! The two formats that programming exercises ask for: `[0.25000,0.50000,0.25000]`, and `2: 2.500000e-01`.

use oddly_core::distribution::View;
use oddly_core::error::{Result, printable};
use oddly_core::meter::Meter;
use oddly_core::number::{Chance, Interval, Need, Wide, scientific};

use super::Sink;
use crate::answer::Answer;
use crate::model::labels::remarks;
use crate::{Layout, Output, Report, Spelling};

/// An `f64` has no more digits than this to show.
const FLOAT_DIGITS: usize = 15;
/// The decimals of each format, unless others are asked for.
const LIST_DIGITS: usize = 5;
const SCIENTIFIC_DIGITS: usize = 6;

/// How the numbers of one of these formats are written.
#[derive(Clone, Copy)]
enum Style {
    Fixed(usize),
    Scientific(usize),
}

impl Style {
    fn need(self) -> Need {
        if matches!(self, Style::Fixed(digits) if digits > FLOAT_DIGITS) { Need::Fraction } else { Need::NEAREST }
    }

    fn number(self, chance: &Chance) -> String {
        match self {
            // As printf rounds.
            Style::Fixed(digits @ ..=FLOAT_DIGITS) => format!("{:.digits$}", chance.to_f64()),
            Style::Fixed(digits) => chance.fixed(1, digits),
            Style::Scientific(digits) => {
                let (digits, power) = scientific(chance.wide(), digits.min(FLOAT_DIGITS + 1));
                format!("{}{digits}e{power:+03}", if chance.is_tiny() { "<" } else { "" })
            }
        }
    }

    /// As in `0.02650 to 0.02910`.
    fn ends(self, Interval { low, high }: Interval) -> String {
        match self {
            Style::Fixed(digits) => format!("{low:.digits$} to {high:.digits$}"),
            Style::Scientific(digits) => format!("{low:.digits$e} to {high:.digits$e}"),
        }
    }

    fn answer(self, answer: &Answer, meter: &Meter) -> Result<String> {
        Ok(match answer {
            Answer::Chance(_, chance) => self.number(&chance.clone().settled(self.need(), meter)?),
            Answer::Percentile(_, outcome) => {
                outcome.as_ref().map_or("null".into(), |outcome| outcome.spelled(Spelling::Double))
            }
        })
    }
}

/// A line for each output, with nothing but its numbers. Comments follow one that is simulated.
pub(super) fn write_lists(report: &Report, layout: &Layout, sink: &mut Sink) -> Result<()> {
    let style = Style::Fixed(layout.digits.unwrap_or(LIST_DIGITS));
    for output in &report.outputs {
        list(output, layout.view, style, sink)?;
        intervals(output, layout.view, style, sink)?;
    }
    Ok(())
}

/// A line for each outcome. The title, the labels of several outputs, and conditions are comments among them.
pub(super) fn write_scientific(report: &Report, layout: &Layout, sink: &mut Sink) -> Result<()> {
    let style = Style::Scientific(layout.digits.unwrap_or(SCIENTIFIC_DIGITS));
    if let Some(title) = report.title() {
        sink.line(&format!("# {}", printable(title)))?;
    }
    for (index, output) in report.outputs.iter().enumerate() {
        if index > 0 || report.title.is_some() {
            sink.line("")?;
        }
        if report.outputs.len() > 1 || report.title.is_some() {
            sink.line(&format!("# {}", printable(&output.label)))?;
        }
        if let Some(given) = output.given.clone() {
            let given = given.settled(style.need(), &sink.meter)?;
            sink.line(&format!("# given: {}", style.number(&given)))?;
        }
        lines(output, layout.view, style, sink)?;
        intervals(output, layout.view, style, sink)?;
    }
    Ok(())
}

fn lines(output: &Output, view: View, style: Style, sink: &mut Sink) -> Result<()> {
    let meter = &sink.meter.fork();
    for answer in &output.answers {
        sink.line(&format!("{} {}: {}", answer.name(), answer.value(), style.answer(answer, meter)?))?;
    }
    for row in output.each_row(view, style.need(), meter) {
        let row = row?;
        sink.line(&format!("{}: {}", outcome_text(output, row.outcome), style.number(&row.chance)))?;
    }
    Ok(())
}

fn outcome_text(output: &Output, outcome: i64) -> String {
    let number = || output.scale().number_of(outcome).spelled(Spelling::Double);
    output.name_of(outcome).map_or_else(number, printable)
}

/// Comments that say how an output was simulated, if it was, and give the interval of each of its numbers.
fn intervals(output: &Output, view: View, style: Style, sink: &mut Sink) -> Result<()> {
    if output.simulation().is_none() {
        return Ok(());
    }
    sink.line(&format!("# {}", remarks(std::slice::from_ref(output))))?;
    let meter = &sink.meter.fork();
    let mut comment = |subject: String, interval: Option<Interval>| {
        interval.map_or(Ok(()), |interval| sink.line(&format!("# {subject}: {}", style.ends(interval))))
    };
    if output.study.is_some() {
        let subjects = output.fields().map_or(vec!["value".into()], <[String]>::to_vec);
        return (0..).zip(subjects).try_for_each(|(place, name)| comment(printable(&name), output.interval(place)));
    }
    for answer in &output.answers {
        if let Answer::Chance(_, chance) = answer {
            comment(answer.heading(), chance.interval())?;
        }
    }
    for row in output.each_row(view, style.need(), meter) {
        let row = row?;
        comment(outcome_text(output, row.outcome), output.as_seen(row.chance).interval())?;
    }
    Ok(())
}

/// A list has no totals in it, so the tails trimmed from a floating table keep their places.
fn list(output: &Output, view: View, style: Style, sink: &mut Sink) -> Result<()> {
    let meter = &sink.meter.fork();
    let mut separator = "[";
    let mut item = |text: &str| sink.push(std::mem::replace(&mut separator, ",")).and_then(|()| sink.push(text));
    if let Some(figure) = output.figure() {
        item(&printable(&figure.spelled(Spelling::Double)))?;
        return sink.line("]");
    }
    output.answers.iter().try_for_each(|answer| item(&style.answer(answer, meter)?))?;

    let table = &output.table;
    let mut shown = table.shown_within(i64::MIN..=i64::MAX);
    let places_between = |end: Option<i64>, shown: Option<i64>| match (end, shown) {
        (Some(end), Some(shown)) if !output.is_named() => end.abs_diff(shown) / table.step().max(1),
        _ => 0,
    };
    // A trimmed total is as good as impossible, so a running chance there is as good as 0 or 1.
    let filler = |is_certain: bool| style.number(&Chance::float(Wide::ZERO, is_certain));
    let low_filler = filler(view == View::AtLeast);
    let high_filler = filler(view == View::AtMost);
    (0..places_between(table.lowest(), shown.clone().next())).try_for_each(|_| item(&low_filler))?;
    output.each_row(view, style.need(), meter).try_for_each(|row| item(&style.number(&row?.chance)))?;
    (0..places_between(table.highest(), shown.next_back())).try_for_each(|_| item(&high_filler))?;
    sink.line(if separator == "[" { "[]" } else { "]" })
}
