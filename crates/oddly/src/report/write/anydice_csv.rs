//! The layout of AnyDice's export: blocks of percentages, each followed by a blank line.

use super::Sink;
use super::csv::quoted;
use crate::error::Result;
use crate::number::{Need, Wide, scientific};
use crate::report::model::{Column, every_row};
use crate::report::output::Statistics;
use crate::report::{Layout, Output};

/// Fourteen significant digits in their shortest form, with an exponent below 1e-6.
fn short(size: Wide, negative: bool) -> String {
    let (digits, power) = scientific(size, 13);
    let sign = if negative { "-" } else { "" };
    match format!("{digits}e{power}").parse::<f64>() {
        Ok(rounded) if power >= -6 => format!("{sign}{rounded}"),
        _ => format!("{sign}{}e{power}", digits.trim_end_matches('0').trim_end_matches('.')),
    }
}

fn number(number: f64) -> String {
    short(Wide::new(number.abs()), number < 0.0)
}

fn percent(chance: Wide) -> String {
    short(chance * Wide::new(100.0), false)
}

pub(super) fn write(outputs: &[Output], layout: &Layout, sink: &mut Sink) -> Result<()> {
    if layout.summary {
        return summary(outputs, sink);
    }
    if layout.transpose {
        return by_outcome(outputs, layout, sink);
    }
    let meter = &sink.meter.fork();
    for output in outputs {
        sink.push(&quoted(&output.label))?;
        if let Some(Statistics { moments, lowest, highest }) = output.statistics {
            sink.push(&format!(",{},{},{lowest},{highest}", number(moments.mean), number(moments.deviation())))?;
        }
        sink.line("\n#,%")?;
        for row in output.each_row(layout.view, Need::NEAREST, meter) {
            let row = row?;
            let outcome = output.name_of(row.outcome).map_or_else(|| row.outcome.to_string(), quoted);
            sink.line(&format!("{outcome},{}", percent(row.chance.wide())))?;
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
        sink.line(&format!("{}\n\"output\",%", quoted(&row.label())))?;
        for (output, column) in outputs.iter().zip(&mut columns) {
            if let Some(chance) = column.chance(&row)? {
                sink.line(&format!("{},{}", quoted(&output.label), percent(chance.wide())))?;
            }
        }
        sink.line("")?;
    }
    Ok(())
}

fn summary(outputs: &[Output], sink: &mut Sink) -> Result<()> {
    for block in ["mean", "deviation", "maximum", "minimum"] {
        sink.line(&format!("\"{block}\"\n\"output\",#"))?;
        for output in outputs {
            let statistics = output.statistics;
            let value = match block {
                "mean" => Some(number(statistics.map_or(0.0, |of| of.moments.mean))),
                "deviation" => Some(number(statistics.map_or(0.0, |of| of.moments.deviation()))),
                "maximum" => statistics.map(|of| of.highest.to_string()),
                _ => statistics.map(|of| of.lowest.to_string()),
            };
            value.iter().try_for_each(|value| sink.line(&format!("{},{value}", quoted(&output.label))))?;
        }
        sink.line("")?;
    }
    Ok(())
}
