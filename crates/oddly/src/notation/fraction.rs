//! Arithmetic on single values, which are exact fractions.

use super::syntax::{Fraction, Function, Operator};
use crate::error::{Error, Result};

pub(super) fn whole(number: i64) -> Fraction {
    Fraction::from(i128::from(number))
}

pub(super) fn fitted(number: Fraction) -> Result<Fraction> {
    i64::try_from(*number.numer()).and(i64::try_from(*number.denom())).map(|_| number).map_err(|_| Error::overflow())
}

/// A value that has to be a whole number.
pub(super) fn as_whole(number: Fraction, what: &str) -> Result<i64> {
    if number.is_integer() {
        return Ok(number.to_integer() as i64);
    }
    Err(Error::input("not-whole", format!("{what} can be {number}, and must be whole"))
        .with_hint("round it with floor, ceil or round"))
}

/// A value that has to be a whole number from 0 up.
pub(super) fn as_count(number: Fraction, what: &str) -> Result<u64> {
    let negative = |_| Error::input("negative-count", format!("{what} can be {number}")).with_hint("use max(0, ...)");
    u64::try_from(as_whole(number, what)?).map_err(negative)
}

fn by_zero() -> Error {
    Error::input("division-by-zero", "this can divide by zero")
        .with_hint("keep the divisor from 0, as with max(1, ...), or use if")
}

pub(super) fn apply(operator: Operator, a: Fraction, b: Fraction) -> Result<Fraction> {
    let divided = || if b == whole(0) { Err(by_zero()) } else { Ok(a / b) };
    fitted(match operator {
        Operator::Add => a + b,
        Operator::Subtract => a - b,
        Operator::Multiply => a * b,
        Operator::Divide => divided()?,
        Operator::DivideDown => divided()?.floor(),
        Operator::Remainder => divided().map(|_| a % b)?,
        Operator::Modulo => match divided().map(|_| a % b)? {
            rest if rest != whole(0) && (rest < whole(0)) != (b < whole(0)) => fitted(rest)? + b,
            rest => rest,
        },
        Operator::Power => {
            let power = as_whole(b, "the exponent")?;
            // Only 0, 1 and -1 survive a large power, and for them its parity is all that matters.
            let size = power.unsigned_abs().min(128 + power.unsigned_abs() % 2) as u32;
            let (top, bottom) =
                a.numer().checked_pow(size).zip(a.denom().checked_pow(size)).ok_or_else(Error::overflow)?;
            let raised = fitted(Fraction::new_raw(top, bottom))?;
            if power >= 0 { raised } else { apply(Operator::Divide, whole(1), raised)? }
        }
    })
}

/// The same for whole numbers, where the result is whole and nothing goes wrong.
#[inline]
pub(super) fn apply_whole(operator: Operator, a: i64, b: i64) -> Option<i64> {
    match operator {
        Operator::Multiply => a.checked_mul(b),
        Operator::DivideDown if b > 0 => Some(a.div_euclid(b)),
        Operator::Modulo if b > 0 => Some(a.rem_euclid(b)),
        _ => None,
    }
}

/// One of the functions of one value.
pub(super) fn rounded(function: Function, number: Fraction) -> Result<Fraction> {
    fitted(match function {
        Function::Floor => number.floor(),
        Function::Ceil => number.ceil(),
        Function::Round => (number + Fraction::new(1, 2)).floor(),
        _ => number.max(-number),
    })
}
