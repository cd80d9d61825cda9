//! What oddly's own shells share with the library: the command line, the web page and the Python package.
//!
//! None of it is part of the library's promised interface. It changes with those shells, without notice.

pub mod outcomes;
pub mod pools;

use std::ops::Range;

use serde::Serialize;

use crate::distribution::{Distribution, View};
use crate::error::Result;
pub use crate::language::{Language, is_roll, language_of, rollers_of_file, run_file, run_text};
pub use crate::memory::{read_size, usable_memory};
use crate::meter::{Held, Meter};
use crate::number::{Count, Rounding};
use crate::options::Options;
use crate::report::model::{Line, Table, Tables, chart, labels, tables};
use crate::report::{Layout, Report, json};
pub use crate::setting::{Setting, spell_settings};

/// Makes a distribution's counts now, under these limits, so that reading them takes no further work.
pub fn list_rows(distribution: &Distribution, options: &Options) -> Result<()> {
    distribution.listed(&Meter::new(options)).map(drop)
}

/// [`Distribution::probabilities`], under these limits.
pub fn probabilities(distribution: &Distribution, options: &Options) -> Result<Vec<f64>> {
    let meter = Meter::new(options);
    let mut stream = distribution.probability_stream(View::Normal, Rounding::F64, &meter)?;
    std::iter::from_fn(|| stream.next(&meter).transpose()).map(|chance| Ok(chance?.to_f64())).collect()
}

/// Refuses if this many bytes would pass the memory limit.
pub fn check_memory(bytes: f64, options: &Options) -> Result<()> {
    Meter::new(options).reserve(bytes).map(drop)
}

/// The report under this title.
pub fn titled(report: Report, title: Option<String>) -> Report {
    Report { title, ..report }
}

/// These options, with the memory limit lowered to this many bytes if it was above them.
pub fn with_memory_at_most(options: Options, bytes: u64) -> Options {
    let lower = options.max_memory.min(bytes);
    options.max_memory(lower)
}

/// [`Distribution::from_counts`], under these limits. The faces are taken one by one, so there may be no end to them.
pub fn die_of(faces: impl Iterator<Item = (i64, Count)>, options: &Options) -> Result<Distribution> {
    let meter = Meter::new(options);
    // The tally allows for counts of one word, so longer ones are paid for here, once in it and once in the table.
    let mut long_counts = Held::default();
    let mut long_bytes = 0.0;
    let mut room = Ok(());
    let affordable = faces.take_while(|(_, ways)| {
        if ways.to_u64().is_none() {
            long_bytes += 2.0 * ways.to_le_bytes().len() as f64;
            room = meter.grow(&mut long_counts, long_bytes);
        }
        room.is_ok()
    });
    let die = Distribution::tallied(affordable, &meter)?;
    room?;
    if die.is_empty() { Distribution::from_counts([]) } else { die.sum(1, options) }
}

/// The lines and the columns of cells that one page of a table holds.
const PAGE_LINES: usize = 200;
const PANEL_COLUMNS: usize = 12;

/// The part of one table that is on a page.
#[derive(Default, Serialize)]
struct TablePart {
    title: Option<String>,
    subtitle: Option<String>,
    head: Vec<String>,
    lines: Vec<Line>,
    footnotes: Vec<String>,
}

#[derive(Serialize)]
struct TablePage {
    sheet_title: Option<String>,
    /// Most reports have just the first table.
    #[serde(flatten)]
    first: TablePart,
    further: Vec<TablePart>,
    /// How exact the outputs are.
    remarks: String,
    page: usize,
    pages: usize,
    panel: usize,
    panels: usize,
}

/// The lines of a table that a page shows. A table with no lines still takes one, for its title.
struct Stretch<'a> {
    table: &'a Table<'a>,
    lines: Range<usize>,
}

/// Fills pages with the tables, one after another. There is always a page.
fn paginated<'a>(tables: &'a [Table]) -> Vec<Vec<Stretch<'a>>> {
    let mut pages = Vec::new();
    let mut page = Vec::new();
    let mut used = 0;
    for table in tables {
        for start in (0..table.lines.len().max(1)).step_by(PAGE_LINES) {
            let lines = start..table.lines.len().min(start + PAGE_LINES);
            let height = lines.len().max(1);
            if used + height > PAGE_LINES {
                pages.push(std::mem::take(&mut page));
                used = 0;
            }
            used += height;
            page.push(Stretch { table, lines });
        }
    }
    pages.push(page);
    pages
}

impl Stretch<'_> {
    fn panels(&self) -> usize {
        self.table.head.len().saturating_sub(1).div_ceil(PANEL_COLUMNS).max(1)
    }

    /// A table with fewer panels than its neighbours stays on its last.
    fn part(&self, panel: usize) -> TablePart {
        let Table { title, subtitle, head, lines, footnotes, .. } = self.table;
        let first_column = panel.min(self.panels() - 1) * PANEL_COLUMNS;
        let in_panel = |line: &Line| {
            let cells = line.cells.iter().skip(first_column).take(PANEL_COLUMNS).cloned().collect();
            Line { label: line.label.clone(), cells, bar: line.bar }
        };
        let headings = head.iter().skip(1 + first_column).take(PANEL_COLUMNS);
        TablePart {
            title: title.clone(),
            subtitle: subtitle.clone(),
            head: head.first().into_iter().chain(headings).cloned().collect(),
            lines: lines[self.lines.clone()].iter().map(in_panel).collect(),
            footnotes: footnotes.clone(),
        }
    }
}

/// One page of the table model, as JSON. A panel is a stretch of its columns.
pub fn table_json(report: &Report, layout: &Layout, page: usize, panel: usize, options: &Options) -> Result<String> {
    let meter = Meter::new(options);
    let Tables { title, tables } = tables(report, layout, &meter)?;
    let pages = paginated(&tables);
    let page = page.min(pages.len() - 1);
    let panels = pages[page].iter().map(Stretch::panels).max().unwrap_or(1);
    let panel = panel.min(panels - 1);
    let mut parts = pages[page].iter().map(|stretch| stretch.part(panel));
    Ok(json::text_of(&TablePage {
        sheet_title: title,
        first: parts.next().unwrap_or_default(),
        further: parts.collect(),
        remarks: labels::remarks(report.outputs()),
        page,
        pages: pages.len(),
        panel,
        panels,
    }))
}

/// The chart model, as JSON.
pub fn chart_json(report: &Report, layout: &Layout, options: &Options) -> Result<String> {
    Ok(json::text_of(&chart::chart(report, layout, &Meter::new(options))?))
}
