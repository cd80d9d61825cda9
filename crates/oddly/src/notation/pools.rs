//! The odds of dice terms and groups.

use super::evaluate::{Evaluator, Flow, Stop};
use super::fraction::as_whole;
use super::known::Likelihood;
use super::odds::Odds;
use super::steps::{self, Faces, Setting};
use super::syntax::{Comparison, Expr, Sides, Source, Term};
use crate::distribution::{Distribution, Mixer};
use crate::error::Error;
use crate::number::{Ways, Weight};
use crate::pool::Pool;
use crate::sum::{Sum, compound_of_choices};

impl Term {
    /// Whether its count and sides are written numbers.
    pub fn is_fixed(&self) -> bool {
        match &self.source {
            Source::Dice(count, Sides::Numbered(sides)) => count.whole_number().and(sides.whole_number()).is_some(),
            Source::Dice(count, _) => count.whole_number().is_some(),
            Source::Members(members) => members
                .iter()
                .all(|member| member.whole_number().is_some() || member.term().is_some_and(Term::is_fixed)),
            Source::Loose(terms, _) => terms.iter().all(Term::is_fixed),
        }
    }
}

/// The dice of a term before its modifiers, for one way that its brackets can turn out.
#[derive(Clone)]
struct Unmodified {
    pool: Pool,
    ends: (i64, i64),
    dice: u64,
    chance: Likelihood,
}

fn times(a: &Likelihood, b: &Likelihood) -> Likelihood {
    (a.0.times(&b.0), a.1.times(&b.1))
}

impl Evaluator<'_> {
    pub fn term(&self, term: &Term) -> Flow<Odds> {
        if let Some(odds) = self.fixed_terms.borrow().get(&std::ptr::from_ref(term)) {
            return Ok(odds.clone());
        }
        let odds = self.fresh_term(term)?;
        if term.is_fixed() && !self.known.borrow().is_empty() {
            self.fixed_terms.borrow_mut().insert(term, odds.clone());
        }
        Ok(odds)
    }

    fn fresh_term(&self, term: &Term) -> Flow<Odds> {
        let meter = self.maths.meter;
        if let (Source::Dice(count, Sides::Numbered(sides)), []) = (&term.source, &term.modifiers[..]) {
            let (counts, sides) = (self.counts(count, "the number of dice")?, self.sides(sides)?);
            if let Some((count, sides)) = counts.only_outcome().zip(sides.only_outcome()) {
                Sum::constant(sides).times(count as u64)?;
                return Ok(Odds::Sum(Sum::of(&Distribution::fair(1, sides as u64, meter)?, count as u64)?));
            }
            return Ok(Odds::Whole(compound_of_choices(
                &counts,
                &sides,
                &|sides| Distribution::fair(1, sides as u64, meter),
                meter,
            )?));
        }
        let (pools, mut mixer) = (self.pools(term)?, Mixer::new(&Ways::ONE));
        let alone = pools.len() == 1;
        for (pool, constant, (ways, total)) in pools {
            let sum = pool.sum(meter)?.plus(&Sum::constant(constant))?;
            if alone {
                return Ok(Odds::Sum(sum));
            }
            mixer.add_fraction(&sum.table(meter)?, ways, total, meter)?;
        }
        Ok(Odds::Whole(mixer.finish(meter)?))
    }

    fn sides(&self, sides: &Expr) -> Flow<Distribution> {
        let table = self.maths.whole(&self.odds(sides)?, |value| {
            as_whole(value, "the number of sides").map_err(|error| error.at(sides.span))
        })?;
        if table.lowest() < Some(1) { Ok(Distribution::die(0)?) } else { Ok(table) }
    }

    /// Each pool that a term can be, with the constant that is added to its total, and its chance.
    pub fn pools(&self, term: &Term) -> Flow<Vec<(Pool, i64, Likelihood)>> {
        let constant = if let Source::Loose(_, constant) = term.source { constant } else { 0 };
        Ok(self.modified(term)?.into_iter().map(|one| (one.pool, constant, one.chance)).collect())
    }

    fn modified(&self, term: &Term) -> Flow<Vec<Unmodified>> {
        let modify = |mut one: Unmodified| {
            let faces = match &term.source {
                Source::Dice(_, Sides::Faces(faces)) => Faces::Listed(faces),
                _ => Faces::Between(one.ends.0, one.ends.1),
            };
            let setting = Setting { text: self.text, dialect: self.dialect, faces, dice: one.dice };
            let depth = |chain| self.explosions.meet(term.span, chain, one.dice as f64 * self.repeats.get());
            one.pool = setting.steps(term, depth, |note| self.note(note))?.into_iter().fold(one.pool, Pool::then);
            Ok(Unmodified { dice: term.kept(one.dice), ..one })
        };
        self.unmodified(term)
            .and_then(|all| all.into_iter().map(modify).collect())
            .map_err(|stop: Stop| stop.at(term.span))
    }

    fn unmodified(&self, term: &Term) -> Flow<Vec<Unmodified>> {
        let meter = self.maths.meter;
        let alike = |dice: u64, die: &Distribution, chance| Unmodified {
            pool: Pool::new(dice, die),
            ends: die.lowest().zip(die.highest()).unwrap_or_default(),
            dice,
            chance,
        };
        let chance = |table: &Distribution, row| Ok::<_, Error>((table.listed(meter)?.row_ways(row), table.all_ways()));
        let parts: Vec<Vec<Unmodified>> = match &term.source {
            Source::Dice(count, sides) => {
                let (counts, mut all) = (self.counts(count, "the number of dice")?, Vec::new());
                let sizes =
                    if let Sides::Numbered(sides) = sides { self.sides(sides)? } else { Distribution::certain(0) };
                drop(meter.reserve(1e3 * counts.len() as f64 * sizes.len() as f64)?);
                for (size, number) in sizes.outcomes().enumerate() {
                    let die = match sides {
                        Sides::Faces(faces) => Distribution::from_faces(faces.iter().copied())?,
                        Sides::Numbered(_) => Distribution::fair(1, number as u64, meter)?,
                    };
                    for (row, dice) in counts.outcomes().enumerate() {
                        all.push(alike(dice as u64, &die, times(&chance(&counts, row)?, &chance(&sizes, size)?)));
                    }
                }
                return Ok(all);
            }
            Source::Members(members) => {
                let member = |member: &Expr| {
                    let total = |value| as_whole(value, "a member of a group").map_err(|error| error.at(member.span));
                    Ok(vec![alike(1, &self.maths.whole(&self.odds(member)?, total)?, (Ways::ONE, Ways::ONE))])
                };
                members.iter().map(member).collect::<Flow<_>>()?
            }
            Source::Loose(terms, _) => terms.iter().map(|term| self.modified(term)).collect::<Flow<_>>()?,
        };
        let cases = parts.iter().map(|part| part.len() as f64).product::<f64>();
        drop(meter.reserve(300.0 * cases * parts.len() as f64)?);
        let mut all = Vec::new();
        for mut case in 0..cases as usize {
            let mut whole = Unmodified {
                pool: Pool::joined(Vec::new()),
                ends: (i64::MAX, i64::MIN),
                dice: 0,
                chance: (Ways::ONE, Ways::ONE),
            };
            for part in &parts {
                let one = &part[case % part.len()];
                case /= part.len();
                let ends = (whole.ends.0.min(one.ends.0), whole.ends.1.max(one.ends.1));
                whole = Unmodified {
                    pool: whole.pool.and(one.pool.clone()),
                    ends,
                    dice: whole.dice.saturating_add(one.dice),
                    chance: times(&whole.chance, &one.chance),
                };
            }
            all.push(whole);
        }
        Ok(all)
    }

    pub fn check_doubt(&self, comparison: &Comparison) -> Flow<()> {
        let Some(term) = comparison.left.last_term().filter(|_| comparison.doubt.is_some()) else { return Ok(()) };
        for one in self.unmodified(term).map_err(|stop| stop.at(term.span))? {
            steps::check_doubt(comparison, self.text, one.ends, one.dice)?.into_iter().for_each(|note| self.note(note));
        }
        Ok(())
    }
}
