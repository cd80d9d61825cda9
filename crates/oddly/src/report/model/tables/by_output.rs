//! Tables with a line for each output: the summary, and the answers to questions.

use super::Cells;
use crate::error::{Result, printable};
use crate::report::model::labels::{RowLabels, remarks};
use crate::report::model::name_rows;
use crate::report::model::table::{Cell, Line, Table};
use crate::report::output::Answer;
use crate::report::{Meaning, Output};

const STATISTICS: [&str; 5] = ["mean", "deviation", "lowest", "median", "highest"];

impl<'a> Cells<'a> {
    pub(super) fn summary(self, outputs: &[Output]) -> Result<Table<'a>> {
        let has_numbers = outputs.iter().any(|output| output.meaning == Meaning::Number);
        let has_questions = outputs.iter().any(|output| output.meaning == Meaning::YesNo);
        let names: Vec<String> = name_rows(outputs).iter().map(|name| name.label()).collect();
        let RowLabels { title, heading, labels } = RowLabels::of(outputs);
        let mut table = Table { title, head: vec![heading], labelled: true, ..Table::default() };
        table.head.extend(STATISTICS.into_iter().filter(|_| has_numbers).map(String::from));
        table.head.extend(has_questions.then(|| "chance".into()));
        table.head.extend(names.iter().map(|name| printable(name)));
        for (output, label) in outputs.iter().zip(labels) {
            let mut line = Line { label, ..Line::default() };
            if has_numbers {
                line.cells.extend(self.statistic_cells(output)?);
            }
            if has_questions {
                let yes = self.chance(output.yes(self.meter)?)?;
                line.bar = yes.share.filter(|_| !has_numbers && names.is_empty());
                line.cells.push(yes);
            }
            for name in &names {
                line.cells.push(self.chance(output.chance_of_name(name, self.need(), self.meter)?)?);
            }
            table.push(line, self.meter)?;
        }
        table.footnotes.push(remarks(outputs));
        Ok(table)
    }

    fn statistic_cells(self, output: &Output) -> Result<[Cell; STATISTICS.len()]> {
        let Some(statistics) = output.statistics.as_ref().filter(|_| output.meaning == Meaning::Number) else {
            return Ok(Default::default());
        };
        let texts = [
            self.decimal(statistics.moments.mean),
            self.decimal(statistics.moments.deviation()),
            statistics.lowest.to_string(),
            output.median(self.meter)?.unwrap_or(statistics.lowest).to_string(),
            statistics.highest.to_string(),
        ];
        Ok(texts.map(Cell::from))
    }

    pub(super) fn answers(self, outputs: &[Output]) -> Result<Table<'a>> {
        let question = |answer: &Answer| {
            let (name, value) = answer.question();
            format!("{} {value}", name.replace('-', " "))
        };
        let cell = |answer: &Answer| match answer {
            Answer::Chance(_, chance) => self.chance(Some(chance.clone())),
            Answer::Percentile(_, outcome) => Ok(outcome.map(|outcome| outcome.to_string()).unwrap_or_default().into()),
        };
        let mut table = Table { labelled: true, ..Table::default() };
        if let [output] = outputs {
            table.title = Some(printable(&output.label));
            table.subtitle = Some(self.statistics(output)?);
            for answer in &output.answers {
                table.push(Line { label: question(answer), cells: vec![cell(answer)?], bar: None }, self.meter)?;
            }
            return Ok(table);
        }
        let RowLabels { title, heading, labels } = RowLabels::of(outputs);
        table.title = title;
        table.head = std::iter::once(heading).chain(outputs[0].answers.iter().map(question)).collect();
        for (output, label) in outputs.iter().zip(labels) {
            let cells = output.answers.iter().map(cell).collect::<Result<_>>()?;
            table.push(Line { label, cells, bar: None }, self.meter)?;
        }
        table.footnotes.push(remarks(outputs));
        Ok(table)
    }
}
