//! How many rolls it takes for their total to reach a target: `rounds(2d6, 30)`.
//!
//! Each round has a row, with the ways to every total that is still short of the target. A higher target only makes
//! the rows longer, so a sweep through rising targets works out each total of each round once.

mod exact;
mod floating;
#[cfg(test)]
mod tests;

use std::ops::Range;

use super::Sum;
use super::dense::{NEGLIGIBLE_LOG, adding_work};
use crate::distribution::{Distribution, Stored};
use crate::error::{Error, Result};
use crate::meter::{Cost, Held, Meter};
use crate::number::{Wide, gcd, words_for};

/// The work and the memory of one round, apart from its totals.
const ROUND_WORK: f64 = 300.0;
const ROUND_BYTES: f64 = 200.0;
/// Estimates look at this many of the rounds.
const SAMPLES: u32 = 16;

/// How many rounds it takes to reach a target, when each round is an independent roll of the same gains.
pub(crate) struct Rounds {
    gains: Distribution,
    /// What the last target left for a higher one to go on from.
    exact: Option<Game<exact::Rules>>,
    floating: Option<Game<floating::Rules>>,
}

/// The answer for one target.
pub(crate) struct Reached {
    pub rounds: Distribution,
    /// A round can give 0, so there is no last round, and the last row stands for all later ones too.
    pub is_cut_short: bool,
}

/// A question in the unit that all the gains share: `rounds(10*d6, 95)` is `rounds(d6, 10)`.
#[derive(Clone, Copy)]
struct Goal {
    /// How much of a gain makes one unit.
    unit: i64,
    target: i64,
    lowest_gain: i64,
    highest_gain: i64,
    /// If there is no last round, the count stops once less than this chance is left.
    tail: f64,
}

impl Rounds {
    pub fn new(gains: Distribution) -> Rounds {
        Rounds { gains, exact: None, floating: None }
    }

    /// Whether it was made for these gains, and so can answer for them.
    pub fn is_of(&self, gains: &Distribution) -> bool {
        self.gains.is_same(gains) || self.gains.has_same_floats(gains)
    }

    /// If there is no last round, the count stops once less than the chance `tail` is left.
    #[allow(clippy::wrong_self_convention, reason = "it converts nothing: these are the rounds to reach a target")]
    pub fn to_reach(&mut self, target: i64, tail: f64, meter: &Meter) -> Result<Reached> {
        let lowest = self.gains.lowest().unwrap_or(0);
        let highest = self.gains.highest().unwrap_or(0);
        let always = |rounds| Ok(Reached { rounds: Distribution::certain(rounds), is_cut_short: false });
        if lowest < 0 {
            let error = Error::input("negative-round", format!("a round can give {lowest}"));
            return Err(error.with_hint("use max(0, ...)"));
        } else if target <= 0 {
            return always(0);
        } else if highest == 0 {
            return Err(Error::input("endless-rounds", "every round gives 0, so the target is never reached"));
        } else if lowest == highest || lowest >= target {
            return always(divided_up(target, highest));
        }
        // The last total must fit.
        Sum::constant(target - 1).plus(&Sum::constant(highest.min(target)))?;
        meter.miss_rows_if(self.gains.is_trimmed());
        let unit = gcd(self.gains.step(), lowest as u64) as i64;
        let target = divided_up(target, unit);
        let goal = Goal { unit, target, lowest_gain: lowest / unit, highest_gain: highest / unit, tail };
        Ok(Reached { rounds: self.play(goal, meter)?, is_cut_short: goal.is_endless() })
    }

    fn play(&mut self, goal: Goal, meter: &Meter) -> Result<Distribution> {
        self.exact.take_if(|game| !game.leads_to(goal));
        self.floating.take_if(|game| !game.leads_to(goal));
        let forecast = Forecast::new(&self.gains, goal, meter)?;
        let whole = forecast.exact_cost(0);
        let left = forecast.exact_cost(self.exact.as_ref().map_or(0, |game| game.goal.target));
        // A target that would not be exact alone is not exact in a sweep either.
        if meter.goes_exact(self.gains.is_exact() && meter.would_afford_exact(whole), left)? {
            self.floating = None;
            return Game::resume(&mut self.exact, &self.gains, goal, meter);
        }
        self.exact = None;
        drop(meter.admit(forecast.floating_cost())?);
        Game::resume(&mut self.floating, &self.gains, goal, meter)
    }
}

/// For numbers above 0.
fn divided_up(number: i64, by: i64) -> i64 {
    (number - 1) / by + 1
}

impl Goal {
    fn is_endless(self) -> bool {
        self.lowest_gain == 0
    }

    /// The lowest total from which one round can reach the target.
    fn within_reach(self) -> i64 {
        self.target - self.highest_gain
    }

    /// The totals short of the target that one more round can lead to from these.
    fn after(self, totals: Range<i64>) -> Range<i64> {
        let start = totals.start.saturating_add(self.lowest_gain).min(self.target);
        start..totals.end.saturating_add(self.highest_gain).min(self.target)
    }
}

/// What differs between exact and floating play.
trait Rules: Sized {
    /// The ways to each total after some round.
    type Row;
    /// What the answer needs to know of one round.
    type Outcome;

    /// The rules, and the row that play starts from.
    fn start(gains: &Distribution, goal: Goal, meter: &Meter) -> Result<(Self, Self::Row)>;

    /// The row for the round after this one, with no totals yet.
    fn row_after(&self, before: &Self::Row) -> Self::Row;

    /// Lengthens a row up to the goal's target, given the row before it and the totals that are `known` already.
    fn play(
        &self,
        row: &mut Self::Row,
        before: &Self::Row,
        known: i64,
        goal: Goal,
        meter: &Meter,
    ) -> Result<Self::Outcome>;

    /// Whether next to no game is still going after this round.
    fn is_last(&self, row: &Self::Row, goal: Goal) -> bool;

    fn forget_below(row: &mut Self::Row, total: i64);

    fn bytes(row: &Self::Row) -> f64;

    /// The odds of the number of rounds, from the outcome of each round that was played.
    fn answer(&self, outcomes: Vec<Self::Outcome>, goal: Goal, meter: &Meter) -> Result<Distribution>;
}

/// The rows for one goal. All but the last keep only the totals that a higher target would need.
struct Game<R: Rules> {
    rules: R,
    rows: Vec<R::Row>,
    goal: Goal,
    held: Held,
}

impl<R: Rules> Game<R> {
    fn leads_to(&self, goal: Goal) -> bool {
        self.goal.target <= goal.target && self.goal.tail == goal.tail
    }

    /// Goes on from the game in `kept`, or starts one. Leaves it there if all went well and it is small enough.
    fn resume(kept: &mut Option<Game<R>>, gains: &Distribution, goal: Goal, meter: &Meter) -> Result<Distribution> {
        let mut game = match kept.take() {
            Some(game) => game,
            None => {
                let (rules, first_row) = R::start(gains, goal, meter)?;
                Game { rules, rows: vec![first_row], goal, held: Held::default() }
            }
        };
        let mut outcomes = Vec::new();
        let mut kept_bytes = 0.0;
        let mut is_worth_keeping = true;
        let known_rows = game.rows.len();
        for round in 1.. {
            if round == game.rows.len() {
                game.rows.push(game.rules.row_after(&game.rows[round - 1]));
            }
            let (earlier, later) = game.rows.split_at_mut(round);
            let before = &mut earlier[round - 1];
            let row = &mut later[0];
            let known = if round < known_rows { game.goal.target } else { 0 };
            meter.charge(ROUND_WORK as usize)?;
            outcomes.push(game.rules.play(row, before, known, goal, meter)?);

            R::forget_below(before, if is_worth_keeping { goal.within_reach() } else { i64::MAX });
            kept_bytes += ROUND_BYTES + R::bytes(before);
            is_worth_keeping = kept_bytes + R::bytes(row) <= meter.cache_bytes() as f64 && is_worth_keeping;
            meter.grow(&mut game.held, kept_bytes + R::bytes(row))?;
            if game.rules.is_last(row, goal) {
                break;
            }
        }
        let rounds = game.rules.answer(outcomes, goal, meter)?;
        *kept = is_worth_keeping.then_some(Game { goal, ..game });
        Ok(rounds)
    }
}

/// The size of a game, foreseen.
struct Forecast {
    goal: Goal,
    faces: f64,
    bits_each: f64,
    /// Of one round's gain, counted as no more than the target.
    mean: f64,
    mean_square: f64,
}

impl Forecast {
    fn new(gains: &Distribution, goal: Goal, meter: &Meter) -> Result<Forecast> {
        let mut forecast = Forecast { goal, faces: 0.0, bits_each: gains.bits(), mean: 0.0, mean_square: 0.0 };
        for (gain, chance) in Wide::table(gains, meter)?.rows() {
            meter.charge(10)?;
            let gain = (gain / goal.unit).min(goal.target);
            forecast.faces += f64::from(gain < goal.target);
            forecast.mean += gain as f64 * chance.to_f64();
            forecast.mean_square += (gain as f64).powi(2) * chance.to_f64();
        }
        Ok(forecast)
    }

    /// After this many rounds, less than a chance of `e^-rarity` is still short of the target.
    ///
    /// The total of `n` gains falls `sqrt(2 rarity n mean_square)` below its mean no more often than that.
    fn rounds_until(&self, rarity: f64) -> f64 {
        let half_stray = (rarity * self.mean_square / 2.0).sqrt();
        let root = (half_stray + (half_stray.powi(2) + self.mean * self.goal.target as f64).sqrt()) / self.mean;
        if self.mean > 0.0 { root * root + 1.0 } else { f64::INFINITY }
    }

    /// The most rounds that are played, if those rarer than `e^-rarity` need not be.
    fn rounds(&self, rarity: f64) -> f64 {
        if self.goal.is_endless() {
            self.rounds_until(-self.goal.tail.ln())
        } else {
            self.rounds_until(rarity).min(divided_up(self.goal.target, self.goal.lowest_gain) as f64)
        }
    }

    /// How many totals from `known` up to the target are possible after this round.
    fn totals(&self, round: f64, known: i64) -> f64 {
        let start = (round * self.goal.lowest_gain as f64).max(known as f64);
        let end = (round * self.goal.highest_gain as f64 + 1.0).min(self.goal.target as f64);
        (end - start).max(0.0)
    }

    /// For the totals from `known` up.
    fn exact_cost(&self, known: i64) -> Cost {
        let rounds = self.rounds(f64::INFINITY);
        let bits = rounds * self.bits_each;
        let mut cost = Cost::new(rounds * ROUND_WORK, rounds * (ROUND_BYTES + bits / 2.0)).with_bits(bits);
        let mut longest_row = 0.0f64;
        for round in samples(rounds) {
            let words = words_for(round * self.bits_each);
            let each_round =
                self.totals(round, known) * exact::total_work(self.faces, words, words_for(self.bits_each));
            cost.work += (each_round + words * words) * rounds / f64::from(SAMPLES);
            longest_row = longest_row.max(8.0 * words * self.totals(round, known));
        }
        Cost { bytes: cost.bytes + 2.0 * longest_row, ..cost }
    }

    fn floating_cost(&self) -> Cost {
        let rounds = self.rounds(NEGLIGIBLE_LOG);
        let played = rounds - floating::rounds_to_skip(self.goal, self.mean, self.mean_square);
        let stray = (2.0 * NEGLIGIBLE_LOG * rounds * self.mean_square).sqrt();
        let longest_row = samples(rounds).map(|round| self.totals(round, 0)).fold(0.0, f64::max).min(2.0 * stray);
        let work = played * (ROUND_WORK + adding_work(longest_row / 2.0, self.faces));
        Cost::new(work, played * ROUND_BYTES + 16.0 * longest_row)
    }
}

/// Rounds that are spread evenly through so many.
fn samples(rounds: f64) -> impl Iterator<Item = f64> {
    (0..SAMPLES).map(move |sample| (rounds * (f64::from(sample) + 0.5) / f64::from(SAMPLES)).ceil())
}
