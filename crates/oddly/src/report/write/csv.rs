//! Comma-separated values, with probabilities from 0 to 1.

use super::Sink;
use crate::distribution::View;
use crate::error::{Result, printable};
use crate::number::{Chance, Need, decimal};
use crate::report::model::{Column, Row, every_row, name_rows};
use crate::report::output::{Answer, Statistics};
use crate::report::{Layout, Output};

/// Users' text as a quoted field. A leading apostrophe keeps a spreadsheet from running it as a formula.
pub(super) fn quoted(text: &str) -> String {
    let text = printable(text);
    let formula =
        text.trim_start().starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']) && text.parse::<f64>().is_err();
    format!("\"{}{}\"", if formula { "'" } else { "" }, text.replace('"', "\"\""))
}

/// Starts the line for a row.
fn row_field(row: &Row, sink: &mut Sink) -> Result<()> {
    sink.push("\n")?;
    match row {
        Row::Name(name) => sink.push(&quoted(name)),
        Row::Outcomes(outcomes) => sink.push(itoa::Buffer::new().format(*outcomes.start())),
    }
}

/// Appends a comma and a probability, and with `counts` the ways and the total too.
fn cell(chance: Option<Chance>, layout: &Layout, sink: &mut Sink) -> Result<()> {
    sink.push(",")?;
    let chance = chance.map(|chance| chance.settled(layout.need(Need::NEAREST), &sink.meter)).transpose()?;
    match &chance {
        Some(chance) => sink.push(&decimal(chance.wide()))?,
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
    let meter = &sink.meter.fork();
    let column = |output| Column::new(output, layout.view, layout.need(Need::NEAREST), meter);
    if layout.transpose {
        sink.push("output")?;
        every_row(outputs).try_for_each(|row| sink.push(&headings(&row.label(), layout)))?;
        for output in outputs {
            sink.push(&format!("\n{}", quoted(&output.label)))?;
            let mut column = column(output);
            every_row(outputs).try_for_each(|row| cell(column.chance(&row)?, layout, sink))?;
        }
        return sink.line("");
    }
    sink.push("outcome")?;
    match (outputs, layout.view) {
        ([_], View::Normal) => sink.push(&format!(",probability{counts}"))?,
        ([_], view) => sink.push(&format!(",{}{counts}", view.heading().replace(' ', "_")))?,
        _ => outputs.iter().try_for_each(|output| sink.push(&headings(&output.label, layout)))?,
    }
    let mut columns: Vec<Column> = outputs.iter().map(column).collect();
    for row in every_row(outputs) {
        row_field(&row, sink)?;
        columns.iter_mut().try_for_each(|column| cell(column.chance(&row)?, layout, sink))?;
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
    let meter = &sink.meter.fork();
    let names: Vec<String> = name_rows(outputs).iter().map(Row::label).collect();
    sink.push("output,mean,deviation,lowest,median,highest")?;
    names.iter().try_for_each(|name| sink.push(&headings(name, layout)))?;
    for output in outputs {
        sink.push(&format!("\n{}", quoted(&output.label)))?;
        match output.statistics.zip(output.median(meter)?) {
            Some((Statistics { moments, lowest, highest }, median)) => {
                sink.push(&format!(",{:?},{:?},{lowest},{median},{highest}", moments.mean, moments.deviation()))?
            }
            None => sink.push(",,,,,")?,
        }
        for name in &names {
            cell(output.chance_of_name(name, layout.need(Need::NEAREST), meter)?, layout, sink)?;
        }
    }
    sink.line("")
}
