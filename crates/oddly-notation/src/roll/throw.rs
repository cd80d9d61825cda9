//! Throws the dice of one term, and applies its steps to them one die at a time.

use chacha20::ChaCha8Rng;
use oddly_core::error::{Code, Error, Result};
use oddly_core::meter::{GROWTH_ROOM, Meter};
use oddly_core::number::{Ways, Wide};
use oddly_core::outcome::{Hand, Showing, Store, Value};
use oddly_core::pool::{Explode, Extra, Place, Reach, Repeat, Selection, Step, Test, overdrawn};
use rand::RngExt;
use rand::rngs::Xoshiro256PlusPlus;

use crate::rules::{DieFaces, Run};

/// The most dice in one roll, new rolls included.
const MAX_THROWN: u64 = 1_000_000;
const MAX_STEPS: u64 = 1_000_000;
const COUNT_MEMORY_EVERY: u64 = 1 << 10;
const DIE_WORK: usize = 100;
const STEP_WORK: usize = 20;

#[derive(Clone, Debug, Default)]
pub(crate) struct Die {
    /// A number, or if the die has other faces too, the word of a value.
    pub face: i64,
    /// How a face that is no whole number is shown.
    pub name: Option<String>,
    /// What it adds to the value, if not its face.
    pub worth: Option<i64>,
    /// The faces that it showed before it was rerolled or clamped.
    pub earlier: Vec<i64>,
    /// The rolls that were added together to make it, if it compounded.
    pub parts: Vec<i64>,
    pub exploded: bool,
    pub dropped: bool,
}

impl Die {
    pub fn showing(face: i64) -> Die {
        Die { face, ..Die::default() }
    }

    fn turn_to(&mut self, face: i64) {
        self.earlier.push(std::mem::replace(&mut self.face, face));
    }

    fn compound(&mut self, extra: i64) -> Result<()> {
        if self.parts.is_empty() {
            self.parts.push(self.face);
        }
        self.parts.push(extra);
        self.face = self.face.checked_add(extra).ok_or_else(Error::overflow)?;
        Ok(())
    }
}

/// Where the dice come from.
pub(crate) enum Random {
    /// For rolls that people see. What a seed gives here stays the same from release to release.
    Steady(Box<ChaCha8Rng>),
    /// For a simulation, which seeds it anew for each play.
    Quick(Xoshiro256PlusPlus),
}

pub(crate) struct Thrower {
    pub random: Random,
    pub meter: Meter,
    /// Of the roll at hand. A step is a call, a round or a turn.
    pub dice: u64,
    pub steps: u64,
}

#[cold]
fn too_many_dice() -> Error {
    Error::limit(Code::DiceLimit, "one roll can throw at most a million dice").with_hint("ask for its odds instead")
}

#[cold]
fn too_many_steps() -> Error {
    Error::limit(Code::DiceLimit, "this roll has not ended after a million steps")
        .with_hint("give the game a way to end, or ask for its odds instead")
}

impl Thrower {
    pub fn new(random: Random, meter: Meter) -> Thrower {
        Thrower { random, meter, dice: 0, steps: 0 }
    }

    /// The limits hold for each roll.
    #[inline]
    pub fn start_roll(&mut self) -> Result<()> {
        self.dice = 0;
        self.steps = 0;
        self.count_step()
    }

    #[inline]
    pub fn count_dice(&mut self, dice: u64) -> Result<()> {
        self.dice = self.dice.saturating_add(dice);
        if self.dice > MAX_THROWN { Err(too_many_dice()) } else { self.meter.charge(DIE_WORK * dice as usize) }
    }

    #[inline]
    pub fn count_step(&mut self) -> Result<()> {
        self.steps += 1;
        if self.steps > MAX_STEPS { Err(too_many_steps()) } else { self.meter.charge(DIE_WORK) }
    }

    /// A number from 0 up to just below `end`.
    pub fn below(&mut self, end: u128) -> u128 {
        match (&mut self.random, u64::try_from(end)) {
            (_, Ok(end)) => self.below_word(end).into(),
            (Random::Quick(random), Err(_)) => random.random_range(0..end),
            (Random::Steady(random), Err(_)) => random.random_range(0..end),
        }
    }

    #[inline(always)]
    fn below_word(&mut self, end: u64) -> u64 {
        #[inline(never)]
        fn steadily(random: &mut ChaCha8Rng, end: u64) -> u64 {
            random.random_range(0..end)
        }
        match &mut self.random {
            Random::Quick(random) => random.random_range(0..end),
            Random::Steady(random) => steadily(random, end),
        }
    }

    /// The total of some dice that have been counted.
    #[inline]
    pub fn total_of(&mut self, dice: u64, sides: u64) -> u64 {
        (0..dice).map(|_| 1 + self.below_word(sides)).sum()
    }

    /// Adds such dice to a hand.
    pub fn throw_into(&mut self, hand: &mut Hand, dice: u64, sides: u64, store: &Store) {
        (0..dice).for_each(|_| hand.add(Value::count(1 + self.below_word(sides)), 1, store));
    }

    /// Picks one of the `size` cards of a deck, and gives the index of its face.
    #[inline]
    pub fn pick(&mut self, deck: &[Showing], size: u64) -> usize {
        let card = self.below_word(size);
        // Counting all that come before it has no branch that the dice decide.
        let mut up_to_here = 0u64;
        let is_before = |alike: &&Showing| {
            up_to_here = up_to_here.saturating_add(alike.dice);
            up_to_here <= card
        };
        deck.iter().filter(is_before).count()
    }

    /// Takes cards out of a deck, and tells of each.
    #[inline]
    pub fn draw(&mut self, deck: &mut [Showing], cards: u64, mut drawn: impl FnMut(Value)) -> Result<()> {
        let size = deck.iter().fold(0, |size, alike| alike.dice.saturating_add(size));
        if cards > size {
            return Err(overdrawn(cards, size));
        }
        self.count_dice(cards)?;
        for taken in 0..cards {
            self.meter.charge(deck.len())?;
            let alike = &mut deck[self.pick(deck, size - taken)];
            alike.dice -= 1;
            drawn(alike.face);
        }
        Ok(())
    }

    fn share(&mut self) -> f64 {
        match &mut self.random {
            Random::Quick(random) => random.random(),
            Random::Steady(random) => random.random(),
        }
    }

    pub fn throw(&mut self, die: &DieFaces) -> Result<i64> {
        self.count_dice(1)?;
        if self.dice.is_multiple_of(COUNT_MEMORY_EVERY) {
            self.meter.reserve(GROWTH_ROOM * (self.dice as usize * size_of::<Die>()) as f64)?;
        }
        self.meter.charge(die.runs.len())?;
        let ways_of =
            |run: &Run| if let Ways::Word(weight) = run.weight { Some(run.len() * u128::from(weight)) } else { None };
        let Some(all) = die.runs.iter().try_fold(0u128, |all, run| all.checked_add(ways_of(run)?)) else {
            return Ok(self.throw_with_large_weights(die));
        };
        let mut way = self.below(all);
        for run in &die.runs {
            let ways = ways_of(run).unwrap_or_default();
            match way.checked_sub(ways) {
                Some(rest) => way = rest,
                None => return Ok(run.faces.start().wrapping_add((way / (ways / run.len())) as i64)),
            }
        }
        unreachable!("each way belongs to a run")
    }

    /// Picks the run in floating point, so its chance is right to about 1e-16.
    fn throw_with_large_weights(&mut self, die: &DieFaces) -> i64 {
        let ways_of = |run: &Run| run.weight.wide() * Wide::new(run.len() as f64);
        let all: Wide = die.runs.iter().map(ways_of).sum();
        let mut left = self.share();
        let is_picked = |run: &&Run| {
            left -= (ways_of(run) / all).to_f64();
            left < 0.0
        };
        let run = die.runs.iter().find(is_picked).unwrap_or(&die.runs[die.runs.len() - 1]);
        run.faces.start().wrapping_add(self.below(run.len()) as i64)
    }

    pub fn apply(&mut self, dice: &mut Vec<Die>, faces: &DieFaces, steps: &[Step], store: &Store) -> Result<()> {
        for (index, step) in steps.iter().enumerate() {
            self.meter.charge(STEP_WORK * dice.len())?;
            let mut kept = dice.iter_mut().filter(|die| !die.dropped);
            match step {
                Step::Reroll { test, repeat, cap } => {
                    let mut left = cap.unwrap_or(u64::MAX);
                    kept.try_for_each(|die| self.reroll(die, faces, test, *repeat, &mut left))?;
                }
                Step::Explode(how) => *dice = self.explode(std::mem::take(dice), faces, how, &steps[..index])?,
                Step::Change(change) => {
                    for die in kept {
                        let face = change(die.face).ok_or_else(Error::overflow)?;
                        if face != die.face {
                            die.turn_to(face);
                        }
                    }
                }
                Step::Worth(worth) => kept.for_each(|die| die.worth = worth(die.face).or(die.worth)),
                Step::Filter(test) => kept.for_each(|die| die.dropped = !test(die.face)),
                Step::Keep(selection) => keep(kept.collect(), selection, faces, store)?,
            }
        }
        Ok(())
    }

    /// `left` is how many more rerolls the pool may make.
    fn reroll(&mut self, die: &mut Die, faces: &DieFaces, test: &Test, repeat: Repeat, left: &mut u64) -> Result<()> {
        while *left > 0 && test(die.face) {
            die.turn_to(self.throw(faces)?);
            die.worth = None;
            *left -= 1;
            if repeat == Repeat::Once {
                break;
            }
        }
        Ok(())
    }

    fn explode(&mut self, dice: Vec<Die>, faces: &DieFaces, how: &Explode, before: &[Step]) -> Result<Vec<Die>> {
        let depth = match how.reach {
            Reach::Depth(depth) | Reach::Uncut { depth, .. } => depth,
            Reach::Cap(_, Repeat::Once) => 1,
            Reach::Cap(_, Repeat::WhileItMatches) => u32::MAX,
        };
        let mut left = if let Reach::Cap(cap, _) = how.reach { cap } else { u64::MAX };
        let mut all = Vec::new();
        for mut die in dice {
            // The test sees a roll before any penalty.
            let mut last_roll = die.face;
            for _ in 0..depth {
                if die.dropped || left == 0 || !(how.test)(last_roll) {
                    break;
                }
                let mut extra = self.extra_die(faces, if how.is_rerolled { before } else { &[] })?;
                last_roll = extra.face;
                left -= 1;
                die.exploded = true;
                extra.face = extra.face.checked_sub(how.penalty).ok_or_else(Error::overflow)?;
                match how.extra {
                    Extra::Compounded => die.compound(extra.face)?,
                    Extra::Separate => all.push(std::mem::replace(&mut die, extra)),
                }
            }
            all.push(die);
        }
        Ok(all)
    }

    /// A new die that has gone through the rerolls among these steps.
    fn extra_die(&mut self, faces: &DieFaces, steps: &[Step]) -> Result<Die> {
        let mut die = Die::showing(self.throw(faces)?);
        for step in steps {
            if let Step::Reroll { test, repeat, .. } = step {
                self.reroll(&mut die, faces, test, *repeat, &mut { u64::MAX })?;
            }
        }
        Ok(die)
    }
}

/// Of dice that tie, the first are kept.
fn keep(mut dice: Vec<&mut Die>, selection: &Selection, faces: &DieFaces, store: &Store) -> Result<()> {
    if faces.are_numbers {
        oddly_core::paced::sort_short(&mut dice, |die| !die.face);
    } else {
        dice.iter().try_for_each(|die| store.real(Value::of_word(die.face)).map(drop))?;
        dice.sort_by(|a, b| store.order(Value::of_word(b.face), Value::of_word(a.face)));
    }
    let mut above = 0;
    let mut below = dice.len() as u64;
    for tied in dice.chunk_by_mut(|a, b| a.face == b.face) {
        let here = tied.len() as u64;
        below -= here;
        let kept = selection.kept(Place { above, here, below });
        tied[kept as usize..].iter_mut().for_each(|die| die.dropped = true);
        above += here;
    }
    Ok(())
}
