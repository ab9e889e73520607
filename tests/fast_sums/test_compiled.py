"""The compiled running sums contain the specification's values, and their moves are safe."""

import random
from fractions import Fraction

import pytest
from hypothesis import given, settings, strategies as st

import k29
from k29.arithmetic.double_word.conversion import UnboundedError, convert_to_enclosure
from k29.arithmetic.enclosure import get_lower, get_midpoint, get_upper
from k29.fast_sums.compiled import sobolev_index
from k29.fast_sums.compiled.running_sum import CompiledSum
from k29.fast_sums.factory import create_bulk_sum, create_python_sum
from k29.fast_sums.terms import decompose_kernel
from k29.kernels import as_kernel
from tests.support.running_sums import draw_histories
from tests.support.sums import FOURIER, SHAPES, SPECS, assert_terms_enclosed, create_history

PRECISION = 112
rng = random.Random(0)
MANY_FEATURES = "features(p, {})".format(
    ", ".join(
        f"cos({k} {rng.uniform(-3, 3):+.1f}*p {rng.uniform(-3, 3):+.1f}*x1)" for k in range(20)
    )
)
ALL_SPECS = [
    *SPECS,
    (f"3*{MANY_FEATURES}*(constant + indicator[x2])", 2),
    ("features(p, p, p, p, p, p, p, p, p)", 0),
    ("sobolev[x2,x1] + sobolev[p]*sobolev[p]", 2),
    ("2*gaussian:0.2[x1,p]*indicator[x2] + gaussian:1[x1,x2]", 2),
]


def create_sum(spec, object_count):
    terms = decompose_kernel(as_kernel(spec, object_count), object_count + 1)
    return CompiledSum(terms, object_count + 1, PRECISION, Fraction(1))


def check_game(spec, object_count, shape, round_count, indices):
    points, residuals = create_history(shape, object_count + 1, round_count)
    running_sum = create_sum(spec, object_count)
    for index, (z, r) in enumerate(zip(points, residuals, strict=True)):
        if index in indices:
            assert_terms_enclosed(spec, points, residuals, index, *running_sum.at(z))
        running_sum.add(z, r)


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize(("spec", "object_count"), ALL_SPECS)
def test_terms_any_spec_contains_specification(spec, object_count, shape):
    check_game(spec, object_count, shape, 24, [0, 1, 9, 22, 23])


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("object_count", [0, 1, 3])
def test_terms_small_tiles_contains_specification(monkeypatch, object_count, shape):
    monkeypatch.setattr(sobolev_index, "MIN_TILE_SIZE", 2)
    check_game("sobolev", object_count, shape, 120, range(0, 120, 7))


@pytest.mark.parametrize(
    ("spec", "object_count", "round_count"),
    [
        ("sobolev", 1, 6000),
        ("sobolev", 100, 280),
        ("gaussian:0.5", 10, 700),
        (MANY_FEATURES, 1, 600),
    ],
    ids=["sobolev-1", "sobolev-100", "gaussian", "features"],
)
def test_terms_long_game_contains_specification(spec, object_count, round_count):
    check_game(spec, object_count, "uniform", round_count, [round_count - 1])


@pytest.mark.parametrize(("intercept", "slope"), [("1/2", -1), ("-2/5", 0), (0, 0)])
@pytest.mark.parametrize(("spec", "object_count"), [*ALL_SPECS, ("sobolev", 100)])
def test_find_safe_move_any_spec_returns_safe_move(spec, object_count, intercept, slope):
    intercept, slope, tolerance = Fraction(intercept), Fraction(slope), Fraction(1, 2**64)
    running_sum = create_sum(spec, object_count)
    exact_sum = create_python_sum(as_kernel(spec, object_count), object_count + 1, 256)
    for index, x in enumerate(create_history("ties", object_count, 10)[0]):
        p = running_sum.section(x).find_safe_move(intercept, slope, 64)
        assert p is not None
        assert 0 <= p <= 1
        total, diagonal = exact_sum.at((p, *x))
        stake = total + diagonal * (intercept + slope * p)
        assert p == 1 or get_upper(stake) <= tolerance
        assert p == 0 or get_lower(stake) >= -tolerance
        for each_sum in running_sum, exact_sum:
            each_sum.add((p, *x), int(index % 3 == 0) - p)


def test_find_safe_move_no_history_returns_half():
    section = create_sum("sobolev", 1).section((Fraction(1, 3),))
    assert section.find_safe_move(Fraction(1, 2), Fraction(-1), 64) == Fraction(1, 2)


def test_find_safe_move_kernel_too_large_for_double_words_returns_none():
    running_sum, x = create_sum("1e30*sobolev", 1), (Fraction(1, 3),)
    running_sum.add((Fraction(1, 5), *x), Fraction(1, 7))
    assert running_sum.section(x).find_safe_move(Fraction(1, 2), Fraction(-1), 64) is None


def test_section_interleaved_with_another_keeps_its_object():
    running_sum, t = create_sum("sobolev + gaussian:1", 1), Fraction(1, 5)
    running_sum.add((t, t), t)
    first, second = (
        running_sum.section((Fraction(0),)),
        running_sum.section((Fraction(1),)),
    )
    expected = get_midpoint(first.terms(t)[0])
    assert get_midpoint(second.terms(t)[0]) != expected
    assert get_midpoint(first.terms(t)[0]) == expected
    assert abs(first.estimate(2**PRECISION // 5)[0] - expected * 2**PRECISION) < 2**16


def test_terms_overflow_raises_unbounded_error():
    running_sum = CompiledSum(decompose_kernel(k29.Gaussian(1), 2), 2, PRECISION, Fraction(1))
    running_sum.add((Fraction(0), Fraction(10**400)), Fraction(1))
    with pytest.raises(UnboundedError):
        running_sum.at((Fraction(0), Fraction(0)))


@settings(max_examples=25)
@given(draw_histories(2, 2, 12), st.sampled_from([spec for spec, count in SPECS if count == 1]))
def test_terms_hypothesis_game_contains_specification_in_bulk_too(past, spec):
    points, residuals = map(list, zip(*past, strict=True))
    running_sum, index = create_sum(spec, 1), len(past) - 1
    for z, r in past[:-1]:
        running_sum.add(z, r)
    totals, diagonals = create_bulk_sum(as_kernel(spec, 1), 2).process_block(points, residuals)
    for terms in running_sum.at(points[-1]), (totals[index], diagonals[index]):
        assert_terms_enclosed(spec, points, residuals, index, *terms)


@pytest.mark.parametrize("spec", ["sobolev", "gaussian:0.5", FOURIER, "fermi-sobolev"])
def test_terms_radius_dropped_is_detected(monkeypatch, spec):
    def drop_radius(ball):
        return convert_to_enclosure((ball[0], ball[1], 0.0))

    monkeypatch.setattr("k29.fast_sums.compiled.running_sum.convert_to_enclosure", drop_radius)
    with pytest.raises(AssertionError):
        check_game(spec, 1, "uniform", 24, range(24))
