//! CSV of tables as they stand, for a sweep that is shown as a grid.
//!
//! `d20 + bonus >= ac` has a line for each `ac` and a column for each `bonus`. Several tables each get their title, and a
//! blank line between them.

use oddly_core::error::Result;

use super::quoted;
use crate::Output;
use crate::model::labels::{is_any_simulated, remarks};
use crate::model::{TableLine, TableModel};
use crate::write::Sink;

/// A label that is a number stays one.
fn field(text: &str) -> String {
    let is_number = text.parse::<f64>().is_ok_and(f64::is_finite);
    if is_number || text.is_empty() { text.into() } else { quoted(text) }
}

fn fields(line: &TableLine) -> String {
    let cells =
        line.cells.iter().map(|cell| cell.number.map_or_else(|| field(&cell.text), |number| format!("{number:?}")));
    std::iter::once(field(&line.label)).chain(cells).collect::<Vec<_>>().join(",")
}

pub(super) fn write(tables: &[TableModel], outputs: &[Output], sink: &mut Sink) -> Result<()> {
    for (index, table) in tables.iter().enumerate() {
        if index > 0 {
            sink.line("")?;
        }
        if tables.len() > 1 {
            let caption: Vec<String> = table.title.iter().chain(&table.subtitle).map(|text| quoted(text)).collect();
            sink.line(&caption.join(","))?;
        }
        if !table.head.is_empty() {
            sink.line(&table.head.iter().map(|heading| field(heading)).collect::<Vec<_>>().join(","))?;
        }
        table.each_line(|line| sink.line(&fields(line)))?;
    }
    if is_any_simulated(outputs) {
        sink.line(&format!("\n{}", quoted(&remarks(outputs))))?;
    }
    Ok(())
}
