//! Questions put to a finished table.

use std::ops::{Range, RangeInclusive};

use super::{Body, Distribution};
use crate::error::{Error, Result};
use crate::meter::Meter;
use crate::number::{Chance, Count, Weight, Wide, limbs};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Event {
    Exactly(i64),
    AtLeast(i64),
    AtMost(i64),
}

impl Event {
    pub fn outcomes(self) -> RangeInclusive<i64> {
        match self {
            Event::Exactly(outcome) => outcome..=outcome,
            Event::AtLeast(outcome) => outcome..=i64::MAX,
            Event::AtMost(outcome) => i64::MIN..=outcome,
        }
    }
}

/// Where a floating table came from, which can answer for the rows that were trimmed from it.
pub(crate) trait FarTails: Send + Sync {
    fn far_chance(&self, event: Event, meter: &Meter) -> Result<Chance>;

    /// The dice that were added up, and how many of each.
    fn dice(&self) -> Vec<(Distribution, u64)>;
}

/// A percentage from 0 to 100, for percentiles.
#[derive(Clone, Copy)]
pub(crate) struct Share(f64);

/// Floating sums within this of a share count as reaching it, so that the median of an even die is as when exact.
const TIE: f64 = 1e-11;

impl Share {
    pub const HALF: Share = Share(50.0);

    pub fn new(percent: f64) -> Result<Share> {
        if (0.0..=100.0).contains(&percent) {
            return Ok(Share(percent.abs()));
        }
        Err(Error::call("bad-percentile", format!("a percentile is from 0 to 100, and {percent} is not")))
    }

    /// The percentage as it was written in decimal, over its denominator: 0.1 is no binary fraction.
    fn fraction(self) -> (Count, Count) {
        let text = self.0.to_string();
        let decimals = text.split_once('.').map_or(0, |(_, decimals)| decimals.len());
        let digits: u64 = text.replace('.', "").parse().unwrap_or_default();
        (Count::from(digits), Count::from(10).pow(decimals as u64 + 2))
    }

    /// Whether to count from the top, and the floating sum from that end at which the percentile lies.
    pub fn tail(self) -> (bool, Wide) {
        let (part, whole) = self.fraction();
        match self.0 > 50.0 {
            true => (true, whole.minus(&part).wide() / whole.wide() * Wide::new(1.0 + TIE)),
            false => (false, part.wide() / whole.wide() * Wide::new(1.0 - TIE)),
        }
    }
}

impl Distribution {
    /// The chance of this outcome.
    pub fn exactly(&self, outcome: i64) -> Chance {
        self.chance(Event::Exactly(outcome), &Meter::default()).unwrap_or(Chance::TINY)
    }

    /// The chance of this outcome or a higher one.
    pub fn at_least(&self, outcome: i64) -> Chance {
        self.chance(Event::AtLeast(outcome), &Meter::default()).unwrap_or(Chance::TINY)
    }

    /// The chance of this outcome or a lower one.
    pub fn at_most(&self, outcome: i64) -> Chance {
        self.chance(Event::AtMost(outcome), &Meter::default()).unwrap_or(Chance::TINY)
    }

    /// The lowest outcome that `percent` percent of rolls do not exceed: 50 gives the median.
    /// There is none if the distribution is empty, or `percent` is not from 0 to 100.
    pub fn percentile(&self, percent: f64) -> Option<i64> {
        self.outcome_at_share(Share::new(percent).ok()?, &Meter::unlimited()).ok()?
    }

    /// The number of rows below this outcome.
    pub(crate) fn rows_below(&self, outcome: i64) -> usize {
        let (mut low, mut high) = (0, self.len());
        while low < high {
            let middle = low + (high - low) / 2;
            if self.outcome(middle) < outcome { low = middle + 1 } else { high = middle }
        }
        low
    }

    pub(crate) fn rows_within(&self, outcomes: RangeInclusive<i64>) -> Range<usize> {
        self.rows_below(*outcomes.start())..outcomes.end().checked_add(1).map_or(self.len(), |end| self.rows_below(end))
    }

    pub(crate) fn chance(&self, event: Event, meter: &Meter) -> Result<Chance> {
        let chance = self.chance_within(event.outcomes(), meter)?;
        self.far_tails().filter(|_| chance.is_tiny()).map_or(Ok(chance), |source| source.far_chance(event, meter))
    }

    pub(crate) fn far_tails(&self) -> Option<&dyn FarTails> {
        if let Body::Floats(_, source) = &self.0.body { source.as_deref() } else { None }
    }

    pub(crate) fn chance_within(&self, outcomes: RangeInclusive<i64>, meter: &Meter) -> Result<Chance> {
        let rows = self.rows_within(outcomes);
        let Some(total) = self.total() else {
            meter.charge(3 * rows.len())?;
            return Ok(self.floating_chance(rows.clone().map(|row| self.weight(row)).sum(), rows));
        };
        let mut sum = vec![0; total.words().len()];
        for row in rows {
            meter.charge(5 + sum.len())?;
            limbs::add(&mut sum, self.ways(row));
        }
        Ok(Chance::exact(Count::from_words(&sum), total.clone().max(Count::ONE)))
    }

    /// The chance of some rows of a floating table, given the sum of their weights.
    pub(crate) fn floating_chance(&self, sum: Wide, rows: Range<usize>) -> Chance {
        let beyond_ends = rows.end == 0 || rows.start == self.len();
        // A trimmed table with one row is a question whose other answer was lost with the tails.
        let lost = self.is_trimmed() && self.len() == 1;
        if self.is_trimmed() && sum < Wide::TRUSTED && (lost || !beyond_ends) {
            return Chance::TINY;
        }
        Chance::float(sum, !lost && !rows.is_empty() && rows.len() == self.len())
    }

    pub(crate) fn outcome_at_share(&self, share: Share, meter: &Meter) -> Result<Option<i64>> {
        let Some(total) = self.total() else {
            let (from_top, goal) = share.tail();
            let mut sum = Wide::ZERO;
            for count in 0..self.len() {
                meter.charge(5)?;
                let row = if from_top { self.len() - 1 - count } else { count };
                sum += self.weight(row);
                if sum >= goal {
                    return Ok(Some(self.outcome(row)));
                }
            }
            return Ok(self.highest());
        };
        let (part, whole) = share.fraction();
        let goal = total.times(&part).plus(&whole).minus(&Count::ONE).over(&whole);
        let mut sum = Count::ZERO;
        for row in 0..self.len() {
            meter.charge(30 + 2 * total.size())?;
            sum.add(&Count::from_words(self.ways(row)));
            if sum >= goal {
                return Ok(Some(self.outcome(row)));
            }
        }
        Ok(None)
    }
}
