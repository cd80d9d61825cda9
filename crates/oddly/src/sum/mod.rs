//! The total of many dice. A [`Sum`] names the dice and leaves the table unbuilt until it is needed.

mod compound;
#[cfg(test)]
mod cutoffs;
mod exact;
mod fair;
mod floating;
mod miller;
mod repeated;
mod rounds;
mod totals;
mod window;

use std::sync::Arc;

use crate::distribution::{Distribution, Event, FarTails, Moments, Share, Stored, Table};
use crate::error::{Error, Result};
use crate::meter::Meter;
use crate::number::{Chance, Wide};

pub(crate) use compound::{compound, compound_work};
pub(crate) use rounds::rounds;
pub use totals::{sum_probabilities, sum_probabilities_with};

/// The most alike dice in one sum. The floating method's error grows with the root of their number.
pub(crate) const MAX_DICE: u64 = 1_000_000_000_000;

/// Only this many recent terms are searched for a die that is added again, which keeps a long chain linear.
const MERGE_REACH: usize = 256;

#[derive(Clone, Debug)]
pub(crate) struct Term {
    /// It has two faces or more.
    pub die: Distribution,
    pub dice: u64,
}

/// Independent dice and a constant, added up.
#[derive(Clone, Debug)]
pub(crate) struct Sum {
    terms: Vec<Term>,
    lowest: i64,
    highest: i64,
    /// A part that counts as a constant had other outcomes, too rare for its floating table.
    unsure: bool,
}

fn too_many_dice() -> Error {
    Error::limit("dice-limit", "a roll can have at most a trillion alike dice").with_hint("roll fewer dice")
}

impl Sum {
    pub fn constant(number: i64) -> Sum {
        Sum { terms: Vec::new(), lowest: number, highest: number, unsure: false }
    }

    /// `dice` rolls of `die`.
    pub fn of(die: &Distribution, dice: u64) -> Result<Sum> {
        let Some((lowest, highest)) = die.lowest().zip(die.highest()) else {
            return Err(Error::call("no-sides", "a distribution with no outcome cannot be rolled"));
        };
        let varies = lowest < highest;
        let terms = if varies { vec![Term { die: die.clone(), dice: 1 }] } else { Vec::new() };
        Sum { terms, lowest, highest, unsure: !varies && die.is_trimmed() }.times(dice)
    }

    /// These dice, and the constant that makes their lowest total this one.
    pub fn from_lowest(lowest: i64, dice: &[(Distribution, u64)]) -> Result<Sum> {
        let mut sum = Sum::constant(lowest);
        for (die, dice) in dice {
            let part = Sum::of(die, *dice)?;
            let span = part.highest.abs_diff(part.lowest);
            sum.highest = sum.highest.checked_add_unsigned(span).ok_or_else(Error::overflow)?;
            sum.terms.extend(part.terms);
        }
        Ok(sum)
    }

    pub fn lowest(&self) -> i64 {
        self.lowest
    }

    pub fn highest(&self) -> i64 {
        self.highest
    }

    /// The total of this many independent rolls of the whole sum.
    pub fn times(mut self, rolls: u64) -> Result<Sum> {
        if rolls == 0 {
            return Ok(Sum::constant(0));
        }
        let scale = |end: i64| i64::try_from(i128::from(end) * i128::from(rolls)).map_err(|_| Error::overflow());
        (self.lowest, self.highest) = (scale(self.lowest)?, scale(self.highest)?);
        for term in &mut self.terms {
            term.dice = term.dice.checked_mul(rolls).filter(|dice| *dice <= MAX_DICE).ok_or_else(too_many_dice)?;
        }
        Ok(self)
    }

    pub fn plus(mut self, other: &Sum) -> Result<Sum> {
        self.lowest = self.lowest.checked_add(other.lowest).ok_or_else(Error::overflow)?;
        self.highest = self.highest.checked_add(other.highest).ok_or_else(Error::overflow)?;
        self.unsure |= other.unsure;
        for term in &other.terms {
            match self.terms.iter_mut().rev().take(MERGE_REACH).find(|mine| mine.die.is_same(&term.die)) {
                Some(mine) if mine.dice + term.dice > MAX_DICE => return Err(too_many_dice()),
                Some(mine) => mine.dice += term.dice,
                None => self.terms.push(term.clone()),
            }
        }
        Ok(self)
    }

    pub fn negated(&self, meter: &Meter) -> Result<Sum> {
        let negate = |number: i64| number.checked_neg().ok_or_else(Error::overflow);
        let term = |term: &Term| Ok(Term { die: term.die.mapped(negate, meter)?, dice: term.dice });
        let terms = self.terms.iter().map(term).collect::<Result<_>>()?;
        Ok(Sum { terms, lowest: negate(self.highest)?, highest: negate(self.lowest)?, unsure: self.unsure })
    }

    /// Whether a question about it is best put to its table.
    pub fn is_small(&self, meter: &Meter) -> bool {
        self.terms.iter().all(|term| term.dice == 1) || self.would_be_exact(meter)
    }

    /// How often this is below, equal to and above `other`, as -1, 0 and 1.
    pub fn compare(&self, other: &Sum, meter: &Meter) -> Result<Distribution> {
        let lead = (!self.is_small(meter) || !other.is_small(meter)).then(|| self.clone().plus(&other.negated(meter)?));
        let Some(Ok(lead)) = lead else { return self.table(meter)?.compared(&other.table(meter)?, meter) };
        let (mut rows, mut trimmed) = (Vec::new(), false);
        for (sign, event) in [(-1, Event::AtMost(-1)), (0, Event::Exactly(0)), (1, Event::AtLeast(1))] {
            let chance = lead.far_chance(event, meter)?;
            trimmed |= chance.is_tiny();
            rows.push((sign, if chance.is_tiny() { Wide::NEGLIGIBLE } else { chance.wide() }));
        }
        Wide::store(Table::from_rows(rows.into_iter()).trimmed_if(trimmed), meter)
    }

    /// Whether the table would be exact, were it built now.
    pub fn would_be_exact(&self, meter: &Meter) -> bool {
        self.terms.iter().all(|term| term.die.is_exact()) && meter.would_afford_exact(exact::cost(&self.terms))
    }

    /// If this is one roll of one die: the die, and the constant that is added to it.
    pub fn lone_die(&self) -> Option<(&Distribution, i64)> {
        match &self.terms[..] {
            [Term { die, dice: 1 }] if !self.unsure => Some((die, self.lowest.checked_sub(die.outcome(0))?)),
            _ => None,
        }
    }

    /// How many unlike dice it has.
    pub fn kinds(&self) -> usize {
        self.terms.len()
    }

    /// Whether all its dice are alike, so that the table for more of them costs no more than its own size.
    pub fn is_alike(&self) -> bool {
        self.terms.len() <= 1
    }

    /// Its one outcome, if there is no other.
    pub fn only_outcome(&self) -> Option<i64> {
        (self.terms.is_empty() && !self.unsure).then_some(self.lowest)
    }

    pub fn table(&self, meter: &Meter) -> Result<Distribution> {
        if self.unsure {
            return Wide::store(floating::table(self, meter)?.trimmed_if(true), meter);
        }
        if self.terms.is_empty() {
            return Ok(Distribution::certain(self.lowest));
        }
        if let Some((die, 0)) = self.lone_die() {
            return Ok(die.clone());
        }
        if self.terms.iter().all(|term| term.die.is_exact())
            && let Some(table) = exact::table_if_afforded(self, meter)?
        {
            return Ok(table);
        }
        let table = floating::table(self, meter)?;
        // Trimmed dice know nothing of the far tails, and keeping them would chain every table to the one before.
        let knows_tails = table.trimmed && !self.terms.iter().any(|term| term.die.is_trimmed());
        let source = knows_tails.then(|| Arc::new(self.clone()) as Arc<dyn FarTails>);
        let sum = Distribution::from_floats(table, source, meter)?;
        sum.with_moments(self.moments(meter)?);
        Ok(sum)
    }

    /// Means and variances add.
    pub fn moments(&self, meter: &Meter) -> Result<Moments> {
        let (mut base, mut mean, mut variance) = (i128::from(self.lowest), 0.0, Wide::ZERO);
        for Term { die, dice } in &self.terms {
            if let Some(moments) = die.moments(meter)? {
                base -= i128::from(die.outcome(0)) * i128::from(*dice);
                mean += moments.mean * *dice as f64;
                variance += moments.variance * Wide::new(*dice as f64);
            }
        }
        Ok(Moments { mean: mean + base as f64, variance })
    }

    /// A percentile in floating point, by bisection, without the table.
    pub fn far_outcome_at_share(&self, share: Share, meter: &Meter) -> Result<i64> {
        let (from_top, goal) = share.tail();
        if goal.is_zero() {
            return Ok(if from_top { self.highest } else { self.lowest });
        }
        let (mut low, mut high) = (self.lowest, self.highest);
        while low < high {
            let middle = low.wrapping_add_unsigned(high.abs_diff(low) / 2);
            let event = if from_top { Event::AtLeast(middle + 1) } else { Event::AtMost(middle) };
            let chance = self.far_chance(event, meter)?;
            if (!chance.is_tiny() && chance.wide() >= goal) == from_top { low = middle + 1 } else { high = middle }
        }
        Ok(low)
    }
}

impl FarTails for Sum {
    /// One chance in floating point, without the table.
    fn far_chance(&self, event: Event, meter: &Meter) -> Result<Chance> {
        floating::chance(self, event, meter)
    }

    fn dice(&self) -> Vec<(Distribution, u64)> {
        self.terms.iter().map(|term| (term.die.clone(), term.dice)).collect()
    }
}
