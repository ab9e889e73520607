"""Norms of formulas, against Arb's rigorous integration and exact values."""

from fractions import Fraction as F
from itertools import pairwise

import pytest
import sympy
from flint import acb, arb, ctx

import k29
from k29.arithmetic.enclosure import may_be_equal
from k29.spaces.enclosed import NotSobolev
from k29.spaces.space import Space
from tests.support.arb import bounds, contains, width

E, PI, TANH = arb(1).exp(), arb.pi(), arb(1).tanh()
TANH_NORM = 1 - TANH**3 / 3
CLOSED_FORMS = {
    "exp(p)": E**2 - 1,
    "2^p": (1 + arb(2).log() ** 2) * 3 / arb(4).log(),
    "sin(pi*p)": (1 + PI**2) / 2,
    "abs(cos(2*pi*p))": (1 + 4 * PI**2) / 2,
    "cosh(p)": arb(2).sinh() / 2,
    "sinh(p)": arb(2).sinh() / 2,
    "tanh(p)": TANH_NORM,
    "2 - 6/(3 + 3*E^0*exp(2*p)) - 1": TANH_NORM,
    "1 - 6/(3 + exp(2*p + log(3)))": TANH_NORM,
    "p^(3/2)": arb(11) / 8,
    "sqrt(1 + p)": arb(3) / 2 + arb(2).log() / 4,
    "log(1 + p)": 2 * (arb(2).log() - 1) ** 2 + arb(1) / 2,
    "1/(1 + p)": arb(19) / 24,
    "(1 + p)^(-1)": arb(19) / 24,
    "max(0, 1/2 - p^2)": 2 * arb(2).sqrt() / 5,
    "max(0, p^3 - 1/8)": (arb(127) / 896 - arb(15) / 256 + arb(1) / 128) + arb(279) / 160,
    "exp(p + x1)": (E**2 - 1) ** 2,
    "exp(p)*abs(x1 - 1/2)": (E**2 - 1) * 13 / 12,
}
MEROMORPHIC = {
    "sin(3*p) - p": (lambda t: (3 * t).sin() - t, lambda t: 3 * (3 * t).cos() - 1),
    "exp(-p^2)": (lambda t: (-t * t).exp(), lambda t: -2 * t * (-t * t).exp()),
    "1/(1 + 9*p^2)": (lambda t: 1 / (1 + 9 * t * t), lambda t: -18 * t / (1 + 9 * t * t) ** 2),
    "1/(p^2 - p + 1/2)": (
        lambda t: 1 / (t * t - t + 0.5),
        lambda t: (1 - 2 * t) / (t * t - t + 0.5) ** 2,
    ),
}
"""Each function and its derivative, on Arb's complex balls."""


def integrate_with_arb(function, breaks=(0, 1)):
    """`function` takes the piece's index too, and is meromorphic on each piece."""
    with ctx.workprec(96):
        pieces = (
            acb.integral(lambda t, _, k=k: function(t, k), a, b).real
            for k, (a, b) in enumerate(pairwise(breaks))
        )
        return sum(pieces)


def compute_norm_with_arb(f, derivative, kernel, breaks=(0, 1)):
    slope_term = integrate_with_arb(lambda t, k: derivative(t, k) ** 2, breaks)
    if kernel == "sobolev":
        return integrate_with_arb(lambda t, k: f(t, k) ** 2, breaks) + slope_term
    return integrate_with_arb(f, breaks) ** 2 + slope_term


def assert_encloses(enclosure, ball, relative_width=1e-7):
    lower, upper = bounds(ball)
    assert enclosure.lo <= lower < upper <= enclosure.hi
    assert width(enclosure) < upper * F(relative_width)


@pytest.mark.parametrize("text", CLOSED_FORMS)
def test_norm_squared_formula_contains_closed_form(text):
    norm = k29.norm_squared(text)
    assert contains(norm, CLOSED_FORMS[text])
    assert width(norm) <= norm.hi / 2**26


@pytest.mark.parametrize("kernel", ["sobolev", "fermi-sobolev"])
@pytest.mark.parametrize("text", MEROMORPHIC)
def test_norm_squared_formula_contains_arb_integral(text, kernel):
    f, derivative = MEROMORPHIC[text]
    expected = compute_norm_with_arb(lambda t, _: f(t), lambda t, _: derivative(t), kernel)
    assert_encloses(k29.norm_squared(text, f"4*{kernel}"), expected / 4)


@pytest.mark.parametrize("kernel", ["sobolev", "fermi-sobolev"])
def test_norm_squared_logit_of_knots_contains_arb_integral(kernel):
    def evaluate_rule(t, k):
        return [0.25 + 2 * t, 1 - t, acb(0.5)][k]

    def evaluate_logit(t, k):
        # The logarithm is analytic on the right half-plane, and Arb subdivides on a NaN.
        odds = 1 / evaluate_rule(t, k) - 1
        return odds.log() if odds.real > 0 else acb("nan")

    def differentiate_logit(t, k):
        return -[2, -1, 0][k] / (evaluate_rule(t, k) * (1 - evaluate_rule(t, k)))

    g = k29.knots({0: "1/4", "1/4": "3/4", "1/2": "1/2"}).compose_exposure(k29.LogLoss())
    space = Space(k29.parse_kernel(f"2*{kernel}"), ["x1"])
    expected = compute_norm_with_arb(evaluate_logit, differentiate_logit, kernel, (0, 0.25, 0.5, 1))
    assert_encloses(g.compute_norm_squared_in(space, 64), expected / 2)


@pytest.mark.parametrize("kernel", ["sobolev", "fermi-sobolev"])
@pytest.mark.parametrize("text", ["abs(p - 1/3)", "(p - 2*x1)^3", "p*x1 - x2", "abs(p - 1/2)*x1"])
def test_norm_squared_quadrature_contains_exact_value(text, kernel):
    expected = k29.norm_squared(text, kernel)
    assert isinstance(expected, F)
    assert expected in k29.norm_squared(f"exp(0)*({text})", kernel)


@pytest.mark.parametrize(
    ("kernel", "fermi_count"), [("fermi-sobolev", 2), ("fermi-sobolev[p]*sobolev[x1]", 1)]
)
def test_norm_squared_fermi_enclosure_contains_extreme_functions(kernel, fermi_count):
    """cos(πt) attains Wirtinger's inequality, and a constant attains Jensen's."""
    norm = k29.norm_squared("cos(pi*p)*cos(pi*x1)", kernel)
    assert contains(norm, (PI**2 / 2) ** fermi_count * ((1 + PI**2) / 2) ** (2 - fermi_count))
    assert norm.lo > norm.hi * F(89, 100) ** fermi_count
    assert 1 in k29.norm_squared("exp(0*p*x1)", kernel)


@pytest.mark.parametrize(("variable_count", "relative_width"), [(3, 1e-7), (4, 1e-3), (8, 0.1)])
def test_norm_squared_many_variables_contains_closed_form(variable_count, relative_width):
    """Each exp(t/9) has the squared norm 41·(exp(2/9) − 1)/9. The other factors are 1."""
    names = [f"x{j + 1}" for j in range(variable_count)]
    norm = k29.norm_squared(f"exp((x1 + x2)/9) + 0*{'*'.join(names)}")
    assert contains(norm, (41 * ((arb(2) / 9).exp() - 1) / 9) ** 2)
    assert width(norm) < relative_width


def test_norm_squared_five_variables_contains_closed_form():
    assert contains(
        k29.norm_squared("exp((p + x1 + x2 + x3 + x4)/9)"), (41 * ((arb(2) / 9).exp() - 1) / 9) ** 5
    )


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("max(0, 1 - 16*(x - 1/2)^2)", F(4, 15) + F(32, 3)),
        ("min(x, 1 - x)", F(13, 12)),
        ("min(x, 1 - x, 1/4)", F(1, 24) + F(1, 2)),
        ("max(0, x^2 + 1/8)", F(1, 5) + F(1, 12) + F(1, 64) + F(4, 3)),
        ("max(0, x^2 + 1)", F(28, 15) + F(4, 3)),
        ("max(0, -(x - 1/2)^2)", 0),
        ("max(0, x^2 - 2)", 0),
        ("max(0, x^2 - 1/4)", F(19, 240) + F(7, 6)),
        ("max(0, x - 2) + max(0, x + 1)", F(10, 3)),
        ("max(x, 0) + max(1 - x, 0)", 1),
        ("max(2, 3) + abs(-1) + max(-1, 0) + x - x", 16),
        ("abs(x - 1/4)*abs(x - 1/2) - abs((x - 1/4)*(x - 1/2))", 0),
        ("x^0/2^(-2)", 16),
        ("x^64", F(1, 129) + F(64**2, 127)),
        ("(x1 + x2)/2", (F(7, 6) + 2) / 4),
    ],
)
def test_norm_squared_piecewise_polynomial_is_exact(text, expected):
    norm = k29.norm_squared(text)
    assert (type(norm), norm) == (F, expected)


@pytest.mark.parametrize(
    "text",
    [
        "(x/2)^65",
        "(x/2)^33*(x/2)^32",
        "x*(1 + 1e-700)",
        "abs(x - 1e-700) + 1",
        "x^(1/2 + 3)",
        "2^x",
        "max(x - 1/2, 0) * max(1e-700*x - 1e-701, 0)",
    ],
)
def test_norm_squared_beyond_exact_limits_is_enclosed(text):
    assert isinstance(k29.norm_squared(text), k29.Enclosure)


def test_norm_squared_sympy_expression_is_exact():
    assert k29.norm_squared(sympy.Max(0, 1 - 4 * abs(sympy.Symbol("x") - 0.5))) == F(49, 6)


def test_norm_squared_constant_formula_is_square_over_scale():
    assert k29.norm_squared("p - p", "gaussian:1") == 0
    assert k29.norm_squared(3, "4*constant") == F(9, 4)
    assert contains(k29.norm_squared("pi", "4*sobolev"), PI**2 / 4)


def test_norm_squared_of_kernel_section_equals_diagonal():
    section = "(4/3 + (p^2 + 1/9)/2 - max(p, 1/3))"
    assert k29.norm_squared(section, "fermi-sobolev") == k29.FermiSobolev()("1/3", "1/3")
    section = "cosh(min(p, 1/3))*cosh(1 - max(p, 1/3))/sinh(1)"
    assert may_be_equal(k29.norm_squared(section), k29.Sobolev()("1/3", "1/3"))


@pytest.mark.parametrize(
    ("text", "location"),
    [
        ("sqrt(p)", "p = 0,"),
        ("log(p)", "p = 0,"),
        ("abs(p - 1/3)/(p - 1/3)", "p = 0.333333,"),
        ("1/(p - 1/3)", "p = 0.333333,"),
        ("p/0", "p = "),
        ("abs(p - x1)", "p = .*, x1 = "),
        ("min(p, x1)", "p = .*, x1 = "),
    ],
)
def test_norm_squared_function_outside_space_raises_with_location(text, location):
    with pytest.raises(NotSobolev, match=f"near {location}"):
        k29.norm_squared(text)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("log(0)", "has no value"),
        ("1/(p - 1/3)", r"or on a derivative \([a-z]"),
        ("exp(" + "+".join(f"x{j}" for j in range(1, 10)) + ")", "more than 8 variables"),
        ("*".join(f"(1 + x{j})" for j in range(1, 10)), "more than 8 variables"),
    ],
)
def test_norm_squared_unsupported_formula_raises(text, message):
    with pytest.raises(k29.InputError, match=message):
        k29.norm_squared(text)
