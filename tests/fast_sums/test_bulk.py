"""The bulk sums contain the specification's values."""

import subprocess
import sys
from fractions import Fraction
from itertools import pairwise

import pytest

import k29
from k29.arithmetic.double_word.arrays import IntervalArray
from k29.arithmetic.enclosure import may_be_equal
from k29.fast_sums import bulk, minima
from k29.fast_sums.factory import create_bulk_sum, is_bulk_sum_faster
from k29.games.losses import LOSSES, SquareLoss
from k29.kernels import as_kernel
from k29.kernels.defining_sum import compute_plain_terms
from k29.kernels.exposure import ExposureKernel
from tests.support.sums import SHAPES, SPECS, assert_terms_enclosed, create_history


def process_blocks(kernel, points, residuals, boundaries):
    bulk_sum = create_bulk_sum(kernel, len(points[0]))
    blocks = pairwise([0, *boundaries, len(points)])
    results = [bulk_sum.process_block(points[a:b], residuals[a:b]) for a, b in blocks]
    return [IntervalArray.concatenate(arrays) for arrays in zip(*results, strict=True)]


def check_game(spec, object_count, shape, round_count, boundaries, indices):
    points, residuals = create_history(shape, object_count + 1, round_count)
    totals, diagonals = process_blocks(as_kernel(spec, object_count), points, residuals, boundaries)
    for index in indices:
        assert_terms_enclosed(spec, points, residuals, index, totals[index], diagonals[index])


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize(("spec", "object_count"), SPECS)
def test_process_any_spec_contains_specification(spec, object_count, shape):
    check_game(spec, object_count, shape, 24, [1, 1, 10], [0, 1, 9, 10, 22, 23])


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize(
    ("spec", "object_count"),
    [("sobolev", 0), ("sobolev", 3), ("fermi-sobolev", 1), ("sobolev*indicator[x1]", 1)],
)
def test_process_deep_recursion_contains_specification(monkeypatch, spec, object_count, shape):
    monkeypatch.setattr(minima, "PAIRS_PER_ROW", dict.fromkeys(minima.PAIRS_PER_ROW, 1))
    monkeypatch.setattr(bulk, "CHUNK_SIZE", 16)
    check_game(spec, object_count, shape, 60, [10, 25, 45, 47], range(0, 60, 4))


@pytest.mark.parametrize(
    ("spec", "object_count", "round_count"),
    [
        ("sobolev", 1, 6000),
        ("sobolev", 100, 100),
        ("gaussian:0.5", 10, 700),
        ("polynomial:100", 3, 300),
    ],
)
def test_process_long_game_contains_specification(spec, object_count, round_count):
    check_game(spec, object_count, "uniform", round_count, [round_count // 2], [round_count - 1])


@pytest.mark.parametrize(
    "kernel",
    [
        *(ExposureKernel(loss, k29.Sobolev()) for loss in LOSSES.values()),
        as_kernel("bins:3[p]*sobolev[x1] + bins:10", 1, randomized=True),
    ],
)
def test_process_exposure_or_bins_contains_defining_sum(kernel):
    points, residuals = create_history("uniform", 2, 20)
    totals, diagonals = process_blocks(kernel, points, residuals, [7])
    past = list(zip(points[:-1], residuals[:-1], strict=True))
    total, diagonal = compute_plain_terms(kernel.value, past, points[-1], 256)
    assert may_be_equal(totals[-1], total)
    assert may_be_equal(diagonals[-1], diagonal)
    assert totals[-1].hi - totals[-1].lo < Fraction(1, 2**80)


def test_process_enclosed_columns_needs_no_points():
    points, residuals = create_history("uniform", 2, 9)
    columns = dict(enumerate(map(IntervalArray.from_fractions, zip(*points, strict=True))))
    totals, diagonals = create_bulk_sum(k29.Sobolev(), 2).process_block([], residuals, columns)
    assert_terms_enclosed("sobolev", points, residuals, 8, totals[8], diagonals[8])


def test_process_overflow_gives_unbounded_element():
    points = [(Fraction(0), Fraction(0)), (Fraction(0), Fraction(10**400))]
    totals, _ = process_blocks(k29.Gaussian(1), points, [Fraction(1)] * 2, [])
    assert totals.is_bounded().tolist() == [True, False]


def test_create_bulk_sum_python_code_returns_none():
    class DoubledSobolev(k29.Sobolev):
        def factor(self, s, t, precision):
            return 2 * super().factor(s, t, precision)

        def c_squared(self, dimension, precision=128):
            return Fraction(3) ** dimension

    class ShiftedLoss(SquareLoss):
        def exposure(self, gamma, precision=128):
            return 2 - 2 * gamma

    for kernel in k29.Constant() + DoubledSobolev(), ExposureKernel(ShiftedLoss(), k29.Sobolev()):
        assert create_bulk_sum(kernel, 2) is None
        assert not is_bulk_sum_faster(kernel, 2, 10**6)


def test_is_bulk_sum_faster_short_game_does_not_load_numba():
    program = (
        "import sys, k29; from k29.fast_sums.factory import is_bulk_sum_faster as f;"
        "print([f(k29.Sobolev(), d, n) for d, n in [(2, 100), (3, 1460), (2, 10**5), (11, 2000)]],"
        "'numba' in sys.modules)"
    )
    output = subprocess.check_output([sys.executable, "-c", program], text=True)
    assert output == "[False, False, True, True] False\n"


@pytest.mark.parametrize("origin", [0, 63, 127, -128, 10**6])
def test_process_gaussian_any_distance_and_origin_contains_specification(origin):
    """In the machine's units, σ·√2 is about 1, so the distances pass both of its thresholds."""
    distances = [Fraction(k, 7) for k in (0, 1, 20, 129, 131, 158, 159, 895, 897, 10**7)]
    for distance in distances:
        start = origin + Fraction(1, 3)
        points, residuals = [(start, start), (start + distance, start)], [Fraction(1)] * 2
        totals, diagonals = process_blocks(k29.Gaussian("0.707"), points, residuals, [])
        assert_terms_enclosed("gaussian:0.707", points, residuals, 1, totals[1], diagonals[1], 72)
        if 0 < distance < 18:  # The enclosure is tight relative to the value itself.
            assert totals[1].hi - totals[1].lo < totals[1].lo / 2**60


def test_process_square_root_of_possibly_negative_value_is_unbounded():
    points = [(Fraction(0), Fraction(1, 3) - Fraction(1, 2**200))]
    kernel = as_kernel("features(sqrt(x1 - 1/3))", 1)
    assert not process_blocks(kernel, points, [Fraction(1)], [])[1].is_bounded().any()


def test_create_bulk_sum_missing_coordinate_raises_input_error():
    with pytest.raises(k29.InputError, match="coordinate 5"):
        create_bulk_sum(k29.Sobolev().on(5), 2)
