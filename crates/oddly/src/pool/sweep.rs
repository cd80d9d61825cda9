//! Any pool: sweep the faces rather than the dice (A. J. Liu, "Icepool", AIIDE 2022).
//!
//! A state is how many dice of each kind have been placed on the faces so far, and holds the ways to each score.
//! At a face, `c` more of the `left` dice of a kind land in `C(left, c) w^c` ways. Once the last rank that scores
//! is placed, the other dice can fall anywhere further on, so the states do not grow with the size of the pool.

use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;

use super::Kinds;
use super::nested::Late;
use super::strip::{Flat, Strip};
use super::tail::at_least;
use crate::distribution::{Stored, Table, Tally};
use crate::error::Result;
use crate::meter::{Cost, Held, Meter};
use crate::number::{Count, Wide, product, sorted_rolls, words_for};

pub(super) struct Sweep {
    /// The faces of these dice are indices into `stops`.
    pub kinds: Kinds,
    pub late: Vec<Late>,
    /// The runs of ranks in the order of the sweep, up to the last that scores.
    pub lengths: Vec<u64>,
    /// For each face in the order of the sweep, its score in each run.
    pub stops: Vec<Vec<i64>>,
    pub _held: Held,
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

/// One kind of die as the sweep goes.
struct Kind<'a, W> {
    table: &'a Table<W>,
    dice: u64,
    /// The weight of the rows from each on.
    from: Vec<W>,
    /// The first row that the sweep has not passed.
    row: usize,
    /// By the number of dice placed: the ways for the rest to lie from that row on.
    rest: Vec<Option<W>>,
}

struct State<S> {
    /// How many dice of each kind are placed, and of all kinds.
    dice: Vec<u64>,
    placed: u64,
    /// For each kind, the state with one more of it, once that has been looked up.
    next: Vec<Option<usize>>,
    ways: Option<S>,
}

struct Sweeper<'a, W, S> {
    sweep: &'a Sweep,
    ends: Vec<(i64, i64)>,
    ranks: u64,
    kinds: Vec<Kind<'a, W>>,
    /// For each number of [`Sweep::late`] entries still to come, the ways for all their dice.
    waiting: Vec<W>,
    total: W,
    states: Vec<State<S>>,
    numbers: FxHashMap<Vec<u64>, usize>,
    held: Held,
    meter: &'a Meter,
}

pub(super) fn exact(sweep: &Sweep, meter: &Meter) -> Result<Table<Count>> {
    let (ranks, ends) = (sweep.lengths.iter().sum::<u64>(), sweep.ends());
    let (lowest, highest) = sweep.bounds(&ends, ranks);
    let dense = (highest.abs_diff(lowest) as f64) < 8.0 * sweep.rows(&ends, ranks).min(1e5);
    if dense { run::<Count, Flat>(sweep, meter) } else { run::<Count, Tally<Count>>(sweep, meter) }
}

pub(super) fn floating(sweep: &Sweep, meter: &Meter) -> Result<Table<Wide>> {
    run::<Wide, Tally<Wide>>(sweep, meter)
}

pub(super) fn run<W: Stored, S: Strip<W>>(sweep: &Sweep, meter: &Meter) -> Result<Table<W>> {
    let (mut kinds, mut total, ranks) = (Vec::new(), W::of(1), sweep.lengths.iter().sum());
    for (die, dice) in &sweep.kinds {
        let table = W::table(die, meter)?;
        let mut from = table.weights.clone();
        from.push(W::of(0));
        for row in (0..table.len()).rev() {
            let later = from[row + 1].clone();
            from[row].add(&later);
        }
        total = total.times(&table.total.pow(*dice));
        kinds.push(Kind { table, dice: *dice, from, row: 0, rest: vec![None; (*dice).min(ranks) as usize + 1] });
    }
    let mut waiting = vec![W::of(1)];
    let _held = meter.reserve(sweep.late.len() as f64 * total.row_bytes())?;
    for late in &sweep.late {
        meter.charge(total.product_work(&total))?;
        kinds[late.kind].dice -= late.dice;
        waiting.push(waiting[waiting.len() - 1].times(&kinds[late.kind].from[late.row].pow(late.dice)));
    }
    let (states, numbers, held) = Default::default();
    let mut sweeper =
        Sweeper::<W, S> { sweep, ends: sweep.ends(), ranks, kinds, waiting, total, states, numbers, held, meter };
    let (mut done, mut start) = (sweeper.strip(ranks)?, sweeper.strip(0)?);
    start.start(meter)?;
    let first = sweeper.state(vec![0; sweep.kinds.len()])?;
    sweeper.states[first].ways = Some(start);
    for (stop, scores) in sweep.stops.iter().enumerate() {
        sweeper.admit(stop as i64);
        for kind in 0..sweep.kinds.len() {
            if sweeper.kinds[kind].table.outcomes.get(sweeper.kinds[kind].row) == Some(&(stop as i64)) {
                sweeper.place(kind, scores, &mut done)?;
            }
        }
    }
    Ok(done.into_table(meter)?.trimmed_if(sweeper.kinds.iter().any(|kind| kind.table.trimmed)))
}

impl<W: Stored, S: Strip<W>> Sweeper<'_, W, S> {
    fn strip(&self, placed: u64) -> Result<S> {
        S::new(
            self.sweep.bounds(&self.ends, placed),
            self.sweep.rows(&self.ends, placed).min(1e6),
            &self.total,
            self.meter,
        )
    }

    fn state(&mut self, dice: Vec<u64>) -> Result<usize> {
        self.meter.charge(200)?;
        self.meter.grow(&mut self.held, (self.states.len() * (400 + 64 * dice.len())) as f64)?;
        Ok(*self.numbers.entry(dice).or_insert_with_key(|dice| {
            self.states.push(State {
                dice: dice.clone(),
                placed: dice.iter().sum(),
                next: vec![None; dice.len()],
                ways: None,
            });
            self.states.len() - 1
        }))
    }

    fn one_more(&mut self, state: usize, kind: usize) -> Result<usize> {
        if let Some(next) = self.states[state].next[kind] {
            return Ok(next);
        }
        let mut dice = self.states[state].dice.clone();
        dice[kind] += 1;
        let next = self.state(dice)?;
        Ok(*self.states[state].next[kind].insert(next))
    }

    /// Lets in the late dice whose first face this is.
    fn admit(&mut self, stop: i64) {
        while let Some(late) = self.sweep.late[..self.waiting.len() - 1].last()
            && self.kinds[late.kind].table.outcomes[late.row] == stop
        {
            self.kinds[late.kind].dice += late.dice;
            self.kinds[late.kind].rest.fill(None);
            self.waiting.pop();
        }
    }

    /// What these dice score on a face, after so many have been placed.
    fn gain(&self, scores: &[i64], placed: u64, dice: u64) -> i64 {
        let (mut gain, mut start) = (0, 0);
        for (length, score) in self.sweep.lengths.iter().zip(scores) {
            gain += score * (placed + dice).min(start + length).saturating_sub(placed.max(start)) as i64;
            start += length;
        }
        gain
    }

    /// Lets any number of one kind's dice land on its next face.
    fn place(&mut self, k: usize, scores: &[i64], done: &mut S) -> Result<()> {
        let (kind, meter) = (&mut self.kinds[k], self.meter);
        let (on, off, dice) = (kind.table.weights[kind.row].clone(), kind.from[kind.row + 1].clone(), kind.dice);
        kind.row += 1;
        kind.rest.fill(None);
        // By the number of this kind placed: C(left, c) on^c for each c, and the ways for at least c to land here.
        let mut landings: Vec<Vec<W>> = vec![Vec::new(); kind.rest.len()];
        let mut tails: FxHashMap<(u64, u64), W> = FxHashMap::default();
        // Each state feeds only fuller ones, so taking those first lets all be changed in place.
        let mut order: Vec<usize> = (0..self.states.len()).filter(|&state| self.states[state].ways.is_some()).collect();
        order.sort_by_key(|&state| std::cmp::Reverse(self.states[state].placed));
        for state in order {
            let Some(so_far) = self.states[state].ways.take() else { continue };
            let (placed, mine) = (self.states[state].placed, self.states[state].dice[k]);
            let (left, need, landing, mut next) =
                (dice - mine, self.ranks - placed, &mut landings[mine as usize], state);
            meter.charge(100)?;
            for count in 1..=left.min(need - 1) {
                if landing.len() < count as usize {
                    let more = on.times(&W::of(left - count + 1));
                    landing
                        .push(landing.last().map_or(more.clone(), |last| last.times(&more).divided_by(&W::of(count))));
                }
                next = self.one_more(next, k)?;
                if count == left || !off.is_zero() {
                    let mut into = self.states[next].ways.take().map_or_else(|| self.strip(placed + count), Ok)?;
                    into.pour(&so_far, self.gain(scores, placed, count), &landing[count as usize - 1], meter)?;
                    self.states[next].ways = Some(into);
                }
            }
            if left >= need {
                let mut factor = match tails.entry((left, need)) {
                    Entry::Occupied(tail) => tail.get().clone(),
                    Entry::Vacant(tail) => {
                        let waiting = &self.waiting[self.waiting.len() - 1];
                        tail.insert(at_least(left, need, &on, &off, meter)?.times(waiting)).clone()
                    }
                };
                for (_, (other, &placed)) in
                    self.kinds.iter_mut().zip(&self.states[state].dice).enumerate().filter(|other| other.0 != k)
                {
                    let rest = other.rest[placed as usize]
                        .get_or_insert_with(|| other.from[other.row].pow(other.dice - placed));
                    meter.charge(2 * factor.product_work(rest))?;
                    factor = factor.times(rest);
                }
                done.pour(&so_far, self.gain(scores, placed, need), &factor, meter)?;
            }
            self.states[state].ways = (left == 0 || !off.is_zero()).then_some(so_far);
        }
        Ok(())
    }
}
