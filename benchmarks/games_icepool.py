"""The games in icepool: a step from each position, repeated for ever. Finished games step to themselves."""

from collections.abc import Callable
from fractions import Fraction
from functools import cache
from typing import Any

import icepool  # type: ignore[import-untyped]
from icepool import Die, d6, d8, d20

Position = tuple[int, int]
# All the wins are one position, and so are all the losses, which leaves icepool less to solve.
WON = (1, 0)
LOST = (0, 1)


def risk(repeat: int | str = "inf") -> Any:
    @cache
    def kills(attacking: int, defending: int) -> Any:
        # The pools are cut to one size, since icepool 2.1.3 pairs a lone attacker with the lower of two defenders.
        pairs = min(attacking, defending)
        return d6.pool(attacking).highest(pairs).sort_pair(">", d6.pool(defending).highest(pairs)).size()

    def step(attackers: int, defenders: int) -> Any:
        if attackers == 0 or defenders == 0:
            return WON if attackers else LOST
        deaths = min(attackers, defenders, 2)
        killed = kills(min(attackers, 3), min(defenders, 2))
        return killed.map(lambda count: (attackers - deaths + count, defenders - count))

    return icepool.map(step, Die([(100, 100)]), repeat=repeat).probability(WON)


def risk_round_by_round() -> Any:
    """Far quicker than solving the chain. Every round kills someone, so 200 of them finish any battle."""
    return risk(repeat=200)


def duel() -> Any:
    knight_blow = (d20 >= 9).if_else(d6, 0)
    ogre_blow = (d20 >= 12).if_else(d8, 0)

    def step(position: Position, dealt: int, taken: int) -> Position:
        knight, ogre = position
        if position in (WON, LOST):
            return position
        if dealt >= ogre:
            return WON
        return LOST if taken >= knight else (knight - taken, ogre - dealt)

    return icepool.map(step, Die([(200, 200)]), knight_blow, ogre_blow, repeat="inf").probability(WON)


def ruin() -> Any:
    bet = Die({1: 18, -1: 19})

    def step(chips: int) -> Any:
        return chips + bet if 0 < chips < 1000 else chips

    return icepool.map(step, Die([990]), repeat="inf").probability(1000)


def square() -> Any:
    def step(position: Position, face: int) -> Position:
        x, y = position
        if x == 20:
            return 20, 0
        if x == 0 or y in (0, 20):
            return 0, 0
        return x + (face <= 2) - (face in (3, 6)), y + (face in (4, 6)) - (face == 5)

    return icepool.map(step, Die([(10, 10)]), d6, repeat="inf").probability((20, 0))


CHANCE_OF_WINNING: dict[str, Callable[[], Fraction]] = {"risk": risk, "duel": duel, "ruin": ruin, "square": square}
