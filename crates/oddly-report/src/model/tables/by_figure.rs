//! The tables of outputs that roll no dice.
//!
//! `Ratio: mean(a) / mean(b)` is the one line `Ratio: 1.043`. A record of figures is a row, and a sweep is a grid.

use oddly_core::error::{Result, printable};

use super::Cells;
use crate::model::chart::Spread;
use crate::model::fields::{fields_under_title, has_fields};
use crate::model::grid::Quantity;
use crate::model::labels::remarks_on_figures;
use crate::model::rows::Length;
use crate::model::sweeps::Sweeps;
use crate::model::table::{Cell, TableLine, TableModel};
use crate::{Format, Output};

impl<'a> Cells<'a> {
    pub(super) fn by_figure(self, figures: &[Output]) -> Result<Vec<TableModel<'a>>> {
        let sweeps = Sweeps::of(figures);
        let (swept, level): (Vec<Output>, Vec<Output>) =
            figures.iter().cloned().partition(|figure| sweeps.is_swept(figure));
        let mut tables = Vec::new();
        for alike in level.chunk_by(|a, b| a.fields() == b.fields()) {
            tables.push(match alike {
                [only] if !has_fields(only) => {
                    TableModel { title: Some(self.figure_line(only)), ..TableModel::default() }
                }
                _ => self.figure_rows(alike)?,
            });
        }
        tables.extend(self.figure_grids(&swept)?);
        Ok(tables)
    }

    /// The value of a figure. The blank record has none.
    pub fn amount(self, figure: &Output) -> String {
        figure.amount().map_or_else(|| "blank".into(), |amount| amount.text(self.layout))
    }

    /// As in `Spread: 1.708 (floating point)`.
    pub fn figure_line(self, figure: &Output) -> String {
        let line = format!("{}: {}", printable(&figure.label), self.amount(figure));
        match remarks_on_figures(std::slice::from_ref(figure)) {
            Some(remarks) => format!("{line} ({remarks})"),
            None => line,
        }
    }

    /// A line for each figure. If they are records, they have the same fields, and each field has a column.
    fn figure_rows(self, figures: &[Output]) -> Result<TableModel<'a>> {
        let mut table = TableModel { head: vec!["figure".into()], has_text_labels: true, ..TableModel::default() };
        match figures[0].fields() {
            Some(fields @ [_, ..]) => table.head.extend(fields.iter().map(|field| printable(field))),
            _ => table.head.push("value".into()),
        }
        for figure in figures {
            let fields = figure.each_field(str::to_owned, self.meter)?;
            let values = if fields.is_empty() { std::slice::from_ref(figure) } else { &fields };
            let cells = values.iter().map(|value| Cell::from(self.amount(value))).collect();
            table.push(TableLine { label: printable(&figure.label), cells, bar: None }, self.meter)?;
        }
        table.footnotes.extend(remarks_on_figures(figures));
        Ok(if self.layout.transpose { table.transposed() } else { table })
    }

    /// A grid for the figures of each one name, and one for each figure of several names.
    fn figure_grids(self, swept: &[Output]) -> Result<Vec<TableModel<'a>>> {
        let apart = fields_under_title(swept, self.meter)?;
        let sweeps = Sweeps::of(&apart.outputs);
        let mut tables = Vec::new();
        for (index, axis) in sweeps.axes.iter().enumerate() {
            let rolls = Vec::from_iter(sweeps.rolls.iter().filter(|roll| roll.axes == [index]));
            if !rolls.is_empty() {
                tables.push(self.rolls_over_one_name(&sweeps, axis, &rolls)?);
            }
        }
        for quantity in sweeps.rolls.iter().filter(|roll| roll.axes.len() > 1).flat_map(Quantity::all_of) {
            tables.push(self.roll_over_several_names(&sweeps, &quantity)?);
        }
        for table in &mut tables {
            let title: Vec<String> = apart.title.iter().cloned().chain(table.title.take()).collect();
            table.title = (!title.is_empty()).then(|| title.join(": "));
            self.thin_out(table);
        }
        if let Some(last) = tables.last_mut() {
            last.footnotes.extend(remarks_on_figures(swept));
        }
        Ok(tables)
    }

    /// Of a long grid, keeps some lines that are evenly spread.
    fn thin_out(self, table: &mut TableModel) {
        let rows = table.lines.len();
        if !self.layout.all && self.layout.format != Format::Csv && rows > Length::TABLE.whole {
            table.lines = Spread::new(rows, Length::TABLE.folded).pick(std::mem::take(&mut table.lines)).collect();
            table.footnotes.push(self.folded(&format!("{rows} rows: {} evenly spread", table.lines.len())));
        }
    }
}
