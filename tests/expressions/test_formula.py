import inspect
import sys
from fractions import Fraction as F

import pytest
import sympy
from flint import arb

from k29.arithmetic.enclosure import Enclosure
from k29.arithmetic.strict_rational import StrictRational
from k29.errors import Indeterminate, InputError
from k29.expressions.formula import Formula
from k29.expressions.parsing import parse_syntax_tree
from k29.expressions.sympy_backend import is_sympy
from tests.support.arb import contains, to_arb, width
from tests.support.assertions import get_ends, raises_with_message

X = sympy.Symbol("x")
NAMES = ["exp", "log", "sqrt", "cosh", "sinh", "tanh", "cos", "sin"]


def test_formula_rational_value_is_exact():
    for text, expected in {
        "0.1 + x": F(31, 10),
        " +x - -2 *\n x' ": 7,
        "x / x'": F(3, 2),
        "2^x^2": 512,
        "-x**2": -9,
        "Abs(1 - x) + MAX(1, x, 2) * min(5, 4, x')": 8,
        "sqrt(x + 1) + 1e-1 + 0x10": F(181, 10),
    }.items():
        value = Formula(text)({"x": 3, "x'": 2.0})
        assert (value, type(value)) == (expected, F), text


def test_formula_functions_and_constants_contain_arb_value():
    cases = {f"{name}(x)": getattr(to_arb("1/3"), name)() for name in NAMES}
    cases |= {"pi": arb.pi(), "E": arb(1).exp(), "2^x": arb(2) ** to_arb("1/3")}
    for text, expected in cases.items():
        value = Formula(text)({"x": F(1, 3)}, 200)
        assert contains(value, expected)
        assert width(value) < F(1, 2**195)
        assert Formula(text)({"x": F(1, 3)}).precision == 128


def test_formula_variables_are_listed_and_validated():
    formula = Formula(" p * p' + pi + x_1 ")
    assert formula.variables == {"p", "p'", "x_1"}
    assert repr(formula) == """Formula("p * p' + pi + x_1")"""
    formula.require_variables(["p", "p'", "x_1", "E"])
    with raises_with_message(InputError, "'c + b' uses b, but its variables here are: a, d"):
        Formula("c + b").require_variables(["a", "d"])
    with raises_with_message(InputError, "'b' uses b, but its variables here are: none"):
        Formula("b").require_variables([])
    with raises_with_message(InputError, "E is a constant in '2 * E'; rename the variable"):
        Formula("2 * E").require_variables(["E"])
    with raises_with_message(InputError, "'x + y' needs a value for y"):
        Formula("x + y")({"x": 1})


def test_formula_renamed_changes_only_variables():
    names = {"e5": "a", "e5'": "b", "min": "c", "E": "d"}
    formula = Formula("1e5 * e5 + 1.e5 * e5' + min (min, E) + z")
    assert formula.renamed(names) == "1e5 * a + 1.e5 * b + min (c, E) + z"


def test_parser_never_executes_text(tmp_path):
    target = tmp_path / "made"
    with raises_with_message(InputError, "… is not allowed in a formula; …"):
        Formula(f'open("{target}", "w")')
    with pytest.raises(sympy.SympifyError):
        Formula("x").to_sympy({"x": f'open("{target}", "w") and 1'})
    assert not target.exists()


def test_formula_outside_grammar_is_refused():
    cure = "use numbers, variables, + - * / **, pi, abs, min, max, " + ", ".join(NAMES)
    calls = ["f(x)", "exp()", "log(x, 2)", "min(x)", "exp(x, base=2)", "max(x, 1, key=x)"]
    for text in *calls, "x.real", "x[0]", "x % 2", "x // 2", "~x", "x < 1", "[x]":
        with raises_with_message(InputError, f"{text!r} is not allowed in a formula; {cure}"):
            Formula(f"1 + ({text})")
    for text in "True", "1j", "1_0":
        with raises_with_message(InputError, f"{text!r} is not a number"):
            Formula(text)
    for text in "", "x +", "2 x", "é":
        with raises_with_message(InputError, f"cannot read {text!r}: invalid syntax"):
            Formula(text)
    with raises_with_message(InputError, "cannot read 'x # + 1': # is not allowed"):
        Formula("x # + 1")


def test_formula_pole_is_indeterminate():
    with raises_with_message(Indeterminate, "'1/x' divides by zero"):
        Formula("1/x")({"x": 0})
    with pytest.raises(Indeterminate):
        Formula("0/x")({"x": Enclosure.between(-1, 1)})


def test_formula_long_or_deep_text_is_refused():
    with parse_syntax_tree("x" * 200_000) as (tree, text_of):
        assert len(text_of(tree)) == 200_000
    with raises_with_message(InputError, "'xx… is longer than 200000 characters"):
        Formula("x" * 200_001)
    with raises_with_message(InputError, "cannot read '--…: it is too complex"):
        Formula("-" * 50_000 + "x")
    with raises_with_message(InputError, "cannot read 'x+x…: it is nested too deeply"):
        Formula("x+" * sys.getrecursionlimit() + "x")
    with raises_with_message(InputError, "cannot read '((…: too many nested parentheses"):
        Formula("(" * 300 + "x" + ")" * 300)


def test_formula_evaluation_needs_no_recursion():
    formula = Formula("x+" * 300 + "x")

    def evaluate_at_depth(depth):
        return evaluate_at_depth(depth - 1) if depth else formula({"x": 1})

    assert evaluate_at_depth(0) == 301
    assert evaluate_at_depth(sys.getrecursionlimit() - len(inspect.stack(0)) - 50) == 301


def test_formula_number_size_is_bounded():
    squares = "(" * 60 + "x" + ")^2" * 60
    for text in "9**9**9", "9^9^9^9", squares, "*".join(["1e3000"] * 50):
        with raises_with_message(Indeterminate, "a number beyond 2^65536 is too large to compute"):
            Formula(text)({"x": 3})
    for text in squares, "*".join(["1e-3000"] * 50), "x^(9^9)":
        assert get_ends(Formula(text)({"x": F(1, 3)})) == (0, F(1, 2**65536))
    total = Formula("x^9000 + (x + 1)^-9000 + 1/7^9000")({"x": F(2, 3)}, 40)
    assert total.precision == 40
    assert F(2, 3) ** 9000 in total


def test_formula_from_sympy_is_exact():
    formula = Formula(sympy.Max(X, 0.1) + sympy.Abs(X) / 3 + sympy.sqrt(X + 5))
    assert formula({"x": -1}) == F(0.1) + F(1, 3) + 2
    assert Formula(0.1)({}) == F(0.1)
    assert (is_sympy(X), is_sympy("x")) == (True, False)
    for odd in sympy.I, sympy.GoldenRatio, sympy.oo, sympy.Symbol("E"):
        with raises_with_message(InputError, f"'…' uses {odd}, which cannot be a variable"):
            Formula(X + odd)


def test_to_sympy_matches_expected_expression():
    for name in NAMES:
        assert Formula(f"{name}(x)").to_sympy({"x": X}) == getattr(sympy, name)(X)
    formula = Formula("abs(x) - 0.1 * min(x, pi) + max(x, E)^2 / y")
    expected = abs(X) - sympy.Min(X, sympy.pi) / 10 + sympy.Max(X, sympy.E) ** 2 / 3
    assert formula.to_sympy({"x": X, "y": 3}) == expected
    assert Formula("exp(-1e9 * x)").to_sympy({"x": X}) == sympy.exp(-(10**9) * X)
    assert Formula("2^16384").to_sympy({}) == 2**16384


def test_to_sympy_huge_number_is_refused():
    powers = [
        "9**9**9",
        "2^16385",
        "(2*x + 1e3000)^4",
        "(x/9)^-1e9",
        "exp(1e9*log(9))",
        "E^(1e9*log(9))",
    ]
    for text in *powers, "*".join(["1e3000"] * 4):
        with raises_with_message(
            InputError, "a number in the formula is too long for symbolic work"
        ):
            Formula(text).to_sympy({"x": X})


def test_to_sympy_limits_only_expanded_numbers():
    with raises_with_message(InputError, "a number in the formula is too long for symbolic work"):
        Formula("(-1e3000)^4").to_sympy({})
    long = sympy.Integer(2**40000)
    assert Formula("a^x").to_sympy({"a": long, "x": X}).args == (long, X)


@pytest.mark.parametrize(
    "source", ["9" * 5000, 10**5000, X + 10**5000], ids=["text", "int", "sympy"]
)
def test_formula_refuses_number_with_too_many_digits(source):
    with pytest.raises(InputError, match="more than 4000"):
        Formula(source)


def test_formula_strict_argument_gives_strict_result():
    assert Formula("3 * x")({"x": StrictRational(F(1, 9))}) * 0.1 == F(0.1) / 3


def test_formula_from_sympy_admits_exactly_4000_digits():
    assert Formula(X + 10**4000 - 1)({"x": 1}) == 10**4000
    with raises_with_message(
        InputError, "a number in the sympy expression has more than 4000 digits"
    ):
        Formula(X + 10**4000)


def test_to_sympy_admits_sum_below_size_limit():
    assert Formula("a + 1").to_sympy({"a": 2**30000}) == 2**30000 + 1


def test_formula_from_sympy_long_number_beside_polynomial_root_is_refused():
    with raises_with_message(InputError, "a number in the sympy expression has more than 4000 …"):
        Formula(sympy.CRootOf(X**3 - X - 1, 0) + 10**4000)
