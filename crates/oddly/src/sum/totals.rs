//! The public ways to add up dice.

use super::{Sum, compound};
use crate::distribution::Distribution;
use crate::error::{Error, Result};
use crate::meter::Meter;
use crate::options::Options;

impl Distribution {
    /// The total of `dice` independent rolls of this.
    pub fn sum(&self, dice: u64, options: &Options) -> Result<Distribution> {
        let meter = Meter::new(options);
        Sum::of(self, dice)?.table(&meter)?.settled(&meter)
    }

    /// The total of this roll and an independent one.
    pub fn plus(&self, other: &Distribution, options: &Options) -> Result<Distribution> {
        let meter = Meter::new(options);
        Sum::of(self, 1)?.plus(&Sum::of(other, 1)?)?.table(&meter)?.settled(&meter)
    }

    /// This roll less an independent one.
    pub fn minus(&self, other: &Distribution, options: &Options) -> Result<Distribution> {
        let meter = Meter::new(options);
        Sum::of(self, 1)?.plus(&Sum::of(other, 1)?.negated(&meter)?)?.table(&meter)?.settled(&meter)
    }

    /// The total of as many rolls of this as one roll of `count` shows: `(1d4)d6`.
    pub fn repeat(&self, count: &Distribution, options: &Options) -> Result<Distribution> {
        let meter = Meter::new(options);
        compound(count, self, &meter)?.settled(&meter)
    }
}

/// The probability of each total of `dice` dice with faces from 1 to `sides`, lowest total first.
///
/// Each is the `f64` nearest to the exact value while that takes about a second (some 30,000 d6). Beyond that,
/// every probability above 1e-300 has a relative error of at most 1e-11 up to a million dice.
///
/// ```
/// let odds = oddly::sum_probabilities(2, 6)?;
/// assert_eq!(odds.len(), 11);
/// assert_eq!(odds[7 - 2], 1.0 / 6.0);
/// # Ok::<(), oddly::Error>(())
/// ```
///
/// # Errors
///
/// If there are no dice or no sides, or the list would take more than 2 GiB.
#[doc(alias = "dicesProbability")]
pub fn sum_probabilities(dice: u64, sides: u64) -> Result<Vec<f64>> {
    sum_probabilities_with(dice, sides, &Options::new())
}

/// [`sum_probabilities`], with the precision and the limits in `options`.
pub fn sum_probabilities_with(dice: u64, sides: u64, options: &Options) -> Result<Vec<f64>> {
    if dice == 0 {
        return Err(Error::input("no-dice", "there are no dice to throw").with_hint("throw at least one"));
    }
    let meter = Meter::new(options);
    let totals = dice as f64 * sides.saturating_sub(1) as f64 + 1.0;
    let _held = meter.reserve(8.0 * totals)?;
    let sum = Sum::of(&Distribution::fair(1, sides, &meter)?, dice)?;
    let table = sum.table(&meter)?;
    let mut list = vec![0.0; totals as usize];
    for (total, probability) in table.outcomes().zip(table.probabilities()) {
        meter.charge(40)?;
        list[total.abs_diff(sum.lowest) as usize] = probability;
    }
    Ok(list)
}
