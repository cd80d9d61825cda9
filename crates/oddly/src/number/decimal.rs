//! Decimal text for floating-point numbers, including those beyond the range of `f64`.

use std::fmt::Write;

use super::{Precise, Wide};

/// Digits in `[1, 10)` and a power of ten, for a number that is not zero.
fn decimal_parts(number: Wide) -> (f64, i64) {
    let mut power = 0;
    let mut digits = Precise::new(number);
    // The logarithm of a huge exponent is itself rounded, so close in on the power in a few steps.
    for _ in 0..4 {
        let step = (digits.to_wide().log2() * std::f64::consts::LOG10_2).floor() as i64;
        let ten = Precise::new(Wide::new(10.0)).pow(step.unsigned_abs());
        digits = if step < 0 { digits * ten } else { digits / ten };
        power += step;
    }
    (digits.to_wide().to_f64().clamp(1.0, 10f64.next_down()), power)
}

/// The digits, to this many decimals, and the power of ten: `("7.06", -779)`.
pub(crate) fn scientific(number: Wide, decimals: usize) -> (String, i64) {
    let plain = number.to_f64();
    let (digits, power) = if plain.is_normal() || number.is_zero() { (plain, 0) } else { decimal_parts(number) };
    let mut text = format!("{digits:.decimals$e}");
    let at = text.find('e').unwrap_or_default();
    let power = power + text[at + 1..].parse::<i64>().unwrap_or_default();
    text.truncate(at);
    (text, power)
}

/// Appends the shortest text that reads back as this finite number.
pub(crate) fn push_float(text: &mut String, number: f64) {
    text.push_str(zmij::Buffer::new().format_finite(number));
}

/// Appends a number that JSON and spreadsheets accept, and that is never a wrong 0.
pub(crate) fn push_wide(text: &mut String, number: Wide) {
    let plain = number.to_f64();
    if plain >= f64::MIN_POSITIVE || number.is_zero() {
        push_float(text, plain);
    } else {
        let (digits, power) = decimal_parts(number);
        push_float(text, digits);
        let _ = write!(text, "e{power}");
    }
}
