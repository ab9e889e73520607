"""Known implementation faults, each as the game that the faulty candidate really plays."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import partial
from itertools import pairwise, product
from math import sqrt
from typing import Any

from k29.arithmetic.decimals import brief
from k29.arithmetic.enclosure import approximate, get_midpoint
from k29.arithmetic.exact import HALF, ONE, ZERO
from k29.games.kernel_game import KernelGame
from k29.games.losses import LOSSES
from k29.games.move_path import get_pair
from k29.games.rounds import Decision, Round
from k29.kernels.gaussian import Gaussian
from k29.kernels.specs import as_kernel
from k29.kernels.stakes import Rule

type Rounds = Sequence[Round[Any, Any]]

_KERNEL_SPECS = (
    *("sobolev", "fermi-sobolev", "constant"),
    *(f"polynomial:{degree}" for degree in range(1, 7)),
    *(f"gaussian:{sigma}" for sigma in (0.01, 0.02, 0.05, 0.1, 0.15, 0.2, 0.25, 0.3, 0.5, 1, 2)),
)
_MAX_CLIPPING = Fraction(1, 4)
_RATE_EXPONENTS = tuple(map(Fraction, ("1/2", "1", "1/3", "2/3", "1/4", "3/4")))
_RATE_FITTING_ROUNDS = 12
_MAX_RATE = 100


@dataclass(frozen=True)
class FaultModel:
    """A hypothesis: after `transform`, every move of the record is legal in `game`."""

    cause: str
    description: str
    game: KernelGame
    transform: Callable[[Rounds], Rounds] = list
    options: Mapping[str, str] = field(default_factory=dict)
    """The command-line options that select `game`."""
    ends: tuple[Fraction, Fraction] = ZERO, ONE
    """The forecasts that the candidate treats as the endpoints."""
    lag: int = 0
    """The number of the latest rounds that its sums omit."""
    has_original_ends: bool = False
    """Whether an endpoint is also accepted if it is safe under the original rule."""
    is_fitted: bool = False
    """Whether it has parameters that were chosen to fit the record."""
    required_roots: int = 0
    """The number of interior roots that must support a model that could fit a few by chance."""


def iterate_fault_models(
    claimed: FaultModel, rounds: Rounds, first_move: Any
) -> Iterator[FaultModel]:
    """Yield the models near `claimed`, simplest first. `first_move` is the first illegal move."""
    game, other_rule = claimed.game, _create_other_rule_model(claimed)
    has_specific_causes = game.target.is_binary and game.is_standard
    if has_specific_causes:
        yield from _iterate_clipping_models(claimed, rounds, get_pair(first_move)[1])
    yield other_rule
    for base in claimed, other_rule:
        yield _derive_model(
            base, "late", "each move is reported a round late", transform=_advance_moves
        )
        yield _derive_model(
            base, "late", "the sums are a round late: they lack the latest label", lag=1
        )
    if not has_specific_causes:
        return
    yield _derive_model(
        claimed,
        "ends-by-other-rule",
        "the endpoints are chosen by the original rule and the roots by the rule k29: the test "
        "for p = 0 and p = 1 lacks the term ½·𝐊(z, z)·(1 − 2p)",
        game=replace(game, rule=Rule.K29),
        has_original_ends=True,
    )
    if game.loss is None:
        yield _derive_model(
            claimed, "complement", "p is the probability of y = 0", transform=_complement_forecasts
        )
    for name, loss in LOSSES.items():
        if game.loss not in (None, loss):
            description, other = f"the decisions are for {name} loss", replace(game, loss=loss)
            yield _derive_model(
                claimed, "other-loss", description, game=other, options={"loss": name}
            )
    for base, spec in product((claimed, other_rule), _get_other_kernel_specs(game)):
        kernel = as_kernel(spec, game.dimension, forecast=game.loss is None)
        if repr(kernel) != repr(game.kernel):
            changes = {"game": replace(base.game, kernel=kernel), "options": {"kernel": spec}}
            yield _derive_model(
                base, "other-kernel", f"the kernel is {spec}", required_roots=1, **changes
            )
    for base in claimed, other_rule:
        yield from _iterate_learning_rate_models(base, rounds)


def _derive_model(base: FaultModel, cause: str, description: str, **changes: Any) -> FaultModel:
    changes["options"] = {**base.options, **changes.get("options", {})}
    description = ", and ".join(filter(None, (description, base.description)))
    return replace(base, cause=cause, description=description, **changes)


def _create_other_rule_model(claimed: FaultModel) -> FaultModel:
    game = claimed.game
    term = "the term ½·𝐊(z, z)·(1 − 2p)" if game.target.is_binary else "the term in 𝐊(z, z)"
    if game.rule is Rule.K29:
        rule, description = Rule.ORIGINAL, f"the rule is the original: S lacks {term}"
    else:
        rule, description = Rule.K29, f"the rule is the talk's k29: S has {term}"
    options = {"rule": str(rule)} if game.loss is None and game.is_standard else {}
    return _derive_model(
        claimed, "other-rule", description, game=replace(game, rule=rule), options=options
    )


def _advance_moves(rounds: Rounds) -> Rounds:
    return [round._replace(move=following.move) for round, following in pairwise(rounds)]


def _complement_forecasts(rounds: Rounds) -> Rounds:
    return [round._replace(move=1 - round.move) for round in rounds]


def _iterate_clipping_models(
    claimed: FaultModel, rounds: Rounds, first_forecast: Fraction
) -> Iterator[FaultModel]:
    """The candidate's sums may hold the clipped forecasts, or the endpoints that they replace."""
    forecasts = [get_pair(round.move)[1] for round in rounds]
    lo, hi = min(forecasts), max(forecasts)
    lo, hi = lo if lo <= _MAX_CLIPPING else ZERO, hi if 1 - hi <= _MAX_CLIPPING else ONE
    if first_forecast not in {lo, hi} - {ZERO, ONE}:
        return
    # An extreme forecast that occurs once, and is not the illegal one, is an ordinary root.
    if first_forecast != lo and lo != 1 - hi and forecasts.count(lo) == 1:
        lo = ZERO
    if first_forecast != hi and hi != 1 - lo and forecasts.count(hi) == 1:
        hi = ONE

    def restore_endpoint(move: Decision | Fraction) -> Decision | Fraction:
        gamma, p = get_pair(move)
        p = {lo: ZERO, hi: ONE}.get(p, p)
        return Decision(gamma, p) if isinstance(move, Decision) else p

    def restore_endpoints(rounds: Rounds) -> Rounds:
        return [round._replace(move=restore_endpoint(round.move)) for round in rounds]

    text = f"the endpoints are clipped: forecasts are kept in [{brief(lo, 12)}, {brief(hi, 12)}]"
    yield _derive_model(claimed, "clipped", text, ends=(lo, hi))
    yield _derive_model(claimed, "clipped", text, transform=restore_endpoints)


def _get_other_kernel_specs(game: KernelGame) -> list[str]:
    specs = list(_KERNEL_SPECS)
    if isinstance(game.kernel, Gaussian) and 1e-6 < game.kernel.sigma < 1e6:
        # Common errors: a missing or extra factor of 2, σ for σ², σ² for σ, and σ for the rate.
        sigma = approximate(game.kernel.sigma)
        widths = sigma / sqrt(2), sigma * sqrt(2), sqrt(sigma), sigma**2, sigma / 2, sigma * 2
        specs += [f"gaussian:{width:.15g}" for width in (*widths, sqrt(0.5 / sigma))]
    if game.dimension and game.loss is None:
        specs.append("sobolev[p]")
    return specs


def _iterate_learning_rate_models(base: FaultModel, rounds: Rounds) -> Iterator[FaultModel]:
    """The residual of round n has the weight rate/(n + shift)^exponent."""
    for exponent, shift in [(ZERO, 0), *product(_RATE_EXPONENTS, (0, 1))]:
        apply_rate = partial(_weight_residuals, exponent=exponent, shift=shift)
        rate = _estimate_rate(base.game, apply_rate(rounds[:_RATE_FITTING_ROUNDS], rate=1))
        # A constant rate near 1 is an inaccurate S, which the model "coarse" describes.
        if rate is None or (not exponent and abs(rate - 1) < 0.01):
            continue
        if exponent:
            divisor = ("(n + 1)" if shift else "n") + f"^{float(exponent):.3g}" * (exponent != 1)
            text = f"a learning rate weights the residual of round n by {rate:.6g}/{divisor}"
        else:
            text = (
                f"a constant learning rate weights each residual by {rate:.6g}, or the term in "
                f"𝐊(z, z) is weighted by {1 / rate:.6g}"
            )
        transform = partial(apply_rate, rate=rate)
        yield _derive_model(
            base, "learning-rate", text, transform=transform, is_fitted=True, required_roots=3
        )


def _weight_residuals(rounds: Rounds, rate: float, exponent: Fraction, shift: int) -> Rounds:
    """Replace y by the fractional label whose residual is the weighted y − p."""
    weighted = []
    for n, (x, move, y) in enumerate(rounds, 1):
        p, weight = get_pair(move)[1], Fraction(rate / (n + shift) ** float(exponent))
        weighted.append(Round(x, move, p + (y - p) * weight))
    return weighted


def _estimate_rate(game: KernelGame, rounds: Rounds) -> float | None:
    """The factor on the sums that makes one interior move a root, if there is a plausible one."""
    if game.rule is Rule.ORIGINAL:
        return 1.0  # The factor changes no root.
    # p(1 − p)·|½ − p| is 0 at the endpoints and at ½, where a move says nothing about the factor.
    forecasts = [get_pair(round.move)[1] for round in rounds]
    scores = [p * (1 - p) * abs(HALF - p) for p in forecasts]
    index = scores.index(max(scores))
    x, move, _ = rounds[index]
    if scores[index] < Fraction(1, 10**6) or not 0 < get_pair(move)[0] < 1:
        return None
    function = game.create_history().extend_to(rounds, index).get_stake_function(x)
    (stake,), (total,), _ = function.evaluate(move, game.precision)
    if not get_midpoint(total):
        return None
    rate = 1 - get_midpoint(stake) / get_midpoint(total)
    return float(rate) if 1e-9 < rate <= _MAX_RATE else None
