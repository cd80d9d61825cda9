//! The ways to each score, for one state of the sweep.

use std::ops::Range;

use crate::distribution::{Table, Tally, outcome_at};
use crate::error::Result;
use crate::meter::{Held, Meter};
use crate::number::{Count, Grid, Weight, Word};

pub(super) trait Strip<W>: Sized {
    /// For about `rows` scores within `bounds`, and ways up to `total`.
    fn new(bounds: (i64, i64), rows: f64, total: &W, meter: &Meter) -> Result<Self>;
    /// One way to score 0.
    fn start(&mut self, meter: &Meter) -> Result<()>;
    /// Adds the ways of `from`, times `factor`, with `gain` more score.
    fn pour(&mut self, from: &Self, gain: i64, factor: &W, meter: &Meter) -> Result<()>;
    fn into_table(self, meter: &Meter) -> Result<Table<W>>;
}

impl<W: Weight> Strip<W> for Tally<W> {
    fn new((lowest, highest): (i64, i64), rows: f64, total: &W, meter: &Meter) -> Result<Self> {
        Tally::within(lowest, highest, rows, total, meter)
    }

    fn start(&mut self, meter: &Meter) -> Result<()> {
        self.add(0, &W::of(1), meter)
    }

    fn pour(&mut self, from: &Self, gain: i64, factor: &W, meter: &Meter) -> Result<()> {
        meter.charge(from.places())?;
        for (score, ways) in from.rows() {
            meter.charge(ways.product_work(factor))?;
            self.add(score + gain, &ways.times(factor), meter)?;
        }
        Ok(())
    }

    fn into_table(self, meter: &Meter) -> Result<Table<W>> {
        Tally::into_table(self, meter)
    }
}

/// Exact counts for scores with few gaps, where pouring is one long pass over the words.
pub(super) struct Flat {
    lowest: i64,
    grid: Grid,
    /// The rows that have been poured into.
    live: Range<usize>,
    _held: Held,
}

impl Strip<Count> for Flat {
    fn new((lowest, highest): (i64, i64), _: f64, total: &Count, meter: &Meter) -> Result<Flat> {
        let (rows, width) = (highest.abs_diff(lowest) as usize + 1, total.words().len());
        let _held = meter.reserve(rows as f64 * (width * size_of::<Word>()) as f64)?;
        Ok(Flat { lowest, grid: Grid::zeros(rows, width), live: Range { start: rows, end: 0 }, _held })
    }

    fn start(&mut self, _: &Meter) -> Result<()> {
        (self.grid.row_mut(0)[0], self.live) = (1, 0..1);
        Ok(())
    }

    fn pour(&mut self, from: &Flat, gain: i64, factor: &Count, meter: &Meter) -> Result<()> {
        let start = (outcome_at(from.lowest, 1, from.live.start) + gain).abs_diff(self.lowest) as usize;
        self.live = self.live.start.min(start)..self.live.end.max(start + from.live.len());
        self.grid.add_scaled(start, from.grid.stretch(from.live.clone()), factor.words(), meter)
    }

    fn into_table(self, meter: &Meter) -> Result<Table<Count>> {
        let rows = self.grid.counts().enumerate().map(|(row, ways)| (outcome_at(self.lowest, 1, row), ways));
        Table::from_many(rows, meter)
    }
}
