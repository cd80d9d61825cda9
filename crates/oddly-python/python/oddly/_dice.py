"""Dice, built in code."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, SupportsIndex

from . import _engine
from ._distribution import Distribution, Operand, kept, of
from ._options import Options, on_the_clock, work
from ._options import options as limited
from ._values import count, outcome, whole, wrong

if TYPE_CHECKING:
    from typing_extensions import Unpack


def d(sides: SupportsIndex, **options: Unpack[Options]) -> Distribution:
    """A fair die with faces from 1 to `sides`.

    >>> 3 @ oddly.d(6)
    <Distribution: from 3 to 18, mean 10.50, exact>
    """
    return of(_engine.fair(max(outcome(sides, "the number of sides"), 0), work(options)))


def die(faces: Iterable[int] | Mapping[int, int], **options: Unpack[Options]) -> Distribution:
    """A die with these faces, each entry as likely as the next; or with a number of ways for each face.

    >>> oddly.die([1, 1, 2]) == oddly.die({1: 2, 2: 1})
    True
    """
    if not isinstance(faces, Iterable):
        raise TypeError("die takes a list or a dict of faces; for faces from 1 to 6, write oddly.d(6)")
    with limited(**options):
        return of(_engine.weighted(_faces_and_ways(faces), work()))


def _faces_and_ways(faces: Iterable[int] | Mapping[int, int]) -> Iterator[tuple[int, int]]:
    # A pandas Series is no Mapping, and iterating over it would give its weights as faces.
    if not hasattr(faces, "items"):
        return ((outcome(face, "a face"), 1) for face in on_the_clock(faces))
    return (_weighted(face, ways) for face, ways in on_the_clock(faces.items()))


def _weighted(face: int, ways: int) -> tuple[int, int]:
    face = outcome(face, "a face")
    ways = whole(ways, "a number of ways")
    if ways < 0:
        raise wrong(f"the face {face} has a negative number of ways", "use 0 or more", "negative-count")
    return face, ways


def _pool(rolls: tuple[Operand, ...]) -> Iterator[tuple[int, Operand]]:
    if not rolls or isinstance(rolls[0], list | tuple):
        raise TypeError("give each roll as an argument, as in highest(d(8), d(6)) or highest(*rolls)")
    return ((1, roll) for roll in rolls)


def highest(*rolls: Operand, keep: int = 1, **options: Unpack[Options]) -> Distribution:
    """The total of the best `keep` of these independent rolls or numbers.

    >>> oddly.highest(oddly.d(8).explode(), oddly.d(6).explode()).at_least(4)
    Fraction(13, 16)
    """
    return kept(_pool(rolls), "highest", keep, options)


def lowest(*rolls: Operand, keep: int = 1, **options: Unpack[Options]) -> Distribution:
    """The total of the worst `keep` of these independent rolls or numbers.

    >>> oddly.lowest(oddly.d(6), 4).counts
    (1, 1, 1, 3)
    """
    return kept(_pool(rolls), "lowest", keep, options)


def sum_probabilities(dice: SupportsIndex, sides: SupportsIndex = 6, **options: Unpack[Options]) -> list[float]:
    """The probability of each total of `dice` dice with faces from 1 to `sides`, lowest total first.

    >>> oddly.sum_probabilities(2, sides=2)
    [0.25, 0.5, 0.25]
    """
    dice = count(dice, "the number of dice")
    sides = max(outcome(sides, "the number of sides"), 0)
    return _engine.sum_probabilities(dice, sides, work(options))
