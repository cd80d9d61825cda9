//! Numbers: whole counts, floating point without underflow, and chances.
//! This is the only module that names the big-integer crate.

mod chance;
mod count;
mod decimal;
mod grid;
pub(crate) mod limbs;
mod packed;
mod precise;
pub(crate) mod product;
mod ratio;
mod ways;
mod weight;
mod wide;

pub use chance::Chance;
pub use count::Count;
pub(crate) use dashu_int::{DoubleWord, Word};
pub(crate) use decimal::{push_float, push_wide, scientific};
pub(crate) use grid::Grid;
pub(crate) use packed::Packed;
pub(crate) use precise::{Double, Precise};
pub(crate) use ratio::Ratio;
pub(crate) use ways::Ways;
pub(crate) use weight::Weight;
pub(crate) use wide::Wide;

pub(crate) fn gcd(mut a: u64, mut b: u64) -> u64 {
    while b != 0 {
        (a, b) = (b, a % b);
    }
    a
}

/// The size of a number of this many bits, in 64-bit words, for cost estimates.
pub(crate) fn words_for(bits: f64) -> f64 {
    (bits / 64.0).floor() + 1.0
}

/// The number of sorted rolls of `dice` dice with `faces` faces, roughly; infinity beyond 1e30.
pub(crate) fn sorted_rolls(dice: f64, faces: f64) -> f64 {
    let (few, many) = (dice.min(faces - 1.0), dice.max(faces - 1.0));
    let mut rolls = 1.0;
    for i in 1..=few as u64 {
        rolls = rolls * (many + i as f64) / i as f64;
        if rolls > 1e30 {
            return f64::INFINITY;
        }
    }
    rolls
}
