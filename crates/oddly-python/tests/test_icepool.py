"""Results against icepool's, which computes them another way."""

import operator
import random
from fractions import Fraction

import icepool
import pytest

import oddly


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
