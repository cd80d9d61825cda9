//! Pairs of `f64`s that carry 32 digits, for the few numbers that get raised to the billionth power.

use std::ops::{Add, Div, Mul, Sub};

use super::Wide;
use super::wide::{split, two_to};

/// The unevaluated sum `high + low` (Dekker, 1971).
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Double {
    high: f64,
    low: f64,
}

/// The rounded sum, and what rounding lost.
fn exact_sum(a: f64, b: f64) -> Double {
    let high = a + b;
    let from_b = high - a;
    Double { high, low: (a - (high - from_b)) + (b - from_b) }
}

/// The rounded product, and what rounding lost. Halves of 26 bits multiply exactly.
fn exact_product(a: f64, b: f64) -> Double {
    let halves = |x: f64| {
        let lifted = x * (two_to(27) + 1.0);
        let top = lifted - (lifted - x);
        (top, x - top)
    };
    let ((a1, a2), (b1, b2), high) = (halves(a), halves(b), a * b);
    Double { high, low: ((a1 * b1 - high) + a1 * b2 + a2 * b1) + a2 * b2 }
}

impl Double {
    pub fn new(number: f64) -> Double {
        Double { high: number, low: 0.0 }
    }

    pub fn whole(number: i64) -> Double {
        exact_sum((number >> 32) as f64 * two_to(32), f64::from(number as u32))
    }

    pub fn to_f64(self) -> f64 {
        self.high
    }

    /// The part after the point, from -1 to 1.
    pub fn fraction(self) -> f64 {
        let rest = exact_sum(self.high - self.high.round(), self.low - self.low.round());
        rest.high
    }

    fn times_two_to(self, power: i64) -> Double {
        Double { high: self.high * two_to(power), low: self.low * two_to(power) }
    }
}

impl Add for Double {
    type Output = Double;

    fn add(self, other: Double) -> Double {
        let sum = exact_sum(self.high, other.high);
        exact_sum(sum.high, sum.low + self.low + other.low)
    }
}

impl Sub for Double {
    type Output = Double;

    fn sub(self, other: Double) -> Double {
        self.add(Double { high: -other.high, low: -other.low })
    }
}

impl Mul for Double {
    type Output = Double;

    fn mul(self, other: Double) -> Double {
        let product = exact_product(self.high, other.high);
        exact_sum(product.high, product.low + self.high * other.low + self.low * other.high)
    }
}

impl Div for Double {
    type Output = Double;

    fn div(self, other: Double) -> Double {
        let first = self.high / other.high;
        exact_sum(first, (self - other * Double::new(first)).high / other.high)
    }
}

/// A positive [`Double`] with an exponent of its own.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Precise {
    digits: Double,
    power: i128,
}

impl Precise {
    pub const ONE: Precise = Precise { digits: Double { high: 1.0, low: 0.0 }, power: 0 };

    fn settle(digits: Double, power: i128) -> Precise {
        let (_, shift) = split(digits.high);
        Precise { digits: digits.times_two_to(-shift), power: power.saturating_add(i128::from(shift)) }
    }

    pub fn new(number: Wide) -> Precise {
        let (digits, power) = number.parts();
        Precise { digits: Double::new(digits), power: i128::from(power) }
    }

    pub fn pow(self, mut power: u64) -> Precise {
        let (mut result, mut square) = (Precise::ONE, self);
        while power > 1 {
            if power & 1 == 1 {
                result = result * square;
            }
            (square, power) = (square * square, power >> 1);
        }
        if power == 1 { result * square } else { result }
    }

    /// Zero for anything below 2^-900.
    pub fn to_double(self) -> Double {
        if self.power < -900 { Double::default() } else { self.digits.times_two_to(self.power.min(900) as i64) }
    }

    pub fn to_wide(self) -> Wide {
        Wide::scaled(self.digits.high, self.power.clamp(-(1 << 61), 1 << 61) as i64)
    }
}

impl Add for Precise {
    type Output = Precise;

    fn add(self, other: Precise) -> Precise {
        let (large, small) = if self.power >= other.power { (self, other) } else { (other, self) };
        match large.power.saturating_sub(small.power) {
            gap @ ..120 => Precise::settle(large.digits + small.digits.times_two_to(-gap as i64), large.power),
            _ => large,
        }
    }
}

impl Mul for Precise {
    type Output = Precise;

    fn mul(self, other: Precise) -> Precise {
        Precise::settle(self.digits * other.digits, self.power.saturating_add(other.power))
    }
}

impl Div for Precise {
    type Output = Precise;

    fn div(self, other: Precise) -> Precise {
        Precise::settle(self.digits / other.digits, self.power.saturating_sub(other.power))
    }
}
