//! A probability, exact or floating.

use std::fmt;

use super::{Count, Ratio, Weight, Wide, scientific};

/// A probability: an exact fraction, or a floating-point number that cannot underflow.
///
/// It prints as a fraction in lowest terms when it is exact.
///
/// ```
/// let seven = oddly::odds("2d6")?.exactly(7);
/// assert_eq!(seven.to_string(), "1/6");
/// assert_eq!(seven.percent(2), "16.67%");
/// # Ok::<(), oddly::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Chance(Kind);

#[derive(Clone, Debug)]
enum Kind {
    Exact {
        ways: Count,
        total: Count,
    },
    Float {
        value: Wide,
        certain: bool,
    },
    /// Known only to be below [`Wide::TRUSTED`].
    Tiny,
}

/// An `f64` has no more digits than this to show.
const FLOAT_DIGITS: usize = 15;

impl Chance {
    pub(crate) const TINY: Chance = Chance(Kind::Tiny);

    pub(crate) fn exact(ways: Count, total: Count) -> Chance {
        Chance(Kind::Exact { ways, total })
    }

    pub(crate) fn float(value: Wide, certain: bool) -> Chance {
        Chance(Kind::Float { value: if certain { Wide::ONE } else { value.min(Wide::ONE) }, certain })
    }

    /// The number of ways and the total that they are out of, if exact. They need not be in lowest terms.
    pub fn fraction(&self) -> Option<(&Count, &Count)> {
        match &self.0 {
            Kind::Exact { ways, total } => Some((ways, total)),
            _ => None,
        }
    }

    /// The nearest `f64`, which is 0 for a chance below 5e-324.
    pub fn to_f64(&self) -> f64 {
        match &self.0 {
            Kind::Exact { ways, total } => Ratio::new(total).nearest(ways.words()),
            Kind::Float { value, .. } => value.to_f64(),
            Kind::Tiny => 0.0,
        }
    }

    /// The base-10 logarithm, which stays finite far below the range of `f64`.
    /// For a chance that prints as `<1e-300`, this is the bound, -300.
    pub fn log10(&self) -> f64 {
        self.wide().log2() * std::f64::consts::LOG10_2
    }

    pub(crate) fn wide(&self) -> Wide {
        match &self.0 {
            Kind::Exact { ways, total } => Ratio::new(total).wide(ways.words()),
            Kind::Float { value, .. } => *value,
            Kind::Tiny => Wide::TRUSTED,
        }
    }

    pub(crate) fn is_tiny(&self) -> bool {
        matches!(self.0, Kind::Tiny)
    }

    pub(crate) fn is_certain(&self) -> bool {
        match &self.0 {
            Kind::Exact { ways, total } => ways == total,
            Kind::Float { certain, .. } => *certain,
            Kind::Tiny => false,
        }
    }

    /// A percentage with this many decimals. A chance too small for them gets more, or below one in a million
    /// is written as a plain probability, such as `7.06e-779`; and one too near to certain as `>99.99%`.
    pub fn percent(&self, decimals: usize) -> String {
        if self.is_tiny() {
            return self.to_string();
        }
        let value = self.wide();
        let text = self.fixed(100, decimals);
        if !value.is_zero() && text.bytes().all(|digit| matches!(digit, b'0' | b'.')) {
            match scientific(value, decimals.clamp(2, FLOAT_DIGITS)) {
                (_, power @ -6..) => self.fixed(100, (-1 - power) as usize) + "%",
                (digits, power) => format!("{digits}e{power}"),
            }
        } else if text.starts_with("100") && !self.is_certain() {
            format!(">{}%", text.replacen("100", "99", 1).replace('0', "9"))
        } else {
            text + "%"
        }
    }

    /// `scale` times the chance, to this many decimals, with halves going up.
    pub(crate) fn fixed(&self, scale: u64, decimals: usize) -> String {
        let Some((ways, total)) = self.fraction() else {
            let decimals = decimals.min(FLOAT_DIGITS);
            return format!("{:.decimals$}", (self.to_f64() * scale as f64).next_up());
        };
        let scaled = ways.times(&Count::from(10).pow(decimals as u64)).times(&Count::from(2 * scale));
        let mut text = format!("{:0>1$}", scaled.plus(total).over(&total.shifted_up(1)), decimals + 1);
        if decimals > 0 {
            text.insert(text.len() - decimals, '.');
        }
        text
    }
}

impl fmt::Display for Chance {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let text = match &self.0 {
            Kind::Exact { ways, .. } if ways.is_zero() => "0".into(),
            Kind::Exact { ways, total } if ways == total => "1".into(),
            Kind::Exact { ways, total } => {
                let common = ways.gcd(total);
                format!("{}/{}", ways.over(&common), total.over(&common))
            }
            Kind::Float { value, certain: false } if *value == Wide::ONE => ">0.999999999".into(),
            Kind::Float { value, .. } => {
                let mut text = String::new();
                super::push_wide(&mut text, *value);
                text
            }
            Kind::Tiny => "<1e-300".into(),
        };
        f.pad(&text)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn of(ways: u64, total: u64) -> Chance {
        Chance::exact(ways.into(), total.into())
    }

    #[test]
    fn the_possible_is_never_zero_and_the_uncertain_never_whole() {
        assert_eq!(of(0, 5).percent(2), "0.00%");
        assert_eq!(of(1, 46_656).percent(2), "0.0021%");
        assert_eq!(of(1, 10_000_000).percent(2), "1.00e-7");
        assert_eq!(of(999_999, 1_000_000).percent(2), ">99.99%");
        assert_eq!(of(999, 1000).percent(0), ">99%");
        assert_eq!(of(5, 5).percent(2), "100.00%");
        assert_eq!(Chance::exact(Count::ONE, Count::from(6).pow(1000)).percent(2), "7.06e-779");
        assert_eq!(Chance::float(Wide::ONE, false).percent(1), ">99.9%");
    }

    #[test]
    fn halves_go_up_and_exact_chances_have_any_number_of_digits() {
        assert_eq!(of(1, 32).percent(2), "3.13%");
        assert_eq!(Chance::float(Wide::new(1.0 / 32.0), false).percent(2), "3.13%");
        assert_eq!(of(1, 3).percent(25), "33.3333333333333333333333333%");
    }
}
