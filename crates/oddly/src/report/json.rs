//! The JSON contract, format 1. It is written as it goes, since a table can be larger than memory allows twice,
//! and its numbers can lie below the range of any JSON library's floats.

use std::fmt::Write;

use super::output::Answer;
use super::rows::{each_row, is_shown};
use super::sink::Sink;
use super::{Layout, Meaning, Output, Report, View};
use crate::error::{Note, Result};
use crate::number::{Chance, Count, Ratio, push_float, push_wide};

const OPENING: &str = r#"{"format":1"#;

/// A JSON string. Beyond what JSON demands, it escapes what a terminal would act on.
pub(crate) fn string(text: &str) -> String {
    let mut quoted = String::with_capacity(text.len() + 2);
    for letter in serde_json::Value::from(text).to_string().chars() {
        match letter {
            '\u{7f}'..='\u{9f}' => quoted.push_str(&format!("\\u{:04x}", letter as u32)),
            _ => quoted.push(letter),
        }
    }
    quoted
}

fn list(items: impl Iterator<Item = String>) -> String {
    format!("[{}]", items.collect::<Vec<_>>().join(","))
}

fn note(note: &Note) -> String {
    let pair = |span: std::ops::Range<usize>| format!("[{},{}]", span.start, span.end);
    let mut text = format!(
        r#"{{"code":"{}","message":{},"span":{},"hint":{}"#,
        note.code(),
        string(note.message()),
        note.span().map_or("null".into(), |span| pair(note.characters(span))),
        note.hint().map_or("null".into(), string),
    );
    if let Some(roll) = note.roll() {
        let _ = write!(text, r#","roll":{roll}"#);
    }
    if !note.rewrites().is_empty() {
        let _ = write!(text, r#","rewrites":{}"#, list(note.rewrites().iter().map(|rewrite| string(rewrite))));
    }
    if note.calls().next().is_some() {
        let call = |(name, span)| format!(r#"{{"call":{},"span":{}}}"#, string(name), pair(note.characters(span)));
        let _ = write!(text, r#","calls":{}"#, list(note.calls().map(call)));
    }
    text + "}"
}

impl Note {
    /// The note as a JSON object, as a report writes it.
    pub fn to_json(&self) -> String {
        note(self)
    }
}

pub(super) fn write(report: &Report, layout: &Layout, sink: &mut Sink) -> Result<()> {
    sink.push(OPENING)?;
    field(sink, "outputs", &report.outputs, |sink, one| output(one, layout, sink))?;
    field(sink, "notes", &report.notes, |sink, one| sink.push(&note(one)))?;
    sink.line("}")
}

/// A field that holds a list.
fn field<T>(
    sink: &mut Sink,
    name: &str,
    items: impl IntoIterator<Item = T>,
    mut write: impl FnMut(&mut Sink, T) -> Result<()>,
) -> Result<()> {
    let _ = write!(sink.text, r#","{name}":["#);
    for (i, item) in items.into_iter().enumerate() {
        sink.push(if i == 0 { "" } else { "," })?;
        write(sink, item)?;
    }
    sink.push("]")
}

fn count(sink: &mut Sink, count: &Count) -> Result<()> {
    sink.meter.charge(count.printing_work())?;
    let _ = write!(sink.text, r#""{count}""#);
    Ok(())
}

fn output(output: &Output, layout: &Layout, sink: &mut Sink) -> Result<()> {
    let _ = write!(sink.text, r#"{{"label":{},"exact":{}"#, string(&output.label), output.exact);
    match output.ends.zip(output.moments) {
        Some(((lowest, highest), moments)) => {
            let _ = write!(sink.text, r#","min":{lowest},"max":{highest},"mean":"#);
            push_float(&mut sink.text, moments.mean);
            sink.push(r#","deviation":"#)?;
            push_float(&mut sink.text, moments.deviation());
        }
        None => sink.push(r#","min":null,"max":null,"mean":null,"deviation":null"#)?,
    }
    if layout.summary {
        let median = output.median(&sink.meter)?.map_or("null".into(), |median| median.to_string());
        let _ = write!(sink.text, r#","median":{median}"#);
    }
    if output.answers.is_empty() {
        table(output, layout, sink)?;
    } else {
        field(sink, "answers", &output.answers, |sink, one| answer(one, layout, sink))?;
    }
    if let Some(spelled) = &output.spelled {
        let _ = write!(sink.text, r#","expression":{}"#, string(spelled));
    }
    if let Some((_, values)) = &output.sweep {
        let values: Vec<_> = values.iter().map(|(name, value)| format!("{}:{value}", string(name))).collect();
        let _ = write!(sink.text, r#","set":{{{}}}"#, values.join(","));
    }
    if let Some(explosion) = &output.explosion {
        let _ = write!(sink.text, r#","explode_depth":{},"cut_short":"#, explosion.depth);
        push_float(&mut sink.text, explosion.cut_short);
    }
    sink.push(if output.meaning == Meaning::YesNo { r#","yes_or_no":true}"# } else { "}" })
}

fn table(output: &Output, layout: &Layout, sink: &mut Sink) -> Result<()> {
    let table = &output.table;
    let rows = || (0..table.len()).filter(|&row| is_shown(table, row));
    field(sink, "outcomes", rows(), |sink, row| {
        match output.name_of(table.outcome(row)) {
            Some(name) => sink.text.push_str(&string(name)),
            None => sink.whole(table.outcome(row)),
        }
        Ok(())
    })?;
    let ratio = table.total().map(Ratio::new);
    field(sink, "probabilities", rows(), |sink, row| {
        push_wide(
            &mut sink.text,
            ratio.as_ref().map_or_else(|| table.weight(row), |ratio| ratio.wide(table.ways(row))),
        );
        Ok(())
    })?;
    if layout.view != View::Normal && output.names().is_none() {
        let mut separator = if layout.view == View::AtLeast { r#","at_least":["# } else { r#","at_most":["# };
        each_row(output, layout.view, &sink.meter.fork(), |_, chance| {
            sink.push(std::mem::replace(&mut separator, ","))?;
            push_wide(&mut sink.text, chance.wide());
            Ok(())
        })?;
        sink.push(if separator == "," { "" } else { separator })?;
        sink.push("]")?;
    }
    if let Some((counts, total)) = table.counts().zip(table.total()).filter(|_| layout.counts) {
        field(sink, "counts", counts, |sink, ways| count(sink, &ways))?;
        sink.push(r#","total":"#)?;
        count(sink, total)?;
    }
    Ok(())
}

fn answer(answer: &Answer, layout: &Layout, sink: &mut Sink) -> Result<()> {
    let (question, value) = answer.question();
    let _ = write!(sink.text, r#"{{"question":"{question}","value":{value}"#);
    match answer {
        Answer::Chance(_, chance) => probability(chance, layout, sink)?,
        Answer::Percentile(_, Some(outcome)) => sink.push(&format!(r#","outcome":{outcome}"#))?,
        Answer::Percentile(_, None) => sink.push(r#","outcome":null"#)?,
    }
    sink.push("}")
}

fn probability(chance: &Chance, layout: &Layout, sink: &mut Sink) -> Result<()> {
    sink.push(r#","probability":"#)?;
    push_wide(&mut sink.text, chance.wide());
    if let Some((ways, total)) = chance.fraction().filter(|_| layout.counts) {
        sink.push(r#","count":"#)?;
        count(sink, ways)?;
        sink.push(r#","total":"#)?;
        count(sink, total)?;
    }
    sink.push(if chance.is_tiny() { r#","upper_bound":true"# } else { "" })
}
