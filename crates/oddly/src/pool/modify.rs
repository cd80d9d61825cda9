//! Applies a pool's steps to its handfuls.

use std::sync::Arc;

use super::handfuls::{Handfuls, Kind, only};
use super::step::Change;
use super::{Explode, Keep, MAX_EXPLODE_DEPTH, Pool, Source, Step, Test, cannot_compute};
use crate::distribution::{Distribution, Mixer, check_condition};
use crate::error::{Error, Result};
use crate::meter::Meter;
use crate::sum::Sum;

impl Handfuls {
    pub fn take(&mut self, pool: &Pool, meter: &Meter) -> Result<()> {
        let base = match &pool.source {
            Source::Alike(dice, die) => {
                Sum::of(die, 1)?;
                die.listed(meter)?;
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
                let mut mixer = Mixer::new(&die.all_ways());
                for (face, ways) in die.listed(meter)?.rows() {
                    let more = if test(face) { more.clone() } else { Distribution::certain(0) };
                    Sum::of(&more, 1)?.plus(&Sum::constant(face))?.plus(&Sum::constant(-less))?;
                    mixer.add(&more, face - less, ways, meter)?;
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
}

fn never(test: &Test, die: &Distribution, what: &str, meter: &Meter) -> Result<Distribution> {
    if die.is_trimmed() {
        check_condition(die.listed(meter)?.rows().filter(|row| !test(row.0)).map(|row| row.1.wide()).sum())?;
    }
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
