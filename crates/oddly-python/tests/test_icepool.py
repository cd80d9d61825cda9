"""Results against icepool's, which computes them another way."""

import functools
import itertools
import operator
import random
import re
from collections import Counter
from collections.abc import Iterable, Mapping
from fractions import Fraction
from pathlib import Path

import icepool
import pytest

import oddly

MANUAL = (Path(__file__).parents[3] / "docs/python.md").read_text(encoding="utf-8").partition("## From icepool")[2]
SPELLINGS, _, ABSENT = MANUAL.partition("### Absent")


def rows_of(text):
    lines = [line for line in text.splitlines() if line.startswith("| ") and not line.startswith("| icepool |")]
    return [[cell.strip("`") for cell in line.strip("| ").split(" | ")] for line in lines]


def definitions(package):
    return "".join(re.findall(f"```python\n# {package}\n(.*?)```", SPELLINGS, re.DOTALL))


def same(ours, theirs):
    chances = {int(face): Fraction(ways, theirs.denominator()) for face, ways in theirs.items() if ways}
    assert ours.outcomes == tuple(sorted(chances))
    assert [Fraction(ways, ours.total) for ways in ours.counts] == [chances[face] for face in ours.outcomes]
    assert ours.probabilities == tuple(float(chances[face]) for face in ours.outcomes)
    assert ours.mean == float(sum(face * chance for face, chance in chances.items()))


def pair(rng, faces=range(-6, 10)):
    weights = {face: rng.randint(1, 4) for face in rng.sample(faces, rng.randint(2, 5))}
    return oddly.die(weights), icepool.Die(weights)


@pytest.fixture(params=range(25))
def rng(request):
    return random.Random(request.param)


@pytest.mark.parametrize("name", ["add", "sub", "mul", "floordiv", "mod", "lt", "le", "gt", "ge"])
def test_operators(rng, name):
    apply, number = getattr(operator, name), rng.choice([-3, 2, 5])
    (a, x), (b, y) = pair(rng), pair(rng, [-4, -2, -1, 1, 3, 7])
    same(apply(a, b), apply(x, y))
    same(apply(a, number), apply(x, number))
    same(apply(number, b), apply(number, y))


def test_other_operators(rng):
    (a, x), (b, y) = pair(rng), pair(rng, range(5))
    same(a**b, x**y)
    same(-a, -x)
    same(abs(a), abs(x))
    same(a.eq(b), x == y)
    same(a.ne(b), x != y)
    same(b @ a, y @ x)
    same(30 @ a, 30 @ x)


def test_keeps(rng):
    (a, x), (b, y) = pair(rng), pair(rng)
    dice, keep = rng.randint(1, 7), rng.randint(1, 7)
    same(a.keep_highest(keep, of=dice), x.pool(dice).highest(keep).sum())
    same(a.keep_lowest(keep, of=dice), x.pool(dice).lowest(keep).sum())
    same(oddly.highest(a, b, a, keep=2), icepool.highest(x, y, x, keep=2))
    same(oddly.lowest(a, b, 3), icepool.lowest(x, y, 3))


def test_the_best_of_many_sizes():
    sizes = range(2, 22)
    same(oddly.highest(*map(oddly.d, sizes), keep=10), icepool.Pool([icepool.d(n) for n in sizes]).highest(10).sum())


def test_new_rolls(rng):
    a, x = pair(rng)
    faces, depth = rng.sample(a.outcomes, len(a.outcomes) // 2), rng.randint(0, 4)
    same(a.explode(depth=depth), x.explode(depth=depth))
    same(a.explode(faces, depth=depth), x.explode(faces, depth=depth))
    same(a.reroll(faces), x.reroll(faces, depth="inf"))
    same(a.reroll(faces, once=True), x.reroll(faces, depth=1))


def test_map(rng):
    (a, x), (b, y) = pair(rng), pair(rng)
    same(a.map(lambda n: b + n if n % 2 else n // 3), x.map(lambda n: y + n if n % 2 else n // 3))


def test_chances(rng):
    (a, x), at = pair(rng), rng.randint(-15, 25)
    a, x = 3 @ a, 3 @ x
    assert (a.exactly(at), a.at_least(at), a.at_most(at)) == tuple(
        x.probability(sign, at) for sign in ("==", ">=", "<=")
    )
    assert a.deviation == pytest.approx(x.sd(), rel=1e-14)


def test_text():
    same(oddly.odds("4d6kh3"), icepool.d6.highest(4, 3))
    same(oddly.odds("10d10cs>=8"), 10 @ (icepool.d10 >= 8))
    same(oddly.run("output 3d[explode d6]")[0], 3 @ icepool.d6.explode(depth=2))


def names_for(package, **more):
    """What the manual takes as given on one side."""
    names = {name: getattr(package, name) for name in [*package.__all__, "map"]}
    d6 = package.d(6)
    names.update(more, x=2 @ d6, p=d6.pool(3), q=d6.pool(2), deck=package.Deck(dict.fromkeys(range(1, 6), 4)))
    exec(definitions(package.__name__), names)
    return names


def assert_alike(ours, theirs):
    if isinstance(theirs, icepool.MultisetExpression):
        assert_alike(ours.rolls(), theirs.expand())
    elif isinstance(theirs, icepool.Deck):
        assert ours.cards == dict(theirs)
    elif isinstance(theirs, icepool.Die):
        chances = {
            tuple(face) if isinstance(face, icepool.Vector) else face: Fraction(ways, theirs.denominator())
            for face, ways in theirs.items()
            if ways
        }
        assert {face: ours.exactly(face) for face in ours.outcomes} == chances
    elif isinstance(theirs, Mapping):
        assert_alike(sorted(ours.items()), sorted(theirs.items()))
    elif isinstance(theirs, Iterable):
        for one, other in zip(ours, theirs, strict=True):
            assert_alike(one, other)
    else:
        assert float(ours) == pytest.approx(float(theirs), rel=1e-9)


@pytest.mark.parametrize(("theirs", "ours"), rows_of(SPELLINGS))
def test_the_manual_translates_icepool_rightly(theirs, ours):
    their_names = names_for(icepool, **{f"d{sides}": icepool.d(sides) for sides in (2, 4, 6, 8, 10, 20)})
    our_names = names_for(oddly, functools=functools, itertools=itertools, Counter=Counter)
    assert_alike(eval(ours, our_names), eval(theirs, their_names))


def test_the_manual_mentions_all_of_icepool():
    classes = ["Die", "Deck", "Deal", "MultiDeal", "Pool", "MultisetEvaluator", "Vector", "Symbols"]
    methods = {name for kind in classes for name in dir(getattr(icepool, kind)) if not name.startswith("_")}
    their_side = " ".join([definitions("icepool"), *(row[0] for row in rows_of(MANUAL))])
    assert {*icepool.__all__, *methods} - set(re.findall(r"\w+", their_side)) == set()
    assert all(len(row) == 3 for row in rows_of(ABSENT))
