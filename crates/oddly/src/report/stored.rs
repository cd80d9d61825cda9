//! An output as bytes, to be kept or sent to another process.
//!
//! The first byte is the format's version. Version 2 adds to version 1 the tables that are stored as their dice.
//! Numbers take eight bytes, least significant first; a list or a text
//! follows its length, and whatever may be absent is a list of none or one.

use std::sync::Arc;

use super::output::{Explosion, Meaning, Output, Sweep};
use crate::distribution::{Alike, Distribution, FarTails, Moments, Spacing, Stored, Table};
use crate::error::{Error, Result};
use crate::meter::Meter;
use crate::number::{Count, Weight, Wide};
use crate::options::{Options, Precision};
use crate::sum::Sum;

const VERSION: u8 = 2;

/// The forms of a table.
const FLOATS: u64 = 0;
const COUNTS: u64 = 1;
const FAIR_DIE: u64 = 2;
const SUM: u64 = 3;

struct Writer(Vec<u8>);

impl Writer {
    fn number(&mut self, number: u64) {
        self.0.extend(number.to_le_bytes());
    }

    fn bytes(&mut self, bytes: impl AsRef<[u8]>) {
        self.number(bytes.as_ref().len() as u64);
        self.0.extend(bytes.as_ref());
    }

    fn wide(&mut self, number: Wide) {
        let (digits, power) = if number.is_zero() { (0.0, 0) } else { number.parts() };
        self.number(digits.to_bits());
        self.number(power as u64);
    }

    fn list<T>(&mut self, items: impl ExactSizeIterator<Item = T>, write: impl Fn(&mut Writer, T)) {
        self.number(items.len() as u64);
        items.for_each(|item| write(self, item));
    }

    fn table(&mut self, table: &Distribution) {
        if let Some(formula) = table.formula() {
            let Spacing { lowest, step, places } = formula.spacing();
            if formula.is_one_fair_die() && table.is_exact() {
                return [FAIR_DIE, lowest as u64, step, places].into_iter().for_each(|number| self.number(number));
            } else if let Some(dice) = formula.dice() {
                [SUM, lowest as u64, u64::from(table.is_exact())].into_iter().for_each(|number| self.number(number));
                return self.dice(&dice);
            }
        }
        self.number(if table.is_exact() { COUNTS } else { FLOATS });
        self.list(table.outcomes(), |out, outcome| out.number(outcome as u64));
        if let Some(counts) = table.counts() {
            return counts.for_each(|count| self.bytes(count.to_le_bytes()));
        }
        let weights = Wide::table(table, &Meter::unlimited()).map_or(&[][..], |floats| &floats.weights);
        weights.iter().for_each(|weight| self.wide(*weight));
        self.number(u64::from(table.is_trimmed()));
        self.list(table.moments(&Meter::unlimited()).ok().flatten().iter(), |out, moments| {
            out.number(moments.mean.to_bits());
            out.wide(moments.variance);
        });
        self.dice(&table.far_tails().map(FarTails::dice).unwrap_or_default());
    }

    fn dice(&mut self, dice: &[Alike]) {
        self.list(dice.iter(), |out, Alike { die, dice }| {
            out.table(die);
            out.number(*dice);
        });
    }
}

struct Reader<'a>(&'a [u8]);

impl<'a> Reader<'a> {
    fn number(&mut self) -> Option<u64> {
        self.0.split_off(..8)?.try_into().ok().map(u64::from_le_bytes)
    }

    fn float(&mut self) -> Option<f64> {
        self.number().map(f64::from_bits).filter(|number| number.is_finite())
    }

    fn bytes(&mut self) -> Option<&'a [u8]> {
        let length = usize::try_from(self.number()?).ok()?;
        self.0.split_off(..length)
    }

    fn text(&mut self) -> Option<String> {
        str::from_utf8(self.bytes()?).ok().map(String::from)
    }

    fn wide(&mut self) -> Option<Wide> {
        Some(Wide::scaled(self.float()?, self.number()? as i64))
    }

    fn list<T>(&mut self, read: impl Fn(&mut Self) -> Option<T>) -> Option<Vec<T>> {
        (0..self.number()?).map(|_| read(self)).collect()
    }

    fn rows<W: Weight>(&mut self, weight: impl Fn(&mut Self) -> Option<W>) -> Option<Table<W>> {
        let outcomes = self.list(|from| Some(from.number()? as i64)).filter(|all| all.is_sorted_by(|a, b| a < b))?;
        let rows = outcomes.into_iter().map(|outcome| Some((outcome, weight(self).filter(|ways| !ways.is_zero())?)));
        Some(Table::from_rows(rows.collect::<Option<Vec<_>>>()?.into_iter()))
    }

    /// The dice of a sum have no dice of their own, which bounds the recursion.
    fn dice(&mut self, is_die: bool) -> Option<Vec<Alike>> {
        let alike = |from: &mut Self| {
            Some(Alike { die: from.table(true).filter(|die| !die.is_empty())?, dice: from.number()? })
        };
        self.list(|from| if is_die { None } else { alike(from) })
    }

    fn table(&mut self, is_die: bool) -> Option<Distribution> {
        let meter = Meter::unlimited();
        match self.number()? {
            FLOATS => self.floats(is_die),
            COUNTS => Count::store(self.rows(|from| from.bytes().map(Count::from_le_bytes))?, &meter).ok(),
            FAIR_DIE => {
                let faces = Spacing { lowest: self.number()? as i64, step: self.number()?, places: self.number()? };
                let span = faces.step.checked_mul(faces.places.checked_sub(1)?).filter(|span| *span > 0)?;
                faces.lowest.checked_add_unsigned(span).map(|_| Distribution::evenly(faces))
            }
            SUM => {
                let lowest = self.number()? as i64;
                let precision = if self.number()? == 1 { Precision::Exact } else { Precision::Float };
                let sum = Sum::from_lowest(lowest, &self.dice(is_die)?).ok()?;
                let meter = Meter::new(&Options::new().precision(precision));
                sum.restored(&meter).ok()?
            }
            _ => None,
        }
    }

    fn floats(&mut self, is_die: bool) -> Option<Distribution> {
        let rows = self.rows(Reader::wide).filter(|rows| rows.len() == 0 || rows.total.log2().abs() < 1e-3)?;
        // The weights were scaled once already, and doing so again could change their last digits.
        let rows = Table { total: Wide::ONE, trimmed: self.number()? == 1, ..rows };
        let moments = self.list(|from| Some(Moments { mean: from.float()?, variance: from.wide()? }))?.pop();
        let dice = self.dice(is_die)?;
        let tails = match dice.is_empty() {
            true => None,
            false => Some(Arc::new(Sum::from_lowest(*rows.outcomes.first()?, &dice).ok()?) as Arc<dyn FarTails>),
        };
        let table = Distribution::from_floats(rows, tails, &Meter::unlimited()).ok()?;
        Some(moments.into_iter().fold(table, Distribution::with_moments))
    }

    fn output(&mut self) -> Option<Output> {
        let (label, table) = (self.text()?, self.table(false)?);
        let (meaning, outcomes) = match (self.number()?, self.list(Reader::text)?) {
            (0, _) => (Meaning::Number, i64::MIN..=i64::MAX),
            (1, _) => (Meaning::YesNo, 0..=1),
            (_, names) => (Meaning::Names(names.clone()), 0..=names.len() as i64 - 1),
        };
        table.lowest().into_iter().chain(table.highest()).all(|outcome| outcomes.contains(&outcome)).then_some(())?;
        let mut output = Output::of_table(label, table, meaning, &[], &Meter::unlimited()).ok()?;
        let setting = |from: &mut Self| Some((from.text()?, from.number()? as i64));
        let explosion = |from: &mut Self| {
            Some(Explosion { depth: from.number()?.try_into().ok()?, cut_short: from.float()?, is_bound: false })
        };
        output.spelled = self.list(Reader::text)?.pop();
        output.sweep = self.list(|from| Some(Sweep { roll: from.text()?, values: from.list(setting)? }))?.pop();
        output.explosion = self.list(explosion)?.pop();
        self.0.is_empty().then_some(output)
    }
}

impl Output {
    /// The output in a form that [`from_bytes`](Self::from_bytes) reads back whole, in this release and every
    /// later one. There is none if questions were asked in place of the table.
    ///
    /// ```
    /// let report = oddly::evaluate(&["4d6kh3"], &oddly::Options::new())?;
    /// let again = oddly::Output::from_bytes(&report.outputs()[0].to_bytes().unwrap())?;
    /// assert_eq!(again.distribution(), report.outputs()[0].distribution());
    /// # Ok::<(), oddly::Error>(())
    /// ```
    pub fn to_bytes(&self) -> Option<Vec<u8>> {
        let mut out = Writer(vec![VERSION]);
        out.bytes(&self.label);
        out.table(self.distribution()?);
        out.number(match self.meaning {
            Meaning::Number => 0,
            Meaning::YesNo => 1,
            Meaning::Names(_) => 2,
            Meaning::Records(_) => return None,
        });
        out.list(self.names().unwrap_or_default().iter(), Writer::bytes);
        out.list(self.spelled.iter(), Writer::bytes);
        out.list(self.sweep.iter(), |out, sweep| {
            out.bytes(&sweep.roll);
            out.list(sweep.values.iter(), |out, (name, value)| {
                out.bytes(name);
                out.number(*value as u64);
            });
        });
        out.list(self.explosion.iter(), |out, explosion| {
            out.number(explosion.depth.into());
            out.number(explosion.cut_short.to_bits());
        });
        Some(out.0)
    }

    /// The output that [`to_bytes`](Self::to_bytes) stored.
    pub fn from_bytes(bytes: &[u8]) -> Result<Output> {
        let damaged = || Error::call("damaged", "this stored result is damaged").with_hint("compute it again");
        match bytes {
            [1..=VERSION, rest @ ..] => Reader(rest).output().ok_or_else(damaged),
            [version @ (1..), ..] => {
                let message = format!("this result is stored in format {version}, which is from a later oddly");
                Err(Error::call("later-format", message).with_hint("upgrade oddly"))
            }
            _ => Err(damaged()),
        }
    }
}
