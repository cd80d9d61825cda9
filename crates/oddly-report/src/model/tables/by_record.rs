//! The tables of one output of records, such as `{hits: a, ones: b}`.
//!
//! Each field gets the table that it would have as a roll. Then two fields get a grid, with `hits` down and `ones`
//! across. More get a line for each record.

use oddly_core::distribution::{Distribution, View};
use oddly_core::error::{Result, printable};
use oddly_core::number::{Chance, Need};
use oddly_core::setting::Setting;

use super::Cells;
use crate::model::grid::FigureGrid;
use crate::model::rows::Length;
use crate::model::table::{Cell, TableLine, TableModel};
use crate::{Output, Records};

/// The outcome that stands for all the records that get no line of their own.
const THE_REST: i64 = i64::MAX;

impl<'a> Cells<'a> {
    pub(super) fn by_record(self, output: &Output) -> Result<Vec<TableModel<'a>>> {
        let mut tables = vec![self.heading(output)?];
        let Some(records) = output.records().filter(|_| !output.table.is_empty()) else { return Ok(tables) };
        for (name, mut field) in records.fields.iter().zip(output.each_field(str::to_owned, self.meter)?) {
            // The heading has said what holds for all the fields.
            field.given = None;
            if field.is_yes_or_no() {
                tables.push(TableModel { subtitle: None, ..self.yes_or_no(&field.labelled(name.clone()))? });
                continue;
            }
            let subtitle = self.statistics(&field);
            let mut table = self.by_total(vec![field])?;
            table.footnotes.retain(|_| !self.layout.transpose);
            tables.push(TableModel { title: Some(printable(name)), subtitle, ..table });
        }
        match records.fields.len() {
            ..=1 => {}
            // The end of a terminal's text is in view, and the top of a page's.
            2 if self.layout.is_for_page => tables.insert(1, self.two_fields(output, records)?),
            2 => tables.push(self.two_fields(output, records)?),
            _ => tables.push(self.joint_lines(output, records)?),
        }
        Ok(tables)
    }

    fn two_fields(self, output: &Output, records: &Records) -> Result<TableModel<'a>> {
        let grid = FigureGrid::of_two_fields(output, records, self.layout, self.need(), self.meter)?;
        let mut table = self.grid(&grid)?;
        table.title = Some(format!("{} and {} together", grid.down.name, grid.across.name));
        let foldings: Vec<String> = grid.down.folding.into_iter().chain(grid.across.folding).collect();
        if !foldings.is_empty() {
            table.footnotes.push(self.advised(&foldings.join(" · "), Setting::EveryRow, "shows every value"));
        }
        Ok(table)
    }

    /// A line for each record, with a column for each field. Of many records, only the likeliest get one.
    fn joint_lines(self, output: &Output, records: &Records) -> Result<TableModel<'a>> {
        let mut table = TableModel { title: Some("all fields together".into()), ..TableModel::default() };
        table.head.extend(records.fields.iter().map(|field| printable(field)));
        table.head.push("chance".into());
        let mut shown = output.table.clone();
        if !self.layout.all && shown.len() > Length::TABLE.whole {
            let kept = Length::TABLE.folded;
            let records = shown.len();
            table.footnotes.push(self.folded(&format!("{records} rows: the {kept} likeliest")));
            shown = self.likeliest(&shown, kept)?;
        }
        for row in shown.each_row(View::Normal, self.need(), self.meter) {
            let row = row?;
            table.push(self.joint_line(records, row.outcome, output.as_seen(row.chance))?, self.meter)?;
        }
        Ok(table)
    }

    /// The same odds, with all but the `kept` likeliest outcomes merged into [`THE_REST`].
    fn likeliest(self, table: &Distribution, kept: usize) -> Result<Distribution> {
        let mut rows = Vec::new();
        for row in table.each_row(View::Normal, Need::Rough, self.meter) {
            let row = row?;
            rows.push((row.outcome, row.chance.to_f64()));
        }
        rows.sort_by(|(_, a), (_, b)| b.total_cmp(a));
        let likeliest: Vec<i64> = rows.iter().take(kept).map(|(outcome, _)| *outcome).collect();
        table.mapped(|outcome| Ok(if likeliest.contains(&outcome) { outcome } else { THE_REST }), self.meter)
    }

    fn joint_line(self, records: &Records, outcome: i64, chance: Chance) -> Result<TableLine> {
        let chance = self.chance(Some(chance))?;
        let mut line = TableLine { label: "others".into(), ..TableLine::default() };
        if outcome == THE_REST {
            line.cells.resize(records.fields.len() - 1, Cell::default());
        } else {
            let mut texts = records
                .values_of(outcome)
                .iter()
                .zip(&records.units)
                .map(|(value, unit)| printable(&value.in_unit(*unit, self.layout.spelling())));
            line.label = texts.next().unwrap_or_default();
            line.cells.extend(texts.map(Cell::from));
            line.bar = chance.share;
        }
        line.cells.push(chance);
        Ok(line)
    }
}
