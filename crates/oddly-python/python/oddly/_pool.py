"""Pools: dice or cards in no order, and the questions about them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, Any, Generic, Literal, NoReturn, SupportsIndex, TypeAlias, TypeVar, overload

from ._asking import Node, Question, answer, answers
from ._dice import die, faces_and_ways
from ._distribution import Distribution, as_result
from ._intake import to_keep
from ._options import Options
from ._options import options as limited
from ._outcomes import NoOutcome, Outcome_co, checked, in_order, matcher
from ._showing import Pickled
from ._values import count, whole, wrong

if TYPE_CHECKING:
    from typing_extensions import Unpack

_A = TypeVar("_A")
_B = TypeVar("_B")
_C = TypeVar("_C")
_State = TypeVar("_State")
Test: TypeAlias = Callable[[_A], object] | Iterable[_A] | _A


class Pool(Pickled, NoOutcome, Generic[Outcome_co]):
    """Dice that have been rolled, or cards that have been drawn. `roll.pool`, `pool` and `Deck.draw` make one.

    A pool is one roll: all that is made from it is about the same dice. Nothing is computed until a question is asked,
    and the rolls are never listed. Faces that are not numbers rank as they sort, or else as they were first seen.

    >>> dice = oddly.d(6).pool(5)
    >>> dice.largest_set().at_least(3)
    Fraction(23, 108)
    >>> dice.without(dice.lowest(2)).total() == oddly.odds("5d6kh3")
    True
    """

    _node: Node
    _how_to_roll = "ask something of it, such as its total()"

    def __init__(self) -> None:
        raise TypeError("make a pool with oddly.d(6).pool(5), oddly.pool or a Deck")

    def highest(self, dice: SupportsIndex = 1) -> Pool[Outcome_co]:
        """The best so many dice, or all if there are fewer."""
        return self._kept("highest", dice)

    def lowest(self, dice: SupportsIndex = 1) -> Pool[Outcome_co]:
        """The worst so many dice."""
        return self._kept("lowest", dice)

    def drop_highest(self, dice: SupportsIndex = 1) -> Pool[Outcome_co]:
        """All but the best so many."""
        return self._kept("drop_highest", dice)

    def drop_lowest(self, dice: SupportsIndex = 1) -> Pool[Outcome_co]:
        """All but the worst so many."""
        return self._kept("drop_lowest", dice)

    def only(self, test: Test[Outcome_co]) -> Pool[Outcome_co]:
        """The dice that pass a test, which is a face, a collection of faces or a function."""
        passes = matcher(test, self._node.faces)
        return of(self._node.replaced("each", {face: face for face in to_keep(self._node.faces) if passes(face)}))

    def join(self, *others: Pool[_A]) -> Pool[Outcome_co | _A]:
        """These dice and those of other pools."""
        return of(Node.joined([self._node, *map(_node_of, others)]))

    def without(self, other: Pool[Any]) -> Pool[Outcome_co]:
        """Each die of `other` cancels one equal die of these."""
        return of(Node("without", (self._node, _node_of(other)), None, self._node.most))

    def draw(self, cards: SupportsIndex) -> Pool[Outcome_co]:
        """So many of these, picked at random and not put back."""
        cards = count(cards, "the number of cards")
        if cards > self._node.most:
            raise wrong(f"this draws {cards} of at most {self._node.most}", "draw no more than there are", "overdrawn")
        return of(Node("drawn", (self._node,), cards, cards))

    @overload
    def each(self, function: Callable[[Outcome_co], Distribution[_A]]) -> Pool[_A]: ...
    @overload
    def each(self, function: Callable[[Outcome_co], _A | Distribution[_A]]) -> Pool[_A]: ...
    def each(self, function: Callable[[Outcome_co], Any]) -> Pool[Any]:
        """Replaces each die by what `function` gives for its face: a new face, or a distribution to roll.

        >>> d6 = oddly.d(6)
        >>> d6.pool(4).each(lambda face: d6 if face == 1 else face).total() == oddly.odds("4d6ro1")
        True
        """
        becomes = {face: as_result(function(face)) for face in to_keep(self._node.faces)}
        return of(self._node.replaced("each", becomes))

    @overload
    def each_face(self, function: Callable[[Outcome_co, int], Distribution[_A]]) -> Pool[_A]: ...
    @overload
    def each_face(self, function: Callable[[Outcome_co, int], _A | Distribution[_A]]) -> Pool[_A]: ...
    def each_face(self, function: Callable[[Outcome_co, int], Any]) -> Pool[Any]:
        """One die for each face that shows: what `function` gives for that face, and how many dice show it.

        >>> oddly.d(6).pool(3).each_face(lambda face, dice: face * dice).highest().total().max
        18
        """
        cases = ((face, dice) for face in self._node.faces for dice in range(1, self._node.most + 1))
        return of(self._node.replaced("each_face", {case: as_result(function(*case)) for case in to_keep(cases)}))

    def total(self, **options: Unpack[Options]) -> Distribution[int]:
        """The sum of the faces."""
        return self._ask("total", None, options)

    def count(self, test: Test[Outcome_co], **options: Unpack[Options]) -> Distribution[int]:
        """How many dice pass a test, which is as for `only`.

        >>> oddly.d(10).pool(5).count(lambda face: face >= 8).mean
        1.5
        """
        with limited(**options):
            passes = matcher(test, self._node.faces)
            return self.each(lambda face: 1 if passes(face) else 0).total()

    def size(self, **options: Unpack[Options]) -> Distribution[int]:
        """How many dice there are."""
        return self.count(lambda _: True, **options)

    def nth(self, rank: SupportsIndex, **options: Unpack[Options]) -> Distribution[int]:
        """The face with this rank, where 1 is the highest; or 0 if there are too few dice."""
        if whole(rank, "a rank") < 1:
            raise wrong(f"there is no rank {rank}", "the highest die is nth(1), and the lowest is lowest().total()")
        return self._kept("nth", rank).total(**options)

    def distinct(self, **options: Unpack[Options]) -> Distribution[int]:
        """How many different faces show."""
        return self._ask("sets", 1, options)

    def sets(self, at_least: SupportsIndex = 2, **options: Unpack[Options]) -> Distribution[int]:
        """How many faces show on at least so many dice."""
        return self._ask("sets", count(at_least, "the size of a set"), options)

    def largest_set(self, **options: Unpack[Options]) -> Distribution[int]:
        """The most dice that show one face."""
        return self._ask("largest_set", None, options)

    def longest_run(self, **options: Unpack[Options]) -> Distribution[int]:
        """The most consecutive numbers that all show."""
        return self._ask("longest_run", None, options)

    def pairs(
        self, sign: Literal[">", ">=", "<", "<=", "==", "!="], other: Pool[Any], **options: Unpack[Options]
    ) -> Distribution[int]:
        """Sorts both pools and pairs them off from the highest, as in Risk: how many pairs pass the comparison.

        >>> oddly.d(6).pool(3).pairs(">", oddly.d(6).pool(2)).exactly(2)
        Fraction(1445, 3888)
        """
        if not isinstance(sign, str) or sign not in (">", ">=", "<", "<=", "==", "!="):
            raise TypeError('pairs takes a comparison and a pool, as in attack.pairs(">", defence)')
        return self._ask("pairs", sign, options, other)

    def rolls(self, **options: Unpack[Options]) -> Distribution[tuple[Outcome_co, ...]]:
        """Every roll, as a tuple with its lowest face first. There are 252 for 5d6, so this is the last resort."""
        start: tuple[Outcome_co, ...] = ()
        return self.fold(start, lambda roll, face, dice: roll + (face,) * dice, **options)

    @overload
    def fold(
        self, start: _State, step: Callable[[_State, Outcome_co, int], _State], **options: Unpack[Options]
    ) -> Distribution[_State]: ...
    @overload
    def fold(
        self, start: _State, step: Callable[..., _State], other: Pool[Any], *more: Pool[Any], **options: Unpack[Options]
    ) -> Distribution[_State]: ...
    def fold(  # type: ignore[misc]
        self, start: Any, step: Callable[..., Any], *others: Pool[Any], **options: Unpack[Options]
    ) -> Distribution[Any]:
        """The odds of the last state, when `step(state, face, count)` is called for each face, lowest first.

        The count may be 0. With other pools, `step` gets a count for each. A state is any hashable value, and rolls
        with equal states are followed together: so the less it holds, the faster this is.

        >>> def full_house(found, face, count):
        ...     return found[0] or count == 2, found[1] or count == 3
        >>> oddly.d(6).pool(5).fold((False, False), full_house).exactly((True, True))
        Fraction(25, 648)
        """
        return self._ask("fold", (start, step), options, *others)

    def __repr__(self) -> str:
        return f"<Pool of up to {self._node.most}>"

    def __bool__(self) -> NoReturn:
        raise TypeError("a pool is neither true nor false; ask something of it, such as its size()")

    def __getstate__(self) -> tuple[object, ...]:
        return self._pickled(self._node)

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        self.__dict__["_node"] = self._unpickled(state)

    def _kept(self, ranks: str, number: SupportsIndex) -> Pool[Outcome_co]:
        number = count(number, "the number of dice")
        most = self._node.most if ranks.startswith("drop") else min(number, self._node.most)
        return of(Node("kept", (self._node,), (ranks, number), most))

    def _ask(self, word: str, detail: object, options: Options, *others: Pool[Any]) -> Distribution[Any]:
        with limited(**options):
            return answer(Question(word, detail, (self._node, *map(_node_of, others))))


def of(node: Node) -> Pool[Any]:
    made = object.__new__(Pool)
    made.__dict__["_node"] = node
    return made


def _node_of(pool: Pool[Any]) -> Node:
    if not isinstance(pool, Pool):
        raise TypeError(f"this takes a pool, not {type(pool).__name__}; make one with roll.pool(1) or oddly.pool")
    return pool._node


@overload
def pool(*dice: Distribution[_A] | Pool[_A]) -> Pool[_A]: ...
@overload
def pool(*dice: object) -> Pool[Any]: ...
def pool(*dice: object) -> Pool[Any]:
    """A pool of unlike dice. Each is a distribution, a face that is sure, or another pool.

    >>> oddly.pool(oddly.d(6), oddly.d(8)).highest().total() == oddly.highest(oddly.d(6), oddly.d(8))
    True
    """
    if any(isinstance(one, list | Iterator) for one in dice):
        raise TypeError("give each die as an argument, as in pool(d(8), d(6)) or pool(*dice)")
    pools = (
        one if isinstance(one, Pool) else (one if isinstance(one, Distribution) else die([one])).pool(1) for one in dice
    )
    return of(Node.joined([one._node for one in to_keep(pools)]))


class Deck(Pickled, NoOutcome, Generic[Outcome_co]):
    """Cards, which unlike dice are not put back: a list of them, or how many there are of each.

    >>> oddly.Deck({"ace": 4, "other": 48}).draw(5).count("ace").at_least(2)
    Fraction(2257, 54145)
    """

    _cards: dict[Outcome_co, int]
    _how_to_roll = "draw from it, and ask something of the hand"

    def __init__(self, cards: Mapping[Outcome_co, int] | Iterable[Outcome_co]) -> None:
        if not isinstance(cards, Iterable) or isinstance(cards, str):
            raise TypeError('a deck takes a list of cards, or a dict such as {"ace": 4, "other": 48}')
        copies: Counter[Any] = Counter()
        for card, number in to_keep(faces_and_ways(cards)):
            copies[checked(card, "a card")] += number
        count(copies.total(), "the number of cards")
        self.__dict__["_cards"] = {card: copies[card] for card in in_order(+copies)}

    @property
    def cards(self) -> dict[Outcome_co, int]:
        """How many there are of each card."""
        return dict(self._cards)

    def draw(self, cards: SupportsIndex) -> Pool[Outcome_co]:
        """A hand. Each call draws from the whole deck."""
        return self.deal(cards)[0]

    def deal(self, *sizes: SupportsIndex) -> tuple[Pool[Outcome_co], ...]:
        """Hands that share no card. To ask about several at once, use `together`, `fold`, `pairs` or `join`.

        >>> mine, yours = oddly.Deck({"ace": 1, "other": 3}).deal(1, 1)
        >>> oddly.together(mine.count("ace"), yours.count("ace")).outcomes
        ((0, 0), (0, 1), (1, 0))
        """
        left = of(Node("cards", (), self._cards, sum(self._cards.values())))
        hands = []
        for size in sizes:
            hand = left.draw(size)
            hands.append(hand)
            left = of(Node("without", (left._node, hand._node), None, left._node.most - hand._node.most))
        return tuple(hands)

    def __eq__(self, other: object) -> bool:
        return self.cards == other.cards if isinstance(other, Deck) else NotImplemented

    def __hash__(self) -> int:
        return hash(frozenset(self._cards.items()))

    def __repr__(self) -> str:
        return f"<Deck of {sum(self._cards.values())} cards>"

    def __getstate__(self) -> tuple[object, ...]:
        return self._pickled(self._cards)

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        self.__dict__["_cards"] = self._unpickled(state)


@overload
def together(
    a: Distribution[_A], b: Distribution[_B], /, **options: Unpack[Options]
) -> Distribution[tuple[_A, _B]]: ...
@overload
def together(
    a: Distribution[_A], b: Distribution[_B], c: Distribution[_C], /, **options: Unpack[Options]
) -> Distribution[tuple[_A, _B, _C]]: ...
@overload
def together(
    named: Mapping[str, Distribution[Any]], /, **options: Unpack[Options]
) -> Distribution[tuple[Any, ...]]: ...
@overload
def together(*asked: Distribution[Any], **options: Unpack[Options]) -> Distribution[tuple[Any, ...]]: ...
def together(*asked: Any, **options: Unpack[Options]) -> Distribution[Any]:
    """The answers to several questions about one roll, as a tuple. A dict of them names its fields.

    >>> dice = oddly.d(6).pool(3)
    >>> both = oddly.together({"sixes": dice.count(6), "ones": dice.count(1)})
    >>> both.fields, both.exactly((2, 1))
    (('sixes', 'ones'), Fraction(1, 72))
    """
    named = asked[0] if len(asked) == 1 and isinstance(asked[0], Mapping) else None
    questions = [getattr(one, "_question", None) for one in (asked if named is None else named.values())]
    if not questions or None in questions:
        raise TypeError(
            "together takes the answers of pools as they come, such as dice.count(6) and dice.total(); "
            "work on them afterwards with map, and for independent rolls use oddly.map"
        )
    with limited(**options):
        return answers(
            [question for question in questions if question], None if named is None else tuple(map(str, named))
        )
