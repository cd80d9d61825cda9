//! Sheets as HTML, for notebooks. They have no style of their own, and take that of the page.

use super::sheet::Sheet;
use super::sink::Sink;
use crate::error::Result;

/// Text for the inside of an element, in HTML or SVG.
pub(super) fn escaped(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}

fn row(cells: &[String], first: &str, others: &str) -> String {
    let tags = std::iter::once(first).chain(std::iter::repeat(others));
    let cells = cells.iter().zip(tags).map(|(cell, tag)| format!("<{tag}>{}</{tag}>", escaped(cell)));
    format!("<tr>{}</tr>", cells.collect::<String>())
}

pub(super) fn write(sheet: &Sheet, sink: &mut Sink) -> Result<()> {
    let title = sheet.title.iter().map(|title| format!("<strong>{}</strong>", escaped(title)));
    let heading: Vec<_> = title.chain(sheet.subtitle.as_deref().map(escaped)).collect();
    if !heading.is_empty() {
        sink.line(&format!("<p>{}</p>", heading.join("<br>")))?;
    }
    if !sheet.rows.is_empty() {
        sink.line(&format!("<table>\n<thead>{}</thead>\n<tbody>", row(&sheet.head, "th", "th")))?;
        sheet.rows.iter().try_for_each(|cells| sink.line(&row(cells, "th", "td")))?;
        sink.line("</tbody>\n</table>")?;
    }
    sheet.footnotes.iter().try_for_each(|footnote| sink.line(&format!("<p><small>{}</small></p>", escaped(footnote))))
}
