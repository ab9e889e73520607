import math
from fractions import Fraction

import pytest

from k29.arithmetic.elementary import cos
from k29.errors import InputError
from k29.kernels import Expression, Features, parse_kernel
from tests.support.arb import contains, to_arb, width
from tests.support.assertions import raises_with_message

NO_SPEC = "a kernel made of Python code cannot be written to a trace; give it by formulas"


@pytest.mark.parametrize(
    "kernel",
    [
        Features(lambda p, x: (1, p, cos(3 * x))),
        Features(["1", "p", "cos(3*x)"], ["p", "x"]),
        Expression("1 + p*p' + cos(3*x)*cos(3*x')", ["p", "x"]),
    ],
)
def test_user_kernel_forms_agree(kernel):
    value = kernel(["1/2", 1], ["1/3", "1/3"], 200)
    assert contains(value, 1 + to_arb("1/6") + to_arb(3).cos() * to_arb(1).cos())
    assert width(value) < 2**-190
    assert 3 <= kernel.c_squared(2) < 3.001
    assert kernel.positive is isinstance(kernel, Features)
    with raises_with_message(InputError, "2 is outside [0, 1], the kernel's domain"):
        kernel([2, 0], [0, 0])


def test_features_accepts_sympy_and_single_items():
    import sympy

    t = sympy.Symbol("time")
    for kernel in Features([t**2], [t]), Features(t**2, t), Features("time**2", "time"):
        assert kernel("1/2", "1/3") == Fraction(1, 36)
        assert kernel.spec(["p"]) == "features(p**2)"
    assert Features(lambda p: p**2)("1/2", "1/3") == Fraction(1, 36)


def test_c_squared_finds_a_narrow_peak():
    assert 1 <= Features("exp(-1e6*(p - 0.3)**2)", "p").c_squared(1) < 1.000001


def test_c_squared_is_cached_per_dimension():
    kernel = Features(lambda *z: z)
    assert [kernel.c_squared(dimension) for dimension in (1, 3, 1)] == [1, 3, 1]
    assert kernel.c_squared(3) is kernel.c_squared(3)


def test_c_squared_thousands_of_features_is_valid_bound():
    kernel = Features([f"p*(1 - p) + 0*{index}" for index in range(3000)], "p")
    assert Fraction(3000, 16) <= kernel.c_squared(1) <= 3000


@pytest.mark.parametrize("features", [["1/p"], lambda p: [1 if p < 0.3 else 2]])
def test_c_squared_unbounded_map_is_refused(features):
    with raises_with_message(
        InputError,
        "𝐊(z, z) cannot be bounded on the unit cube (the function could not be bounded); "
        "a feature map with branches needs c_squared=",
    ):
        Features(features, ["p"]).c_squared(1)


def test_stated_c_squared_is_checked_at_every_point():
    kernel = Features(lambda p, x: [x if x > 0 else 0], c_squared=4)
    assert kernel.c_squared(2) == kernel([0, 2], [-7, 2]) == 4
    with raises_with_message(
        InputError, "𝐊(z, z) is not provably at most c_squared = 4 at z = (0, 21/10)"
    ):
        kernel([0, "2.1"], [0, 0])
    with raises_with_message(InputError, "c_squared must be positive, not 0"):
        Features(lambda p: [p], c_squared=0)
    assert Features(lambda p: [p], c_squared="1/2").c_squared(1) == Fraction(1, 2)


def test_stated_c_squared_undecided_point_is_refused():
    with raises_with_message(
        InputError, "𝐊(z, z) is not provably at most c_squared = 1 at z = (1)"
    ):
        Features(["cos(p)", "sin(p)"], ["p"], c_squared=1).check((Fraction(1),))


def test_features_computed_in_floats_are_refused():
    with pytest.raises(InputError, match="floats"):
        Features(lambda p: [math.exp(p)])(1, 1)


def test_features_count_change_is_refused():
    with raises_with_message(InputError, "the number of features changed from 1 to 2"):
        Features(lambda p: [1] if p else [1, 1])(1, 0)


def test_spec_renames_variables():
    assert Features(["a", "b*a"], ["b", "a"]).spec(["p", "x1"]) == "features(x1, p*x1)"
    assert Expression("x1*p'", ["x1", "p"]).spec(["p", "x1"]) == "expression(p*x1')"
    for kernel in Features(lambda p: [p]), Features(["p"], ["p"], c_squared=1):
        with raises_with_message(InputError, NO_SPEC):
            kernel.spec(["p"])


@pytest.mark.parametrize("names", [["p", "p"], ["pi"], ["E"], ["p, x"], ["p'"], [""], ["é"]])
def test_features_invalid_variable_names_are_refused(names):
    with raises_with_message(
        InputError,
        f"{names[0]!r} cannot name a coordinate; list distinct names, such as ['p', 'x'], "
        "other than pi and E",
    ):
        Features(["1"], names)


def test_features_variable_mismatch_is_refused():
    with pytest.raises(InputError, match="uses q"):
        Features(["q"], ["p"])
    kernel = Features(["pin*E1"], ["pin", "E1"])
    for use in lambda: kernel(0, 0), lambda: kernel.spec(["p"]):
        with raises_with_message(
            InputError, "the kernel has the variables (pin, E1), but points have 1 coordinates"
        ):
            use()


def test_c_squared_python_feature_map_is_tight():
    assert 1 <= Features(lambda p: [4 * p * (1 - p)]).c_squared(1) < 1.000001


@pytest.mark.parametrize(
    ("spec", "supremum"),
    [
        ("features(p, tanh(x))", 2),
        ("features(p*(1 - p)*cos(x + 1))", Fraction(1, 16)),
        ("features(exp(-(x - 5)^2 - p))", 1),
        ("features(p)", 1),
        ("features(3*cos(x), p)", 10),
        ("features(cos(x) - 4)", 25),
        ("features(cos(x) + 4)", 25),
        ("expression(2/(1 + (x - x')^2))", 2),
        ("expression(3*cos(x - x'))", 3),
    ],
)
def test_check_admits_any_object_where_diagonal_is_bounded(spec, supremum):
    kernel = parse_kernel(spec, ["p", "x"])
    assert supremum <= kernel.c_squared(2) <= supremum * 1.05
    for x in -1, 5, 10**9:
        assert kernel(["1/2", x], ["1/2", x]) <= supremum * 1.05


@pytest.mark.parametrize("feature", ["x", "x*cos(x)", "exp(-x)", "cos(1/(x + 2))", "tanh(sqrt(x))"])
def test_check_refuses_object_where_diagonal_is_unbounded_or_undefined(feature):
    kernel = Features([feature, "sin(w)"], ["p", "w", "x"])
    kernel.check((Fraction(0), Fraction(-7), Fraction(1)))
    with raises_with_message(InputError, "2 is outside [0, 1], the kernel's domain"):
        kernel.check((Fraction(0), Fraction(0), Fraction(2)))


def test_c_squared_unbounded_objects_take_none_of_the_split_budget():
    names = [f"x{j}" for j in range(1, 7)]
    kernel = Features([f"p*(1 - p)*cos({' + '.join(names)})"], ["p", *names])
    assert Fraction(1, 16) <= kernel.c_squared(7) <= Fraction(1, 15)


@pytest.mark.parametrize("feature", ["min(x, 0)", "max(x, 0)"])
def test_check_feature_unbounded_on_one_side_confines_its_object(feature):
    with pytest.raises(InputError, match="outside"):
        Features([feature], ["p", "x"]).check((Fraction(0), Fraction(2)))


def test_expression_value_second_point_of_wrong_dimension_raises():
    with pytest.raises(InputError, match="points have 2 coordinates"):
        Expression("p*p'", ["p"]).value([Fraction(1)], [Fraction(1)] * 2, 64)
