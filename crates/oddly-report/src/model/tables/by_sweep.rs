//! Grids of the figures of a sweep.
//!
//! `d20 + 5 >= ac` and `2d20kh1 + 5 >= ac` get one grid, with a row for each `ac` and a column for each roll.
//! `d20 + bonus >= ac` uses two names, so it gets a grid of its own, with one name down and one across.

use oddly_core::error::{Result, printable};
use oddly_core::setting::Setting;

use super::Cells;
use crate::Output;
use crate::model::figure::{Measure, caption};
use crate::model::grid::{FigureGrid, Quantity};
use crate::model::labels::remarks;
use crate::model::sweeps::{Axis, Sweeps, SweptRoll};
use crate::model::table::{TableLine, TableModel};

impl<'a> Cells<'a> {
    pub(super) fn by_sweep(self, outputs: &[Output], sweeps: &Sweeps) -> Result<Vec<TableModel<'a>>> {
        let mut tables = Vec::new();
        for (index, axis) in sweeps.axes.iter().enumerate() {
            if sweeps.rolls.iter().any(|roll| roll.axes == [index]) {
                let rolls = sweeps.rolls.iter().filter(|roll| roll.axes == [index] || roll.axes.is_empty());
                tables.push(self.rolls_over_one_name(sweeps, axis, &Vec::from_iter(rolls))?);
            }
        }
        let are_level_rolls_shown = !tables.is_empty();
        for quantity in sweeps.rolls.iter().filter(|roll| roll.axes.len() > 1).flat_map(Quantity::all_of) {
            tables.push(self.roll_over_several_names(sweeps, &quantity)?);
        }
        let level: Vec<Output> = outputs.iter().filter(|output| !sweeps.is_swept(output)).cloned().collect();
        if !are_level_rolls_shown && !level.is_empty() {
            let table = if level[0].answers.is_empty() { self.summary(&level)? } else { self.answers(&level)? };
            tables.push(table);
        }
        if let Some(last) = tables.last_mut() {
            let level_remarks = remarks(&level);
            last.footnotes.retain(|footnote| *footnote != level_remarks);
            last.footnotes.push(remarks(outputs));
            if outputs.iter().any(|output| output.has_totals() && output.answers.is_empty()) {
                let more = if self.layout.summary {
                    "shows each output's deviation and ends"
                } else {
                    "shows the odds of each total"
                };
                last.footnotes.push(self.advised("totals are shown by their mean", Setting::EveryRow, more));
            }
        }
        Ok(tables)
    }

    pub(super) fn rolls_over_one_name(
        self,
        sweeps: &Sweeps,
        axis: &Axis,
        rolls: &[&SweptRoll],
    ) -> Result<TableModel<'a>> {
        let quantities: Vec<Quantity> = rolls.iter().flat_map(|roll| Quantity::all_of(roll)).collect();
        let grid = FigureGrid::of_one_name(axis, &quantities, self.need(), self.meter)?;
        let figures = caption(rolls.iter().flat_map(|roll| &roll.outputs).copied());
        let subtitle = subtitle(sweeps, format!("{figures} by {}", grid.down.name));
        Ok(TableModel { subtitle: Some(subtitle), is_grid: true, ..self.grid(&grid)? })
    }

    pub(super) fn roll_over_several_names(self, sweeps: &Sweeps, quantity: &Quantity) -> Result<TableModel<'a>> {
        let grid = FigureGrid::of_several_names(sweeps, quantity, self.need(), self.meter)?;
        let figures = match quantity.measure {
            Measure::Given => "chance of the condition",
            _ => caption(quantity.roll.outputs.iter().copied()),
        };
        let subtitle = subtitle(sweeps, format!("{figures} by {} and {}", grid.down.name, grid.across.name));
        Ok(TableModel { title: Some(quantity.label()), subtitle: Some(subtitle), is_grid: true, ..self.grid(&grid)? })
    }

    /// A grid as a table, with its totals if it has any. The corner names the two sides, as in `hits \ ones`.
    pub(super) fn grid(self, grid: &FigureGrid) -> Result<TableModel<'a>> {
        let FigureGrid { down, across, .. } = grid;
        let corner = match (self.layout.transpose, across.name.is_empty()) {
            (_, true) => down.name.clone(),
            (false, false) => format!("{} \\ {}", down.name, across.name),
            (true, false) => format!("{} \\ {}", across.name, down.name),
        };
        let has_totals = !down.totals.is_empty();
        let mut table = TableModel { head: vec![corner], ..TableModel::default() };
        table.head.extend(across.labels.iter().cloned());
        table.head.extend(has_totals.then(|| "total".into()));
        for (row, label) in down.labels.iter().enumerate() {
            let figures = grid.row(row).iter().chain(down.totals.get(row));
            let cells = figures.map(|figure| self.figure(figure.clone())).collect::<Result<_>>()?;
            table.push(TableLine { label: label.clone(), cells, bar: None }, self.meter)?;
        }
        if has_totals {
            let figures = across.totals.iter().chain([&None]);
            let cells = figures.map(|figure| self.figure(figure.clone())).collect::<Result<_>>()?;
            table.push(TableLine { label: "total".into(), cells, bar: None }, self.meter)?;
        }
        Ok(if self.layout.transpose { table.transposed() } else { table })
    }
}

/// What a grid holds, and then the names that have the same value throughout.
fn subtitle(sweeps: &Sweeps, contents: String) -> String {
    match &sweeps.constants[..] {
        [] => contents,
        constants => format!("{contents} · {}", printable(&constants.join(", "))),
    }
}
