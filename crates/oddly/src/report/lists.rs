//! The two formats that programming exercises ask for.

use super::output::Answer;
use super::rows::{Row, each_row};
use super::sink::Sink;
use super::{Format, Layout, Output, View};
use crate::distribution::convolve::Shape;
use crate::error::{Result, printable};
use crate::number::{Chance, scientific};

fn number(chance: &Chance, layout: &Layout) -> String {
    if layout.format == Format::List {
        // As printf rounds, for as many digits as an f64 has.
        return match layout.digits.unwrap_or(5) {
            digits @ ..=15 => format!("{:.digits$}", chance.to_f64()),
            digits => chance.fixed(1, digits),
        };
    }
    let (digits, power) = scientific(chance.wide(), layout.digits.unwrap_or(6).min(16));
    format!("{}{digits}e{power:+03}", if chance.is_tiny() { "<" } else { "" })
}

pub(super) fn write(outputs: &[Output], layout: &Layout, sink: &mut Sink) -> Result<()> {
    for (i, output) in outputs.iter().enumerate() {
        if layout.format == Format::List {
            list(output, layout, sink)?;
            continue;
        }
        if outputs.len() > 1 {
            sink.line(&format!("{}# {}", if i == 0 { "" } else { "\n" }, printable(&output.label)))?;
        }
        for answer in &output.answers {
            let (question, value) = answer.question();
            sink.line(&format!("{question} {value}: {}", answered(answer, layout)))?;
        }
        each_row(output, layout.view, &sink.meter.fork(), |row, chance| {
            sink.line(&format!("{}: {}", printable(&row.label()), number(&chance, layout)))
        })?;
    }
    Ok(())
}

fn answered(answer: &Answer, layout: &Layout) -> String {
    match answer {
        Answer::Chance(_, chance) => number(chance, layout),
        Answer::Percentile(_, outcome) => outcome.map_or("null".into(), |outcome| outcome.to_string()),
    }
}

/// A list has no totals in it, so the tails trimmed from a floating table keep their places.
fn list(output: &Output, layout: &Layout, sink: &mut Sink) -> Result<()> {
    let (table, meter) = (&output.table, sink.meter.fork());
    let mut separator = "[";
    let mut item = |text: &str| sink.push(std::mem::replace(&mut separator, ",")).and_then(|()| sink.push(text));
    output.answers.iter().try_for_each(|answer| item(&answered(answer, layout)))?;
    let step = Shape::of_die(table, false).step.max(1);
    let filler = |view| number(&Chance::float(crate::number::Wide::ZERO, layout.view == view), layout);
    let trimmed_ends = output.ends.filter(|_| table.is_trimmed());
    let (mut before, mut last) = (trimmed_ends.map(|ends| ends.0), 0);
    each_row(output, layout.view, &meter, |row, chance| {
        if let Row::Outcomes(outcome, _) = row {
            let missing = before.take().map_or(0, |lowest| outcome.abs_diff(lowest) / step);
            std::iter::repeat_n(&filler(View::AtLeast), missing as usize).try_for_each(|text| item(text))?;
            last = outcome;
        }
        item(&number(&chance, layout))
    })?;
    let missing = trimmed_ends.map_or(0, |ends| ends.1.abs_diff(last) / step);
    std::iter::repeat_n(&filler(View::AtMost), missing as usize).try_for_each(|text| item(text))?;
    sink.line(if separator == "[" { "[]" } else { "]" })
}
