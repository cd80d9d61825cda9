"""Sheets against icepool: designs with records and sweeps, and questions about large pools and decks."""

import json
import multiprocessing
import time
from collections.abc import Callable
from dataclasses import dataclass
from math import isclose
from statistics import geometric_mean
from typing import Any

import icepool  # type: ignore[import-untyped]
from icepool import Deck, Die, Vector, d, d6, d10, d20, multiset_function
from measure import BUDGET_SECONDS, check, duration, memory, ratio, rust, table

Odds = dict[Any, float]
"""The chance of each outcome: a number, a name, or a tuple of fields."""


@dataclass(frozen=True)
class Case:
    name: str
    sheet: str
    peer: Callable[[], list[Any]]
    """icepool's die for each output."""


SYMBOLS = """def good = d{{}, {hit: 1}: 2, {hit: 2}, {edge: 1}: 2, {hit: 1, edge: 1}, {edge: 2}}
def bad = d{{}, {hit: 1}, {hit: 2}, {edge: 1}: 3, {edge: 2}, {hit: 1, edge: 1}}
repeat(12, good) - repeat(12, bad)"""


def symbols() -> list[Any]:
    good = Die([Vector(face) for face in [(0, 0), (1, 0), (1, 0), (2, 0), (0, 1), (0, 1), (1, 1), (0, 2)]])
    bad = Die([Vector(face) for face in [(0, 0), (1, 0), (2, 0), (0, 1), (0, 1), (0, 1), (0, 2), (1, 1)]])
    return [12 @ good - 12 @ bad]


BUILDS = """set ac = 6..25
def attack(r, bonus, fresh dice, extra) =
  if r == 20 then dice + dice + extra else if r > 1 and r + bonus >= ac then dice + extra else 0
Greatsword: repeat(2, attack(d20, 2, 2d6, 14))
Twin blades: repeat(3, attack(d20, 7, d8, 4))
Rogue: attack(2d20kh1, 7, d8 + 5d6, 4)"""


def builds() -> list[Any]:
    def attack(roll: Any, bonus: int, dice: Any, extra: int, ac: int) -> Any:
        hit, critical = dice + extra, 2 @ dice + extra
        return roll.map(lambda r: critical if r == 20 else hit if r > 1 and r + bonus >= ac else 0)

    armours = range(6, 26)
    return [
        *(2 @ attack(d20, 2, 2 @ d6, 14, ac) for ac in armours),
        *(3 @ attack(d20, 7, d(8), 4, ac) for ac in armours),
        *(attack(d20.highest(2), 7, d(8) + 5 @ d6, 4, ac) for ac in armours),
    ]


def joint_count() -> list[Any]:
    return [30 @ d10.map(lambda face: Vector((int(face >= 8), int(face == 1))))]


def width_and_sets() -> list[Any]:
    def both(pool: Any) -> Any:
        return pool.largest_count(), pool.keep_counts(">=", 2).unique().size()

    return [multiset_function(both)(d10.pool(20))]


class BestSet(icepool.MultisetEvaluator):  # type: ignore[misc]
    def next_state(self, state: int | None, _order: Any, face: int, count: int) -> int:
        return max(state or 0, face * count)


POKER = """def deck = each({rank: r, suit: s} for r in 2..14 for s in 1..4)
let hand = draw(deck, 5);
{suits: distinct(hand.suit) == 1, run: longest_run(hand.rank) == 5,
 most: largest_set(hand.rank), sets: sets(hand.rank)}"""


class Poker(icepool.MultisetEvaluator):  # type: ignore[misc]
    """The cards come by rank. The state is the one suit so far, the run, and the sets."""

    def next_state(self, state: Any, _order: Any, card: tuple[int, int], count: int) -> Any:
        rank, suit = card
        only_suit, last_rank, alike, run, most, sets = state or (None, 0, 0, 0, 0, 0)
        if count:
            only_suit = suit if only_suit in (None, suit) else 0
            alike = alike + 1 if rank == last_rank else 1
            run = run if rank == last_rank else run + 1 if abs(rank - last_rank) == 1 else 1
            return only_suit, rank, alike, run, max(most, alike), sets + (alike == 2)
        return only_suit, last_rank, alike, run, most, sets

    def final_outcome(self, state: Any, *_: Any) -> Any:
        only_suit, _rank, _alike, run, most, sets = state
        return int(only_suit > 0), int(run == 5), most, sets


def poker() -> list[Any]:
    return [Poker().evaluate(Deck([(rank, suit) for rank in range(2, 15) for suit in range(1, 5)]).deal(5))]


DESIGNS = [
    Case("Symbol dice, 12 against 12", SYMBOLS, symbols),
    Case("Three builds over 20 armour classes", BUILDS, builds),
    Case("Hits and ones of 30d10", "let p = 30d10; {hits: count(p >= 8), ones: count(p == 1)}", joint_count),
]

POOLS = [
    Case("", "largest_set(50d10)", lambda: [d10.pool(50).largest_count()]),
    Case("", "longest_run(30d20)", lambda: [d20.pool(30).largest_straight()]),
    Case("", "pairs(12d6 > 11d6)", lambda: [d6.pool(12).sort_pair(">", d6.pool(11)).size()]),
    Case("", "pairs(8d10 > 8d10)", lambda: [d10.pool(8).sort_pair(">", d10.pool(8)).size()]),
    Case("", "highest(without(15d6, 15d6))", lambda: [(d6.pool(15) - d6.pool(15)).highest(1).sum()]),
    Case("Width and sets of 20d10", "let p = 20d10; {width: largest_set(p), sets: sets(p)}", width_and_sets),
    Case("", "highest(each(face * n for face, n in 25d10))", lambda: [BestSet().evaluate(d10.pool(25))]),
    Case(
        "Points in a bridge hand",
        "draw(cards{0: 36, 1..4: 4}, 13)",
        lambda: [Deck([0] * 9 + [1, 2, 3, 4], times=4).deal(13).sum()],
    ),
    Case("Poker hands", POKER, poker),
]

GROWING = ["largest_set(20d10)", "largest_set(200d10)", "pairs(6d6 > 6d6)", "pairs(60d6 > 60d6)"]


def icepool_once(sheet: str) -> tuple[float, list[Odds]]:
    case = next(case for case in DESIGNS + POOLS if case.sheet == sheet)
    start = time.perf_counter()
    dice = case.peer()
    seconds = time.perf_counter() - start
    plain = [[tuple(outcome) if isinstance(outcome, Vector) else outcome for outcome in die.outcomes()] for die in dice]
    return seconds, [
        dict(zip(outcomes, map(float, die.probabilities()), strict=True))
        for outcomes, die in zip(plain, dice, strict=True)
    ]


def odds_of(output: dict[str, Any]) -> Odds:
    outcomes = map(tuple, output["values"]) if "values" in output else output["outcomes"]
    return dict(zip(outcomes, output["probabilities"], strict=True))


def icepool_seconds(case: Case, ours: list[Odds]) -> float:
    """icepool remembers its dice and pools, so each repeat has a fresh process."""
    times: list[float] = []
    while sum(times) < BUDGET_SECONDS and len(times) < 5:
        with multiprocessing.get_context("spawn").Pool(1) as process:
            seconds, theirs = process.apply(icepool_once, (case.sheet,))
        for mine, other in zip(ours, theirs, strict=True):
            same = all(
                isclose(mine.get(key, 0), other.get(key, 0), rel_tol=1e-12) for key in mine.keys() | other.keys()
            )
            check(same, f"{case.sheet} has icepool's probabilities")
        times.append(seconds)
    return min(times)


def compare(title: str, cases: list[Case]) -> None:
    rows = []
    leads = []
    for case in cases:
        ours = rust("program", case.sheet)
        outputs = json.loads(ours.answer["json"])["outputs"]
        check(all(output["exact"] for output in outputs), f"{case.sheet} is exact")
        seconds = icepool_seconds(case, [odds_of(output) for output in outputs])
        leads.append(seconds / ours.seconds)
        rows.append([case.name or f"`{case.sheet}`", duration(ours.seconds), duration(seconds), ratio(leads[-1])])
    table(
        title, ["Work", "oddly", "icepool", "Lead"], [*rows, ["Geometric mean", "", "", ratio(geometric_mean(leads))]]
    )


def run() -> None:
    compare("Designs", DESIGNS)
    compare("Questions about pools and decks", POOLS)
    rows = []
    for roll in GROWING:
        ours = rust("program", roll)
        result = "exact" if json.loads(ours.answer["json"])["outputs"][0]["exact"] else "floating point"
        rows.append([f"`{roll}`", result, duration(ours.seconds), memory(ours.peak)])
    table("Ten times the dice", ["Work", "Result", "oddly", "Peak memory"], rows)
