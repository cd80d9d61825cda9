"""Pools that keep their best dice, against icepool and Eurydice."""

import multiprocessing
import subprocess
import time
from dataclasses import dataclass
from math import isclose
from statistics import geometric_mean

import icepool  # type: ignore[import-untyped]
import numpy as np
from measure import BUDGET_SECONDS, Fields, Run, check, duration, memory, ratio, rust, table
from sums import floating_rows, icepool_fingerprint

CAP_SECONDS = 10.0
DEPTH = 4


@dataclass(frozen=True)
class Case:
    roll: str
    dice: dict[int, int]
    """How many dice have each number of sides."""
    keep: int
    explodes: bool = False

    def program(self) -> str:
        """The same roll in Eurydice's language, where a pool holds one kind of die and a function must join them."""
        shape = "{}d[explode d{}]" if self.explodes else "{}d{}"
        pools = [shape.format(count, sides) for sides, count in self.dice.items()]
        if len(pools) == 1:
            return f'set "explode depth" to {DEPTH} output [highest {self.keep} of {pools[0]}]'
        names = "ABCDEFGH"[: len(pools)]
        head = " and ".join(f"{name}:s" for name in names)
        best = f"{{1..{self.keep}}}@[sort {{{', '.join(names)}}}]"
        return f"function: best {head} {{ result: {best} }} output [best {' and '.join(pools)}]"


CASES = [
    Case("20d20kh10", {20: 20}, 10),
    Case("100d20kh20", {20: 100}, 20),
    Case("50d100kh10", {100: 50}, 10),
    Case("10d10!!kh5", {10: 10}, 5, explodes=True),
    Case("{4d6+3d8+2d10+2d12}kh5", {6: 4, 8: 3, 10: 2, 12: 2}, 5),
]


def icepool_once(case: Case) -> Run[int]:
    start = time.perf_counter()
    dice = []
    for sides, count in case.dice.items():
        dice += [icepool.d(sides).explode(depth=DEPTH) if case.explodes else icepool.d(sides)] * count
    total = icepool.Pool(dice).highest(case.keep).sum()
    return Run(time.perf_counter() - start, 0, icepool_fingerprint(total))


def icepool_seconds(case: Case, ours: Run[Fields]) -> float | None:
    """None if it passes the cap. icepool remembers its pools, so each repeat has a fresh process."""
    times: list[float] = []
    while sum(times) < BUDGET_SECONDS and len(times) < 3:
        with multiprocessing.get_context("spawn").Pool(1) as process:
            process.apply(int)  # Start-up does not count toward the cap.
            try:
                run = process.apply_async(icepool_once, (case,)).get(CAP_SECONDS)
            except multiprocessing.TimeoutError:
                return None
        check(run.answer == int(ours.answer["fingerprint"]), f"{case.roll} has icepool's counts")
        times.append(run.seconds)
    return min(times)


def eurydice_seconds(case: Case, ours: Run[Fields]) -> float | None:
    try:
        run = rust("pools", "eurydice", case.program(), timeout=CAP_SECONDS)
    except subprocess.TimeoutExpired:
        return None
    (outcomes, chances), (our_outcomes, our_chances) = floating_rows(run), floating_rows(ours)
    same = np.array_equal(outcomes, our_outcomes) and np.allclose(chances, our_chances, rtol=1e-12, atol=0)
    check(same, f"{case.roll} has Eurydice's probabilities")
    return run.seconds


def large_row(dice: int, sides: int, keep: int, precision: str) -> list[str]:
    """No peer finishes these, so the mean is checked against the sum, over the faces, of kept dice that reach each."""
    roll = f"{dice}d{sides}kh{keep}"
    ours = rust("pools", precision, roll, DEPTH)
    mean = 0.0
    for face in range(sides):
        reaching = np.ones(1)
        for _ in range(dice):
            reaching = np.convolve(reaching, [face / sides, 1 - face / sides])
        mean += float(reaching @ np.minimum(np.arange(dice + 1), keep))
    outcomes, chances = floating_rows(ours)
    check(isclose(float(outcomes @ chances), mean, rel_tol=1e-10), f"{roll} has its mean")
    result = "exact" if "fingerprint" in ours.answer else "floating point"
    work = f"`{roll}{' --exact' if precision == 'exact' else ''}`"
    return [work, result, duration(ours.seconds), memory(ours.peak)]


def run() -> None:
    ours = [rust("pools", "exact", case.roll, DEPTH) for case in CASES]
    rows = [[f"`{case.roll}`", duration(one.seconds)] for case, one in zip(CASES, ours, strict=True)]
    means = ["Geometric mean", ""]
    for peer in (icepool_seconds, eurydice_seconds):
        times = [peer(case, one) for case, one in zip(CASES, ours, strict=True)]
        leads = [(seconds or CAP_SECONDS) / one.seconds for seconds, one in zip(times, ours, strict=True)]
        for row, seconds, lead in zip(rows, times, leads, strict=True):
            over = "" if seconds else "over "
            row += [over + duration(seconds or CAP_SECONDS), over + ratio(lead)]
        # A capped time is a guess, so it does not count toward the mean.
        mean = geometric_mean(lead for lead, seconds in zip(leads, times, strict=True) if seconds)
        means += ["", ratio(mean)]
    table("Exact, keeping the highest", ["Work", "oddly", "icepool", "Lead", "Eurydice", "Lead"], [*rows, means])

    large = [large_row(100, 100, 50, "default"), large_row(1000, 100, 500, "default")]
    large.append(large_row(1000, 100, 500, "exact"))
    table("Large pools", ["Work", "Result", "oddly", "Peak memory"], large)
