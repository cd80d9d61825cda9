//! Round numbers for the axes.

/// The scale of values. It always holds zero, so that lengths can be compared.
pub(super) struct Values {
    step: f64,
    /// The ends, in steps.
    ends: (i32, i32),
    percent: bool,
}

impl Values {
    pub fn covering(values: impl Iterator<Item = f64>, percent: bool) -> Values {
        let (low, high) = values.fold((0.0f64, 0.0f64), |(low, high), value| (low.min(value), high.max(value)));
        let high = if high - low < 1e-300 { 1.0 } else { high };
        let least = (high - low) / 6.0;
        let power = 10f64.powf(least.log10().floor());
        let step = [1.0, 2.0, 5.0].map(|digit| digit * power).into_iter().find(|step| *step >= least);
        let step = step.unwrap_or(10.0 * power);
        // The slack keeps a rounding error from adding a step.
        Values { step, ends: ((low / step + 1e-9).floor() as i32, (high / step - 1e-9).ceil() as i32), percent }
    }

    /// How far along the axis a value lies, from 0 to 1.
    pub fn share(&self, value: f64) -> f64 {
        (value / self.step - f64::from(self.ends.0)) / f64::from(self.ends.1 - self.ends.0)
    }

    pub fn ticks(&self) -> impl Iterator<Item = (f64, String)> {
        let decimals = (-(self.step * self.scale()).log10() - 1e-9).ceil().max(0.0) as usize;
        let values = (self.ends.0..=self.ends.1).map(|steps| f64::from(steps) * self.step);
        values.map(move |value| (value, self.label(value, decimals)))
    }

    fn scale(&self) -> f64 {
        if self.percent { 100.0 } else { 1.0 }
    }

    /// Neither a possible result reads as 0, nor an uncertain one as 100%.
    pub fn label(&self, value: f64, decimals: usize) -> String {
        let (scaled, unit) = (value * self.scale(), if self.percent { "%" } else { "" });
        let least = 10f64.powi(-(decimals as i32));
        match scaled.abs() {
            0.0 => format!("0{unit}"),
            size if size >= 1e9 || decimals > 6 => format!("{value:.1e}"),
            size if size < least / 2.0 && self.percent => format!("<{least:.decimals$}%"),
            size if self.percent && (100.0 - least / 2.0..100.0 - 1e-13).contains(&size) => {
                format!(">{:.decimals$}%", 100.0 - least)
            }
            _ => format!("{scaled:.decimals$}{unit}"),
        }
    }
}

/// At most about `most` round whole numbers from `low` to `high`.
pub(super) fn whole_ticks(low: i64, high: i64, most: usize) -> impl Iterator<Item = i64> {
    let (low, high) = (i128::from(low), i128::from(high));
    let mut steps = (0..20).flat_map(|power| [1, 2, 5].map(|digit| digit * 10i128.pow(power)));
    let step = steps.find(|step| (high - low) / step < most as i128).unwrap_or(1 << 64);
    (-(-low).div_euclid(step)..=high.div_euclid(step)).map(move |steps| (steps * step) as i64)
}
