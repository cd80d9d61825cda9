"""The games of examples/, against a solver that is written by hand in Rust for each."""

import json
import re
from dataclasses import dataclass, field
from math import isclose
from statistics import geometric_mean

import measure
from measure import HERE, check, duration, memory, ratio, table

TOLERANCE = 1e-11
TURNS = 3
EXAMPLES = HERE.parent / "examples"


@dataclass(frozen=True)
class RealGame:
    name: str
    key: str
    """Of its example, and of its solver."""
    settings: dict[str, int] = field(default_factory=dict)
    """They replace the sheet's own, and are the solver's arguments."""
    outcome: str | None = None
    """The result whose chance is the answer. Otherwise that is the mean."""

    def sheet(self) -> str:
        folder = HERE / "games" if self.key == "pig" else EXAMPLES
        text = (folder / f"{self.key}.oddly").read_text()
        for name, value in self.settings.items():
            text = re.sub(rf"(?m)^set {name} = .*", f"set {name} = {value}", text)
        return text

    def answer(self, report: str) -> float:
        (output,) = json.loads(report)["outputs"]
        if self.outcome is None:
            return float(output["mean"])
        return float(output["probabilities"][output["outcomes"].index(self.outcome)])


GAMES = [
    RealGame("Pig to 100", "pig"),
    RealGame("A turn of Can't Stop", "cant-stop"),
    RealGame("Four heroes against three ogres", "party"),
    RealGame("A turn of Farkle", "farkle-turn"),
    RealGame("Shut the Box, twelve tiles", "shut-the-box"),
    RealGame("Blackjack from one deck", "blackjack"),
    RealGame("Poker hands from seven cards", "poker", outcome="flush"),
    RealGame("Yahtzee, the lower boxes", "yahtzee-card", {"first": 7, "last": 13}),
    RealGame("Yahtzee, the upper boxes", "yahtzee-card", {"first": 1, "last": 6}),
    RealGame("Yahtzee, the whole card", "yahtzee-card", {"first": 1, "last": 13}),
]


def quickest(*commands: tuple[str | int, ...]) -> list[measure.Run[measure.Fields]]:
    """Each command's best run. They take turns, since the machine's speed drifts."""
    turns = [[measure.rust(str(name), *words) for name, *words in commands] for _ in range(TURNS)]
    return [min(runs, key=lambda run: run.seconds) for runs in zip(*turns, strict=True)]


def against_solvers() -> None:
    rows = []
    ratios = []
    for game in GAMES:
        oddly = ("program", game.sheet(), "--float")
        ours, on_two, theirs = quickest((*oddly, 1), (*oddly, 2), (game.key, *game.settings.values()))
        same = isclose(game.answer(ours.answer["json"]), float(theirs.answer["answer"]), rel_tol=TOLERANCE)
        check(same, f"{game.name}: oddly's answer is that of the solver")
        check(ours.answer == on_two.answer, f"{game.name}: two threads give the same digits")
        ratios.append(ours.seconds / theirs.seconds)
        times = [duration(ours.seconds), memory(ours.peak), duration(theirs.seconds)]
        rows.append([game.name, *times, ratio(ratios[-1]), ratio(ours.seconds / on_two.seconds)])
    rows.append(["Geometric mean", "", "", "", ratio(geometric_mean(ratios)), ""])
    heads = ["Game", "oddly", "Its memory", "By hand", "Slower by", "Two cores gain"]
    table("Against Rust written for one game", heads, rows)


def growth() -> None:
    """Pig has about the cube of its goal in positions, so each of these has ten times as many as the one before."""
    goals = ["46", "100", "215"]
    runs = quickest(*(("program", GAMES[0].sheet().replace("100", goal), "--float") for goal in goals))
    rows = [[f"Pig to {goal}", duration(run.seconds), memory(run.peak)] for goal, run in zip(goals, runs, strict=True)]
    table("Ten times the positions", ["Game", "oddly", "Its memory"], rows)


def run() -> None:
    against_solvers()
    growth()
