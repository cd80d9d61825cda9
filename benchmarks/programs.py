"""AnyDice programs against Eurydice, both as whole processes that print JSON."""

import gzip
import json
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from math import isclose
from pathlib import Path
from statistics import geometric_mean

import process
from measure import HERE, duration, memory, ratio, table
from process import Attempt, best

ODDLY = [process.ODDLY, "run", "-", "--format", "json"]
EURYDICE = [str(HERE / "target/release/examples/eurydice")]
CAP_SECONDS = 2.0
RISK_SECONDS = 60.0
FEW = 12

DUEL = """
function: duel ATTACK:s against DEFENCE:s {
  LOSSES: 0
  loop RANK over {1..#DEFENCE} { LOSSES: LOSSES + (RANK@DEFENCE < RANK@ATTACK) }
  result: LOSSES
}
output [duel Nd6 against Nd6]
"""


@dataclass(frozen=True)
class Race:
    name: str
    ours: Attempt
    theirs: Attempt
    peak: int
    difference: str

    @property
    def lead(self) -> float:
        return self.theirs.seconds / self.ours.seconds

    def row(self) -> list[str]:
        lead = "" if self.ours.failure or self.theirs.failure else ratio(self.lead)
        return [self.name, str(self.ours), str(self.theirs), lead, memory(self.peak)]


def difference(ours: bytes, theirs: bytes) -> str:
    """The first disagreement, or nothing."""
    our_tables, their_tables = (
        [dict(zip(one["outcomes"], one["probabilities"], strict=True)) for one in json.loads(printed)["outputs"]]
        for printed in (ours, theirs)
    )
    if len(our_tables) != len(their_tables):
        return f"{len(our_tables)} outputs against {len(their_tables)}"
    for number, (our, their) in enumerate(zip(our_tables, their_tables, strict=True), 1):
        for outcome in sorted(our.keys() | their.keys()):
            a, b = our.get(outcome, 0.0), their.get(outcome, 0.0)
            if not isclose(a, b, rel_tol=1e-9, abs_tol=1e-290):
                return f"output {number}, outcome {outcome}: {a:.11g} against {b:.11g}"
    return ""


def race(name: str, program: str, cap: float) -> Race:
    ours, theirs = best(ODDLY, program, cap), best(EURYDICE, program, cap)
    differs = "" if ours.failure or theirs.failure else difference(ours.printed, theirs.printed)
    size = 0 if ours.failure else process.peak(ODDLY, program)
    # The answers are dropped, as a file's worth of them can be large.
    ours, theirs = (Attempt(attempt.seconds, attempt.failure, b"") for attempt in (ours, theirs))
    return Race("`" + name.replace("|", "\\|").replace("`", "'") + "`", ours, theirs, size, differs)


def read(path: Path) -> Iterator[tuple[str, str]]:
    try:
        lines = (gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()).splitlines()
    except (OSError, EOFError) as error:
        raise SystemExit(f"cannot read {path}: {error}") from error
    for number, line in enumerate(lines, 1):
        try:
            if line.strip():
                case = json.loads(line)
                yield str(case["id"]), case["program"] + ""
        except (ValueError, KeyError, TypeError) as error:
            raise SystemExit(f'{path}:{number}: write one {{"id": "...", "program": "..."}} on each line') from error


def shared_rows(races: Sequence[Race]) -> list[list[str]]:
    differing = [one for one in races if one.difference]
    rows = [["Answers that differ", str(len(differing))]]
    rows += [[f"Differs: {one.name}", one.difference] for one in differing]
    return [*rows, ["Peak memory of oddly's finished runs", memory(max(one.peak for one in races))]]


def report(title: str, cases: Sequence[tuple[str, str]]) -> None:
    if not cases:
        raise SystemExit(f"{title} holds no programs")
    races = [race(name, program, CAP_SECONDS) for name, program in cases]
    heads = ["Program", "oddly", "Eurydice", "Lead", "Peak memory"]
    if len(races) <= FEW:
        floor = min(best(ODDLY, "output d6", CAP_SECONDS).seconds for _ in range(3))
        rows = [[*one.row(), "" if one.ours.failure else ratio(one.ours.seconds / floor)] for one in races]
        table(f"{title}: each program", [*heads, f"Over `output d6` ({duration(floor)})"], rows)

    finished, rest = [one for one in races if not one.theirs.failure], [one for one in races if one.theirs.failure]
    both = [one for one in finished if not one.ours.failure]
    losses = [one for one in finished if one.ours.failure or one.lead < 1]
    left = [one for one in rest if one.ours.failure]
    rows = [[f"Eurydice finishes in {duration(CAP_SECONDS)}", f"{len(finished)} of {len(races)}"]]
    if both:
        mean, lowest = geometric_mean(one.lead for one in both), min(both, key=lambda one: one.lead)
        rows.append([f"Geometric mean lead, on the {len(both)} both finish", ratio(mean)])
        rows.append(["Lowest lead", ratio(lowest.lead)])
    rows.append(["oddly is slower or fails", str(len(losses))])
    if rest:
        rows.append(["Of the rest, oddly finishes", f"{len(rest) - len(left)} of {len(rest)}"])
    table(title, ["Measure", "Result"], rows + shared_rows(races))
    for name, some in (("losses", losses), ("neither finishes", left)):
        if some:
            table(f"{title}: {name}", heads, [one.row() for one in some])


def run(files: Sequence[Path] = ()) -> None:
    process.floor()
    for title, cases in [(path.name, list(read(path))) for path in files]:
        report(title, cases)
    if not files:
        report("Programs", [(path.stem, path.read_text()) for path in sorted(HERE.glob("programs/*.txt"))])


def risk() -> None:
    process.floor()
    races: list[Race] = []
    dice, expected = 4, 0.0
    while expected <= RISK_SECONDS:
        one = race(f"{dice}d6", f"N: {dice}{DUEL}", RISK_SECONDS)
        if one.theirs.failure:
            print(f"Eurydice stopped at {dice}d6: {one.theirs}", file=sys.stderr)
            break
        races.append(one)
        dice += 1
        # Each side has C(N+5, 5) sorted rolls, and a pair of them takes N comparisons.
        expected = one.theirs.seconds * ((dice + 5) / dice) ** 2 * dice / (dice - 1)
    if not races:
        raise SystemExit("Eurydice finished no duel")
    rows = [one.row() for one in races]
    table("A duel, rank by rank", ["Each side", "oddly", "Eurydice", "Lead", "Peak memory"], rows)
    table("The duels", ["Measure", "Result"], shared_rows(races))
