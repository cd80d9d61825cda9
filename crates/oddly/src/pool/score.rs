//! The score of a sorted roll, where each die adds a number that depends on its face and its rank.
//! This file chooses the method.

use super::sweep::{self, Sweep};
use super::threshold::{by_threshold, threshold_work};
use super::{Kinds, keep_fair, nested};
use crate::distribution::{Distribution, Stored};
use crate::error::{Error, Result};
use crate::meter::{Held, Meter};
use crate::number::{Count, Wide};
use crate::options::Precision;
use crate::paced;
use crate::sum::Sum;

/// Runs of ranks from the highest die down, each with its length and the score of every face.
pub(crate) struct Scoring {
    /// Every face of every kind, ascending.
    faces: Vec<i64>,
    runs: Vec<(u64, Vec<i64>)>,
    _held: Held,
}

impl Scoring {
    /// `score(run, face)` for runs of these lengths, which add up to the number of dice.
    pub fn new(
        kinds: &Kinds,
        lengths: &[u64],
        score: impl Fn(usize, i64) -> Result<i64>,
        meter: &Meter,
    ) -> Result<Scoring> {
        let rows: f64 = kinds.iter().map(|kind| kind.0.len() as f64).sum();
        let _held = meter.reserve(8.0 * rows * (1.0 + lengths.len() as f64))?;
        let mut faces: Vec<i64> = kinds.iter().flat_map(|kind| kind.0.outcomes()).collect();
        paced::sort(&mut faces, |face| *face, meter)?;
        faces.dedup();
        let mut runs: Vec<(u64, Vec<i64>)> = Vec::new();
        for (run, &length) in lengths.iter().enumerate().filter(|run| *run.1 > 0) {
            meter.charge(20 * faces.len())?;
            let scores = faces.iter().map(|&face| score(run, face)).collect::<Result<Vec<_>>>()?;
            match runs.last_mut() {
                Some(last) if last.1 == scores => last.0 += length,
                _ => runs.push((length, scores)),
            }
        }
        // Partial scores lie between these too.
        let (mut lowest, mut highest) = (0i128, 0i128);
        for (length, scores) in &runs {
            let end = |end: Option<&i64>| i128::from(*length) * i128::from(end.copied().unwrap_or(0));
            lowest = lowest.saturating_add(end(scores.iter().min()).min(0));
            highest = highest.saturating_add(end(scores.iter().max()).max(0));
        }
        i64::try_from(lowest).and(i64::try_from(highest)).map_err(|_| Error::overflow())?;
        Ok(Scoring { faces, runs, _held })
    }

    fn index(&self, face: i64) -> usize {
        self.faces.partition_point(|&lower| lower < face)
    }

    pub fn total(&self, kinds: &Kinds, meter: &Meter) -> Result<Sum> {
        if self.runs.len() > 1 {
            return Sum::of(&self.ranked(kinds, meter)?, 1);
        }
        // Rank does not matter, so the dice are independent.
        let Some((_, scores)) = self.runs.first() else { return Ok(Sum::constant(0)) };
        kinds.iter().try_fold(Sum::constant(0), |sum, (die, dice)| {
            sum.plus(&Sum::of(&die.mapped(|face| Ok(scores[self.index(face)]), meter)?, *dice)?)
        })
    }

    /// For one kind of die whose faces count at one end of the roll alone: whether that is the top, and how many count.
    fn plain_keep(&self, kinds: &Kinds) -> Option<(bool, u64)> {
        let ([_], [first, second]) = (&kinds[..], &self.runs[..]) else { return None };
        let keeps = |kept: &(u64, Vec<i64>), rest: &(u64, Vec<i64>)| {
            kept.1 == self.faces && rest.1.iter().all(|score| *score == 0)
        };
        if keeps(first, second) { Some((true, first.0)) } else { keeps(second, first).then_some((false, second.0)) }
    }

    fn ranked(&self, kinds: &Kinds, meter: &Meter) -> Result<Distribution> {
        let sweep = self.sweep(kinds, meter)?;
        let (exact, plain) = (kinds.iter().all(|kind| kind.0.is_exact()), self.plain_keep(kinds));
        let (die, dice) = &kinds[0];
        let formula = plain
            .zip(die.fair_step())
            .map(|((top, keep), step)| (top, keep, step, keep_fair::cost(*dice, die.len(), keep)));
        let swept = sweep.cost(Some(kinds.iter().map(|(die, dice)| die.bits() * *dice as f64).sum()));
        let formula = formula.filter(|formula| formula.3.work < swept.work);
        let exact_cost = formula.map_or(swept, |formula| formula.3);
        let floating = sweep.cost(None);
        let thresholds =
            plain.map(|(top, keep)| (top, keep, threshold_work(die, *dice, keep))).filter(|by| by.2 < floating.work);
        // Where floating point would be no faster, it has nothing to offer.
        let no_gain = exact_cost.work < thresholds.map_or(floating.work, |by| by.2) && meter.has_room(exact_cost.bytes);
        let no_gain = exact
            && no_gain
            && (meter.precision == Precision::Auto || formula.is_some())
            && meter.admit(exact_cost).is_ok();
        if no_gain || meter.goes_exact(exact, exact_cost)? {
            let table = match formula {
                Some((top, keep, step, _)) => keep_fair::total(*dice, die, step, keep, top, meter)?,
                None => sweep::exact(&sweep, meter)?,
            };
            return Count::store(table, meter);
        }
        if let Some((top, keep, work)) = thresholds {
            meter.begin(work)?;
            return by_threshold(die, *dice, keep, top, meter);
        }
        drop(meter.admit(floating)?);
        Wide::store(sweep::floating(&sweep, meter)?, meter)
    }

    /// Sweeps from whichever end has the last die that scores sooner, and merges neighbouring faces that score alike.
    pub(super) fn sweep(&self, kinds: &Kinds, meter: &Meter) -> Result<Sweep> {
        let idle = |run: Option<&(u64, Vec<i64>)>| {
            run.filter(|run| run.1.iter().all(|score| *score == 0)).map_or(0, |run| run.0)
        };
        let from_top = idle(self.runs.last()) >= idle(self.runs.first());
        let (mut order, mut runs): (Vec<_>, Vec<_>) = ((0..self.faces.len()).collect(), self.runs.iter().collect());
        if from_top {
            order.reverse()
        } else {
            runs.reverse()
        }
        if idle(runs.last().copied()) > 0 {
            runs.pop();
        }
        let _held = meter.reserve(order.len() as f64 * (96.0 + 8.0 * runs.len() as f64))?;
        let (mut stops, mut stop_of): (Vec<Vec<i64>>, _) = (Vec::new(), vec![0; order.len()]);
        for face in order {
            meter.charge(60 + 5 * runs.len())?;
            let scores: Vec<i64> = runs.iter().map(|run| run.1[face]).collect();
            if stops.last() != Some(&scores) {
                stops.push(scores);
            }
            stop_of[face] = stops.len() as i64 - 1;
        }
        let kind =
            |(die, dice): &(Distribution, u64)| Ok((die.mapped(|face| Ok(stop_of[self.index(face)]), meter)?, *dice));
        let (kinds, late) = nested::merged(kinds.iter().map(kind).collect::<Result<_>>()?);
        Ok(Sweep { kinds, late, lengths: runs.iter().map(|run| run.0).collect(), stops, _held })
    }
}

/// The total of a sorted roll, with each run of ranks from the highest down counted so many times.
pub(crate) fn weighted_ranks(kinds: &Kinds, runs: &[(u64, i64)], meter: &Meter) -> Result<Sum> {
    let lengths: Vec<u64> = runs.iter().map(|run| run.0).collect();
    let score = |run: usize, face: i64| face.checked_mul(runs[run].1).ok_or_else(Error::overflow);
    Scoring::new(kinds, &lengths, score, meter)?.total(kinds, meter)
}
