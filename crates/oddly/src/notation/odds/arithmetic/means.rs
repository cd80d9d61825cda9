//! Which of two rolls has the higher mean. `d6` and `d4 + 1` are equal, and rounding must not part them.

use std::cmp::Ordering;

use super::Arithmetic;
use crate::distribution::Distribution;
use crate::error::Result;
use crate::number::{Count, Weight};
use crate::outcome::Odds;

/// In floating point, means that are closer than this share of their size are equal.
const CLOSE: f64 = 1e-12;

impl Arithmetic<'_> {
    /// For odds whose values are all numbers.
    pub fn order_of_means(&self, a: &Odds, b: &Odds) -> Result<Ordering> {
        if let (Odds::Certain(a), Odds::Certain(b)) = (a, b) {
            return Ok(self.store.order(*a, *b));
        }
        let [a, b] = [a, b].map(|odds| self.scaled_to_whole(odds));
        let [a, b] = [a?, b?];
        let [mean_a, mean_b] =
            [&a, &b].map(|side| side.sum.moments(self.meter).map(|moments| moments.mean / side.over as f64));
        let [mean_a, mean_b] = [mean_a?, mean_b?];
        let size = [&a, &b].map(|side| side.size() as f64 / side.over as f64).into_iter().fold(0.0, f64::max);
        if (mean_a - mean_b).abs() > CLOSE * size {
            return Ok(mean_a.total_cmp(&mean_b));
        }
        match (self.exact_mean(&a.sum.table(self.meter)?, a.over)?, self.exact_mean(&b.sum.table(self.meter)?, b.over)?)
        {
            (Some(a), Some(b)) => Ok(a.order(&b)),
            _ if (mean_a - mean_b).abs() <= CLOSE * mean_a.abs().max(mean_b.abs()) => Ok(Ordering::Equal),
            _ => Ok(mean_a.total_cmp(&mean_b)),
        }
    }

    fn exact_mean(&self, table: &Distribution, over: i64) -> Result<Option<Mean>> {
        let Some(total) = table.total() else { return Ok(None) };
        let mut mean = Mean { gains: Count::ZERO, losses: Count::ZERO, over: total.times(&Count::from(over as u64)) };
        for (outcome, ways) in table.listed(self.meter)?.rows() {
            self.meter.charge(20 + 2 * ways.size())?;
            let side = if outcome < 0 { &mut mean.losses } else { &mut mean.gains };
            side.add(&ways.into_count().unwrap_or_default().times(&Count::from(outcome.unsigned_abs())));
        }
        Ok(Some(mean))
    }
}

/// `(gains - losses) / over`, since counts have no sign.
struct Mean {
    gains: Count,
    losses: Count,
    over: Count,
}

impl Mean {
    fn order(&self, other: &Mean) -> Ordering {
        let side = |mine: &Mean, theirs: &Mean| {
            let mut side = mine.gains.times(&theirs.over);
            side.add(&theirs.losses.times(&mine.over));
            side
        };
        side(self, other).cmp(&side(other, self))
    }
}
