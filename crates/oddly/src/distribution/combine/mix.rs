//! Mixtures: one roll decides which other roll is made.

use rustc_hash::FxHashMap;

use crate::distribution::{Distribution, Listed, Stored, Table, Tally};
use crate::error::{Error, Result};
use crate::meter::{Cost, Held, Meter};
use crate::number::{Count, Ways, Weight, Wide, product, words_for};
use crate::options::Options;
use crate::setting::Setting;

/// Waiting parts are folded into one when they hold this many bytes, or an eighth of the memory limit.
const WAITING_BYTES: f64 = 32e6;

/// Small outcomes with small weights, the usual results of a function, are added up in machine words.
const WORDS_BELOW: i64 = 16;
const WORDS_ABOVE: i64 = 48;

/// A table whose outcomes are moved by `shift`, and whose share of the mixture is `ways / over`.
struct Part {
    table: Distribution,
    shift: i64,
    ways: Ways,
    over: Ways,
}

/// Collects weighted outcomes and tables. The weights need not total anything in particular.
pub(crate) struct Mixer {
    words: [u128; (WORDS_BELOW + WORDS_ABOVE) as usize],
    counts: Tally<Count>,
    floats: Tally<Wide>,
    parts: Vec<Part>,
    /// What the parts weigh beyond the first, which may be a fold of earlier ones.
    waiting: f64,
    held: Held,
    /// What the weights would come to if no case were left out.
    whole: Wide,
    pub trimmed: bool,
}

impl Mixer {
    /// For weights no larger than `total`.
    pub fn new(total: &Ways) -> Mixer {
        let counts = if let Ways::Exact(total) = total { Tally::new(total) } else { Tally::new(&Count::ONE) };
        Mixer {
            words: [0; (WORDS_BELOW + WORDS_ABOVE) as usize],
            counts,
            floats: Tally::new(&Wide::ONE),
            parts: Vec::new(),
            waiting: 0.0,
            held: Held::default(),
            whole: total.wide(),
            trimmed: false,
        }
    }

    #[inline]
    pub fn add_outcome(&mut self, outcome: i64, ways: &Ways, meter: &Meter) -> Result<()> {
        match ways {
            Ways::Word(word) if (-WORDS_BELOW..WORDS_ABOVE).contains(&outcome) => {
                self.words[(outcome + WORDS_BELOW) as usize] += u128::from(*word);
                Ok(())
            }
            Ways::Word(word) => self.counts.add(outcome, &Count::from(*word), meter),
            Ways::Exact(count) => self.counts.add(outcome, count, meter),
            Ways::Float(weight) => self.floats.add(outcome, weight, meter),
        }
    }

    /// Adds a table with its outcomes moved by `shift`, which must keep them within 64 bits. An empty one is left out.
    pub fn add(&mut self, table: &Distribution, shift: i64, ways: Ways, meter: &Meter) -> Result<()> {
        match table.only_outcome() {
            Some(outcome) if table.is_exact() => self.add_outcome(outcome + shift, &ways, meter),
            _ => self.push(Part { table: table.clone(), shift, ways, over: Ways::ONE }, meter),
        }
    }

    /// Adds a table that is as likely as a row of another.
    fn add_row(&mut self, table: &Distribution, of: &Listed, row: usize, meter: &Meter) -> Result<()> {
        meter.charge(200)?;
        self.add(table, 0, of.row_ways(row), meter)
    }

    /// Adds all that another mixer holds.
    pub fn absorb(&mut self, other: Mixer, meter: &Meter) -> Result<()> {
        self.trimmed |= other.trimmed;
        self.words.iter_mut().zip(other.words).for_each(|(sum, more)| *sum += more);
        other.counts.rows().try_for_each(|(outcome, count)| self.counts.add(outcome, count, meter))?;
        other.floats.rows().try_for_each(|(outcome, weight)| self.floats.add(outcome, weight, meter))?;
        other.parts.into_iter().try_for_each(|part| self.push(part, meter))
    }

    fn push(&mut self, part: Part, meter: &Meter) -> Result<()> {
        if part.table.is_empty() {
            return Ok(());
        }
        let share_bytes = (part.ways.wide().log2().max(0.0) + part.over.wide().log2().max(0.0)) / 8.0;
        let share_bytes =
            2.0 * size_of::<Part>() as f64 + if matches!(part.ways, Ways::Exact(_)) { share_bytes } else { 0.0 };
        self.waiting += 400.0 + share_bytes + part.table.len() as f64 * (32.0 + part.table.bits() / 8.0);
        self.parts.push(part);
        meter.charge(100)?;
        meter.grow(&mut self.held, self.parts.len() as f64 * share_bytes)?;
        let folded = self.parts[0].table.len() as f64 * (32.0 + self.parts[0].table.bits() / 8.0);
        if self.waiting > WAITING_BYTES.min(meter.max_memory() as f64 / 8.0).max(folded) && self.parts.len() > 1 {
            self.parts = vec![fold(&self.parts, false, false, meter)?];
            self.waiting = 0.0;
        }
        Ok(())
    }

    /// The mixture, scaled to total 1; empty if nothing was added.
    pub fn finish(mut self, meter: &Meter) -> Result<Distribution> {
        for (outcome, sum) in (-WORDS_BELOW..).zip(self.words).filter(|row| row.1 > 0) {
            self.counts.add(outcome, &Count::from_u128(sum), meter)?;
        }
        let (counts, floats) = (self.counts.into_table(meter)?, self.floats.into_table(meter)?);
        if self.trimmed {
            let parts: Wide = self.parts.iter().map(|part| part.ways.wide() / part.over.wide()).sum();
            check_condition((parts + counts.total.wide() + floats.total) / self.whole)?;
        }
        match &self.parts[..] {
            [] if floats.len() == 0 && !self.trimmed => return Count::store(counts.reduced(meter)?, meter),
            [part] if part.shift == 0 && counts.len() + floats.len() == 0 && !self.trimmed => {
                return Ok(part.table.clone());
            }
            _ => {}
        }
        if counts.len() > 0 {
            let ways = Ways::Exact(counts.total.clone());
            self.parts.push(Part { table: Count::store(counts, meter)?, shift: 0, ways, over: Ways::ONE });
        }
        if floats.len() > 0 {
            let ways = Ways::Float(floats.total);
            self.parts.push(Part { table: Wide::store(floats, meter)?, shift: 0, ways, over: Ways::ONE });
        }
        if self.parts.is_empty() {
            Ok(Distribution::empty())
        } else {
            Ok(fold(&self.parts, true, self.trimmed, meter)?.table)
        }
    }
}

/// A trimmed table is about to be scaled up from this share of its weight. Far out, that would make the few rows
/// that were kept stand for all those that were not.
pub(crate) fn check_condition(share: Wide) -> Result<()> {
    if share >= Wide::TRUSTED * Wide::new(1e15) {
        return Ok(());
    }
    let error =
        Error::limit("precision-limit", "this keeps only totals that are too rare for floating point to follow");
    Err(error.with_hint(format!("try {}, or fewer dice", Setting::Exact)))
}

/// One part that weighs as much as these together.
fn fold(parts: &[Part], last: bool, trimmed: bool, meter: &Meter) -> Result<Part> {
    let trimmed = trimmed || parts.iter().any(|part| part.table.is_trimmed());
    if let Some((factors, common)) = exact_factors(parts, trimmed, meter)? {
        let table = tally(parts, &factors, meter)?;
        let ways = Ways::Exact(table.total.clone());
        let table = Count::store(if last { table.reduced(meter)? } else { table }, meter)?;
        return Ok(Part { table, shift: 0, ways, over: Ways::Exact(common) });
    }
    let factors: Vec<Wide> = parts.iter().map(|part| part.ways.wide() / part.over.wide()).collect();
    let table = tally(parts, &factors, meter)?.trimmed_if(trimmed);
    let ways = Ways::Float(table.total);
    Ok(Part { table: Wide::store(table, meter)?, shift: 0, ways, over: Ways::ONE })
}

/// What each part's counts are multiplied by to bring them over one denominator, and that denominator;
/// or `None` if the mixture is to be in floating point.
fn exact_factors(parts: &[Part], trimmed: bool, meter: &Meter) -> Result<Option<(Vec<Count>, Count)>> {
    let mut shares = Vec::with_capacity(parts.len());
    for part in parts {
        let (Some(ways), Some(over), Some(total), false) =
            (part.ways.count(), part.over.count(), part.table.total(), trimmed)
        else {
            return Ok(None);
        };
        meter.charge(over.product_work(total))?;
        shares.push((ways, over.times(total)));
    }
    let (mut common, mut scales) = (Count::ONE, FxHashMap::default());
    for (_, over) in &shares {
        if scales.insert(over, Count::ZERO).is_none() {
            let work = 100 + 4 * common.size() * over.size();
            meter.charge(work)?;
            common = common.times(&over.over(&common.gcd(over)));
            if !meter.goes_exact(true, Cost::new(work as f64, 0.0).with_bits(common.bits() as f64))? {
                return Ok(None);
            }
        }
    }
    let bits = common.bits() as f64 + shares.iter().map(|share| share.0.bits()).max().unwrap_or(0) as f64;
    let each = |table: &Distribution| {
        30.0 + (product::work(words_for(table.bits()), words_for(bits - table.bits())) - 100.0) * 2.0
    };
    let work: f64 = parts.iter().map(|part| part.table.len() as f64 * each(&part.table)).sum();
    if !meter.goes_exact(true, Cost::new(work + 6.0 * words_for(bits).powi(2), 0.0).with_bits(bits))? {
        return Ok(None);
    }
    for (over, scale) in &mut scales {
        meter.charge(common.product_work(over))?;
        *scale = common.over(over);
    }
    Ok(Some((shares.iter().map(|(ways, over)| ways.times(&scales[over])).collect(), common)))
}

fn tally<W: Stored>(parts: &[Part], factors: &[W], meter: &Meter) -> Result<Table<W>> {
    let lowest = parts.iter().filter_map(|part| Some(part.table.lowest()? + part.shift)).min().unwrap_or(0);
    let highest = parts.iter().filter_map(|part| Some(part.table.highest()? + part.shift)).max().unwrap_or(0);
    let tables = parts.iter().map(|part| W::table(&part.table, meter)).collect::<Result<Vec<_>>>()?;
    let mut total = W::of(0);
    tables.iter().zip(factors).for_each(|(table, factor)| total.add(&table.total.times(factor)));
    let mut tally = Tally::within(lowest, highest, tables.iter().map(|table| table.len() as f64).sum(), &total, meter)?;
    for ((part, table), factor) in parts.iter().zip(tables).zip(factors) {
        let work = table.total.product_work(factor);
        for (outcome, weight) in table.rows() {
            meter.charge(work)?;
            tally.add(outcome + part.shift, &weight.times(factor), meter)?;
        }
    }
    tally.into_table(meter)
}

impl Distribution {
    /// Rolls this, and then the roll that `next` gives for the outcome. An outcome for which it gives
    /// an empty distribution is left out, and the rest are scaled up.
    ///
    /// ```
    /// use oddly::{Distribution, Options};
    ///
    /// let (d8, miss) = (Distribution::die(8)?, Distribution::certain(0));
    /// let hit = |roll| Ok::<_, oddly::Error>(if roll >= 11 { d8.clone() } else { miss.clone() });
    /// assert_eq!(Distribution::die(20)?.mix(hit, &Options::new())?.mean(), Some(2.25));
    /// # Ok::<(), oddly::Error>(())
    /// ```
    pub fn mix<E: From<Error>>(
        &self,
        next: impl FnMut(i64) -> std::result::Result<Distribution, E>,
        options: &Options,
    ) -> std::result::Result<Distribution, E> {
        let meter = Meter::new(options);
        Ok(self.mixed(next, &meter)?.settled(&meter)?)
    }

    pub(crate) fn mixed<E: From<Error>>(
        &self,
        mut next: impl FnMut(i64) -> std::result::Result<Distribution, E>,
        meter: &Meter,
    ) -> std::result::Result<Distribution, E> {
        if let Some(outcome) = self.only_outcome() {
            return next(outcome);
        }
        let mut mixer = Mixer::new(&self.all_ways());
        mixer.trimmed = self.is_trimmed();
        let listed = self.listed(meter)?;
        for row in 0..listed.len() {
            mixer.add_row(&next(listed.outcome(row))?, listed, row, meter)?;
        }
        Ok(mixer.finish(meter)?)
    }
}
