//! `legacy "..."`: the notation of AnyDice's first version, as far as it is known.
//!
//! ```text
//! sum     = product {("+" | "-") product}        product = unary {"*" unary}
//! unary   = "-" unary | "(" sum ")" | NUMBER | [NUMBER] "d" (NUMBER | "(" sum ")" | set) {suffix}
//! suffix  = ("h" | "l" | "m") [NUMBER] | test | "c" faces | "e" [NUMBER] faces        faces = "h" | "l" | test | set
//! ```

use std::sync::Arc;

use super::code::{Binary, Relation, Unary};
use super::context::Context;
use super::value::{Value, check_length};
use crate::distribution::Distribution;
use crate::error::{Error, Result};
use crate::limits::{self, MAX_NESTING};
use crate::number::Count;
use crate::pool::{Pool, weighted_ranks};
use crate::stack::deeper;

/// What each face scores.
type Score = Arc<dyn Fn(i64) -> i64 + Send + Sync>;

struct Legacy<'a, 'b> {
    context: &'a mut Context<'b>,
    rest: &'a str,
    depth: usize,
}

pub(super) fn evaluate(text: &str, context: &mut Context) -> Result<Value> {
    let text: String = text.chars().filter(|letter| !letter.is_whitespace()).collect();
    let mut legacy = Legacy { context, rest: &text, depth: 0 };
    let value = legacy.sum()?;
    if legacy.rest.is_empty() { Value::of_table(value.table(legacy.context.meter)?) } else { Err(legacy.unsupported()) }
}

impl Legacy<'_, '_> {
    fn unsupported(&self) -> Error {
        let rest: String = self.rest.chars().take(20).collect();
        let place = if rest.is_empty() { "at its end".into() } else { format!("from `{rest}` on") };
        let error = Error::input("unsupported", format!("oddly does not know this legacy notation, {place}"));
        error.with_hint("write it in today's language, as in [highest 3 of 4d6] for 4d6h3")
    }

    fn eat(&mut self, sign: &str) -> bool {
        self.rest.strip_prefix(sign).map(|rest| self.rest = rest).is_some()
    }

    fn require(&mut self, sign: &str) -> Result<()> {
        if self.eat(sign) { Ok(()) } else { Err(self.unsupported()) }
    }

    fn number(&mut self) -> Result<Option<i64>> {
        let (digits, rest) = self.rest.split_at(self.rest.bytes().take_while(u8::is_ascii_digit).count());
        self.rest = rest;
        (!digits.is_empty()).then(|| digits.parse().map_err(|_| Error::overflow())).transpose()
    }

    fn signed(&mut self) -> Result<i64> {
        let sign = if self.eat("-") { -1 } else { 1 };
        Ok(sign * self.number()?.ok_or_else(|| self.unsupported())?)
    }

    fn sum(&mut self) -> Result<Value> {
        let mut sum = self.product()?;
        while let Some((_, operator)) =
            [("+", Binary::Add), ("-", Binary::Subtract)].into_iter().find(|sign| self.eat(sign.0))
        {
            let next = self.product()?;
            sum = self.context.binary(operator, sum, next)?;
        }
        Ok(sum)
    }

    fn product(&mut self) -> Result<Value> {
        let mut product = self.unary()?;
        while self.eat("*") {
            let next = self.unary()?;
            product = self.context.binary(Binary::Multiply, product, next)?;
        }
        Ok(product)
    }

    fn unary(&mut self) -> Result<Value> {
        self.depth += 1;
        let value = if self.depth > MAX_NESTING {
            return Err(limits::too_deep());
        } else if self.eat("-") {
            let inner = deeper(|| self.unary())?;
            self.context.unary(Unary::Negate, inner)?
        } else if self.eat("(") {
            deeper(|| self.sum()).and_then(|inner| self.require(")").map(|()| inner))?
        } else {
            match (self.number()?, self.eat("d")) {
                (count, true) => self.roll(count.unwrap_or(1) as u64)?,
                (number, false) => Value::Number(number.ok_or_else(|| self.unsupported())?),
            }
        };
        self.depth -= 1;
        Ok(value)
    }

    /// After `{`: ranges of faces, each with its weight.
    fn set(&mut self) -> Result<Vec<(i64, i64, i64)>> {
        let mut ranges = Vec::new();
        while ranges.is_empty() || self.eat(",") {
            let first = self.signed()?;
            let last = if self.eat("..") { self.signed()? } else { first };
            ranges.push((first, last, if self.eat("=") { self.signed()? } else { 1 }));
        }
        self.require("}").map(|()| ranges)
    }

    fn die(&mut self) -> Result<Distribution> {
        let meter = self.context.meter;
        if self.eat("{") {
            let ranges = self.set()?;
            check_length(ranges.iter().map(|range| (range.1 as f64 - range.0 as f64).max(0.0)).sum())?;
            if ranges.iter().any(|range| range.2 < 0) {
                return Err(self.unsupported());
            }
            return Distribution::tallied(
                ranges
                    .into_iter()
                    .flat_map(|(first, last, ways)| (first..=last).map(move |face| (face, Count::from(ways as u64)))),
                meter,
            );
        }
        let sides = if self.rest.starts_with('(') { deeper(|| self.unary())? } else { Value::Number(self.signed()?) };
        self.context.die_of(&sides)?.table(meter)
    }

    fn test(&mut self) -> Result<Option<Score>> {
        let Some(relation) = ["<=", ">=", "<", ">", "="].into_iter().find(|sign| self.eat(sign)).and_then(Relation::of)
        else {
            return Ok(None);
        };
        let number = self.signed()?;
        Ok(Some(Arc::new(move |face| i64::from(relation.holds(face.cmp(&number))))))
    }

    fn faces(&mut self, die: &Distribution) -> Result<Score> {
        if let Some((_, end)) = [("h", die.highest()), ("l", die.lowest())].into_iter().find(|end| self.eat(end.0)) {
            if die.is_trimmed() {
                return Err(super::outcomes::too_rare());
            }
            return Ok(Arc::new(move |face| i64::from(Some(face) == end)));
        } else if self.eat("{") {
            let ranges = self.set()?;
            return Ok(Arc::new(move |face| {
                ranges.iter().rfind(|range| (range.0..=range.1).contains(&face)).map_or(0, |range| range.2)
            }));
        }
        self.test()?.ok_or_else(|| self.unsupported())
    }

    fn roll(&mut self, dice: u64) -> Result<Value> {
        let (meter, mut die) = (self.context.meter, self.die()?);
        if die.is_empty() {
            return Err(self.unsupported());
        }
        if self.eat("e") {
            let depth = self.number()?.map_or(self.context.settings.explode_depth, |depth| depth as u64);
            let explodes = self.faces(&die)?;
            die = Pool::new(1, &die)
                .compound(move |face| explodes(face) != 0, u32::try_from(depth).unwrap_or(u32::MAX))
                .sum(meter)?
                .table(meter)?;
        }
        // One suffix at most after that: the order of a keep and a count is not known.
        let mut runs = vec![(dice, 1)];
        if self.eat("c") {
            let score = self.faces(&die)?;
            die = die.mapped(|face| Ok(score(face)), meter)?;
        } else if let Some(passes) = self.test()? {
            die = die.mapped(|face| Ok(face * passes(face)), meter)?;
        } else if let Some(which) = ["h", "m", "l"].into_iter().position(|letter| self.eat(letter)) {
            let keep = self.number()?.map_or(1, |keep| keep as u64).min(dice);
            let skip = (dice - keep) * which as u64 / 2;
            runs = vec![(skip, 0), (keep, 1), (dice - keep - skip, 0)];
        }
        weighted_ranks(&vec![(die, dice)], &runs, meter).map(Value::of_sum)
    }
}
