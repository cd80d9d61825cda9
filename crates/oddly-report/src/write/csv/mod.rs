//! Comma-separated values, with probabilities from 0 to 1: `2d2` has the line `3,0.5`.
//!
//! There is one line of headings, and every line has as many fields. So a sheet's title, and the chances of its
//! conditions, are further columns at the end.

mod by_choice;
mod by_line;
mod by_record;
mod grids;
mod writer;

use oddly_core::distribution::View;
use oddly_core::error::Result;
pub(super) use writer::quoted;

use super::Sink;
use crate::answer::Answer;
use crate::model::{Column, Row, every_row, fields_apart, possible_names, tables};
use crate::unbounded::{bound_in_words, limit_text};
use crate::{Layout, Output, Report, Spelling};
use writer::{Csv, field_text};

pub(super) fn write(report: &Report, layout: &Layout, sink: &mut Sink) -> Result<()> {
    let outputs = report.outputs();
    let meter = &sink.meter.fork();
    let has_strategy = outputs.iter().any(|output| output.strategy.is_some());
    if layout.is_for_page && !has_strategy && outputs.iter().any(|output| output.sweep.is_some()) {
        let tables = tables(report, layout, meter)?.tables;
        if tables.iter().any(|table| table.is_grid) {
            return grids::write(&tables, outputs, sink);
        }
    }
    let mut csv = Csv::new(report, layout, meter, sink);
    if has_strategy {
        csv.by_choice(outputs)
    } else if outputs.iter().any(|output| !output.answers.is_empty()) {
        csv.answers(outputs)
    } else if !layout.summary && !outputs.is_empty() && outputs.iter().all(|output| output.study.is_some()) {
        csv.with_swept_names(outputs).figures(outputs)
    } else if layout.summary {
        csv.summary(&fields_apart(outputs, meter)?.outputs)
    } else if layout.transpose {
        csv.by_output(outputs)
    } else if layout.is_for_page && layout.view != View::Normal {
        // A whole record has no running chance, but each of its fields has.
        csv.by_outcome(&fields_apart(outputs, meter)?.outputs)
    } else if outputs.iter().any(|output| output.records().is_some()) {
        csv.by_record(outputs)
    } else {
        csv.by_outcome(outputs)
    }
}

/// The long form, for data frames. Each field of a record is an output of its own, so that outcomes stay numbers.
pub(super) fn write_tidy(report: &Report, layout: &Layout, sink: &mut Sink) -> Result<()> {
    let meter = &sink.meter.fork();
    let apart = fields_apart(report.outputs(), meter)?;
    let outputs = &apart.outputs[..];
    let mut csv = Csv::new(report, layout, meter, sink).with_swept_names(outputs);
    if outputs.iter().any(|output| !output.answers.is_empty()) {
        csv.answers(outputs)
    } else if layout.summary {
        csv.summary(outputs)
    } else {
        csv.tidy(outputs)
    }
}

impl Csv<'_, '_> {
    /// A line for each outcome, and a column for each output.
    fn by_outcome(&mut self, outputs: &[Output]) -> Result<()> {
        self.sink.push("outcome")?;
        self.output_headings(outputs)?;
        let ending = self.ending_for_all(outputs)?;
        let column = |output| Column::new(output, self.layout.view, self.need(), self.meter);
        let mut columns: Vec<Column> = outputs.iter().map(column).collect();
        for row in every_row(outputs) {
            self.outcome(&row)?;
            for column in &mut columns {
                self.chance(column.chance(&row)?)?;
            }
            self.sink.push(&ending)?;
        }
        Ok(())
    }

    fn outcome(&mut self, row: &Row) -> Result<()> {
        match row {
            Row::Name(name) => self.sink.push(&quoted(name)),
            Row::Number(number) => self.number(number),
            _ => unreachable!("a CSV file is never folded"),
        }
    }

    /// An output's label, which may say that its chances are running ones. Those of names and records never are.
    fn label_with_view(&self, output: &Output) -> String {
        let is_running = self.layout.view != View::Normal && !output.is_named();
        match self.layout.is_for_page && is_running {
            true => format!("{} ({})", output.label, self.layout.view.heading()),
            false => output.label.clone(),
        }
    }

    /// The rest of the headings, where each output has a column.
    fn output_headings(&mut self, outputs: &[Output]) -> Result<()> {
        match outputs {
            [only] if self.layout.view == View::Normal || only.records().is_some() => {
                self.plain_heading("probability")?
            }
            [_] => self.plain_heading(&self.layout.view.heading().replace(' ', "_"))?,
            _ => outputs.iter().try_for_each(|output| self.heading(&self.label_with_view(output)))?,
        }
        self.end_headings_for_all(outputs)
    }

    /// A line for each output, and a column for each outcome.
    fn by_output(&mut self, outputs: &[Output]) -> Result<()> {
        self.sink.push("output")?;
        every_row(outputs).try_for_each(|row| self.heading(&row.label(Spelling::Double)))?;
        self.end_headings_for_each()?;
        for output in outputs {
            self.sink.push(&quoted(&self.label_with_view(output)))?;
            let mut column = Column::new(output, self.layout.view, self.need(), self.meter);
            every_row(outputs).try_for_each(|row| self.chance(column.chance(&row)?))?;
            self.end_line_of(output)?;
        }
        Ok(())
    }

    /// A line for each answer of each output.
    fn answers(&mut self, outputs: &[Output]) -> Result<()> {
        self.start_headings_for_each()?;
        self.sink.push(",question,value")?;
        self.plain_heading("answer")?;
        self.end_headings_for_each()?;
        for output in outputs {
            // The rows of a `find` and a `check` answer a question of their own.
            if let Some(figure) = output.figure() {
                self.sink.push(&format!("{},figure,", self.start_of_line(output)))?;
                self.text_in_place_of_chance(&field_text(Some(&figure)))?;
                self.end_line_of(output)?;
            }
            for answer in &output.answers {
                self.sink.push(&format!("{},{},{}", self.start_of_line(output), answer.name(), answer.value()))?;
                match answer {
                    Answer::Chance(_, chance) => self.chance(Some(chance.clone()))?,
                    Answer::Percentile(..) if output.statistics.is_none() => self.text_in_place_of_chance("")?,
                    Answer::Percentile(_, total) => {
                        self.text_in_place_of_chance(&limit_text(total.as_ref(), Spelling::Double))?
                    }
                }
                self.end_line_of(output)?;
            }
        }
        Ok(())
    }

    /// The mean of a yes-or-no question is its chance. Named results get a column for each name.
    fn summary(&mut self, outputs: &[Output]) -> Result<()> {
        let names = possible_names(outputs.iter());
        self.start_headings_for_each()?;
        self.sink.push(",mean,deviation,lowest,median,highest")?;
        self.layout.percentiles.iter().try_for_each(|percent| self.sink.push(&format!(",percentile_{percent}")))?;
        self.interval_headings("mean")?;
        names.iter().try_for_each(|name| self.heading(name))?;
        self.end_headings_for_each()?;
        for output in outputs {
            self.sink.push(&self.start_of_line(output))?;
            match output.statistics.as_ref().zip(output.median(self.meter)?) {
                Some((statistics, median)) => {
                    let [mut mean, deviation] = output.moment_texts(|moment| format!("{moment:?}"));
                    if let Some(bound) = output.bound_on_yes(self.meter)? {
                        mean = bound_in_words(&bound, bound.to_string());
                    } else if let Some(figure) = output.figure() {
                        mean = figure.spelled(Spelling::Double);
                    }
                    let [lowest, highest] = statistics.limits();
                    let totals = [lowest, Some(&median), highest].map(|total| limit_text(total, Spelling::Double));
                    self.sink.push(&format!(",{mean},{deviation},{}", totals.join(",")))?
                }
                None => self.sink.push(",,,,,")?,
            }
            for total in output.percentiles(&self.layout.percentiles, self.meter)? {
                let text = output.statistics.as_ref().map(|_| limit_text(total.as_ref(), Spelling::Double));
                self.sink.push(&format!(",{}", text.unwrap_or_default()))?;
            }
            self.interval(output.interval(0).filter(|_| output.check().is_none()))?;
            for name in &names {
                self.chance(
                    output.chance_of_name(name, self.need(), self.meter)?.map(|chance| output.as_seen(chance)),
                )?;
            }
            self.end_line_of(output)?;
        }
        Ok(())
    }
}
