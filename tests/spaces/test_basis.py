from fractions import Fraction as F
from itertools import pairwise

import numpy as np
import pytest
import sympy

import k29
from k29.spaces.basis import HatBasis, evaluate_products, interpolate_corners
from k29.spaces.space import Norm

KNOTS = [F(1, 5), F(1, 3), F(3, 4)]


@pytest.mark.parametrize(
    ("t", "expected"),
    [
        (F(-1), {0: 1}),
        (F(19, 100), {0: 1}),
        (F(1, 5), {0: 1}),
        (F(7, 30), {0: F(3, 4), 1: F(1, 4)}),
        (F(1, 3), {1: 1}),
        (F(2, 3), {1: F(1, 5), 2: F(4, 5)}),
        (F(3, 4), {2: 1}),
        (F(7), {2: 1}),
    ],
)
def test_hat_basis_evaluate_lists_nonzero_heights(t, expected):
    hats, denominator = HatBasis(KNOTS).evaluate(t)
    assert {index: F(numerator, denominator) for index, numerator in hats} == expected


def test_evaluate_products_last_basis_varies_fastest():
    bases = [HatBasis.create_uniform(2), HatBasis(KNOTS)]
    products, denominator = evaluate_products(bases, [F(2, 3), F(2, 3)])
    heights = {index: F(numerator, denominator) for index, numerator in products}
    assert heights == {4: F(2, 15), 5: F(8, 15), 7: F(1, 15), 8: F(4, 15)}


@pytest.mark.parametrize(("t", "index"), [(F(0), 0), (F(3, 4), 2), (F(1), 2)])
def test_hat_basis_locate_point_beyond_knots_has_zero_height(t, index):
    k, numerator, denominator = HatBasis(KNOTS).locate_point(t)
    assert (k, F(numerator, denominator)) == (index, 0)


def test_hat_basis_uniform_without_cells_is_constant():
    basis = HatBasis.create_uniform(0)
    assert (basis.knots, basis.evaluate(F(1, 3))) == ((0,), ([(0, 1)], 1))


def test_hat_basis_evaluate_array_matches_exact_heights():
    basis, points = HatBasis(KNOTS), [F(k, 20) for k in range(21)]
    indices, heights = basis.evaluate_array(np.array(points, float))
    assert np.array_equal(indices[[0, -1]], [[0, 1], [1, 2]])
    for t, row_indices, row_heights in zip(points, indices, heights, strict=True):
        hats, denominator = basis.evaluate(t)
        expected = [dict(hats).get(k, 0) / denominator for k in range(3)]
        assert np.bincount(row_indices, row_heights, 3) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("t", "expected"), [(F(0), 2), (F(7, 30), F(5, 4)), (F(2, 3), F(19, 5)), (F(1), 5)]
)
def test_hat_basis_interpolate_values_agrees_on_number_and_enclosure(t, expected):
    basis, values = HatBasis(KNOTS), [F(2), F(-1), F(5)]
    exact = basis.interpolate_values(values, t)
    assert (type(exact), exact) == (F, expected)
    enclosure = basis.interpolate_values(values, k29.Enclosure.between(t, t + F(1, 10**9)))
    assert expected in enclosure
    assert enclosure.hi - enclosure.lo < F(1, 10**7)


@pytest.mark.parametrize(
    "call",
    [
        lambda: evaluate_products([HatBasis(KNOTS)], [F(0), F(1)]),
        lambda: interpolate_corners(((F(0), F(1)),), [F(0), F(1)], [F(0), F(1)]),
        lambda: interpolate_corners(((F(0), F(1)),), [F(0)] * 4, [F(0)]),
        lambda: HatBasis(KNOTS).compute_gram(Norm.SOBOLEV).multiply([F(1)] * 2),
    ],
)
def test_basis_mismatched_lengths_raise(call):
    with pytest.raises(ValueError, match=r"argument|unpack|length"):
        call()


@pytest.mark.parametrize("norm", Norm)
def test_gram_matches_symbolic_integrals(norm):
    t, ends = sympy.Symbol("t"), [F(0), *KNOTS, F(1)]
    cells = list(pairwise(ends))

    def build_hat(k):
        values = [k == 0, k == 0, k == 1, k == 2, k == 2]
        return [
            sympy.Poly(int(u) + (v - u) * (t - a) / (b - a), t)
            for (a, b), u, v in zip(cells, values, values[1:], strict=False)
        ]

    def integrate_pieces(pieces):
        pairs = zip(pieces, cells, strict=True)
        return sum(piece.integrate()(b) - piece.integrate()(a) for piece, (a, b) in pairs)

    def compute_inner_product(f, g):
        slopes = integrate_pieces([u.diff() * v.diff() for u, v in zip(f, g, strict=True)])
        if norm is Norm.SOBOLEV:
            return slopes + integrate_pieces([u * v for u, v in zip(f, g, strict=True)])
        return slopes + integrate_pieces(f) * integrate_pieces(g)

    hats = list(map(build_hat, range(3)))
    expected = [[compute_inner_product(f, g) for g in hats] for f in hats]
    gram = HatBasis(KNOTS).compute_gram(norm)
    assert [gram.multiply([F(j == k) for j in range(3)]) for k in range(3)] == expected
    assert gram.to_array() == pytest.approx(np.array(expected, float))
