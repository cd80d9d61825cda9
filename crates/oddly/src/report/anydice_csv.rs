//! The layout of AnyDice's export: blocks of percentages, each followed by a blank line.

use super::csv::quoted;
use super::rows::{Column, Row, Rows, each_row};
use super::sink::Sink;
use super::{Layout, Output};
use crate::error::{Result, printable};
use crate::number::{Wide, scientific};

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
    let meter = sink.meter.fork();
    if layout.transpose {
        let mut columns =
            outputs.iter().map(|output| Column::new(output, layout.view, &meter)).collect::<Result<Vec<_>>>()?;
        for row in Rows::all(outputs, &meter)?.iter() {
            sink.line(&format!("{}\n\"output\",%", quoted(&row.label())))?;
            for (output, column) in outputs.iter().zip(&mut columns) {
                if let Some(chance) = column.chance(row, &meter)? {
                    sink.line(&format!("{},{}", quoted(&output.label), percent(chance.wide())))?;
                }
            }
            sink.line("")?;
        }
        return Ok(());
    }
    for output in outputs {
        sink.push(&quoted(&output.label))?;
        if let Some((of, (lowest, highest))) = output.moments.zip(output.ends) {
            sink.push(&format!(",{},{},{lowest},{highest}", number(of.mean), number(of.deviation())))?;
        }
        sink.line("\n#,%")?;
        each_row(output, layout.view, &meter, |row, chance| {
            let outcome = if let Row::Name(name) = row { quoted(name) } else { printable(&row.label()) };
            sink.line(&format!("{outcome},{}", percent(chance.wide())))
        })?;
        sink.line("")?;
    }
    Ok(())
}

fn summary(outputs: &[Output], sink: &mut Sink) -> Result<()> {
    for block in ["mean", "deviation", "maximum", "minimum"] {
        sink.line(&format!("\"{block}\"\n\"output\",#"))?;
        for output in outputs {
            let value = match block {
                "mean" => Some(number(output.moments.map_or(0.0, |of| of.mean))),
                "deviation" => Some(number(output.moments.map_or(0.0, |of| of.deviation()))),
                "maximum" => output.ends.map(|ends| ends.1.to_string()),
                _ => output.ends.map(|ends| ends.0.to_string()),
            };
            value.iter().try_for_each(|value| sink.line(&format!("{},{value}", quoted(&output.label))))?;
        }
        sink.line("")?;
    }
    Ok(())
}
