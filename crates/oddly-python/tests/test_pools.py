"""Pools and decks, against listing every roll."""

import itertools
import random
from collections import Counter
from fractions import Fraction

import pytest

import oddly
from oddly import d

FACES = {"numbers": [-1, 2, 3, 4], "words": ["a", "b", "c", "d"], "fractions": [Fraction(1, 2), 1, Fraction(3, 2), 2]}


def chances(odds):
    return {outcome: odds.exactly(outcome) for outcome in odds.outcomes}


def listed(rolls, question):
    ways = Counter(question(*roll) for roll in rolls)
    return {answer: Fraction(count, len(rolls)) for answer, count in ways.items()}


def without(dice, cancelling):
    return sorted((Counter(dice) - Counter(cancelling)).elements())


def two_pools(rng, faces):
    """Dice, or two hands of one deal; and every way that they can fall."""
    weighted = [*faces, rng.choice(faces)]
    if rng.random() < 0.5:
        pools = oddly.die(weighted).pool(3), oddly.die(weighted).pool(2)
        rolls = itertools.product(weighted, repeat=5)
    else:
        pools = oddly.Deck(weighted + faces[:2]).deal(3, 2)
        rolls = itertools.permutations(weighted + faces[:2], 5)
    return pools, [(sorted(roll[:3]), sorted(roll[3:])) for roll in rolls]


def changes(faces):
    """Each as it is done to two pools, and to two sorted lists."""
    return [
        (lambda p, q: p.highest(2), lambda p, q: p[-2:]),
        (lambda p, q: p.lowest(), lambda p, q: p[:1]),
        (lambda p, q: p.drop_highest(), lambda p, q: p[:-1]),
        (lambda p, q: p.drop_lowest(2), lambda p, q: p[2:]),
        (lambda p, q: p.join(q), lambda p, q: sorted(p + q)),
        (lambda p, q: p.without(q), without),
        (lambda p, q: p.only(faces[1:]), lambda p, q: [face for face in p if face in faces[1:]]),
        (lambda p, q: p.each(lambda face: min(face, faces[2])), lambda p, q: [min(face, faces[2]) for face in p]),
        (lambda p, q: p.each_face(lambda face, _: face), lambda p, q: sorted(set(p))),
    ]


@pytest.mark.parametrize("seed", range(30))
def test_questions_about_one_roll(seed):
    rng = random.Random(seed)
    faces = rng.choice(list(FACES.values()))
    (p, q), rolls = two_pools(rng, faces)
    for change, plainly in rng.sample(changes(faces), 2):
        p, rolls = change(p, q), [(plainly(*roll), roll[1]) for roll in rolls]
    questions = [
        (p.size(), lambda p, q: len(p)),
        (p.count(faces[1]), lambda p, q: p.count(faces[1])),
        (p.distinct(), lambda p, q: len(set(p))),
        (p.sets(), lambda p, q: sum(count >= 2 for count in Counter(p).values())),
        (q.largest_set(), lambda p, q: max(Counter(q).values())),
        (p.pairs(">=", q), lambda p, q: sum(a >= b for a, b in zip(p[::-1], q[::-1], strict=False))),
        (p.rolls(), lambda p, q: tuple(p)),
        (p.fold(0, lambda so_far, _, a, b: so_far + a * b, q), lambda p, q: sum(q.count(face) for face in p)),
    ]
    for answer, question in questions:
        assert chances(answer) == listed(rolls, question)
    (a, first), (b, second) = rng.sample(questions, 2)
    assert chances(oddly.together(a, b)) == listed(rolls, lambda *roll: (first(*roll), second(*roll)))


def test_questions_about_numbers():
    dice = d(6).pool(5)
    for answer, roll in [
        (dice.total(), "5d6"),
        (dice.nth(2), "nth(5d6, 2)"),
        (dice.longest_run(), "longest_run(5d6)"),
        (dice.draw(2).total(), "2d6"),
        (oddly.pool(d(6), d(8), 5).highest(2).total(), "{d6, d8, 5}kh2"),
        (dice.without(oddly.pool("no number", 6)).total(), "without(5d6, 6)"),
    ]:
        assert answer == oddly.odds(roll), roll
    assert d(6).pool(2, explode=6, depth=2).highest(2).total() == oddly.odds("2d6!kh2", explode_depth=2)
    with pytest.raises(oddly.InputError, match="'a', which is no number"):
        oddly.die(["a", 1]).pool(2).total()


def test_a_fold_sees_every_face_once_for_each_state():
    calls = []

    def step(faces, face, count):
        calls.append((faces, face, count))
        return (*faces, face)

    for dice in (d(4).pool(3), d(4).pool(3).lowest(), d(4).pool(3).highest()):
        calls.clear()
        assert dice.fold((), step).outcomes == ((1, 2, 3, 4),)
        assert len(calls) == len(set(calls))


def test_an_exception_arrives_unchanged():
    raised = KeyError("mine")

    def fail(*_):
        raise raised

    dice = d(6).pool(3)
    for call in [lambda: dice.fold(0, fail), lambda: dice.count(fail), lambda: oddly.play(0, fail)]:
        with pytest.raises(KeyError) as caught:
            call()
        assert caught.value is raised


@pytest.mark.parametrize(
    ("limit", "code"), [({"timeout": 0.1}, "time-limit"), ({"max_memory": "2MiB"}, "memory-limit")]
)
def test_limits_hold(limit, code):
    for call in [lambda: d(100).pool(100).rolls(**limit), lambda: oddly.play(0, lambda n: n + 1, **limit)]:
        with pytest.raises(oddly.LimitError) as caught:
            call()
        assert caught.value.code == code


def test_a_deck_keeps_its_counts():
    assert oddly.Deck({2: 4, 1: 4, "joker": 0}).cards == {1: 4, 2: 4} == oddly.Deck([1, 2] * 4).cards


def test_mistakes():
    dice = d(6).pool(3)
    with pytest.raises(TypeError, match="afterwards with map"):
        oddly.together(dice.total() + 1, dice.size())
    with pytest.raises(TypeError, match="pool"):
        dice.without(d(6))
    with pytest.raises(oddly.InputError, match="draws 2 of at most 1"):
        oddly.Deck(["a", "b", "c"]).deal(2, 2)


def test_map_keeps_pools_related():
    mine, yours = oddly.Deck([1, 2]).deal(1, 1)
    assert oddly.map(lambda *all: all, mine, d(1), "a", yours).outcomes == (((1,), 1, "a", (2,)), ((2,), 1, "a", (1,)))
    dice = d(6).pool(2)
    assert oddly.map(lambda both, top: both[-1] == top[0], dice, dice.highest()).exactly(1) == 1
    assert oddly.map(lambda a, b: a == b, d(6).pool(1), d(6).pool(1)).exactly(1) == Fraction(1, 6)


@pytest.mark.parametrize("collect", [iter, tuple, frozenset, lambda faces: dict.fromkeys(faces).keys()])
def test_any_collection_is_a_test(collect):
    assert d(6).pool(3).count(collect([5, 6])).mean == 1
    assert oddly.die(["a", "b"]).reroll(collect(["a"])).outcomes == ("b",)


def test_an_endless_test_stops():
    with pytest.raises(oddly.LimitError):
        d(6).pool(3).count(itertools.count(), timeout=0.05)


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda: d(6).pool(3).count(d(6).pool(1)), "not a roll"),
        (lambda: d(6).pool(3).count(d(6) == 6), "not a roll"),
        (lambda: d(6).pool(3).nth(0), "no rank 0"),
        (lambda: oddly.pool(d(sides) for sides in (6, 8)), "each die as an argument"),
        (lambda: oddly.Deck([d(6), 2]), "a card must be one outcome"),
    ],
)
def test_a_mistake_gets_no_answer(mistake, message):
    with pytest.raises((TypeError, oddly.InputError), match=message):
        mistake()
