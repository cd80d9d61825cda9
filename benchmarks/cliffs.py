"""Ordinary rolls that are easy to compute slowly, against `oddly 3d6`, as whole processes.

Each printed mean is checked against one that is worked out here by other means.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import geometric_mean

from measure import check, duration, ratio, table
from process import ODDLY, best, floor

CAP_SECONDS = 10.0
RUNS = 10
ROUNDING = 0.0051
"""Means are printed to two decimals."""
LONGEST_CHAIN = 40
NAMES = "abcefg"


@dataclass(frozen=True)
class Cliff:
    roll: str
    means: Sequence[float]
    """One for each output."""
    flags: Sequence[str] = ()
    label: str = ""
    """For a roll that is too long to show."""

    def __str__(self) -> str:
        return self.label or f"`{' '.join([self.roll, *self.flags])}`"


@dataclass(frozen=True)
class Die:
    sides: int
    explodes: bool = False

    def mean(self) -> float:
        """Of all that it rolls."""
        return (self.sides + 1) / 2 * (self.sides / (self.sides - 1) if self.explodes else 1)

    def at_least(self, face: int) -> list[float]:
        """The chance that none of its rolls shows this face or a higher one, that one does, and so on."""
        if face > self.sides:
            return [1.0]
        below = (face - 1) / self.sides
        if not self.explodes:
            return [below, 1 - below]
        again = 1 / self.sides
        return added([again**extra for extra in range(LONGEST_CHAIN)], [below, 1 - below - again])


def added(first: Sequence[float], second: Sequence[float]) -> list[float]:
    """The chances of the sum of two independent counts."""
    sums = [0.0] * (len(first) + len(second) - 1)
    for count, chance in enumerate(first):
        for more, other_chance in enumerate(second):
            sums[count + more] += chance * other_chance
    return sums


def mean_of_highest(keep: int, pool: Sequence[Die]) -> float:
    """A kept die adds 1 for each face that it reaches."""
    mean = 0.0
    for face in range(1, max(die.sides for die in pool) + 1):
        reaching = [1.0]
        for die in pool:
            reaching = added(reaching, die.at_least(face))
        mean += sum(min(count, keep) * chance for count, chance in enumerate(reaching))
    return mean


def mean_rounds(gains: Sequence[int], highest_target: int) -> list[float]:
    """For each target from 1: one round, and then the rounds for what is left."""
    means = [0.0]
    for target in range(1, highest_target + 1):
        means.append(1 + sum(means[max(0, target - gain)] for gain in gains) / len(gains))
    return means[1:]


def named_rolls() -> list[Cliff]:
    lets = "".join(f"let {name} = d20; " for name in NAMES)
    attacks = " + ".join(f"(if {name} == 20 then 4d6+4 else if {name} + 7 >= 15 then 2d6+4 else 0)" for name in NAMES)
    critical, hit = 18 / 20, 11 * 12 / 20
    # Each chain of d10s has on average 1/9 of a die on every face.
    successes_less_ones = 10 * (3 - 1) / 9
    return [
        Cliff(lets + attacks, [6 * (critical + hit)], label="Six attacks, each with its own `let` d20"),
        Cliff(lets + " + ".join(NAMES), [6 * Die(20).mean()], label="The sum of six `let` d20"),
        Cliff(
            "let p = 10d10!; count(p >= 8) - count(p == 1) + highest(p)",
            [successes_less_ones + mean_of_highest(1, [Die(10, explodes=True)] * 10)],
        ),
    ]


def pools() -> list[Cliff]:
    # The lowest die of an exploding pool is the last of some chain, and so shows 1 to 5.
    lowest_of_thirty = sum((faces / 5) ** 30 for faces in range(1, 6))
    mixed = [Die(sides, explodes=True) for sides in (4, 6, 8, 10)] * 2
    unlike = [Die(sides) for sides in range(2, 22)]
    return [
        Cliff("30d6!dl1", [30 * Die(6, explodes=True).mean() - lowest_of_thirty]),
        Cliff("{2d4!+2d6!+2d8!+2d10!}kh3", [mean_of_highest(3, mixed)]),
        Cliff("{20d20kh15+d6}kh3", [mean_of_highest(3, [*[Die(20)] * 20, Die(6)])]),
        Cliff(
            "{" + ",".join(f"d{die.sides}" for die in unlike) + "}kl10",
            [sum(die.mean() for die in unlike) - mean_of_highest(10, unlike)],
            label="`{d2,d3,...,d21}kl10`",
        ),
    ]


def sums() -> list[Cliff]:
    unlike = [Die(sides) for sides in range(2, 300)]
    two_d6 = [first + second for first in range(1, 7) for second in range(1, 7)]
    return [
        Cliff(
            "+".join(f"d{die.sides}" for die in unlike),
            [sum(die.mean() for die in unlike)],
            label="`d2+d3+...+d299`",
        ),
        Cliff("300d{1,2,100,101,5000}", [300 * (1 + 2 + 100 + 101 + 5000) / 5], ["--float"]),
        Cliff("(d20!)d6!", [Die(20, explodes=True).mean() * Die(6, explodes=True).mean()]),
        Cliff("(d100)d(d100)", [Die(100).mean() * (Die(100).mean() + 1) / 2]),
        Cliff("rounds(d6, 10000)", mean_rounds(range(1, 7), 10_000)[-1:]),
        Cliff("rounds(2d6, hp)", mean_rounds(two_d6, 500), ["--set", "hp=1..500"]),
    ]


def printed_means(printed: str) -> list[float]:
    """From `mean 10.50 · deviation ...`, or from the row of means in a table of several outputs."""
    lines = [line.partition("·")[0].split() for line in printed.splitlines()]
    return [float(word) for words in lines if words[:1] == ["mean"] for word in words[1:]]


def run() -> None:
    least = floor()
    cliffs = [*named_rolls(), *pools(), *sums()]
    rows: list[list[str]] = []
    times: list[float] = []
    for cliff in cliffs:
        attempt = best([ODDLY, cliff.roll, *cliff.flags], "", CAP_SECONDS, RUNS)
        if attempt.failure:
            rows.append([str(cliff), attempt.failure, ""])
            continue
        means = printed_means(attempt.printed.decode())
        check(len(means) == len(cliff.means), f"{cliff} has a mean for each output")
        errors = [abs(printed - true) for printed, true in zip(means, cliff.means, strict=True)]
        check(max(errors) < ROUNDING, f"{cliff} has its mean")
        rows.append([str(cliff), duration(attempt.seconds), ratio(attempt.seconds / least)])
        times.append(attempt.seconds)
    if times:
        mean = geometric_mean(times)
        which = "" if len(times) == len(cliffs) else f" of the {len(times)} that finish"
        rows.append([f"Geometric mean{which}", duration(mean), ratio(mean / least)])
    table("Awkward rolls", ["Roll", "oddly", f"Over `3d6` ({duration(least)})"], rows)
