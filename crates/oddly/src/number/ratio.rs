//! Ways over a total, rounded to the nearest floating-point number.

use super::limbs::top_bits;
use super::{Count, Wide, Word};

/// Divides many counts by one total. The leading bits nearly always settle the rounding,
/// so the cost does not grow with the size of the counts.
pub(crate) struct Ratio<'a> {
    total: &'a Count,
    method: Method,
}

enum Method {
    /// The total is an exact `f64`.
    Small(f64),
    /// `1 / total` is about `bits * 2^power`.
    Reciprocal { bits: u128, power: i64 },
}

/// The high half of a product, at most 2 too low.
fn high_product(a: u128, b: u128) -> u128 {
    let (a1, a0, b1, b0) = (a >> 64, a as u64 as u128, b >> 64, b as u64 as u128);
    a1 * b1 + ((a1 * b0) >> 64) + ((a0 * b1) >> 64)
}

impl<'a> Ratio<'a> {
    pub fn new(total: &'a Count) -> Self {
        let method = match total.to_u64() {
            Some(small) if small <= 1 << 53 => Method::Small(small as f64),
            _ => {
                let (top, power) = top_bits(total.words());
                let bits = Count::ONE.shifted_up(254).over(&Count::from_u128(top)).to_u128().unwrap_or_default();
                Method::Reciprocal { bits, power: -254 - power }
            }
        };
        Ratio { total, method }
    }

    /// The quotient to 53 bits, however small.
    #[inline]
    pub fn wide(&self, ways: &[Word]) -> Wide {
        self.rounded(ways, i64::MIN)
    }

    /// The nearest `f64`, which has fewer bits below 2^-1022.
    pub fn nearest(&self, ways: &[Word]) -> f64 {
        self.rounded(ways, -1074).to_f64()
    }

    /// Rounds to 53 bits, none of them worth less than `2^finest`.
    #[inline]
    fn rounded(&self, ways: &[Word], finest: i64) -> Wide {
        match (&self.method, ways) {
            (Method::Small(total), [word]) if u128::from(*word) <= 1 << 53 => Wide::new(*word as f64 / total),
            (Method::Small(_), _) => self.divided(ways, finest),
            (Method::Reciprocal { bits, power }, _) => {
                let (top, top_power) = top_bits(ways);
                let (product, power) = (high_product(top, *bits), top_power + power + 128);
                let cut = (75 - i64::from(product.leading_zeros())).max(finest.saturating_sub(power));
                if top == 0 || cut > 128 {
                    return Wide::ZERO;
                }
                // The product is within a few units of the truth, so only a near tie is in doubt.
                if cut > 126 || (product & ((1 << cut) - 1)).abs_diff(1 << (cut - 1)) < 64 {
                    return self.divided(ways, finest);
                }
                Wide::scaled((((product >> (cut - 1)) as u64 + 1) >> 1) as f64, power + cut)
            }
        }
    }

    fn divided(&self, ways: &[Word], finest: i64) -> Wide {
        let ways = Count::from_words(ways);
        let mut power = (ways.bits() as i64 - self.total.bits() as i64 - 53).max(finest);
        loop {
            let divisor = self.total.shifted_up(power.max(0) as usize);
            let (quotient, rest) = ways.shifted_up((-power).max(0) as usize).div_rem(&divisor);
            if let Some(digits) = quotient.to_u64().filter(|&digits| digits < 1 << 53) {
                let half = rest.shifted_up(1).cmp(&divisor);
                let up = half.is_gt() || (half.is_eq() && digits % 2 == 1);
                return Wide::scaled((digits + u64::from(up)) as f64, power);
            }
            power += 1;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::number::Weight;
    use crate::testing::seeded;
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(seeded(500))]
        #[test]
        fn leading_bits_round_like_long_division(a: u64, b in 1u64.., up in 0u64..700, down in 0u64..700) {
            let ways = Count::from(a).times(&Count::from(3).pow(up));
            let total = Count::from(b).times(&Count::from(5).pow(down));
            let ratio = Ratio::new(&total);
            prop_assert_eq!(ratio.wide(ways.words()), ratio.divided(ways.words(), i64::MIN));
            prop_assert_eq!(ratio.nearest(ways.words()), ratio.divided(ways.words(), -1074).to_f64());
        }

        #[test]
        fn agrees_with_the_processor(a in 0u64..1 << 53, b in 1u64..1 << 53, common in 0u64..90) {
            let factor = Count::from(7).pow(common);
            let total = Count::from(b).times(&factor);
            prop_assert_eq!(Ratio::new(&total).nearest(Count::from(a).times(&factor).words()), a as f64 / b as f64);
        }
    }

    #[test]
    fn ties_go_to_the_even_neighbour() {
        let total = Count::ONE.shifted_up(1075);
        let nearest = |ways: u64| Ratio::new(&total).nearest(Count::from(ways).words());
        assert_eq!([nearest(1), nearest(2), nearest(3)], [0.0, 5e-324, 1e-323]);
    }
}
