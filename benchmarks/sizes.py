"""The default table of NdS at every size, against `oddly 3d6`, as whole processes."""

from dataclasses import dataclass
from statistics import geometric_mean

from measure import check, duration, memory, ratio, table
from process import ODDLY, best, floor, peak

LARGEST = 10**9
STEPS = [digit * 10**power for power in range(9) for digit in (1, 2, 3, 6)] + [LARGEST]
CAP_SECONDS = 20.0


@dataclass(frozen=True)
class Cell:
    roll: str
    seconds: float
    peak: int


def cell(dice: int, sides: int) -> Cell:
    roll = f"{dice}d{sides}"
    run = best([ODDLY, roll], "", CAP_SECONDS)
    check(not run.failure, f"{roll} has a table")
    text = run.printed.decode()
    check(f"mean {dice * (sides + 1) / 2:.2f} " in text, f"{roll} has its mean")
    check(abs(sum(first_chances(text)) - 100) < 0.51, f"the chances of {roll} total 100%")
    return Cell(roll, run.seconds, peak([ODDLY, roll]))


def first_chances(printed: str) -> list[float]:
    """The first percentage in each row of a table. One that is too small to be a percentage counts as 0."""
    rows = [[word for word in line.split() if word.endswith("%") or "e-" in word] for line in printed.splitlines()]
    return [float(row[0].removesuffix("%")) for row in rows if len(row) == 2 and row[0].endswith("%")]


def run() -> None:
    least = floor()
    cells = [cell(dice, sides) for dice in STEPS for sides in STEPS if dice * sides <= LARGEST]
    cells.sort(key=lambda one: -one.seconds)
    rows = [[f"`{one.roll}`", duration(one.seconds), ratio(one.seconds / least), memory(one.peak)] for one in cells[:5]]
    mean = geometric_mean(one.seconds for one in cells)
    rows.append([f"Geometric mean of all {len(cells)}", duration(mean), ratio(mean / least), ""])
    rows.append(["Most memory", "", "", memory(max(one.peak for one in cells))])
    table("The slowest default tables", ["Roll", "oddly", f"Over `3d6` ({duration(least)})", "Peak memory"], rows)
