from fractions import Fraction

import pytest

from k29.kernels import Expression, parse_kernel, positivity, refute_positivity
from k29.kernels.positivity import find_gram_witness


def compute_quadratic_form(kernel, witness):
    pairs = list(zip(witness.points, witness.weights, strict=True))
    return sum(v * w * kernel(a, b) for a, v in pairs for b, w in pairs)


@pytest.mark.parametrize(
    ("formula", "point_count"),
    [
        ("max(0, 1 - (p - p')**2)", 3),  # Epanechnikov's
        ("max(0, 1 - 400*(p - p')**2)", 3),
        ("max(0, 1 - 1e4*(p - p')**2)", 3),
        ("max(0, 1 - 1e6*(p - p')**2)", 3),
        ("abs(p - p')", 2),
        ("-1", 1),
    ],
)
def test_gram_witness_has_negative_quadratic_form(formula, point_count):
    kernel = Expression(formula, ["p"])
    witness = refute_positivity(kernel, 1)
    assert compute_quadratic_form(kernel, witness) < 0
    assert len(set(witness.points)) == point_count
    assert witness.weights[-1] == 1
    assert all(0 <= p <= 1 for (p,) in witness.points)
    assert witness.matrix == tuple(
        tuple(kernel(a, b) for b in witness.points) for a in witness.points
    )


def test_gram_witness_str_lists_points():
    witness = refute_positivity(Expression("max(0, 1 - (p - p')**2)", ["p"]), 1)
    points = ", ".join(f"({p})" for (p,) in witness.points)
    assert str(witness) == f"the Gram matrix at {points} is not positive semi-definite"


def test_refute_positivity_finds_fault_in_later_coordinate():
    kernel = Expression("1 + (p - x)*(x' - p')", ["p", "x"])
    witness = refute_positivity(kernel, 2)
    assert compute_quadratic_form(kernel, witness) < 0
    assert any(p != x for p, x in witness.points)


def test_refute_positivity_finds_asymmetry():
    witness = refute_positivity(Expression("1 + p", ["p"]), 1)
    assert str(witness) == "the Gram matrix at (0), (1/16) is not symmetric"
    assert witness.matrix == ((1, 1), (Fraction(17, 16), Fraction(17, 16)))


def test_refute_positivity_finds_fault_at_last_point():
    witness = refute_positivity(Expression("-max(0, p*p' - 0.99)", ["p"]), 1)
    assert (len(witness.points), witness.points[-1]) == (17, (1,))


def test_refute_positivity_skips_undefined_points():
    witness = refute_positivity(Expression("-1/(2 - p - p')", ["p"]), 1)
    assert witness.points == ((0,),)


@pytest.mark.parametrize("spec", ["gaussian:1", "sobolev", "polynomial:2", "features(0)"])
def test_refute_positivity_positive_kernel_has_no_witness(spec):
    assert (
        find_gram_witness(parse_kernel(spec), [(Fraction(i, 9),) for i in (*range(9), 3)]) is None
    )


def test_refute_positivity_exhausted_search_returns_none():
    assert refute_positivity(parse_kernel("constant"), 1) is None


def test_refute_positivity_samples_lattice_points(monkeypatch):
    tried = []
    monkeypatch.setattr(
        positivity, "find_gram_witness", lambda kernel, points: tried.append(points)
    )
    refute_positivity(parse_kernel("constant"), 2)
    assert [points[-1][0] for points in tried] == [Fraction(1, n) for n in (1, 4, 32, 256)]
    assert [(16 * s, 16 * t) for s, t in tried[0]] == [(i, 3 * i % 17) for i in range(17)]


def test_find_gram_witness_null_direction_with_small_correlation_is_refuted():
    kernel = Expression("p*p' + 1e-7*(p + p' - 2*p*p')", ["p"])
    witness = find_gram_witness(kernel, [(Fraction(0),), (Fraction(1),)])
    assert compute_quadratic_form(kernel, witness) < 0


def test_find_gram_witness_after_rounded_null_direction_finds_later_fault():
    kernel = Expression("cos(p - p') - 1e-9*max(0, p*p' - 0.9)", ["p"])
    witness = find_gram_witness(kernel, [(Fraction(i, 7),) for i in range(8)])
    assert compute_quadratic_form(kernel, witness) < 0


def test_gram_witness_to_json_rounds_matrix_outward():
    witness = refute_positivity(Expression("-sqrt(2)", ["p"]), 1)
    assert witness.to_json()["matrix"] == [[("-1.4142135623730950489", "-1.4142135623730950488")]]
