//! The tail of a binomial.

use crate::error::Result;
use crate::meter::Meter;
use crate::number::{Weight, Wide};

/// Where fewer dice than this may miss, it is quicker to count those.
const FEW_OTHERS: u64 = 1000;

/// The ways for at least `least` of `dice` dice to show a face of weight `on`, and the rest faces of weight `off`.
pub(crate) fn at_least<W: Weight>(dice: u64, least: u64, on: &W, off: &W, meter: &Meter) -> Result<W> {
    if off.is_zero() {
        return Ok(on.pow(dice));
    }
    if least <= dice && dice - least < least.min(FEW_OTHERS) && !on.is_zero() {
        return from_the_top(dice, dice - least, on, off, meter);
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

/// The same ways, added up by how many dice miss.
fn from_the_top<W: Weight>(dice: u64, most_misses: u64, on: &W, off: &W, meter: &Meter) -> Result<W> {
    let mut term = on.pow(dice);
    let mut sum = term.clone();
    meter.charge(300 + 2 * term.product_work(&term))?;
    for misses in 0..most_misses {
        meter.charge(20 + 3 * term.product_work(on))?;
        term = term.times(&off.times(&W::of(dice - misses))).divided_by(&on.times(&W::of(misses + 1)));
        sum.add(&term);
    }
    Ok(sum)
}

#[test]
fn both_ends_give_the_sum_of_the_terms() {
    use crate::number::Count;

    let (on, off, meter) = (Count::from(2), Count::from(5), Meter::default());
    for dice in [1, 2, 9, 30] {
        let (mut choose, mut tail) = (Count::ONE, Count::ZERO);
        for least in (0..=dice).rev() {
            tail.add(&choose.times(&on.pow(least)).times(&off.pow(dice - least)));
            choose = choose.times(&Count::from(least)).over(&Count::from(dice - least + 1));
            assert_eq!(at_least(dice, least, &on, &off, &meter).unwrap(), tail, "{least} of {dice}");
            let floating = at_least(dice, least, &on.wide(), &off.wide(), &meter).unwrap();
            assert!(((floating / tail.wide()).to_f64() - 1.0).abs() < 1e-13, "{least} of {dice}");
        }
    }
}
