"""The result of `calibration`, as rows, as text and as JSON."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any, NamedTuple, NoReturn

from k29.arithmetic.decimals import format_outward
from k29.arithmetic.enclosure import Enclosure, Real, approximate, get_lower, get_upper
from k29.arithmetic.exact import ONE, ZERO, exact, quote_value
from k29.arithmetic.verdicts import HOLDS, UNDECIDED, Verdict
from k29.claims.calibration import NAME, is_narrow
from k29.claims.findings import Finding, Result
from k29.formatting import format_table, quote_unprintable
from k29.games.targets import create_target
from k29.spaces.functions import Function, Json
from k29.verification.outcome import Outcome, get_digit_count
lazy from k29.report.notebook import render_calibration_table

type Settings = Mapping[str, Any]

_JSON_VALUES = ("norm_squared", "weight", "forecast", "frequency", "bias", "bound", "bound_by_q")
_HEADINGS = {"mean": ("mean label", "bias"), "quantile": ("coverage", "τ − coverage")}


class Bias(NamedTuple):
    """One neighbourhood f after the last round. Its verdict is on all the rounds."""

    centre: Mapping[str, Fraction]
    """p* and x* by the coordinates' names, as passed to the kernel."""
    f: Function
    norm_squared: Real
    weight: Real
    """Σ f, which counts the rounds in the neighbourhood."""
    forecast: Real
    """Σ f·p / Σ f."""
    frequency: Real
    """Σ f·y / Σ f. For a quantile it is the coverage, Σ f·[y ≤ p] / Σ f."""
    bias: Real
    """Σ f·r / Σ f: the frequency less the forecast, or a quantile's level less the coverage."""
    bound: Real
    """‖f‖·√(C²·n + allowance) / Σ f: what the rule guarantees of |bias| before the game."""
    bound_by_q: Real | None
    """‖f‖·√Qₙ / Σ f: what any forecasts with this Qₙ obey, if Qₙ is known."""
    verdict: Verdict
    categorical: frozenset[str] = frozenset()
    """The coordinates in which `centre` is a category's code."""
    class_name: str | None = None
    """For the target classes, the class whose forecast and frequency these are."""

    def __bool__(self) -> NoReturn:
        self.verdict.__bool__()

    @property
    def kind(self) -> str:
        """What it is a neighbourhood of: "p", "x", "both", or "all" for all rounds."""
        if any(name.startswith("p") for name in self.centre):
            return "p" if len(self.centre) == 1 else "both"
        return "x" if self.centre else "all"


@dataclass(frozen=True, repr=False, eq=False)
class Calibration(Result):
    """The calibration table. Like a verdict, it has no truth value.

    Two tables are equal if they have the same verdict and the same JSON.

    Parameters
    ----------
    rows : sequence of Bias
        The neighbourhoods that the game visited.
    finding : Finding
        The result for all the neighbourhoods in all the rounds.
    settings : mapping
        The game's settings, which name its columns and categories.

    Examples
    --------
    >>> import k29
    >>> print(k29.calibration(k29.forecast([1, 0], kernel="constant")))
    near        weight  forecast  frequency     bias   bound    by Q
    all rounds     2.0    0.7500     0.5000  -0.2500  0.3536  0.2500
    """

    rows: Sequence[Bias]
    finding: Finding
    settings: Settings

    @property
    def verdict(self) -> Verdict:
        """The verdict on all the neighbourhoods in all the rounds."""
        return self.finding.verdict

    def get_content(self) -> object:
        return self.verdict, self.to_json()

    def added_to(self, outcome: Outcome) -> Outcome:
        """Add this table to a copy of a game's outcome.

        Parameters
        ----------
        outcome : Outcome
            The game from which the table was computed.

        Returns
        -------
        Outcome
            It has the check "calibration", and the table in its summary and its JSON.

        Examples
        --------
        >>> import k29
        >>> outcome = k29.forecast([1, 0])
        >>> print(k29.calibration(outcome).added_to(outcome).checks["calibration"])
        holds
        """
        return replace(
            outcome,
            findings={**outcome.findings, NAME: self.finding},
            notes=[*outcome.notes, "", *str(self).splitlines()],
            details={**outcome.details, NAME: self.to_json()},
        )

    def to_json(self) -> list[Json]:
        """Convert the rows to plain lists, dicts and strings.

        Returns
        -------
        list of dict
            One for each row. Each number is a pair of decimal strings that enclose it.

        Examples
        --------
        >>> import k29
        >>> row = k29.calibration(k29.forecast([1, 0])).to_json()[0]
        >>> row["label"], row["norm_squared"]
        ('all rounds', ['1', '1'])
        """
        digit_count = get_digit_count(self.settings)

        def encode_value(value: Real | None) -> list[str] | None:
            return None if value is None else list(format_outward(value, digit_count))

        def encode_categories(row: Bias) -> dict[str, str]:
            codes = [(name, t) for name, t in row.centre.items() if name in row.categorical]
            return dict(_get_category(name, t, self.settings) for name, t in codes)

        return [
            {
                "kind": row.kind,
                "label": self.label(row),
                **({} if row.class_name is None else {"class": row.class_name}),
                "centre": {name: str(t) for name, t in row.centre.items()},
                "categories": encode_categories(row),
                **{name: encode_value(getattr(row, name)) for name in _JSON_VALUES},
                "verdict": str(row.verdict),
            }
            for row in self.rows
        ]

    def label(self, row: Bias) -> str:
        """Format a row's centre with the data's column names, units and category names.

        Parameters
        ----------
        row : Bias
            One of `rows`.

        Returns
        -------
        str
            The text in the table's first column.

        Examples
        --------
        >>> import k29
        >>> table = k29.calibration(k29.forecast([1]))
        >>> table.label(table.rows[1])
        'p ≈ 0.5'
        """
        return format_centre(row.centre, row.categorical, self.settings, row.class_name)

    def _format_cells(self) -> list[list[str]]:
        """The header, and then one list for each row. The last cell has any failing verdict."""
        name = self.settings.get("target", "")
        headings = _HEADINGS.get(name, ("frequency", "bias"))
        table = [["near", "weight", "forecast", *headings, "bound", "by Q", ""]]
        offset, scale = _get_label_units(self.settings)
        # A quantile's residual is a difference of probabilities, which has no unit.
        residual_offset, residual_scale = (offset, scale) if name == "mean" else (ZERO, ONE)
        for row in self.rows:
            errors = row.bias, select_proved_end(row.bound, row.verdict), row.bound_by_q
            values = [
                row.forecast * scale + offset,
                row.frequency * residual_scale + residual_offset,
                *(None if error is None else error * residual_scale for error in errors),
            ]
            texts = ["" if value is None else f"{approximate(value):z.4f}" for value in values]
            verdict = "" if row.verdict is HOLDS else str(row.verdict)
            table.append([self.label(row), f"{approximate(row.weight):,.1f}", *texts, verdict])
        return table

    def __str__(self) -> str:
        return "\n".join(format_table(self._format_cells(), align_right=True))

    __repr__ = __str__

    def _repr_html_(self) -> str:
        verdicts = [row.verdict for row in self.rows]
        return render_calibration_table(self.finding, self._format_cells(), verdicts)


def select_proved_end(bound: Real, verdict: Verdict) -> Real:
    """Return the end of a wide `bound` against which `verdict` was proved, for display."""
    if verdict is UNDECIDED or is_narrow(bound):
        return bound
    end = get_lower(bound) if verdict is HOLDS else get_upper(bound)
    return Enclosure.between(end, end)


def format_centre(
    centre: Mapping[str, Fraction],
    categorical: Collection[str],
    settings: Settings,
    class_name: str | None = None,
) -> str:
    """Format `centre` with the column names, units and category names in `settings`."""
    parts = []
    for name, t in centre.items():
        if name in categorical:
            parts.append(" = ".join(map(quote_unprintable, _get_category(name, t, settings))))
        else:
            column, value = _convert_to_column(name, t, settings)
            parts.append(f"{quote_unprintable(column)} ≈ {approximate(value):.4g}")
    prefix = "" if class_name is None else f"{quote_unprintable(class_name)}: "
    return prefix + (", ".join(parts) or "all rounds")


def _get_label_units(settings: Settings) -> tuple[Fraction, Fraction]:
    """The offset and scale that map the kernel's forecast to the labels' own units."""
    if "label_range" not in settings:
        return ZERO, ONE
    options = {"level": settings.get("level"), "label_range": settings["label_range"]}
    unscale = create_target(settings["target"], **options).space.unscale_forecast
    return unscale(ZERO), unscale(ONE) - unscale(ZERO)


def _convert_to_column(name: str, t: Fraction, settings: Settings) -> tuple[str, Fraction]:
    """The column of the coordinate `name`, and the value in it that the kernel saw as `t`."""
    columns = {f"x{j}": column for j, column in enumerate(settings.get("objects", ()), 1)}
    if name not in columns:
        offset, scale = _get_label_units(settings) if name == "p" else (ZERO, ONE)
        return name, offset + t * scale
    lo, hi = map(exact, settings.get("ranges", {}).get(columns[name], (0, 1)))
    return columns[name], lo + t * (hi - lo)


def _get_category(name: str, t: Fraction, settings: Settings) -> tuple[str, str]:
    """The column and the category's name, or its code if `settings` has no name for it."""
    column, code = _convert_to_column(name, t, settings)
    names = settings.get("categories", {}).get(column, ())
    has_name = code.denominator == 1 and 0 <= code < len(names)
    return column, names[code.numerator] if has_name else quote_value(code)
