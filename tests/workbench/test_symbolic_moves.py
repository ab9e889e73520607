from fractions import Fraction

import pytest
import sympy
from hypothesis import given, settings, strategies as st

import k29
from k29.arithmetic.enclosure import may_be_equal
from k29.errors import InputError
from k29.kernels.stakes import Rule
from k29.workbench.symbolic import exact_safe_moves

UNIT = st.fractions(0, 1, max_denominator=8)
KERNELS = [
    "fermi-sobolev",
    "polynomial:3",
    "fermi-sobolev[p]*indicator[x1] + 2*polynomial:1",
    "features(1, abs(p - x1), 1/(1 + p), max(p, 1/3, min(x1, 2*p)))",
    "expression(min(p, p')*(1 + x1*x1'))",
    k29.Features(lambda p, x: (1, p * x, abs(2 * p - 1))),
]


@pytest.mark.parametrize("kernel", KERNELS)
@settings(max_examples=6)
@given(st.lists(st.tuples(UNIT, UNIT, st.integers(0, 1)), max_size=5), UNIT, st.sampled_from(Rule))
def test_exact_safe_moves_match_played_stakes(kernel, past, x, rule):
    moves, sceptic = exact_safe_moves(kernel, past, x, rule), k29.KernelSceptic(kernel, rule)
    for earlier, p, y in past:
        sceptic.stakes((earlier,))
        sceptic.observe(p, y)
    stakes = sceptic.stakes((x,))
    for lo, hi, formula in moves.pieces:
        for p in lo, (2 * lo + hi) / 3, hi:
            value = k29.exact(formula.subs(sympy.Symbol("p", real=True), p))
            assert may_be_equal(stakes(p), value)
    places = [sympy.N(point, 40) for point in moves.points]
    assert places == sorted(set(places))
    for place in places:
        p = k29.exact(sympy.Rational(place))
        assert k29.gain(stakes(p), p) < Fraction(1, 10**25)
    played = sympy.Rational(k29.safe_move(stakes))
    assert any(abs(played - place) < 1e-6 for place in places) or any(
        lo - 1e-6 <= played <= hi + 1e-6 for lo, hi in moves.intervals
    )


def test_exact_safe_moves_constant_kernel_is_lagged_forecast():
    assert str(exact_safe_moves("constant")) == "1/2"
    assert exact_safe_moves("constant", [((), "1/2", 1)]).points == (1,)
    assert exact_safe_moves("constant", [k29.Move((), Fraction(1, 2), 0)]).points == (0,)


def test_exact_safe_moves_irrational_move_is_algebraic():
    (move,) = exact_safe_moves("polynomial:1", [((), "1/2", 0), ((), "1/4", 1)]).points
    p = sympy.Symbol("p")
    stakes = -(1 + p / 2) / 2 + 3 * (1 + p / 4) / 4 + (1 + p * p) * (1 - 2 * p) / 2
    assert sympy.minimal_polynomial(move, p, polys=True).monic() == sympy.Poly(stakes).monic()


def test_exact_safe_moves_include_double_roots_and_endpoints():
    def moves(feature, y):
        kernel = f"features({feature})"
        return str(exact_safe_moves(kernel, [((), "9/10", y)], rule="original"))

    assert moves("(2*p - 1)^2", 1) == "1/2, 1"
    assert moves("(2*p - 1)^2", 0) == "0, 1/2"
    assert moves("2*p^2 - 1", 1) == "0, sqrt(2)/2, 1"
    assert moves("abs(3*p - 1)", 0) == "0, 1/3"
    assert moves("p*(1 - p)", 0) == "0, 1"
    assert moves("max(0, abs(2*p - 1) - 1/2)", 1) == "1, all of [1/4, 3/4]"


def test_exact_safe_moves_zero_stakes_give_whole_interval():
    assert str(exact_safe_moves("fermi-sobolev", rule="original")) == "all of [0, 1]"
    cancelling = [((), "1/2", 0), ((), "1/2", 1)]
    moves = exact_safe_moves("fermi-sobolev", cancelling, rule="original")
    assert (moves.points, moves.intervals) == ((), ((0, 1),))


JUMP = k29.Features(lambda p: [1 if 4 * p < 1 else 0], c_squared=1)
SPIKE = k29.Features(lambda p: [0 if 3 * p == 1 else 1], c_squared=1)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("sobolev",), "rational"),
        (("gaussian:1", [((), 0, 1)]), "rational"),
        (("polynomial:1[p]*gaussian:1[x1]", [(0, 0, 1)], 1), "rational"),
        (("features(sqrt(p))",), "rational"),
        (("features(abs(2*p^2 - 1))",), "kink at p = sqrt"),
        ((JUMP,), "jumps at p = 1/4"),
        ((SPIKE,), "jumps at p = 1/3"),
        ((k29.Features(["1/(3*p - 1)"], ["p"], c_squared=9),), "divides by zero"),
        (("polynomial:1", [((), 2, 1)]), "Forecaster's move in round 1"),
        (("polynomial:1", [(0, 0, 1)]), "coordinates"),
        (("polynomial:1", [(0, 1)]), "not a Move or a triple"),
        (("polynomial:1", [], 2), r"outside \[0, 1\]"),
        ((k29.Features(["p"], ["p"]), [], 0), "coordinates"),
    ],
)
def test_exact_safe_moves_unsupported_input_is_refused(arguments, message):
    with pytest.raises(InputError, match=message):
        exact_safe_moves(*arguments)
