//! `let`: a named roll is only partly known. The body runs until it asks something undecided, and then
//! once for each answer, so a question about a pool costs its answers and not its rolls.

use std::cell::RefCell;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::evaluate::{Evaluator, Flow, Stop};
use super::fraction::{as_count, whole};
use super::known::{Known, Likelihood};
use super::odds::Odds;
use super::syntax::{Asking, Expr, Fraction, Relation};
use crate::distribution::{Distribution, Mixer};
use crate::error::{Error, Result};
use crate::number::{Ways, Weight};
use crate::pool::{Ask, Joint, Keep};

/// The branches of one question that are still to be followed, and what was known before it.
struct Fork {
    name: usize,
    before: Known,
    branches: Vec<Known>,
}

/// The pools that a name can stand for, with the constant of each and its chance.
type Pools = Vec<(Rc<RefCell<Joint>>, i64, Likelihood)>;

/// The results of the branches, with whole numbers apart from fractions.
struct Results {
    mixer: Mixer,
    whole: bool,
}

impl Evaluator<'_> {
    pub fn answer(&self, name: usize, ask: Ask) -> Flow<Fraction> {
        let known = &self.known.borrow()[name];
        let constant = known.pool.as_ref().map_or(0, |pool| if ask == Ask::Value { pool.1 } else { 0 });
        let answered =
            known.answers.iter().find(|answer| answer.0 == ask).map(|answer| whole(answer.1) + whole(constant));
        Ok(super::fraction::fitted(known.value.or(answered).ok_or(Stop::Need(name, ask))?)?)
    }

    pub fn ask(&self, pool: usize, asking: Asking, argument: &Expr) -> Flow<Odds> {
        let odds = self.odds(argument)?;
        let one = |outcome| {
            let value = self.maths.value(&odds, outcome);
            let count = || as_count(value, "the number of dice").map_err(|error| error.at(argument.span));
            let answer = match asking {
                Asking::Highest => self.answer(pool, Ask::Ranked(Keep::Highest(count()?)))?,
                Asking::Lowest => self.answer(pool, Ask::Ranked(Keep::Lowest(count()?)))?,
                Asking::Nth => self.answer(pool, Ask::Ranked(Keep::Ranks(vec![count()?])))?,
                Asking::Count(Relation::Unequal) => {
                    self.answer(pool, Ask::Count(i64::MIN..=i64::MAX))?
                        - self.answer(pool, Ask::Count(Relation::Equal.faces(value)))?
                }
                Asking::Count(relation) => self.answer(pool, Ask::Count(relation.faces(value)))?,
            };
            Ok::<_, Stop>(Distribution::certain(answer.to_integer() as i64))
        };
        Ok(Odds::Whole(self.maths.table(&odds)?.mixed(one, self.maths.meter)?))
    }

    pub fn scope(&self, bindings: &[(usize, Expr)], body: &Expr) -> Flow<Odds> {
        let result = self.branches(bindings, body, true).transpose().unwrap_or_else(|| {
            // A fraction turned up, so begin again with every value numbered.
            self.forget(bindings);
            self.branches(bindings, body, false).map(|odds| odds.unwrap_or(Odds::constant(0)))
        });
        self.forget(bindings);
        result
    }

    fn forget(&self, bindings: &[(usize, Expr)]) {
        bindings.iter().for_each(|(name, _)| self.known.borrow_mut()[*name] = Known::default());
    }

    /// Follows every branch. If it is told to expect whole numbers and meets a fraction, it gives up with `None`.
    fn branches(&self, bindings: &[(usize, Expr)], body: &Expr, whole: bool) -> Flow<Option<Odds>> {
        let mut results = Results { mixer: Mixer::new(&Ways::ONE), whole };
        let (mut forks, mut pools) = (Vec::<Fork>::new(), FxHashMap::default());
        // A roll that nothing asks about still has to make sense.
        for (name, value) in bindings {
            let checked = match value.term() {
                Some(term) => self.pools(term).map(drop),
                // A plain number needs no branch, and so no fresh run of the body.
                None => self.odds(value).map(|odds| match odds {
                    Odds::Sum(sum) if sum.only_outcome().is_some() => {
                        self.known.borrow_mut()[*name] = Known::number(sum.lowest())
                    }
                    _ => {}
                }),
            };
            if let Err(Stop::Error(error)) = checked {
                return Err(error.at(value.span).into());
            }
        }
        loop {
            let mut attempt = self.odds(body).map(Some);
            while let Err(Stop::Need(name, ask)) = &attempt {
                let Ok(index) = bindings.binary_search_by_key(name, |binding| binding.0) else { break };
                let value = &bindings[index].1;
                attempt = self
                    .fork(*name, ask, value, &mut pools, &mut results.mixer)
                    .map_err(|stop| stop.at(value.span))
                    .map(|fork| {
                        forks.push(fork);
                        None
                    });
            }
            match attempt? {
                Some(odds) if forks.is_empty() => return Ok(Some(odds)),
                Some(odds) if whole && !odds.is_whole() => return Ok(None),
                Some(odds) => self.record(&odds, &forks, &mut results)?,
                None => {}
            }
            loop {
                let Some(fork) = forks.last_mut() else {
                    let table = results.mixer.finish(self.maths.meter)?;
                    return Ok(Some(if whole { Odds::Whole(table) } else { self.maths.odds(table)? }));
                };
                let next = fork.branches.pop();
                self.known.borrow_mut()[fork.name] = next.as_ref().unwrap_or(&fork.before).clone();
                if next.is_some() {
                    break;
                }
                forks.pop();
            }
        }
    }

    fn record(&self, odds: &Odds, forks: &[Fork], results: &mut Results) -> Result<()> {
        let (known, mut ways, mut total) = (self.known.borrow(), Ways::ONE, Ways::ONE);
        // A name's first fork stands for it, since its latest chances cover all its answers.
        let names = forks.iter().filter(|fork| fork.before.chances.iter().all(Option::is_none));
        for (part, whole) in names.flat_map(|fork| known[fork.name].chances.iter().flatten()) {
            (ways, total) = (ways.times(part), total.times(whole));
        }
        let table = if results.whole { self.maths.table(odds)? } else { self.maths.numbered(odds)? };
        results.mixer.add_fraction(&table, ways, total, self.maths.meter)
    }

    fn fork(
        &self,
        name: usize,
        ask: &Ask,
        value: &Expr,
        pools: &mut FxHashMap<usize, Pools>,
        mixer: &mut Mixer,
    ) -> Flow<Fork> {
        let (before, meter) = (self.known.borrow()[name].clone(), self.maths.meter);
        let branches = match (value.term(), &before.pool) {
            (None, _) => {
                let odds = self.odds(value)?;
                let table = self.maths.table(&odds)?;
                drop(meter.reserve(table.len() as f64 * size_of::<Known>() as f64)?);
                mixer.trimmed |= table.is_trimmed();
                meter.miss_rows_if(table.is_trimmed());
                let branch = |(outcome, ways)| Known {
                    value: Some(self.maths.value(&odds, outcome)),
                    chances: [None, Some((ways, table.all_ways()))],
                    ..Known::default()
                };
                table.listed(meter)?.rows().map(branch).collect()
            }
            (Some(term), None) => {
                if !pools.contains_key(&name) || !term.is_fixed() {
                    let joint = |(pool, constant, chance)| {
                        Ok::<_, Error>((Rc::new(RefCell::new(Joint::new(&pool, meter)?)), constant, chance))
                    };
                    pools.insert(name, self.pools(term)?.into_iter().map(joint).collect::<Result<_>>()?);
                }
                let branch = |(joint, constant, chance): &(Rc<RefCell<Joint>>, i64, Likelihood)| Known {
                    pool: Some((joint.clone(), *constant)),
                    chances: [Some(chance.clone()), None],
                    ..Known::default()
                };
                pools[&name].iter().map(branch).collect()
            }
            (Some(_), Some((joint, _))) => {
                let (answers, total, trimmed) = joint.borrow_mut().answers(&before.answers, ask, meter)?;
                drop(meter.reserve((answers.len() * (size_of::<Known>() + 64 * (1 + before.answers.len()))) as f64)?);
                mixer.trimmed |= trimmed;
                let branch = |(answer, ways)| Known {
                    answers: [&before.answers[..], &[(ask.clone(), answer)]].concat(),
                    chances: [before.chances[0].clone(), Some((ways, total.clone()))],
                    ..before.clone()
                };
                answers.into_iter().map(branch).collect()
            }
        };
        Ok(Fork { name, before, branches })
    }
}
