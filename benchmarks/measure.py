"""Timing and tables for every section. Each measurement has a fresh process, so that its peak memory is its own."""

import math
import multiprocessing
import os
import platform
import subprocess
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Generic, TypeVar

HERE = Path(__file__).resolve().parent
CORES = os.cpu_count() or 1
MIB = 1 << 20
BUDGET_SECONDS = 0.5
BATCH_SECONDS = 1e-3

T = TypeVar("T")
Raw = TypeVar("Raw")


@dataclass(frozen=True)
class Run(Generic[T]):
    seconds: float
    peak: int
    """Resident bytes of the whole process after the first run; 0 where the system does not say."""
    answer: T


Fields = dict[str, str]


def _system_field(path: str, name: str) -> str:
    lines = Path(path).read_text().splitlines() if Path(path).exists() else []
    return next((line.partition(":")[2].strip() for line in lines if line.startswith(name)), "")


def _timed(work: Callable[[], Raw], summary: Callable[[Raw], T]) -> Run[T]:
    start = time.perf_counter()
    answer = work()
    best = time.perf_counter() - start
    peak = 1024 * int(_system_field("/proc/self/status", "VmHWM").removesuffix("kB") or 0)
    while time.perf_counter() - start < BUDGET_SECONDS:
        runs = math.ceil(BATCH_SECONDS / best)
        batch = time.perf_counter()
        for _ in range(runs - 1):
            work()
        last = work()
        best = min(best, (time.perf_counter() - batch) / runs)
        del last
    return Run(best, peak, summary(answer))


def python(work: Callable[[], Raw], summary: Callable[[Raw], T], timeout: float = 3600) -> Run[T]:
    """Times `work`, and brings back the untimed `summary` of its answer. Both must be picklable.

    After `timeout` seconds it stops the work, and raises TimeoutError.
    """
    with multiprocessing.get_context("spawn").Pool(1) as process:
        process.apply(int)  # Start-up does not count toward the timeout.
        try:
            return process.apply_async(_timed, (work, summary)).get(timeout)
        except multiprocessing.TimeoutError as error:
            raise TimeoutError(f"no answer in {duration(timeout)}") from error


def rust(example: str, *arguments: object, timeout: float | None = None) -> Run[Fields]:
    """Runs one of examples/, which times itself and prints lines of a name and its values."""
    command = [str(HERE / "target/release/examples" / example), *map(str, arguments)]
    lines = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True, timeout=timeout).stdout.splitlines()
    fields = {name: values for name, _, values in (line.partition(" ") for line in lines)}
    return Run(float(fields.pop("seconds")), int(fields.pop("peak")), fields)


def check(holds: bool, claim: str) -> None:
    if not holds:
        raise SystemExit(f"a check failed: {claim}")


def machine() -> str:
    processor = _system_field("/proc/cpuinfo", "model name") or platform.machine()
    rustc = subprocess.run(["rustc", "--version"], check=True, stdout=subprocess.PIPE, text=True).stdout.split()[1]
    peers = ", ".join(f"{name} {version(name)}" for name in ("python-flint", "numpy", "icepool"))
    return (
        f"{processor}, {CORES} cores, {platform.system()}. Rust {rustc}, Python {platform.python_version()}, {peers}."
    )


def duration(seconds: float) -> str:
    unit, size = next((pair for pair in (("s", 1.0), ("ms", 1e-3), ("µs", 1e-6)) if seconds >= pair[1]), ("ns", 1e-9))
    return f"{float(f'{seconds / size:.3g}'):g} {unit}"


def memory(size: float) -> str:
    return f"{size / MIB:.1f} MiB" if size else "unknown"


def ratio(times: float) -> str:
    return f"{times:.1f}x" if times < 100 else f"{times:,.0f}x"


def table(title: str, heads: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    print(f"### {title}\n")
    for row in (heads, ["---", *["---:"] * (len(heads) - 1)], *rows):
        print(f"| {' | '.join(row)} |")
    print(flush=True)
