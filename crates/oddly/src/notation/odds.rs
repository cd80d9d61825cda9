//! The odds of a part of a roll, whose values may be fractions, and the operators on them.

use std::cell::RefCell;

use rustc_hash::FxHashMap;

use super::fraction::{apply, apply_whole, whole};
use super::syntax::{Fraction, Operator};
use crate::distribution::Distribution;
use crate::error::{Error, Result};
use crate::meter::{Held, Meter};
use crate::sum::Sum;

#[derive(Clone)]
pub(super) enum Odds {
    /// Whole numbers, not yet added up.
    Sum(Sum),
    Whole(Distribution),
    /// Each outcome is the number of a fraction.
    Fractions(Distribution),
}

impl Odds {
    pub fn constant(number: i64) -> Odds {
        Odds::Sum(Sum::constant(number))
    }

    pub fn sum(&self) -> Result<Option<Sum>> {
        match self {
            Odds::Sum(sum) => Ok(Some(sum.clone())),
            Odds::Whole(table) => Sum::of(table, 1).map(Some),
            Odds::Fractions(_) => Ok(None),
        }
    }

    pub fn is_whole(&self) -> bool {
        !matches!(self, Odds::Fractions(_))
    }
}

/// Gives each fraction a number, so that the engine can treat it as an outcome.
pub(super) struct Arithmetic<'a> {
    pub meter: &'a Meter,
    fractions: RefCell<Numbered>,
}

#[derive(Default)]
struct Numbered {
    all: Vec<Fraction>,
    numbers: FxHashMap<(i64, i64), i64>,
    held: Held,
}

impl<'a> Arithmetic<'a> {
    pub fn new(meter: &'a Meter) -> Self {
        Arithmetic { meter, fractions: RefCell::default() }
    }

    fn number(&self, fraction: Fraction) -> Result<i64> {
        let Numbered { all, numbers, held } = &mut *self.fractions.borrow_mut();
        self.meter.charge(150)?;
        self.meter.grow(held, 130.0 * all.len() as f64)?;
        Ok(*numbers.entry((*fraction.numer() as i64, *fraction.denom() as i64)).or_insert_with(|| {
            all.push(fraction);
            all.len() as i64 - 1
        }))
    }

    /// What an outcome of the [`table`](Self::table) of these odds stands for.
    pub fn value(&self, odds: &Odds, outcome: i64) -> Fraction {
        if odds.is_whole() { whole(outcome) } else { self.fractions.borrow().all[outcome as usize] }
    }

    pub fn table(&self, odds: &Odds) -> Result<Distribution> {
        match odds {
            Odds::Sum(sum) => sum.table(self.meter),
            Odds::Whole(table) | Odds::Fractions(table) => Ok(table.clone()),
        }
    }

    /// The table with its values numbered as fractions, whole or not.
    pub fn numbered(&self, odds: &Odds) -> Result<Distribution> {
        let table = self.table(odds)?;
        if odds.is_whole() { table.mapped(|outcome| self.number(whole(outcome)), self.meter) } else { Ok(table) }
    }

    /// The odds for a table of numbered fractions.
    pub fn odds(&self, table: Distribution) -> Result<Odds> {
        let fraction = |number: i64| self.fractions.borrow().all[number as usize];
        if !table.outcomes().all(|number| fraction(number).is_integer()) {
            return Ok(Odds::Fractions(table));
        }
        Ok(Odds::Whole(table.mapped(|number| Ok(fraction(number).to_integer() as i64), self.meter)?))
    }

    pub fn certain(&self, value: Fraction) -> Result<Odds> {
        match value.is_integer() {
            true => Ok(Odds::constant(value.to_integer() as i64)),
            false => Ok(Odds::Fractions(Distribution::certain(self.number(value)?))),
        }
    }

    /// The table of a whole-numbered function of the value.
    pub fn whole(&self, odds: &Odds, change: impl Fn(Fraction) -> Result<i64>) -> Result<Distribution> {
        self.table(odds)?.mapped(|outcome| change(self.value(odds, outcome)), self.meter)
    }

    pub fn map(&self, odds: &Odds, change: impl Fn(Fraction) -> Result<Fraction>) -> Result<Odds> {
        self.odds(self.whole(odds, |value| self.number(change(value)?))?)
    }

    pub fn pairs(
        &self,
        a: &Odds,
        b: &Odds,
        mut join: impl FnMut(Fraction, Fraction) -> Result<Fraction>,
    ) -> Result<Odds> {
        let pair = |x, y| self.number(join(self.value(a, x), self.value(b, y))?);
        self.odds(self.table(a)?.combined(&self.table(b)?, pair, self.meter)?)
    }

    pub fn negate(&self, odds: &Odds) -> Result<Odds> {
        match odds.sum()? {
            Some(sum) => Ok(Odds::Sum(sum.negated(self.meter)?)),
            None => self.map(odds, |value| apply(Operator::Subtract, whole(0), value)),
        }
    }

    pub fn apply(&self, operator: Operator, a: Odds, b: &Odds) -> Result<Odds> {
        let (add, subtract) = (operator == Operator::Add, operator == Operator::Subtract);
        if let Some(other) = b.sum()?.filter(|_| (add || subtract) && a.is_whole()) {
            let sum = if let Odds::Sum(sum) = a { sum } else { Sum::of(&self.table(&a)?, 1)? };
            return Ok(Odds::Sum(sum.plus(&if add { other } else { other.negated(self.meter)? })?));
        }
        if (add || subtract)
            && let Some(scale) = self.common_denominator(&[&a, b])?
        {
            let sum =
                self.apply(operator, Odds::Whole(self.scaled(&a, scale)?), &Odds::Whole(self.scaled(b, scale)?))?;
            return self.unscaled(&sum, scale);
        }
        if let (Operator::Multiply, Some((a, b))) = (operator, a.sum()?.zip(b.sum()?))
            && let Some(product) = a.by_constant(&b, self.meter)?
        {
            return Ok(Odds::Sum(product));
        }
        if a.is_whole() && b.is_whole() && !matches!(operator, Operator::Divide | Operator::Power) {
            let slowly = |x, y| apply(operator, whole(x), whole(y)).map(|value| value.to_integer() as i64);
            let join = |x, y| apply_whole(operator, x, y).map_or_else(|| slowly(x, y), Ok);
            return Ok(Odds::Whole(self.table(&a)?.combined(&self.table(b)?, join, self.meter)?));
        }
        self.pairs(&a, b, |x, y| apply(operator, x, y))
    }

    /// A number that makes every value whole, if one is small enough to leave room for adding them.
    pub fn common_denominator(&self, all: &[&Odds]) -> Result<Option<i64>> {
        let (mut scale, mut largest) = (1i128, 1i128);
        for odds in all {
            let table = self.table(odds)?;
            table.listed(self.meter)?;
            for value in table.outcomes().map(|outcome| self.value(odds, outcome)) {
                scale *= (value * scale).denom();
                largest = largest.max(value.numer().abs() / value.denom() + 1);
                if scale.saturating_mul(largest) > 1 << 50 {
                    return Ok(None);
                }
            }
        }
        Ok(Some(scale as i64))
    }

    pub fn scaled(&self, odds: &Odds, scale: i64) -> Result<Distribution> {
        self.whole(odds, |value| i64::try_from((value * i128::from(scale)).to_integer()).map_err(|_| Error::overflow()))
    }

    pub fn unscaled(&self, odds: &Odds, scale: i64) -> Result<Odds> {
        self.map(odds, |value| Ok(value / i128::from(scale)))
    }

    /// The odds of `result`, given how `a` stands to `b`.
    pub fn compare(&self, a: &Odds, b: &Odds, result: impl Fn(std::cmp::Ordering) -> i64) -> Result<Distribution> {
        match a.sum()?.zip(b.sum()?) {
            Some((a, b)) => a.compare(&b, &result, self.meter),
            None => self.table(&self.pairs(a, b, |x, y| Ok(whole(result(x.cmp(&y)))))?),
        }
    }

    /// 1 where the value is not 0.
    pub fn truth(&self, odds: &Odds) -> Result<Distribution> {
        self.whole(odds, |value| Ok(i64::from(value != whole(0))))
    }

    /// Mixes the odds that each row of a table leads to.
    pub fn mix(&self, table: &Distribution, next: &[Odds]) -> Result<Odds> {
        if let [only] = next {
            return Ok(only.clone());
        }
        let (whole, mut next) = (next.iter().all(Odds::is_whole), next.iter());
        let part = |_| {
            next.next()
                .map_or(Ok(Distribution::empty()), |odds| if whole { self.table(odds) } else { self.numbered(odds) })
        };
        let mixed = table.mixed(part, self.meter)?;
        if whole { Ok(Odds::Whole(mixed)) } else { self.odds(mixed) }
    }
}
