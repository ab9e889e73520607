"""Norms under sums and products of kernels."""

from fractions import Fraction as F

import pytest

import k29
from k29.arithmetic.enclosure import get_lower, get_upper
from k29.spaces.parsing import as_function
from k29.spaces.space import Space

NAMES = "p", "x1", "x2"
DEFAULT = "sobolev[p]*(2*constant+3*indicator[x1]+5*indicator[x2])"
PRODUCT = "(constant+3*indicator[x1])*(2*constant+5*indicator[x2])*sobolev[p]"


def create_space(spec):
    return Space(k29.parse_kernel(spec, NAMES), NAMES)


def describe_product(**categories):
    """p times a factor for each categorical coordinate. The squared Sobolev norm of p is 4/3."""
    return {"axes": {"p": [0, 1]}, "values": [0, 1], "categories": categories}


@pytest.mark.parametrize(
    ("spec", "categories", "expected"),
    [
        (DEFAULT, {}, F(1, 2)),
        (DEFAULT, {"x1": {4: 1}}, F(1, 3)),
        (DEFAULT, {"x2": {0: 3, 7: -1}}, 2),
        (PRODUCT, {"x1": {0: 1}}, F(1, 6)),
        (PRODUCT, {"x1": {0: 1, 1: 1}, "x2": {0: 3}}, F(18, 15)),
        ("sobolev[p]*indicator[x1,x2]", {"x1": {0: 1}, "x2": {0: 1}}, 1),
        ("sobolev[p]*indicator[x1]*(constant+indicator[x1])", {"x1": {0: 1}}, F(1, 2)),
        ("sobolev[p]+2*sobolev[p]", {}, F(1, 3)),
        ("sobolev[p]+indicator[x1]", {}, 1),
    ],
)
def test_norm_squared_with_indicators_is_exact(spec, categories, expected):
    assert k29.norm_squared(describe_product(**categories), spec, NAMES) == expected * F(4, 3)


def test_norm_squared_of_indicator_is_limit_of_expansions():
    """A section at code 0, less the mean of m at other codes, tends to the indicator of 0."""
    spec, count = "2*constant+3*indicator[x1]", 20
    points = [(0, code, 0) for code in range(count + 1)]
    expansion = k29.Expansion(spec, points, [F(1, 3), *[F(-1, 3 * count)] * count])
    assert expansion((0, 0, 0)) == 1
    indicator = {"axes": {}, "values": [1], "categories": {"x1": {0: 1}}}
    assert expansion.norm_squared() == k29.norm_squared(indicator, spec, NAMES) * (1 + F(1, count))


@pytest.mark.parametrize(
    ("f", "spec", "message"),
    [
        ("p", "sobolev*sobolev", "no norm is known for p"),
        ("p", "sobolev[p]+sobolev[x1]", "no norm is known"),
        ("p", "sobolev[p]+constant", "no norm is known"),
        ("p", "sobolev[p]+fermi-sobolev[p]", "no norm is known"),
        ("p", "sobolev[p]*(2*gaussian:1[x1])", "no norm is known"),
        ("p", "gaussian:1[x1]+sobolev[p]", "no norm is known"),
        ("p", "sobolev*indicator[x1]", "no norm is known"),
        ("p", "sobolev+indicator[x1]", "no norm is known"),
        ("p", "sobolev[p]*indicator[x1]", "has no term without an indicator"),
        ("x1", DEFAULT, "treats x1 as a category"),
        ("p*x1", "sobolev[p]", "ignores x1"),
        ("p*x1", "constant+indicator[x1]", "ignores p"),
        (describe_product(x1={0: 1}, x2={0: 1}), DEFAULT, r"no term with indicator\[x1,x2\]"),
        (describe_product(x1={0: 1}), "sobolev[p]+indicator[x1]", "ignores p"),
        (describe_product(p={0: 1}), DEFAULT, "both knots and categories"),
        (describe_product(x1=[0]), DEFAULT, "must map each code to a value"),
    ],
)
def test_norm_squared_unknown_or_infinite_raises(f, spec, message):
    with pytest.raises(k29.InputError, match=message):
        k29.norm_squared(f, spec, NAMES)


def test_space_kernel_subclass_has_no_known_norm():
    class Subclass(k29.Sobolev):
        pass

    assert Space(Subclass(), NAMES).components is None


@pytest.mark.parametrize(("column_count", "is_known"), [(12, True), (13, False)])
def test_space_exponentially_many_terms_are_not_expanded(column_count, is_known):
    names = [f"x{j + 1}" for j in range(column_count)]
    kernel = k29.parse_kernel("*".join(f"(constant+indicator[{name}])" for name in names), names)
    assert (Space(kernel, names).components is not None) == is_known


@pytest.mark.parametrize(
    ("spec", "expected"),
    [
        ("constant", []),
        ("gaussian:1", ["p", "x1", "x2"]),
        ("2*gaussian:1[x2]+constant", ["x2"]),
        ("indicator[x2]*sobolev[p]", ["p", "x2"]),
    ],
)
def test_find_used_names_omits_ignored_coordinates(spec, expected):
    assert create_space(spec).find_used_names() == expected


def test_category_product_values_text_and_json():
    f = as_function(describe_product(x1={2: 1}, x2={0: 3, 1: "1/2"}), create_space(PRODUCT))
    assert [f(z) for z in [("1/2", 2, 0), ("1/3", 2, 1), (1, 0, 0)]] == [F(3, 2), F(1, 6), 0]
    assert str(f) == "knots[p](0:0, 1:1)·[x1 = 2]·(a value for each of 2 categories of x2)"
    assert f.to_json()["categories"] == {"x1": {"2": "1"}, "x2": {"0": "3", "1": "1/2"}}


@pytest.mark.parametrize(
    ("axes", "value", "expected"),
    [({}, 1, "[x1 = 0]"), ({}, 2, "2·[x1 = 0]"), ({"p": [0]}, 1, "knots[p](0:1)·[x1 = 0]")],
)
def test_category_product_text_omits_only_constant_one(axes, value, expected):
    source = {"axes": axes, "values": [value], "categories": {"x1": {0: 1}}}
    assert str(as_function(source, create_space(DEFAULT))) == expected


@pytest.mark.parametrize(
    ("spec", "names", "expected"),
    [
        ("features(1 - p)", ["p"], 1),
        ("features(1 - x1)", ["x1"], 1),
        ("features(p1 + p2)", ["p1", "p2"], 1),
        ("features(p1 + p2 + x1)", ["p1", "p2", "x1"], 4),
    ],
)
def test_space_c_squared_is_supremum_over_valid_forecasts(spec, names, expected):
    c_squared = Space(k29.parse_kernel(spec, names), names).enclose_c_squared(64)
    assert 0.9 * expected < get_lower(c_squared) <= expected <= get_upper(c_squared)
