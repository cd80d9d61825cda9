"""The Python package against icepool, with the counts delivered as Python ints."""

import multiprocessing
import time
from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import partial
from statistics import geometric_mean
from typing import Any

import icepool  # type: ignore[import-untyped]
from measure import check, duration, python, ratio, table

import oddly

PROCESSES = 10
BUDGET_SECONDS = 2.0
WARM_UP_SIZES = (2, 3)

Answer = tuple[Sequence[Any], Sequence[int]]
Chances = dict[Any, Fraction]
# A size, such as the number of sides, and oddly's and icepool's way to the roll from that.
Case = tuple[int, Callable[[int], Any], Callable[[int], Any]]


def attack(die: Callable[[int], Any], sides: int) -> Any:
    damage = die(8)
    return die(sides).map(lambda roll: 2 @ damage + 3 if roll == sides else damage + 3 if roll > sides // 2 else 0)


def their_die(sides: int) -> Any:
    return icepool.Die(range(1, sides + 1))


def summed(dice: int) -> tuple[Callable[[int], Any], Callable[[int], Any]]:
    return lambda sides: dice @ oddly.d(sides), lambda sides: dice @ their_die(sides)


def best(keep: int, dice: int) -> tuple[Callable[[int], Any], Callable[[int], Any]]:
    return lambda sides: oddly.d(sides).keep_highest(keep, of=dice), lambda sides: their_die(sides).highest(dice, keep)


CASES: dict[str, Case] = {
    "d20+5": (20, lambda sides: oddly.d(sides) + 5, lambda sides: their_die(sides) + 5),
    "3d6": (6, *summed(3)),
    "3d6, from text": (6, lambda sides: oddly.odds(f"3d{sides}"), summed(3)[1]),
    "4d6kh3": (6, *best(3, 4)),
    "4d6kh3, from text": (6, lambda sides: oddly.odds(f"4d{sides}kh3"), best(3, 4)[1]),
    "2d20kh1": (20, *best(1, 2)),
    "d6!, depth 9": (6, lambda sides: oddly.d(sides).explode(depth=9), lambda sides: their_die(sides).explode()),
    "10d10cs>=8": (10, lambda sides: 10 @ (oddly.d(sides) >= 8), lambda sides: 10 @ (their_die(sides) >= 8)),
    "An attack, by map": (20, partial(attack, oddly.d), partial(attack, their_die)),
    "100d6": (6, *summed(100)),
    "20d100": (100, *summed(20)),
    "20d20kh10": (20, *best(10, 20)),
}


def delivered(case: Case, ours: bool, size: int | None = None) -> Answer:
    usual, our_way, their_way = case
    if ours:
        roll = our_way(size or usual)
        return roll.outcomes, roll.counts
    die = their_way(size or usual)
    return die.outcomes(), die.quantities()


def compute(name: str, ours: bool, sides: int | None = None) -> Answer:
    return delivered(CASES[name], ours, sides)


def chances(answer: Answer) -> Chances:
    total = sum(answer[1])
    return {outcome: Fraction(ways, total) for outcome, ways in zip(*answer, strict=True) if ways}


def first_time(work: Callable[[int | None], Answer]) -> tuple[float, Chances]:
    """Other sizes warm the code up, and leave icepool nothing to remember."""
    for size in WARM_UP_SIZES:
        work(size)
    start = time.perf_counter()
    answer = work(None)
    return time.perf_counter() - start, chances(answer)


def best_first_times(sides: Sequence[Callable[[int | None], Answer]]) -> list[tuple[float, Chances]]:
    """Each side takes a size, or None for the one to time, and must be picklable.

    The sides take turns, so that a slow spell of the machine falls on both.
    """
    runs: list[list[tuple[float, Chances]]] = [[] for _ in sides]
    for _ in range(PROCESSES):
        for work, own in zip(sides, runs, strict=True):
            if sum(run[0] for run in own) < BUDGET_SECONDS:
                with multiprocessing.get_context("spawn").Pool(1) as process:
                    own.append(process.apply(first_time, (work,)))
    return [min(own, key=lambda run: run[0]) for own in runs]


def run() -> None:
    rows, leads = [], []
    for name in CASES:
        sides = [partial(compute, name, side) for side in (True, False)]
        (ours, answer), (theirs, expected) = best_first_times(sides)
        again, theirs_again = (python(side, chances) for side in sides)
        check(answer == expected == again.answer == theirs_again.answer, f"{name} has icepool's chances")
        leads.append((theirs / ours, theirs_again.seconds / again.seconds))
        first = [duration(ours), duration(theirs), ratio(leads[-1][0])]
        rows.append([name, *first, duration(again.seconds), duration(theirs_again.seconds), ratio(leads[-1][1])])
    columns = list(zip(*leads, strict=True))
    rows.append(["Geometric mean", *(cell for column in columns for cell in ("", "", ratio(geometric_mean(column))))])
    heads = ["Work", "oddly", "icepool", "Lead", "oddly, repeated", "icepool, repeated", "Lead, repeated"]
    table("From Python", heads, rows)
