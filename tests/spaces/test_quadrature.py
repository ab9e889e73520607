from fractions import Fraction as F

import pytest
from flint import arb

import k29
from k29.arithmetic.exact import ONE, ZERO
from k29.expressions.series_backend import get_series_operations
from k29.spaces import quadrature
from k29.spaces.quadrature import Unbounded, enclose_integral, get_gauss_rule, integrate_cell
from tests.support.arb import contains, width

UNIT = [ZERO, ONE]


def compile_formula(text, cells=None):
    """The formula on jets of p and x1. Each cell on which it is evaluated is added to `cells`."""
    formula = k29.Formula(text)

    def evaluate_jets(cell, jets):
        if cells is not None:
            cells.add(cell)
        values = dict(zip(("p", "x1"), jets, strict=False))
        return formula.evaluate(values, get_series_operations(jets[0].orders))

    return evaluate_jets


def get_coefficient(jet, side, order):
    return jet.terms.get(tuple(order * (j == side) for j in range(len(jet.orders))), ZERO)


@pytest.mark.parametrize("node_count", [1, 2, 3])
def test_gauss_rule_low_degree_is_exact(node_count):
    for degree in range(2 * node_count):
        total = sum(node**degree * weight for node, weight in get_gauss_rule(node_count))
        assert contains(total, arb(1) / (degree + 1))


@pytest.mark.parametrize("node_count", [0, 4])
def test_gauss_rule_unsupported_node_count_raises(node_count):
    with pytest.raises(ValueError, match=f"got {node_count}"):
        get_gauss_rule(node_count)


def test_integrate_cell_kinks_along_both_sides_select_longer_side():
    f, cell = compile_formula("abs(p - 1/3) + abs(x1 - 1/3)"), ((ZERO, F(1, 2)), (ZERO, ONE))
    assert integrate_cell(f, get_coefficient, cell, 2).side == 1
    assert integrate_cell(f, get_coefficient, cell[::-1], 2).side == 0


@pytest.mark.parametrize("node_count", [1, 2, 3])
def test_integrate_cell_constant_remainder_is_exact(node_count):
    degree, cell = 2 * node_count, ((F(1, 4), F(1)), (F(1, 8), F(5, 8)))
    f = compile_formula(f"p^{degree} + 3*x1^{degree}")
    means = [(b ** (degree + 1) - a ** (degree + 1)) / (degree + 1) / (b - a) for a, b in cell]
    value, _ = integrate_cell(f, get_coefficient, cell, node_count)
    assert (means[0] + 3 * means[1]) * F(3, 8) in value
    assert width(value) < F(1, 10**15)


@pytest.mark.parametrize(
    ("text", "side"), [("exp(p) + x1", 0), ("p + exp(x1)", 1), ("p + abs(x1 - 1/3)", 1)]
)
def test_integrate_cell_selects_side_with_largest_error(text, side):
    cell = (ZERO, ONE), (F(1, 4), F(1, 2))
    assert integrate_cell(compile_formula(text), get_coefficient, cell, 2).side == side


def test_integrate_cell_kink_gives_range_times_volume():
    cell = ((F(1, 4), F(3, 4)),)
    value, _ = integrate_cell(compile_formula("1 + abs(p - 1/2)"), get_coefficient, cell, 3)
    assert F(9, 16) in value
    assert width(value) <= F(1, 4)


def test_enclose_integral_zero_total_stops_at_tolerance():
    cells = set()
    value = enclose_integral(compile_formula("1000*sin(2*pi*p)", cells), get_coefficient, [UNIT])
    assert 0 in value
    assert width(value) < F(1000, 10**7)
    assert len(cells) < 100


def test_enclose_integral_exhausted_budget_still_contains_value(monkeypatch):
    monkeypatch.setitem(quadrature._BUDGETS, 1, (3, 20))
    value = enclose_integral(compile_formula("sin(3000*p)"), get_coefficient, [UNIT])
    assert contains(value, (1 - arb(3000).cos()) / 3000)


@pytest.mark.parametrize("split_budget", [0, 1, 5])
def test_enclose_integral_makes_exactly_the_budgeted_splits(monkeypatch, split_budget):
    monkeypatch.setitem(quadrature._BUDGETS, 1, (3, split_budget))
    cells = set()
    enclose_integral(compile_formula("sin(3000*p)", cells), get_coefficient, [UNIT])
    assert len(cells) == 1 + 2 * split_budget


@pytest.mark.parametrize("dimension", range(1, 9))
def test_enclose_integral_any_dimension_is_refined_within_bounded_work(dimension):
    """A jet has about 2^dimension terms. This integrand never reaches the tolerance."""
    cells, wide = [], k29.Enclosure.between(0, 1)
    enclose_integral(
        lambda cell, jets: cells.append(cell),
        lambda jet, side, order: ZERO if order else wide,
        [UNIT] * dimension,
    )
    assert len(set(cells)) >= (50 if dimension <= 4 else 3)
    assert len(cells) * 2**dimension < 15_000


def test_integrate_cell_wide_remainder_still_narrows_one_end():
    """The remainder is wider than the range, but the rule's enclosure is off centre in it."""
    f, cell = compile_formula("p^6"), ((ZERO, ONE),)
    assert F(1, 7) in (value := integrate_cell(f, get_coefficient, cell, 1).value)
    assert value.lo > 0


def test_enclose_integral_breaks_at_kinks_need_no_split():
    def evaluate_jets(cell, jets):
        return jets[0] if cell[0][1] <= F(1, 3) else jets[0] + ONE

    value = enclose_integral(evaluate_jets, get_coefficient, [[ZERO, F(1, 3), ONE]])
    assert F(7, 6) in value
    assert width(value) < F(1, 10**15)


def test_enclose_integral_unbounded_cell_with_one_long_side_is_split():
    f, height = compile_formula("1/(p^2 - p + 1/2)"), F(1, 10**20)
    value = enclose_integral(f, get_coefficient, [UNIT, [ZERO, height]])
    assert contains(value / height, arb.pi())


def test_enclose_integral_pole_raises_with_its_location():
    cells = set()
    with pytest.raises(Unbounded) as raised:
        enclose_integral(compile_formula("1/(p - 2/3)", cells), get_coefficient, [UNIT])
    assert abs(raised.value.centre[0] - F(2, 3)) < F(1, 10**9)
    assert str(raised.value).endswith("may be zero")
    assert len(cells) < 200
