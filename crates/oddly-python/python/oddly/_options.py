"""The command line's options, as keywords and for a block of code."""

from __future__ import annotations

import builtins
import re
import time
from collections.abc import Iterable, Mapping
from contextlib import AbstractContextManager
from contextvars import ContextVar
from typing import TYPE_CHECKING, Any, TypedDict

from ._engine import Work
from ._errors import LimitError, Note
from ._values import count, outcome, text, wrong

if TYPE_CHECKING:
    from typing_extensions import Unpack


class Options(TypedDict, total=False):
    """The type of a dict of the keywords that `oddly.options` describes."""

    exact: bool
    float: bool
    timeout: builtins.float | None
    max_memory: int | str | None
    dialect: str | None
    explode_depth: int | None
    set: Mapping[str, int | str | Iterable[int]] | None


# One more than the most outputs, so that the engine refuses an endless list of values.
_MOST_VALUES = 100_001
_PLAIN = Work(None, None, None, "default", None, [])
# The checked options of the blocks that we are in, with `timeout` as a reading of the clock.
_in_force: ContextVar[dict[str, Any] | None] = ContextVar("oddly.options", default=None)


def _bytes(size: int | str) -> int:
    if isinstance(size, str):
        parts = re.fullmatch(r"(\d+\.?\d*) *(?:([kmgt])(i?b?)|b?)", size.strip().lower())
        unit = (1000 if parts[3] == "b" else 1024) ** (" kmgt".index(parts[2] or " ")) if parts else 0
        size = int(min(float(parts[1]) * unit, 2**62)) if parts else 0
    if outcome(size, "max_memory") < 1:
        raise wrong("max_memory is not a size", 'use a number of bytes, or a size such as "512MiB"', "bad-option")
    return int(size)


def _setting(name: str, values: int | str | Iterable[int]) -> str:
    if isinstance(values, range) and values.step == 1:
        values = f"{values.start}..{values.stop - 1}"
    elif not isinstance(values, str):
        several = zip(range(_MOST_VALUES), values if isinstance(values, Iterable) else [values], strict=False)
        values = ",".join(str(outcome(value, f"the value of {name}")) for _, value in several)
    return text(f"{name}={values}")


def _merged(given: Options) -> dict[str, Any]:
    """The options in force, with these on top. A limit that is in force can be lowered, and not raised."""
    for name in given.keys() - Options.__annotations__.keys():
        raise TypeError(f"there is no option {name!r}; use {', '.join(Options.__annotations__)}")
    merged = dict(_in_force.get() or {})
    if given.get("exact") and given.get("float"):
        raise wrong("exact and float exclude each other", "leave one out", "bad-option")
    for name, exact in (("exact", True), ("float", False)):
        if given.get(name):
            merged["exact"] = exact
        elif name in given and merged.get("exact") is exact:
            del merged["exact"]
    if (timeout := given.get("timeout")) is not None:
        if not timeout > 0:
            raise wrong(f"timeout is {timeout}", "use a number of seconds above 0", "bad-option")
        merged["timeout"] = min(time.monotonic() + timeout, merged.get("timeout", float("inf")))
    if (size := given.get("max_memory")) is not None:
        merged["max_memory"] = min(_bytes(size), merged.get("max_memory", 2**63))
    if (dialect := given.get("dialect")) is not None:
        merged["dialect"] = dialect
    if (depth := given.get("explode_depth")) is not None:
        merged["explode_depth"] = min(count(depth, "explode_depth"), 2**32 - 1)
    if (names := given.get("set")) is not None:
        if not isinstance(names, Mapping):
            raise TypeError('set takes a dict, such as {"ac": 15}')
        merged["set"] = [*merged.get("set", ()), *(_setting(name, values) for name, values in names.items())]
    return merged


def time_left(merged: Mapping[str, Any] | None = None) -> float | None:
    """The seconds that remain. The engine looks at the clock only in long work, so each call does so here."""
    deadline = (merged or _in_force.get() or {}).get("timeout")
    if deadline is not None and time.monotonic() >= deadline:
        raise LimitError(Note("time-limit", "the time limit was reached", "allow more time, or use fewer dice"))
    return None if deadline is None else float(deadline - time.monotonic())


def work(given: Options | None = None) -> Work:
    if not given and _in_force.get() is None:
        return _PLAIN
    merged = _merged(given or {})
    reading = merged.get("dialect", "default"), merged.get("explode_depth"), merged.get("set", ())
    return Work(merged.get("exact"), time_left(merged), merged.get("max_memory"), *reading)


class _Block:
    """No decorator, unlike contextlib's: on an `async def`, one would end before the work began."""

    def __init__(self, given: Options) -> None:
        self._given = given

    def __enter__(self) -> None:
        self._token = _in_force.set(_merged(self._given) if self._given else _in_force.get())

    def __exit__(self, *error: object) -> None:
        _in_force.reset(self._token)


def options(**given: Unpack[Options]) -> AbstractContextManager[None]:
    """Sets options for all the work in a `with` block, operators included. Functions take them as keywords too.

    exact, float
        Force whole counts, or floating point. By default, work is exact while that takes about a second.
    timeout
        Seconds, for the whole block or call.
    max_memory
        Bytes, or a size such as "512MiB", for each call. The default is 2 GiB.
    dialect
        Read notation as "roll20", "foundry" or "avrae" does.
    explode_depth
        The most extra rolls of an exploding die. The default cuts less than one roll in a billion short.
    set
        Numbers for the names in a roll, such as {"ac": 15}. With several, `evaluate` makes an output for each.

    >>> with oddly.options(float=True, timeout=5):
    ...     3 @ oddly.d(6)
    <Distribution: from 3 to 18, mean 10.50, floating point>
    """
    return _Block(given)
