//! The rows that several outputs share: every outcome that any of them can give, or those folded to fit a screen.
//!
//! The 5001 totals of 1000d6 fold to a row for each tail and some forty groups of ten.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::RangeInclusive;

use rustc_hash::FxHashSet;

use crate::distribution::{Distribution, Share, View};
use crate::error::Result;
use crate::meter::Meter;
use crate::number::{Chance, Need, gcd};
use crate::report::Output;
use crate::setting::Setting;

/// A table with more rows than this is folded. A d100 just fits.
const LONG: usize = 100;
/// A folded table has at most about this many rows.
const FOLDED: usize = 50;
/// The percentage in a folded tail: what rounds to 0.00%.
pub(super) const TAIL: f64 = 0.005;
/// The shared rows of several outputs are counted only if they have no more than this together.
const COUNTED: u64 = 1_000_000;
const ALL: RangeInclusive<i64> = i64::MIN..=i64::MAX;

/// One row: a range of outcomes, or a named result.
#[derive(Clone)]
pub(crate) enum Row<'a> {
    Outcomes(RangeInclusive<i64>),
    Name(&'a str),
}

impl Row<'_> {
    pub fn label(&self) -> String {
        match self {
            Row::Name(name) => (*name).to_owned(),
            Row::Outcomes(outcomes) => match (*outcomes.start(), *outcomes.end()) {
                (low, high) if low == high => low.to_string(),
                (i64::MIN, high) => format!("≤ {high}"),
                (low, i64::MAX) => format!("≥ {low}"),
                (low @ ..0, high) => format!("{low} to {high}"),
                (low, high) => format!("{low}–{high}"),
            },
        }
    }
}

fn numbered(outputs: &[Output]) -> impl Iterator<Item = &Distribution> + Clone {
    outputs.iter().filter(|output| output.names().is_none()).map(|output| &output.table)
}

/// The outcomes in this range that any output shows, in ascending order.
fn outcomes_within(outputs: &[Output], range: RangeInclusive<i64>) -> impl Iterator<Item = i64> {
    let mut columns: Vec<_> = numbered(outputs).map(|table| table.shown_within(range.clone())).collect();
    let firsts =
        columns.iter_mut().enumerate().filter_map(|(column, outcomes)| Some(Reverse((outcomes.next()?, column))));
    let mut waiting: BinaryHeap<_> = firsts.collect();
    std::iter::from_fn(move || {
        let Reverse((outcome, _)) = *waiting.peek()?;
        while let Some(&Reverse((_, column))) = waiting.peek().filter(|next| next.0.0 == outcome) {
            waiting.pop();
            waiting.extend(columns[column].next().map(|next| Reverse((next, column))));
        }
        Some(outcome)
    })
}

/// The first and the last of those.
fn ends_within(outputs: &[Output], range: RangeInclusive<i64>) -> Option<RangeInclusive<i64>> {
    let first = numbered(outputs).filter_map(|table| table.shown_within(range.clone()).next()).min()?;
    let last = numbered(outputs).filter_map(|table| table.shown_within(range.clone()).next_back()).max()?;
    Some(first..=last)
}

/// The names that any output can give. They keep their written order, even if the first output cannot give them all.
pub(crate) fn name_rows(outputs: &[Output]) -> Vec<Row<'_>> {
    let given = |output| {
        Output::names(output)
            .into_iter()
            .flat_map(|_| output.table.outcomes().filter_map(|outcome| output.name_of(outcome)))
    };
    let mut possible: FxHashSet<&str> = outputs.iter().flat_map(given).collect();
    let written = outputs.iter().filter_map(Output::names).flatten();
    written.filter(|name| possible.remove(name.as_str())).map(|name| Row::Name(name)).collect()
}

/// A row for each outcome and then for each name, made as they are read.
pub(crate) fn every_row(outputs: &[Output]) -> impl Iterator<Item = Row<'_>> {
    outcomes_within(outputs, ALL).map(|outcome| Row::Outcomes(outcome..=outcome)).chain(name_rows(outputs))
}

/// The outcomes between the tails that are too thin to be seen; `None` if there are no outcomes.
pub(super) fn bulk<'a>(
    tables: impl Iterator<Item = &'a Distribution>,
    meter: &Meter,
) -> Result<Option<RangeInclusive<i64>>> {
    let mut bulk = None::<RangeInclusive<i64>>;
    for table in tables {
        let low = table.outcome_at_share(Share::new(TAIL)?, meter)?;
        let high = table.outcome_at_share(Share::new(100.0 - TAIL)?, meter)?;
        if let Some((low, high)) = low.zip(high) {
            bulk = Some(bulk.map_or(low..=high, |so_far| low.min(*so_far.start())..=high.max(*so_far.end())));
        }
    }
    Ok(bulk)
}

/// The largest step that reaches every outcome in this range from the first.
pub(super) fn step_within<'a>(tables: impl Iterator<Item = &'a Distribution>, range: &RangeInclusive<i64>) -> u64 {
    let mut step = 0;
    for table in tables {
        // The outcomes of a formula are evenly spaced, so two tell all.
        let telling = if table.formula().is_some() { 2 } else { usize::MAX };
        for outcome in table.shown_within(range.clone()).take(telling) {
            step = gcd(outcome.abs_diff(*range.start()), step);
            if step == 1 {
                return 1;
            }
        }
    }
    step.max(1)
}

/// Few enough rows to hold at once.
pub(super) struct Rows<'a> {
    ranges: Vec<RangeInclusive<i64>>,
    names: Vec<Row<'a>>,
    /// What was done to make the table short.
    pub folding: Option<String>,
}

impl<'a> Rows<'a> {
    /// A row for each of these outcomes, which ascend, and for each name.
    pub fn of(outcomes: impl IntoIterator<Item = i64>, outputs: &'a [Output]) -> Rows<'a> {
        Rows {
            ranges: outcomes.into_iter().map(|outcome| outcome..=outcome).collect(),
            names: name_rows(outputs),
            folding: None,
        }
    }

    /// A row for each outcome, if there are no more than this.
    pub fn all(outputs: &'a [Output], most: usize) -> Option<Rows<'a>> {
        Some(Rows::of(outcomes_within(outputs, ALL).take(most.saturating_add(1)), outputs))
            .filter(|rows| rows.ranges.len() <= most)
    }

    /// At most about a screen or two of rows.
    pub fn folded(outputs: &'a [Output], meter: &Meter) -> Result<Rows<'a>> {
        if let Some(rows) = Rows::all(outputs, LONG) {
            return Ok(rows);
        }
        let bulk = bulk(numbered(outputs), meter)?.unwrap_or(ALL);
        let size = group_size(outputs, &bulk);
        // Groups start at multiples of their size.
        let in_range = |outcome: i128| outcome.clamp(i64::MIN.into(), i64::MAX.into()) as i64;
        let group_of = |outcome: i64| {
            let start = i128::from(outcome).div_euclid(size) * size;
            in_range(start)..=in_range(start + size - 1)
        };
        let middle = *group_of(*bulk.start()).start()..=*group_of(*bulk.end()).end();
        let below = middle.start().checked_sub(1).and_then(|last| ends_within(outputs, i64::MIN..=last));
        let above = middle.end().checked_add(1).and_then(|first| ends_within(outputs, first..=i64::MAX));
        let is_folded = |tail: &RangeInclusive<i64>| tail.start() < tail.end();
        let tails_folded = below.iter().chain(&above).any(is_folded);

        let mut ranges = Vec::from_iter(below.map(|tail| if is_folded(&tail) { i64::MIN..=*tail.end() } else { tail }));
        let mut rest = ends_within(outputs, middle.clone());
        while let Some(group) = rest.and_then(|rest| ends_within(outputs, group_of(*rest.start()))) {
            meter.charge(200 * outputs.len())?;
            rest = group.end().checked_add(1).and_then(|next| ends_within(outputs, next..=*middle.end()));
            ranges.push(group);
        }
        ranges.extend(above.map(|tail| if is_folded(&tail) { *tail.start()..=i64::MAX } else { tail }));

        let changes =
            [tails_folded.then(|| "tails folded".into()), (size > 1).then(|| format!("rows grouped by {size}"))];
        let changes: Vec<String> = changes.into_iter().flatten().collect();
        let folding =
            format!("{} rows: {}; {} shows every row", row_count(outputs), changes.join(", "), Setting::EveryRow);
        Ok(Rows { ranges, names: name_rows(outputs), folding: Some(folding) })
    }

    pub fn iter(&self) -> impl Iterator<Item = Row<'a>> {
        self.ranges.iter().cloned().map(Row::Outcomes).chain(self.names.iter().cloned())
    }

    pub fn len(&self) -> usize {
        self.ranges.len() + self.names.len()
    }

    /// One output's chance in each row; `None` where it cannot give the row, and the view has nothing to add.
    pub fn chances(&self, output: &Output, view: View, need: Need, meter: &Meter) -> Result<Vec<Option<Chance>>> {
        let table = &output.table;
        let mut chances = Vec::with_capacity(self.len());
        if output.statistics.is_some() {
            for chance in table.chances_of(&self.ranges, view, meter)? {
                meter.charge(300 + (table.bits() / 2.0) as usize)?;
                let is_blank = view == View::Normal && chance.is_impossible() && !table.is_trimmed();
                chances.push((!is_blank).then(|| chance.settled(need, meter)).transpose()?);
            }
        }
        chances.resize(self.ranges.len(), None);
        for name in &self.names {
            chances.push(output.chance_of_name(&name.label(), need, meter)?);
        }
        Ok(chances)
    }
}

/// How many totals each group spans: a round number of steps.
fn group_size(outputs: &[Output], bulk: &RangeInclusive<i64>) -> i128 {
    if outcomes_within(outputs, bulk.clone()).nth(FOLDED).is_none() {
        return 1;
    }
    let step = i128::from(step_within(numbered(outputs), bulk));
    let needed = i128::from(bulk.end().abs_diff(*bulk.start())) / step / FOLDED as i128 + 1;
    let mut round_sizes = (0..20).flat_map(|power| [1, 2, 5].map(|digit| digit * 10i128.pow(power)));
    step * round_sizes.find(|size| *size >= needed).unwrap_or(needed)
}

/// How many rows the table would have if it were not folded.
fn row_count(outputs: &[Output]) -> String {
    let counts: Vec<u64> = numbered(outputs).map(Distribution::shown_count).collect();
    match counts[..] {
        [only] => only.to_string(),
        _ if counts.iter().fold(0u64, |sum, count| sum.saturating_add(*count)) <= COUNTED => {
            outcomes_within(outputs, ALL).count().to_string()
        }
        _ => format!("at least {}", counts.iter().max().unwrap_or(&0)),
    }
}
