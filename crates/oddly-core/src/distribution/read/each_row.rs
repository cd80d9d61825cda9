//! Every row of a distribution in turn, in bounded memory however many there are.

use std::ops::Range;

use crate::distribution::stream::{BothEnds, DIVIDING_WORK};
use crate::distribution::{Distribution, Listed, Portable, Representation, Stream, View};
use crate::error::Result;
use crate::meter::Meter;
use crate::number::{Chance, Count, Need, Ratio, Rounding, Weight, Wide};

/// The work of one row of a floating running sum.
const RUNNING_SUM_WORK: usize = 8;
const SHORT_COUNT_BITS: f64 = 128.0;

impl Distribution {
    /// The probability of each of the [`outcomes`](Self::outcomes), as the nearest `f64`.
    pub fn probabilities(&self) -> impl DoubleEndedIterator<Item = f64> + ExactSizeIterator {
        let open = |meter: &Meter| self.probability_stream(View::Normal, Rounding::F64, meter);
        BothEnds::new(self.len(), self.is_symmetric(), open).map(Wide::to_f64)
    }

    /// The number of ways to get each of the [`outcomes`](Self::outcomes), if exact.
    ///
    /// The counts of a large sum are made when they are first read, and kept if they take under a gigabyte.
    pub fn counts(&self) -> Option<impl DoubleEndedIterator<Item = Count> + ExactSizeIterator> {
        let open = |meter: &Meter| {
            if self.unlisted().is_some_and(|unlisted| unlisted.is_worth_listing()) {
                self.listed(meter)?;
            }
            self.count_stream(View::Normal, meter)
        };
        self.is_exact().then(|| BothEnds::new(self.len(), self.is_symmetric(), open))
    }

    fn is_symmetric(&self) -> bool {
        self.unlisted().is_some_and(|unlisted| unlisted.formula.is_symmetric())
    }

    /// The ways that each row shows in this view. The distribution must be exact.
    pub(crate) fn count_stream(&self, view: View, meter: &Meter) -> Result<Stream<Count>> {
        let total = self.total().ok_or_else(super::super::not_exact)?;
        let counts = match &self.0.body {
            Representation::Unlisted(unlisted) => unlisted.counts(meter)?,
            _ => self.listed_stream(total.row_bytes() as usize, |listed, rows| {
                rows.map(|row| Count::from_words(listed.ways(row))).collect()
            }),
        };
        Ok(counts.running(view, total))
    }

    /// The probability that each row shows in this view.
    #[doc(hidden)]
    pub fn probability_stream(&self, view: View, rounding: Rounding, meter: &Meter) -> Result<Stream<Wide>> {
        let listed = match &self.0.body {
            Representation::Unlisted(unlisted) => return unlisted.probabilities(view, rounding, meter),
            Representation::Endless(endless) => return Ok(endless.probabilities(view)),
            Representation::Listed(listed) => listed,
        };
        let bytes = size_of::<Wide>();
        Ok(match (listed.total(), view) {
            (_, View::Normal) => self.listed_stream(bytes, move |listed, rows| match listed.total().map(Ratio::new) {
                Some(ratio) => rows.map(|row| ratio.rounded(listed.ways(row), rounding)).collect(),
                None => rows.map(|row| listed.weight(row)).collect(),
            }),
            (Some(total), _) => self.count_stream(view, meter)?.over(total, rounding),
            (None, View::AtLeast) => upper_tails(listed, meter)?,
            (None, View::AtMost) => {
                let mut passed = Wide::ZERO;
                self.listed_stream(bytes, move |listed, rows| {
                    let add = |row| {
                        passed += listed.weight(row);
                        passed
                    };
                    rows.map(add).collect()
                })
            }
        })
    }

    /// A stream that calls `values` for one range of the listed rows after another. Each value takes about `bytes` of
    /// memory.
    fn listed_stream<T: Portable>(
        &self,
        bytes: usize,
        mut values: impl FnMut(&Listed, Range<usize>) -> Vec<T> + Portable,
    ) -> Stream<T> {
        let table = self.clone();
        Stream::of_rows(self.rows(), bytes, move |batch, meter| {
            let rows = batch.start as usize..batch.end as usize;
            meter.charge(rows.len() * bytes.max(DIVIDING_WORK))?;
            Ok(values(table.listed(meter)?, rows))
        })
    }

    /// The rows that are worth showing, with what each shows in this view.
    #[doc(hidden)]
    pub fn each_row<'a>(&'a self, view: View, need: Need, meter: &'a Meter) -> EachRow<'a> {
        EachRow { table: self, view, need, rows: 0..self.rows(), values: None, meter }
    }
}

/// For each row of a floating table, the chance of it or a higher one. It adds from the top, since subtracting from 1
/// would lose the upper tail.
fn upper_tails(listed: &Listed, meter: &Meter) -> Result<Stream<Wide>> {
    let held = meter.reserve((listed.len() * size_of::<Wide>()) as f64)?;
    let mut tails = vec![Wide::ZERO; listed.len()];
    let mut sum = Wide::ZERO;
    for (row, tail) in tails.iter_mut().enumerate().rev() {
        meter.charge(RUNNING_SUM_WORK)?;
        sum += listed.weight(row);
        *tail = sum;
    }
    Ok(Stream::of_all(tails, held))
}

enum RowValues {
    Counts(Stream<Count>),
    Probabilities(Stream<Wide>),
}

/// One outcome, and the chance that its row shows.
pub struct ShownRow {
    pub outcome: i64,
    pub chance: Chance,
}

/// Reads the rows of a distribution in ascending order.
pub struct EachRow<'a> {
    table: &'a Distribution,
    view: View,
    need: Need,
    /// The rows that have not been read.
    rows: Range<u64>,
    /// Made when the first row is read, and let go after the last.
    values: Option<RowValues>,
    meter: &'a Meter,
}

impl Iterator for EachRow<'_> {
    type Item = Result<ShownRow>;

    #[inline]
    fn next(&mut self) -> Option<Result<ShownRow>> {
        while let Some(row) = self.rows.next() {
            let chance = self.chance(row);
            if chance.is_err() || self.table.is_shown(row) {
                return Some(chance.map(|chance| ShownRow { outcome: self.table.outcome_of(row), chance }));
            }
        }
        self.values = None;
        None
    }
}

impl EachRow<'_> {
    #[cold]
    fn open(&self) -> Result<RowValues> {
        let EachRow { table, view, need, meter, .. } = *self;
        // A floating percentage can be too near a tie to round correctly. If the counts are listed anyway, use them.
        // So too if they are short: one in six rows of a d60000 is such a tie, and each would be added up afresh.
        let has_cheap_counts = table.unlisted().is_none() || table.bits() <= SHORT_COUNT_BITS;
        let needs_counts = need == Need::Fraction || (matches!(need, Need::Percent(_)) && has_cheap_counts);
        let rounding = if let Need::Nearest(rounding) = need { rounding } else { Rounding::Wide };
        Ok(match needs_counts && table.is_exact() {
            true => RowValues::Counts(table.count_stream(view, meter)?),
            false => RowValues::Probabilities(table.probability_stream(view, rounding, meter)?),
        })
    }

    #[inline]
    fn chance(&mut self, row: u64) -> Result<Chance> {
        let meter = self.meter;
        let values = match &mut self.values {
            Some(values) => values,
            None => self.values.insert(self.open()?),
        };
        let probability = match values {
            RowValues::Probabilities(probabilities) => probabilities.next(meter)?.unwrap_or(Wide::ZERO),
            RowValues::Counts(counts) => {
                let total = self.table.total().cloned().unwrap_or_default();
                return Ok(Chance::exact(counts.next(meter)?.unwrap_or_default(), total));
            }
        };
        if self.table.is_exact() && !self.need.is_met_by(probability) {
            let outcome = self.table.outcome_of(row);
            return self.table.chance_within(self.view.covering(outcome..=outcome), meter)?.settled(self.need, meter);
        }
        let open = self.table.open_ends();
        let is_lowest = row == 0 && !open.low;
        let is_highest = row + 1 == self.rows.end && !open.high;
        let covers_all = match self.view {
            View::Normal => is_lowest && is_highest,
            View::AtLeast => is_lowest,
            View::AtMost => is_highest,
        };
        // The one row of a trimmed or cut table is not certain: the others were too rare to keep, but are possible.
        let has_lost_all_others = self.table.only_outcome().is_none() && self.rows.end == 1 && !open.high && !open.low;
        let is_certain = covers_all && !has_lost_all_others;
        Ok(Chance::float(probability, is_certain))
    }
}
