"""AnyDice programs that loop over big rolls, against the same questions put to icepool. Both are timed in process."""

import json
import multiprocessing
import time
from collections.abc import Callable
from dataclasses import dataclass
from math import isclose
from statistics import geometric_mean
from typing import Any

import icepool  # type: ignore[import-untyped]
from measure import Run, check, duration, memory, ratio, rust, table

REPEATS = 3

Chances = dict[int, float]


@dataclass(frozen=True)
class Case:
    name: str
    program: str
    peer: Callable[[], Any]
    """Makes icepool's die."""


def largest_set() -> Any:
    return icepool.d10.pool(30).largest_count()


def longest_run() -> Any:
    return icepool.d20.pool(20).largest_straight()


def pairs_won() -> Any:
    return icepool.d6.pool(12).sort_pair(">", icepool.d6.pool(11), extra="drop").size()


def highest_uncancelled() -> Any:
    return (icepool.d6.pool(15) - icepool.d6.pool(15)).highest(1).sum()


def scored_dice() -> Any:
    """A plain sum of scored dice, which is quicker in icepool than any evaluator."""
    return 30 @ icepool.d10.map(lambda face: (face >= 7) + (face == 10) - (face == 1))


def total_with_bonus() -> Any:
    """A plain sum again."""
    return 60 @ icepool.d10.map(lambda face: face + 5 * (face == 10))


CASES = [
    Case(
        "The largest set in 30d10",
        """function: widest ROLL:s {
          WIDTH: 0
          loop FACE over {1..10} { if (ROLL = FACE) > WIDTH { WIDTH: ROLL = FACE } }
          result: WIDTH
        }
        output [widest 30d10]""",
        largest_set,
    ),
    Case(
        "The longest run in 20d20",
        """function: straight ROLL:s {
          BEST: 0
          RUN: 0
          loop FACE over {1..20} {
            if [ROLL contains FACE] { RUN: RUN + 1 } else { RUN: 0 }
            BEST: [highest of BEST and RUN]
          }
          result: BEST
        }
        output [straight 20d20]""",
        longest_run,
    ),
    Case(
        "12d6 against 11d6, rank by rank",
        """function: ATTACK:s beats DEFENCE:s {
          WINS: 0
          loop RANK over {1..#DEFENCE} { if RANK@ATTACK > RANK@DEFENCE { WINS: WINS + 1 } }
          result: WINS
        }
        output [12d6 beats 11d6]""",
        pairs_won,
    ),
    Case(
        "The highest of 15d6 that 15d6 do not cancel",
        """function: MINE:s cancelled by THEIRS:s {
          TOP: 0
          loop FACE over {1..6} { if [count FACE in MINE] > [count FACE in THEIRS] { TOP: FACE } }
          result: TOP
        }
        output [15d6 cancelled by 15d6]""",
        highest_uncancelled,
    ),
    Case(
        "A score for each die of 30d10",
        """function: net ROLL:s {
          HITS: 0
          loop DIE over ROLL { if DIE = 1 { HITS: HITS - 1 } else { HITS: HITS + (DIE >= 7) + (DIE = 10) } }
          result: HITS
        }
        output [net 30d10]""",
        scored_dice,
    ),
    Case(
        "The total of 60d10, and 5 for each 10",
        """function: boosted ROLL:s { result: ROLL + 5 * [count 10 in ROLL] }
        output [boosted 60d10]""",
        total_with_bonus,
    ),
]


def icepool_once(case: Case) -> Run[Chances]:
    start = time.perf_counter()
    die = case.peer()
    seconds = time.perf_counter() - start
    return Run(seconds, 0, {outcome: ways / die.denominator() for outcome, ways in die.items() if ways})


def icepool_best(case: Case) -> Run[Chances]:
    """icepool remembers its pools and sums, so each repeat has a fresh process."""
    runs = []
    for _ in range(REPEATS):
        with multiprocessing.get_context("spawn").Pool(1) as process:
            runs.append(process.apply(icepool_once, (case,)))
    return min(runs, key=lambda run: run.seconds)


def agree(ours: Chances, theirs: Chances) -> bool:
    return ours.keys() == theirs.keys() and all(isclose(ours[row], theirs[row], rel_tol=1e-14) for row in ours)


def run() -> None:
    rows = []
    leads = []
    for case in CASES:
        ours = rust("program", case.program)
        theirs = icepool_best(case)
        output = json.loads(ours.answer["json"])["outputs"][0]
        chances = dict(zip(output["outcomes"], output["probabilities"], strict=True))
        check(output["exact"] and agree(chances, theirs.answer), f"{case.name} is exact, and has icepool's chances")
        leads.append(theirs.seconds / ours.seconds)
        rows.append([case.name, duration(ours.seconds), duration(theirs.seconds), ratio(leads[-1]), memory(ours.peak)])
    rows.append(["Geometric mean", "", "", ratio(geometric_mean(leads)), ""])
    table("Loops over big rolls", ["Work", "oddly", "icepool", "Lead", "Peak memory"], rows)
