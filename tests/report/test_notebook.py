import subprocess
import sys

import k29
from k29.report.notebook import VERDICT_COLOURS

GREEN = VERDICT_COLOURS[k29.Verdict.HOLDS]


def test_render_outcome_gamble_shows_holds_uncoloured_under_heading():
    html = k29.gamble([1] * 20, [0.2] * 20)._repr_html_()
    assert GREEN not in html
    parts = "Evidence against", "not on the forecasts", "never-negative", "<td>holds</td>"
    indices = list(map(html.index, parts))
    assert indices == sorted(indices)


def test_render_outcome_forecast_shows_holds_in_green():
    html = k29.forecast([1, 0])._repr_html_()
    assert f'{GREEN}"><b>holds</b>' in html
    assert "not on the forecasts" not in html


def test_render_outcome_imports_no_plotting_library():
    code = "import sys, k29; k29.forecast([1])._repr_html_(); sys.exit('matplotlib' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
