//! The tail of a binomial.

use crate::error::Result;
use crate::meter::Meter;
use crate::number::{Weight, Wide};

/// The ways for at least `least` of `dice` dice to show a face of weight `on`, and the rest faces of weight `off`.
pub(super) fn at_least<W: Weight>(dice: u64, least: u64, on: &W, off: &W, meter: &Meter) -> Result<W> {
    if off.is_zero() {
        return Ok(on.pow(dice));
    }
    let mut either = on.clone();
    either.add(off);
    let (mut term, mut sum) = (off.pow(dice), W::of(0));
    let whole = either.pow(dice);
    meter.charge(300 + 2 * whole.product_work(&whole))?;
    let next =
        |term: &W, count: u64| term.times(&on.times(&W::of(dice - count))).divided_by(&off.times(&W::of(count + 1)));
    for count in 0..least {
        meter.charge(20 + 3 * term.product_work(on))?;
        sum.add(&term);
        term = next(&term, count);
    }
    if whole.is_exact() || sum.wide() < whole.wide() * Wide::new(0.5) {
        return Ok(whole.less(&sum));
    }
    // The subtraction would cancel. But then the terms are falling, so add them until they are negligible.
    sum = W::of(0);
    for count in least..=dice {
        meter.charge(20)?;
        sum.add(&term);
        term = next(&term, count);
        if term.wide() < sum.wide() * Wide::new(1e-20) {
            break;
        }
    }
    Ok(sum)
}
