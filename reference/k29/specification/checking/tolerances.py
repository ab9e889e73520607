"""When a move is legal: the check of Proposition 2, with an audit's three options."""

from collections.abc import Sequence

from flint import arb, fmpq

from k29.specification.algorithm import PastTerm, Vector, compute_binary_gain, compute_stake
from k29.specification.arithmetic import (
    HALF,
    ONE,
    ZERO,
    Real,
    add_terms,
    compute_magnitude,
    find_maximum,
    maximum,
    minimum,
)
from k29.specification.checking.results import (
    HOLDS,
    UNDECIDED,
    VIOLATED,
    RoundVerdict,
    check_at_most,
)
from k29.specification.games import GameRules, Round
from k29.specification.losses import Loss, get_path_point
from k29.specification.parsing.traces import Settings


def check_move(
    settings: Settings,
    c_squared: tuple[Real, Real],
    past: Sequence[PastTerm],
    sizes: Sequence[tuple[Real, Real]],
    current: Round,
    gain: Real,
) -> RoundVerdict:
    """Is the gain, and an audited decision's excess loss, at most the tolerance?

    `sizes` has the result of `measure_terms` for each round, up to and including `current`.
    """
    lower: Real = settings.tolerance
    upper: Real = settings.tolerance
    if settings.game == "audit" and (loss := settings.rules.loss) is not None:
        gain = maximum(gain, loss.compute_excess(*_get_pair(current)))
    elif settings.game == "audit":  # The factor is min(1, c_F²).
        lower *= minimum(c_squared[0], ONE)
        upper *= c_squared[1] if c_squared[1] <= 1 else ONE
    result = check_at_most(gain, lower, upper)
    # Each option costs further passes over the past, so it is applied only if it is needed.
    if result.verdict != HOLDS and settings.roundoff > 0:
        error = _compute_summation_error(settings.roundoff, sizes)
        if settings.rules.has_scalar_moves and not gain <= lower + error:
            error += _compute_root_error(settings, past, current)
        result = check_at_most(gain, lower + error, upper + error)
    if result.verdict != HOLDS and settings.within > 0:
        verdict = _check_safe_move_within(settings, past, current)
        if verdict != VIOLATED:
            return result._replace(verdict=verdict)
    return result


def measure_terms(rules: GameRules, round: Round) -> tuple[Real, Real]:
    """The largest |𝐊(z, z)|, and the largest component of |r|, over the possible forecasts."""
    K, move = rules.build_stake_kernel(), rules.list_atoms(round)
    diagonal = find_maximum(compute_magnitude(K(atom.z, atom.z)) for atom in move)
    residuals = (r for atom in move for r in rules.space.r(atom.p, round.y))
    return diagonal, find_maximum(map(compute_magnitude, residuals))


def _get_pair(current: Round) -> tuple[fmpq, fmpq]:
    """(γ, p), with γ = p if there is no loss."""
    return current.p[0] if current.gamma is None else current.gamma, current.p[0]


def _compute_stake_at(settings: Settings, past: Sequence[PastTerm], z: Vector, p: Real) -> Real:
    rules = settings.rules
    return compute_stake(rules.build_stake_kernel(), past, z, rules.space.b([p]))[0]


def _move_along_path(settings: Settings, current: Round, step: fmpq) -> tuple[fmpq, fmpq]:
    """The optimal pair (γ, p) whose mean is `step` more than the move's. Log loss stays finite."""
    margin = fmpq(1, 2**80) if settings.rules.loss == Loss("log") else ZERO
    t = sum(_get_pair(current), ZERO) / 2 + step
    return get_path_point(settings.rules.loss, min(max(t, margin), 1 - margin))


def _compute_summation_error(u: fmpq, sizes: Sequence[tuple[Real, Real]]) -> Real:
    """8u·(Σ_{i<n} |rᵢ|·(𝐊(z, z) + 𝐊(zᵢ, zᵢ))/2 + 𝐊(z, z)/2), for the roundoff u."""
    *past, (diagonal, _) = sizes
    return 4 * u * (add_terms(r * (diagonal + diagonal_i) for diagonal_i, r in past) + diagonal)


def _compute_root_error(settings: Settings, past: Sequence[PastTerm], current: Round) -> Real:
    """max |Sₙ(p ± 4u) − Sₙ(p)|."""
    pairs = (_move_along_path(settings, current, k * settings.roundoff) for k in (-4, 0, 4))
    before, at, after = (
        _compute_stake_at(settings, past, (gamma, *current.x), p) for gamma, p in pairs
    )
    return maximum(compute_magnitude(before - at), compute_magnitude(after - at))


def _check_safe_move_within(settings: Settings, past: Sequence[PastTerm], current: Round) -> str:
    """Is there a safe move whose γ and p are both within the distance of this move's?"""
    distance, x, centre = settings.within, current.x, _get_pair(current)

    def is_near(pair: tuple[fmpq, fmpq]) -> bool:
        return all(abs(a - b) <= distance for a, b in zip(pair, centre, strict=True))

    # The path is monotone in γ and in p, so no point of it is nearer than this one.
    if not is_near(get_path_point(settings.rules.loss, (centre[0] + centre[1]) / 2)):
        return VIOLATED
    # An audit tries these five points among others, and keeps a Predictor's off the boundary.
    radius = distance if settings.rules.loss is None else distance * (1 - fmpq(1, 2**20))
    steps = (radius * fraction for fraction in (-ONE, ONE, -HALF, HALF, ZERO))
    stakes = []
    for gamma, p in filter(is_near, (_move_along_path(settings, current, s) for s in steps)):
        stakes.append(_compute_stake_at(settings, past, (gamma, *x), p))
        changes_sign = any(S > 0 for S in stakes) and any(S < 0 for S in stakes)
        # For every scalar target, the moves of gain 0 are those of the binary game.
        if changes_sign or compute_binary_gain(stakes[-1], p) <= 0:
            return HOLDS
    # There is none if S has one strict sign on the whole box, and its safe endpoint is outside.
    gammas, ps = (arb(max(t - distance, ZERO)).union(arb(min(t + distance, ONE))) for t in centre)
    stake = _compute_stake_at(settings, past, (gammas, *x), ps)
    if (stake > 0 and centre[1] + distance < 1) or (stake < 0 and centre[1] - distance > 0):
        return VIOLATED
    return UNDECIDED
