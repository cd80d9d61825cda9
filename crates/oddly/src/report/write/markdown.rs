//! A table as Markdown.

use super::Sink;
use crate::error::Result;
use crate::report::model::Table;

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

fn row<'a>(cells: impl Iterator<Item = &'a String>) -> String {
    format!("| {} |", cells.map(|cell| escaped(cell)).collect::<Vec<_>>().join(" | "))
}

pub(super) fn write(table: &Table, sink: &mut Sink) -> Result<()> {
    let title = table.title.iter().map(|title| format!("**{}**", escaped(title.trim())));
    let heading: Vec<_> = title.chain(table.subtitle.as_deref().map(escaped)).collect();
    if !heading.is_empty() {
        sink.line(&heading.join(" · "))?;
    }
    if let Some(first) = table.lines.first() {
        sink.push(if heading.is_empty() { "" } else { "\n" })?;
        sink.line(&if table.head.is_empty() { "| question | answer |".into() } else { row(table.head.iter()) })?;
        sink.line(&format!("|{}|{}", if table.labelled { ":--" } else { "--:" }, "--:|".repeat(first.cells.len())))?;
    }
    table
        .each_line(|line| sink.line(&row([&line.label].into_iter().chain(line.cells.iter().map(|cell| &cell.text)))))?;
    table.footnotes.iter().try_for_each(|footnote| sink.line(&format!("\n{}", escaped(footnote))))
}
