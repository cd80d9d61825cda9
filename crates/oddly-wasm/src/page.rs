//! One page of the table. Only the cells that are on show are worked out, so a huge report stays quick.

use oddly::{Chance, Output, Report};
use serde_json::{Value, json};

use crate::Showing;

const ROWS: usize = 100;
const COLUMNS: usize = 12;

#[derive(Clone, Copy)]
enum Key<'a> {
    Outcome(i64),
    Name(&'a str),
}

fn keys(outputs: &[Output]) -> Vec<Key<'_>> {
    let (mut outcomes, mut names) = (Vec::new(), Vec::new());
    for (output, table) in outputs.iter().filter_map(|output| Some((output, output.distribution()?))) {
        match output.names() {
            Some(all) => {
                let new: Vec<_> = all.iter().filter(|name| !names.contains(name)).collect();
                names.extend(new);
            }
            None => outcomes.extend(table.outcomes()),
        }
    }
    outcomes.sort();
    outcomes.dedup();
    outcomes.into_iter().map(Key::Outcome).chain(names.into_iter().map(|name| Key::Name(name))).collect()
}

fn chance(output: &Output, key: Key, view: &str) -> Option<Chance> {
    let table = output.distribution().filter(|table| !table.is_empty())?;
    match (key, output.names(), view) {
        (Key::Name(name), Some(names), _) => Some(table.exactly(names.iter().position(|known| known == name)? as i64)),
        (Key::Outcome(outcome), None, "at-least") => Some(table.at_least(outcome)),
        (Key::Outcome(outcome), None, "at-most") => Some(table.at_most(outcome)),
        (Key::Outcome(outcome), None, _) => Some(table.exactly(outcome)).filter(|chance| chance.log10().is_finite()),
        _ => None,
    }
}

fn cell(chance: Option<Chance>, showing: &Showing) -> Value {
    let fraction = |chance: &Chance| (showing.fractions && chance.fraction().is_some()).then(|| chance.to_string());
    chance.map_or(
        json!({"text": ""}),
        |chance| json!({"text": chance.percent(2), "share": chance.to_f64(), "fraction": fraction(&chance)}),
    )
}

fn statistic(output: &Output, name: &str, showing: &Showing) -> Value {
    let table = output.distribution().filter(|_| output.names().is_none());
    let text = table.filter(|_| !output.is_yes_or_no()).and_then(|table| match name {
        "mean" => table.mean().map(|mean| format!("{mean:.2}")),
        "deviation" => table.deviation().map(|deviation| format!("{deviation:.2}")),
        "lowest" => table.lowest().map(|outcome| outcome.to_string()),
        "median" => table.percentile(50.0).map(|outcome| outcome.to_string()),
        "highest" => table.highest().map(|outcome| outcome.to_string()),
        _ => None,
    });
    match table.filter(|_| output.is_yes_or_no() && name == "yes") {
        Some(table) => cell(Some(table.exactly(1)), showing),
        None => json!({"text": text.unwrap_or_default()}),
    }
}

/// One line of the table across the outputs: the chances of a key, or a statistic.
#[derive(Clone, Copy)]
enum Line<'a> {
    Chances(Key<'a>),
    Statistic(&'static str),
}

pub fn page(report: &Report, showing: &Showing, page: Option<usize>, panel: usize) -> Value {
    let (outputs, summary) = (report.outputs(), showing.arrangement == "summary");
    let questions = outputs.iter().all(Output::is_yes_or_no);
    let mut lines: Vec<Line> = Vec::new();
    if summary && outputs.iter().any(|output| output.names().is_none() && !output.is_yes_or_no()) {
        lines.extend(["mean", "deviation", "lowest", "median", "highest"].map(Line::Statistic));
    }
    if questions || (summary && outputs.iter().any(Output::is_yes_or_no)) {
        lines.push(Line::Statistic("yes"));
    }
    let keys = keys(outputs).into_iter().filter(|key| !questions && (!summary || matches!(key, Key::Name(_))));
    lines.extend(keys.map(Line::Chances));
    let turned = questions || showing.arrangement != "side-by-side";
    let (rows, columns) = if turned { (outputs.len(), lines.len()) } else { (lines.len(), outputs.len()) };
    let median = outputs
        .first()
        .and_then(|output| output.distribution()?.percentile(50.0))
        .filter(|_| !turned && rows > 3 * ROWS);
    let middle =
        lines.iter().position(|line| matches!(line, Line::Chances(Key::Outcome(outcome)) if Some(*outcome) == median));
    let (pages, panels) = (rows.div_ceil(ROWS).max(1), columns.div_ceil(COLUMNS).max(1));
    let (page, panel) = (page.unwrap_or(middle.unwrap_or(0) / ROWS).min(pages - 1), panel.min(panels - 1));
    let heading = |index: usize, of_output: bool| match lines.get(index) {
        _ if of_output => outputs[index].label().to_owned(),
        Some(Line::Chances(Key::Outcome(outcome))) => outcome.to_string(),
        Some(Line::Chances(Key::Name(name)) | Line::Statistic(name)) => (*name).to_owned(),
        None => String::new(),
    };
    let shown = panel * COLUMNS..columns.min((panel + 1) * COLUMNS);
    let row = |row: usize| {
        let cells = shown
            .clone()
            .map(|column| if turned { (&outputs[row], lines[column]) } else { (&outputs[column], lines[row]) });
        let cells = cells.map(|(output, line)| match line {
            Line::Chances(key) => cell(chance(output, key, &showing.view), showing),
            Line::Statistic(name) => statistic(output, name, showing),
        });
        json!({"heading": heading(row, turned), "cells": cells.collect::<Vec<_>>()})
    };
    let figures = |output: &Output| {
        let [mean, deviation, yes] =
            ["mean", "deviation", "yes"].map(|name| statistic(output, name, showing)["text"].take());
        json!({"label": output.label(), "mean": mean, "deviation": deviation, "yes": yes})
    };
    json!({
        "corner": if turned { "output" } else { "result" },
        "headings": shown.clone().map(|column| heading(column, !turned)).collect::<Vec<_>>(),
        "rows": (page * ROWS..rows.min((page + 1) * ROWS)).map(row).collect::<Vec<_>>(),
        "figures": outputs.iter().take(COLUMNS).map(figures).collect::<Vec<_>>(),
        "page": page, "pages": pages, "panel": panel, "panels": panels,
    })
}
