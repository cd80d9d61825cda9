//! Comma-separated values, with probabilities from 0 to 1.

use super::output::Answer;
use super::rows::{Column, Row, Rows};
use super::sink::Sink;
use super::{Layout, Output, View};
use crate::error::{Result, printable};
use crate::number::{Chance, push_wide};

/// Users' text as a quoted field. A leading apostrophe keeps a spreadsheet from running it as a formula.
pub(super) fn quoted(text: &str) -> String {
    let text = printable(text);
    let formula =
        text.trim_start().starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']) && text.parse::<f64>().is_err();
    format!("\"{}{}\"", if formula { "'" } else { "" }, text.replace('"', "\"\""))
}

fn row_field(row: Row) -> String {
    if let Row::Name(name) = row { quoted(name) } else { row.label() }
}

/// Appends a comma and a probability, and with `counts` the ways and the total too.
fn cell(chance: Option<Chance>, layout: &Layout, sink: &mut Sink) -> Result<()> {
    sink.push(",")?;
    match &chance {
        Some(chance) => push_wide(&mut sink.text, chance.wide()),
        None => sink.push("0")?,
    }
    match chance.as_ref().and_then(Chance::fraction) {
        _ if !layout.counts => Ok(()),
        Some((ways, total)) => {
            sink.meter.charge(2 * total.printing_work())?;
            sink.push(&format!(",{ways},{total}"))
        }
        None => sink.push(",,"),
    }
}

/// The headings for [`cell`].
fn headings(name: &str, layout: &Layout) -> String {
    let part = |part: &str| format!(",{}", quoted(&format!("{name} {part}")));
    format!(",{}{}", quoted(name), if layout.counts { part("ways") + &part("total") } else { String::new() })
}

pub(super) fn write(outputs: &[Output], layout: &Layout, sink: &mut Sink) -> Result<()> {
    let counts = if layout.counts { ",ways,total" } else { "" };
    if outputs.iter().any(|output| !output.answers.is_empty()) {
        sink.line(&format!("output,question,value,answer{counts}"))?;
        return outputs.iter().try_for_each(|output| answers(output, layout, sink));
    }
    if layout.summary {
        return summary(outputs, layout, sink);
    }
    let meter = sink.meter.fork();
    let rows = Rows::all(outputs, &meter)?;
    let mut columns =
        outputs.iter().map(|output| Column::new(output, layout.view, &meter)).collect::<Result<Vec<_>>>()?;
    if layout.transpose {
        sink.push("output")?;
        rows.iter().try_for_each(|row| sink.push(&headings(&row.label(), layout)))?;
        for (output, column) in outputs.iter().zip(&mut columns) {
            sink.push(&format!("\n{}", quoted(&output.label)))?;
            rows.iter().try_for_each(|row| cell(column.chance(row, &meter)?, layout, sink))?;
        }
        return sink.line("");
    }
    sink.push("outcome")?;
    match (outputs, layout.view) {
        ([_], View::Normal) => sink.push(&format!(",probability{counts}"))?,
        ([_], view) => sink.push(&format!(",{}{counts}", view.heading().replace(' ', "_")))?,
        _ => outputs.iter().try_for_each(|output| sink.push(&headings(&output.label, layout)))?,
    }
    for row in rows.iter() {
        sink.push(&format!("\n{}", row_field(row)))?;
        columns.iter_mut().try_for_each(|column| cell(column.chance(row, &meter)?, layout, sink))?;
    }
    sink.line("")
}

fn answers(output: &Output, layout: &Layout, sink: &mut Sink) -> Result<()> {
    for answer in &output.answers {
        let (question, value) = answer.question();
        sink.push(&format!("{},{question},{value}", quoted(&output.label)))?;
        match answer {
            Answer::Chance(_, chance) => cell(Some(chance.clone()), layout, sink)?,
            Answer::Percentile(_, outcome) => {
                let outcome = outcome.map(|outcome| outcome.to_string()).unwrap_or_default();
                sink.push(&format!(",{outcome}{}", if layout.counts { ",," } else { "" }))?;
            }
        }
        sink.line("")?;
    }
    Ok(())
}

/// The mean of a yes-or-no question is its chance. Named results get a column for each name.
fn summary(outputs: &[Output], layout: &Layout, sink: &mut Sink) -> Result<()> {
    let meter = sink.meter.fork();
    let named: Vec<Output> = outputs.iter().filter(|output| output.names().is_some()).cloned().collect();
    let names = Rows::all(&named, &meter)?;
    sink.push("output,mean,deviation,lowest,median,highest")?;
    names.iter().try_for_each(|name| sink.push(&headings(&name.label(), layout)))?;
    for output in outputs {
        sink.push(&format!("\n{}", quoted(&output.label)))?;
        match output.moments.zip(output.ends).zip(output.median(&meter)?) {
            Some(((of, (low, high)), median)) => {
                sink.push(&format!(",{:?},{:?},{low},{median},{high}", of.mean, of.deviation()))?
            }
            None => sink.push(",,,,,")?,
        }
        let mut column = Column::new(output, View::Normal, &meter)?;
        names.iter().try_for_each(|name| cell(column.chance(name, &meter)?, layout, sink))?;
    }
    sink.line("")
}
