//! What the web page draws, as JSON: the table model a page at a time, the chart model, and each output in brief.

use std::ops::Range;

use oddly_core::distribution::View;
use oddly_core::error::Result;
use oddly_core::json;
use oddly_core::meter::Meter;
use oddly_core::number::TinyAs;
use oddly_core::options::Options;
use oddly_core::setting::Setting;
use oddly_notation::{Entry, Help};
use oddly_report::model::brief::Briefing;
use oddly_report::model::{TableLine, TableModel, brief, chart, labels, tables};
use oddly_report::{ChanceQuestion, Layout, Number, Report};
use serde::Serialize;

use crate::Roller;

/// The layout that the page starts from. A column keeps to one unit, and a CSV says which chances it holds.
pub fn layout() -> Layout {
    let mut layout = Layout::new();
    layout.tiny_as = TinyAs::Percentage;
    layout.is_for_page = true;
    layout
}

/// Whether asking for exact odds would change nothing.
pub fn is_exact(report: &Report) -> bool {
    labels::are_exact(report.outputs())
}

/// A roller for each output of a sheet. A name with several values takes its first.
pub fn rollers(sheet: &str, seed: u64, options: &Options) -> Result<Vec<Roller>> {
    Roller::of_first_values(sheet, seed, options)
}

/// The help on some words of the notation.
#[derive(Serialize)]
struct WordHelp {
    words: &'static [&'static str],
    are_keywords: bool,
    signature: &'static str,
    meaning: &'static str,
    example: &'static str,
    topic: &'static str,
}

/// Every word of the notation with its help, as JSON.
pub fn words_json() -> String {
    let described = |Entry { words, are_keywords, help }| {
        let &Help { signature, meaning, example, topic } = help;
        WordHelp { words, are_keywords, signature, meaning, example, topic }
    };
    json::text_of(&oddly_notation::entries().map(described).collect::<Vec<_>>())
}

/// The report that is drawn. The editor shows the names that have one value, so its labels leave them out.
pub fn shown(report: &Report) -> Report {
    labels::without_constants(report)
}

/// The chief figures of the first outputs of a sheet, as JSON. With a total, each roll says how often it gives that, in
/// this view.
pub fn briefs_json(
    report: &Report,
    sheet: &str,
    view: View,
    total: Option<Number>,
    options: &Options,
) -> Result<String> {
    let question = total.map(|number| ChanceQuestion { view, number });
    let briefing = Briefing { sheet, question: question.as_ref() };
    Ok(json::text_of(&brief::briefs(report, briefing, &layout(), &Meter::new(options))?))
}

/// The lines and the columns of cells that one page of a table holds.
const PAGE_LINES: usize = 200;
const PANEL_COLUMNS: usize = 12;
/// Each page is found by going through every row, which is slow beyond this many.
const MOST_PAGED_ROWS: u64 = 200_000;

/// The part of one table that is on a page.
#[derive(Default, Serialize)]
struct TablePart {
    title: Option<String>,
    subtitle: Option<String>,
    head: Vec<String>,
    lines: Vec<TableLine>,
    footnotes: Vec<String>,
    is_strategy: bool,
}

#[derive(Serialize)]
struct TablePage {
    /// Most reports have just the first table.
    #[serde(flatten)]
    first: TablePart,
    further: Vec<TablePart>,
    /// How exact the outputs are, and their caveats.
    remarks: String,
    /// Whether its CSV is a grid.
    has_grid: bool,
    /// Whether some table leaves out what [`Layout::all`] would show.
    is_folded: bool,
    page: usize,
    pages: usize,
    panel: usize,
    panels: usize,
}

/// The lines of a table that a page shows. A table with no lines still takes one, for its title.
struct Stretch<'a> {
    table: &'a TableModel<'a>,
    lines: Range<usize>,
}

/// Fills pages with the tables, one after another. There is always a page.
fn paginated<'a>(tables: &'a [TableModel]) -> Result<Vec<Vec<Stretch<'a>>>> {
    let mut pages = Vec::new();
    let mut page = Vec::new();
    let mut used = 0;
    for table in tables {
        let line_count = table.line_count()?;
        for start in (0..line_count.max(1)).step_by(PAGE_LINES) {
            let lines = start..line_count.min(start + PAGE_LINES);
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
    Ok(pages)
}

impl Stretch<'_> {
    fn panels(&self) -> usize {
        self.table.head.len().saturating_sub(1).div_ceil(PANEL_COLUMNS).max(1)
    }

    /// A table with fewer panels than its neighbours stays on its last.
    fn part(&self, panel: usize) -> Result<TablePart> {
        let TableModel { title, subtitle, head, footnotes, is_strategy, .. } = self.table;
        let first_column = panel.min(self.panels() - 1) * PANEL_COLUMNS;
        let mut lines = Vec::new();
        let mut index = 0;
        self.table.each_line(|line| {
            if self.lines.contains(&index) {
                let cells = line.cells.iter().skip(first_column).take(PANEL_COLUMNS).cloned().collect();
                lines.push(TableLine { label: line.label.clone(), cells, bar: None });
            }
            index += 1;
            Ok(())
        })?;
        let headings = head.iter().skip(1 + first_column).take(PANEL_COLUMNS);
        Ok(TablePart {
            title: title.clone(),
            subtitle: subtitle.clone(),
            head: head.first().into_iter().chain(headings).cloned().collect(),
            lines,
            footnotes: footnotes.clone(),
            is_strategy: *is_strategy,
        })
    }
}

/// One page of the table model, as JSON. A panel is a stretch of its columns.
pub fn table_json(report: &Report, layout: &Layout, page: usize, panel: usize, options: &Options) -> Result<String> {
    let meter = Meter::new(options);
    let is_too_long = report.outputs().iter().any(|output| output.table.shown_count() > MOST_PAGED_ROWS);
    let layout = if is_too_long { &layout.clone().all(false) } else { layout };
    let mut tables = tables(report, layout, &meter)?.tables;
    // A table that leaves rows out says so in a footnote, which names this setting.
    let advice = Setting::EveryRow.to_string();
    for footnote in tables.iter_mut().flat_map(|table| &mut table.footnotes).filter(|_| is_too_long) {
        *footnote = footnote.replace(&advice, "the CSV download");
    }
    let pages = paginated(&tables)?;
    let page = page.min(pages.len() - 1);
    let panels = pages[page].iter().map(Stretch::panels).max().unwrap_or(1);
    let panel = panel.min(panels - 1);
    let mut parts = pages[page].iter().map(|stretch| stretch.part(panel)).collect::<Result<Vec<_>>>()?.into_iter();
    Ok(json::text_of(&TablePage {
        first: parts.next().unwrap_or_default(),
        further: parts.collect(),
        remarks: labels::remarks(report.outputs()),
        has_grid: tables.iter().any(|table| table.is_grid),
        is_folded: tables.iter().flat_map(|table| &table.footnotes).any(|footnote| footnote.contains(&advice)),
        page,
        pages: pages.len(),
        panel,
        panels,
    }))
}

/// The chart model, as JSON.
pub fn chart_json(report: &Report, layout: &Layout, options: &Options) -> Result<String> {
    Ok(json::text_of(&chart::bare_chart(report, layout, &Meter::new(options))?))
}
