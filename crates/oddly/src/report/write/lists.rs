//! The two formats that programming exercises ask for: `[0.25000,0.50000,0.25000]`, and `2: 2.500000e-01`.

use super::Sink;
use crate::distribution::View;
use crate::error::{Result, printable};
use crate::meter::Meter;
use crate::number::{Chance, Need, Wide, scientific};
use crate::report::output::Answer;
use crate::report::{Format, Layout, Output};

/// An `f64` has no more digits than this to show.
const FLOAT_DIGITS: usize = 15;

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

    fn answer(self, answer: &Answer, meter: &Meter) -> Result<String> {
        Ok(match answer {
            Answer::Chance(_, chance) => self.number(&chance.clone().settled(self.need(), meter)?),
            Answer::Percentile(_, outcome) => outcome.map_or("null".into(), |outcome| outcome.to_string()),
        })
    }
}

pub(super) fn write(outputs: &[Output], layout: &Layout, sink: &mut Sink) -> Result<()> {
    if layout.format == Format::List {
        let style = Style::Fixed(layout.digits.unwrap_or(5));
        return outputs.iter().try_for_each(|output| list(output, layout.view, style, sink));
    }
    for (index, output) in outputs.iter().enumerate() {
        if outputs.len() > 1 {
            sink.line(&format!("{}# {}", if index == 0 { "" } else { "\n" }, printable(&output.label)))?;
        }
        lines(output, layout.view, Style::Scientific(layout.digits.unwrap_or(6)), sink)?;
    }
    Ok(())
}

fn lines(output: &Output, view: View, style: Style, sink: &mut Sink) -> Result<()> {
    let meter = &sink.meter.fork();
    for answer in &output.answers {
        let (question, value) = answer.question();
        sink.line(&format!("{question} {value}: {}", style.answer(answer, meter)?))?;
    }
    for row in output.each_row(view, style.need(), meter) {
        let row = row?;
        let outcome = output.name_of(row.outcome).map_or_else(|| row.outcome.to_string(), printable);
        sink.line(&format!("{outcome}: {}", style.number(&row.chance)))?;
    }
    Ok(())
}

/// A list has no totals in it, so the tails trimmed from a floating table keep their places.
fn list(output: &Output, view: View, style: Style, sink: &mut Sink) -> Result<()> {
    let meter = &sink.meter.fork();
    let mut separator = "[";
    let mut item = |text: &str| sink.push(std::mem::replace(&mut separator, ",")).and_then(|()| sink.push(text));
    output.answers.iter().try_for_each(|answer| item(&style.answer(answer, meter)?))?;

    let table = &output.table;
    let mut shown = table.shown_within(i64::MIN..=i64::MAX);
    let missing = |end: Option<i64>, shown: Option<i64>| match end.zip(shown).filter(|_| output.names().is_none()) {
        Some((end, shown)) => end.abs_diff(shown) / table.step().max(1),
        None => 0,
    };
    let filler = |certain_in: View| style.number(&Chance::float(Wide::ZERO, view == certain_in));
    let [low_filler, high_filler] = [View::AtLeast, View::AtMost].map(filler);
    (0..missing(table.lowest(), shown.clone().next())).try_for_each(|_| item(&low_filler))?;
    output.each_row(view, style.need(), meter).try_for_each(|row| item(&style.number(&row?.chance)))?;
    (0..missing(table.highest(), shown.next_back())).try_for_each(|_| item(&high_filler))?;
    sink.line(if separator == "[" { "[]" } else { "]" })
}
