"""The tolerance of an audited move, against its documented formula."""

from dataclasses import replace
from fractions import Fraction as F
from types import SimpleNamespace

import pytest

import k29
from k29.arithmetic.double_word.arrays import IntervalArray
from k29.arithmetic.enclosure import Enclosure, approximate, get_lower, get_upper
from k29.arithmetic.verdicts import HOLDS, UNDECIDED, VIOLATED
from k29.games.losses import SquareLoss
from k29.games.rounds import Decision, Round
from k29.verification.rounding_allowance import RoundingAllowance
from k29.verification.tolerances import format_short, parse_size
from k29.verification.verifier import Verifier
from tests.support.verifiers import audit_rounds, create_audit_config

ROUNDOFFS = {"float32": F(1, 2**24), "float64": F(1, 2**53)}
KERNEL = "features(5*x1)"
ILLEGAL_ROUNDS = [
    (F(3, 5), F(3, 4), 0),
    (F(1, 15), F(1, 5), 1),
    (F(2, 5), F(7, 8), 1),
    (F(1), F(1, 9), 0),
]


def get_tracker(verifier):
    return verifier.trackers["proposition-2"]


def audit_forecasts(forecasts, **options):
    """With the constant kernel and the label 1, the first S(p) is ½ − p."""
    return get_tracker(audit_rounds([((), p, 1) for p in forecasts], "constant", 0, **options))


def compute_summation_error(rounds, roundoff):
    *earlier, (x, _, _) = rounds
    terms = sum(abs(y - p) * (x * x + other * other) / 2 for other, p, y in earlier)
    return 8 * roundoff * 25 * (terms + x * x / 2)


@pytest.mark.parametrize(("precision", "roundoff"), ROUNDOFFS.items())
@pytest.mark.parametrize("round_count", [1, 2, 4])
def test_tolerance_with_precision_equals_documented_formula(precision, roundoff, round_count):
    rounds = ILLEGAL_ROUNDS[:round_count]
    verifier = audit_rounds(rounds, KERNEL, 1, tolerance="1e-9", precision=precision)
    root_error = 4 * roundoff * (5 * rounds[-1][0]) ** 2  # S has the slope −𝐊(z, z).
    expected = F(1, 10**9) + compute_summation_error(rounds, roundoff) + root_error
    comparison = get_tracker(verifier).latest
    assert comparison.verdict is VIOLATED
    assert expected <= comparison.bound <= expected * (1 + F(1, 2**100))


@pytest.mark.parametrize("p", [0, 1])
def test_tolerance_root_error_at_either_end_uses_the_inward_step(p):
    tracker = audit_forecasts([p], tolerance=0, precision="float32")
    assert tracker.latest.bound == 8 * ROUNDOFFS["float32"]


def test_tolerance_legal_without_root_error_reports_the_smaller_bound():
    tracker = audit_forecasts(["1/2"], tolerance=0, precision="float32")
    assert (tracker.verdict, tracker.latest.bound) == (HOLDS, 4 * ROUNDOFFS["float32"])


@pytest.mark.parametrize("options", [{}, {"within": "1e-30"}])
@pytest.mark.parametrize(("multiple", "expected"), [(15, HOLDS), (17, VIOLATED)])
def test_tolerance_root_error_decides_move_near_the_limit(options, multiple, expected):
    """The gain is about half the distance from ½, and the limit is 8u."""
    p = F(1, 2) + multiple * ROUNDOFFS["float32"]
    assert audit_forecasts([p], tolerance=0, precision="float32", **options).verdict is expected


def test_tolerance_within_alone_adds_nothing_to_the_limit():
    tracker = audit_forecasts(["0.4"], tolerance="0.01", within="0.001")
    assert (tracker.verdict, tracker.latest.bound) == (VIOLATED, F(1, 100))


def test_tolerance_classes_with_precision_use_largest_residual():
    config = create_audit_config(
        0, kernel="constant", target="classes", classes=3, tolerance=0, precision="float32"
    )
    verifier = Verifier(config)
    verifier.process_rounds([Round((), (F(1, 8), F(1, 4), F(5, 8)), 1)] * 2)
    comparison = get_tracker(verifier).latest
    expected = 8 * ROUNDOFFS["float32"] * (F(3, 4) + F(1, 2))
    assert (comparison.verdict, comparison.bound) == (VIOLATED, expected)


def test_tolerance_in_blocks_equals_documented_formula():
    config = create_audit_config(1, kernel=KERNEL, tolerance=100, precision="float32")
    verifier = Verifier(config, round_count=10**9)
    assert verifier.uses_blocks
    rounds = ILLEGAL_ROUNDS * 2
    for end in 2, 5, 8:
        start = verifier.state.round_count
        verifier.process_rounds(Round((x,), p, y) for x, p, y in rounds[start:end])
        bound = get_tracker(verifier).get_finding().last.bound
        expected = compute_summation_error(rounds[:end], ROUNDOFFS["float32"])
        assert approximate(bound - 100) == pytest.approx(float(expected), rel=1e-12, abs=0)


@pytest.mark.parametrize("round_count", [None, 10**9])
@pytest.mark.parametrize(
    ("tolerance", "expected"), [("1/17", VIOLATED), ("1/15", HOLDS)], ids=["under", "over"]
)
def test_tolerance_suboptimal_decision_without_gain_is_judged_by_excess(
    round_count, tolerance, expected
):
    config = create_audit_config(1, has_decisions=True, loss="square", tolerance=tolerance)
    verifier = Verifier(config, round_count=round_count)
    verifier.process_rounds([Round((F(1, 2),), Decision(F(1, 4), F(1, 2)), 1)])
    tracker = get_tracker(verifier)
    assert tracker.verdict is expected
    assert (
        get_lower(tracker.check.largest_gain) <= F(1, 16) <= get_upper(tracker.check.largest_gain)
    )
    assert approximate(tracker.check.largest_gain) == pytest.approx(1 / 16)


@pytest.mark.parametrize(("p", "expected"), [(F(1, 2), UNDECIDED), (F(1, 8), VIOLATED)])
def test_tolerance_undecided_excess_prevents_holds_and_keeps_violation(monkeypatch, p, expected):
    monkeypatch.setattr(SquareLoss, "excess", lambda *_: Enclosure.between(0, 1))
    verifier = Verifier(create_audit_config(1, has_decisions=True, loss="square"))
    verifier.process_round(Round((F(0),), Decision(p, p), 1))
    assert get_tracker(verifier).verdict is expected


@pytest.mark.parametrize("round_count", [None, 10**9])
@pytest.mark.parametrize("scale", [F(1, 1000), F(1)])
def test_largest_gain_is_the_maximum_over_all_rounds(round_count, scale):
    """Each round has its own category, so its gain is that of a first round."""
    forecasts = [F(1, 2) - scale * F(k, 100) for k in (0, 10, 40, 41, 1, 39)]
    config = create_audit_config(1, kernel="indicator[x1]", tolerance=1)
    # A loose bound has no ties, which would be judged round by round.
    verifier = Verifier(replace(config, constant=F(9)), round_count=round_count)
    for code, p in enumerate(forecasts):
        verifier.process_rounds([Round((F(code),), p, 1)])
    gains = [(F(1, 2) - p) * (1 - p) for p in forecasts]
    expected = max(gains)
    assert approximate(verifier.state.allowance) == pytest.approx(float(2 * sum(gains)))
    assert approximate(get_tracker(verifier).check.largest_gain) == pytest.approx(float(expected))


@pytest.mark.parametrize("errors", [[3], [1, 1000], [1000, 1], [40, 70, 150], [5000, 10**8]])
def test_within_largest_distance_is_found_to_a_factor_of_two(errors):
    distances = [F(error, 10**9) for error in errors]
    rounds = [((code,), F(1, 2) + distance, 1) for code, distance in enumerate(distances)]
    finding = get_tracker(
        audit_rounds(rounds, "indicator[x1]", 1, tolerance=0, within="1/8")
    ).get_finding()
    assert (finding.verdict, finding.quantity) == (HOLDS, "certified distance")
    assert max(distances) <= finding.figure < 2 * max(distances)


@pytest.mark.parametrize(("options", "expected"), [({}, False), ({"within": "0.25"}, True)])
def test_within_is_stated_in_note_and_claim_only_if_given(options, expected):
    finding = audit_forecasts(["1/2"], **options).get_finding()
    assert ("within 0.25" in finding.note, "within 0.25" in finding.statement) == (expected,) * 2


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"precision": "float16"}, "must be float32 or float64"),
        ({"tolerance": "-1e-9"}, "tolerance cannot be negative"),
        ({"within": "near"}, "within: "),
        ({"within": 1, "target": "classes", "classes": 3}, "forecast that is one number"),
    ],
)
def test_tolerance_policy_invalid_option_raises(options, message):
    with pytest.raises(k29.InputError, match=message):
        create_audit_config(0, **options)


@pytest.mark.parametrize("value", [F(0), F(1, 3), F(1, 10**9), F(2**80 + 1, 2**90)])
def test_format_short_round_trips_through_parse_size(value):
    assert parse_size(format_short(value), "tolerance") == value


def test_tolerance_policy_settings_are_short_decimals():
    policy = create_audit_config(0, tolerance=1e-9, within=F(1, 20), precision="float64").policy
    assert policy.get_settings() == {"tolerance": "1e-9", "within": "0.05", "precision": "float64"}


@pytest.mark.parametrize(
    ("kernel", "expected"),
    [("constant", "1e-9"), ("1e-6*constant", "1e-15"), ("8*constant", "8e-9")],
)
def test_default_limit_is_one_billionth_of_c_squared(kernel, expected):
    assert get_tracker(audit_rounds([((), "1/2", 1)], kernel, 0)).latest.bound == F(expected)


def test_parse_size_float_is_read_as_its_decimal():
    assert parse_size(0.1, "tolerance") == F(1, 10)
    assert parse_size(F(1, 10**5000), "tolerance") == F(1, 10**5000)


@pytest.mark.parametrize("options", [{"within": "1/4"}, {"precision": "float32"}])
def test_blocks_after_violation_try_further_grounds_for_each_move(options):
    forecasts = [F(0), F(1, 2) + F(15, 2**24)]
    config = create_audit_config(1, kernel="indicator[x1]", tolerance=0, **options)
    verifier = Verifier(config, round_count=10**9)
    verifier.process_rounds(Round((F(code),), p, 1) for code, p in enumerate(forecasts))
    assert get_tracker(verifier).round_counts == {VIOLATED: 1}


def test_evaluate_block_suboptimal_decision_without_gain_fails():
    config = create_audit_config(1, has_decisions=True, loss="square", kernel="indicator[x1]")
    verifier = Verifier(config, round_count=10**9)
    block = verifier.state.evaluate_block([Round((F(0),), Decision(F(1, 4), F(1, 2)), 1)])
    comparison = get_tracker(verifier).check.evaluate_block(block)
    assert (comparison.holds.tolist(), comparison.fails.tolist()) == ([False], [True])


def test_within_infinite_exposure_is_violated_with_no_further_round_checked():
    config = create_audit_config(1, has_decisions=True, loss="log", within="0.1")
    verifier = Verifier(config)
    verifier.process_rounds([Round((F(0),), Decision(F(0), F(0)), 1)] * 2)
    assert get_tracker(verifier).round_counts == {VIOLATED: 1}


def test_within_move_legal_by_root_error_reports_its_gain():
    p = F(1, 2) + 15 * ROUNDOFFS["float32"]
    tracker = audit_forecasts([p], tolerance=0, precision="float32", within="0.1")
    assert tracker.get_finding().quantity == "gain"


def test_tolerance_randomized_with_precision_uses_largest_diagonal():
    config = create_audit_config(
        0, kernel="features(p)", randomized=True, tolerance=0, precision="float32"
    )
    move = config.game.label_space.parse_move(
        {"p": "1", "distribution": [["1/2", "1/2"], ["1", "1/2"]]}
    )
    verifier = Verifier(config)
    verifier.process_round(Round((), move, 1))
    assert get_tracker(verifier).latest.bound == 4 * ROUNDOFFS["float32"]


def test_default_tolerance_uses_the_lower_bound_of_a_wide_constant():
    """c_F² is 8, and the sum of the summands' constants is 16."""
    config = create_audit_config(0, kernel="8*(features(p) + features(1 - p))")
    assert config.policy.tolerance <= F(8, 10**9)


@pytest.mark.parametrize(("within", "expected"), [("1", HOLDS), ("0.9", VIOLATED)])
def test_within_is_in_the_units_of_the_labels(within, expected):
    options = {"target": "mean", "label_range": (0, 10), "kernel": "constant"}
    finding = k29.audit([7], forecasts=[4], within=within, **options).findings["proposition-2"]
    assert finding.verdict is expected
    assert f"({within} in the labels' units)" in finding.statement
    assert "units" not in audit_forecasts(["1/2"], within=within).get_finding().statement


def test_default_tolerance_in_settings_has_the_digits_of_a_float():
    policy = create_audit_config(0, kernel="features(1, 1/3, 2)").policy
    assert policy.get_settings()["tolerance"] == "5.1111111111111111e-9"


def test_rounding_allowance_negative_diagonal_counts_by_its_size():
    """A kernel that is not positive may have one."""
    values = IntervalArray.from_fractions([F(-2)])
    block = SimpleNamespace(diagonal=values, residual=values)
    assert 1 in RoundingAllowance(F(1, 8)).get_summation_errors(block)[0]
