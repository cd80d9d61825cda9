"""The total of n dice, against FLINT, NumPy, icepool and the textbook's rolling rows."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from statistics import geometric_mean
from typing import Any

import icepool  # type: ignore[import-untyped]
import numpy as np
from flint import fmpz_poly, nmod_poly
from measure import CORES, MIB, Fields, Run, check, duration, memory, python, ratio, rust, table, verdict
from numpy.typing import NDArray

# Exact tables are compared as polynomials, at this point and modulo this prime. examples/fingerprint has them too.
POINT = 1_234_567_890_123_456_789
PRIME = 2**61 - 1

D6 = [1] * 6
FAIR = [(100, 6), (1000, 6), (10000, 6), (100, 100), (1000, 20), (1000, 100)]
WEIGHTS = [3, 1, 4, 1, 5, 9, 2, 6, 5, 3, 5, 8, 9, 7, 9, 3, 2, 3, 8, 4]

Floats = NDArray[np.float64]


@dataclass(frozen=True)
class Race:
    name: str
    one: Run[Fields]
    every: Run[Fields]
    peer: Run[Any]

    @property
    def lead(self) -> float:
        return self.peer.seconds / self.one.seconds

    @property
    def peak(self) -> int:
        return max(self.one.peak, self.every.peak)

    def row(self, target: float | None) -> list[str]:
        times = [duration(run.seconds) for run in (self.peer, self.one, self.every)]
        goal = verdict(f"{target:g}x", self.lead >= target) if target else "none"
        return [self.name, *times, ratio(self.lead), ratio(self.peer.seconds / self.every.seconds), goal]


def heads(peer: str) -> list[str]:
    return ["Work", peer, "oddly, 1 thread", f"oddly, {CORES} threads", "Lead, 1", f"Lead, {CORES}", "Target"]


def flint_power(weights: Sequence[int], dice: int) -> fmpz_poly:
    return fmpz_poly(list(weights)) ** dice


def flint_fingerprint(counts: fmpz_poly) -> int:
    return int(nmod_poly(counts, PRIME)(POINT))


def icepool_sum(sides: int, dice: int) -> Any:
    # A new die each time, since a die remembers its sums.
    return dice @ icepool.Die(range(1, sides + 1))


def icepool_fingerprint(die: Any) -> int:
    return flint_fingerprint(fmpz_poly(list(die.quantities())))


def quick_length(least: int) -> int:
    """The first length from `least` with no prime factor above 5, which suits NumPy's FFT."""
    odds: list[int] = [3**threes * 5**fives for threes in range(20) for fives in range(14)]
    return min(odd << ((least - 1) // odd).bit_length() for odd in odds)


def numpy_power(sides: int, dice: int, length: int) -> Floats:
    spectrum = np.fft.rfft(np.full(sides, 1 / sides), length)
    return np.fft.irfft(spectrum**dice, length)[: dice * (sides - 1) + 1]


def ours(precision: str, dice: int, weights: Sequence[int]) -> tuple[Run[Fields], Run[Fields]]:
    one, every = (rust("sums", precision, dice, threads, *weights) for threads in (1, CORES))
    check(one.answer == every.answer, f"threads do not change the {precision} total of {dice} dice")
    return one, every


def exact(name: str, dice: int, weights: Sequence[int], peer: Run[int] | None = None) -> Race:
    peer = peer or python(partial(flint_power, weights, dice), flint_fingerprint)
    race = Race(name, *ours("exact", dice, weights), peer)
    check(int(race.one.answer["fingerprint"]) == peer.answer, f"{name} has the peer's counts")
    return race


def floating_rows(run: Run[Fields]) -> tuple[NDArray[np.int64], Floats]:
    outcomes, chances = (run.answer[name].split() for name in ("outcomes", "probabilities"))
    return np.array(outcomes, dtype=np.int64), np.array(chances, dtype=np.float64)


def floating(dice: int) -> Race:
    peer: Run[Floats] = python(partial(numpy_power, 6, dice, quick_length(5 * dice + 1)), np.asarray)
    race = Race(f"{dice}d6", *ours("float", dice, D6), peer)
    outcomes, chances = floating_rows(race.one)
    whole = np.zeros_like(peer.answer)
    whole[outcomes - dice] = chances
    # NumPy's error is absolute, and the power multiplies it by the number of dice.
    check(np.abs(whole - peer.answer).max() < 1e-15 * dice * whole.max(), f"{race.name} has NumPy's probabilities")
    return race


def billion_dice() -> tuple[Run[Fields], Run[Fields]]:
    """No peer can hold this table, so it is checked against the mean and variance of the dice."""
    dice = 10**9
    one, every = ours("float", dice, D6)
    outcomes, chances = floating_rows(one)
    scores = (outcomes - 3.5 * dice) / np.sqrt(dice * 35 / 12)
    check(abs(chances @ scores) < 1e-9 and abs(chances @ scores**2 - 1) < 1e-9, "a billion d6 have their moments")
    return one, every


def memory_row(race: Race) -> list[str]:
    answer = int(race.one.answer["bytes"])
    limit = 1.5 * answer + 16 * MIB
    size = memory(answer) if answer > MIB else f"{answer / 1024:.0f} KiB"
    return [race.name, size, memory(race.peer.peak), memory(race.peak), verdict(memory(limit), 0 < race.peak <= limit)]


def fill_limit(race: Race) -> None:
    size, rows = int(race.one.answer["bytes"]), []
    for name, part in (("The whole answer", size), ("The half that oddly stores", size // 2)):
        fill = rust("sums", "fill", part).seconds
        rows.append(
            [name, memory(part), duration(fill), *(ratio(run.seconds / fill) for run in (race.one, race.every))]
        )
    over = ["oddly's time over that, 1 thread", f"{CORES} threads"]
    table(f"Exact {race.name} against the limit", ["Bytes", "Size", "Allocate and fill", *over], rows)


def run() -> None:
    fair = [exact(f"{dice}d{sides}", dice, [1] * sides) for dice, sides in FAIR]
    one = geometric_mean(race.lead for race in fair)
    every = geometric_mean(race.peer.seconds / race.every.seconds for race in fair)
    mean = ["Geometric mean", "", "", "", ratio(one), ratio(every), verdict("15x", one >= 15)]
    table("Exact, fair dice", heads("FLINT"), [*(race.row(4) for race in fair), mean])

    weighted = [
        exact(f"{dice} dice of {faces} faces", dice, WEIGHTS[:faces]) for faces in (6, 20) for dice in (1000, 5000)
    ]
    table("Exact, weighted dice", heads("FLINT"), [race.row(2) for race in weighted])

    thousand, million, billion = floating(1000), floating(10**6), billion_dice()
    alone = ["1000000000d6", "not run", *(duration(run.seconds) for run in billion), "", "", "none"]
    table("Floating point", heads("NumPy"), [thousand.row(1), million.row(20), alone])

    rolling = rust("sums", "rolling", 11, 6)
    words = exact("11d6, rolling rows", 11, D6, Run(rolling.seconds, rolling.peak, int(rolling.answer["fingerprint"])))
    pool = exact("100d6, icepool", 100, D6, python(partial(icepool_sum, 6, 100), icepool_fingerprint))
    table("Exact, few dice", heads("Peer"), [words.row(2), pool.row(None)])

    peak = max(run.peak for run in billion)
    rows = [memory_row(race) for race in fair + weighted]
    rows.append([f"{million.name}, floating", "", memory(million.peer.peak), memory(million.peak), "none"])
    rows.append(["1000000000d6, floating", "", "not run", memory(peak), verdict("256 MiB", 0 < peak <= 256 * MIB)])
    table("Peak memory", ["Work", "Answer", "Peer", "oddly", "Target"], rows)

    fill_limit(fair[FAIR.index((10000, 6))])
