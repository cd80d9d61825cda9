//! Any pool: sweep the faces rather than the dice (A. J. Liu, "Icepool", AIIDE 2022).
//!
//! A state is how many dice of each kind have been placed on the faces so far, and holds the ways to each score.
//! At a face, `c` more of the `left` dice of a kind land in `C(left, c) w^c` ways. Once the last rank that scores
//! is placed, the other dice can fall anywhere further on, so the states do not grow with the size of the pool.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::Kinds;
use crate::distribution::{Stored, Table, Tally};
use crate::error::Result;
use crate::meter::{Cost, Meter};
use crate::number::{Weight, Wide, product, sorted_rolls, words_for};

pub(super) struct Sweep {
    /// The faces of these dice are indices into `stops`.
    pub kinds: Kinds,
    /// The runs of ranks in the order of the sweep, up to the last that scores.
    pub lengths: Vec<u64>,
    /// For each face in the order of the sweep, its score in each run.
    pub stops: Vec<Vec<i64>>,
}

impl Sweep {
    /// The lowest and highest score of the first `placed` dice.
    fn bounds(&self, ends: &[(i64, i64)], placed: u64) -> (i64, i64) {
        let (mut bounds, mut left) = ((0, 0), placed);
        for (&length, (lowest, highest)) in self.lengths.iter().zip(ends) {
            let dice = length.min(left);
            (bounds, left) = ((bounds.0 + lowest * dice as i64, bounds.1 + highest * dice as i64), left - dice);
        }
        bounds
    }

    /// Each run's lowest and highest score.
    fn ends(&self) -> Vec<(i64, i64)> {
        let scores = |run: usize| self.stops.iter().map(move |scores| scores[run]);
        (0..self.lengths.len()).map(|run| (scores(run).min().unwrap_or(0), scores(run).max().unwrap_or(0))).collect()
    }

    /// About how many scores the first `placed` dice can make.
    fn rows(&self, ends: &[(i64, i64)], placed: u64) -> f64 {
        let (lowest, highest) = self.bounds(ends, placed);
        let idle = if ends.first() == Some(&(0, 0)) { self.lengths[0] } else { 0 };
        (highest.abs_diff(lowest) as f64 + 1.0)
            .min(sorted_rolls(placed.saturating_sub(idle) as f64, self.stops.len() as f64))
    }

    pub fn cost(&self, bits: Option<f64>) -> Cost {
        let (ranks, ends) = (self.lengths.iter().sum::<u64>(), self.ends());
        let sizes = self.kinds.iter().map(|kind| (kind.1 + 1).min(ranks) as f64);
        let states =
            sizes.clone().product::<f64>().min(sorted_rolls(ranks as f64 - 1.0, self.kinds.len() as f64 + 1.0));
        let visits: f64 =
            self.kinds.iter().zip(sizes).map(|(kind, size)| kind.0.len() as f64 * (1.0 + size / 2.0)).sum();
        let (rows, words) =
            (self.rows(&ends, ranks / 2 + 1).min(1e6 + self.rows(&ends, ranks / 3)) / 2.0, bits.map_or(1.0, words_for));
        let dice: f64 = self.kinds.iter().map(|kind| kind.1 as f64).sum();
        let placed = (words * ranks as f64 / dice).ceil();
        let each = if words <= 2.0 {
            20.0
        } else {
            product::work(placed, placed / 2.0) + 2.0 * words * placed / (1.0 + ranks as f64 / 2.0)
        };
        let powers = self.stops.len() as f64 * states * 4.0 * product::work(words, words);
        let row_bytes = 32.0 + 8.0 * placed;
        let bytes = states * (200.0 + 2.0 * rows * row_bytes) + self.rows(&ends, ranks).min(1e6) * 8.0 * words;
        Cost::new(states * visits * (150.0 + rows * each) + powers, bytes).with_bits(bits.unwrap_or(0.0))
    }
}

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
    if W::EXACT || sum.wide() < whole.wide() * Wide::new(0.5) {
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

/// One kind of die as the sweep goes.
struct Kind<'a, W> {
    table: &'a Table<W>,
    dice: u64,
    /// The weight of the rows from each on.
    from: Vec<W>,
    /// The first row that the sweep has not passed, and powers of the weight from there on.
    row: usize,
    powers: FxHashMap<u64, W>,
}

pub(super) fn run<W: Stored>(sweep: &Sweep, meter: &Meter) -> Result<Table<W>> {
    let (ranks, ends) = (sweep.lengths.iter().sum::<u64>(), sweep.ends());
    let (mut kinds, mut total) = (Vec::new(), W::of(1));
    for (die, dice) in &sweep.kinds {
        let table = W::table(die, meter)?;
        let mut from = table.weights.clone();
        from.push(W::of(0));
        for row in (0..table.len()).rev() {
            let later = from[row + 1].clone();
            from[row].add(&later);
        }
        total = total.times(&table.total.pow(*dice));
        kinds.push(Kind { table, dice: *dice, from, row: 0, powers: FxHashMap::default() });
    }
    let tally = |placed: u64, like: &W| {
        let (lowest, highest) = sweep.bounds(&ends, placed);
        Tally::within(lowest, highest, sweep.rows(&ends, placed).min(1e6), like, meter)
    };
    // The ways to place the dice that score are fewer than those of the whole roll, which adds the rest.
    let widest = kinds.iter().map(|kind| &kind.table.total).max_by_key(|total| total.wide().log2() as u64);
    let like = widest.map_or(W::of(1), |widest| widest.pow(ranks));
    let mut done = tally(ranks, &total)?;
    let mut states = BTreeMap::from([(vec![0u64; kinds.len()], tally(0, &like)?)]);
    states.values_mut().try_for_each(|start| start.add(0, &W::of(1), meter))?;
    for (stop, scores) in sweep.stops.iter().enumerate() {
        for k in 0..kinds.len() {
            let kind = &mut kinds[k];
            if kind.table.outcomes.get(kind.row) != Some(&(stop as i64)) {
                continue;
            }
            let (on, dice) = (kind.table.weights[kind.row].clone(), kind.dice);
            kind.row += 1;
            kind.powers.clear();
            let off = kind.from[kind.row].clone();
            let mut tails = FxHashMap::default();
            // Each state feeds only later ones, so going backwards lets the map be changed in place.
            for state in states.keys().rev().cloned().collect::<Vec<_>>() {
                let Some(so_far) = states.remove(&state) else { continue };
                let (placed, left) = (state.iter().sum::<u64>(), dice - state[k]);
                let rows: Vec<(i64, &W)> = so_far.rows().collect();
                let pour = |into: &mut Tally<W>, count: u64, factor: &W| {
                    let mut gain = 0;
                    let mut start = 0;
                    for (length, score) in sweep.lengths.iter().zip(scores) {
                        gain += score * ((placed + count).min(start + length).saturating_sub(placed.max(start))) as i64;
                        start += length;
                    }
                    let work = rows.first().map_or(0, |row| row.1.product_work(factor));
                    rows.iter().try_for_each(|(score, ways)| {
                        meter.charge(work).and_then(|()| into.add(score + gain, &ways.times(factor), meter))
                    })
                };
                let (need, mut factor, mut next) = (ranks - placed, W::of(1), state.clone());
                for count in 1..=left.min(need - 1) {
                    meter.charge(150)?;
                    factor = factor.times(&on.times(&W::of(left - count + 1))).divided_by(&W::of(count));
                    next[k] += 1;
                    if count == left || !off.is_zero() {
                        if !states.contains_key(&next) {
                            states.insert(next.clone(), tally(placed + count, &like)?);
                        }
                        states.get_mut(&next).map_or(Ok(()), |into| pour(into, count, &factor))?;
                    }
                }
                if left >= need {
                    let mut factor = match tails.get(&(left, need)) {
                        Some(tail) => W::clone(tail),
                        None => tails
                            .entry((left, need))
                            .insert_entry(at_least(left, need, &on, &off, meter)?)
                            .get()
                            .clone(),
                    };
                    for (other, placed) in
                        kinds.iter_mut().zip(&state).enumerate().filter(|other| other.0 != k).map(|other| other.1)
                    {
                        let left = other.dice - placed;
                        let power = other.powers.entry(left).or_insert_with(|| other.from[other.row].pow(left));
                        meter.charge(2 * factor.product_work(power))?;
                        factor = factor.times(power);
                    }
                    pour(&mut done, need, &factor)?;
                }
                if left == 0 || !off.is_zero() {
                    states.insert(state, so_far);
                }
            }
        }
    }
    Ok(done.into_table().trimmed_if(kinds.iter().any(|kind| kind.table.trimmed)))
}
