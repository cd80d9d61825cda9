"""A function of several rolls."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from itertools import compress, product, starmap
from math import prod
from typing import TYPE_CHECKING, Any, TypeAlias, TypeVar, overload

from . import _engine
from ._dice import die
from ._distribution import Distribution, mixed, outcomes_of
from ._engine import Table
from ._options import Options, work
from ._options import options as limited
from ._pool import Pool, together

if TYPE_CHECKING:
    from typing_extensions import Unpack

_A = TypeVar("_A")
_B = TypeVar("_B")
_C = TypeVar("_C")
_R = TypeVar("_R")
_Result: TypeAlias = _R | Distribution[_R]
_NO_ROLL = die([0])._table


@overload
def map(
    function: Callable[[_A, _B], _Result[_R]], a: Distribution[_A], b: Distribution[_B], /, **options: Unpack[Options]
) -> Distribution[_R]: ...
@overload
def map(
    function: Callable[[_A, _B, _C], _Result[_R]],
    a: Distribution[_A],
    b: Distribution[_B],
    c: Distribution[_C],
    /,
    **options: Unpack[Options],
) -> Distribution[_R]: ...
@overload
def map(function: Callable[..., _Result[_R]], /, *rolls: object, **options: Unpack[Options]) -> Distribution[_R]: ...
def map(function: Callable[..., Any], /, *rolls: object, **options: Unpack[Options]) -> Distribution[Any]:
    """Calls `function` with each way that some independent rolls can fall. It gives an outcome, or a roll to make next.

    A pool is passed as a sorted tuple, and any other value as it is. Pools that share dice or a deal stay related.

    >>> oddly.map(lambda attack, armour: "hit" if attack > armour else "miss", oddly.d(8), oddly.d(6)).exactly("hit")
    Fraction(9, 16)
    """
    if not callable(function):
        raise TypeError("map takes the function first, as in oddly.map(max, d(6), d(8))")
    with limited(**options):
        pools = [roll for roll in rolls if isinstance(roll, Pool)]
        if len(pools) > 1:
            return _map_pools(function, rolls)
        rolled = [roll.rolls() if isinstance(roll, Pool) else roll for roll in rolls] if pools else rolls
        arguments = [outcomes_of(roll) for roll in rolled]
        table = _every_case([roll for roll in rolled if isinstance(roll, Distribution)])
        cases: Iterable[tuple[Any, ...]] = product(*arguments)
        # In floating point, the rarest cases may have been left out.
        if table.rows() < prod(len(outcomes) for outcomes in arguments):
            kept = set(table.outcomes(work()))
            cases = compress(cases, (number in kept for number in range(max(kept, default=-1) + 1)))
        return mixed(table, starmap(function, cases))


def _every_case(rolls: list[Distribution[Any]]) -> Table:
    """A table with a row for each way that the rolls can fall together, in the order of `product`."""
    if len(rolls) == 1:
        return rolls[0]._table
    table = _NO_ROLL
    for roll in rolls:
        rows = len(roll.outcomes)
        table = _engine.pair(table, roll._table.recoded(range(rows), work()), rows, work())
    return table


def _map_pools(function: Callable[..., Any], rolls: tuple[object, ...]) -> Distribution[Any]:
    """Rolls all the pools as one, since they may not be independent."""
    places = [place for place, roll in enumerate(rolls) if isinstance(roll, Pool)]
    joint = together(*(roll.rolls() for roll in rolls if isinstance(roll, Pool)))

    def call(hands: tuple[Any, ...], *others: Any) -> Any:
        arguments = list(others)
        for place, hand in zip(places, hands, strict=True):
            arguments.insert(place, hand)
        return function(*arguments)

    return map(call, joint, *(roll for roll in rolls if not isinstance(roll, Pool)))
