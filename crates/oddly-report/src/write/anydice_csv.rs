//! The layout of AnyDice's export: blocks of percentages, each followed by a blank line.
//!
//! The block of `d2` reads `"d2",1.5,0.5,1,2`, `#,%`, `1,50` and `2,50`. A sheet's title is a block of one line.
//! So is the word on a simulation, whose chances and means are followed by the two ends of their intervals.

use oddly_core::error::{Code, Error, Result, printable};
use oddly_core::number::{Chance, Interval, Need, Wide, scientific};

use super::Sink;
use super::csv::quoted;
use crate::model::labels::{is_any_simulated, remarks};
use crate::model::{Column, every_row, fields_apart};
use crate::unbounded::limit_text;
use crate::{Layout, Output, Report, Spelling};

/// The decimals after the first digit of a number.
const DECIMALS: usize = 13;
/// A number with a lower power of ten is written with an exponent.
const LOWEST_PLAIN_POWER: i64 = -6;

/// Fourteen significant digits in their shortest form.
fn short(size: Wide, negative: bool) -> String {
    let (digits, power) = scientific(size, DECIMALS);
    let sign = if negative { "-" } else { "" };
    match format!("{digits}e{power}").parse::<f64>() {
        Ok(rounded) if power >= LOWEST_PLAIN_POWER => format!("{sign}{rounded}"),
        _ => format!("{sign}{}e{power}", digits.trim_end_matches('0').trim_end_matches('.')),
    }
}

fn number(number: f64) -> String {
    short(Wide::new(number.abs()), number < 0.0)
}

/// The further fields for an interval, in a unit of which so many make 1.
fn ends(interval: Option<Interval>, unit: f64) -> String {
    interval.into_iter().flat_map(<[f64; 2]>::from).map(|end| format!(",{}", number(unit * end))).collect()
}

fn percent(chance: &Chance) -> String {
    short(chance.wide() * Wide::new(100.0), false) + &ends(chance.interval(), 100.0)
}

/// The further headings, if any output has intervals.
fn headings_of_ends(outputs: &[Output]) -> &'static str {
    if is_any_simulated(outputs) { ",low,high" } else { "" }
}

/// The mean, the deviation, the lowest and the highest.
fn statistics(output: &Output) -> Option<[String; 4]> {
    let [lowest, highest] = output.statistics.as_ref()?.limits().map(|limit| limit_text(limit, Spelling::Double));
    let [mean, deviation] = output.moment_texts(number);
    Some([mean, deviation, lowest, highest])
}

pub(super) fn write(report: &Report, layout: &Layout, sink: &mut Sink) -> Result<()> {
    let apart = layout.summary.then(|| fields_apart(report.outputs(), &sink.meter)).transpose()?;
    let outputs = apart.as_ref().map_or(report.outputs(), |apart| &apart.outputs);
    if let Some(output) = outputs.iter().find(|output| !output.scale().is_whole()) {
        let message =
            format!("AnyDice's layout holds only whole numbers, and `{}` gives others", printable(&output.label));
        return Err(Error::call(Code::NotWhole, message).with_hint("round them with floor, ceil or round, or use csv"));
    }
    if let Some(title) = report.title() {
        sink.line(&format!("{}\n", quoted(title)))?;
    }
    if is_any_simulated(outputs) {
        sink.line(&format!("{}\n", quoted(&remarks(outputs))))?;
    }
    if layout.summary {
        summary(outputs, sink)
    } else if layout.transpose {
        by_outcome(outputs, layout, sink)
    } else {
        by_output(outputs, layout, sink)
    }
}

fn by_output(outputs: &[Output], layout: &Layout, sink: &mut Sink) -> Result<()> {
    let meter = &sink.meter.fork();
    for output in outputs {
        sink.push(&quoted(&output.label))?;
        if let Some(statistics) = statistics(output) {
            sink.push(&format!(",{}{}", statistics.join(","), ends(output.interval(0), 1.0)))?;
        }
        sink.line(&format!("\n#,%{}", headings_of_ends(outputs)))?;
        for row in output.each_row(layout.view, Need::NEAREST, meter) {
            let row = row?;
            let outcome = output.name_of(row.outcome).map_or_else(|| row.outcome.to_string(), quoted);
            sink.line(&format!("{outcome},{}", percent(&output.as_seen(row.chance))))?;
        }
        sink.line("")?;
    }
    Ok(())
}

fn by_outcome(outputs: &[Output], layout: &Layout, sink: &mut Sink) -> Result<()> {
    let meter = &sink.meter.fork();
    let mut columns: Vec<_> =
        outputs.iter().map(|output| Column::new(output, layout.view, Need::NEAREST, meter)).collect();
    for row in every_row(outputs) {
        sink.line(&format!("{}\n\"output\",%{}", quoted(&row.label(Spelling::Double)), headings_of_ends(outputs)))?;
        for (output, column) in outputs.iter().zip(&mut columns) {
            if let Some(chance) = column.chance(&row)? {
                sink.line(&format!("{},{}", quoted(&output.label), percent(&chance)))?;
            }
        }
        sink.line("")?;
    }
    Ok(())
}

/// An output with no statistics has a mean and a deviation of 0, and no ends.
fn summary(outputs: &[Output], sink: &mut Sink) -> Result<()> {
    for (place, name) in ["mean", "deviation"].into_iter().enumerate() {
        sink.line(&format!("\"{name}\"\n\"output\",#{}", headings_of_ends(outputs)))?;
        for output in outputs {
            let moment = statistics(output).map_or("0".into(), |statistics| statistics[place].clone());
            sink.line(&format!("{},{moment}{}", quoted(&output.label), ends(output.interval(place), 1.0)))?;
        }
        sink.line("")?;
    }
    let mut block_of_ends = |name: &str, pick: fn([String; 4]) -> String| {
        sink.line(&format!("\"{name}\"\n\"output\",#"))?;
        for output in outputs {
            statistics(output).map_or(Ok(()), |all| sink.line(&format!("{},{}", quoted(&output.label), pick(all))))?;
        }
        sink.line("")
    };
    block_of_ends("maximum", |[.., highest]| highest)?;
    block_of_ends("minimum", |[.., lowest, _]| lowest)
}
