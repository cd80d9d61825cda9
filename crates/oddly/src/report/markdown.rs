//! Sheets as Markdown tables.

use super::sheet::Sheet;
use super::sink::Sink;
use crate::error::Result;

/// Text that no Markdown reader takes for markup, HTML or a link.
fn escaped(text: &str) -> String {
    let mut safe = String::with_capacity(text.len());
    let mut before = ' ';
    for letter in text.chars() {
        match letter {
            '<' => safe.push_str("&lt;"),
            '&' => safe.push_str("&amp;"),
            '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '~' | '$' | '@' => safe.extend(['\\', letter]),
            '/' if before == ':' => safe.push_str("\\/"),
            _ => safe.push(letter),
        }
        before = letter;
    }
    safe
}

fn row(cells: &[String]) -> String {
    format!("| {} |", cells.iter().map(|cell| escaped(cell)).collect::<Vec<_>>().join(" | "))
}

pub(super) fn write(sheet: &Sheet, sink: &mut Sink) -> Result<()> {
    let title = sheet.title.iter().map(|title| format!("**{}**", escaped(title.trim())));
    let heading: Vec<_> = title.chain(sheet.subtitle.as_deref().map(escaped)).collect();
    if !heading.is_empty() {
        sink.line(&heading.join(" · "))?;
    }
    if let Some(first) = sheet.rows.first() {
        sink.push(if heading.is_empty() { "" } else { "\n" })?;
        sink.line(&if sheet.head.is_empty() { "| question | answer |".into() } else { row(&sheet.head) })?;
        sink.line(&format!("|{}|{}", if sheet.labelled { ":--" } else { "--:" }, "--:|".repeat(first.len() - 1)))?;
    }
    sheet.rows.iter().try_for_each(|cells| sink.line(&row(cells)))?;
    sheet.footnotes.iter().try_for_each(|footnote| sink.line(&format!("\n{}", escaped(footnote))))
}
