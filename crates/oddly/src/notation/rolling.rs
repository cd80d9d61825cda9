//! Rolls the dice of a syntax tree for real. It shares no counting with the odds, so each can check the other.

use super::fraction::{self, apply, as_count, as_whole, whole};
use super::report::Prepared;
use super::rolled::Thrown;
use super::steps::{Faces, Setting};
use super::syntax::{Asking, Expr, Fraction, Function, Node, Operator, Sides, Source, Term};
use super::throw::{Die, Thrower};
use crate::distribution::Distribution;
use crate::error::{Error, Result};
use crate::options::Dialect;

pub(super) struct Rolling<'a> {
    pub prepared: &'a Prepared,
    pub dialect: Dialect,
    pub depth: u32,
    pub thrower: &'a mut Thrower,
    /// Each name's value, and for a pool its kept faces, highest first.
    pub names: Vec<(Fraction, Vec<i64>)>,
    pub terms: Vec<Thrown>,
}

fn truth(yes: bool) -> Fraction {
    whole(i64::from(yes))
}

fn total(numbers: impl Iterator<Item = i64>) -> Result<Fraction> {
    fraction::fitted(Fraction::from(numbers.map(i128::from).sum::<i128>()))
}

impl Rolling<'_> {
    pub fn value(&mut self, expr: &Expr) -> Result<Fraction> {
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
