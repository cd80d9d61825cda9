"""Games, against the same games as sheets."""

import signal
from fractions import Fraction

import pytest

import oddly
from oddly import d


def test_a_duel_is_that_of_a_sheet():
    seen = []

    def blow(position):
        seen.append(position)
        mine, theirs, is_mine = position
        if min(mine, theirs) <= 0:
            return position
        return oddly.die([0, 0, 1, 3]).map(lambda n: (mine, theirs - n, False) if is_mine else (mine - n, theirs, True))

    sheet = "def wins(a, b) = a > 0 and not wins(b - d{0, 0, 1, 3}, a); wins(7, 8)"
    assert oddly.play((7, 8, True), blow).map(lambda end: end[0] > 0) == oddly.odds(sheet)
    assert len(seen) == len(set(seen))


def test_steps():
    assert oddly.steps(15, lambda left: left if left <= 0 else left - d(6)) == oddly.odds("rounds(d6, 15)")
    assert oddly.steps(d(2), lambda n: oddly.die([2])) == oddly.die([0, 1])
    tries = oddly.steps(1, lambda face: face if face == 6 else d(6))
    assert tries.mean == pytest.approx(6) and [note.code for note in tries.notes] == ["play-cut"]


def test_a_game_with_no_last_position():
    ends = oddly.play((0, False), lambda at: at if at[1] else d(2).map(lambda n: (at[0] + 1, n == 1)))
    assert ends.exactly((3, True)) == pytest.approx(1 / 8) and ends.notes[0].code == "play-cut"


def pig(position):
    if isinstance(position, int):
        return position
    scores, player, pot = position
    if scores[player] + pot >= 8:
        return 1 - player
    banked = tuple(score + pot * (index == player) for index, score in enumerate(scores))
    roll = d(6).map(lambda n: (scores, 1 - player, 0) if n == 1 else (scores, player, pot + n))
    return (oddly.worst if player else oddly.best)({"bank": (banked, 1 - player, 0), "roll": roll}) if pot else roll


def test_two_players_play_as_in_a_sheet():
    sheet = """def turn(me, you, pot) = if me + pot >= 8 then 1 else if pot == 0 then go(me, you, 0)
      else best(go(me, you, pot), 1 - turn(you, me + pot, 0))
    def go(me, you, pot) = let r = d6; if r == 1 then 1 - turn(you, me, 0) else turn(me, you, pot + r)
    turn(0, 0, 0)"""
    found = oddly.best_play(((0, 0), 0, 0), pig)
    assert found.odds == oddly.run(sheet)[0] == oddly.play(((0, 0), 0, 0), pig)
    assert found.strategy[(0, 0), 0, 2] == "roll" and all(scores == (0, 0) for scores, _, _ in found.strategy)


def test_passing_for_ever_is_never_chosen():
    found = oddly.best_play("go", lambda at: oddly.best({"pass": "go", "roll": d(6)}) if at == "go" else at)
    assert found.strategy == {"go": "roll"} and found.odds.exactly(6) == Fraction(1, 6)


def test_mistakes():
    with pytest.raises(oddly.InputError, match="can come to `'(ping|pong)'`"):
        oddly.play("ping", lambda at: "pong" if at == "ping" else "ping")
    with pytest.raises(TypeError, match="score="):
        oddly.play(0, lambda at: at or oddly.best({"left": "a", "right": "b"}))
    with pytest.raises(oddly.InputError, match="nothing to choose"):
        oddly.play(0, lambda at: oddly.best({}))


@pytest.mark.skipif(not hasattr(signal, "setitimer"), reason="it needs a timer")
def test_ctrl_c_stops_a_game():
    before = signal.signal(signal.SIGALRM, signal.default_int_handler)
    signal.setitimer(signal.ITIMER_REAL, 0.1)
    try:
        with pytest.raises(KeyboardInterrupt):
            oddly.play(0, lambda n: n + 1)
    finally:
        signal.signal(signal.SIGALRM, before)
