//! Several questions about one roll of a pool. Their answers are the digits of one number, whose distribution
//! the pool can find like any total, so no roll is listed.

use std::ops::{Range, RangeInclusive};

use rustc_hash::FxHashMap;

use super::handfuls::Handfuls;
use super::{Keep, Pool, Ranks};
use crate::distribution::Distribution;
use crate::error::{Error, Result};
use crate::meter::Meter;
use crate::number::Ways;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Ask {
    /// The pool's total, or its count of successes.
    Value,
    /// The total of the faces at some ranks.
    Ranked(Keep),
    /// How many faces lie in a range.
    Count(RangeInclusive<i64>),
}

/// Each answer with its ways, the total of all ways, and whether rare answers were trimmed.
type Answers = (Vec<(i64, Ways)>, Ways, bool);

/// A pool that is being asked questions.
pub(crate) struct Joint {
    handfuls: Handfuls,
    /// For each list of questions: the table, and the lowest answer and number of answers for each.
    tables: FxHashMap<Vec<Ask>, (Distribution, Vec<Range<i64>>)>,
}

impl Joint {
    pub fn new(pool: &Pool, meter: &Meter) -> Result<Joint> {
        Ok(Joint { handfuls: Handfuls::of(pool, meter)?, tables: FxHashMap::default() })
    }

    /// The answers that a question could have, generously.
    fn range(&self, ask: &Ask) -> Option<Range<i64>> {
        let most = self.handfuls.most_dice();
        let (dice, (lowest, highest)) = match ask {
            Ask::Value => (most, self.handfuls.extremes(|_, value| value)),
            Ask::Ranked(keep) => (Ranks::all(most).then(keep).len(), self.handfuls.extremes(|face, _| face)),
            Ask::Count(_) => (most, (0, 1)),
        };
        let dice = i64::try_from(dice).ok()?;
        Some(lowest.checked_mul(dice)?..highest.checked_mul(dice)?.checked_add(1)?)
    }

    /// Each answer to `ask` that can go with the answers so far, with the chance of them all as ways and a total.
    pub fn answers(&mut self, known: &[(Ask, i64)], ask: &Ask, meter: &Meter) -> Result<Answers> {
        let asks: Vec<Ask> = known.iter().map(|known| &known.0).chain([ask]).cloned().collect();
        if !self.tables.contains_key(&asks) {
            let too_many = || {
                Error::limit(
                    "question-limit",
                    "the answers to the questions about this roll have too many combinations",
                )
            };
            let ranges = asks.iter().map(|ask| self.range(ask)).collect::<Option<Vec<_>>>().ok_or_else(too_many)?;
            let (mut factors, mut factor) = (Vec::new(), 1i64);
            for (ask, range) in asks.iter().zip(&ranges).rev() {
                factors.push((ask.clone(), factor));
                factor = range
                    .end
                    .checked_sub(range.start)
                    .and_then(|size| factor.checked_mul(size))
                    .ok_or_else(too_many)?;
            }
            self.tables.insert(asks.clone(), (self.handfuls.ask(&factors, meter)?.table(meter)?, ranges));
        }
        let (table, ranges) = &self.tables[&asks];
        // The newest answer is the lowest digit, so the rows that agree with the others lie together.
        let base =
            known.iter().zip(&ranges[1..]).fold(0, |code, (known, next)| (code + known.1) * (next.end - next.start));
        let last = &ranges[known.len()];
        let listed = table.listed(meter)?;
        let rows = listed.rows_within(base + last.start..=base + last.end - 1);
        meter.charge(200 + 50 * rows.len())?;
        Ok((
            rows.map(|row| (table.outcome(row) - base, listed.row_ways(row))).collect(),
            table.all_ways(),
            table.is_trimmed(),
        ))
    }
}
