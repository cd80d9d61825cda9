//! Lines up the outcomes of several outputs as rows, folds a long table, and reads each row's chances.

use super::{Meaning, Output, View};
use crate::distribution::{Distribution, Share, stride};
use crate::error::Result;
use crate::meter::{Held, Meter};
use crate::number::{Chance, Count, Weight, Wide, limbs};
use crate::paced;

/// A table with more rows than this is folded. A d100 just fits.
const LONG: usize = 100;
/// A folded table has at most about this many rows.
const FOLDED: usize = 50;
/// The percentage in a folded tail: what rounds to 0.00%.
const TAIL: f64 = 0.005;

/// One row: a range of outcomes, or a named result.
#[derive(Clone, Copy)]
pub(super) enum Row<'a> {
    Outcomes(i64, i64),
    Name(&'a str),
}

impl Row<'_> {
    pub fn label(self) -> String {
        match self {
            Row::Outcomes(low, high) if low == high => low.to_string(),
            Row::Outcomes(i64::MIN, high) => format!("≤ {high}"),
            Row::Outcomes(low, i64::MAX) => format!("≥ {low}"),
            Row::Outcomes(low @ ..0, high) => format!("{low} to {high}"),
            Row::Outcomes(low, high) => format!("{low}–{high}"),
            Row::Name(name) => name.to_owned(),
        }
    }
}

/// Whether a row of a table is worth showing: in a trimmed one, those too rare to be trusted are not.
pub(super) fn is_shown(table: &Distribution, row: usize) -> bool {
    !table.is_trimmed() || table.weight(row) >= Wide::TRUSTED
}

pub(super) struct Rows<'a> {
    outcomes: Vec<i64>,
    /// Groups of outcomes in a folded table, and then the named results.
    others: Vec<Row<'a>>,
    /// What was done to make the table short.
    pub folding: Option<String>,
    _held: Held,
}

impl<'a> Rows<'a> {
    pub fn all(outputs: &'a [Output], meter: &Meter) -> Result<Rows<'a>> {
        let _held = meter.reserve(16.0 * outputs.iter().map(|output| output.table.len() as f64).sum::<f64>())?;
        let (mut outcomes, mut possible) = (Vec::new(), rustc_hash::FxHashSet::default());
        for Output { table, meaning, .. } in outputs {
            meter.charge(10 * table.len())?;
            match meaning {
                Meaning::Names(all) => {
                    possible.extend(table.outcomes().filter_map(|outcome| all.get(outcome as usize)))
                }
                _ => {
                    outcomes.extend((0..table.len()).filter(|&row| is_shown(table, row)).map(|row| table.outcome(row)))
                }
            }
        }
        // Names keep their written order, even if the first output cannot give them all.
        let written = outputs.iter().filter_map(Output::names).flatten();
        let names = written.filter(|name| possible.remove(name)).map(|name| Row::Name(name)).collect();
        paced::sort(&mut outcomes, |outcome| *outcome, meter)?;
        outcomes.dedup();
        Ok(Rows { outcomes, others: names, folding: None, _held })
    }

    /// At most about a screen or two of rows.
    pub fn folded(outputs: &'a [Output], meter: &Meter) -> Result<Rows<'a>> {
        let mut rows = Rows::all(outputs, meter)?;
        if rows.outcomes.len() <= LONG {
            return Ok(rows);
        }
        let (mut low, mut high) = (i64::MAX, i64::MIN);
        for output in outputs.iter().filter(|output| output.ends.is_some()) {
            low = low.min(output.table.outcome_at_share(Share::new(TAIL)?, meter)?.unwrap_or(low));
            high = high.max(output.table.outcome_at_share(Share::new(100.0 - TAIL)?, meter)?.unwrap_or(high));
        }
        let all = std::mem::take(&mut rows.outcomes);
        let middle = &all[all.partition_point(|&x| x < low)..all.partition_point(|&x| x <= high)];
        let step = i128::from(stride(middle).max(1));
        let needed = (i128::from(high) - i128::from(low)) / step / FOLDED as i128 + 1;
        let round =
            (0..20).flat_map(|power| [1, 2, 5].map(|digit| digit * 10i128.pow(power))).find(|size| *size >= needed);
        let size = if middle.len() <= FOLDED { 1 } else { step * round.unwrap_or(needed) };
        let group = |outcome: i64| i128::from(outcome).div_euclid(size);
        let from = all.partition_point(|&x| group(x) < group(low));
        let to = all.partition_point(|&x| group(x) <= group(high));
        let (mut groups, mut rest) = (Vec::new(), &all[from..to]);
        groups.extend(
            from.checked_sub(1).map(|last| Row::Outcomes(if last == 0 { all[0] } else { i64::MIN }, all[last])),
        );
        while let Some(&first) = rest.first() {
            let (members, later) = rest.split_at(rest.partition_point(|&x| group(x) == group(first)));
            groups.push(Row::Outcomes(first, members[members.len() - 1]));
            rest = later;
        }
        groups
            .extend(all.get(to).map(|&first| Row::Outcomes(first, if to + 1 == all.len() { first } else { i64::MAX })));
        let changes =
            [(from > 1 || to + 1 < all.len(), "tails folded".into()), (size > 1, format!("rows grouped by {size}"))];
        let changes: Vec<String> = changes.into_iter().filter(|change| change.0).map(|change| change.1).collect();
        rows.folding = Some(format!("{} rows: {}; --all prints every row", all.len(), changes.join(", ")));
        rows.others.splice(..0, groups);
        Ok(rows)
    }

    pub fn iter(&self) -> impl Iterator<Item = Row<'a>> + Clone {
        self.outcomes.iter().map(|&outcome| Row::Outcomes(outcome, outcome)).chain(self.others.iter().copied())
    }

    pub fn len(&self) -> usize {
        self.outcomes.len() + self.others.len()
    }
}

/// Reads one output's chances in one view, for rows in ascending order.
pub(super) struct Column<'a> {
    output: &'a Output,
    view: View,
    /// The next row of the table, and the weight before it.
    next: usize,
    ways_before: Count,
    weight_before: Wide,
    /// In floating point, the weight from each row on: subtracting would lose the upper tail.
    weight_from: Vec<Wide>,
    _held: Held,
}

impl<'a> Column<'a> {
    pub fn new(output: &'a Output, view: View, meter: &Meter) -> Result<Column<'a>> {
        let table = &output.table;
        let rows = if view == View::AtLeast && !table.is_exact() { table.len() } else { 0 };
        let _held = meter.reserve((rows * size_of::<Wide>()) as f64)?;
        let mut weight_from = vec![Wide::ZERO; rows + 1];
        for row in (0..rows).rev() {
            meter.charge(8)?;
            weight_from[row] = weight_from[row + 1] + table.weight(row);
        }
        Ok(Column { output, view, next: 0, ways_before: Count::ZERO, weight_before: Wide::ZERO, weight_from, _held })
    }

    /// `None` where the output cannot give the row, and the view has nothing to add.
    pub fn chance(&mut self, row: Row, meter: &Meter) -> Result<Option<Chance>> {
        let table = &self.output.table;
        let (low, high) = match (row, self.output.names()) {
            (Row::Outcomes(low, high), None) if !table.is_empty() => (low, high),
            (Row::Name(name), Some(names)) => {
                let Some(index) = names.iter().position(|known| known == name) else { return Ok(None) };
                return table.chance_within(index as i64..=index as i64, meter).map(Some);
            }
            _ => return Ok(None),
        };
        let rows = table.rows_within(low..=high);
        meter.charge(300 + 30 * table.total().map_or(0, Count::size))?;
        let upto = match self.view {
            View::Normal if rows.is_empty() && !table.is_trimmed() => return Ok(None),
            View::Normal => return table.chance_within(low..=high, meter).map(Some),
            View::AtLeast => rows.start,
            View::AtMost => rows.end,
        };
        let passed = std::mem::replace(&mut self.next, upto)..upto;
        let Some(total) = table.total() else {
            self.weight_before += passed.map(|row| table.weight(row)).sum();
            return Ok(Some(match self.view {
                View::AtLeast => table.floating_chance(self.weight_from[upto], upto..table.len()),
                _ => table.floating_chance(self.weight_before, 0..upto),
            }));
        };
        let mut sum = vec![0; total.words().len()];
        for row in passed {
            meter.charge(5 + sum.len())?;
            limbs::add(&mut sum, table.ways(row));
        }
        self.ways_before.add(&Count::from_words(&sum));
        let ways = if self.view == View::AtLeast { total.minus(&self.ways_before) } else { self.ways_before.clone() };
        Ok(Some(Chance::exact(ways, total.clone())))
    }
}

/// Calls `visit` with each outcome of one output, and its chance in this view.
pub(super) fn each_row(
    output: &Output,
    view: View,
    meter: &Meter,
    mut visit: impl FnMut(Row, Chance) -> Result<()>,
) -> Result<()> {
    let (table, mut column) = (&output.table, Column::new(output, view, meter)?);
    for outcome in (0..table.len()).filter(|&row| is_shown(table, row)).map(|row| table.outcome(row)) {
        let row = output.name_of(outcome).map_or(Row::Outcomes(outcome, outcome), Row::Name);
        if let Some(chance) = column.chance(row, meter)? {
            visit(row, chance)?;
        }
    }
    Ok(())
}
