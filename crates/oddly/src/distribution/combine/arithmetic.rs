//! Functions of one roll or of two independent ones.

use crate::distribution::{Distribution, Stored, Table, Tally};
use crate::error::{Error, Result};
use crate::meter::{Cost, Meter};
use crate::number::{Count, Weight, Wide, product, words_for};
use crate::options::{Options, Precision};

impl Distribution {
    /// The distribution of `change(outcome)`.
    pub fn map(&self, mut change: impl FnMut(i64) -> i64, options: &Options) -> Result<Distribution> {
        let meter = Meter::new(options);
        self.mapped(|outcome| Ok(change(outcome)), &meter)?.settled(&meter)
    }

    /// The distribution of `join(a, b)`, for a roll of this and an independent roll of `other`.
    /// If `join` gives `None`, as the checked arithmetic of `i64` does, the result is an error.
    ///
    /// ```
    /// use oddly::{Distribution, Options};
    ///
    /// let d6 = Distribution::die(6)?;
    /// assert_eq!(d6.combine(&d6, i64::checked_mul, &Options::new())?.exactly(12).to_string(), "1/9");
    /// # Ok::<(), oddly::Error>(())
    /// ```
    pub fn combine(
        &self,
        other: &Distribution,
        mut join: impl FnMut(i64, i64) -> Option<i64>,
        options: &Options,
    ) -> Result<Distribution> {
        let meter = Meter::new(options);
        let undefined = |a, b| Error::input("undefined", format!("{a} and {b} give no result that fits in 64 bits"));
        self.combined(other, |a, b| join(a, b).ok_or_else(|| undefined(a, b)), &meter)?.settled(&meter)
    }

    pub(crate) fn mapped(&self, mut change: impl FnMut(i64) -> Result<i64>, meter: &Meter) -> Result<Distribution> {
        self.filtered(|outcome| change(outcome).map(Some), meter)
    }

    /// The same, given that `change` gives something. The counts that remain are not scaled.
    pub(crate) fn filtered(
        &self,
        mut change: impl FnMut(i64) -> Result<Option<i64>>,
        meter: &Meter,
    ) -> Result<Distribution> {
        fn of<W: Stored>(
            die: &Distribution,
            change: &mut dyn FnMut(i64) -> Result<Option<i64>>,
            meter: &Meter,
        ) -> Result<Distribution> {
            let table = W::table(die, meter)?;
            let mut tally = Tally::new(&table.total);
            for (outcome, weight) in table.rows() {
                meter.charge(20 + 3 * weight.size())?;
                if let Some(outcome) = change(outcome)? {
                    tally.add(outcome, weight, meter)?;
                }
            }
            W::store(tally.into_table(meter)?.trimmed_if(table.trimmed), meter)
        }
        meter.miss_rows_if(self.is_trimmed());
        if self.is_exact() && self.fits_exactly(meter) {
            of::<Count>(self, &mut change, meter)
        } else {
            of::<Wide>(self, &mut change, meter)
        }
    }

    /// Whether there is room to work on big counts, which takes a few copies of them, or they are demanded anyway.
    fn fits_exactly(&self, meter: &Meter) -> bool {
        let bytes = |total: &Count| if total.size() > 2 { 4.0 * self.len() as f64 * total.row_bytes() } else { 0.0 };
        meter.precision == Precision::Exact || meter.has_room(self.total().map_or(0.0, bytes))
    }

    /// Whether a step that multiplies this many pairs of weights is done exactly.
    pub(crate) fn pairs_go_exact(&self, other: &Distribution, pairs: f64, meter: &Meter) -> Result<bool> {
        let bits = self.bits() + other.bits();
        let each = if bits < 128.0 { 30.0 } else { product::work(words_for(self.bits()), words_for(other.bits())) };
        // Floating point would be no faster on small counts, so only the size of the counts weighs.
        let exact = meter.goes_exact(
            [self, other].iter().all(|table| table.is_exact() && table.fits_exactly(meter)),
            Cost::new(pairs * (each - 30.0), 0.0).with_bits(bits),
        )?;
        meter.begin(pairs * if exact { each } else { 30.0 })?;
        Ok(exact)
    }

    pub(crate) fn combined(
        &self,
        other: &Distribution,
        mut join: impl FnMut(i64, i64) -> Result<i64>,
        meter: &Meter,
    ) -> Result<Distribution> {
        fn of<W: Stored>(
            a: &Distribution,
            b: &Distribution,
            join: &mut dyn FnMut(i64, i64) -> Result<i64>,
            meter: &Meter,
        ) -> Result<Distribution> {
            let (a, b) = (W::table(a, meter)?, W::table(b, meter)?);
            let (mut tally, work) = (Tally::new(&a.total.times(&b.total)), a.total.product_work(&b.total));
            for (x, x_ways) in a.rows() {
                for (y, y_ways) in b.rows() {
                    meter.charge(work)?;
                    tally.add(join(x, y)?, &x_ways.times(y_ways), meter)?;
                }
            }
            W::store(tally.into_table(meter)?.trimmed_if(a.trimmed || b.trimmed), meter)
        }
        meter.miss_rows_if(self.is_trimmed() || other.is_trimmed());
        match (self.only_outcome(), other.only_outcome()) {
            (_, Some(y)) => self.mapped(|x| join(x, y), meter),
            (Some(x), _) => other.mapped(|y| join(x, y), meter),
            _ if self.pairs_go_exact(other, self.len() as f64 * other.len() as f64, meter)? => {
                of::<Count>(self, other, &mut join, meter)
            }
            _ => of::<Wide>(self, other, &mut join, meter),
        }
    }

    pub(crate) fn compared(&self, other: &Distribution, meter: &Meter) -> Result<Distribution> {
        if let Some(y) = other.only_outcome() {
            return self.mapped(|x| Ok(x.cmp(&y) as i64), meter);
        }
        self.merged(other, true, |_, winner| winner, meter)
    }

    /// The higher or the lower of two independent rolls.
    pub(crate) fn extreme(&self, other: &Distribution, highest: bool, meter: &Meter) -> Result<Distribution> {
        self.merged(other, highest, |outcome, _| outcome, meter)
    }

    /// Walks both tables from one end, so that each row meets all that it beats at once. `result` is given
    /// the winning outcome, and 1, 0 or -1 for a win of this roll, a tie or a win of the other.
    fn merged(
        &self,
        other: &Distribution,
        rising: bool,
        result: fn(i64, i64) -> i64,
        meter: &Meter,
    ) -> Result<Distribution> {
        fn of<W: Stored>(
            tables: [&Table<W>; 2],
            rising: bool,
            result: fn(i64, i64) -> i64,
            meter: &Meter,
        ) -> Result<Distribution> {
            let mut tally = Tally::new(&tables[0].total.times(&tables[1].total));
            for (mine, theirs, sign) in [(tables[0], tables[1], 1), (tables[1], tables[0], -1)] {
                let row = |table: &Table<W>, nth: usize| if rising { nth } else { table.len() - 1 - nth };
                let (mut beaten, mut passed) = (W::of(0), 0);
                for i in (0..mine.len()).map(|nth| row(mine, nth)) {
                    meter.charge(20 + mine.total.product_work(&theirs.total))?;
                    while passed < theirs.len() {
                        let (j, outcome) = (row(theirs, passed), mine.outcomes[i]);
                        if theirs.outcomes[j] == outcome && sign == 1 {
                            tally.add(result(outcome, 0), &mine.weights[i].times(&theirs.weights[j]), meter)?;
                        }
                        if theirs.outcomes[j] == outcome || (theirs.outcomes[j] > outcome) == rising {
                            break;
                        }
                        beaten.add(&theirs.weights[j]);
                        passed += 1;
                    }
                    tally.add(result(mine.outcomes[i], sign), &mine.weights[i].times(&beaten), meter)?;
                }
            }
            W::store(tally.into_table(meter)?.trimmed_if(tables[0].trimmed || tables[1].trimmed), meter)
        }
        match self.pairs_go_exact(other, (self.len() + other.len()) as f64, meter)? {
            true => of([Count::table(self, meter)?, Count::table(other, meter)?], rising, result, meter),
            false => of([Wide::table(self, meter)?, Wide::table(other, meter)?], rising, result, meter),
        }
    }
}
