//! Rolls the dice of a syntax tree for real. It shares no counting with the odds, so each can check the other.

use std::sync::Arc;

use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;

use super::fraction::{self, apply, as_count, as_whole, whole};
use super::odds::Odds;
use super::report::Prepared;
use super::rolled::{Roll, Thrown};
use super::steps::{Faces, Setting};
use super::syntax::{Asking, Expr, Fraction, Function, Node, Operator, Sides, Source, Term};
use super::throw::{Die, Thrower};
use crate::distribution::{Distribution, Event, FarTails};
use crate::error::{Error, ErrorKind, Note, Result};
use crate::meter::Meter;
use crate::options::{Dialect, Options};
use crate::pool::MAX_EXPLODE_DEPTH;
use crate::report::Meaning;

/// Odds that take more work than this are not worth waiting for just to say how lucky a roll was.
const LUCK_WORK: f64 = 1e9;

/// Rolls one roll as often as asked. A seed gives the same dice on every machine.
///
/// ```
/// let mut roller = oddly::Roller::new("4d6kh3", 7, &oddly::Options::new())?;
/// assert!((3..=18).contains(&roller.roll()?.total().unwrap()));
/// # Ok::<(), oddly::Error>(())
/// ```
pub struct Roller {
    prepared: Prepared,
    values: Vec<i64>,
    dialect: Dialect,
    depth: u32,
    odds: Option<Odds>,
    notes: Vec<Note>,
    thrower: Thrower,
}

impl std::fmt::Debug for Roller {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Roller").field("roll", &self.prepared.text).finish_non_exhaustive()
    }
}

impl Roller {
    /// Reads a roll in dice notation, and refuses what [`evaluate`](crate::evaluate) would.
    pub fn new(roll: &str, seed: u64, options: &Options) -> Result<Roller> {
        let text = Arc::from(roll);
        let mut prepared = Prepared::new(&text, options).map_err(|error| error.in_text(&text, None))?;
        if prepared.sweep_sizes(options).iter().any(|size| *size > 1.0) {
            return Err(Error::call("bad-option", "to roll, each name needs one value").with_hint("write --set ac=15"));
        }
        let values: Vec<i64> = options.sweeps.iter().map(|sweep| *sweep.1[0].start()).collect();
        let mut meter = Meter::new(&options.clone().max_memory(options.max_memory.min(1 << 28)));
        meter.max_work = LUCK_WORK;
        let mut notes = prepared.parsed.notes.clone();
        let odds = prepared.odds(&values, options, &mut notes, &meter).and_then(|(odds, explosion)| match odds {
            Odds::Sum(sum) if sum.would_be_exact(&meter) => Ok((Odds::Whole(sum.table(&meter)?), explosion)),
            odds => Ok((odds, explosion)),
        });
        let (odds, explosion) = match odds {
            Ok((odds, explosion)) => (Some(odds), explosion),
            Err(error) if error.kind() == ErrorKind::Limit && error.code() != "time-limit" => {
                notes = std::mem::take(&mut prepared.parsed.notes);
                (None, None)
            }
            Err(error) => return Err(error.in_text(&text, None)),
        };
        Ok(Roller {
            prepared,
            values,
            dialect: options.dialect,
            depth: explosion.map(|explosion| explosion.depth).or(options.explode_depth).unwrap_or(MAX_EXPLODE_DEPTH),
            odds,
            notes: notes.into_iter().map(|note| note.in_text(&text, None)).collect(),
            thrower: Thrower { random: ChaCha8Rng::seed_from_u64(seed), meter: Meter::new(options), thrown: 0 },
        })
    }

    /// Remarks on how the text was read.
    pub fn notes(&self) -> &[Note] {
        &self.notes
    }

    /// Throws the dice.
    pub fn roll(&mut self) -> Result<Roll> {
        let (prepared, root) = (&self.prepared, &self.prepared.parsed.root);
        let mut names: Vec<_> = self.values.iter().map(|value| (whole(*value), Vec::new())).collect();
        names.resize(prepared.parsed.names.len(), (whole(0), Vec::new()));
        self.thrower.thrown = 0;
        let mut rolling = Rolling {
            prepared,
            dialect: self.dialect,
            depth: self.depth,
            thrower: &mut self.thrower,
            names,
            terms: Vec::new(),
        };
        let value = rolling.value(root).map_err(|error| error.in_text(&prepared.text, None))?;
        let (terms, total) = (
            rolling.terms,
            if self.dialect == Dialect::Avrae { value.trunc() } else { value.floor() }.to_integer() as i64,
        );
        let name = match &prepared.meaning {
            Meaning::Number => None,
            Meaning::YesNo => Some(if total == 1 { "yes" } else { "no" }.to_owned()),
            Meaning::Names(names) => names.get(total as usize).cloned(),
        };
        let (event, meter) =
            (if name.is_some() { Event::Exactly(total) } else { Event::AtMost(total) }, &self.thrower.meter);
        let luck = match &self.odds {
            Some(Odds::Sum(sum)) => Some(sum.far_chance(event, meter)?),
            Some(Odds::Whole(table)) => Some(table.chance(event, meter)?),
            _ => None,
        };
        Ok(Roll {
            text: prepared.text.clone(),
            terms,
            total,
            name,
            is_named: matches!(prepared.meaning, Meaning::Names(_)),
            luck,
        })
    }
}

struct Rolling<'a> {
    prepared: &'a Prepared,
    dialect: Dialect,
    depth: u32,
    thrower: &'a mut Thrower,
    /// Each name's value, and for a pool its kept faces, highest first.
    names: Vec<(Fraction, Vec<i64>)>,
    terms: Vec<Thrown>,
}

fn truth(yes: bool) -> Fraction {
    whole(i64::from(yes))
}

fn total(numbers: impl Iterator<Item = i64>) -> Result<Fraction> {
    fraction::fitted(Fraction::from(numbers.map(i128::from).sum::<i128>()))
}

impl Rolling<'_> {
    fn value(&mut self, expr: &Expr) -> Result<Fraction> {
        self.thrower.meter.charge(60).and_then(|()| self.node(expr)).map_err(|error| error.at(expr.span))
    }

    fn holds(&mut self, expr: &Expr) -> Result<bool> {
        Ok(self.value(expr)? != whole(0))
    }

    fn node(&mut self, expr: &Expr) -> Result<Fraction> {
        Ok(match &expr.node {
            Node::Number(number) => *number,
            Node::Name(name) => self.names[*name].0,
            Node::Text(number) => whole(*number as i64),
            Node::Dice(term) => self.term(term)?.0,
            Node::Brackets(inner) => self.value(inner)?,
            Node::Negate(inner) => apply(Operator::Subtract, whole(0), self.value(inner)?)?,
            Node::Not(inner) => truth(!self.holds(inner)?),
            Node::Chain(first, rest) => {
                let first = self.value(first)?;
                rest.iter().try_fold(first, |so_far, (operator, part)| apply(*operator, so_far, self.value(part)?))?
            }
            Node::All(parts) => {
                truth(parts.iter().try_fold(true, |all, part| Ok::<_, Error>(all && self.holds(part)?))?)
            }
            Node::Any(parts) => {
                truth(parts.iter().try_fold(false, |any, part| Ok::<_, Error>(any || self.holds(part)?))?)
            }
            Node::Compare(both) => {
                truth(both.relation.holds(self.value(&both.left)?.cmp(&self.value(&both.right)?) as i64))
            }
            Node::Versus(sides) => whole(1 - self.value(&sides[0])?.cmp(&self.value(&sides[1])?) as i64),
            Node::Call(function, arguments) => self.call(*function, arguments)?,
            Node::Ask(pool, asking, argument) => {
                let argument = self.value(argument)?;
                let faces = self.names[*pool].1.iter().copied();
                let count = || {
                    as_count(argument, "the number of dice").map(|count| usize::try_from(count).unwrap_or(usize::MAX))
                };
                match asking {
                    Asking::Highest => total(faces.take(count()?))?,
                    Asking::Lowest => total(faces.rev().take(count()?))?,
                    Asking::Nth => whole(count()?.checked_sub(1).and_then(|rank| faces.clone().nth(rank)).unwrap_or(0)),
                    Asking::Count(relation) => {
                        whole(faces.filter(|face| relation.holds(whole(*face).cmp(&argument) as i64)).count() as i64)
                    }
                }
            }
            Node::Let(bindings, body) => {
                for (name, value) in bindings {
                    self.names[*name] = match value.term() {
                        Some(term) => self.term(term)?,
                        None => (self.value(value)?, Vec::new()),
                    };
                }
                self.value(body)?
            }
            Node::If(branches, otherwise) => {
                for (condition, result) in branches {
                    if self.holds(condition)? {
                        return self.value(result);
                    }
                }
                self.value(otherwise)?
            }
        })
    }

    fn call(&mut self, function: Function, arguments: &[Expr]) -> Result<Fraction> {
        if let Function::Repeat | Function::Rounds = function {
            let rounds = function == Function::Rounds;
            let (goal, each) = if rounds { (&arguments[1], &arguments[0]) } else { (&arguments[0], &arguments[1]) };
            let (goal, mut sum, mut count) = (self.value(goal)?, whole(0), 0);
            if !rounds {
                as_count(goal, "the number of repeats")?;
            }
            while if rounds { sum < goal } else { whole(count) < goal } {
                self.thrower.count()?;
                (sum, count) = (apply(Operator::Add, sum, self.value(each)?)?, count + 1);
            }
            return Ok(if rounds { whole(count) } else { sum });
        }
        let values = arguments.iter().map(|argument| self.value(argument)).collect::<Result<Vec<_>>>()?;
        match function {
            Function::Min => Ok(values.iter().fold(values[0], |least, value| least.min(*value))),
            Function::Max => Ok(values.iter().fold(values[0], |most, value| most.max(*value))),
            _ => fraction::rounded(function, values[0]),
        }
    }

    /// A term's value, and its kept faces from the highest down.
    fn term(&mut self, term: &Term) -> Result<(Fraction, Vec<i64>)> {
        let (dice, _) = self.dice(term).map_err(|error| error.at(term.span))?;
        let kept = dice.iter().filter(|die| !die.dropped);
        let constant = if let Source::Loose(_, constant) = term.source { constant } else { 0 };
        let value = total(kept.clone().map(|die| die.worth.unwrap_or(die.face)).chain([constant]))?;
        let mut faces: Vec<i64> = kept.map(|die| die.face).collect();
        faces.sort_unstable_by(|a, b| b.cmp(a));
        let typed = self.prepared.text[term.span.start..term.span.end].to_owned();
        // The text is kept for each throw, so it counts against the limit as dice do.
        self.thrower.thrown += typed.len() as u64 / 100;
        self.thrower.count()?;
        self.terms.push(Thrown { term: typed, dice, counts: term.counts() });
        Ok((value, faces))
    }

    /// A term's dice after its modifiers, and the lowest and highest face that they had to begin with.
    fn dice(&mut self, term: &Term) -> Result<(Vec<Die>, (i64, i64))> {
        let (mut dice, mut ends) = (Vec::new(), (i64::MAX, i64::MIN));
        let faces = match &term.source {
            Source::Dice(count, sides) => {
                let count = as_count(self.value(count)?, "the number of dice")?;
                let faces = match sides {
                    Sides::Faces(faces) => Faces::Listed(faces),
                    Sides::Numbered(sides) => match as_whole(self.value(sides)?, "the number of sides")? {
                        ..1 => return Distribution::die(0).map(|_| Default::default()),
                        sides => Faces::Between(1, sides),
                    },
                };
                dice = (0..count).map(|_| self.thrower.throw(faces)).collect::<Result<_>>()?;
                faces
            }
            Source::Members(members) => {
                for member in members {
                    dice.push(Die { face: as_whole(self.value(member)?, "a member of a group")?, ..Die::default() });
                }
                // A group's tests name their numbers, so its ends play no part.
                Faces::Between(i64::MIN, i64::MAX)
            }
            Source::Loose(terms, _) => {
                for term in terms {
                    let (more, (lowest, highest)) = self.dice(term)?;
                    dice.extend(more.into_iter().map(|die| Die {
                        face: die.worth.unwrap_or(die.face),
                        worth: None,
                        ..die
                    }));
                    ends = (ends.0.min(lowest), ends.1.max(highest));
                }
                Faces::Between(ends.0, ends.1)
            }
        };
        let setting = Setting { text: &self.prepared.text, dialect: self.dialect, faces, dice: dice.len() as u64 };
        self.thrower.apply(&mut dice, faces, &setting.steps(term, |_| Ok(self.depth), drop)?)?;
        Ok((dice, faces.ends()))
    }
}
