"""Simulation, against the same games written by hand in Rust and in plain Python, and against Probl."""

import json
import os
import subprocess
import time
from collections.abc import Callable
from random import choice, randint, sample
from statistics import fmean

import measure
import process
from measure import HERE, check, duration, ratio, table
from play import PROBL

PLAYS = 1_000_000
PEER_PLAYS = 50_000
"""Python and Probl play fewer, and their times are scaled."""
RUNS = 3


def raid() -> int:
    party, dragon = [20] * 6, 250
    while True:
        dragon -= sum(randint(1, 8) + 2 for _ in party if randint(1, 20) >= 9)
        if dragon <= 0:
            return 1
        for _ in range(2):
            hp = choice(party)
            party.remove(hp)
            if (left := hp - randint(1, 6) - randint(1, 6)) > 0:
                party.append(left)
            if not party:
                return 0
        party.sort()
        party[0] = min(20, party[0] + randint(1, 4))


def market() -> int:
    deck, points = [0] * 3 + [1] * 7, 0
    for _ in range(20):
        coins = sum(sample(deck, 5))
        points += 6 * (coins >= 8)
        deck.append(0 if coins >= 8 else 3 if coins >= 6 else 2 if coins >= 3 else 1)
    return points


def race() -> int:
    mover, other, is_first = 0, 0, True
    while (ahead := mover + randint(1, 6) + randint(1, 6)) < 100:
        mover, other, is_first = max(0, other - 10) if other == ahead else other, ahead, not is_first
    return int(is_first)


GAMES: dict[str, Callable[[], int]] = {"A party fight": raid, "A deck-builder": market, "A race": race}


def by_oddly(key: str, cores: int) -> tuple[float, list[float]]:
    """The best time of a whole process, and the interval of its mean."""
    allowed = ",".join(map(str, sorted(os.sched_getaffinity(0))[:cores]))
    command = ["taskset", "-c", allowed, process.ODDLY, "run", str(HERE / "games" / f"{key}.oddly")]
    times = []
    for _ in range(RUNS):
        start = time.perf_counter()
        printed = subprocess.check_output([*command, f"--simulate={PLAYS}", "--seed=1", "--format=json"])
        times.append(time.perf_counter() - start)
    return min(times), json.loads(printed)["outputs"][0]["simulated"]["mean"]


def by_probl(key: str) -> tuple[float, float]:
    """The time of a whole process on one thread, scaled to all the plays, and its mean to two decimals."""
    command = [PROBL, "run", str(HERE / "games" / f"{key}.probl"), f"--runs={PEER_PLAYS}", "--seed=1", "--threads=1"]
    start = time.perf_counter()
    printed = subprocess.check_output([*command, "--summary=0=mean"], text=True)
    return (time.perf_counter() - start) * PLAYS / PEER_PLAYS, float(printed.split("mean")[-1].split()[0])


def by_python(game: Callable[[], int]) -> tuple[float, float]:
    start = time.perf_counter()
    mean = fmean(game() for _ in range(PEER_PLAYS))
    return (time.perf_counter() - start) * PLAYS / PEER_PLAYS, mean


def run() -> None:
    rows = []
    for name, game in GAMES.items():
        key = game.__name__
        (alone, (low, high)), (together, _) = by_oddly(key, 1), by_oddly(key, 2)
        rust = measure.rust("simulations", key, PLAYS)
        (python, in_python), (probl, in_probl) = by_python(game), by_probl(key)
        # This is over five deviations of the difference, and Probl's rounding.
        allowed = 7 * (high - low) + 0.005
        means = [float(rust.answer["answer"]), in_python, in_probl]
        check(all(abs(mean - (low + high) / 2) < allowed for mean in means), f"{name}: the peers agree")
        ratios = [alone / rust.seconds, python / alone, probl / alone, alone / together]
        rows.append([name, duration(alone), *map(ratio, ratios)])
    head = ["Game", "oddly, one core", "Slower than Rust by", "Lead over Python", "Lead over Probl", "Two cores gain"]
    table(f"{PLAYS:,} simulated plays", head, rows)
