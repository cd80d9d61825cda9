"""Answers that stand in for a plain bool or Fraction, where the plain one would mislead or fail."""

from __future__ import annotations

from collections.abc import Callable
from decimal import Context
from fractions import Fraction
from typing import Any, NoReturn

# By default, Python refuses to print an int of more than 4,300 digits.
_PRINTABLE_BITS = 14_000


class Verdict:
    """What `==` and `!=` give for a distribution and a number: true or false, but no 1 or 0 to compute with."""

    def __init__(self, truth: bool) -> None:
        self._truth = truth

    def __bool__(self) -> bool:
        return self._truth

    def __repr__(self) -> str:
        return repr(self._truth)

    def __index__(self) -> NoReturn:
        raise TypeError("`roll == 6` asks whether the two are the same thing; for its odds, write `roll.eq(6)`")


class _LongFraction(Fraction):
    """Prints its first digits, and so do the long results of arithmetic with it."""

    def __str__(self) -> str:
        return str(Context(prec=17).divide(self.numerator, self.denominator))

    def __repr__(self) -> str:
        return f"<Fraction of about {self}>"

    def __format__(self, spec: str, /) -> str:
        return format(float(self), spec) if spec else str(self)

    def __reduce__(self) -> tuple[Any, ...]:
        return Fraction, (self.numerator, self.denominator)


def _printable(exact: Fraction) -> Fraction:
    bits = max(exact.numerator.bit_length(), exact.denominator.bit_length())
    return exact if bits <= _PRINTABLE_BITS else _LongFraction(exact)


def _with_printable_result(operator: Callable[..., Any]) -> Callable[..., Any]:
    def apply(*operands: Any) -> Any:
        result = operator(*operands)
        return _printable(result) if isinstance(result, Fraction) else result

    return apply


_BINARY = ("add", "sub", "mul", "truediv", "mod", "pow")
for _name in ("neg", "pos", "abs", *_BINARY, *(f"r{name}" for name in _BINARY)):
    setattr(_LongFraction, f"__{_name}__", _with_printable_result(getattr(Fraction, f"__{_name}__")))


def chance(answer: tuple[int, int] | float) -> Fraction | float:
    return _printable(Fraction(*answer)) if isinstance(answer, tuple) else answer
