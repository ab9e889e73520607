from fractions import Fraction

import numpy as np
import pytest

import k29
from k29.arithmetic.verdicts import UNDECIDED, VIOLATED
from k29.games.losses import LOSSES
from k29.search import worst_rule
from k29.search.rule_optimizer import DesignMatrix, optimize_rule
from k29.search.worst_rule import find_worst_rule
from k29.spaces.basis import HatBasis
from k29.spaces.space import Norm


def generate_threshold_game(round_count, dimension=1):
    """No constant rule has a small loss, since the labels alternate."""
    objects = np.random.default_rng(0).integers(0, 4, (round_count, dimension)) / 8
    labels = np.arange(round_count) % 2
    objects[:, -1] += labels * 5 / 8
    return labels, objects


@pytest.mark.parametrize(
    ("loss", "dimension", "kernel"),
    [
        ("absolute", 2, "sobolev"),
        ("square", 1, "sobolev"),
        ("log", 1, "sobolev"),
        ("absolute", 2, "sobolev[x1]*(constant+indicator[x2])"),
        ("log", 1, "indicator"),
    ],
)
def test_audit_witness_violates_bound_in_separate_check(loss, dimension, kernel):
    labels, objects = generate_threshold_game(160, dimension)
    report = k29.audit(labels, objects, decisions=[0.5] * 160, loss=loss, kernel=kernel).to_json()
    finding = report["findings"]["proposition-1"]
    assert (report["checks"], report["illegal_rounds"]) == ({"proposition-1": "violated"}, 0)
    claim = k29.regret_against(finding["witness"], name="D")
    judge = k29.DecisionJudge(kernel, dimension, loss, lenient=True, claims=[claim])
    for x, y in zip(objects[: finding["round"]], labels, strict=False):
        judge.observe(x, 0.5, y)
    assert judge.findings["D"].verdict is VIOLATED


def test_audit_xor_labels_finds_rule_on_two_coordinates():
    objects = np.array([[0, 0], [0, 1], [1, 1], [1, 0]] * 100)
    outcome = k29.audit(objects.sum(1) % 2, objects, decisions=[0.5] * 400)
    assert outcome.findings["proposition-1"].witness.variables == ("x1", "x2")


def test_audit_without_certificate_or_witness_is_undecided():
    outcome = k29.audit(*generate_threshold_game(120), decisions=[0.5] * 120, kernel="gaussian:0.2")
    assert (outcome.checks["proposition-1"], outcome.exit_code) == (UNDECIDED, 3)


def test_audit_wrong_float_estimate_is_not_confirmed(monkeypatch):
    def overestimate_ratio(*arguments):
        return optimize_rule(*arguments)._replace(ratio=9.0, first_round=5)

    monkeypatch.setattr(worst_rule, "optimize_rule", overestimate_ratio)
    assert k29.audit(*generate_threshold_game(120), decisions=[0.5] * 120).verdict is UNDECIDED


def test_find_worst_rule_enclosed_rate_uses_upper_end():
    """D(x) = x has the regret n/2 and ‖2D − 1‖ = √(13/3)."""
    decisions = [((Fraction(n % 2),), Fraction(1, 2), n % 2) for n in range(60)]
    arguments = decisions, k29.Sobolev(), LOSSES["absolute"]
    violation = find_worst_rule(*arguments, Fraction(1), Fraction(0))
    assert (violation.round, violation.regret) == (39, Fraction(39, 2))
    assert find_worst_rule(*arguments, k29.Enclosure.between(0, 2), Fraction(0)) is None
    assert find_worst_rule(*arguments, Fraction(1), Fraction(60)) is None


def test_design_product_matches_exact_grid():
    axes = {"x1": [0, Fraction(1, 4), 1], "x2": [0, 1]}
    grid = k29.Grid(axes, [1, -2, 0.5, 3, 0, 4])
    points, values = (
        np.array([[0, 1], [0.125, 0.5], [0.25, 0], [1, 0.75]]),
        np.array(grid.values, float),
    )
    bases = map(HatBasis, grid.axes.values())
    first, second = map(DesignMatrix.from_hats, bases, Norm, points.T, strict=True)
    design = first.create_product(second)
    assert design.compute_values(values, 4) == pytest.approx([float(grid(z)) for z in points])
    expected = k29.norm_squared(grid, "sobolev[x1]*fermi-sobolev[x2]")
    assert values @ design.gram @ values == pytest.approx(float(expected))


def test_audit_unused_object_beyond_float_range_is_ignored():
    labels, objects = generate_threshold_game(120)
    rows = [(x, "1e400") for (x,) in objects]
    outcome = k29.audit(labels, rows, decisions=[0.5] * 120, kernel="sobolev[x1]")
    assert outcome.checks["proposition-1"] is VIOLATED


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("scale", ["1e-306", "1e-400", "1e400"])
def test_audit_kernel_scale_beyond_float_range_is_undecided(scale):
    # The certificate fails, and no rule of small enough norm gains enough to refute the bound.
    kernel = f"{scale}*sobolev"
    outcome = k29.audit([1] * 16, [0.5] * 16, decisions=[0.7] * 16, kernel=kernel, loss="log")
    assert outcome.checks["proposition-1"] is UNDECIDED
