//! A pool after its steps, as a mixture of handfuls: so many dice of each kind, all independent.
//!
//! An exploding d6 is, say, two dice of the kind "6" and one of the kind "1 to 5". There are few such handfuls,
//! and each is a plain mixed pool. Until a step looks at the whole pool, only one original die is followed.

use std::cell::RefCell;
use std::collections::hash_map::Entry;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::step::Change;
use super::{Keep, Pool, Test};
use crate::distribution::Distribution;
use crate::error::{Error, Result};
use crate::meter::{Held, Meter};

/// Up to this many handfuls, pairing each with each is cheaper than adding dice one by one.
const FEW: usize = 40;

#[derive(Clone)]
pub(super) struct Kind {
    pub die: Distribution,
    /// What its faces are worth; a later change overrides an earlier.
    pub worth: Vec<Change>,
}

impl Kind {
    pub fn plain(die: Distribution) -> Kind {
        Kind { die, worth: Vec::new() }
    }

    pub fn value(&self, face: i64) -> i64 {
        self.worth.iter().rev().find_map(|worth| worth(face)).unwrap_or(face)
    }

    pub fn is_worth_as(&self, other: &Kind) -> bool {
        self.worth.len() == other.worth.len() && self.worth.iter().zip(&other.worth).all(|(a, b)| Arc::ptr_eq(a, b))
    }
}

/// Kinds and their numbers of dice, ascending by kind.
pub(super) type Handful = Vec<(usize, u64)>;

/// Numbers the kinds and the handfuls, so that a random handful is an ordinary distribution.
#[derive(Default)]
pub(super) struct Index {
    pub kinds: Vec<Kind>,
    pub handfuls: Vec<Handful>,
    numbers: FxHashMap<Handful, i64>,
    /// Set while only this many of the highest (or lowest) dice will matter.
    pub horizon: Option<(bool, u64)>,
    held: Held,
}

pub(super) struct Handfuls {
    pub index: RefCell<Index>,
    /// The handful that each of `copies` independent parts of the pool gives.
    pub cases: Distribution,
    pub copies: u64,
    /// Keeps that have yet to be applied to each handful.
    pub keeps: Vec<Keep>,
}

impl Handfuls {
    pub fn of(pool: &Pool, meter: &Meter) -> Result<Handfuls> {
        let mut all =
            Handfuls { index: RefCell::default(), cases: Distribution::certain(0), copies: 1, keeps: Vec::new() };
        all.take(pool, meter)?;
        Ok(all)
    }

    pub fn kind(&self, kind: Kind) -> usize {
        let kinds = &mut self.index.borrow_mut().kinds;
        kinds.iter().position(|known| known.is_worth_as(&kind) && known.die.is_same(&kind.die)).unwrap_or_else(|| {
            kinds.push(kind);
            kinds.len() - 1
        })
    }

    pub fn handful(&self, number: i64) -> Handful {
        self.index.borrow().handfuls[number as usize].clone()
    }

    pub fn number(&self, mut handful: Handful, meter: &Meter) -> Result<i64> {
        let index = &mut *self.index.borrow_mut();
        meter.charge(100 + 20 * handful.len())?;
        handful.sort_unstable();
        handful.dedup_by(|next, first| {
            next.0 == first.0 && {
                first.1 += next.1;
                true
            }
        });
        if let Some((top, keep)) = index.horizon {
            // A die with `keep` others sure to rank before it is as good as absent.
            let ends =
                |kind: usize| index.kinds[kind].die.lowest().zip(index.kinds[kind].die.highest()).unwrap_or_default();
            let before = |a: usize, b: usize| if top { ends(a).0 > ends(b).1 } else { ends(a).1 < ends(b).0 };
            let seen = |&(kind, dice): &(usize, u64)| {
                let room = keep
                    .saturating_sub(handful.iter().filter(|other| before(other.0, kind)).map(|other| other.1).sum());
                (kind, if room == 0 || index.kinds[kind].die.len() == 1 { dice.min(room) } else { dice })
            };
            handful = handful.iter().map(seen).collect();
        }
        handful.retain(|part| part.1 > 0);
        if let Some(&number) = index.numbers.get(&handful) {
            return Ok(number);
        }
        meter.grow(&mut index.held, (index.handfuls.len() * (200 + 32 * handful.len())) as f64)?;
        index.numbers.insert(handful.clone(), index.handfuls.len() as i64);
        index.handfuls.push(handful);
        Ok(index.handfuls.len() as i64 - 1)
    }

    pub fn just(&self, handful: Handful, meter: &Meter) -> Result<Distribution> {
        self.number(handful, meter).map(Distribution::certain)
    }

    pub fn one(&self, kind: Kind, meter: &Meter) -> Result<Distribution> {
        self.just(vec![(self.kind(kind), 1)], meter)
    }

    pub fn together(&self, a: &Distribution, b: &Distribution, meter: &Meter) -> Result<Distribution> {
        a.combined(b, |x, y| self.number([self.handful(x), self.handful(y)].concat(), meter), meter)
    }

    pub fn times(&self, cases: &Distribution, copies: u64, meter: &Meter) -> Result<Distribution> {
        if cases.len() == 1 || copies == 0 {
            let handful = self.handful(cases.outcome(0));
            return self
                .just(handful.into_iter().map(|(kind, dice)| (kind, dice.saturating_mul(copies))).collect(), meter);
        }
        let half = self.times(cases, copies / 2, meter)?;
        let paired = half.len() <= FEW.max(cases.len() * copies as usize / 2);
        let start = if paired { self.together(&half, &half, meter)? } else { half };
        (0..if paired { copies % 2 } else { copies - copies / 2 })
            .try_fold(start, |sum, _| self.together(&sum, cases, meter))
    }

    /// From here on, a handful is the whole pool.
    pub fn gather(&mut self, meter: &Meter) -> Result<()> {
        if self.copies != 1 {
            (self.cases, self.copies) = (self.times(&self.cases, self.copies, meter)?, 1);
        }
        Ok(())
    }

    /// Replaces each die by the random handful that `into` gives for its kind.
    pub fn each_die(&mut self, meter: &Meter, into: impl Fn(&Handfuls, &Kind) -> Result<Distribution>) -> Result<()> {
        let mut done: FxHashMap<usize, Distribution> = FxHashMap::default();
        let case = |case| {
            self.handful(case).into_iter().try_fold(self.just(Vec::new(), meter)?, |sum, (number, dice)| {
                if let Entry::Vacant(entry) = done.entry(number) {
                    let kind = self.index.borrow().kinds[number].clone();
                    entry.insert(into(self, &kind)?);
                }
                self.together(&sum, &self.times(&done[&number], dice, meter)?, meter)
            })
        };
        self.cases = self.cases.mixed(case, meter)?;
        Ok(())
    }

    /// One die of a kind, which goes one way as the part that matches, or another way as the part that does not.
    pub fn split(
        &self,
        kind: &Kind,
        test: &Test,
        meter: &Meter,
        hit: impl Fn(Kind) -> Result<Distribution>,
        miss: impl Fn(Kind) -> Result<Distribution>,
    ) -> Result<Distribution> {
        let part = |matches: bool| {
            Ok::<_, Error>(Kind { die: only(&kind.die, test, matches, meter)?, worth: kind.worth.clone() })
        };
        let matches = kind.die.mapped(|face| Ok(i64::from(test(face))), meter)?;
        matches.mixed(|matches| if matches == 1 { hit(part(true)?) } else { miss(part(false)?) }, meter)
    }
}

/// A die, given that it matches or that it does not.
pub(super) fn only(die: &Distribution, test: &Test, matches: bool, meter: &Meter) -> Result<Distribution> {
    die.filtered(|face| Ok((test(face) == matches).then_some(face)), meter)
}
