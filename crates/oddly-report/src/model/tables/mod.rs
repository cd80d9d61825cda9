//! Chooses the tables that suit a report, and fills them in.
//!
//! | Report | Tables |
//! |---|---|
//! | `3d6`, or `3d6` beside `4d6kh3` | A line for each total: [`by_total`] |
//! | `d20 >= 15`, a summary, or questions | A line for each output: [`by_output`] |
//! | Several rolls over a sweep, or several swept names | Grids: [`by_sweep`] |
//! | `{hits: a, ones: b}` | Each field's own odds, and the fields together: [`by_record`] |
//! | `mean(a) / mean(b)` | A line, a row for a record, or grids for a sweep: [`by_figure`] |
//! | `find` and `check` | The ranked rows, or those that fail: [`by_statement`] |
//! | `best(a, b)`, if its strategy is wanted | After the odds, a line for each rule: [`by_choice`] |

mod by_choice;
mod by_figure;
mod by_output;
mod by_record;
mod by_statement;
mod by_sweep;
mod by_total;
mod cells;

pub(super) use cells::Cells;

use oddly_core::error::{Result, printable};
use oddly_core::meter::Meter;
use oddly_core::number::TinyAs;

use super::fields::{fields_under_title, has_fields};
use super::sections::{Section, sections};
use super::sweeps::Sweeps;
use super::table::{TableModel, Tables};
use crate::{Layout, Output, Report};

pub fn tables<'a>(report: &Report, layout: &'a Layout, meter: &'a Meter) -> Result<Tables<'a>> {
    let cells = Cells { layout, meter };
    let mut tables = Vec::new();
    for section in sections(&report.outputs) {
        match section {
            Section::Rolls(rolls) => tables.extend(cells.of_rolls(&rolls)?),
            Section::Figures(figures) => tables.extend(cells.by_figure(&figures)?),
            Section::Find(rows) => tables.push(cells.found(rows)?),
            Section::Check(rows) => tables.push(cells.checked(rows)?),
        }
    }
    tables.extend(cells.by_choice(&report.outputs)?);
    Ok(Tables { title: report.title().map(printable), tables })
}

/// Adds a footnote to the first table that shows a chance such as `1.00e-9`.
fn explain_small_chances(tables: &mut [TableModel]) {
    let shows_one = |table: &&mut TableModel| {
        let mut cells = table.lines.iter().flat_map(|line| &line.cells);
        cells.any(|cell| cell.text.contains("e-") && !cell.text.ends_with('%'))
    };
    if let Some(table) = tables.iter_mut().find(shows_one) {
        table.footnotes.push("a chance too small for a percentage is a probability: 1e-9 is one in a billion".into());
    }
}

impl<'a> Cells<'a> {
    fn of_rolls(self, outputs: &[Output]) -> Result<Vec<TableModel<'a>>> {
        let mut tables = Vec::new();
        if self.layout.summary || !outputs.iter().any(has_fields) {
            tables.extend(self.side_by_side(outputs)?);
        } else {
            // Records get tables of their own, unless a sweep makes too many of them.
            let sweeps = Sweeps::of(outputs);
            let stands_alone = |output: &Output| has_fields(output) && !sweeps.is_swept(output);
            let (records, others): (Vec<Output>, Vec<Output>) = outputs.iter().cloned().partition(stands_alone);
            for output in &records {
                tables.extend(self.by_record(output)?);
            }
            let place = if self.layout.is_for_page { tables.len() } else { 0 };
            tables.splice(place..place, self.side_by_side(&others)?);
        }
        if self.layout.tiny_as == TinyAs::Probability {
            explain_small_chances(&mut tables);
        }
        Ok(tables)
    }

    /// The tables that compare some outputs. Each field of a record is an output of its own here.
    fn side_by_side(self, outputs: &[Output]) -> Result<Vec<TableModel<'a>>> {
        let apart = fields_under_title(outputs, self.meter)?;
        let sweeps = Sweeps::of(&apart.outputs);
        let mut tables = match &apart.outputs[..] {
            [] => Vec::new(),
            outputs if sweeps.suit_grids(self.layout) => self.by_sweep(outputs, &sweeps)?,
            outputs => vec![self.one_table(outputs)?],
        };
        if let (Some(roll), Some(first)) = (&apart.title, tables.first_mut()) {
            first.title = Some(match &first.title {
                Some(field) => format!("{roll}: {field}"),
                None => roll.clone(),
            });
        }
        Ok(tables)
    }

    fn one_table(self, outputs: &[Output]) -> Result<TableModel<'a>> {
        let are_all_yes_or_no = outputs.iter().all(Output::is_yes_or_no);
        match outputs {
            [first, ..] if !first.answers.is_empty() => self.answers(outputs),
            [only] if are_all_yes_or_no => self.yes_or_no(only),
            _ if self.layout.summary || are_all_yes_or_no => self.summary(outputs),
            _ => self.totals_and_questions(outputs),
        }
    }

    /// Among other rolls, a yes-or-no question gets a line under the table, not rows for 0 and 1.
    fn totals_and_questions(self, outputs: &[Output]) -> Result<TableModel<'a>> {
        let (questions, rolls): (Vec<Output>, Vec<Output>) = outputs.iter().cloned().partition(Output::is_yes_or_no);
        let mut table = self.by_total(rolls)?;
        for question in &questions {
            let TableModel { title, subtitle, footnotes, .. } = self.yes_or_no(question)?;
            let parts: Vec<String> = title.into_iter().chain(subtitle).chain(footnotes).collect();
            table.footnotes.push(parts.join(" · "));
        }
        Ok(table)
    }
}
