//! Pools: dice that are rerolled, exploded, kept, dropped and counted, without their rolls ever being listed.

mod answer;
mod depth;
mod handfuls;
mod joint;
mod keep_fair;
mod modify;
mod nested;
mod ranks;
mod score;
mod step;
mod strip;
mod sweep;
pub(crate) mod tail;
mod threshold;

use std::sync::Arc;

pub(crate) use depth::{Chain, MAX_EXPLODE_DEPTH, cut_short, enough_depth};
pub(crate) use joint::{Ask, Joint};
pub use ranks::Keep;
pub(crate) use ranks::Ranks;
pub(crate) use score::{Scoring, weighted_ranks};
pub(crate) use step::{Explode, Step, Test};

use crate::distribution::Distribution;
use crate::error::{Error, Result};
use crate::meter::Meter;
use crate::options::Options;
use crate::sum::Sum;

/// Each kind of die in a pool, and how many there are.
pub(crate) type Kinds = Vec<(Distribution, u64)>;

/// Dice and what is done to them, in order. Nothing is computed until a total or a count is asked for.
///
/// What does 4d6, dropping the lowest, give?
///
/// ```
/// use oddly::{Distribution, Keep, Options, Pool};
///
/// let ability = Pool::new(4, &Distribution::die(6)?).keep(Keep::Highest(3)).total(&Options::new())?;
/// assert_eq!(ability.exactly(18).to_string(), "7/432");
/// # Ok::<(), oddly::Error>(())
/// ```
#[derive(Clone)]
pub struct Pool {
    source: Source,
    steps: Vec<Step>,
}

#[derive(Clone)]
enum Source {
    Alike(u64, Distribution),
    Joined(Vec<Pool>),
}

impl std::fmt::Debug for Pool {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Pool").field("steps", &self.steps.len()).finish_non_exhaustive()
    }
}

impl Pool {
    /// `dice` alike dice.
    pub fn new(dice: u64, die: &Distribution) -> Pool {
        Pool { source: Source::Alike(dice, die.clone()), steps: Vec::new() }
    }

    pub(crate) fn joined(pools: Vec<Pool>) -> Pool {
        Pool { source: Source::Joined(pools), steps: Vec::new() }
    }

    /// The dice of both pools together, to be kept or counted as one.
    pub fn and(self, other: Pool) -> Pool {
        match self.source {
            Source::Joined(mut pools) if self.steps.is_empty() => {
                pools.push(other);
                Pool::joined(pools)
            }
            _ => Pool::joined(vec![self, other]),
        }
    }

    pub(crate) fn then(mut self, step: Step) -> Pool {
        match &mut self.source {
            // A new roll is of the same kind as the die that called for it.
            Source::Joined(pools) if step.rolls_again() && self.steps.is_empty() => {
                *pools = std::mem::take(pools).into_iter().map(|pool| pool.then(step.clone())).collect();
            }
            _ => self.steps.push(step),
        }
        self
    }

    /// Keeps or drops dice by rank.
    pub fn keep(self, keep: Keep) -> Pool {
        self.then(Step::Keep(keep))
    }

    /// Rolls each die that matches again, until it does not.
    pub fn reroll(self, matches: impl Fn(i64) -> bool + Send + Sync + 'static) -> Pool {
        self.then(Step::Reroll { test: Arc::new(matches), again: true, cap: None })
    }

    /// Rolls each die that matches once more; the second roll stands.
    pub fn reroll_once(self, matches: impl Fn(i64) -> bool + Send + Sync + 'static) -> Pool {
        self.then(Step::Reroll { test: Arc::new(matches), again: false, cap: None })
    }

    /// Each die that matches adds another die, which can match too, up to `depth` extra dice for each.
    pub fn explode(self, matches: impl Fn(i64) -> bool + Send + Sync + 'static, depth: u32) -> Pool {
        self.then(Step::Explode(Explode::new(Arc::new(matches), depth)))
    }

    /// As [`explode`](Self::explode), but the extra rolls are added into the die that began the chain.
    pub fn compound(self, matches: impl Fn(i64) -> bool + Send + Sync + 'static, depth: u32) -> Pool {
        self.then(Step::Explode(Explode { compound: true, ..Explode::new(Arc::new(matches), depth) }))
    }

    /// The total of the dice that are kept.
    pub fn total(&self, options: &Options) -> Result<Distribution> {
        let meter = Meter::new(options);
        self.sum(&meter)?.table(&meter)?.settled(&meter)
    }

    /// How many of the kept dice match.
    pub fn count(
        &self,
        matches: impl Fn(i64) -> bool + Send + Sync + 'static,
        options: &Options,
    ) -> Result<Distribution> {
        self.clone().then(Step::Worth(Arc::new(move |face| Some(i64::from(matches(face)))))).total(options)
    }

    /// The total, left as a sum where the dice do not depend on one another.
    pub(crate) fn sum(&self, meter: &Meter) -> Result<Sum> {
        match &self.source {
            Source::Alike(dice, die) if self.steps.is_empty() => Sum::of(die, *dice),
            Source::Joined(pools) if self.steps.iter().all(Step::is_for_each_die) => {
                let member = |pool: &Pool| self.steps.iter().cloned().fold(pool.clone(), Pool::then).sum(meter);
                pools.iter().try_fold(Sum::constant(0), |sum, pool| sum.plus(&member(pool)?))
            }
            _ => handfuls::Handfuls::of(self, meter)?.ask(&[(Ask::Value, 1)], meter),
        }
    }
}

impl Distribution {
    /// Rolls this, and whenever it matches rolls it again and adds, up to [`Options::explode_depth`] more times.
    ///
    /// ```
    /// use oddly::{Distribution, Options};
    ///
    /// let ace = Distribution::die(6)?.explode(|face| face == 6, &Options::new())?;
    /// assert_eq!(ace.at_least(8).to_string(), "5/36");
    /// # Ok::<(), oddly::Error>(())
    /// ```
    pub fn explode(
        &self,
        matches: impl Fn(i64) -> bool + Send + Sync + 'static,
        options: &Options,
    ) -> Result<Distribution> {
        let meter = Meter::new(options);
        let chance = self.mapped(|face| Ok(i64::from(matches(face))), &meter)?.exactly(1);
        if chance.is_certain() && options.explode_depth.is_none() {
            let error = Error::input("endless", "every face would explode, without end");
            return Err(error.with_hint("leave a face that does not explode"));
        }
        let chain = Chain { first: chance.to_f64(), again: chance.to_f64() };
        let depth = options.explode_depth.map_or_else(|| enough_depth(&[(chain, 1.0)]), Ok)?;
        Pool::new(1, self).compound(matches, depth).total(options)
    }
}

fn cannot_compute(what: &str) -> Error {
    Error::input("cannot-compute", format!("oddly cannot compute {what}"))
        .with_hint("write the modifiers in another order")
}

#[cfg(test)]
mod tests;
