from fractions import Fraction

import pytest

import k29
from k29.arithmetic.enclosure import get_lower, get_upper, may_be_equal
from k29.kernels import supremum as supremum_module

NAMES = ("p", "x1")


@pytest.mark.parametrize(
    "spec",
    ["sobolev", "gaussian:0.1", "3*fermi-sobolev[p]*indicator[x1]", "polynomial:2+sobolev[x1]"],
)
def test_enclose_c_squared_builtin_kernels_is_tight(spec):
    kernel = k29.parse_kernel(spec, NAMES)
    supremum = kernel.enclose_c_squared(2, 112)
    assert may_be_equal(supremum, kernel.c_squared(2))
    assert get_upper(supremum) - get_lower(supremum) < 2**-90
    assert not kernel.has_stated_constant


@pytest.mark.parametrize(
    ("spec", "expected"),
    [
        ("features(p)+features(1-p)", 1),
        ("features(p)*features(1-p)", Fraction(1, 16)),
        ("5*(features(p)+features(1-p))[p]", 5),
        ("features(x1)*features(1-p)", 1),
        ("expression(1/(p*p'-p+1/2))", 4),
        ("features(exp(-100*(p-0.3)**2))+gaussian:1", 2),
    ],
)
def test_enclose_c_squared_contains_supremum_and_narrows(spec, expected):
    kernel = k29.parse_kernel(spec, NAMES)
    coarse, fine = (kernel.enclose_c_squared(2, precision) for precision in (112, 448))
    assert get_lower(coarse) <= get_lower(fine) <= get_upper(fine) <= get_upper(coarse)
    assert get_lower(fine) <= expected <= get_upper(fine)
    assert get_upper(fine) - get_lower(fine) < 0.01 * expected


def test_enclose_c_squared_base_precision_evaluates_few_points():
    points = []
    kernel = k29.Features(lambda *z: points.append(z) or [sum(z) * (13 - sum(z))])
    kernel.enclose_c_squared(13, 112)
    assert len(points) < 10


def test_has_stated_constant_propagates_through_combinations():
    class LooseBoundKernel(k29.Sobolev):
        def c_squared(self, dimension, precision=128):
            return Fraction(9)

    for kernel in LooseBoundKernel(), k29.Features(["p"], ["p"], c_squared=9):
        combination = (2 * kernel).on(0) + k29.Constant()
        assert kernel.has_stated_constant
        assert combination.has_stated_constant
        assert combination.enclose_c_squared(1, 448) == 19


@pytest.fixture
def budgets(monkeypatch):
    """The split budget of each search. The search itself is replaced by one that fails."""
    recorded = []

    def record_budget(function, box, budget):
        recorded.append(budget)
        raise k29.Indeterminate("no bound")

    monkeypatch.setattr(supremum_module, "enclose_supremum", record_budget)
    return recorded


@pytest.mark.parametrize("feature", ["p", "1 - p", "1 - abs(2*p - 1)"])
def test_enclose_c_squared_maximum_at_end_or_centre_needs_no_search(budgets, feature):
    assert k29.Features([feature], ["p"]).enclose_c_squared(1, 448) == 1
    assert not budgets


@pytest.mark.parametrize(("precision", "is_searched"), [(160, False), (161, True)])
def test_enclose_c_squared_searches_only_above_documented_precision(
    budgets, precision, is_searched
):
    k29.Features(["p*(1 - p)"], ["p"]).enclose_c_squared(1, precision)
    assert bool(budgets) == is_searched


@pytest.mark.parametrize("scale", ["1e-100", "1e100", "-1"])
@pytest.mark.parametrize(("gap_bits", "is_searched"), [(180, True), (260, False)])
def test_enclose_c_squared_searches_only_if_gap_is_large_for_the_precision(
    budgets, scale, gap_bits, is_searched
):
    kernel = k29.Expression(f"{scale} + abs({scale})*p*(1 - p')/2**{gap_bits}", ["p"])
    kernel.enclose_c_squared(1, 448)
    assert bool(budgets) == is_searched


def test_enclose_c_squared_budget_grows_with_precision_up_to_a_limit(budgets):
    kernel = k29.Features(["p*(1 - p)"], ["p"])
    for precision in 224, 448, 896, 4000, 8000:
        kernel.enclose_c_squared(1, precision)
    assert budgets[0] < budgets[1] < budgets[2] == budgets[3] == budgets[4]


def create_long_kernel(feature_count):
    return k29.Features([f"p*(1 - p)*{k}" for k in range(2, feature_count + 2)], ["p"]).on(0)


def test_enclose_c_squared_budget_falls_as_evaluations_get_costlier(budgets):
    for feature_count, dimension in (40, 1), (80, 1), (80, 2):
        (create_long_kernel(feature_count) + k29.Constant()).enclose_c_squared(dimension, 224)
    assert budgets[0] > 1.5 * budgets[1] > 1.5 * budgets[2]


def test_enclose_c_squared_builtin_operands_count_towards_the_cost(budgets):
    kernel = create_long_kernel(1)
    for other in k29.Sobolev().on(0), k29.Sobolev():
        (kernel + other).enclose_c_squared(10, 224)
    assert budgets[0] > 2 * budgets[1]


@pytest.mark.parametrize(("dimension", "is_searched"), [(3, True), (4, False)])
def test_enclose_c_squared_searches_only_with_a_split_for_each_coordinate(
    budgets, monkeypatch, dimension, is_searched
):
    monkeypatch.setattr(supremum_module, "MAX_SPLITS", 3)
    k29.Features(lambda p, *x: [p * (1 - p)]).enclose_c_squared(dimension, 224)
    assert bool(budgets) == is_searched


def test_enclose_c_squared_zero_kernel_needs_no_search(budgets):
    assert k29.Features(["0"], ["p"]).enclose_c_squared(1, 448) == 0
    assert not budgets


def test_enclose_c_squared_eighty_features_converges_within_its_budget():
    supremum = create_long_kernel(80).enclose_c_squared(1, 224)
    assert get_upper(supremum) - get_lower(supremum) < get_lower(supremum) / 2**22
