//! Sheets as a terminal table.

use unicode_width::UnicodeWidthStr;

use super::Layout;
use super::sheet::Sheet;
use super::sink::Sink;
use crate::error::Result;

const GAP: usize = 2;
const LONGEST_BAR: usize = 60;
/// A column heading wider than this is replaced by a number, and spelled out above the table.
const WIDEST_HEADING: usize = 16;
const BOLD: &str = "1";
const DIM: &str = "2";
const CYAN: &str = "36";

struct Terminal<'a, 'b> {
    sink: &'a mut Sink<'b>,
    colour: bool,
    width: usize,
}

pub(super) fn write(sheet: &Sheet, layout: &Layout, sink: &mut Sink) -> Result<()> {
    Terminal { sink, colour: layout.colour, width: layout.width.unwrap_or(80) }.sheet(sheet)
}

/// A bar in eighths of a column.
fn bar(share: f64, room: usize) -> String {
    let eighths = (share * (8 * room) as f64).round() as usize;
    "█".repeat(eighths / 8) + ["", "▏", "▎", "▍", "▌", "▋", "▊", "▉"][eighths % 8]
}

impl Terminal<'_, '_> {
    fn styled(&self, style: &str, text: &str) -> String {
        if self.colour && !text.is_empty() { format!("\x1b[{style}m{text}\x1b[0m") } else { text.to_owned() }
    }

    fn line(&mut self, style: &str, text: &str) -> Result<()> {
        self.sink.line(&self.styled(style, text))
    }

    fn sheet(&mut self, sheet: &Sheet) -> Result<()> {
        if let Some(title) = &sheet.title {
            self.line(BOLD, title)?;
        }
        if let Some(subtitle) = &sheet.subtitle {
            self.sink.line(subtitle)?;
        }
        let Some(first_row) = sheet.rows.first() else { return Ok(()) };
        let mut widths = vec![0; first_row.len()];
        for row in &sheet.rows {
            self.sink.meter.charge(50 * row.len())?;
            widths.iter_mut().zip(row).for_each(|(width, cell)| *width = cell.width().max(*width));
        }
        let mut head = sheet.head.clone();
        let whole: usize = widths.iter().zip(&head).map(|(width, heading)| GAP + heading.width().max(*width)).sum();
        // Long labels would leave no room for the figures, so they too are spelled out above the table.
        let numbered = sheet.labelled && whole > self.width + GAP && widths[0] > self.width / 2;
        if numbered {
            for (number, row) in (1..).zip(&sheet.rows) {
                self.sink.line(&format!("{} {}", self.styled(BOLD, &format!("({number})")), row[0]))?;
            }
            widths[0] = format!("({})", sheet.rows.len()).len();
        }
        let whole: usize = widths.iter().zip(&head).map(|(width, heading)| GAP + heading.width().max(*width)).sum();
        let keyed = whole > self.width + GAP && head.iter().any(|heading| heading.width() > WIDEST_HEADING);
        for (column, heading) in head.iter_mut().enumerate() {
            if keyed && column > 0 {
                let key = format!("[{column}]");
                self.sink.line(&format!("{} {heading}", self.styled(BOLD, &key)))?;
                *heading = key;
            }
            widths[column] = widths[column].max(heading.width());
        }
        // Columns that do not fit go on in further panels, each with the first column again.
        let (mut from, mut below_text) = (1, keyed || numbered || sheet.title.is_some());
        while from < widths.len() {
            let mut used = widths[0];
            let fits = |width: &&usize| {
                used += GAP + **width;
                used <= self.width || !sheet.bars.is_empty()
            };
            let to = from + widths[from..].iter().take_while(fits).count().max(1);
            if std::mem::replace(&mut below_text, true) {
                self.sink.line("")?;
            }
            self.panel(sheet, &head, &widths, from..to, numbered)?;
            from = to;
        }
        if !sheet.footnotes.is_empty() {
            self.sink.line("")?;
        }
        sheet.footnotes.iter().try_for_each(|footnote| self.line(DIM, footnote))
    }

    fn panel(
        &mut self,
        sheet: &Sheet,
        head: &[String],
        widths: &[usize],
        columns: std::ops::Range<usize>,
        numbered: bool,
    ) -> Result<()> {
        let aligned = |label: &str, cells: &[String]| {
            let padding = " ".repeat(widths[0] - label.width());
            let mut line = if sheet.labelled { label.to_owned() + &padding } else { padding + label };
            for column in columns.clone() {
                line.extend(std::iter::repeat_n(' ', GAP + widths[column] - cells[column].width()));
                line.push_str(&cells[column]);
            }
            line
        };
        if !head.is_empty() {
            self.line(BOLD, &aligned(&head[0], head))?;
        }
        let used = widths[0] + widths[columns.clone()].iter().map(|width| width + GAP).sum::<usize>() + GAP;
        let room = self.width.saturating_sub(used).min(LONGEST_BAR);
        let longest = sheet.bars.iter().copied().fold(f64::MIN_POSITIVE, f64::max);
        for (i, row) in sheet.rows.iter().enumerate() {
            if columns.len() + 1 < widths.len() && row[columns.clone()].iter().all(String::is_empty) {
                continue;
            }
            let bar = sheet.bars.get(i).map(|length| bar(length / longest, room)).unwrap_or_default();
            let line = if numbered { aligned(&format!("({})", i + 1), row) } else { aligned(&row[0], row) };
            self.sink.line(format!("{}  {}", line, self.styled(CYAN, &bar)).trim_end())?;
        }
        Ok(())
    }
}
