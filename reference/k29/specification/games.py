"""The games: each target's label space, a round and its move, and Sceptic's capital."""

from collections.abc import Sequence
from typing import NamedTuple

from flint import fmpq

from k29.specification.algorithm import (
    BINARY,
    Atom,
    KernelFunction,
    LabelSpace,
    compute_binary_gain,
)
from k29.specification.arithmetic import HALF, ONE, ZERO, Real
from k29.specification.kernels import Kernel, build_constant
from k29.specification.losses import Loss


def build_label_space(target: str, rule: str, level: fmpq, class_count: int) -> LabelSpace:
    """The original rule has b = 0, so its v is sup ‖r‖². A class's label is its index."""
    if target == "quantile":  # Labels are in (0, 1], and r depends only on whether y ≤ p.
        residual_bound = max(level, 1 - level) ** 2
        space = LabelSpace(
            r=lambda p, y: [level - 1 if y <= p[0] else level],
            b=lambda p: [level - HALF],
            v=level * (1 - level),
            list_labels=lambda p: [y for y in (*p, ONE) if isinstance(y, fmpq) and y > 0],
        )
    elif target == "classes":  # ‖r‖² − 2·b·r = 1 − ‖p‖², which is largest at the uniform p.
        residual_bound = fmpq(2)
        space = LabelSpace(
            r=lambda p, y: [1 - p_j if j == y else -p_j for j, p_j in enumerate(p)],
            b=lambda p: [-p_j for p_j in p],
            v=1 - fmpq(1, class_count),
            list_labels=lambda p: map(fmpq, range(class_count)),
        )
    else:  # For y in [0, 1], r² − 2·b·r = p(1 − p) − y(1 − y), and a payoff is affine in y.
        residual_bound, space = ONE, BINARY
    if rule == "original":
        return space._replace(b=lambda p: [ZERO] * len(p), v=residual_bound)
    return space


class Round(NamedTuple):
    """The object, the label and the announced values. `p` is empty if there is no forecast."""

    x: tuple[fmpq, ...]
    y: fmpq
    p: tuple[fmpq, ...]
    gamma: fmpq | None = None
    distribution: Sequence[tuple[fmpq, fmpq]] = ()


class GameRules(NamedTuple):
    """What determines Sceptic's stake Sₙ, given the rounds before n."""

    target: str = "probability"
    space: LabelSpace = BINARY
    class_count: int = 0
    history: str | None = None
    """In a randomized game, "expected" or "sampled"."""
    loss: Loss | None = None
    names: tuple[str, ...] = ()
    kernel: Kernel = build_constant(ONE)
    """The header's kernel, on the coordinates `names`. In a decision game they are the objects."""

    @property
    def has_scalar_moves(self) -> bool:
        return not self.class_count and self.history is None

    def build_stake_kernel(self) -> KernelFunction:
        K = self.kernel.evaluate
        return K if self.loss is None else self.loss.build_kernel(K)

    def list_atoms(self, round: Round) -> list[Atom]:
        """The move. Under the sampled history, only the draw has a weight in later sums."""
        x, _, p, gamma, distribution = round
        if self.history is None:
            return [Atom((*p, *x) if gamma is None else (gamma, *x), p)]
        if self.history == "expected":
            return [Atom((q, *x), (q,), w, w) for q, w in distribution]
        return [Atom((q, *x), (q,), w, ONE if (q,) == p else ZERO) for q, w in distribution]


def compute_capital(capital: fmpq, S: fmpq, p: fmpq, y: fmpq) -> fmpq:
    """The gambling protocol: 𝒦ₙ = 𝒦ₙ₋₁ + Sₙ·(yₙ − pₙ)."""
    return capital + S * (y - p)


def compute_risk(S: fmpq, p: fmpq) -> Real:
    """The most that the stake S can lose, on either label. It must not exceed 𝒦ₙ₋₁."""
    return compute_binary_gain(-S, p)
