"""Prints the tables for docs/performance.md. Start it with benchmarks/run, which builds what it needs."""

import sys
from collections.abc import Callable

import measure
import pools
import sums

SECTIONS: dict[str, Callable[[], None]] = {"sums": sums.run, "pools": pools.run}


def main(names: list[str]) -> int:
    for name in names:
        if name not in SECTIONS:
            print(f"there is no section {name!r}; try {', '.join(SECTIONS)}, or cutoffs alone", file=sys.stderr)
            return 2
    print(measure.machine(), end="\n\n")
    for name in names or SECTIONS:
        SECTIONS[name]()
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
