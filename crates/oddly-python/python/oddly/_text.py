"""Rolls, sheets and AnyDice programs."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Literal

from . import _engine
from ._dice import die
from ._distribution import Distribution, of
from ._errors import Note, read_note
from ._options import Options, work
from ._options import options as limited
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
    results = _engine.evaluate([text(roll)], work(options))
    tables = results.tables()
    if len(tables) != 1:
        raise wrong(f"these values make {len(tables)} outputs", "use oddly.evaluate to get them all", "bad-option")
    return of(tables[0], _notes(results))


def evaluate(*rolls: str, **options: Unpack[Options]) -> Report:
    """The odds of several rolls, with an output for each value that `set` gives a name.

    >>> [output.mean for output in oddly.evaluate("(n)d6", set={"n": range(1, 4)})]
    [3.5, 7.0, 10.5]
    """
    return _report(_engine.evaluate([text(roll) for roll in rolls], work(options)))


def run(
    source: str | bytes, *, language: Literal["rolls", "anydice"] | None = None, **options: Unpack[Options]
) -> Report:
    """Runs a sheet or an AnyDice program, given as text or as the bytes of a file in any usual encoding.

    The text decides which it is, unless `language` does. `set` overrides a sheet's own values for a name.

    >>> oddly.run("Sword: 2d6\\nAxe: d12")["Axe"].mean
    6.5
    >>> oddly.run('output [highest 3 of 4d6] named "ability"')[0]
    <Distribution 'ability': from 3 to 18, mean 12.24, exact>
    """
    if not isinstance(source, str | bytes):
        raise TypeError(f"run takes a file's text, not {type(source).__name__}; for a path, use path.read_bytes()")
    encoded = source if isinstance(source, bytes) else text(source).encode()
    return _report(_engine.run(encoded, language, work(options)))


def compare(rolls: Mapping[Any, Distribution | str | int], **options: Unpack[Options]) -> Report:
    """A report on some rolls under these labels, for one table, chart or DataFrame. Text is dice notation.

    >>> oddly.compare({"axe": oddly.d(12), "sword": "2d6"})["sword"].mean
    7.0
    """
    if not isinstance(rolls, Mapping):
        raise TypeError('compare takes a dict of labels and rolls, as in {"axe": d(12), "sword": 2 @ d(6)}')

    def labelled(label: object, roll: Distribution | str | int) -> Distribution:
        known = roll if isinstance(roll, Distribution) else odds(roll) if isinstance(roll, str) else die([roll])
        return known._like(known._table.labelled(text(str(label)), work()))

    with limited(**options):
        return Report(labelled(label, roll) for label, roll in rolls.items())


def _notes(results: _engine.Results) -> tuple[Note, ...]:
    return tuple(read_note(*note) for note in results.notes())


def _report(results: _engine.Results) -> Report:
    report = Report(map(of, results.tables()))
    report.__dict__.update(title=results.title(), notes=_notes(results))
    return report
