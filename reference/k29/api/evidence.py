"""What Sceptic's capital means as evidence against the forecasts."""

from fractions import Fraction

from k29.arithmetic.decimals import format_upper_bound
from k29.arithmetic.exact import quote_value

SIGNIFICANCE_LEVEL = Fraction(1, 20)
"""Selects the wording of the summary. No verdict depends on it."""


def state_conclusion(p_value: Fraction | None, forecast_column: str | None) -> str:
    """Return one sentence on what was found about the forecasts."""
    subject = "the forecasts"
    if forecast_column is not None:
        subject += f" in column {quote_value(forecast_column)}"
    if p_value is None:
        return f"No conclusion about {subject}: Sceptic's stakes failed a check."
    finding = "No evidence" if p_value > SIGNIFICANCE_LEVEL else "Evidence"
    upper_bound = format_upper_bound(p_value, 3)
    return f"{finding} against {subject} at the 5% level: p-value {upper_bound}."


def explain_evidence(
    p_value: Fraction | None, peak_round: int, *, is_user_defined: bool
) -> list[str]:
    """Return lines that explain `p_value` by Ville's inequality, P(max 𝒦ₙ ≥ C) ≤ 1/C."""
    if p_value is None:
        return ["The capital is no evidence, because these bets were not fair."]
    if peak_round:
        upper_bound = format_upper_bound(p_value, 3)
        lines = [
            f"Capital peaked in round {peak_round:,}. Against true probabilities, the chance that",
            f"it ever gets so high is at most {upper_bound} (Ville's inequality).",
        ]
    else:
        lines = ["Capital never rose above 1."]
    if p_value > SIGNIFICANCE_LEVEL:
        lines += [
            "That is no evidence against the forecasts at the 5% level. It does not show that",
            "they are good: another Sceptic may win.",
        ]
    else:
        lines += [
            "That is evidence against the forecasts, if the rows are in time order and Sceptic was",
            "chosen beforehand. It is not the chance that they are right, nor the size of their",
            "error. The checks judge Sceptic, not the forecasts.",
        ]
    if is_user_defined:
        lines.append("That each stake was chosen before its label is taken on trust.")
    return lines
