import json
import os
from fractions import Fraction as F

import pytest

import k29
from k29.arithmetic.enclosure import may_be_equal
from k29.arithmetic.verdicts import HOLDS
from tests.support.strategies import KERNELS

DEGENERATE = {
    "no rows": ([], []),
    "one row": ([1], [0.5]),
    "all labels 1": ([1] * 12, [F(j, 11) for j in range(12)]),
    "all labels 0": ([0] * 12, [F(j, 11) for j in range(12)]),
    "all objects equal": ([0, 1, 1] * 4, [F(1, 3)] * 12),
    "objects at 0 and 1": ([0, 1, 1] * 4, [0, 1] * 6),
    "a constant column": ([0, 1, 1] * 4, [7] * 12),
}


@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize("name", DEGENERATE)
def test_forecast_degenerate_game_holds(name, kernel, tmp_path):
    labels, objects = DEGENERATE[name]
    games = [(k29.forecast, {"rule": rule}) for rule in ("k29", "original")]
    for play, options in [*games, *[(k29.decide, {"loss": x}) for x in ("absolute", "square")]]:
        outcome = play(labels, objects, kernel=kernel, trace=tmp_path / "t", **options)
        assert (outcome.verdict, outcome.rounds) == (HOLDS, len(labels))
        assert outcome.forecasts[:1] == [F(1, 2)][: len(labels)]
        assert k29.verify(tmp_path / "t").verdict is HOLDS
        assert json.dumps(outcome.to_json())
        assert "holds" in str(outcome)


def test_forecast_constant_column_only_scales_kernel():
    labels = [0, 1, 1, 0, 1]
    alone, beside = k29.forecast(labels), k29.forecast(labels, [7] * 5)
    assert all(abs(a - b) < 1e-20 for a, b in zip(alone.forecasts, beside.forecasts, strict=True))


def test_forecast_rational_kernel_gives_exact_totals():
    result = k29.forecast([1, 0, 1], ["1/3", 0, 1], kernel="fermi-sobolev").to_json()
    assert result["norm_squared"][0] == result["norm_squared"][1]
    assert F(result["slack"]) <= F(3, 2**64)
    assert result["checks"] == {"proposition-2": "holds", "theorem": "holds"}


def test_summary_lists_title_ranges_checks_and_totals():
    lines = str(k29.forecast([1, 0], {"t": [-1, 3]}, kernel="constant")).splitlines()
    assert [line for line in lines if not line.startswith(" ")] == [
        "forecast: 2 rounds, kernel constant, K = 1, rule k29, 64 bits",
        "'t' is mapped from [-1, 3] onto [0, 1]",
        "",
        "proposition-2  holds      No move lets Sceptic gain more than 2^−64, whatever the label.",
        "theorem        holds      For every function f and round n, |Σ (y − p)·f| ≤ 0.5·‖f‖·√n.",
        "",
        "Q 0.25, slack 0, allowance 0, Σ(y − p) -0.5",
        "Brier score 0.6250 (running base rate 0.6250), log loss inf, certain and wrong 1",
        "Without any allowance, the bound on Q is met too.",
    ]


def test_outcome_bool_raises():
    with pytest.raises(TypeError):
        bool(k29.forecast([1]))


def test_forecast_watch_callback_is_called_every_round():
    seen = []
    outcome = k29.forecast(
        [1, 0, 0], watch=lambda verifier: seen.append(verifier.state.latest_values)
    )
    assert [values.round.move for values in seen] == outcome.forecasts
    assert may_be_equal(seen[-1].norm_squared, outcome.totals["norm_squared"])


@pytest.mark.parametrize("error", [KeyboardInterrupt, k29.InputError])
def test_forecast_failed_run_preserves_existing_trace(tmp_path, error):
    def raise_interrupt(verifier):
        raise error

    (trace := tmp_path / "out.jsonl").write_text("precious")
    with pytest.raises(error):
        k29.forecast([1, 0], trace=trace, watch=raise_interrupt)
    assert (trace.read_text(), os.listdir(tmp_path)) == ("precious", ["out.jsonl"])


def test_forecast_symlinked_trace_keeps_link_and_permissions(tmp_path):
    (real := tmp_path / "real").touch(0o600)
    (link := tmp_path / "link").symlink_to(real)
    k29.forecast([1], trace=link)
    assert (link.is_symlink(), real.stat().st_mode & 0o777, k29.verify(real).rounds) == (
        True,
        0o600,
        1,
    )


def test_forecast_python_kernel_runs_but_rejects_trace(tmp_path):
    class CustomLoss(k29.SquareLoss):
        pass

    kernel = k29.Features(lambda p: (1, p))
    assert k29.forecast([1, 0], kernel=kernel).settings["kernel"] == "(Python code)"
    with pytest.raises(k29.InputError, match="give it by formulas"):
        k29.forecast([1, 0], kernel=kernel, trace=tmp_path / "t")
    assert k29.decide([1], [0], loss=CustomLoss()).settings["loss"] == "square (Python code)"
    with pytest.raises(k29.InputError, match="only the losses absolute, square, log"):
        k29.decide([1], [0], loss=CustomLoss(), trace=tmp_path / "t")
    assert not os.listdir(tmp_path)


def test_decide_without_objects_raises():
    with pytest.raises(k29.InputError, match="at least one object column"):
        k29.decide([1])


def test_api_wrong_argument_type_is_named_in_error():
    with pytest.raises(k29.InputError, match="'p' is not a claim"):
        k29.forecast([1], claims=["p"])
    with pytest.raises(k29.InputError, match="needs the outcome"):
        k29.calibration([0, 1])
