//! Mean and deviation.

use super::Distribution;
use crate::error::Result;
use crate::meter::Meter;
use crate::number::{Count, Double, Ratio, Weight, Wide, Word, limbs};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Moments {
    pub mean: f64,
    pub variance: Wide,
}

impl Moments {
    pub fn deviation(&self) -> f64 {
        match self.variance.to_f64() {
            plain if plain.is_normal() || self.variance.is_zero() => plain.sqrt(),
            _ => (self.variance.log2() / 2.0).exp2(),
        }
    }
}

impl Distribution {
    /// The mean. An empty distribution has none.
    pub fn mean(&self) -> Option<f64> {
        self.moments(&Meter::unlimited()).ok()?.map(|moments| moments.mean)
    }

    /// The population standard deviation.
    pub fn deviation(&self) -> Option<f64> {
        self.moments(&Meter::unlimited()).ok()?.map(|moments| moments.deviation())
    }

    pub(crate) fn moments(&self, meter: &Meter) -> Result<Option<Moments>> {
        if self.is_empty() || self.0.moments.get().is_some() {
            return Ok(self.0.moments.get().copied());
        }
        let moments = match self.total() {
            Some(total) => self.exact_moments(total, meter)?,
            None => self.floating_moments(meter)?,
        };
        Ok(Some(self.with_moments(moments)))
    }

    /// Records moments that are known more precisely than the table could give them.
    pub(crate) fn with_moments(&self, moments: Moments) -> Moments {
        *self.0.moments.get_or_init(|| moments)
    }

    /// Whole-number sums of `ways * rise` and `ways * rise^2`, where `rise` counts from the lowest outcome.
    fn exact_moments(&self, total: &Count, meter: &Meter) -> Result<Moments> {
        let lowest = self.outcome(0);
        let room = total.words().len() + 128 / Word::BITS as usize;
        let (mut first, mut second) = (vec![0; room], vec![0; room]);
        for row in 0..self.len() {
            meter.charge(20 + 3 * room)?;
            let rise = u128::from(self.outcome(row).abs_diff(lowest));
            limbs::add_product(&mut first, self.ways(row), Count::from_u128(rise).words());
            limbs::add_product(&mut second, self.ways(row), Count::from_u128(rise * rise).words());
        }
        let (first, second) = (Count::from_words(&first), Count::from_words(&second));
        let spread = second.times(total).minus(&first.times(&first));
        let base = total.times(&Count::from(lowest.unsigned_abs()));
        let (sign, sum) = match lowest {
            0.. => (1.0, first.plus(&base)),
            _ if first >= base => (1.0, first.minus(&base)),
            _ => (-1.0, base.minus(&first)),
        };
        let mean = sign * Ratio::new(total).nearest(sum.words());
        Ok(Moments { mean, variance: Ratio::new(&total.times(total)).wide(spread.words()) })
    }

    fn floating_moments(&self, meter: &Meter) -> Result<Moments> {
        let (mut sum, mut mass) = (Double::default(), Double::default());
        for row in 0..self.len() {
            meter.charge(40)?;
            let chance = Double::new(self.weight(row).to_f64());
            (sum, mass) = (sum + chance * Double::whole(self.outcome(row)), mass + chance);
        }
        let mean = sum / mass;
        let square = |row| Wide::new((Double::whole(self.outcome(row)) - mean).to_f64().powi(2)) * self.weight(row);
        Ok(Moments { mean: mean.to_f64(), variance: (0..self.len()).map(square).sum() })
    }
}
