//! Plays a roll many times, on as many threads as there are.
//!
//! Each play has dice of its own, from the seed and its number. So threads do not change the result, more plays can be added
//! later, and the rows of a sweep play with the same luck, which makes their differences sharp.

use std::ops::Range;
use std::sync::{Arc, Mutex, PoisonError};

use oddly_core::error::Result;
use oddly_core::meter::{GROWTH_ROOM, Held, Meter};
use oddly_core::outcome::{Store, Value};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{Rng, SeedableRng};
use rustc_hash::FxHashMap;

use super::Simulator;
use crate::checked::Checked;
use crate::odds::{Memory, Tally};
use crate::ops::{NodeRef, Slot};
use crate::plan::Op;
use crate::roll::{Random, Rolling, Thrower, compile};
use crate::tree::Expr;
use crate::world::World;

/// The plays are parted into at most this many shares, of at least this many each.
const MOST_SHARES: u64 = 16;
const FEWEST_PLAYS: u64 = 500;
/// A share starts a new store when its own has this many values that are no results, so that memory does not grow.
const MOST_STORED: usize = 1 << 16;
/// Seeding takes four steps of SplitMix64, each of this odd constant. So the plays' seeds are one unbroken stream of that.
const SEED_STEP: u64 = 0x9e37_79b9_7f4a_7c15u64.wrapping_mul(4);
const RESULT_BYTES: f64 = 40.0;

/// A roll, and the values of the names that it reads.
#[derive(Clone, Copy)]
pub(super) struct Game<'g> {
    pub roll: Expr,
    pub names: &'g [(Slot, Value)],
    /// Games with different streams have independent dice.
    pub stream: u64,
    pub depth: Option<u32>,
}

/// How often each result has come up.
#[derive(Default)]
struct Counts {
    counts: FxHashMap<Value, u64>,
    held: Held,
}

/// What some plays have come to, and the store that their results are in.
struct Share {
    own: Checked,
    counts: Counts,
}

impl Counts {
    #[inline]
    fn add(&mut self, result: Value, plays: u64, meter: &Meter) -> Result<()> {
        let count = self.counts.entry(result).or_default();
        let is_new = *count == 0;
        *count += plays;
        if is_new { meter.grow(&mut self.held, GROWTH_ROOM * RESULT_BYTES * self.counts.len() as f64) } else { Ok(()) }
    }

    /// Adds others, whose results are values of another store.
    fn import(&mut self, others: &Counts, from: &Store, into: &Store, meter: &Meter) -> Result<()> {
        others.counts.iter().try_for_each(|(result, plays)| self.add(into.imported(*result, from)?, *plays, meter))
    }
}

impl Game<'_> {
    /// Whether playing it takes some solving, which is done once and kept.
    fn needs_solving(self, checked: &Checked) -> bool {
        let plan = &checked.plan;
        let parts = plan.reachable(vec![plan.copy_of(self.roll)]);
        parts.into_iter().any(|part| matches!(plan[part].op, Op::Best(_) | Op::Figure(_) | Op::LongRun(_)))
    }
}

impl Simulator {
    /// The results of all plays of a game. Those that an earlier call has made are not made again.
    pub(super) fn tally(self, game: Game, checked: &Checked, memory: &mut Memory, meter: &Meter) -> Result<Tally> {
        let mut key = vec![Value::count(game.roll.index() as u64), Value::count(game.stream)];
        let read = &checked.plan[checked.plan.copy_of(game.roll)].facts.free;
        key.extend(game.names.iter().filter(|(name, _)| read.contains(name)).map(|(_, value)| value));
        let earlier = memory.tallies.get(&key).filter(|tally| tally.plays <= self.0.count).unwrap_or_default();
        if earlier.plays == self.0.count {
            return Ok(earlier);
        }
        let mut plays = earlier.plays..self.0.count;
        let mut counts = Counts { counts: earlier.counts, held: Held::default() };
        if game.needs_solving(checked) {
            self.play(game, &mut plays, usize::MAX, &mut counts, checked, memory, meter)?;
        } else {
            self.side_by_side(game, plays, &mut counts, checked, meter)?;
        }
        let tally = Tally { plays: self.0.count, counts: counts.counts, _held: Arc::new(counts.held) };
        memory.tallies.replace(&key, &tally, meter).map(|()| tally)
    }

    /// Takes plays from a range, until there are no more or the store has `most_stored` values.
    #[expect(clippy::too_many_arguments, reason = "a rolling needs the last three")]
    fn play(
        self,
        game: Game,
        plays: &mut Range<u64>,
        most_stored: usize,
        counts: &mut Counts,
        checked: &Checked,
        memory: &mut Memory,
        meter: &Meter,
    ) -> Result<()> {
        let first_seed = Xoshiro256PlusPlus::seed_from_u64(self.0.seed).next_u64()
            ^ Xoshiro256PlusPlus::seed_from_u64(!game.stream).next_u64();
        let dice_of = |play: u64| {
            Random::Quick(Xoshiro256PlusPlus::seed_from_u64(first_seed.wrapping_add(play.wrapping_mul(SEED_STEP))))
        };
        let mut thrower = Thrower::new(dice_of(0), meter.fork());
        let mut rolling = Rolling::new(checked, &mut thrower, memory, game.depth);
        let suits_machine = !game.needs_solving(checked) && !checked.plan.has_closures;
        let mut machine = suits_machine.then(|| compile(game.roll, game.names, &mut rolling)).flatten();
        while checked.store.len() < most_stored
            && let Some(play) = plays.next()
        {
            rolling.thrower.random = dice_of(play);
            let result = match machine.as_mut().map_or(Ok(None), |machine| machine.play(&mut rolling))? {
                Some(result) => result,
                None => {
                    rolling.thrower.random = dice_of(play);
                    game.names.iter().for_each(|(name, value)| rolling.bind(*name, *value));
                    rolling.roll(game.roll)?
                }
            };
            counts.add(result, 1, meter)?;
        }
        meter.charge((thrower.meter.work() - meter.work()) as usize)
    }

    fn side_by_side(
        self,
        game: Game,
        plays: Range<u64>,
        counts: &mut Counts,
        checked: &Checked,
        meter: &Meter,
    ) -> Result<()> {
        let len = plays.end - plays.start;
        let shares = (len / FEWEST_PLAYS).clamp(1, MOST_SHARES);
        let start_of = |share: u64| plays.start + (u128::from(len) * u128::from(share) / u128::from(shares)) as u64;
        let pristine = Mutex::new(checked.fork(meter)?);
        let fork = |meter: &Meter| pristine.lock().unwrap_or_else(PoisonError::into_inner).fork(meter);
        let one = |share: u64, meter: &Meter| -> Result<Share> {
            let mut plays = start_of(share)..start_of(share + 1);
            let (mut own, mut counts) = (fork(meter)?, Counts::default());
            while !plays.is_empty() {
                let most_stored = MOST_STORED + 2 * own.store.len();
                self.play(game, &mut plays, most_stored, &mut counts, &own, &mut Memory::default(), meter)?;
                let used = std::mem::replace(&mut own, fork(meter)?);
                let results = std::mem::take(&mut counts);
                counts.import(&results, &used.store, &own.store, meter)?;
            }
            Ok(Share { own, counts })
        };
        let results: Vec<Mutex<Option<Result<Share>>>> = (0..shares).map(|_| Mutex::new(None)).collect();
        meter.each_share(shares as usize, &|share, meter| {
            let result = one(share as u64, meter);
            results[share].lock().unwrap_or_else(PoisonError::into_inner).insert(result).is_ok()
        })?;
        // A share is left out only after one that has failed.
        for result in
            results.into_iter().filter_map(|result| result.into_inner().unwrap_or_else(PoisonError::into_inner))
        {
            let Share { own, counts: more } = result?;
            counts.import(&more, &own.store, &checked.store, meter)?;
        }
        Ok(())
    }
}
