"""A distribution as a Python value."""

import copy
import math
import multiprocessing
import pickle
from concurrent.futures import ProcessPoolExecutor
from fractions import Fraction
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import oddly
from oddly import d


def test_counts_pass_the_limit_on_digits():
    roll = oddly.odds("15000d2", exact=True)
    assert (roll.counts[7500], roll.total) == (math.comb(15000, 7500), 2**15000)
    assert oddly.die({0: 10**5000, 1: 1}).exactly(1) == Fraction(1, 10**5000 + 1)


def test_floating_point_says_so():
    roll = oddly.odds("1000000d6")
    assert not roll.exact and (roll.min, roll.max, roll.mean) == (10**6, 6 * 10**6, 3.5e6)
    assert roll.at_least(3_500_001) == pytest.approx((1 - roll.exactly(3_500_000)) / 2, rel=1e-10)
    with pytest.raises(oddly.InputError, match="exact=True"):
        _ = roll.counts


def test_sum_probabilities():
    assert oddly.sum_probabilities(2) == [ways / 36 for ways in (1, 2, 3, 4, 5, 6, 5, 4, 3, 2, 1)]
    many = oddly.sum_probabilities(100_000)
    assert len(many) == 500_001 and math.fsum(many) == pytest.approx(1, abs=1e-11)


def test_equality_is_by_value():
    alike = [d(2), oddly.die({1: 7, 2: 7, 3: 0}), oddly.odds("d2"), d(4) % 2 + 1]
    assert len(set(alike)) == 1
    assert d(2) != d(3) and d(2) != "d2" and d(2) != oddly.odds("d2", float=True)
    assert oddly.odds("d2 vs d2") != oddly.die([0, 1, 1, 2])
    assert len({oddly.odds('if d2=1 then "a" else "b"'), oddly.odds('if d2=1 then "b" else "a"')}) == 1


def test_it_never_changes():
    roll = d(6)
    for name in ("outcomes", "mean", "notes", "other"):
        with pytest.raises(AttributeError):
            setattr(roll, name, 1)
    with pytest.raises(AttributeError):
        del roll.outcomes


@pytest.mark.parametrize("use", [bool, lambda roll: 1 < roll < 4, lambda roll: max(roll, roll)])
def test_it_is_no_truth_value(use):
    with pytest.raises(TypeError, match=r"at_least.*map.*highest"):
        use(d(6))


@pytest.mark.parametrize(
    "use",
    [
        lambda: (d(6) == 6) * d(8),
        lambda: (d(6) != d(6)) * d(8),
        lambda: d(3) @ (d(6) != 6),
        lambda: d(20).map(lambda n: n == d(20)),
        lambda: d(6).reroll(d(6) == 1),
        lambda: oddly.highest(d(6) == 6, 0),
    ],
)
def test_a_mistaken_equality_is_no_silent_zero(use):
    assert d(6) != 6 and d(6) not in [6, None]
    with pytest.raises(TypeError, match=r"\.eq\("):
        use()


def test_a_long_fraction_prints():
    half = oddly.odds("15001d2", exact=True).exactly(22501)
    assert half == Fraction(math.comb(15001, 7500), 2**15001) == pickle.loads(pickle.dumps(half))
    assert repr(half).startswith("<Fraction of about 0.006514") and float(str(half)) == pytest.approx(half)
    for result in [1 - half, half - 1, -half, half * half, 1 / half, half**2, sum([half, half])]:
        assert float(str(result)) == pytest.approx(result)
    assert str(half - half) == "0" and half + 0.5 == float(half) + 0.5


def test_exact_and_float_are_kept_or_refused():
    assert not d(6, float=True).exact and not oddly.die([1, 2], float=True).exact
    with pytest.raises(oddly.InputError, match="floating point already"):
        d(6, float=True).keep_highest(of=2, exact=True)


def test_questions_beyond_64_bits():
    assert [d(6).at_most(10**30), d(6).at_least(10**30), d(6).at_least(-(10**30)), d(6).exactly(10**30)] == [1, 0, 1, 0]


def test_named_results():
    duel = oddly.odds("d6 vs d6")
    assert (duel.mean, duel.min, duel.percentile(50), duel.exactly("tie")) == (None, None, None, Fraction(1, 6))
    assert duel.map({"win": 1, "tie": 0, "lose": -1}.get).counts == (5, 2, 5)
    for use in (lambda: duel + 1, lambda: duel.at_least(1), lambda: duel.exactly("draw"), duel.explode):
        with pytest.raises(oddly.InputError):
            use()


def test_an_empty_output():
    empty = oddly.run("output d{}")[0]
    assert (empty.outcomes, empty.counts, empty.mean, empty.at_least(0)) == ((), (), None, 0)
    assert "no outcomes" in repr(empty) and "no outcomes" in empty._repr_html_()
    with pytest.raises(oddly.InputError):
        empty + 1


def test_numpy_and_pandas():
    assert np.int64(3) @ d(np.int32(6)) + np.int8(1) == oddly.odds("3d6+1")
    assert oddly.die(np.array([1, 1, 2])) == oddly.die(pd.Series({1: 2, 2: 1})) == oddly.die([1, 1, 2])
    assert d(6).reroll(np.array([1, 2])) == d(6).reroll(pd.Series([1, 2])) == d(4) + 2
    assert d(6).map(lambda face: np.int64(face) > 3) == (d(6) > 3)
    outcomes, probabilities = oddly.odds("3d6").to_numpy()
    assert outcomes @ probabilities == pytest.approx(10.5)
    frame = oddly.evaluate("d2+5", "d2", "d2").to_pandas()
    assert list(frame.index) == [1, 2, 6, 7] and list(frame.sum()) == [1, 1, 1]


def stored():
    rolls = ["d6/2", "d6!", "d6 vs d8", "d20 >= 15"]
    return [*map(oddly.odds, rolls), 30 @ d(2), oddly.odds("3d6", float=True), oddly.run("output 1 output d{}")]


def assert_whole(copies, originals):
    for again, original in zip(copies, originals, strict=True):
        assert (again, again.notes, repr(again)) == (original, original.notes, repr(original))
        assert again.render("json", counts=True) == original.render("json", counts=True)


@pytest.mark.parametrize("protocol", range(pickle.HIGHEST_PROTOCOL + 1))
def test_pickles(protocol):
    assert_whole(pickle.loads(pickle.dumps(stored(), protocol)), stored())
    assert_whole(copy.deepcopy(stored()), stored())


def test_pickles_of_format_1_still_open():
    halved, exploding, *others = pickle.loads((Path(__file__).parent / "format-1.pickle").read_bytes())
    assert_whole(others, stored()[2:])
    # It was cut at this depth when it was stored, and is exact for that.
    assert_whole([exploding], [oddly.odds("d6!", explode_depth=11)])
    # It was rounded down when it was stored, and stays as it was.
    assert (halved.label, halved, halved.notes[0].code) == ("d6/2", d(6) // 2, "rounded")


def test_a_later_pickle_is_refused():
    with pytest.raises(oddly.InputError, match="upgrade"):
        object.__new__(oddly.Distribution).__setstate__((3, b"", []))


def test_results_and_errors_cross_processes():
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        assert process.submit(oddly.odds, "100000d6").result() == oddly.odds("100000d6")
        error = process.submit(oddly.odds, "2d0").exception()
    assert (type(error), error.code, error.span) == (oddly.InputError, "no-sides", (0, 3))


def test_large_sums_need_no_table():
    with oddly.options(max_memory="16MiB", timeout=20):
        roll = 5 * (3 @ oddly.d(10**9)) + 2
        assert (roll.exact, roll.min, roll.percentile(50)) == (True, 17, 5 * 1_500_000_001 + 2)
        assert roll.at_most(22) == Fraction(4, 10**27)
        assert (oddly.d(10**9) > 500).exactly(1) == Fraction(10**9 - 500, 10**9)
        assert pickle.loads(pickle.dumps(roll)) in {roll}
        assert "tails folded" in str(30000 @ oddly.d(30000))
        assert sum(oddly.odds("20000d6").probabilities) == pytest.approx(1)
        for every_row in ("outcomes", "probabilities", "counts"):
            with pytest.raises(oddly.LimitError):
                getattr(roll, every_row)
