//! Throws the dice of one term, and applies its steps to them one die at a time.

use chacha20::ChaCha8Rng;
use rand::RngExt;

use super::steps::Faces;
use crate::error::{Error, Result};
use crate::meter::Meter;
use crate::pool::{Explode, Ranks, Step, Test};

/// The most dice in one roll, new rolls included.
const MAX_THROWN: u64 = 1_000_000;

#[derive(Clone, Debug, Default)]
pub(super) struct Die {
    pub face: i64,
    /// What it adds to the value, if not its face.
    pub worth: Option<i64>,
    /// The faces that it showed before it was rerolled or clamped.
    pub earlier: Vec<i64>,
    /// The rolls that were added together to make it, if it compounded.
    pub parts: Vec<i64>,
    pub exploded: bool,
    pub dropped: bool,
}

pub(super) struct Thrower {
    pub random: ChaCha8Rng,
    pub meter: Meter,
    pub thrown: u64,
}

impl Thrower {
    /// Counts one more die, or one more round of something.
    pub fn count(&mut self) -> Result<()> {
        self.thrown += 1;
        if self.thrown > MAX_THROWN {
            return Err(Error::limit("dice-limit", "one roll can throw at most a million dice")
                .with_hint("ask for its odds instead"));
        }
        self.meter.charge(100)?;
        self.meter.reserve(2.0 * (self.thrown as usize * size_of::<Die>()) as f64).map(drop)
    }

    pub fn throw(&mut self, faces: Faces) -> Result<Die> {
        self.count()?;
        let face = match faces {
            Faces::Between(lowest, highest) => self.random.random_range(lowest..=highest),
            Faces::Listed(faces) => faces[self.random.random_range(0..faces.len() as u64) as usize],
        };
        Ok(Die { face, ..Die::default() })
    }

    fn reroll(&mut self, die: &mut Die, faces: Faces, test: &Test, again: bool, cap: &mut u64) -> Result<()> {
        while *cap > 0 && test(die.face) {
            die.earlier.push(std::mem::replace(&mut die.face, self.throw(faces)?.face));
            (die.worth, *cap) = (None, *cap - 1);
            if !again {
                break;
            }
        }
        Ok(())
    }

    pub fn apply(&mut self, dice: &mut Vec<Die>, faces: Faces, steps: &[Step]) -> Result<()> {
        for (index, step) in steps.iter().enumerate() {
            self.meter.charge(20 * dice.len())?;
            let mut kept: Vec<&mut Die> = dice.iter_mut().filter(|die| !die.dropped).collect();
            match step {
                Step::Reroll { test, again, cap } => {
                    let mut cap = cap.unwrap_or(u64::MAX);
                    kept.into_iter().try_for_each(|die| self.reroll(die, faces, test, *again, &mut cap))?;
                }
                Step::Explode(how) => *dice = self.explode(std::mem::take(dice), faces, how, &steps[..index])?,
                Step::Change(change) => {
                    for die in kept {
                        let face = change(die.face).ok_or_else(Error::overflow)?;
                        die.earlier.extend((face != die.face).then(|| std::mem::replace(&mut die.face, face)));
                    }
                }
                Step::Worth(worth) => kept.into_iter().for_each(|die| die.worth = worth(die.face).or(die.worth)),
                Step::Filter(test) => kept.into_iter().for_each(|die| die.dropped = !test(die.face)),
                Step::Keep(keep) => {
                    crate::paced::sort_short(&mut kept, |die| !die.face);
                    let ranks = Ranks::all(kept.len() as u64).then(keep);
                    (0..)
                        .zip(kept)
                        .for_each(|(rank, die)| die.dropped = !ranks.0.iter().any(|run| run.contains(&rank)));
                }
            }
        }
        Ok(())
    }

    fn explode(&mut self, dice: Vec<Die>, faces: Faces, how: &Explode, before: &[Step]) -> Result<Vec<Die>> {
        let (mut all, mut cap) = (Vec::new(), how.cap.unwrap_or(u64::MAX));
        // Under a cap, the depth only says whether an extra die can explode too.
        let depth = if how.cap.is_some() && how.depth > 1 { u32::MAX } else { how.depth };
        for mut die in dice {
            let mut last = die.face;
            for _ in 0..depth {
                if die.dropped || cap == 0 || !(how.test)(last) {
                    break;
                }
                let mut extra = self.throw(faces)?;
                for step in before.iter().filter(|_| how.rerolled) {
                    if let Step::Reroll { test, again, .. } = step {
                        self.reroll(&mut extra, faces, test, *again, &mut { u64::MAX })?;
                    }
                }
                (last, cap, die.exploded) = (extra.face, cap - 1, true);
                extra.face = extra.face.checked_sub(i64::from(how.penetrate)).ok_or_else(Error::overflow)?;
                if how.compound {
                    die.parts.extend(die.parts.is_empty().then_some(die.face).into_iter().chain([extra.face]));
                    die.face = die.face.checked_add(extra.face).ok_or_else(Error::overflow)?;
                } else {
                    all.push(std::mem::replace(&mut die, extra));
                }
            }
            all.push(die);
        }
        Ok(all)
    }
}
