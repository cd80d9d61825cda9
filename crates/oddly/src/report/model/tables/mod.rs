//! Chooses the table that suits some outputs, and fills it in.
//!
//! `3d6` gets a row for each total, with bars; `3d6 4d6kh3` a column each; `d20 >= 15` one line.

mod by_output;
mod by_total;

use super::labels::remarks;
use super::table::{Cell, Table};
use crate::error::{Result, printable};
use crate::meter::Meter;
use crate::number::{Chance, Count, Need};
use crate::report::{Layout, Meaning, Output};

/// Counts with more digits than this are shortened, unless every row was asked for.
const LONG_COUNT: usize = 30;

pub(crate) fn table<'a>(outputs: &'a [Output], layout: &'a Layout, meter: &'a Meter) -> Result<Table<'a>> {
    let cells = Cells { layout, meter };
    let is_question = |output: &Output| output.meaning == Meaning::YesNo;
    let all_questions = outputs.iter().all(is_question);
    let mut table = match outputs {
        [] => Table::default(),
        [first, ..] if !first.answers.is_empty() => cells.answers(outputs)?,
        [one] if all_questions => cells.yes_or_no(one)?,
        _ if layout.summary || all_questions => cells.summary(outputs)?,
        _ => cells.by_total(outputs.iter().filter(|output| !is_question(output)).cloned().collect())?,
    };
    if table.lines.iter().flat_map(|line| &line.cells).any(|cell| cell.text.contains("e-")) {
        table.footnotes.push("a chance too small for a percentage is a probability: 1e-9 is one in a billion".into());
    }
    // Among other rolls, a yes-or-no question gets a line under the table, not rows for 0 and 1.
    if !all_questions && !layout.summary {
        for question in outputs.iter().filter(|output| is_question(output) && output.answers.is_empty()) {
            let Table { title, subtitle, .. } = cells.yes_or_no(question)?;
            table.footnotes.extend(title.zip(subtitle).map(|(answer, remarks)| format!("{answer} · {remarks}")));
        }
    }
    Ok(table)
}

/// Writes the cells of one table.
#[derive(Clone, Copy)]
struct Cells<'a> {
    layout: &'a Layout,
    meter: &'a Meter,
}

impl<'a> Cells<'a> {
    fn digits(self) -> usize {
        self.layout.digits.unwrap_or(2)
    }

    /// What must be known of a chance that may be shown with its fraction.
    fn need(self) -> Need {
        self.layout.need(Need::percent(self.digits()))
    }

    fn percent(self, chance: &Chance) -> Cell {
        Cell { text: chance.percent(self.digits()), share: Some(chance.to_f64()) }
    }

    fn decimal(self, number: f64) -> String {
        format!("{number:.0$}", self.digits().min(15))
    }

    fn is_long(self, total: &Count) -> bool {
        !self.layout.all && total.bits() > LONG_COUNT * 10 / 3
    }

    fn count(self, count: &Count) -> Result<String> {
        self.meter.charge(count.printing_work())?;
        let text = count.to_string();
        Ok(match self.is_long(count) {
            true => format!("{}…{} ({} digits)", &text[..8], &text[text.len() - 4..], text.len()),
            false => text,
        })
    }

    /// A percentage, after the fraction if that was asked for.
    fn chance(self, chance: Option<Chance>) -> Result<Cell> {
        let Some(chance) = chance else { return Ok(Cell::default()) };
        let chance = chance.settled(self.need(), self.meter)?;
        let cell = self.percent(&chance);
        let Some((_, total)) = chance.fraction().filter(|_| self.layout.counts) else { return Ok(cell) };
        self.meter.charge(4 * total.printing_work())?;
        Ok(Cell { text: format!("{chance} = {}", cell.text), ..cell })
    }

    /// The line under the title of one output.
    fn statistics(self, output: &Output) -> Result<String> {
        let mut parts = Vec::new();
        if let Some(statistics) = &output.statistics {
            parts.push(format!("mean {}", self.decimal(statistics.moments.mean)));
            parts.push(format!("deviation {}", self.decimal(statistics.moments.deviation())));
            parts.push(format!("from {} to {}", statistics.lowest, statistics.highest));
        }
        if let Some(total) = self.total(output).filter(|_| !output.table.is_empty()) {
            parts.push(format!("{} ways", self.count(total)?));
        }
        parts.push(remarks(std::slice::from_ref(output)));
        Ok(parts.join(" · "))
    }

    /// The number of ways in all, if counts were asked for.
    fn total(self, output: &Output) -> Option<&Count> {
        self.layout.counts.then(|| output.table.total()).flatten()
    }

    fn yes_or_no(self, output: &Output) -> Result<Table<'a>> {
        let title = format!("{}: {}", printable(&output.label), self.chance(output.yes(self.meter)?)?.text);
        Ok(Table { title: Some(title), subtitle: Some(remarks(std::slice::from_ref(output))), ..Table::default() })
    }
}
