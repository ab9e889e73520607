"""c_F² is the supremum over the game's valid points, and is printed on the verdict's side."""

import re
from fractions import Fraction
from unittest.mock import create_autospec

import pytest

import k29
from k29.spaces.space import Space

BOUNDED_FEATURE = "features(tanh(x1))"


def audit_classes(labels, forecasts, kernel, **options):
    classes = len(forecasts[0])
    return k29.audit(
        labels, None, forecasts, target="classes", classes=classes, kernel=kernel, **options
    )


def get_printed_constant(outcome):
    return Fraction(re.search(r"≤ ([\d.]+)·‖f‖", outcome.findings["theorem"].statement)[1])


@pytest.mark.parametrize("kernel", ["features(p1,p2)", "features(p1,1-p1)", "features(1-p2,p2)"])
def test_audit_classes_kernels_equal_on_simplex_are_all_violated(kernel, tmp_path):
    """Q = 2·(3/4)²·(5/8) = 0.703 is above c_F²/2 = 1/2. Over the cube, p1² + p2² reaches 2."""
    trace = tmp_path / "game.jsonl"
    outcome = audit_classes([0], [["1/4", "3/4"]], kernel, rule="any", trace=trace)
    assert outcome == "violated"
    assert k29.verify(trace, independent=True) != "holds"


def test_calibration_classes_uses_supremum_over_simplex():
    outcome = audit_classes([0], [["0", "1"]], "features(p1,p2)", rule="any")
    assert k29.calibration(outcome) == "violated"


def test_audit_classes_default_tolerance_rejects_constant_forecast():
    """𝐊(z, z) is at most 2^12 on the simplex, and 11^12 at the point (1, …, 1)."""
    outcome = audit_classes([0] * 5, [["1/10"] * 10] * 5, "polynomial:12")
    assert outcome.details["first_illegal_round"] == 2


@pytest.mark.parametrize("kernel", ["polynomial:2", "features(p1*p2, p3)", "gaussian:1/2"])
def test_forecast_classes_meets_bound_over_simplex(kernel):
    assert k29.forecast([0, 1, 2, 2, 0], target="classes", kernel=kernel) == "holds"


def test_audit_later_object_outside_cube_raises_constant_of_earlier_round(tmp_path):
    """Q₁ = 0.36·tanh² 1 = 0.209 is above (tanh² 1)/4, and under (tanh² 100)/4."""
    trace = tmp_path / "game.jsonl"
    options = {"kernel": BOUNDED_FEATURE, "rule": "any"}
    assert k29.audit([1], [1], ["0.4"], **options) == "violated"
    assert k29.audit([1, 0], [1, 100], ["0.4", "0.5"], trace=trace, **options) == "holds"
    assert k29.verify(trace).checks == {"theorem": "holds", "record": "holds"}


def test_audit_object_outside_cube_reports_first_round_above_raised_bound():
    forecasts = ["0.4", "0.5", "0"]
    outcome = k29.audit([1, 0, 1], [1, 100, 100], forecasts, kernel=BOUNDED_FEATURE, rule="any")
    assert (outcome.verdict, outcome.findings["theorem"].round) == ("violated", 3)


def test_audit_default_tolerance_scales_with_diagonal_outside_cube():
    """𝐊(z, z) is 1e-12 at x = 1 and 0.58 at x = 1e6, where this move's gain is 3e-16."""
    options = {"kernel": "features(tanh(x1/1000000))"}
    assert k29.audit([1], [10**6], ["0.500000000000001"], **options) == "holds"
    assert k29.audit([1], [10**6], ["0.500001"], **options) == "violated"


@pytest.mark.parametrize(
    ("kernel", "forecast", "norm_squared"),
    [
        ("features(p)+features(1-p)", "1/4", Fraction(45, 128)),
        ("2*constant", "0.49999999", 2 * Fraction("0.50000001") ** 2),
    ],
)
def test_summary_violated_bound_prints_constant_that_is_exceeded(kernel, forecast, norm_squared):
    outcome = k29.audit([1], forecasts=[forecast], kernel=kernel, rule="any")
    assert outcome == "violated"
    assert get_printed_constant(outcome) ** 2 < norm_squared


def test_calibration_exact_tie_prints_rate_that_is_not_exceeded():
    """Q₁ = 1/12 is the rate itself."""
    table = k29.calibration(k29.forecast([1], kernel="1/3*constant"))
    assert "√(0.0833334·n)" in table.finding.note


def test_audit_rounds_above_the_bound_do_not_recompute_the_constant(monkeypatch):
    def count_calls(round_count):
        enclose = create_autospec(Space.enclose_c_squared, side_effect=Space.enclose_c_squared)
        with monkeypatch.context() as patch:
            patch.setattr(Space, "enclose_c_squared", enclose)
            assert k29.audit([1] * round_count, None, [0] * round_count, rule="any") == "violated"
        return enclose.call_count

    assert count_calls(30) == count_calls(3)
