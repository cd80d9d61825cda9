//! The text of a table's cells, to the digits asked for: a seven on `2d6` is `16.67%`, or `1/6 = 16.67%` with counts.

use oddly_core::error::Result;
use oddly_core::meter::Meter;
use oddly_core::number::{Chance, Count, Need};
use oddly_core::setting::Setting;

use crate::model::figure::{Figure, Moment};
use crate::model::labels::{condition, remarks};
use crate::model::table::Cell;
use crate::number::FIRST_SKIPPED_WHOLE;
use crate::unbounded::{bound_in_words, limit_text};
use crate::{Format, Layout, Number, Output};

const DEFAULT_DIGITS: usize = 2;
/// An `f64` has no more digits than this to show.
const FLOAT_DIGITS: usize = 15;
/// Larger counts, of over thirty digits, are shortened unless every row was asked for.
const LONG_COUNT_BITS: usize = 100;
const LONG_COUNT_BITS_ON_PAGE: usize = 200;
/// Reducing a fraction and printing it is this many times the work of printing its total.
pub(super) const FRACTION_WORK: usize = 4;

/// Writes the cells of one table.
#[derive(Clone, Copy)]
pub(in crate::model) struct Cells<'a> {
    pub layout: &'a Layout,
    pub meter: &'a Meter,
}

impl Cells<'_> {
    pub fn digits(self) -> usize {
        self.layout.digits.unwrap_or(DEFAULT_DIGITS)
    }

    /// What must be known of a chance that may be shown with its fraction.
    pub fn need(self) -> Need {
        self.layout.need(if self.layout.format == Format::Csv { Need::NEAREST } else { Need::percent(self.digits()) })
    }

    pub fn percent(self, chance: &Chance) -> Cell {
        let text = match chance.interval() {
            Some(interval) => interval.text(chance.to_f64(), true, self.layout.digits),
            None => bound_in_words(chance, chance.percent_or(self.layout.tiny_as, self.digits())),
        };
        Cell { text, share: Some(chance.to_f64()), number: None }
    }

    pub fn moment(self, moment: Moment) -> String {
        let digits = self.layout.digits.unwrap_or(DEFAULT_DIGITS.max(moment.fewest_places));
        if let (Ok(value), Some(interval)) = (moment.value, moment.interval) {
            return interval.text(value, moment.is_percent, self.layout.digits);
        }
        match moment.value {
            Ok(value) if moment.is_percent => Cells::decimal_to(100.0 * value, digits) + "%",
            Ok(value) => Cells::decimal_to(value, digits),
            Err(missing) => missing.into(),
        }
    }

    /// As in `mean 3.50`, or `no finite mean`.
    pub fn named_moment(self, name: &str, moment: Moment) -> String {
        moment.value.map_or_else(String::from, |_| format!("{name} {}", self.moment(moment)))
    }

    /// As in `mean 3.50 · deviation 1.71`.
    pub fn moments(self, output: &Output) -> Option<String> {
        let [mean, deviation] = output.mean_and_deviation()?;
        Some(format!("{} · {}", self.named_moment("mean", mean), self.named_moment("deviation", deviation)))
    }

    /// An outcome, or `no limit`.
    pub fn limit(self, limit: Option<&Number>, is_percent: bool) -> String {
        limit_text(limit, self.layout.spelling().or_percent(is_percent))
    }

    pub fn decimal_to(number: f64, digits: usize) -> String {
        if number.abs() >= FIRST_SKIPPED_WHOLE {
            return format!("{number:.0$e}", FLOAT_DIGITS - 1);
        }
        let size = format!("{:.1$}", number.abs(), digits.min(FLOAT_DIGITS));
        let reads_as_zero = size.bytes().all(|digit| matches!(digit, b'0' | b'.'));
        if number < 0.0 && !reads_as_zero { format!("-{size}") } else { size }
    }

    /// A footnote, with the setting that shows more. A table for a document leaves that out, as its readers have none.
    pub fn advised(self, remark: &str, setting: Setting, effect: &str) -> String {
        match self.layout.format {
            Format::Markdown | Format::Html => remark.into(),
            _ => format!("{remark}; {setting} {effect}"),
        }
    }

    /// The same for a table that leaves rows out.
    pub fn folded(self, remark: &str) -> String {
        self.advised(remark, Setting::EveryRow, "shows every row")
    }

    pub fn is_long(self, total: &Count) -> bool {
        !self.layout.all
            && total.bits() > if self.layout.is_for_page { LONG_COUNT_BITS_ON_PAGE } else { LONG_COUNT_BITS }
    }

    pub fn count(self, count: &Count) -> Result<String> {
        self.meter.charge(count.printing_work())?;
        let text = count.to_string();
        Ok(match self.is_long(count) {
            true => format!("{}…{} ({} digits)", &text[..8], &text[text.len() - 4..], text.len()),
            false => text,
        })
    }

    /// A percentage, after the fraction if that was asked for.
    pub fn chance(self, chance: Option<Chance>) -> Result<Cell> {
        let Some(chance) = chance else { return Ok(Cell::default()) };
        let chance = chance.settled(self.need(), self.meter)?;
        let cell = self.percent(&chance);
        let Some((_, total)) = chance.fraction().filter(|_| self.layout.counts) else { return Ok(cell) };
        self.meter.charge(FRACTION_WORK * total.printing_work())?;
        Ok(Cell { text: format!("{chance} = {}", cell.text), ..cell })
    }

    /// The same for a chance from the table of an output, which may be simulated.
    pub fn seen_in(self, output: &Output, chance: Option<Chance>) -> Result<Cell> {
        self.chance(chance.map(|chance| output.as_seen(chance)))
    }

    pub fn figure(self, figure: Option<Figure>) -> Result<Cell> {
        let Some(figure) = figure else { return Ok(Cell::default()) };
        let is_for_file = self.layout.format == Format::Csv && !self.layout.counts && figure.interval().is_none();
        let number = if is_for_file { figure.value(Need::NEAREST, self.meter)? } else { None };
        let cell = match figure {
            Figure::Mean(mean) => self.moment(mean).into(),
            Figure::Chance(chance) => self.chance(Some(chance))?,
            Figure::Total(total) => self.limit(total.as_ref(), false).into(),
            Figure::Amount(amount) => amount.text(self.layout).into(),
        };
        Ok(Cell { number, ..cell })
    }

    /// The number of ways in all, if counts were asked for.
    pub fn total(self, output: &Output) -> Option<&Count> {
        self.layout.counts.then(|| output.table.total()).flatten()
    }

    /// An output's mean, deviation and ends, if it has them.
    pub fn statistics(self, output: &Output) -> Option<String> {
        let ends =
            match output.statistics.as_ref()?.limits().map(|limit| limit.map(|_| self.limit(limit, output.is_percent)))
            {
                [Some(lowest), Some(highest)] => format!("from {lowest} to {highest}"),
                [Some(lowest), None] => format!("from {lowest} up, with no limit"),
                [None, Some(highest)] => format!("from {highest} down, with no limit"),
                [None, None] => "no limit up or down".into(),
            };
        Some(format!("{} · {}{ends}", self.moments(output)?, if output.simulation.is_some() { "seen " } else { "" }))
    }

    /// The line under the title of one output.
    pub fn subtitle(self, output: &Output) -> Result<String> {
        let mut parts = Vec::from_iter(self.statistics(output));
        if let Some(total) = self.total(output).filter(|_| !output.table.is_empty()) {
            parts.push(format!("{} ways", self.count(total)?));
        }
        parts.push(remarks(std::slice::from_ref(output)));
        Ok(parts.join(" · "))
    }

    /// The footnote for one output that ends in `given`.
    pub fn condition(self, output: &Output) -> Result<Option<String>> {
        let Some(given) = &output.given else { return Ok(None) };
        Ok(Some(condition(&self.chance(Some(given.clone()))?.text)))
    }
}
