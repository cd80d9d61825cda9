//! Computes the odds of a syntax tree.

use std::cell::{Cell, RefCell};

use rustc_hash::FxHashMap;

use super::explosions::Explosions;
use super::fraction::{self, as_count, as_whole, whole};
use super::known::Known;
use super::odds::{Arithmetic, Odds};
use super::syntax::{Expr, Function, Node, Operator, Term};
use crate::distribution::Distribution;
use crate::error::{Error, Note, Span};
use crate::limits::MAX_NOTES;
use crate::options::Dialect;
use crate::pool::Ask;
use crate::sum::{Reached, Rounds, Sum, compound};

/// Why a part has no odds yet.
pub(super) enum Stop {
    Error(Error),
    /// It depends on this question about a named roll, which the `let` that named it must branch on.
    Need(usize, Ask),
}

impl From<Error> for Stop {
    fn from(error: Error) -> Stop {
        Stop::Error(error)
    }
}

impl Stop {
    pub fn at(self, span: Span) -> Stop {
        if let Stop::Error(error) = self { Stop::Error(error.at(span)) } else { self }
    }
}

pub(super) type Flow<T> = Result<T, Stop>;

pub(super) struct Evaluator<'a> {
    pub text: &'a str,
    pub dialect: Dialect,
    pub maths: Arithmetic<'a>,
    /// What is known of each name on the branch being followed.
    pub known: RefCell<Vec<Known>>,
    pub explosions: Explosions,
    /// How many times the part being evaluated can be rolled, through `repeat` and `rounds`.
    pub repeats: Cell<f64>,
    /// The odds of terms that no name affects, by where they start.
    pub fixed_terms: RefCell<FxHashMap<*const Term, Odds>>,
    pub notes: RefCell<Vec<Note>>,
}

impl Evaluator<'_> {
    pub fn note(&self, note: Note) {
        let mut notes = self.notes.borrow_mut();
        if notes.len() < MAX_NOTES && !notes.iter().any(|old| old.code() == note.code() && old.span() == note.span()) {
            notes.push(note);
        }
    }

    /// The odds of a whole roll, which are whole numbers.
    pub fn result(&self, root: &Expr) -> Result<Odds, Error> {
        let odds = self.odds(root).map_err(|stop| match stop {
            Stop::Error(error) => error,
            Stop::Need(..) => Error::input("unknown-name", "a name has no value").at(root.span),
        })?;
        if odds.is_whole() {
            return Ok(odds);
        }
        let avrae = self.dialect == Dialect::Avrae;
        let note = Note::new(
            "rounded",
            format!("a result that is not whole is {}", if avrae { "cut toward 0" } else { "rounded down" }),
        );
        self.note(note.at(root.span).with_hint("choose with floor, ceil or round"));
        self.maths.map(&odds, |value| Ok(if avrae { value.trunc() } else { value.floor() }))
    }

    pub fn odds(&self, expr: &Expr) -> Flow<Odds> {
        self.maths
            .meter
            .charge(150)
            .map_err(Stop::from)
            .and_then(|()| self.node(expr))
            .map_err(|stop| stop.at(expr.span))
    }

    fn node(&self, expr: &Expr) -> Flow<Odds> {
        let (maths, meter) = (&self.maths, self.maths.meter);
        Ok(match &expr.node {
            Node::Number(number) => maths.certain(*number)?,
            Node::Name(name) => maths.certain(self.answer(*name, Ask::Value)?)?,
            Node::Text(number) => Odds::constant(*number as i64),
            Node::Dice(term) => self.term(term)?,
            Node::Brackets(inner) => self.odds(inner)?,
            Node::Negate(inner) => maths.negate(&self.odds(inner)?)?,
            Node::Not(inner) => Odds::Whole(self.truth(inner)?.mapped(|truth| Ok(1 - truth), meter)?),
            Node::Chain(first, rest) => self.chain(first, rest)?,
            Node::All(parts) => self.logic(parts, 0)?,
            Node::Any(parts) => self.logic(parts, 1)?,
            Node::Compare(both) => {
                self.check_doubt(both)?;
                let holds = |order| i64::from(both.relation.holds(order as i64));
                Odds::Whole(maths.compare(&self.odds(&both.left)?, &self.odds(&both.right)?, holds)?)
            }
            Node::Versus(sides) => {
                Odds::Whole(maths.compare(&self.odds(&sides[0])?, &self.odds(&sides[1])?, |order| 1 - order as i64)?)
            }
            Node::Call(Function::Repeat, arguments) => self.repeat(&arguments[0], &arguments[1])?,
            Node::Call(Function::Rounds, arguments) => self.rounds(&arguments[0], &arguments[1], expr.span)?,
            Node::Call(function, arguments) => self.call(*function, arguments)?,
            Node::Ask(pool, asking, argument) => self.ask(*pool, *asking, argument)?,
            Node::Let(bindings, body) => self.scope(bindings, body)?,
            Node::If(branches, otherwise) => self.choice(branches, otherwise)?,
        })
    }

    fn truth(&self, expr: &Expr) -> Flow<Distribution> {
        Ok(self.maths.truth(&self.odds(expr)?)?)
    }

    /// The table of a part whose values have to be counts.
    pub fn counts(&self, expr: &Expr, what: &str) -> Flow<Distribution> {
        let count = |value| as_count(value, what).map(|count| count as i64).map_err(|error| error.at(expr.span));
        Ok(self.maths.whole(&self.odds(expr)?, count)?)
    }

    fn chain(&self, first: &Expr, rest: &[(Operator, Expr)]) -> Flow<Odds> {
        let mut odds = self.odds(first)?;
        for (operator, part) in rest {
            let (other, span) = (self.odds(part)?, first.span.to(part.span));
            if *operator == Operator::Modulo && self.dialect == Dialect::Default {
                let differs = |a, b| Ok(whole(i64::from(fraction::apply(Operator::Modulo, a, b)? != a % b)));
                let negative = |odds: &Odds| Ok::<_, Error>(odds.sum()?.is_none_or(|sum| sum.lowest() < 0));
                if (negative(&odds)? || negative(&other)?)
                    && self.maths.table(&self.maths.pairs(&odds, &other, differs)?)?.highest() == Some(1)
                {
                    self.note(
                        Note::new(
                            "remainder-sign",
                            "% takes the sign of the divisor; in Roll20 and Foundry, of the left side",
                        )
                        .at(span),
                    );
                }
            }
            odds = self.maths.apply(*operator, odds, &other).map_err(|error| error.at(span))?;
        }
        Ok(odds)
    }

    /// `and` stops at 0, and `or` at 1.
    fn logic(&self, parts: &[Expr], decided: i64) -> Flow<Odds> {
        let mut truth = Distribution::certain(1 - decided);
        for part in parts {
            let go_on = |so_far| if so_far == decided { Ok(Distribution::certain(decided)) } else { self.truth(part) };
            truth = truth.mixed(go_on, self.maths.meter)?;
        }
        Ok(Odds::Whole(truth))
    }

    fn choice(&self, branches: &[(Expr, Expr)], otherwise: &Expr) -> Flow<Odds> {
        let (mut open, mut last) = (Vec::new(), otherwise);
        for (condition, result) in branches {
            let truth = self.truth(condition)?;
            if truth.len() == 2 {
                open.push((truth, self.odds(result)?));
            } else if truth.outcome(0) == 1 {
                last = result;
                break;
            }
        }
        Ok(open.into_iter().try_rfold(self.odds(last)?, |no, (truth, yes)| self.maths.mix(&truth, &[no, yes]))?)
    }

    fn call(&self, function: Function, arguments: &[Expr]) -> Flow<Odds> {
        let (maths, mut odds) = (&self.maths, self.odds(&arguments[0])?);
        if !matches!(function, Function::Min | Function::Max) {
            return Ok(maths.map(&odds, |value| fraction::rounded(function, value))?);
        }
        let highest = function == Function::Max;
        for argument in &arguments[1..] {
            odds = match self.odds(argument)? {
                other if odds.is_whole() && other.is_whole() => {
                    Odds::Whole(maths.table(&odds)?.extreme(&maths.table(&other)?, highest, maths.meter)?)
                }
                other => maths.pairs(&odds, &other, |a, b| Ok(if highest { a.max(b) } else { a.min(b) }))?,
            };
        }
        Ok(odds)
    }

    /// The odds of a part that can be rolled this many times, as whole numbers, and what they were scaled by.
    fn repeated(&self, expr: &Expr, times: f64) -> Flow<(Odds, i64)> {
        let before = self.repeats.replace(self.repeats.get() * times);
        let odds = self.odds(expr);
        self.repeats.set(before);
        let odds = odds?;
        if odds.is_whole() {
            return Ok((odds, 1));
        }
        let too_fine = || {
            Error::input("overflow", "these fractions have no common denominator that fits")
                .with_hint("round them first")
        };
        let scale = self.maths.common_denominator(&[&odds])?.ok_or_else(too_fine)?;
        Ok((Odds::Whole(self.maths.scaled(&odds, scale)?), scale))
    }

    fn repeat(&self, times: &Expr, each: &Expr) -> Flow<Odds> {
        let times = self.counts(times, "the number of repeats")?;
        let Some(most) = times.highest().filter(|most| *most > 0) else { return Ok(Odds::constant(0)) };
        let (each, scale) = self.repeated(each, most as f64)?;
        let total = match times.only_outcome().zip(each.sum()?) {
            Some((times, sum)) => Odds::Sum(Sum::times(sum, times as u64)?),
            None => Odds::Whole(compound(&times, &self.maths.table(&each)?, self.maths.meter)?),
        };
        Ok(if scale == 1 { total } else { self.maths.unscaled(&total, scale)? })
    }

    fn rounds(&self, each: &Expr, target: &Expr, span: Span) -> Flow<Odds> {
        let (odds, scale) = self.repeated(each, 1.0)?;
        let goal = |value| as_whole(fraction::apply(Operator::Multiply, value, whole(scale))?.ceil(), "the target");
        let (table, targets) = (self.maths.table(&odds)?, self.maths.whole(&self.odds(target)?, goal)?);
        let count = |target| {
            let Reached { rounds: count, is_cut_short: cut } = Rounds::new(table.clone())
                .to_reach(target, 1e-12, self.maths.meter)
                .map_err(|error| error.at(each.span))?;
            if cut {
                self.note(
                    Note::new(
                        "rounds-cut",
                        "the rounds have no upper bound; they are cut off where a chance of less than 1e-12 remains",
                    )
                    .at(span),
                );
            }
            Ok::<_, Error>(count)
        };
        let count = targets.mixed(count, self.maths.meter)?;
        self.explosions.multiply_within(each.span, count.mean().unwrap_or(1.0));
        Ok(Odds::Whole(count))
    }
}
