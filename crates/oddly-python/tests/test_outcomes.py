"""Outcomes that are not whole numbers."""

import enum
import json
import pickle
import subprocess
import sys
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path
from typing import NamedTuple

import pytest

import oddly
from oddly import d


class Grade(enum.Enum):
    MISS = 0
    HIT = 1


class Blow(NamedTuple):
    grade: Grade
    damage: int


@dataclass(frozen=True)
class Foe:
    health: int
    armour: int


def chances(odds):
    return {outcome: odds.exactly(outcome) for outcome in odds.outcomes}


def test_outcomes_are_sorted_or_else_as_first_seen():
    assert oddly.die(["b", "c", "a", "b"]).outcomes == ("a", "b", "c")
    assert oddly.die([3, "a", None, 1]).outcomes == (3, "a", None, 1)
    assert d(2).map(lambda n: Grade(2 - n)).outcomes == (Grade.HIT, Grade.MISS)
    assert d(3).map(lambda n: Fraction(1, n)).outcomes == (Fraction(1, 3), Fraction(1, 2), 1)
    assert d(2).map(lambda n: n == 2) == oddly.die([0, 1]) and type(d(2).map(bool).outcomes[0]) is int


def test_a_result_may_be_a_roll_of_anything():
    mixed = d(2).map(lambda n: oddly.die(["a", "b", "b"]) if n == 1 else oddly.odds("d2 vs d2"))
    expected = {"a": 4, "b": 8, "win": 3, "tie": 6, "lose": 3}
    assert chances(mixed) == {name: Fraction(ways, 24) for name, ways in expected.items()}
    assert mixed.exactly("other") == 0 and mixed.mean is None
    assert oddly.die([d(2), 3]) == oddly.die({1: 1, 2: 1, 3: 2})


def test_what_is_no_outcome():
    for result, words in [(0.5, "float"), ([1], "unhashable"), ((1, d(6)), "roll it first"), (d(6).pool(2), "total")]:
        with pytest.raises(TypeError, match=words):
            d(2).map(lambda _, result=result: result)
    with pytest.raises(oddly.InputError, match="map"):
        oddly.die(["a"]) + 1


def test_a_function_of_several_rolls_is_called_once_for_each_case():
    calls = []
    odds = oddly.map(
        lambda *case: calls.append(case) or case[0] * len(case[1]), d(3), oddly.die(["a", "bb", "bb"]), "sure"
    )
    assert odds == d(3) * oddly.die([1, 2, 2])
    assert sorted(calls) == [(n, word, "sure") for n in (1, 2, 3) for word in ("a", "bb")]
    assert oddly.map(max, d(6).pool(3)) == d(6).keep_highest(of=3)


def test_conditions_rerolls_and_equality():
    colour = oddly.die({"red": 1, "green": 2, "blue": 3})
    warm = colour.given(lambda name: name != "blue")
    assert chances(warm) == {"green": Fraction(2, 3), "red": Fraction(1, 3)} and warm.condition == Fraction(1, 2)
    assert warm == colour.reroll("blue") and "blue" not in str(warm) and "50.00%" in str(warm)
    assert colour.eq("red").mean == 1 / 6 and colour.ne(colour).exactly(0) == Fraction(14, 36)
    assert d(6).given(lambda n: n > 2) == d(4) + 2
    assert oddly.odds("d2 vs d2").given(lambda name: name != "tie").exactly("win") == Fraction(1, 2)
    with pytest.raises(oddly.InputError, match="no outcome passes"):
        d(6).given(lambda n: n > 6)


def test_fields_become_marginals_columns_and_a_grid():
    blow = d(4).map(lambda n: Blow(Grade(n > 1), n // 2))
    assert blow.fields == ("grade", "damage") and blow.field("grade").exactly(Grade.HIT) == Fraction(3, 4)
    assert blow.marginals[1] == oddly.die([0, 1, 1, 2])
    assert blow.to_pandas().values.tolist() == [[Grade.MISS, 0, 0.25], [Grade.HIT, 1, 0.5], [Grade.HIT, 2, 0.25]]
    assert "grade \\ damage" in blow._repr_html_()
    foes = oddly.compare({"weak": d(2).map(lambda n: Foe(n, 0)), "strong": oddly.die([Foe(2, 0)])})
    assert foes.to_pandas().to_dict("list") == {
        "health": [1, 2],
        "armour": [0, 0],
        "weak": [0.5, 0.5],
        "strong": [0, 1],
    }
    assert oddly.die([(1,), (1, 2)]).fields is None


def test_compare_labels_anything():
    report = oddly.compare({"axe": d(12), "sword": "2d6", "fist": 1, "named": oddly.odds("d4")})
    assert [output.label for output in report] == ["axe", "sword", "fist", "named"]
    assert list(report.to_pandas().columns) == ["axe", "sword", "fist", "named"]
    assert json.loads(report.render("json"))["outputs"][1]["mean"] == 7


def test_a_value_stays_text():
    assert "<b>" not in oddly.die(["<b>", 1, "1", "\ud800"])._repr_html_()


def stored():
    mine, yours = oddly.Deck({"ace": 2, "king": 3}).deal(1, 2)
    dice = d(4).pool(2, explode=4, depth=1).join(oddly.pool(3)).highest(2).each(lambda n: d(n)).each_face(max)
    both = oddly.together({"mine": mine.count("ace"), "yours": yours.count("ace")})
    return [
        oddly.compare({"both": both, "coin": oddly.die(["h", "t"])}),
        oddly.Deck(["a", "b", "b"]),
        mine,
        yours,
        dice,
    ]


@pytest.mark.parametrize("is_from_file", [False, True])
def test_pickles(is_from_file):
    pickled = (Path(__file__).parent / "format-2.pickle").read_bytes() if is_from_file else pickle.dumps(stored())
    report, deck, mine, yours, dice = pickle.loads(pickled)
    assert [report, deck] == stored()[:2] and report["both"].fields == ("mine", "yours")
    assert oddly.together(mine.count("ace"), yours.count("ace")) == report["both"]
    assert dice.total() == stored()[-1].total()


TYPED = """
from typing_extensions import assert_type
import oddly
from oddly import Distribution, Pool, d

def plain(roll: Distribution) -> Distribution:
    return roll + 1

def repeated(times: int, text: str) -> str:
    return text * times

def stake(chips: int) -> int | Distribution[int]:
    return chips if chips in (0, 9) else chips + oddly.die([-1, 1])

assert_type(d(6).map(str), Distribution[str])
assert_type(d(6).map(lambda n: d(n)), Distribution[int])
assert_type(oddly.die({"a": 1}).given(str.islower).outcomes, tuple[str, ...])
assert_type(oddly.map(repeated, d(6), oddly.die(["a"])), Distribution[str])
assert_type(oddly.Deck({"ace": 4}).draw(2).highest(), Pool[str])
assert_type(oddly.pool(d(6), d(8)).fold("", lambda text, face, count: text * count), Distribution[str])
assert_type(oddly.together(d(6).pool(2).total(), d(6).pool(2).rolls()), Distribution[tuple[int, tuple[int, ...]]])
assert_type(oddly.play(3, stake), Distribution[int])
mixture = oddly.die([oddly.d(4), oddly.d(6)])
weighted = oddly.die({oddly.d(4): 1, oddly.d(6): 2})
choice = oddly.best({"small": oddly.d(4), "large": oddly.d(6)})
faces: tuple[int, ...] = mixture.outcomes + weighted.outcomes
"""


def test_a_type_checker_follows_the_outcomes(tmp_path):
    (tmp_path / "game.py").write_text(TYPED)
    run = subprocess.run([sys.executable, "-m", "mypy", "--strict", "game.py"], cwd=tmp_path, capture_output=True)
    assert run.returncode == 0, run.stdout.decode()


def test_an_enum_in_a_tuple_shows_its_name():
    shown = str(oddly.die([(Grade.HIT,), (Grade.HIT, "a")]))
    assert "(HIT,)" in shown and "(HIT, 'a')" in shown


def test_fields_that_look_alike_stay_apart():
    shown = str(oddly.die([(1, 0), ("1", 0)]))
    assert "'1'" in shown


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda: d(6).map({1: 6}), "for a dict"),
        (lambda: d(6).map(lambda n: (face for face in range(n))), "make it a tuple"),
        (lambda: oddly.die([(1, 2)]).field(0), "marginals"),
    ],
)
def test_a_mistake_says_what_to_write(mistake, message):
    with pytest.raises(TypeError, match=message):
        mistake()
