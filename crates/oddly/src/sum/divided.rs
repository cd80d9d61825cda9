//! A total divided by a number and rounded down, as in `d20/d20 + d20/d20` over a common denominator.

use super::Sum;
use crate::distribution::Distribution;
use crate::error::Result;
use crate::meter::Meter;

impl Sum {
    /// Whether every total divides by `over`, which is above 0.
    pub fn is_multiple_of(&self, over: i64) -> bool {
        let keeps_to_multiples = |die: &Distribution| die.step().is_multiple_of(over.unsigned_abs());
        self.lowest % over == 0 && self.terms.iter().all(|term| keeps_to_multiples(&term.die))
    }

    /// The odds of the total divided by `over`, which is above 0, and rounded down.
    pub fn divided_down(&self, over: i64, meter: &Meter) -> Result<Distribution> {
        self.table(meter)?.mapped(|total| Ok(total.div_euclid(over)), meter)
    }
}
