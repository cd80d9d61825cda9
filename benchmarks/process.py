"""Commands timed as whole processes."""

import os
import shutil
import subprocess
import time
from collections.abc import Sequence
from dataclasses import dataclass
from threading import Timer

from measure import HERE, duration

ODDLY = os.environ.get("ODDLY") or str(HERE.parent / "target/release/oddly")
QUICK_SECONDS = 0.1
"""A quicker run is repeated, and its best time taken."""


@dataclass(frozen=True)
class Attempt:
    seconds: float
    failure: str
    """Empty if the command answered."""
    printed: bytes

    def __str__(self) -> str:
        return self.failure or duration(self.seconds)


def once(command: Sequence[str], given: str, cap: float, keep: bool = True) -> Attempt:
    """Runs a command with `given` as its input. Unless its output is kept, it goes to the null device."""
    # A timer, since subprocess's own timeout polls, and its sleeps would be a large part of a short run.
    timer = Timer(cap, lambda: process.kill())
    timer.start()
    try:
        start = time.perf_counter()
        out = subprocess.PIPE if keep else subprocess.DEVNULL
        process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=out, stderr=subprocess.DEVNULL)
        printed, _ = process.communicate(given.encode())
        seconds = time.perf_counter() - start
    finally:
        timer.cancel()
    if seconds >= cap:
        return Attempt(seconds, f"over {duration(cap)}", b"")
    return Attempt(seconds, f"exit status {process.returncode}" if process.returncode else "", printed or b"")


def best(command: Sequence[str], given: str, cap: float, runs: int = 3, keep: bool = True) -> Attempt:
    first = once(command, given, cap, keep)
    if first.failure or first.seconds > QUICK_SECONDS:
        return first
    repeats = [once(command, given, cap, keep) for _ in range(runs - 1)]
    return min(first, *repeats, key=lambda attempt: (bool(attempt.failure), attempt.seconds))


def peak(command: Sequence[str], given: str = "") -> int:
    """From GNU time, in a run of its own: a direct child's figure would start from this interpreter's size."""
    tool = shutil.which("gtime") or shutil.which("time")
    if not tool:
        return 0
    timed = [tool, "-f", "%M", *command]
    said = subprocess.run(timed, input=given.encode(), stdout=subprocess.DEVNULL, stderr=subprocess.PIPE).stderr
    last = said.strip().rpartition(b"\n")[2]
    return 1024 * int(last) if last.isdigit() else 0


def floor() -> float:
    """The time of `oddly 3d6`, nearly all of which is starting a process."""
    if not shutil.which(ODDLY):
        raise SystemExit(f"cannot run {ODDLY}; set ODDLY to an oddly binary, or unset it and use benchmarks/run")
    return best([ODDLY, "3d6"], "", 1.0, runs=50).seconds
