"""Exact dice probabilities, at any size.

>>> import oddly
>>> oddly.odds("4d6kh3").exactly(18)
Fraction(7, 432)
>>> (3 @ oddly.d(6) + 2).mean
12.5
"""

from ._dice import d, die, highest, lowest, sum_probabilities
from ._distribution import Distribution
from ._engine import VERSION as _VERSION
from ._errors import Error, InputError, LimitError, Note
from ._options import Options, options
from ._report import Report
from ._roll import Roll, Throw, roll
from ._text import evaluate, odds, run

__version__: str = _VERSION

__all__ = [
    "Distribution",
    "Error",
    "InputError",
    "LimitError",
    "Note",
    "Options",
    "Report",
    "Roll",
    "Throw",
    "d",
    "die",
    "evaluate",
    "highest",
    "lowest",
    "odds",
    "options",
    "roll",
    "run",
    "sum_probabilities",
]
