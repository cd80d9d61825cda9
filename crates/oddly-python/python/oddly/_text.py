"""Dice notation and AnyDice programs."""

from __future__ import annotations

from typing import TYPE_CHECKING

from . import _engine
from ._distribution import Distribution, of
from ._errors import read_note
from ._options import Options, work
from ._report import Report
from ._values import text, wrong

if TYPE_CHECKING:
    from typing_extensions import Unpack


def odds(roll: str, **options: Unpack[Options]) -> Distribution:
    """The odds of a roll in dice notation. A yes-or-no question gives 1 for yes. See `options` for the keywords.

    >>> oddly.odds("2d20kh1+5 >= ac", set={"ac": 15}).exactly(1)
    Fraction(319, 400)
    >>> oddly.odds("10d10>=8", dialect="roll20").mean
    3.0
    """
    tables, notes = _engine.evaluate([text(roll)], work(options))
    if len(tables) != 1:
        raise wrong(f"these values make {len(tables)} outputs", "use oddly.evaluate to get them all", "bad-option")
    return of(tables[0], tuple(read_note(*note) for note in notes) if notes else ())


def evaluate(*rolls: str, **options: Unpack[Options]) -> Report:
    """The odds of several rolls, with an output for each value that `set` gives a name.

    >>> [output.mean for output in oddly.evaluate("(n)d6", set={"n": range(1, 4)})]
    [3.5, 7.0, 10.5]
    """
    return _report(*_engine.evaluate([text(roll) for roll in rolls], work(options)))


def run(source: str | bytes, **options: Unpack[Options]) -> Report:
    """Runs an AnyDice program, given as text or as the bytes of a file in any usual encoding.

    >>> oddly.run('output [highest 3 of 4d6] named "ability"')[0]
    <Distribution 'ability': from 3 to 18, mean 12.24, exact>
    """
    if not isinstance(source, str | bytes):
        raise TypeError(f"run takes a program's text, not {type(source).__name__}; for a file, use path.read_bytes()")
    return _report(*_engine.run(source if isinstance(source, bytes) else text(source).encode(), work(options)))


def _report(tables: list[_engine.Table], notes: list[tuple[str, str | None]]) -> Report:
    report = Report(map(of, tables))
    report.__dict__["notes"] = tuple(read_note(*note) for note in notes)
    return report
