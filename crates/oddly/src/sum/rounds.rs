//! How many rolls it takes for their total to reach a target.

use super::Sum;
use crate::distribution::convolve::{Flat, convolve};
use crate::distribution::{Distribution, Table};
use crate::error::{Error, Result};
use crate::meter::{Cost, Meter};
use crate::number::{Count, Wide, words_for};

/// How many rounds it takes to reach a target, when each round is an independent roll of the same gains.
pub(crate) struct Rounds {
    gains: Distribution,
}

/// The answer for one target.
pub(crate) struct Reached {
    pub rounds: Distribution,
    /// A round can give 0, so there is no last round, and the last row stands for all later ones too.
    pub is_cut_short: bool,
}

impl Rounds {
    pub fn new(gains: Distribution) -> Rounds {
        Rounds { gains }
    }

    /// Whether it was made for these gains, and so can answer for them.
    pub fn is_of(&self, gains: &Distribution) -> bool {
        self.gains.is_same(gains)
    }

    /// If there is no last round, the count stops once less than the chance `tail` is left.
    pub fn to_reach(&mut self, target: i64, tail: f64, meter: &Meter) -> Result<Reached> {
        let (rounds, is_cut_short) = rounds(&self.gains, target, tail, meter)?;
        Ok(Reached { rounds, is_cut_short })
    }
}

fn rounds(each: &Distribution, target: i64, tail: f64, meter: &Meter) -> Result<(Distribution, bool)> {
    let (lowest, highest) = (each.lowest().unwrap_or(0), each.highest().unwrap_or(0));
    if lowest < 0 {
        return Err(Error::input("negative-round", format!("a round can give {lowest}")).with_hint("use max(0, ...)"));
    } else if target <= 0 {
        return Ok((Distribution::certain(0), false));
    } else if highest == 0 {
        return Err(Error::input("endless-rounds", "every round gives 0, so the target is never reached"));
    } else if lowest == highest {
        return Ok((Distribution::certain(target.max(0).unsigned_abs().div_ceil(highest as u64) as i64), false));
    }
    let each = each.mapped(|gain| Ok(gain.min(target)), meter)?;
    Sum::constant(target - 1).plus(&Sum::constant(highest.min(target)))?;
    let mean = each.mean().unwrap_or(1.0);
    let miss = if lowest == 0 { each.exactly(0).wide().ln().min(-1e-300) } else { f64::NEG_INFINITY };
    let most =
        if lowest > 0 { (target / lowest) as f64 + 1.0 } else { 2.0 * target as f64 / mean + 2.0 * tail.ln() / miss };
    let (cells, bits) = (most * (target as f64 + 10.0) / 2.0, most * each.bits());
    let work = |words: f64, faces: f64| most * 2e3 + cells * (60.0 + faces * words);
    let exact =
        Cost::new(work(words_for(bits), words_for(each.bits()) * each.len() as f64), most * (64.0 + bits / 4.0));
    let table = match meter.goes_exact(each.is_exact(), exact.with_bits(bits))? {
        true => play::<Count>(&each, target, tail, meter),
        false => meter
            .admit(Cost::new(work(0.25, each.len() as f64), 50.0 * most))
            .and_then(|_held| play::<Wide>(&each, target, tail, meter)),
    };
    Ok((table?, lowest == 0))
}

fn play<W: Flat>(each: &Distribution, target: i64, tail: f64, meter: &Meter) -> Result<Distribution> {
    let each = W::table(each, meter)?;
    let (mut short, mut all, mut ends) = (Table::<W>::certain(0), W::of(1), Vec::new());
    let mut trimmed = false;
    while short.len() > 0 {
        let after = convolve(&short, each, meter)?;
        // Floating convolution scales its result to 1.
        let scale = if W::EXACT { W::of(1) } else { short.total.divided_by(&after.total) };
        let (reached, below): (Vec<_>, Vec<_>) =
            after.rows().map(|(total, ways)| (total, ways.times(&scale))).partition(|row| row.0 >= target);
        meter.charge(1000 + 40 * after.len() * (1 + all.size()))?;
        (short, all, trimmed) = (Table::from_rows(below.into_iter()), all.times(&each.total), trimmed || after.trimmed);
        let mut ended = Table::from_rows(reached.into_iter()).total;
        if each.outcomes[0] == 0 && short.total.wide() < all.wide() * Wide::new(tail) {
            ended.add(&std::mem::replace(&mut short, Table::from_rows(std::iter::empty())).total);
        }
        ends.push(ended);
    }
    // A count that ended early stands for every way that the later rounds could have gone.
    let mut later = W::of(1);
    for ways in ends.iter_mut().rev() {
        meter.charge(ways.product_work(&later))?;
        (*ways, later) = (ways.times(&later), later.times(&each.total));
    }
    W::store(Table::from_rows((1..).zip(ends)).trimmed_if(trimmed), meter)
}
