"""The gain and the regret in a game of expert advice."""

from collections.abc import Sequence

from flint import arb

from k29.specification.algorithm import compute_binary_gain
from k29.specification.arithmetic import ONE, ZERO, Real, add_terms
from k29.specification.checking import results
from k29.specification.checking.results import HOLDS, UNDECIDED, VIOLATED, RoundVerdict
from k29.specification.experts import compute_expert_stake, compute_regret_bound, update_weights
from k29.specification.losses import Loss
from k29.specification.parsing.traces import Progress, Trace


def check_expert_advice(trace: Trace, track_progress: Progress) -> results.GameResult:
    settings, loss = trace.settings, trace.settings.rules.loss
    assert loss is not None
    gains, regrets, slack = _check_gains(trace, loss), list[RoundVerdict](), results.Slack()
    total: Real = ZERO
    expert_totals: list[Real] = [ZERO] * len(settings.weights)
    for index, line in enumerate(track_progress(trace.lines)):
        if index < len(gains):
            slack = slack.add_gain(gains[index].value, gains[index].verdict)
        else:  # The gain is not computed. If the move is legal, it is at most the tolerance.
            slack = slack.add_gain(settings.tolerance, UNDECIDED)
        total = add_terms([total, loss.evaluate(line.round.y, line.round.p[0])])
        round_verdicts = []
        for k, (gamma, weight) in enumerate(zip(line.advice, settings.weights, strict=True)):
            expert_totals[k] = add_terms([expert_totals[k], loss.evaluate(line.round.y, gamma)])
            if arb(expert_totals[k]).is_finite():
                lower = compute_regret_bound(loss.name, weight, slack.lower)
                upper = compute_regret_bound(loss.name, weight, slack.upper)
                round_verdicts.append(results.check_at_most(total - expert_totals[k], lower, upper))
        worst = max(round_verdicts, key=_rank_round_verdict, default=RoundVerdict(HOLDS, -ONE, ONE))
        # No precision separates an exact tie. The proof in `compute_regret_bound` decides it.
        is_tie = worst.verdict == UNDECIDED and slack.are_all_legal
        regrets.append(worst._replace(verdict=HOLDS) if is_tie else worst)
    checks = {
        "proposition-2": results.summarize_rounds("gain", gains),
        "regret": results.summarize_rounds("regret", regrets),
    }
    if not trace.lines:
        checks = dict.fromkeys(
            checks, results.CheckResult(UNDECIDED, note="the trace has no rounds")
        )
    return results.GameResult(checks, [{}] * len(trace.lines), {"total_loss": total})


def _check_gains(trace: Trace, loss: Loss) -> list[RoundVerdict]:
    """gain ≤ tolerance, up to the first illegal move, after which the weights are unbounded."""
    W: Sequence[Real] = trace.settings.weights
    tolerance, gains = trace.settings.tolerance, []
    for line in trace.lines:
        (p,), y = line.round.p, int(line.round.y)
        stake = compute_expert_stake(loss.name, W, p, line.advice)
        gain = arb("inf") if stake is None else compute_binary_gain(stake, p)
        gains.append(results.check_at_most(gain, tolerance, tolerance))
        if gains[-1].verdict == VIOLATED:
            break
        W = update_weights(loss.name, W, p, line.advice, y)
    return gains


def _rank_round_verdict(round_verdict: RoundVerdict) -> tuple[int, float]:
    """The worst verdict comes last. The float only selects the expert to display."""
    verdict, value, bound = round_verdict
    return [HOLDS, UNDECIDED, VIOLATED].index(verdict), float(arb(value) - bound)
