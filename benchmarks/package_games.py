"""The Python package's pools, decks, folds and games against icepool's, each on its first call."""

from collections.abc import Callable
from functools import partial
from statistics import geometric_mean
from typing import Any

import icepool  # type: ignore[import-untyped]
from measure import check, duration, ratio, table
from package import WARM_UP_SIZES, Answer, Case, best_first_times, delivered

import oddly

Pair = tuple[int, int]


def faces(sides: int) -> range:
    """icepool remembers its work on part of a die, such as the 1 to 3 of a d6, so a warm-up has faces of its own."""
    return range(101, 101 + sides) if sides in WARM_UP_SIZES else range(1, sides + 1)


def our_die(sides: int) -> Any:
    return oddly.d(sides) + 100 if sides in WARM_UP_SIZES else oddly.d(sides)


def their_die(sides: int) -> Any:
    return icepool.Die(faces(sides)) if sides in WARM_UP_SIZES else icepool.d(sides)


def of_dice(sides: int, ours: Callable[[Any], Any], theirs: Callable[[Any], Any]) -> Case:
    """Each side's question is given a die."""
    return sides, lambda size: ours(our_die(size)), lambda size: theirs(their_die(size))


def of_cards(hand: int, ours: Callable[[Any, int], Any], theirs: Callable[[Any, int], Any]) -> Case:
    """Each side's question is given a deck with four cards of each of 13 ranks, and the size of a hand."""
    return (
        13,
        lambda ranks: ours(oddly.Deck(dict.fromkeys(faces(ranks), 4)), min(hand, ranks)),
        lambda ranks: theirs(icepool.Deck(faces(ranks), times=4), min(hand, ranks)),
    )


def our_set_and_run(dice: Any) -> Any:
    return oddly.together(dice.largest_set(), dice.longest_run())


def their_set_and_run(dice: Any) -> Any:
    return dice.largest_count(), dice.largest_straight()


def their_largest_sets(hands: Any) -> Any:
    mine, yours = hands
    return mine.largest_count(), yours.largest_count()


QUESTIONS: dict[str, Case] = {
    "Largest set of 3d6": of_dice(6, lambda die: die.pool(3).largest_set(), lambda die: die.pool(3).largest_count()),
    "Eights or better in 10d10": of_dice(
        10, lambda die: die.pool(10).count(lambda face: face >= 8), lambda die: 10 @ (die >= 8)
    ),
    "Highest 5 of 12d12": of_dice(
        12, lambda die: die.pool(12).highest(5).total(), lambda die: die.pool(12).highest(5).sum()
    ),
    "Longest run of 12d12": of_dice(
        12, lambda die: die.pool(12).longest_run(), lambda die: die.pool(12).largest_straight()
    ),
    "Pairs won, 5d10 against 5d10": of_dice(
        10,
        lambda die: die.pool(5).pairs(">", die.pool(5)),
        lambda die: die.pool(5).sort_pair(">", die.pool(5)).size(),
    ),
    "Total of 8d6 without 6d6": of_dice(
        6, lambda die: die.pool(8).without(die.pool(6)).total(), lambda die: (die.pool(8) - die.pool(6)).sum()
    ),
    "Largest set and longest run of 20d10": of_dice(
        10,
        lambda die: our_set_and_run(die.pool(20)),
        lambda die: icepool.multiset_function(their_set_and_run)(die.pool(20)),
    ),
    "Largest set of 5 cards": of_cards(
        5, lambda deck, hand: deck.draw(hand).largest_set(), lambda deck, hand: deck.deal(hand).largest_count()
    ),
    "Largest sets of two hands of 5": of_cards(
        5,
        lambda deck, hand: oddly.together(*(cards.largest_set() for cards in deck.deal(hand, hand))),
        lambda deck, hand: icepool.multiset_function(their_largest_sets)(deck.deal((hand, hand))),
    ),
}


# Each step is written out for both sides, so that neither pays for an adapter. All of them work in either order of the
# faces, which leaves icepool free to choose.
class Evaluator(icepool.MultisetEvaluator):  # type: ignore[misc]
    def __init__(self, start: object) -> None:
        self.start = start

    def initial_state(self, *_: object) -> object:
        return self.start


def best_face(most: int, face: int, count: int) -> int:
    return max(most, face * count)


class BestFace(Evaluator):
    def next_state(self, most: int, _order: object, face: int, count: int) -> int:
        return max(most, face * count)


def matched(state: Pair, face: int, count: int) -> Pair:
    return (state[0] + 1, state[1] + face * count) if count >= 2 else state


class Matched(Evaluator):
    def next_state(self, state: Pair, _order: object, face: int, count: int) -> Pair:
        return (state[0] + 1, state[1] + face * count) if count >= 2 else state


def majorities(lead: int, face: int, mine: int, yours: int) -> int:
    return lead + face * ((mine > yours) - (mine < yours))


class Majorities(Evaluator):
    def next_state(self, lead: int, _order: object, face: int, mine: int, yours: int) -> int:
        return lead + face * ((mine > yours) - (mine < yours))


def shape(sets: tuple[int, ...], _rank: int, count: int) -> tuple[int, ...]:
    return tuple(sorted((*sets, count))) if count >= 2 else sets


class Shape(Evaluator):
    def next_state(self, sets: tuple[int, ...], _order: object, _rank: int, count: int) -> tuple[int, ...]:
        return tuple(sorted((*sets, count))) if count >= 2 else sets


FOLDS: dict[str, Case] = {
    "Best face times its count, 3d6": of_dice(
        6, lambda die: die.pool(3).fold(0, best_face), lambda die: BestFace(0)(die.pool(3))
    ),
    "Best face times its count, 10d10": of_dice(
        10, lambda die: die.pool(10).fold(0, best_face), lambda die: BestFace(0)(die.pool(10))
    ),
    "Number and total of the sets, 20d12": of_dice(
        12, lambda die: die.pool(20).fold((0, 0), matched), lambda die: Matched((0, 0))(die.pool(20))
    ),
    "Faces won by majority, 8d8 against 8d8": of_dice(
        8,
        lambda die: die.pool(8).fold(0, majorities, die.pool(8)),
        lambda die: Majorities(0)(die.pool(8), die.pool(8)),
    ),
    "Sizes of the sets, 13 cards": of_cards(
        13, lambda deck, hand: deck.draw(hand).fold((), shape), lambda deck, hand: Shape(())(deck.deal(hand))
    ),
}

# A game's start, its rule, which takes a position and a roll of each die, and its dice.
Game = tuple[Any, Callable[..., Any], list[Any]]
Die = Callable[[int], Any]
# All the wins are one position, and so are all the losses, which leaves less to solve.
WON = (1, 0)
LOST = (0, 1)


def craps(die: Die, sides: int) -> Game:
    won, lost = -1, -2

    def rule(point: int, roll: int) -> int:
        if point == 0:
            return won if roll in (7, 11) else lost if roll in (2, 3, 12) else roll
        return point if point < 0 else won if roll == point else lost if roll == 7 else point

    return 0, rule, [2 @ die(sides)]


def ruin(die: Die, goal: int) -> Game:
    def rule(chips: int, gain: int) -> int:
        return chips + gain if 0 < chips < goal else chips

    return goal // 2, rule, [die(37).map(lambda pocket: 1 if pocket <= 18 else -1)]


def duel(die: Die, health: int) -> Game:
    def rule(position: Pair, dealt: int, taken: int) -> Pair:
        knight, ogre = position
        if position in (WON, LOST):
            return position
        return WON if dealt >= ogre else LOST if taken >= knight else (knight - taken, ogre - dealt)

    knight_blow = die(20).map(lambda roll: die(6) if roll >= 9 else 0)
    ogre_blow = die(20).map(lambda roll: die(8) if roll >= 12 else 0)
    return (health, health), rule, [knight_blow, ogre_blow]


def walk(die: Die, side: int) -> Game:
    moves = ((1, 0), (-1, 0), (0, 1), (0, -1))

    def rule(position: Pair, face: int) -> Pair:
        x, y = position
        across, up = moves[face - 1]
        return (x + across, y + up) if 0 < x < side and 0 < y < side else position

    return (side // 2, side // 2), rule, [die(4)]


def of_game(game: Callable[[Die, int], Game], size: int) -> Case:
    def ours(size: int) -> Any:
        start, rule, dice = game(oddly.d, size)
        return oddly.play(start, lambda position: oddly.map(partial(rule, position), *dice))

    def theirs(size: int) -> Any:
        start, rule, dice = game(icepool.d, size)
        return icepool.map(rule, icepool.Die([start]), *dice, star=False, repeat="inf")

    return size, ours, theirs


GAMES: dict[str, Case] = {
    "Craps": of_game(craps, 6),
    "Ruin at roulette, 5 chips to 10": of_game(ruin, 10),
    "Ruin at roulette, 50 chips to 100": of_game(ruin, 100),
    "A duel, 8 hit points each": of_game(duel, 8),
    "A walk to the edge of a 10 by 10 square": of_game(walk, 10),
}

TABLES = {"Pools and decks from Python": QUESTIONS, "Folds from Python": FOLDS, "Games from Python": GAMES}


def compute(title: str, name: str, ours: bool, size: int | None = None) -> Answer:
    return delivered(TABLES[title][name], ours, size)


def run() -> None:
    for title, cases in TABLES.items():
        rows, leads = [], []
        for name in cases:
            sides = [partial(compute, title, name, side) for side in (True, False)]
            (ours, answer), (theirs, expected) = best_first_times(sides)
            check(answer == expected, f"{name} has icepool's chances")
            leads.append(theirs / ours)
            rows.append([name, duration(ours), duration(theirs), ratio(leads[-1])])
        rows.append(["Geometric mean", "", "", ratio(geometric_mean(leads))])
        table(title, ["Work", "oddly", "icepool", "Lead"], rows)
