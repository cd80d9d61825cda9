//! Tables with a line for each total or name: of one output, with bars, or of several side by side.
//!
//! `3d6` has lines from 3 to 18, each with its chance and its running chance. Beside `4d6kh3`, each has one column.

use oddly_core::distribution::{Share, View};
use oddly_core::error::{Result, printable};
use oddly_core::number::Chance;
use oddly_core::setting::Setting;

use super::Cells;
use super::cells::FRACTION_WORK;
use crate::model::figure::Moment;
use crate::model::labels::{ShortLabels, remarks};
use crate::model::rows::{Length, OpenRows, Rows};
use crate::model::table::{Cell, TableLine, TableModel};
use crate::model::{Column, Row, every_row};
use crate::{Number, Output};

/// A table of every row is held whole if it has no more cells than this. A longer one is written as it is made.
const HELD_CELLS: usize = 50_000;
/// The lines of these percentiles, of the ends and of the peak stand for a table that is not held.
const SAMPLED: [f64; 5] = [0.01, 1.0, 50.0, 99.0, 99.99];
/// The memory that a cell of a held table takes, and the work of one that is written as it is made.
const CELL_BYTES: u64 = 100;
const CELL_WORK: usize = 600;

/// The chances that each line of a table is made from.
struct LineChances {
    output: usize,
    view: View,
}

/// One table in the making.
struct ByTotal<'a> {
    cells: Cells<'a>,
    outputs: Vec<Output>,
    /// Whether it is of one output, which leaves room for its running chance and a bar.
    is_single: bool,
    are_percents: bool,
}

impl<'a> Cells<'a> {
    pub(super) fn by_total(self, outputs: Vec<Output>) -> Result<TableModel<'a>> {
        let is_single = outputs.len() == 1 && !self.layout.transpose;
        let are_percents = outputs.iter().all(|output| output.is_percent);
        let by_total = ByTotal { cells: self, outputs, is_single, are_percents };
        let table = if is_single { by_total.frame_of_one()? } else { by_total.frame_of_several() };
        if is_single && by_total.outputs[0].table.is_empty() {
            return Ok(TableModel {
                title: table.title,
                subtitle: Some("no outcomes".into()),
                ..TableModel::default()
            });
        }
        let table = by_total.filled(table)?;
        Ok(if self.layout.transpose { table.transposed() } else { table })
    }
}

impl<'a> ByTotal<'a> {
    fn has_only_names(&self) -> bool {
        self.outputs.iter().all(|output| output.statistics.is_none())
    }

    /// The view of the second column of a single output.
    fn running_view(&self) -> View {
        if self.cells.layout.view == View::AtMost { View::AtMost } else { View::AtLeast }
    }

    /// The view that a single output's ways, fraction and bar are of.
    fn counted_view(&self) -> View {
        if self.has_only_names() { View::Normal } else { self.cells.layout.view }
    }

    fn shows_fractions(&self) -> bool {
        self.cells.total(&self.outputs[0]).is_some_and(|total| !self.cells.is_long(total))
    }

    fn frame_of_one(&self) -> Result<TableModel<'a>> {
        let output = &self.outputs[0];
        let named = output.is_named();
        let counted = |heading: &str| match self.counted_view() {
            View::Normal => heading.into(),
            view => format!("{heading} {}", view.heading()),
        };
        let total = self.cells.total(output);
        let headings = [
            Some(if named { "result" } else { "total" }.into()),
            total.map(|_| counted("ways")),
            self.shows_fractions().then(|| counted("fraction")),
            Some("chance".into()),
            (!named).then(|| self.running_view().heading().into()),
        ];
        let mut footnotes = Vec::from_iter(self.cells.condition(output)?.into_iter().chain(self.never_seen(output)));
        // The page has no room for the subtitle, which says this too.
        if let Some(total) = total.filter(|_| self.cells.layout.is_for_page) {
            footnotes.push(format!("out of {} ways", self.cells.count(total)?));
        }
        if total.is_some() && !self.shows_fractions() {
            footnotes.push(self.cells.advised("the fractions are too long to show", Setting::EveryRow, "shows them"));
        }
        Ok(TableModel {
            title: Some(printable(&output.label)),
            subtitle: Some(self.cells.subtitle(output)?),
            head: headings.into_iter().flatten().collect(),
            has_text_labels: named,
            footnotes,
            ..TableModel::default()
        })
    }

    /// The names that no play of a simulation has given. They may be only rare.
    fn never_seen(&self, output: &Output) -> Option<String> {
        let bound = output.interval_of_share(0.0)?.text(0.0, true, self.cells.layout.digits);
        let names = (0..).zip(output.names().filter(|_| output.records().is_none())?);
        let is_unseen = |(outcome, _): &(i64, &String)| output.table.outcomes().all(|seen| seen != *outcome);
        let unseen: Vec<String> = names.filter(is_unseen).map(|(_, name)| printable(name)).collect();
        (!unseen.is_empty()).then(|| format!("never seen, so {bound}: {}", unseen.join(", ")))
    }

    fn frame_of_several(&self) -> TableModel<'a> {
        let has_text_labels = self.has_only_names();
        let corner = match self.cells.layout.view {
            _ if has_text_labels => "result",
            View::Normal => "total",
            view => view.heading(),
        };
        let ShortLabels { title, labels } = ShortLabels::of(&self.outputs);
        let head = std::iter::once(corner.into()).chain(labels).collect();
        TableModel { title, head, has_text_labels, footnotes: vec![remarks(&self.outputs)], ..TableModel::default() }
    }

    fn readings(&self) -> Vec<LineChances> {
        match self.is_single {
            true => [View::Normal, self.running_view()].map(|view| LineChances { output: 0, view }).into(),
            false => {
                (0..self.outputs.len()).map(|output| LineChances { output, view: self.cells.layout.view }).collect()
            }
        }
    }

    /// The line for a row, given a chance for each of the [`readings`](Self::readings).
    fn line(&self, row: &Row, chances: Vec<Option<Chance>>) -> Result<TableLine> {
        let label = printable(&row.label(self.cells.layout.spelling().or_percent(self.are_percents)));
        if self.is_single
            && let [Some(chance), Some(running)] = &chances[..]
        {
            return self.line_of_one(label, chance, running);
        }
        let cells = chances.into_iter().map(|chance| self.cells.chance(chance)).collect::<Result<_>>()?;
        Ok(TableLine { label, cells, bar: None })
    }

    fn line_of_one(&self, label: String, chance: &Chance, running: &Chance) -> Result<TableLine> {
        let mut line = TableLine { label, ..TableLine::default() };
        let is_of_running = self.counted_view() != View::Normal;
        let counted = if is_of_running { running } else { chance };
        if let Some((ways, total)) = counted.fraction().filter(|_| self.cells.layout.counts) {
            self.cells.meter.charge(FRACTION_WORK * total.printing_work())?;
            line.cells.push(self.cells.count(ways)?.into());
            line.cells.extend(self.shows_fractions().then(|| counted.to_string().into()));
        }
        line.bar = Some(counted.to_f64());
        let cell = |chance, has_bar: bool| Cell { share: line.bar.filter(|_| has_bar), ..self.cells.percent(chance) };
        let [plain, running] = [cell(chance, !is_of_running), cell(running, is_of_running)];
        line.cells.push(plain);
        line.cells.extend((!self.has_only_names()).then_some(running));
        Ok(line)
    }

    /// The lines under several outputs' totals: their means, their deviations, and the chances of their conditions.
    fn closing_lines(&self) -> Result<Vec<TableLine>> {
        let mut lines = Vec::new();
        if self.is_single {
            return Ok(lines);
        }
        if !self.has_only_names() {
            lines.push(self.line_of_moments("mean", |[mean, _]| mean));
            lines.push(self.line_of_moments("deviation", |[_, deviation]| deviation));
        }
        if self.outputs.iter().any(|output| output.given.is_some()) {
            let cells = self.outputs.iter().map(|output| self.cells.chance(output.given.clone()));
            lines.push(TableLine { label: "given".into(), cells: cells.collect::<Result<_>>()?, bar: None });
        }
        Ok(lines)
    }

    fn line_of_moments(&self, label: &str, pick: fn([Moment; 2]) -> Moment) -> TableLine {
        let cell = |output: &Output| match output.mean_and_deviation() {
            Some(moments) => self.cells.moment(pick(moments)).into(),
            None => Cell::default(),
        };
        TableLine { label: label.into(), cells: self.outputs.iter().map(cell).collect(), bar: None }
    }

    /// The rows that stand for a table too long to hold.
    fn sample(&self) -> Result<Rows<'_>> {
        let meter = self.cells.meter;
        let mut numbers = Vec::new();
        for output in self.outputs.iter().filter(|output| output.statistics.is_some()) {
            let mut shown = output.shown_numbers(&..);
            numbers.extend(shown.next().into_iter().chain(shown.next_back()));
            numbers.extend(output.table.likeliest(meter)?.map(|outcome| output.scale().number_of(outcome)));
            for percent in SAMPLED {
                numbers.extend(output.number_at_share(Share::new(percent)?, meter)?);
            }
        }
        Ok(Rows::of(Number::ascending(&numbers, meter)?, &self.outputs))
    }

    /// Whether the table of every row can be held whole.
    fn can_be_held(&self) -> Result<bool> {
        let Cells { layout, meter } = self.cells;
        let most_cells = if layout.transpose { (meter.max_memory() / CELL_BYTES) as usize } else { HELD_CELLS };
        let fits = !Rows::exceed(&self.outputs, most_cells / self.outputs.len());
        // A transposed table has its totals across, so it cannot be written a line at a time. It must fit in memory.
        if layout.transpose && !fits {
            meter.reserve(f64::INFINITY)?;
        }
        Ok(fits)
    }

    fn filled(self, mut table: TableModel<'a>) -> Result<TableModel<'a>> {
        let Cells { layout, meter } = self.cells;
        let is_endless = layout.all && !self.can_be_held()?;
        if is_endless {
            self.push_rows(&self.sample()?, &mut table)?;
        } else if layout.all {
            self.every_line(&mut |line| table.push(line.clone(), meter))?;
        } else {
            self.push_rows(&Rows::folded(&self.outputs, Length::TABLE, meter)?, &mut table)?;
        }
        if self.is_single && self.outputs[0].table.is_trimmed() {
            table.footnotes.push(self.cells.advised(
                "totals rarer than 1e-300 have no row",
                Setting::AtLeast,
                "reaches them",
            ));
        }
        if is_endless {
            table.endless = Some(Box::new(move |visit| self.every_line(visit)));
        }
        Ok(table)
    }

    /// Adds the lines of a few rows, each worked out on its own, and the closing lines.
    fn push_rows(&self, rows: &Rows, table: &mut TableModel) -> Result<()> {
        let meter = self.cells.meter;
        let _held = meter.reserve((size_of::<Chance>() * rows.len()) as f64 * self.outputs.len() as f64)?;
        let mut columns = Vec::new();
        for LineChances { output, view } in self.readings() {
            let output = &self.outputs[output];
            let chances = rows.chances(output, view, self.cells.need(), meter)?.into_iter();
            columns.push(chances.map(|chance| chance.map(|chance| output.as_seen(chance))));
        }
        for row in rows.iter() {
            let chances = columns.iter_mut().map(|column| column.next().flatten()).collect();
            table.push(self.line(&row, chances)?, meter)?;
        }
        table.footnotes.extend(rows.folding.as_ref().map(|folding| self.cells.folded(&folding.note())));
        self.closing_lines()?.into_iter().try_for_each(|line| table.push(line, meter))
    }

    /// Makes every line in turn, reading each output once from end to end, and then the closing lines.
    fn every_line(&self, visit: &mut dyn FnMut(&TableLine) -> Result<()>) -> Result<()> {
        let column = |LineChances { output, view }| {
            Column::new(&self.outputs[output], view, self.cells.need(), self.cells.meter)
        };
        let mut columns: Vec<Column> = self.readings().into_iter().map(column).collect();
        let open_rows = OpenRows::of(&self.outputs);
        for row in every_row(&self.outputs).map(|row| open_rows.opened(row)) {
            self.cells.meter.charge(CELL_WORK * columns.len())?;
            let chances = columns.iter_mut().map(|column| column.chance(&row)).collect::<Result<_>>()?;
            visit(&self.line(&row, chances)?)?;
        }
        self.closing_lines()?.iter().try_for_each(visit)
    }
}
