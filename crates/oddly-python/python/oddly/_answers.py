"""Answers that stand in for a plain bool or Fraction, where the plain one would mislead or fail."""

from __future__ import annotations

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
    """Prints its first digits."""

    def __str__(self) -> str:
        return str(Context(prec=17).divide(self.numerator, self.denominator))

    def __repr__(self) -> str:
        return f"<Fraction of about {self}>"

    def __format__(self, spec: str, /) -> str:
        return format(float(self), spec) if spec else str(self)

    def __reduce__(self) -> tuple[Any, ...]:
        return Fraction, (self.numerator, self.denominator)


def chance(answer: tuple[int, int] | float) -> Fraction | float:
    if not isinstance(answer, tuple):
        return answer
    exact = Fraction(*answer)
    return exact if exact.denominator.bit_length() <= _PRINTABLE_BITS else _LongFraction(exact)
