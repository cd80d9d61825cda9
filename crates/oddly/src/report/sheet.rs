//! What a person is shown, as cells of text. The terminal and Markdown writers only arrange them.

use super::labels::{remarks, row_labels, short_labels};
use super::output::Answer;
use super::rows::{Column, Row, Rows};
use super::{Layout, Meaning, Output, View};
use crate::error::{Result, printable};
use crate::meter::{Held, Meter};
use crate::number::{Chance, Count};

/// Counts with more digits than this are shortened, unless every row was asked for.
const LONG_COUNT: usize = 30;

#[derive(Default)]
pub(super) struct Sheet {
    pub title: Option<String>,
    pub subtitle: Option<String>,
    pub head: Vec<String>,
    pub rows: Vec<Vec<String>>,
    /// The length of each row's bar, in any unit; or empty.
    pub bars: Vec<f64>,
    /// Whether the first column holds text rather than numbers.
    pub labelled: bool,
    pub footnotes: Vec<String>,
    bytes: usize,
    held: Held,
}

impl Sheet {
    fn push(&mut self, row: Vec<String>, meter: &Meter) -> Result<()> {
        let bytes = 64 + row.iter().map(|cell| 56 + cell.len()).sum::<usize>();
        self.bytes += bytes;
        meter.charge(10 * bytes)?;
        meter.grow(&mut self.held, self.bytes as f64)?;
        self.rows.push(row);
        Ok(())
    }

    fn transposed(mut self) -> Sheet {
        let lines: Vec<_> = std::iter::once(self.head).chain(self.rows).collect();
        let mut turned = vec![Vec::with_capacity(lines.len()); lines[0].len()];
        for line in lines {
            turned.iter_mut().zip(line).for_each(|(row, cell)| row.push(cell));
        }
        self.head = turned.remove(0);
        Sheet { rows: turned, labelled: true, ..self }
    }
}

struct Cells<'a> {
    layout: &'a Layout,
    meter: &'a Meter,
}

pub(super) fn sheet(outputs: &[Output], layout: &Layout, meter: &Meter) -> Result<Sheet> {
    let cells = Cells { layout, meter };
    let all_questions = outputs.iter().all(|output| output.meaning == Meaning::YesNo);
    let mut sheet = match outputs {
        [] => Sheet::default(),
        [first, ..] if !first.answers.is_empty() => cells.answers(outputs)?,
        [one] if all_questions => cells.yes_or_no(one)?,
        _ if layout.summary || all_questions => cells.summary(outputs)?,
        _ if outputs.iter().any(|output| output.meaning == Meaning::YesNo) => return cells.with_questions(outputs),
        _ if layout.transpose => cells.side_by_side(outputs)?.transposed(),
        [one] => cells.single(one)?,
        _ => cells.side_by_side(outputs)?,
    };
    if sheet.rows.iter().any(|row| row[1..].iter().any(|cell| cell.contains("e-"))) {
        sheet.footnotes.push("a chance too small for a percentage is a probability: 1e-9 is one in a billion".into());
    }
    Ok(sheet)
}

impl Cells<'_> {
    fn digits(&self) -> usize {
        self.layout.digits.unwrap_or(2)
    }

    fn percent(&self, chance: &Chance) -> String {
        chance.percent(self.digits())
    }

    fn decimal(&self, number: f64) -> String {
        format!("{number:.0$}", self.digits().min(15))
    }

    fn is_long(&self, total: &Count) -> bool {
        !self.layout.all && total.bits() > LONG_COUNT * 10 / 3
    }

    fn count(&self, count: &Count) -> Result<String> {
        self.meter.charge(count.printing_work())?;
        let text = count.to_string();
        Ok(match self.is_long(count) {
            true => format!("{}…{} ({} digits)", &text[..8], &text[text.len() - 4..], text.len()),
            false => text,
        })
    }

    /// A percentage, followed by the fraction if that was asked for.
    fn chance(&self, chance: &Chance) -> Result<String> {
        match chance.fraction().filter(|_| self.layout.counts) {
            Some((_, total)) => {
                self.meter.charge(4 * total.printing_work())?;
                Ok(format!("{chance} = {}", self.percent(chance)))
            }
            None => Ok(self.percent(chance)),
        }
    }

    fn statistics(&self, output: &Output) -> Result<String> {
        let mut parts = Vec::new();
        if let Some((moments, (lowest, highest))) = output.moments.zip(output.ends) {
            parts.push(format!("mean {}", self.decimal(moments.mean)));
            parts.push(format!("deviation {}", self.decimal(moments.deviation())));
            parts.push(format!("from {lowest} to {highest}"));
        }
        if let Some(total) = output.table.total().filter(|_| self.layout.counts && !output.table.is_empty()) {
            parts.push(format!("{} ways", self.count(total)?));
        }
        parts.push(remarks(std::slice::from_ref(output)));
        Ok(parts.join(" · "))
    }

    fn rows<'o>(&self, outputs: &'o [Output]) -> Result<Rows<'o>> {
        if self.layout.all { Rows::all(outputs, self.meter) } else { Rows::folded(outputs, self.meter) }
    }

    fn yes_or_no(&self, output: &Output) -> Result<Sheet> {
        let chance = output.yes(self.meter)?.map(|yes| self.chance(&yes)).transpose()?.unwrap_or_default();
        let title = Some(format!("{}: {chance}", printable(&output.label)));
        Ok(Sheet { title, subtitle: Some(remarks(std::slice::from_ref(output))), ..Sheet::default() })
    }

    /// Among other rolls, a yes-or-no question gets a line under the table, not rows for 0 and 1.
    fn with_questions(&self, outputs: &[Output]) -> Result<Sheet> {
        let (questions, others): (Vec<_>, Vec<_>) =
            outputs.iter().cloned().partition(|output| output.meaning == Meaning::YesNo);
        let mut sheet = sheet(&others, self.layout, self.meter)?;
        for question in &questions {
            let Sheet { title, subtitle, .. } = self.yes_or_no(question)?;
            sheet.footnotes.extend(title.zip(subtitle).map(|(answer, remarks)| format!("{answer} · {remarks}")));
        }
        Ok(sheet)
    }

    fn single(&self, output: &Output) -> Result<Sheet> {
        let (named, view) = (output.names().is_some(), self.layout.view);
        let mut sheet = Sheet { title: Some(printable(&output.label)), labelled: named, ..Sheet::default() };
        if output.table.is_empty() {
            return Ok(Sheet { subtitle: Some("no outcomes".into()), ..sheet });
        }
        sheet.subtitle = Some(self.statistics(output)?);
        let running_view = if view == View::AtMost { View::AtMost } else { View::AtLeast };
        let total = output.table.total().filter(|_| self.layout.counts);
        let fractions = total.is_some_and(|total| !self.is_long(total));
        let columns =
            [(true, if named { "result" } else { "total" }), (total.is_some(), "ways"), (fractions, "fraction")];
        let columns = columns.into_iter().chain([(true, "chance"), (!named, running_view.heading())]);
        sheet.head = columns.filter(|column| column.0).map(|column| column.1.into()).collect();
        let rows = self.rows(std::slice::from_ref(output))?;
        let mut plain = Column::new(output, View::Normal, self.meter)?;
        let mut running = Column::new(output, running_view, self.meter)?;
        for row in rows.iter() {
            let Some((chance, so_far)) = plain.chance(row, self.meter)?.zip(running.chance(row, self.meter)?) else {
                continue;
            };
            let mut cells = vec![printable(&row.label())];
            if let Some((ways, total)) = chance.fraction().filter(|_| self.layout.counts) {
                self.meter.charge(4 * total.printing_work())?;
                cells.push(self.count(ways)?);
                cells.extend(fractions.then(|| chance.to_string()));
            }
            cells.push(self.percent(&chance));
            cells.extend((!named).then(|| self.percent(&so_far)));
            sheet.bars.push(if view == View::Normal { chance } else { so_far }.to_f64());
            sheet.push(cells, self.meter)?;
        }
        sheet.footnotes.extend(rows.folding);
        if output.table.is_trimmed() {
            sheet.footnotes.push("totals rarer than 1e-300 have no row; --exactly and --at-least reach them".into());
        }
        Ok(sheet)
    }

    fn side_by_side(&self, outputs: &[Output]) -> Result<Sheet> {
        let rows = self.rows(outputs)?;
        drop(self.meter.reserve(60.0 * rows.len() as f64 * outputs.len() as f64)?);
        let named = rows.iter().all(|row| matches!(row, Row::Name(_)));
        let corner = match self.layout.view {
            _ if named => "result",
            View::Normal => "total",
            view => view.heading(),
        };
        let (title, labels) = short_labels(outputs);
        let head = std::iter::once(corner.into()).chain(labels).collect();
        let mut sheet = Sheet { title, head, labelled: named, ..Sheet::default() };
        let column = |output| Column::new(output, self.layout.view, self.meter);
        let mut columns = outputs.iter().map(column).collect::<Result<Vec<_>>>()?;
        for row in rows.iter() {
            let mut cells = vec![printable(&row.label())];
            for column in &mut columns {
                cells.push(
                    column.chance(row, self.meter)?.map(|chance| self.chance(&chance)).transpose()?.unwrap_or_default(),
                );
            }
            sheet.push(cells, self.meter)?;
        }
        for name in ["mean", "deviation"].into_iter().filter(|_| !named) {
            let value =
                |output: &Output| output.moments.map(|of| if name == "mean" { of.mean } else { of.deviation() });
            let cells = outputs.iter().map(|output| value(output).map(|value| self.decimal(value)).unwrap_or_default());
            sheet.push(std::iter::once(name.into()).chain(cells).collect(), self.meter)?;
        }
        sheet.footnotes = std::iter::once(remarks(outputs)).chain(rows.folding).collect();
        Ok(sheet)
    }

    fn summary(&self, outputs: &[Output]) -> Result<Sheet> {
        let numbers = outputs.iter().any(|output| output.meaning == Meaning::Number);
        let questions = outputs.iter().any(|output| output.meaning == Meaning::YesNo);
        let named: Vec<Output> = outputs.iter().filter(|output| output.names().is_some()).cloned().collect();
        let names = Rows::all(&named, self.meter)?;
        let (title, corner, labels) = row_labels(outputs);
        let mut sheet = Sheet { title, head: vec![corner], labelled: true, ..Sheet::default() };
        sheet.head.extend(
            ["mean", "deviation", "lowest", "median", "highest"].into_iter().filter(|_| numbers).map(String::from),
        );
        sheet.head.extend(questions.then(|| "chance".into()));
        sheet.head.extend(names.iter().map(|name| printable(&name.label())));
        for (output, label) in outputs.iter().zip(labels) {
            let mut cells = vec![label];
            if let Some((of, (lowest, highest))) =
                output.moments.zip(output.ends).filter(|_| output.meaning == Meaning::Number)
            {
                cells.extend([self.decimal(of.mean), self.decimal(of.deviation())]);
                cells
                    .extend([lowest, output.median(self.meter)?.unwrap_or(lowest), highest].map(|end| end.to_string()));
            }
            cells.resize(if numbers { 6 } else { 1 }, String::new());
            let yes = output.yes(self.meter)?;
            sheet.bars.extend(yes.as_ref().filter(|_| !numbers && named.is_empty()).map(Chance::to_f64));
            let mut column = Column::new(output, View::Normal, self.meter)?;
            for chance in
                questions.then_some(Ok(yes)).into_iter().chain(names.iter().map(|name| column.chance(name, self.meter)))
            {
                cells.push(chance?.map(|chance| self.chance(&chance)).transpose()?.unwrap_or_default());
            }
            sheet.push(cells, self.meter)?;
        }
        sheet.footnotes.push(remarks(outputs));
        Ok(sheet)
    }

    fn answers(&self, outputs: &[Output]) -> Result<Sheet> {
        let question = |answer: &Answer| format!("{} {}", answer.question().0.replace('-', " "), answer.question().1);
        let cell = |answer: &Answer| match answer {
            Answer::Chance(_, chance) => self.chance(chance),
            Answer::Percentile(_, outcome) => Ok(outcome.map(|outcome| outcome.to_string()).unwrap_or_default()),
        };
        let mut sheet = Sheet { labelled: true, ..Sheet::default() };
        if let [output] = outputs {
            (sheet.title, sheet.subtitle) = (Some(printable(&output.label)), Some(self.statistics(output)?));
            for answer in &output.answers {
                sheet.push(vec![question(answer), cell(answer)?], self.meter)?;
            }
            return Ok(sheet);
        }
        let (title, corner, labels) = row_labels(outputs);
        sheet.title = title;
        sheet.head = std::iter::once(corner).chain(outputs[0].answers.iter().map(question)).collect();
        for (output, label) in outputs.iter().zip(labels) {
            let cells = std::iter::once(Ok(label)).chain(output.answers.iter().map(cell)).collect::<Result<_>>()?;
            sheet.push(cells, self.meter)?;
        }
        sheet.footnotes.push(remarks(outputs));
        Ok(sheet)
    }
}
