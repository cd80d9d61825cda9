//! A pool after its steps, as a mixture of handfuls: so many dice of each kind, all independent.
//!
//! An exploding d6 is, say, two dice of the kind "6" and one of the kind "1 to 5". There are few such handfuls,
//! and each is a plain mixed pool. Until a step looks at the whole pool, only one original die is followed.

use std::cell::RefCell;
use std::collections::hash_map::Entry;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::step::Change;
use super::{Ask, Explode, Keep, Kinds, MAX_EXPLODE_DEPTH, Pool, Ranks, Scoring, Source, Step, Test, cannot_compute};
use crate::distribution::Distribution;
use crate::error::{Error, Result};
use crate::meter::{Held, Meter};
use crate::sum::Sum;

/// Up to this many handfuls, pairing each with each is cheaper than adding dice one by one.
const FEW: usize = 40;

#[derive(Clone)]
struct Kind {
    die: Distribution,
    /// What its faces are worth; a later change overrides an earlier.
    worth: Vec<Change>,
}

impl Kind {
    fn plain(die: Distribution) -> Kind {
        Kind { die, worth: Vec::new() }
    }

    fn value(&self, face: i64) -> i64 {
        self.worth.iter().rev().find_map(|worth| worth(face)).unwrap_or(face)
    }

    fn is_worth_as(&self, other: &Kind) -> bool {
        self.worth.len() == other.worth.len() && self.worth.iter().zip(&other.worth).all(|(a, b)| Arc::ptr_eq(a, b))
    }
}

/// Kinds and their numbers of dice, ascending by kind.
type Handful = Vec<(usize, u64)>;

/// Numbers the kinds and the handfuls, so that a random handful is an ordinary distribution.
#[derive(Default)]
struct Index {
    kinds: Vec<Kind>,
    handfuls: Vec<Handful>,
    numbers: FxHashMap<Handful, i64>,
    /// Set while only this many of the highest (or lowest) dice will matter.
    horizon: Option<(bool, u64)>,
    held: Held,
}

pub(super) struct Handfuls {
    index: RefCell<Index>,
    /// The handful that each of `copies` independent parts of the pool gives.
    cases: Distribution,
    copies: u64,
    /// Keeps that have yet to be applied to each handful.
    keeps: Vec<Keep>,
}

impl Handfuls {
    pub fn of(pool: &Pool, meter: &Meter) -> Result<Handfuls> {
        let mut all =
            Handfuls { index: RefCell::default(), cases: Distribution::certain(0), copies: 1, keeps: Vec::new() };
        all.take(pool, meter)?;
        Ok(all)
    }

    fn take(&mut self, pool: &Pool, meter: &Meter) -> Result<()> {
        let base = match &pool.source {
            Source::Alike(dice, die) => {
                Sum::of(die, 1)?;
                Sum::of(&Distribution::die(2)?, *dice)?;
                (self.cases, self.copies) = (self.one(Kind::plain(die.clone()), meter)?, *dice);
                Some(die)
            }
            Source::Joined(pools) => {
                let mut joined = self.just(Vec::new(), meter)?;
                for pool in pools {
                    self.take(pool, meter)?;
                    self.apply_keeps(meter)?;
                    self.gather(meter)?;
                    joined = self.together(&joined, &self.cases, meter)?;
                }
                self.cases = joined;
                None
            }
        };
        let mut rerolled = base.cloned();
        for step in &pool.steps {
            if !matches!(step, Step::Keep(_) | Step::Worth(_)) {
                self.apply_keeps(meter)?;
            }
            let fresh = |die: Option<&Distribution>| {
                die.cloned().ok_or_else(|| cannot_compute("new rolls after a keep among mixed dice"))
            };
            match step {
                Step::Keep(keep) => self.keep(keep, meter)?,
                Step::Reroll { test, again, cap: Some(cap) } => {
                    self.capped(test, &fresh(base)?, *cap, *again, true, meter)?
                }
                Step::Reroll { test, again, cap: None } => {
                    let fresh = if *again { never(test, &fresh(base)?, "be rerolled", meter)? } else { fresh(base)? };
                    rerolled = rerolled.map(|die| reroll(&die, test, &fresh, meter)).transpose()?;
                    self.each_die(meter, |all, kind| match kind.worth.is_empty() {
                        true => all.one(Kind::plain(reroll(&kind.die, test, &fresh, meter)?), meter),
                        false => all.split(
                            kind,
                            test,
                            meter,
                            |_| all.one(Kind::plain(fresh.clone()), meter),
                            |miss| all.one(miss, meter),
                        ),
                    })?;
                }
                Step::Explode(how) => {
                    self.explode(how, &fresh(if how.rerolled { rerolled.as_ref() } else { base })?, meter)?
                }
                Step::Change(change) => self.each_die(meter, |all, kind| {
                    all.one(
                        Kind {
                            die: kind.die.mapped(|face| change(face).ok_or_else(Error::overflow), meter)?,
                            ..kind.clone()
                        },
                        meter,
                    )
                })?,
                Step::Worth(worth) => self.each_die(meter, |all, kind| {
                    all.one(
                        Kind { die: kind.die.clone(), worth: [&kind.worth[..], std::slice::from_ref(worth)].concat() },
                        meter,
                    )
                })?,
                Step::Filter(test) => {
                    self.each_die(meter, |all, kind| {
                        all.split(kind, test, meter, |hit| all.one(hit, meter), |_| all.just(Vec::new(), meter))
                    })?;
                }
            }
        }
        Ok(())
    }

    fn kind(&self, kind: Kind) -> usize {
        let kinds = &mut self.index.borrow_mut().kinds;
        kinds.iter().position(|known| known.is_worth_as(&kind) && known.die.is_same(&kind.die)).unwrap_or_else(|| {
            kinds.push(kind);
            kinds.len() - 1
        })
    }

    fn handful(&self, number: i64) -> Handful {
        self.index.borrow().handfuls[number as usize].clone()
    }

    fn number(&self, mut handful: Handful, meter: &Meter) -> Result<i64> {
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

    fn just(&self, handful: Handful, meter: &Meter) -> Result<Distribution> {
        self.number(handful, meter).map(Distribution::certain)
    }

    fn one(&self, kind: Kind, meter: &Meter) -> Result<Distribution> {
        self.just(vec![(self.kind(kind), 1)], meter)
    }

    fn together(&self, a: &Distribution, b: &Distribution, meter: &Meter) -> Result<Distribution> {
        a.combined(b, |x, y| self.number([self.handful(x), self.handful(y)].concat(), meter), meter)
    }

    fn times(&self, cases: &Distribution, copies: u64, meter: &Meter) -> Result<Distribution> {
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
    fn gather(&mut self, meter: &Meter) -> Result<()> {
        if self.copies != 1 {
            (self.cases, self.copies) = (self.times(&self.cases, self.copies, meter)?, 1);
        }
        Ok(())
    }

    /// Replaces each die by the random handful that `into` gives for its kind.
    fn each_die(&mut self, meter: &Meter, into: impl Fn(&Handfuls, &Kind) -> Result<Distribution>) -> Result<()> {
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
    fn split(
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

    fn explode(&mut self, how: &Explode, fresh: &Distribution, meter: &Meter) -> Result<()> {
        let Explode { test, depth, .. } = how;
        if *depth > MAX_EXPLODE_DEPTH {
            return Err(Error::limit("depth-limit", format!("dice can explode at most {MAX_EXPLODE_DEPTH} times")));
        } else if let Some(cap) = how.cap {
            return self.capped(test, fresh, cap, *depth > 1, false, meter);
        } else if *depth == 0 {
            return Ok(());
        }
        let less = i64::from(how.penetrate);
        if how.compound {
            let chain = |die: &Distribution, more: &Distribution, less: i64| {
                let mut mixer = crate::distribution::Mixer::new(&die.all_ways());
                for (row, face) in die.outcomes().enumerate() {
                    let more = if test(face) { more.clone() } else { Distribution::certain(0) };
                    Sum::of(&more, 1)?.plus(&Sum::constant(face))?.plus(&Sum::constant(-less))?;
                    mixer.add(&more, face - less, die.row_ways(row), meter)?;
                }
                mixer.finish(meter)
            };
            let more = (0..*depth).try_fold(Distribution::certain(0), |more, _| chain(fresh, &more, less))?;
            return self.each_die(meter, |all, kind| {
                all.one(Kind { die: chain(&kind.die, &more, 0)?, ..kind.clone() }, meter)
            });
        }
        let chain = |all: &Handfuls, kind: &Kind, more: &Distribution, less: i64| {
            let lessen = |face: i64| face.checked_sub(less).ok_or_else(Error::overflow);
            let one = |part: Kind| all.one(Kind { die: part.die.mapped(lessen, meter)?, ..part }, meter);
            all.split(kind, test, meter, |hit| all.together(&one(hit)?, more, meter), one)
        };
        let fresh = Kind::plain(fresh.clone());
        let more = (0..*depth).try_fold(self.just(Vec::new(), meter)?, |more, _| chain(self, &fresh, &more, less))?;
        self.each_die(meter, |all, kind| chain(all, kind, &more, 0))
    }

    /// At most `cap` new rolls in the whole pool, each for a die that matches and, in a reroll, in its place.
    fn capped(
        &mut self,
        test: &Test,
        fresh: &Distribution,
        cap: u64,
        again: bool,
        replace: bool,
        meter: &Meter,
    ) -> Result<()> {
        if cap > u64::from(MAX_EXPLODE_DEPTH) {
            return Err(Error::limit("depth-limit", format!("a cap can be at most {MAX_EXPLODE_DEPTH}")));
        }
        // A worth that changes nothing marks the dice that still wait for their new roll.
        let mark: Change = Arc::new(|_| None);
        let waiting =
            |all: &Handfuls, hit: Kind| all.one(Kind { worth: [hit.worth, vec![mark.clone()]].concat(), ..hit }, meter);
        self.each_die(meter, |all, kind| {
            all.split(kind, test, meter, |hit| waiting(all, hit), |miss| all.one(miss, meter))
        })?;
        self.gather(meter)?;
        let fresh = Kind::plain(fresh.clone());
        let new_roll = match again {
            true => self.split(&fresh, test, meter, |hit| waiting(self, hit), |miss| self.one(miss, meter))?,
            false => self.one(fresh, meter)?,
        };
        let kind = |number: usize| self.index.borrow().kinds[number].clone();
        let unmarked = |mut kind: Kind| kind.worth.pop_if(|last| Arc::ptr_eq(last, &mark)).map(|_| kind);
        let mut cases = self.cases.clone();
        for _ in 0..cap {
            let step = |case| {
                let mut handful = self.handful(case);
                let waiting: Vec<_> =
                    (0..handful.len()).filter_map(|part| Some((part, unmarked(kind(handful[part].0))?))).collect();
                let Some((part, settled)) = waiting.first().cloned() else { return Ok(Distribution::certain(case)) };
                if replace && waiting.len() > 1 {
                    return Err(cannot_compute("a capped reroll among unlike dice"));
                }
                handful[part].1 -= 1;
                handful.extend((!replace).then(|| (self.kind(settled), 1)));
                self.together(&self.just(handful, meter)?, &new_roll, meter)
            };
            cases = cases.mixed(step, meter)?;
        }
        self.cases = cases;
        self.each_die(meter, |all, kind| all.one(unmarked(kind.clone()).unwrap_or(kind.clone()), meter))
    }

    fn keep(&mut self, keep: &Keep, meter: &Meter) -> Result<()> {
        self.index.borrow_mut().horizon = match keep {
            Keep::Highest(count) => Some((true, *count)),
            Keep::Lowest(count) => Some((false, *count)),
            _ => None,
        };
        self.gather(meter)?;
        self.index.borrow_mut().horizon = None;
        self.keeps.push(keep.clone());
        Ok(())
    }

    /// Before a step that must see the kept dice one by one, they are asked for their faces.
    fn apply_keeps(&mut self, meter: &Meter) -> Result<()> {
        if self.keeps.is_empty() {
            return Ok(());
        }
        let case = |case| {
            let (kinds, worth, ranks) = self.case(case)?;
            let mut faces: Vec<i64> = kinds.iter().flat_map(|kind| kind.0.outcomes()).collect();
            faces.sort();
            faces.dedup();
            let radix = faces.len().max(2) as i64;
            radix
                .checked_pow(ranks.len().min(64) as u32)
                .ok_or_else(|| cannot_compute("this step on so many kept dice"))?;
            let asks: Vec<_> =
                (0..ranks.len()).map(|rank| (Keep::Ranks(vec![rank + 1]), radix.pow(rank as u32))).collect();
            let digits =
                scored(&kinds, &ranks, &asks, |_, face| faces.partition_point(|lower| *lower < face) as i64, meter)?;
            let handful = |code: i64| {
                let face = |place: &i64| Distribution::certain(faces[(code / place % radix) as usize]);
                self.number(
                    asks.iter().map(|ask| (self.kind(Kind { die: face(&ask.1), ..worth.clone() }), 1)).collect(),
                    meter,
                )
            };
            digits.table(meter)?.mapped(handful, meter)
        };
        self.cases = self.cases.mixed(case, meter)?;
        self.keeps.clear();
        Ok(())
    }

    /// A handful's dice, what they are all worth, and the ranks that are kept.
    fn case(&self, case: i64) -> Result<(Kinds, Kind, Ranks)> {
        let index = self.index.borrow();
        let handful = &index.handfuls[case as usize];
        let worth = handful.first().map_or(Kind::plain(Distribution::certain(0)), |part| index.kinds[part.0].clone());
        if handful.iter().any(|part| !index.kinds[part.0].is_worth_as(&worth)) {
            return Err(cannot_compute("ranks among dice of which only some were counted or clamped"));
        }
        let all = Ranks::all(handful.iter().fold(0, |sum, part| part.1.saturating_add(sum)));
        let kinds = handful.iter().map(|&(kind, dice)| (index.kinds[kind].die.clone(), dice)).collect();
        Ok((kinds, worth, self.keeps.iter().fold(all, |ranks, keep| ranks.then(keep))))
    }

    /// The sum of the answers to these questions, each times its factor.
    pub fn ask(&mut self, asks: &[(Ask, i64)], meter: &Meter) -> Result<Sum> {
        if !self.keeps.is_empty() || asks.iter().any(|ask| matches!(ask.0, Ask::Ranked(_))) {
            self.gather(meter)?;
        }
        let ranks: Vec<_> = asks
            .iter()
            .map(|(ask, factor)| {
                (if let Ask::Ranked(keep) = ask { keep.clone() } else { Keep::DropLowest(0) }, *factor)
            })
            .collect();
        let answer = |worth: &Kind, ask: usize, face: i64| match &asks[ask].0 {
            Ask::Value => worth.value(face),
            Ask::Ranked(_) => face,
            Ask::Count(matches) => i64::from(matches.contains(&face)),
        };
        let case = |case| {
            if self.keeps.is_empty() && !asks.iter().any(|ask| matches!(ask.0, Ask::Ranked(_))) {
                return self.handful(case).into_iter().try_fold(Sum::constant(0), |sum, (kind, dice)| {
                    let kind = self.index.borrow().kinds[kind].clone();
                    let one = scored(
                        &vec![(kind.die.clone(), 1)],
                        &Ranks::all(1),
                        &ranks,
                        |ask, face| answer(&kind, ask, face),
                        meter,
                    )?;
                    sum.plus(&one.times(dice)?)
                });
            }
            let (kinds, worth, kept) = self.case(case)?;
            scored(&kinds, &kept, &ranks, |ask, face| answer(&worth, ask, face), meter)
        };
        match self.cases.only_outcome() {
            Some(only) => case(only)?.times(self.copies),
            None => Sum::of(&self.cases.mixed(|one| case(one)?.table(meter), meter)?, self.copies),
        }
    }

    /// Every face that a die can show, with what it is then worth.
    pub fn extremes(&self, value: impl Fn(i64, i64) -> i64) -> (i64, i64) {
        let index = self.index.borrow();
        let values = index.kinds.iter().flat_map(|kind| kind.die.outcomes().map(|face| value(face, kind.value(face))));
        values.fold((0, 0), |(lowest, highest), value| (lowest.min(value), highest.max(value)))
    }

    /// The most dice that the pool can keep.
    pub fn most_dice(&self) -> u64 {
        let dice = |case| self.handful(case).iter().fold(0, |sum, part| part.1.saturating_add(sum));
        let most = self.cases.outcomes().map(dice).max().unwrap_or(0).saturating_mul(self.copies);
        self.keeps.iter().fold(Ranks::all(most), |ranks, keep| ranks.then(keep)).len()
    }
}

/// The sum over some questions, each about some of the kept ranks, of its factor times its answer for each such die.
fn scored(
    kinds: &Kinds,
    kept: &Ranks,
    asks: &[(Keep, i64)],
    answer: impl Fn(usize, i64) -> i64,
    meter: &Meter,
) -> Result<Sum> {
    let ranks: Vec<Ranks> = asks.iter().map(|ask| kept.then(&ask.0)).collect();
    let mut cuts: Vec<u64> = ranks.iter().flat_map(|ranks| &ranks.0).flat_map(|run| [run.start, run.end]).collect();
    cuts.extend([0, kinds.iter().map(|kind| kind.1).sum()]);
    cuts.sort_unstable();
    cuts.dedup();
    let score = |run: usize, face: i64| {
        let mut about = (0..asks.len()).filter(|&ask| ranks[ask].0.iter().any(|ranks| ranks.contains(&cuts[run])));
        about
            .try_fold(0i64, |sum, ask| sum.checked_add(answer(ask, face).checked_mul(asks[ask].1)?))
            .ok_or_else(Error::overflow)
    };
    Scoring::new(kinds, &cuts.windows(2).map(|pair| pair[1] - pair[0]).collect::<Vec<_>>(), score, meter)?
        .total(kinds, meter)
}

/// A die, given that it matches or that it does not.
fn only(die: &Distribution, test: &Test, matches: bool, meter: &Meter) -> Result<Distribution> {
    die.filtered(|face| Ok((test(face) == matches).then_some(face)), meter)
}

fn never(test: &Test, die: &Distribution, what: &str, meter: &Meter) -> Result<Distribution> {
    let rest = only(die, test, false, meter)?;
    if rest.is_empty() {
        Err(Error::input("endless", format!("every face would {what}, without end")))
    } else {
        Ok(rest)
    }
}

fn reroll(die: &Distribution, test: &Test, fresh: &Distribution, meter: &Meter) -> Result<Distribution> {
    let matches = die.mapped(|face| Ok(i64::from(test(face))), meter)?;
    matches.mixed(|matches| if matches == 1 { Ok(fresh.clone()) } else { only(die, test, false, meter) }, meter)
}
