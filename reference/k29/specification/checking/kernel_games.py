"""Proposition 2, the Theorem and Proposition 1 in a game against the kernel Sceptic."""

from collections.abc import Sequence
from typing import NamedTuple

from flint import arb, fmpq

from k29.specification import algorithm
from k29.specification.algorithm import PastTerm, Vector
from k29.specification.arithmetic import (
    HALF,
    ONE,
    ZERO,
    Real,
    SpecificationError,
    add_terms,
    find_maximum,
)
from k29.specification.checking import results
from k29.specification.checking.results import HOLDS, UNDECIDED, VIOLATED, RoundVerdict
from k29.specification.checking.tolerances import check_move, measure_terms
from k29.specification.games import GameRules, Round
from k29.specification.losses import Loss, compute_certificate
from k29.specification.parsing.traces import Progress, Trace


class _RoundValues(NamedTuple):
    Q: Real
    gain: Real
    excess: Real
    legality: RoundVerdict
    slack: results.Slack


def check_kernel_game(trace: Trace, track_progress: Progress) -> results.GameResult:
    settings, rules = trace.settings, trace.settings.rules
    # c_F² is the supremum of 𝐊(z, z) over the unit cube and the game's points.
    sampled = bound_c_squared_below(trace)
    c_squared = sampled, find_maximum([rules.kernel.bound_diagonal(), sampled])
    values = _evaluate_rounds(trace, c_squared, track_progress)
    checks, totals = {}, dict[str, Real]()
    if settings.rule != "any":
        legality = [round_values.legality for round_values in values]
        if len(values) < len(trace.lines):  # The next decision's exposure is infinite.
            verdict = VIOLATED if settings.game == "audit" else UNDECIDED
            legality.append(RoundVerdict(verdict, arb("inf"), settings.tolerance))
        checks["proposition-2"] = results.summarize_rounds("gain", legality)
    if (loss := rules.loss) is not None:
        checks["proposition-1"] = _check_regret(trace, loss, values, c_squared)
        totals["total_loss"] = add_terms(_compute_loss(loss, line.round) for line in trace.lines)
    elif rules.history != "sampled":  # There the bound holds only in expectation.
        rates = (rules.space.v * c for c in c_squared)
        checks["theorem"] = results.summarize_rounds("Q", _check_bound(values, *rates))
    if not rules.kernel.is_positive:
        assumption = results.CheckResult(
            UNDECIDED, note="the kernel is not proved positive semi-definite"
        )
        for name in checks.keys() - {"proposition-2"}:
            checks[name] = assumption if checks[name].verdict == HOLDS else checks[name]
        checks["positive-semi-definite"] = assumption
    recomputed: list[results.Values] = [{"norm_squared": round_values.Q} for round_values in values]
    if len(values) == len(trace.lines):
        totals["norm_squared"] = values[-1].Q if values else ZERO
        totals["slack"] = add_terms(round_values.gain for round_values in values)
    return results.GameResult(checks, recomputed + [{}] * (len(trace.lines) - len(values)), totals)


def bound_c_squared_below(trace: Trace) -> Real:
    """c_F² is at least 𝐊(z, z) at each point of the game, and at a few other valid points."""
    rules = trace.settings.rules
    m, points = rules.class_count, list[Vector]()
    vertices = [tuple(ONE if i == j else ZERO for i in range(m)) for j in range(m)] or [()]
    points += [(*p, *[t] * (len(rules.names) - m)) for p in vertices for t in (ZERO, HALF, ONE)]
    for round in (line.round for line in trace.lines):
        points += [round.x] if rules.loss else [atom.z for atom in rules.list_atoms(round)]
    return find_maximum(rules.kernel.evaluate(z, z) for z in points)


def _evaluate_rounds(
    trace: Trace, c_squared: tuple[Real, Real], track_progress: Progress
) -> list[_RoundValues]:
    """Replay the game, up to the first decision whose exposure is infinite."""
    settings, rules = trace.settings, trace.settings.rules
    K, space, loss = rules.build_stake_kernel(), rules.space, rules.loss
    past: list[PastTerm] = []
    sizes: list[tuple[Real, Real]] = []
    values: list[_RoundValues] = []
    Q: Real = ZERO
    slack = results.Slack()
    for line_number, round, *_ in track_progress(trace.lines):
        excess: Real = ZERO
        if loss is not None and (gamma := round.gamma) is not None:
            if loss.name == "log" and not 0 < gamma < 1:
                break
            round = round._replace(p=round.p or (_infer_forecast(rules, past, gamma, round.x),))
            excess = loss.compute_excess(gamma, round.p[0])
        move = rules.list_atoms(round)
        stakes = [algorithm.compute_stake(K, past, atom.z, space.b(atom.p)) for atom in move]
        if not all(arb(S_j).is_finite() for S in stakes for S_j in S):
            raise SpecificationError(f"line {line_number}: the kernel's value is undefined")
        Q = add_terms([Q, algorithm.compute_growth(K, space, move, stakes, round.y)])
        gain = algorithm.compute_gain(space, move, stakes)
        if settings.rule == "any":  # No gain counts towards the slack.
            legality = RoundVerdict(HOLDS if gain <= 0 else VIOLATED, gain, ZERO)
        else:
            sizes.append(measure_terms(rules, round))
            legality = check_move(settings, c_squared, past, sizes, round, gain)
        slack = slack.add_gain(gain, legality.verdict)
        values.append(_RoundValues(Q, gain, excess, legality, slack))
        past += algorithm.list_terms(space, move, round.y)
    return values


def _infer_forecast(rules: GameRules, past: Sequence[PastTerm], gamma: fmpq, x: Vector) -> fmpq:
    """Of the forecasts for which γ is optimal, the one nearest the root of Sₙ. Any one is sound."""
    if rules.loss != Loss("absolute"):
        return gamma
    if 0 < gamma < 1:
        return HALF
    K, z = rules.build_stake_kernel(), (gamma, *x)
    root = arb(HALF + algorithm.compute_stake(K, past, z, [ZERO])[0] / arb(K(z, z)))
    if not (root > HALF if gamma == 1 else root < HALF):
        return HALF
    return ONE if root > 1 else ZERO if root < 0 else min(max(root.mid().fmpq(), ZERO), ONE)


def _compute_loss(loss: Loss, round: Round) -> Real:
    assert round.gamma is not None
    return loss.evaluate(round.y, round.gamma)


def _check_bound(
    values: Sequence[_RoundValues], lower_rate: Real, upper_rate: Real
) -> list[RoundVerdict]:
    """(√Qₙ + E)² ≤ C²·n + 2·slack in each round. The excess loss E is 0 without decisions."""
    round_verdicts = []
    E: Real = ZERO
    for n, (Q, _, excess, _, slack) in enumerate(values, 1):
        E = add_terms([E, excess])
        round_verdict = results.check_at_most(
            compute_certificate(Q, E),
            algorithm.compute_bound(lower_rate, n, slack.lower),
            algorithm.compute_bound(upper_rate, n, slack.upper),
        )
        # No precision separates an exact tie. The proof in `compute_bound` decides it.
        if round_verdict.verdict == UNDECIDED and slack.are_all_legal and E == 0:
            round_verdict = round_verdict._replace(verdict=HOLDS)
        round_verdicts.append(round_verdict)
    return round_verdicts


def _check_regret(
    trace: Trace, loss: Loss, values: Sequence[_RoundValues], c_squared: tuple[Real, Real]
) -> results.CheckResult:
    """Proposition 1: regret ≤ (‖e∘D‖ + 1)·√(C²·n + 2·slack) against every decision rule D.

    The certificate is sufficient and not necessary, so a violation needs a witness. The only one
    tried is the constant D with e∘D = 0, whose norm is known under every kernel.
    """
    lower_rate = loss.bound_rate(c_squared[0])[0]
    upper_rate = loss.bound_rate(c_squared[1])[1]
    slacks = [round_values.slack.upper for round_values in values] or [ZERO]
    regret: Real = ZERO
    d = ZERO if loss.name == "pinball" else HALF
    for n, (_, round, *_) in enumerate(trace.lines, 1):
        regret = add_terms([regret, _compute_loss(loss, round), -loss.evaluate(round.y, d)])
        bound = arb(algorithm.compute_bound(upper_rate, n, slacks[min(n, len(slacks)) - 1])).sqrt()
        if regret > bound:
            intervals = results.convert_to_interval(regret), results.convert_to_interval(bound)
            return results.CheckResult(VIOLATED, n, "regret", *intervals, f"witness: D(x) = {d}")
    round_verdicts = _check_bound(values, lower_rate, upper_rate)
    if len(values) < len(trace.lines):
        round_verdicts.append(RoundVerdict(UNDECIDED, arb("inf"), lower_rate * (len(values) + 1)))
    result = results.summarize_rounds("Q", round_verdicts)
    if result.verdict == HOLDS:
        return result
    note = f"no certificate for all D, and D(x) = {d} does not refute it"
    return result._replace(verdict=UNDECIDED, note=note)
