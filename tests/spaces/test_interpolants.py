from fractions import Fraction as F
from itertools import product

import pytest

import k29
from k29.arithmetic.enclosure import approximate, get_midpoint, is_at_most
from k29.games.losses import LOSSES
from k29.spaces.functions import Exposure
from k29.spaces.interpolants import Interpolants
from k29.spaces.parsing import as_function
from k29.spaces.space import Space

SAMPLES = [F(k, 23) for k in range(1, 23)] + [F(1, 3**k) for k in range(2, 12)]


def create_interpolants(source, form=Exposure.LINEAR, max_slope=1, dimension=1):
    space = Space(k29.Sobolev(), [f"x{j + 1}" for j in range(dimension)])
    return Interpolants(as_function(source, space), form, max_slope)


@pytest.mark.parametrize(("name", "max_slope"), [("absolute", 1), ("square", 2), ("log", 1)])
@pytest.mark.parametrize(
    "source", ["sqrt(x)", "1 - sqrt(x)", "(1 + sqrt(abs(x - 1/3)))/2", "knots(0:0.1, 1/3:0.9)", "1"]
)
def test_interpolant_excess_loss_is_within_error(source, name, max_slope):
    loss = LOSSES[name]
    form = Exposure.from_loss(loss)
    interpolants = create_interpolants(source, form, max_slope)
    steps = [interpolants.refine_interpolant() for _ in range(6)]
    for (exposure, error), x, y in product(steps[::5], SAMPLES[::2], (0, 1)):
        decision = form.to_decision(exposure.at({"x1": x}, 64))
        rule_loss = loss(y, interpolants.rule.at({"x1": x}, 64))
        assert isinstance(rule_loss, float) or is_at_most(loss(y, decision) - rule_loss, error)
    assert steps[-1].error <= steps[0].error / 2 + F(1, 10**9)


def test_interpolant_linear_error_scales_with_slope():
    """x² is 1/4 below its chord at 1/2."""
    first, second = (
        create_interpolants("x^2", max_slope=slope).refine_interpolant() for slope in (1, 2)
    )
    assert first.exposure.values == [1, -1]
    assert F(1, 4) <= first.error == second.error / 2 <= 1


def test_interpolant_logit_moves_knots_by_oscillation():
    """D oscillates by δ = 3/4, so its values 1/8 and 7/8 become 7/20 and 13/20."""
    exposure, error = create_interpolants(
        "knots(0:1/8, 1:7/8)", Exposure.LOGIT
    ).refine_interpolant()
    decisions = [approximate(Exposure.LOGIT.to_decision(value)) for value in exposure.values]
    assert decisions == pytest.approx([0.35, 0.65])
    assert F(3, 2) < error < F(3, 2) + F(1, 10**12)


@pytest.mark.parametrize("source", ["3/4 - x/4 - sin(pi*x)/2", "1/4 + x/4 + sin(pi*x)/2"])
def test_interpolant_logit_error_covers_extremum_inside_cell(source):
    """D(1/2) is 5/8 away from D(0), and no value is further than 3/4 from a corner's."""
    _, error = create_interpolants(source, Exposure.LOGIT).refine_interpolant()
    assert F(5, 4) <= error < F(8, 5)


@pytest.mark.parametrize(("source", "index"), [("x1^2 + 0*x2", 0), ("0*x1 + x2^2", 1)])
def test_interpolants_shorter_side_is_bisected_if_it_reduces_error(source, index):
    interpolants = create_interpolants(source, dimension=2)
    interpolants.axes[index] = [F(0), F(1, 4)]
    interpolants.refine_interpolant()
    assert interpolants.axes[index] == [0, F(1, 8), F(1, 4)]


@pytest.mark.parametrize("source", ["1/3 + 0*x1*x2", "1/(8*x1^2 - 8*x1 + 4) + 0*x2"])
def test_interpolants_without_better_side_bisect_longest(source):
    """The first rule's error is the same on every cell, and the second's is unbounded."""
    interpolants = create_interpolants(source, dimension=2)
    interpolants.axes = [[F(1, 2), F(1)], [F(1, 8), F(7, 8)]]
    interpolants.refine_interpolant()
    assert interpolants.axes == [[F(1, 2), 1], [F(1, 8), F(1, 2), F(7, 8)]]


def test_interpolants_eight_variables_are_accepted():
    source = "*".join(f"x{j + 1}" for j in range(8))
    assert create_interpolants(source, dimension=8).cell_count == 1


def test_interpolant_logit_error_includes_rounding_if_one_knot_is_exact():
    """δ = 1/2, and the exposure is exact at D = 1/2 but is ln(1/3) at D = 1."""
    exposure, error = create_interpolants("knots(0:1/2, 1:1)", Exposure.LOGIT).refine_interpolant()
    rounding = exposure.values[1] + k29.log(F(3), 200)
    assert exposure.values[0] == 0
    assert error - 1 >= max(rounding.hi, -rounding.lo) > 0


def test_interpolants_logit_error_of_constant_rule_halves_in_each_step():
    interpolants = create_interpolants("1", Exposure.LOGIT)
    errors = [approximate(interpolants.refine_interpolant().error) for _ in range(3)]
    assert errors == pytest.approx([1, 1 / 2, 1 / 4])


@pytest.mark.parametrize(("rise", "is_bisected"), [("1/4", True), ("15/64", False)])
def test_interpolants_cell_is_bisected_from_half_of_largest_error(rise, is_bisected):
    """For log loss, a cell's error is the rule's rise over it."""
    interpolants = create_interpolants(
        f"knots(0:0, 1/2:{rise}, 1:{F(rise) + F(1, 2)})", Exposure.LOGIT
    )
    interpolants.refine_interpolant()
    assert (F(1, 4) in interpolants.axes[0], F(3, 4) in interpolants.axes[0]) == (is_bisected, True)


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("x1 + 3*x2/4", [[0, F(1, 4)], [0, F(1, 4), F(1, 2)]]),
        ("x1 + 3*x2/8", [[0, F(1, 8), F(1, 4)], [0, F(1, 2)]]),
    ],
)
def test_interpolants_two_sides_bisect_side_with_larger_rise(source, expected):
    interpolants = create_interpolants(source, Exposure.LOGIT, dimension=2)
    interpolants.axes = [[F(0), F(1, 4)], [F(0), F(1, 2)]]
    interpolants.refine_interpolant()
    assert interpolants.axes == expected


@pytest.mark.parametrize(("first_rise", "side"), [("16/128", 0), ("15/128", 5)])
def test_interpolants_side_must_remove_an_eighth_of_error(first_rise, side):
    """The rule rises by 1/2 over the cell. The longest side, x6, does not contribute."""
    rest = (F(1, 2) - F(first_rise)) / 4
    source = f"2*({first_rise}*x1 + {rest}*(x2 + x3 + x4 + x5)) + 0*x6"
    interpolants = create_interpolants(source, Exposure.LOGIT, dimension=6)
    interpolants.axes = [[F(0), F(1, 2)]] * 5 + [[F(0), F(1)]]
    interpolants.refine_interpolant()
    assert [len(knots) for knots in interpolants.axes] == [2 + (j == side) for j in range(6)]


@pytest.mark.parametrize(
    ("source", "side"),
    [
        ("max(0, x1 - 1/2) + x2", 1),
        ("x1/4 + max(0, x1 - 1/2)/2 + 3*x2/2", 1),
        ("max(0, 4*x2 - 1/2) + 0*x1", 0),
    ],
)
def test_interpolants_side_is_judged_by_its_worse_half(source, side):
    """Along one side the rule rises mostly in the second half, so its bisection gains little."""
    interpolants = create_interpolants(source, Exposure.LOGIT, dimension=2)
    interpolants.axes[1] = [F(0), F(1, 4)]
    interpolants.refine_interpolant()
    assert [len(knots) for knots in interpolants.axes] == [2 + (j == side) for j in range(2)]


def test_interpolants_one_variable_step_evaluates_rule_only_on_current_cell():
    arguments = []
    create_interpolants(lambda x: arguments.append(x) or x * x).refine_interpolant()
    midpoints = {get_midpoint(x) for x in arguments if isinstance(x, k29.Enclosure)}
    assert midpoints == {F(1, 2)}


def test_interpolants_unbounded_cell_with_one_long_side_is_split():
    interpolants = create_interpolants("1/(8*x1^2 - 8*x1 + 4) + 0*x2", dimension=2)
    interpolants.axes[1] = [F(0), F(1, 10**20)]
    assert interpolants.refine_interpolant() is None


def test_interpolant_values_outside_unit_interval_are_clipped():
    interpolants = create_interpolants("4*x - 2")
    assert interpolants.refine_interpolant().exposure.values == [1, -1]
    assert [interpolants.refine_interpolant() for _ in range(5)][-1].error < F(1, 10)


def test_interpolants_start_at_breaks_and_refine_near_singularity():
    assert create_interpolants("knots(1/3:0, 1/2:1)").axes == [[0, F(1, 3), F(1, 2), 1]]
    interpolants = create_interpolants("sqrt(x)")
    for _ in range(8):
        interpolants.refine_interpolant()
    [knots] = interpolants.axes
    assert knots[1] == F(1, 256)
    assert interpolants.cell_count == len(knots) - 1 < 32


@pytest.mark.parametrize(("source", "index"), [("x1^2 + 0*x2", 0), ("0*x1 + x2^2", 1)])
def test_interpolants_bisect_only_side_that_reduces_error(source, index):
    interpolants = create_interpolants(source, dimension=2)
    for _ in range(3):
        interpolants.refine_interpolant()
    assert interpolants.axes[1 - index] == [0, 1]
    assert interpolants.cell_count > 4


def test_interpolants_diagonal_kink_converges():
    interpolants = create_interpolants("abs(x1 - x2)", dimension=2)
    exposure, error = [interpolants.refine_interpolant() for _ in range(7)][-1]
    assert all((1 - exposure((t, t))) / 2 <= error < F(1, 2) for t in SAMPLES)


def test_interpolants_unbounded_cell_is_split_before_result():
    interpolants = create_interpolants("1/(8*x^2 - 8*x + 4)")
    steps = [interpolants.refine_interpolant() for _ in range(6)]
    assert steps[0] is None
    assert steps[-1].error < 1


@pytest.mark.parametrize(
    ("source", "dimension", "message"),
    [
        ("(1 + abs(x - 1/3)/(x - 1/3))/2", 1, r"continuous near x1 = 0\.333333; if a root"),
        (lambda x: min(x, F(1, 3)), 1, r"k29\.minimum"),
        ("log(x)", 1, "has no value at x1 = 0"),
        ("log(0)", 1, "has no value at any object"),
        ("*".join(f"x{j + 1}" for j in range(9)), 9, "at most 8 coordinates"),
    ],
)
def test_interpolants_unsupported_rule_raises(source, dimension, message):
    def refine_rule():
        interpolants = create_interpolants(source, dimension=dimension)
        return [interpolants.refine_interpolant() for _ in range(60)]

    with pytest.raises(k29.InputError, match=message):
        refine_rule()
