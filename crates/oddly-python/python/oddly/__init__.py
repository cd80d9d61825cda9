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
from ._mapping import map as map  # It is not in `__all__`, so that `import *` leaves Python's own `map` alone.
from ._options import Options, options
from ._play import BestPlay, Choice, best, best_play, play, steps, worst
from ._pool import Deck, Pool, pool, together
from ._report import Report
from ._roll import Roll, Throw, roll
from ._text import compare, evaluate, odds, run

__version__: str = _VERSION

__all__ = [
    "BestPlay",
    "Choice",
    "Deck",
    "Distribution",
    "Error",
    "InputError",
    "LimitError",
    "Note",
    "Options",
    "Pool",
    "Report",
    "Roll",
    "Throw",
    "best",
    "best_play",
    "compare",
    "d",
    "die",
    "evaluate",
    "highest",
    "lowest",
    "odds",
    "options",
    "play",
    "pool",
    "roll",
    "run",
    "steps",
    "sum_probabilities",
    "together",
    "worst",
]
