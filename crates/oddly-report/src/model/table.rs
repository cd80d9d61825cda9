//! The table model: cells of text, which the terminal, Markdown, HTML and the web page only arrange.
//!
//! `2d6` is one table, with a line labelled `7` whose cells read `16.67%` and `58.33%`.

use oddly_core::error::Result;
use oddly_core::meter::{Held, Meter};
use serde::Serialize;

/// The memory that a line takes beyond its text, and the same for each of its cells.
const LINE_BYTES: usize = 80;
const CELL_BYTES: usize = 88;
/// The work of making a line, for each of its bytes.
const BYTE_WORK: usize = 10;

#[derive(Clone, Default, Serialize)]
pub struct Cell {
    pub text: String,
    /// The chance that it shows, if it is to have a bar behind it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub share: Option<f64>,
    /// Its figure with every digit, if the text says no more than that.
    #[serde(skip)]
    pub number: Option<f64>,
}

impl From<String> for Cell {
    fn from(text: String) -> Cell {
        Cell { text, ..Cell::default() }
    }
}

#[derive(Clone, Default, Serialize)]
pub struct TableLine {
    /// What stands in the first column.
    pub label: String,
    pub cells: Vec<Cell>,
    /// The length of the bar at its end, in any unit.
    #[serde(skip)]
    pub bar: Option<f64>,
}

/// Hands each line of a table in turn to a visitor.
pub(super) type Lines<'a> = Box<dyn Fn(&mut dyn FnMut(&TableLine) -> Result<()>) -> Result<()> + 'a>;

/// All the tables of a report. Most reports have one; records and sweeps may have several.
pub struct Tables<'a> {
    /// The title of the sheet.
    pub title: Option<String>,
    pub tables: Vec<TableModel<'a>>,
}

#[derive(Default)]
pub struct TableModel<'a> {
    pub title: Option<String>,
    pub subtitle: Option<String>,
    /// The heading of the labels, and then of each column of cells; or nothing.
    pub head: Vec<String>,
    /// Every line; or, in a table too long to hold, a sample with the widest cells and the longest bar.
    pub lines: Vec<TableLine>,
    /// Whether the labels are text rather than numbers.
    pub has_text_labels: bool,
    pub footnotes: Vec<String>,
    /// Whether it shows choices, and no odds.
    pub is_strategy: bool,
    /// Whether it has a figure for each value of a sweep.
    pub is_grid: bool,
    /// Makes the lines of a table that is too long to hold.
    pub(super) endless: Option<Lines<'a>>,
    /// The memory that the lines take.
    pub(super) bytes: usize,
    pub(super) held: Held,
}

impl<'a> TableModel<'a> {
    pub(super) fn push(&mut self, line: TableLine, meter: &Meter) -> Result<()> {
        let cell_bytes: usize = line.cells.iter().map(|cell| CELL_BYTES + cell.text.len()).sum();
        let bytes = LINE_BYTES + line.label.len() + cell_bytes;
        self.bytes += bytes;
        meter.charge(BYTE_WORK * bytes)?;
        meter.grow(&mut self.held, self.bytes as f64)?;
        self.lines.push(line);
        Ok(())
    }

    pub fn each_line(&self, mut visit: impl FnMut(&TableLine) -> Result<()>) -> Result<()> {
        match &self.endless {
            Some(lines) => lines(&mut visit),
            None => self.lines.iter().try_for_each(visit),
        }
    }

    pub fn line_count(&self) -> Result<usize> {
        let mut count = 0;
        self.each_line(|_| {
            count += 1;
            Ok(())
        })?;
        Ok(count)
    }

    /// A line for each column, and a column for each line.
    pub(super) fn transposed(self) -> TableModel<'a> {
        let mut headings = self.head.into_iter();
        let mut head = Vec::from_iter(headings.next());
        let mut lines: Vec<TableLine> = headings.map(|label| TableLine { label, ..TableLine::default() }).collect();
        for column in self.lines {
            head.push(column.label);
            lines.iter_mut().zip(column.cells).for_each(|(line, cell)| line.cells.push(cell));
        }
        TableModel { head, lines, has_text_labels: true, ..self }
    }
}
