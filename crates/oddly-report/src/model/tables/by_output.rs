//! Tables with a line for each output: the summary, and the answers to questions.
//!
//! In a summary, the line of `3d6` holds its mean, deviation, lowest, median and highest, and that of `d20 >= 15` its
//! chance.

use oddly_core::error::{Result, printable};

use super::Cells;
use crate::Output;
use crate::answer::Answer;
use crate::model::figure::Figure;
use crate::model::labels::{RowLabels, is_any_simulated, remarks};
use crate::model::possible_names;
use crate::model::table::{Cell, TableLine, TableModel};

const STATISTICS: [&str; 5] = ["mean", "deviation", "lowest", "median", "highest"];

impl<'a> Cells<'a> {
    /// A table of these headings, with the line that `line_of` makes for each output, and a column for conditions.
    fn by_output(
        self,
        outputs: &[Output],
        headings: Vec<String>,
        line_of: impl Fn(&Output) -> Result<TableLine>,
    ) -> Result<TableModel<'a>> {
        let RowLabels { title, heading, labels } = RowLabels::of(outputs);
        let has_conditions = outputs.iter().any(|output| output.given.is_some());
        let mut table = TableModel { title, head: vec![heading], has_text_labels: true, ..TableModel::default() };
        table.head.extend(headings);
        table.head.extend(has_conditions.then(|| "given".into()));
        for (output, label) in outputs.iter().zip(labels) {
            let mut line = TableLine { label, ..line_of(output)? };
            if has_conditions {
                line.cells.push(self.chance(output.given.clone())?);
            }
            table.push(line, self.meter)?;
        }
        table.footnotes.push(remarks(outputs));
        Ok(table)
    }

    pub(super) fn summary(self, outputs: &[Output]) -> Result<TableModel<'a>> {
        let has_totals = outputs.iter().any(Output::has_totals);
        let has_questions = outputs.iter().any(Output::is_yes_or_no);
        let names = possible_names(outputs.iter());
        let mut headings = Vec::new();
        if has_totals {
            let is_simulated = is_any_simulated(outputs);
            let is_end = |heading: &str| is_simulated && matches!(heading, "lowest" | "highest");
            headings.extend(
                STATISTICS.map(|heading| if is_end(heading) { format!("{heading} seen") } else { heading.into() }),
            );
            headings.extend(self.layout.percentiles.iter().map(|percent| format!("percentile {percent}")));
        }
        headings.extend(has_questions.then(|| "chance".into()));
        headings.extend(names.iter().map(|name| printable(name)));
        self.by_output(outputs, headings, |output| {
            let mut line = TableLine::default();
            if has_totals {
                line.cells.extend(self.statistic_cells(output)?);
                for total in output.percentiles(&self.layout.percentiles, self.meter)? {
                    let text = output.has_totals().then(|| self.limit(total.as_ref(), output.is_percent));
                    line.cells.push(text.unwrap_or_default().into());
                }
            }
            if has_questions {
                let yes = self.seen_in(output, output.yes(self.meter)?)?;
                line.bar = yes.share.filter(|_| !has_totals && names.is_empty());
                line.cells.push(yes);
            }
            for name in &names {
                line.cells.push(self.seen_in(output, output.chance_of_name(name, self.need(), self.meter)?)?);
            }
            Ok(line)
        })
    }

    fn statistic_cells(self, output: &Output) -> Result<[Cell; STATISTICS.len()]> {
        let (Some(statistics), Some([mean, deviation]), true) =
            (&output.statistics, output.mean_and_deviation(), output.has_totals())
        else {
            return Ok(Default::default());
        };
        let [lowest, highest] = statistics.limits();
        let texts = [
            self.moment(mean),
            self.moment(deviation),
            self.limit(lowest, output.is_percent),
            self.limit(output.median(self.meter)?.as_ref().or(Some(&statistics.lowest)), output.is_percent),
            self.limit(highest, output.is_percent),
        ];
        Ok(texts.map(Cell::from))
    }

    /// A column for each question; or, for a single output, a line.
    pub(super) fn answers(self, outputs: &[Output]) -> Result<TableModel<'a>> {
        let cell = |answer: &Answer, output: &Output| self.figure(Figure::of_answer(answer, output));
        let [output] = outputs else {
            let headings = outputs[0].answers.iter().map(Answer::heading).collect();
            return self.by_output(outputs, headings, |output| {
                let cells = output.answers.iter().map(|answer| cell(answer, output)).collect::<Result<_>>()?;
                Ok(TableLine { cells, ..TableLine::default() })
            });
        };
        let mut table = TableModel { has_text_labels: true, ..self.heading(output)? };
        for answer in &output.answers {
            table.push(
                TableLine { label: answer.heading(), cells: vec![cell(answer, output)?], bar: None },
                self.meter,
            )?;
        }
        Ok(table)
    }

    /// The words around one output's table, with no lines.
    pub(super) fn heading(self, output: &Output) -> Result<TableModel<'a>> {
        Ok(TableModel {
            title: Some(printable(&output.label)),
            subtitle: Some(self.subtitle(output)?),
            footnotes: Vec::from_iter(self.condition(output)?),
            ..TableModel::default()
        })
    }

    /// One yes-or-no question needs no lines: its title holds the answer.
    pub(super) fn yes_or_no(self, output: &Output) -> Result<TableModel<'a>> {
        let yes = self.seen_in(output, output.yes(self.meter)?)?;
        Ok(TableModel {
            title: Some(format!("{}: {}", printable(&output.label), yes.text)),
            subtitle: Some(remarks(std::slice::from_ref(output))),
            footnotes: Vec::from_iter(self.condition(output)?),
            ..TableModel::default()
        })
    }
}
