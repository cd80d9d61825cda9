//! Arithmetic on single values. Numbers are exact fractions, so `1/3 * 3` is 1.

use oddly_core::error::{Code, Error, Result};
use oddly_core::number::{Magnitude, Real};
use oddly_core::outcome::{Fraction, Store, Value};

/// A power is refused if its numerator or its denominator could have more bits than this.
const MOST_POWER_BITS: f64 = 131_072.0;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
    DivideDown,
    /// With the sign of the divisor.
    Modulo,
    /// With the sign of the left side.
    Remainder,
    Power,
    Min,
    Max,
}

/// A function of one number.
#[derive(Clone, Copy)]
pub(super) enum Function {
    /// It leaves a whole number as it is, which saves looking at the outcomes of dice.
    Round(Rounding),
    Other(fn(Real) -> Real),
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Rounding {
    Down,
    Up,
    /// Halves go up.
    Nearest,
    TowardZero,
}

pub(super) fn whole(number: i64) -> Fraction {
    Fraction::from(i128::from(number))
}

/// The number, if both its parts fit in 64 bits.
pub(super) fn fitted(number: Fraction) -> Result<Fraction> {
    i64::try_from(*number.numer()).and(i64::try_from(*number.denom())).map(|_| number).map_err(|_| Error::overflow())
}

/// A value that has to be a whole number. `what` names it in an error.
#[inline]
pub(super) fn as_whole(value: Value, what: &str, store: &Store) -> Result<i64> {
    value.whole().map_or_else(|| whole_of(short(value, what, store)?, what), Ok)
}

/// A value that has to be whole, as a fraction.
fn short(value: Value, what: &str, store: &Store) -> Result<Fraction> {
    match store.real(value)? {
        number if value.is_short_number() || number.is_whole() => store.fraction(value),
        number => Err(not_whole(what, format!("about {}", number.to_f64()))),
    }
}

fn not_whole(what: &str, number: impl std::fmt::Display) -> Error {
    Error::input(Code::NotWhole, format!("{what} can be {number}, and must be whole"))
        .with_hint("round it with floor, ceil or round")
}

fn whole_of(number: Fraction, what: &str) -> Result<i64> {
    if number.is_integer() {
        return Ok(number.to_integer() as i64);
    }
    Err(not_whole(what, number))
}

/// A value that has to be a whole number from 0 up.
pub(super) fn as_count(value: Value, what: &str, store: &Store) -> Result<u64> {
    let number = as_whole(value, what, store)?;
    let negative =
        |_| Error::input(Code::NegativeCount, format!("{what} can be {number}")).with_hint("use max(0, ...)");
    u64::try_from(number).map_err(negative)
}

/// Whether a condition holds. Any whole number but 0 does.
#[inline]
pub(super) fn is_true(value: Value, store: &Store) -> Result<bool> {
    if value.whole().is_some() {
        return Ok(value != Value::ZERO);
    }
    let number = store.real(value)?;
    if number.is_whole() {
        return Ok(true);
    }
    let number = store.fraction(value).map_or_else(|_| number.to_f64().to_string(), |number| number.to_string());
    let error = Error::input(Code::ChanceAsTest, format!("this can be {number}, and a test has to be yes or no"));
    Err(error.with_hint("to roll for a chance, write happens(...); otherwise compare it, as in x > 0"))
}

impl Operator {
    /// How it is written between two values.
    pub fn sign(self) -> &'static str {
        match self {
            Operator::Add => "+",
            Operator::Subtract => "-",
            Operator::Multiply => "*",
            Operator::Divide => "/",
            Operator::DivideDown => "//",
            Operator::Modulo | Operator::Remainder => "%",
            Operator::Power => "**",
            Operator::Min | Operator::Max => unreachable!("these are written as calls"),
        }
    }

    /// On numbers; and for `+` and `-`, on records.
    #[inline]
    pub fn on_values(self, a: Value, b: Value, store: &Store) -> Result<Value> {
        match a.whole().zip(b.whole()).and_then(|(a, b)| self.on_wholes(a, b)).and_then(Value::plain) {
            Some(value) => Ok(value),
            None => self.on_stored_values(a, b, store),
        }
    }

    fn on_stored_values(self, a: Value, b: Value, store: &Store) -> Result<Value> {
        match self {
            Operator::Add => store.add(a, b),
            Operator::Subtract if !b.is_number() => store.add(a, store.times(b, -1)?),
            Operator::Subtract if b == Value::ZERO && a.sort() == oddly_core::outcome::Sort::Record => Ok(a),
            _ => store.calculate([a, b], &|[a, b]| self.on_fractions(a, b), &|[a, b]| self.on_reals(a, b)),
        }
    }

    /// The quick cases, where the result is whole and nothing goes wrong.
    #[inline]
    pub fn on_wholes(self, a: i64, b: i64) -> Option<i64> {
        match self {
            Operator::Add => a.checked_add(b),
            Operator::Subtract => a.checked_sub(b),
            Operator::Multiply => a.checked_mul(b),
            Operator::DivideDown if b > 0 => Some(a.div_euclid(b)),
            Operator::Modulo if b > 0 => Some(a.rem_euclid(b)),
            Operator::Min => Some(a.min(b)),
            Operator::Max => Some(a.max(b)),
            _ => None,
        }
    }

    fn check_divisor(self, is_zero: bool) -> Result<()> {
        if is_zero && matches!(self, Operator::Divide | Operator::DivideDown | Operator::Modulo | Operator::Remainder) {
            return Err(Error::input(Code::DivisionByZero, "this can divide by zero")
                .with_hint("keep the divisor from 0, as with max(1, ...), or use if"));
        }
        Ok(())
    }

    /// On numbers of any size, exact or floating.
    fn on_reals(self, a: &Real, b: &Real) -> Result<Real> {
        self.check_divisor(b.is_zero())?;
        let remainder = |rounding: Rounding| a.minus(&b.times(&rounding.of_real(&a.over(b))));
        Ok(match self {
            Operator::Add => a.plus(b),
            Operator::Subtract => a.minus(b),
            Operator::Multiply => a.times(b),
            Operator::Divide => a.over(b),
            Operator::DivideDown => a.over(b).floor(),
            Operator::Modulo => remainder(Rounding::Down),
            Operator::Remainder => remainder(Rounding::TowardZero),
            Operator::Power => real_power(a, b.to_i64().ok_or_else(|| not_whole("the exponent", b.to_f64()))?)?,
            Operator::Min => if a.order(b).is_le() { a } else { b }.clone(),
            Operator::Max => if a.order(b).is_ge() { a } else { b }.clone(),
        })
    }

    pub fn on_fractions(self, a: Fraction, b: Fraction) -> Result<Fraction> {
        let zero = whole(0);
        self.check_divisor(b == zero)?;
        fitted(match self {
            Operator::Add => a + b,
            Operator::Subtract => a - b,
            Operator::Multiply => a * b,
            Operator::Divide => a / b,
            Operator::DivideDown => (a / b).floor(),
            Operator::Remainder => a % b,
            Operator::Modulo => match a % b {
                rest if rest != zero && (rest < zero) != (b < zero) => fitted(rest)? + b,
                rest => rest,
            },
            Operator::Power => power(a, whole_of(b, "the exponent")?)?,
            Operator::Min => a.min(b),
            Operator::Max => a.max(b),
        })
    }
}

fn power(base: Fraction, exponent: i64) -> Result<Fraction> {
    // Only 0, 1 and -1 survive a large power, and for them its parity is all that matters.
    let size = exponent.unsigned_abs().min(128 + exponent.unsigned_abs() % 2) as u32;
    let top = base.numer().checked_pow(size).ok_or_else(Error::overflow)?;
    let bottom = base.denom().checked_pow(size).ok_or_else(Error::overflow)?;
    let raised = fitted(Fraction::new_raw(top, bottom))?;
    if exponent >= 0 { Ok(raised) } else { Operator::Divide.on_fractions(whole(1), raised) }
}

/// By repeated squaring. A fraction that would get too long goes on in floating point only if it started there.
fn real_power(base: &Real, exponent: i64) -> Result<Real> {
    let bits = match base.magnitude() {
        Magnitude::Exact(size) => size.top().bits().max(size.bottom().bits()) as f64,
        Magnitude::Floating(_) => 0.0,
    };
    let size = exponent.unsigned_abs();
    if bits * size as f64 > MOST_POWER_BITS || (base.magnitude().wide().log2() * size as f64).abs() > MOST_POWER_BITS {
        return Err(Error::overflow());
    }
    let raised = (0..u64::BITS - size.leading_zeros()).rev().fold(Real::from(1), |so_far, bit| match size >> bit & 1 {
        1 => so_far.squared().times(base),
        _ => so_far.squared(),
    });
    if exponent >= 0 { Ok(raised) } else { Operator::Divide.on_reals(&Real::from(1), &raised) }
}

impl Rounding {
    fn of_fraction(self, number: Fraction) -> Fraction {
        match self {
            Rounding::Down => number.floor(),
            Rounding::Up => number.ceil(),
            Rounding::Nearest => (number + Fraction::new(1, 2)).floor(),
            Rounding::TowardZero => number.trunc(),
        }
    }

    fn of_real(self, number: &Real) -> Real {
        let up = || number.clone().negated().floor().negated();
        match self {
            Rounding::Up => up(),
            Rounding::TowardZero if number.is_negative() => up(),
            Rounding::Down | Rounding::TowardZero => number.floor(),
            Rounding::Nearest => number.plus(&Real::ratio(1, 2)).floor(),
        }
    }
}

impl Function {
    pub fn on_value(self, value: Value, store: &Store) -> Result<Value> {
        match self {
            Function::Round(_) if value.whole().is_some() => Ok(value),
            Function::Round(rounding) if value.is_short_number() => {
                store.number(rounding.of_fraction(store.fraction(value)?))
            }
            _ => match self.on_real(store.real(value)?) {
                result if value.is_short_number() && result.is_whole() && result.to_i64().is_none() => {
                    Err(Error::overflow())
                }
                result => store.of_real(&result),
            },
        }
    }

    pub fn on_fraction(self, number: Fraction) -> Result<Fraction> {
        let store = Store::new(&oddly_core::meter::Meter::unlimited());
        store.fraction(self.on_value(store.number(number)?, &store)?)
    }

    fn on_real(self, number: Real) -> Real {
        match self {
            Function::Round(rounding) => rounding.of_real(&number),
            Function::Other(function) => function(number),
        }
    }
}
