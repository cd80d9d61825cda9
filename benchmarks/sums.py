"""The total of n dice, against FLINT, NumPy, icepool and the textbook's rolling rows."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from statistics import geometric_mean
from typing import Any

import icepool  # type: ignore[import-untyped]
import numpy as np
from flint import fmpz_poly, nmod_poly
from measure import CORES, Fields, Run, check, duration, memory, python, ratio, rust, table
from numpy.typing import NDArray
from process import ODDLY, best

# Exact tables are compared as polynomials, at this point and modulo this prime. examples/fingerprint has them too.
POINT = 1_234_567_890_123_456_789
PRIME = 2**61 - 1

D6 = [1] * 6
FAIR = [(100, 6), (1000, 6), (10000, 6), (100, 100), (1000, 20), (1000, 100)]
PRINTED = [(10000, 6), (3000, 20), (1000, 100)]
WEIGHTS = [3, 1, 4, 1, 5, 9, 2, 6, 5, 3, 5, 8, 9, 7, 9, 3, 2, 3, 8, 4]

Floats = NDArray[np.float64]


@dataclass(frozen=True)
class Race:
    name: str
    ours: Run[Fields]
    peer: Run[Any]

    @property
    def lead(self) -> float:
        return self.peer.seconds / self.ours.seconds

    def row(self) -> list[str]:
        return [self.name, duration(self.peer.seconds), duration(self.ours.seconds), ratio(self.lead)]

    def row_with_memory(self) -> list[str]:
        return [*self.row(), memory(self.peer.peak), memory(self.ours.peak)]


def heads(peer: str) -> list[str]:
    return ["Work", peer, "oddly", "Lead"]


def mean_row(races: Sequence[Race]) -> list[str]:
    return ["Geometric mean", "", "", ratio(geometric_mean(race.lead for race in races))]


def flint_power(weights: Sequence[int], dice: int) -> fmpz_poly:
    return fmpz_poly(list(weights)) ** dice


def flint_fingerprint(counts: fmpz_poly) -> int:
    return int(nmod_poly(counts, PRIME)(POINT))


def flint_probabilities(counts: fmpz_poly) -> list[float]:
    """Python divides whole numbers to the nearest float. This is not timed."""
    total = int(counts(1))
    return [int(count) / total for count in counts.coeffs()]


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


def floating_rows(run: Run[Fields]) -> tuple[NDArray[np.int64], Floats]:
    outcomes, chances = (run.answer[name].split() for name in ("outcomes", "probabilities"))
    return np.array(outcomes, dtype=np.int64), np.array(chances, dtype=np.float64)


def nearest(dice: int, sides: int) -> Race:
    peer = python(partial(flint_power, [1] * sides, dice), flint_probabilities)
    race = Race(f"{dice}d{sides}", rust("sums", "probabilities", dice, 1, *[1] * sides), peer)
    check(floating_rows(race.ours)[1].tolist() == peer.answer, f"{race.name} has the nearest floats")
    return race


def printed(dice: int, sides: int) -> Race:
    peer = python(partial(flint_power, [1] * sides, dice), flint_probabilities)
    command = [ODDLY, f"{dice}d{sides}", "--exact", "--format", "json"]
    [output] = json.loads(best(command, "", 10.0, runs=2).printed)["outputs"]
    # Below the normal range the JSON keeps 53 bits, and reading it rounds a second time.
    same = np.allclose(output["probabilities"], peer.answer, rtol=0, atol=5e-324)
    check(same and output["exact"], f"{dice}d{sides} prints the nearest floats")
    return Race(f"{dice}d{sides}", Run(best(command, "", 10.0, runs=30, keep=False).seconds, 0, {}), peer)


def floating(dice: int) -> Race:
    peer: Run[Floats] = python(partial(numpy_power, 6, dice, quick_length(5 * dice + 1)), np.asarray)
    race = Race(f"{dice}d6", rust("sums", "float", dice, 1, *D6), peer)
    outcomes, chances = floating_rows(race.ours)
    whole = np.zeros_like(peer.answer)
    whole[outcomes - dice] = chances
    # NumPy's error is absolute, and the power multiplies it by the number of dice.
    check(np.abs(whole - peer.answer).max() < 1e-15 * dice * whole.max(), f"{race.name} has NumPy's probabilities")
    return race


def billion_dice() -> list[str]:
    """No peer can hold this table, so it is checked against the mean and variance of the dice."""
    dice = 10**9
    ours = rust("sums", "float", dice, 1, *D6)
    outcomes, chances = floating_rows(ours)
    scores = (outcomes - 3.5 * dice) / np.sqrt(dice * 35 / 12)
    check(abs(chances @ scores) < 1e-9 and abs(chances @ scores**2 - 1) < 1e-9, "a billion d6 have their moments")
    return [f"{dice}d6", "not run", duration(ours.seconds), "", "", memory(ours.peak)]


def probabilities() -> None:
    races = [nearest(dice, sides) for dice, sides in FAIR]
    table("Every probability, in process", heads("FLINT"), [*(race.row() for race in races), mean_row(races)])
    table("The same as a whole process printing JSON", heads("FLINT"), [printed(*roll).row() for roll in PRINTED])
    rows = [floating(1000).row_with_memory(), floating(10**6).row_with_memory(), billion_dice()]
    table("Floating point", [*heads("NumPy"), "NumPy's memory", "oddly's"], rows)


def counted(name: str, dice: int, weights: Sequence[int], peer: Run[int] | None = None, job: str = "counts") -> Race:
    peer = peer or python(partial(flint_power, weights, dice), flint_fingerprint)
    race = Race(name, rust("sums", job, dice, 1, *weights), peer)
    check(int(race.ours.answer["fingerprint"]) == peer.answer, f"{name} has the peer's counts")
    return race


def weighted_row(dice: int, faces: int) -> list[str]:
    race = counted(f"{dice} dice of {faces} faces", dice, WEIGHTS[:faces])
    shared = rust("sums", "counts", dice, CORES, *WEIGHTS[:faces])
    check(shared.answer == race.ours.answer, f"threads do not change {race.name}")
    return [*race.row_with_memory(), ratio(race.peer.seconds / shared.seconds)]


def counts() -> None:
    with_memory = [*heads("FLINT"), "FLINT's memory", "oddly's"]
    races = [counted(f"{dice}d{sides}", dice, [1] * sides) for dice, sides in FAIR]
    table("Counts of fair dice", with_memory, [*(race.row_with_memory() for race in races), [*mean_row(races), "", ""]])
    rows = [weighted_row(dice, faces) for faces in (6, 20) for dice in (1000, 5000)]
    table("Counts of weighted dice", [*with_memory, f"Lead on {CORES} threads"], rows)

    rolling = rust("sums", "rolling", 11, 6)
    textbook = Run(rolling.seconds, rolling.peak, int(rolling.answer["fingerprint"]))
    # So few dice are listed at once.
    words = counted("11d6, rolling rows", 11, D6, textbook, job="table")
    pool = counted("100d6, icepool", 100, D6, python(partial(icepool_sum, 6, 100), icepool_fingerprint))
    table("Counts of few dice", heads("Peer"), [words.row(), pool.row()])
