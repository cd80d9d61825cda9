//! The working form of a distribution, and the tally that builds one.

use std::ops::Range;

use rustc_hash::FxHashMap;

use crate::error::Result;
use crate::meter::{Held, Meter};
use crate::number::{Weight, Wide, gcd};

/// Outcomes in ascending order, each with a weight above zero.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Table<W> {
    pub outcomes: Vec<i64>,
    pub weights: Vec<W>,
    pub total: W,
    /// Negligible rows were left out, here or in a table that this one came from,
    /// so probabilities below [`Wide::TRUSTED`] are not to be believed.
    pub trimmed: bool,
}

impl<W: Weight> Table<W> {
    pub fn certain(outcome: i64) -> Self {
        Table { outcomes: vec![outcome], weights: vec![W::of(1)], total: W::of(1), trimmed: false }
    }

    /// From rows in ascending order. Those without weight are left out.
    pub fn from_rows(rows: impl Iterator<Item = (i64, W)>) -> Self {
        let room = rows.size_hint().1.unwrap_or(0);
        let (mut outcomes, mut weights) = (Vec::with_capacity(room), Vec::with_capacity(room));
        for (outcome, weight) in rows.filter(|(_, weight)| !weight.is_zero()) {
            outcomes.push(outcome);
            weights.push(weight);
        }
        outcomes.shrink_to_fit();
        weights.shrink_to_fit();
        Table { total: total(&weights), outcomes, weights, trimmed: false }
    }

    /// Takes out the common factor of exact counts.
    pub fn reduced(mut self, meter: &Meter) -> Result<Self> {
        let mut common = self.total.clone();
        for weight in &self.weights {
            if !W::EXACT || common == W::of(1) {
                return Ok(self);
            }
            meter.charge(40 + 6 * common.size() * weight.size())?;
            common = common.common_factor(weight);
        }
        if W::EXACT && !common.is_zero() {
            for weight in self.weights.iter_mut().chain([&mut self.total]) {
                meter.charge(weight.product_work(&common))?;
                *weight = weight.divided_by(&common);
            }
        }
        Ok(self)
    }

    pub fn trimmed_if(mut self, trimmed: bool) -> Self {
        self.trimmed |= trimmed;
        self
    }

    pub fn len(&self) -> usize {
        self.outcomes.len()
    }

    pub fn rows(&self) -> impl DoubleEndedIterator<Item = (i64, &W)> + ExactSizeIterator + Clone {
        self.outcomes.iter().copied().zip(&self.weights)
    }

    pub fn bytes(&self) -> f64 {
        self.len() as f64 * self.total.row_bytes()
    }

    /// The rows between the negligible tails, which an exact table does not have.
    pub fn bulk(&self) -> Range<usize> {
        if W::EXACT {
            return 0..self.len();
        }
        let least = self.total.wide() * Wide::NEGLIGIBLE;
        let counts = |weight: &W| weight.wide() >= least;
        self.weights.iter().position(counts).unwrap_or(0)..self.weights.iter().rposition(counts).map_or(0, |i| i + 1)
    }
}

/// Adds in halves, so that rounding does not pile up over millions of rows.
pub(crate) fn total<W: Weight>(weights: &[W]) -> W {
    let mut sum = W::of(0);
    if weights.len() > 256 {
        let (low, high) = weights.split_at(weights.len() / 2);
        sum = total(low);
        sum.add(&total(high));
    } else {
        weights.iter().for_each(|weight| sum.add(weight));
    }
    sum
}

/// The largest step that reaches every one of these ascending outcomes from the first; 0 if there is one.
pub(crate) fn stride(outcomes: &[i64]) -> u64 {
    let mut step = 0;
    for pair in outcomes.windows(2) {
        step = gcd(pair[1].abs_diff(pair[0]), step);
        if step == 1 {
            break;
        }
    }
    step
}

/// `first + step * place`, for a result that is known to fit.
#[inline]
pub(crate) fn outcome_at(first: i64, step: u64, place: usize) -> i64 {
    first.wrapping_add_unsigned(step.wrapping_mul(place as u64))
}

/// Outcomes this near to the first one tallied are kept in an array, and the rest in a hash table.
const NEAR: u64 = 64;

/// Adds up weights by outcome, in any order.
pub(crate) struct Tally<W> {
    first: i64,
    near: Vec<W>,
    far: FxHashMap<i64, W>,
    row_bytes: f64,
    held: Held,
}

impl<W: Weight> Tally<W> {
    /// For weights no larger than `total`, and outcomes not known in advance.
    pub fn new(total: &W) -> Self {
        Tally {
            first: 0,
            near: Vec::new(),
            far: FxHashMap::default(),
            row_bytes: total.row_bytes(),
            held: Held::default(),
        }
    }

    /// For about `adds` weights, with outcomes mostly from `lowest` to `highest`.
    pub fn within(lowest: i64, highest: i64, adds: f64, total: &W, meter: &Meter) -> Result<Self> {
        let mut tally = Tally::new(total);
        let rows = highest.abs_diff(lowest) as f64 + 1.0;
        if rows <= 2.0 * adds && meter.has_room(2.0 * rows * tally.row_bytes) {
            tally.held = meter.reserve(2.0 * rows * tally.row_bytes)?;
            (tally.first, tally.near) = (lowest, vec![W::of(0); rows as usize]);
        }
        Ok(tally)
    }

    #[inline]
    pub fn add(&mut self, outcome: i64, weight: &W, meter: &Meter) -> Result<()> {
        if outcome >= self.first && outcome.abs_diff(self.first) < self.near.len() as u64 {
            self.near[outcome.abs_diff(self.first) as usize].add(weight);
            return Ok(());
        }
        self.add_far(outcome, weight, meter)
    }

    fn add_far(&mut self, outcome: i64, weight: &W, meter: &Meter) -> Result<()> {
        if self.near.is_empty() {
            self.first = outcome.saturating_sub_unsigned(NEAR / 2);
            self.near = vec![W::of(0); NEAR as usize];
            return self.add(outcome, weight, meter);
        }
        // Outcomes that keep rising, as those of a mapped table do, extend the array while it stays well filled.
        let rows = self.near.len();
        if self.far.is_empty()
            && outcome >= self.first
            && outcome.abs_diff(self.first) < 2 * rows as u64
            && self.rows().count() >= rows / 8
        {
            meter.grow(&mut self.held, 4.0 * rows as f64 * self.row_bytes)?;
            meter.charge(20 * rows)?;
            self.near.resize(2 * rows, W::of(0));
            return self.add(outcome, weight, meter);
        }
        if self.far.len() == self.far.capacity() {
            // The hash table doubles, and in the end is copied into a sorted one.
            let rows = 2.0 * self.far.len() as f64;
            let near = 2.0 * self.near.len() as f64 * self.row_bytes;
            meter.grow(&mut self.held, near + rows * (self.row_bytes + 3.0 * size_of::<(i64, W)>() as f64))?;
        }
        meter.charge(if self.far.len() < 1 << 15 { 10 } else { 100 })?;
        self.far.entry(outcome).and_modify(|sum| sum.add(weight)).or_insert_with(|| weight.clone());
        Ok(())
    }

    /// The rows so far, in no order.
    pub fn rows(&self) -> impl Iterator<Item = (i64, &W)> {
        let near = self.near.iter().enumerate().filter(|row| !row.1.is_zero());
        near.map(|(place, weight)| (outcome_at(self.first, 1, place), weight))
            .chain(self.far.iter().map(|row| (*row.0, row.1)))
    }

    pub fn into_table(self) -> Table<W> {
        let first = self.first;
        let near = self.near.into_iter().enumerate().map(|(place, weight)| (outcome_at(first, 1, place), weight));
        let mut below: Vec<_> = self.far.into_iter().collect();
        below.sort_unstable_by_key(|row| row.0);
        let above = below.split_off(below.partition_point(|row| row.0 < first));
        Table::from_rows(below.into_iter().chain(near).chain(above))
    }
}
