"""Takes in a user's iterable under the limits in force. `die(itertools.count())` has no end, and must still stop.

Each item passes through a loop in Python, so Ctrl-C is heard as well.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import TypeVar

from ._options import on_the_clock, work

_T = TypeVar("_T")

# The memory that a kept item takes: a small object, its place in a list or a set, and the engine's copy.
_ITEM_BYTES = 128
# Memory is checked once in so many items.
_CHECK_EVERY = 4096


def check_room(items: int, each: int = 1) -> None:
    """Now and then, refuses if so many items are too many to keep. `each` is their size, as a multiple of the usual."""
    if items % _CHECK_EVERY == 0:
        work().check_memory(items * each * _ITEM_BYTES)


def to_keep(items: Iterable[_T]) -> Iterator[_T]:
    """The items, for as long as there is time, and memory to keep them all."""
    for taken, item in enumerate(on_the_clock(items), 1):
        if taken % _CHECK_EVERY == 0:
            check_room(taken)
        yield item
