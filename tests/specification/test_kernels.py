"""The specification's parsers and kernels."""

from fractions import Fraction

import pytest
from flint import arb, ctx, fmpq

import k29
from k29.specification import SpecificationError, parse_kernel
from k29.specification.arithmetic import get_endpoints
from k29.specification.parsing.fields import parse_number

NAMES = ["p", "x1", "x2"]
SPECS = [
    "sobolev",
    "Fermi-Sobolev",
    "gaussian:1e-1",
    "gaussian:30%[x2,p]",
    "polynomial:3",
    "constant",
    "1/3*sobolev[p]*indicator[x1] + fermi-sobolev[x1,x2]*0.1",
    "(sobolev[x2] + polynomial:2)[x2,p]",
    "features(1, -p, +x1/3, cos(pi*p)^2, E**x2, (p - x1)**-2, 0.1*abs(p - 1), x2**0.3)",
    "features(min(p, x1, 1/2), Max(p, x2), sqrt(1 + p), log(2 + p), sin(p), tanh(p))[x2,x1,p]",
    "expression(exp(-abs(p - p'))*cosh(x1)*sinh(x2'))",
]


@pytest.fixture(autouse=True)
def set_precision():
    with ctx.workprec(192):
        yield


@pytest.mark.parametrize(
    ("s", "t", "expected"),
    [
        ("0", "0", "1.31303528549933130363616124693"),
        ("0", "1", "0.850918128239321545133842763287"),
        ("1/4", "3/4", "0.905217751953396702439972101325"),
    ],
)
def test_parse_kernel_sobolev_matches_known_answers(s, t, expected):
    value = parse_kernel("sobolev", ["p"]).evaluate((fmpq(s),), (fmpq(t),))
    assert abs(value - arb(expected)) < 1e-29


@pytest.mark.parametrize("spec", SPECS)
def test_parse_kernel_valid_spec_agrees_with_main_parser(spec):
    a, b = ["1/5", "1/3", "9/10"], ["3/4", "1/3", "1/7"]
    value = parse_kernel(spec, NAMES).evaluate(tuple(map(fmpq, a)), tuple(map(fmpq, b)))
    expected = k29.parse_kernel(spec, NAMES)(a, b)
    lo, hi = get_endpoints(value)
    assert hi - lo < Fraction(1, 2**150)
    assert lo <= getattr(expected, "hi", expected)
    assert hi >= getattr(expected, "lo", expected)


@pytest.mark.parametrize("spec", [spec for spec in SPECS if "**-2" not in spec])
def test_bound_diagonal_any_kernel_is_at_least_diagonal(spec):
    kernel = parse_kernel(spec, NAMES)
    bound = kernel.bound_diagonal()
    assert arb(bound).is_finite()
    for z in (fmpq(0),) * 3, (fmpq(1),) * 3, (fmpq(1, 3), fmpq(0), fmpq(1)):
        assert not kernel.evaluate(z, z) > bound


def test_bound_diagonal_unbounded_features_is_not_finite():
    assert not parse_kernel("features(1/p)", ["p"]).bound_diagonal().is_finite()


@pytest.mark.parametrize(
    "spec",
    [
        "",
        "laplace",
        "gaussian",
        "gaussian:0",
        "polynomial:1/2",
        "sobolev:2",
        "sobolev[x3]",
        "sobolev[p,p]",
        "sobolev[p][x1]",
        "-1*sobolev",
        "0*sobolev",
        "sobolev - constant",
        "sobolev + 1",
        "sobolev # constant",
        "features()",
        "features(p')",
        "features(print(1))",
        "features(p.real)",
        "features(1e999999)",
        "sobolev\0",
        pytest.param("(" * 500 + "sobolev" + ")" * 500, id="nested"),
        pytest.param("sobolev+" * 5000 + "sobolev", id="long"),
    ],
)
def test_parse_kernel_invalid_spec_raises(spec):
    with pytest.raises(SpecificationError):
        parse_kernel(spec, NAMES)


@pytest.mark.parametrize("text", ["-3/4", "-0.75", "-.75", "-75E-2", "-75%", "-0x1.8p-1", "-03/04"])
def test_parse_number_each_notation_is_exact(text):
    assert parse_number(text) == fmpq(-3, 4)


@pytest.mark.parametrize("text", ["", ".", "1/0", "1/00", "nan", "1e99999", "0x", "1_0", 0.5, None])
def test_parse_number_invalid_text_raises(text):
    with pytest.raises(SpecificationError, match="expected a number"):
        parse_number(text)


@pytest.mark.parametrize(("s", "t"), [("0", "0"), ("1/7", "2/3"), ("1", "1/5")])
def test_parse_kernel_fermi_sobolev_equals_bernoulli_form(s, t):
    """1 + B₁(s)·B₁(t) + B₂(|s − t|)/2, for the Bernoulli polynomials B₁ and B₂."""
    s, t, half = fmpq(s), fmpq(t), fmpq(1, 2)
    expected = 1 + (s - half) * (t - half) + ((s - t) ** 2 - abs(s - t) + fmpq(1, 6)) / 2
    assert parse_kernel("fermi-sobolev", ["p"]).evaluate((s,), (t,)) == expected


@pytest.mark.parametrize(
    "spec",
    [
        "features(" + ", ".join(f"cos({k}.{'3' * 2000}*p)/20" for k in range(110)) + ")",
        "+".join(["constant"] * 200),
        "features((" + "+".join(["p"] * 300) + ")/300)",
    ],
    ids=["long", "deep-sum", "deep-formula"],
)
def test_verify_independent_largest_specs_of_a_trace_hold(tmp_path, spec):
    k29.audit([1], forecasts=["1/2"], kernel=spec, tolerance=1000, trace=tmp_path / "game.jsonl")
    assert k29.verify(tmp_path / "game.jsonl", independent=True) == "holds"
