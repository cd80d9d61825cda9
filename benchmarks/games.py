"""The games of the play sections. Each has a file in games/ for oddly, and for each peer that reads files."""

from dataclasses import dataclass
from pathlib import Path

from measure import HERE


@dataclass(frozen=True)
class Game:
    """Its answer is a mean: the chance of winning, or else how long the game lasts."""

    key: str
    name: str

    def file(self, language: str) -> Path:
        return HERE / "games" / f"{self.key}.{language}"


RISK = Game("risk", "Risk, 100 against 100")
DUEL = Game("duel", "A duel from 200 hit points")
RUIN = Game("ruin", "Gambler's ruin, to 1000")
SQUARE = Game("square", "A walk in a square of 20")
COLLECTOR = Game("collector", "Rolls to see every face of a d20")
SNAKES = Game("snakes", "Turns of snakes and ladders")
YAHTZEE = Game("yahtzee", "Yahtzee in three rolls")
PIG = Game("pig", "Pig to 100")

CHAINS = [RISK, DUEL, RUIN, SQUARE]
"""The games that are won or lost with no choice to make."""
ALL = [*CHAINS, COLLECTOR, SNAKES, YAHTZEE, PIG]
