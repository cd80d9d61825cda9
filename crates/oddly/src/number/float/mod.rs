//! Floating point with more range or more digits than `f64` has, and how it is rounded and written.

mod decimal;
mod precise;
mod rounding;
mod wide;

pub(crate) use decimal::{decimal, scientific};
pub(crate) use precise::{Double, Precise};
pub(crate) use rounding::{Approximation, Rounding};
pub(crate) use wide::Wide;
