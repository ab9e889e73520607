from fractions import Fraction as F

import pytest

import k29
from k29.spaces.separable import MAX_TERMS, Separable
from k29.spaces.splines import MAX_BITS, NotRepresentable, Spline


def create_spline(*coefficients):
    return Spline.from_coefficients(*map(F, coefficients))


def test_spline_equal_neighbouring_pieces_are_merged():
    rising, falling = create_spline(-1, 3), create_spline(1, -3)
    assert [str(end) for end, _ in rising.get_positive_part().pieces] == ["1/3", "1"]
    assert falling.get_positive_part() + rising == rising.get_positive_part()
    assert rising.get_positive_part() * falling.get_positive_part() == create_spline(0)


@pytest.mark.parametrize("coefficients", [(0, 1), (1, -1), (0, -1, 1), (1,), (2, -3, 1)])
def test_spline_root_at_end_adds_no_piece(coefficients):
    assert len(create_spline(*coefficients).get_positive_part().pieces) == 1


def test_spline_equal_values_have_one_hash_and_others_differ():
    splines = [create_spline(1, 2), create_spline(1, 1) + create_spline(0, 1), create_spline(1, 3)]
    assert len(set(splines)) == 2
    assert splines[0] != splines[2] != "spline"


@pytest.mark.parametrize("coefficients", [(-1, 0, 2), (1, -8, 8), (-1, 8, -8), (1, -4, 2)])
def test_spline_irrational_root_inside_is_not_representable(coefficients):
    with pytest.raises(NotRepresentable):
        create_spline(*coefficients).get_positive_part()


@pytest.mark.parametrize("coefficients", [(2, 4, 1), (7, -8, 2), (2, 0, -1), (1, -1, 1)])
def test_spline_irrational_roots_outside_keep_positive_polynomial(coefficients):
    assert create_spline(*coefficients).get_positive_part() == create_spline(*coefficients)


def test_spline_coefficient_over_bit_limit_is_not_representable():
    largest = create_spline(1, 2**MAX_BITS - 1)
    assert largest + create_spline(0) == largest
    with pytest.raises(NotRepresentable):
        largest + create_spline(0, 1)


def test_separable_coefficient_over_bit_limit_is_not_representable():
    largest = Separable([(frozenset(), F(2**MAX_BITS - 1))])
    assert largest.as_number() == 2**MAX_BITS - 1
    with pytest.raises(NotRepresentable):
        largest + largest


def test_separable_large_negative_exponent_is_not_expanded():
    with pytest.raises(NotRepresentable):
        Separable.from_formula(k29.Formula("2^(-65)"))


def test_separable_documented_term_limit_is_exact():
    text = "*".join(f"(1 + x{j + 1})" for j in range(8))
    assert len(Separable.from_formula(k29.Formula(text)).terms) == MAX_TERMS == 256
    with pytest.raises(NotRepresentable):
        Separable.from_formula(k29.Formula(f"{text} + p"))
