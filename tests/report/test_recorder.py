"""A game that is verified in blocks gives the same series as one verified round by round."""

from fractions import Fraction
from functools import partial

import pandas as pd
import pytest

import k29
from tests.support.blocks import force_blocks
from tests.support.reports import LABELS, OBJECTS, audit_with_errors

FORECASTS = [Fraction(1, 2)] * len(LABELS)
GAMES = {
    "forecast": partial(k29.forecast, LABELS, OBJECTS),
    "quantile": partial(k29.forecast, OBJECTS, target="quantile", level="0.9", label_range=(-1, 2)),
    "decide": partial(k29.decide, LABELS, OBJECTS, loss="square"),
    "illegal moves": partial(audit_with_errors, 30, {7: "0.1", 8: "0.1", 20: "0.2"}),
    "suboptimal decisions": partial(k29.audit, LABELS, OBJECTS, FORECASTS, OBJECTS, loss="square"),
}


@pytest.mark.parametrize("name", GAMES)
def test_report_in_blocks_records_same_values_and_verdicts(name):
    expected = k29.Report(outcome := GAMES[name]())
    with force_blocks():
        actual = k29.Report(outcome)
    assert actual.game.get_kernel_state().has_block_values
    assert not expected.game.get_kernel_state().has_block_values
    frames = [report.to_frame() for report in (actual, expected)]
    pd.testing.assert_frame_equal(*frames, rtol=1e-9, atol=1e-25)
    for values in "stakes", "payoffs", "gains":
        recorded = [list(getattr(report.game.recorder, values)) for report in (actual, expected)]
        assert recorded[0] == pytest.approx(recorded[1], rel=1e-9, abs=1e-25)
