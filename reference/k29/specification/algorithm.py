"""K29, its safe move and its bound, by their definitions.

A `Real` is an exact rational (`fmpq`) or a ball (`arb`) that contains the true value. A comparison
of balls is true only if it is true for all their points, so `a <= b` is a proof.

The argument is written once, for residual vectors and weighted forecasts. In the talk's game,
`BINARY`, each vector has one component, and each move is one `Atom` of weight 1.
"""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from flint import ctx, fmpq

from k29.specification.arithmetic import HALF, ONE, ZERO, Real, compute_dot, limit_size, maximum

type Vector = Sequence[Real]
type KernelFunction = Callable[[Vector, Vector], Real]
type PastTerm = tuple[Vector, Vector]
"""A past point zᵢ = (pᵢ, xᵢ), and its residual rᵢ times its weight."""


class LabelSpace(NamedTuple):
    """A residual r(p, y), an offset b(p) and a constant v with ‖r‖² ≤ v + 2·b·r for all p and y."""

    r: Callable[[Vector, fmpq], Vector]
    b: Callable[[Vector], Vector]
    v: fmpq
    list_labels: Callable[[Vector], Iterable[fmpq]]
    """Finitely many labels, among which a payoff against p has its maximum."""


BINARY = LabelSpace(
    r=lambda p, y: [y - p[0]],
    b=lambda p: [HALF - p[0]],
    v=HALF**2,
    list_labels=lambda p: [ZERO, ONE],
)


class Atom(NamedTuple):
    """A possible forecast p at the point z, with its probability and its weight in later sums."""

    z: Vector
    p: Vector
    probability: fmpq = ONE
    weight: fmpq = ONE


def compute_stake(K: KernelFunction, past: Iterable[PastTerm], z: Vector, b: Vector) -> Vector:
    """Sceptic's move: Sₙ(p) = Σ_{i<n} 𝐊(z, zᵢ)·rᵢ + 𝐊(z, z)·b(p)."""
    S: Vector = [K(z, z) * b_j for b_j in b]
    for z_i, r_i in past:
        k = K(z, z_i)
        S = [limit_size(S_j + k * r_j) for S_j, r_j in zip(S, r_i, strict=True)]
    return S


def compute_gain(space: LabelSpace, move: Sequence[Atom], stakes: Sequence[Vector]) -> Real:
    """The most that Sceptic can win: the maximum of 0 and, over y, the expected Sₙ(p)·r(p, y)."""
    gain: Real = ZERO
    for y in {y for atom in move for y in space.list_labels(atom.p)}:
        payoffs = [compute_dot(S, space.r(a.p, y)) for a, S in zip(move, stakes, strict=True)]
        gain = maximum(gain, compute_dot([atom.probability for atom in move], payoffs))
    return gain


def compute_binary_gain(S: Real, p: fmpq) -> Real:
    """`compute_gain` in the talk's game: the maximum of S·(y − p) over y in {0, 1}."""
    return maximum(S * (0 - p), S * (1 - p))


def find_safe_move(S: Callable[[fmpq], Real], tolerance: fmpq) -> fmpq:
    """Proposition 2: a forecast whose gain against the continuous `S` is at most `tolerance`."""
    for p in HALF, ONE, ZERO:
        if compute_binary_gain(S(p), p) <= tolerance:
            return p
    lo, hi = ZERO, ONE  # Neither endpoint is safe, so S(0) > 0 > S(1), and S has a root.
    for _ in range(ctx.prec):
        stake = S(p := (lo + hi) / 2)
        if compute_binary_gain(stake, p) <= tolerance:
            return p
        lo, hi = (p, hi) if stake > 0 else (lo, p)
    raise ArithmeticError(f"no gain is provably at most {tolerance} at {ctx.prec} bits")


def choose_forecast(K: KernelFunction, past: list[PastTerm], x: Vector, tolerance: fmpq) -> fmpq:
    """K29: the forecast of a binary label for the object `x` is a safe move against Sₙ."""
    return find_safe_move(lambda p: compute_stake(K, past, (p, *x), BINARY.b([p]))[0], tolerance)


def list_terms(space: LabelSpace, move: Sequence[Atom], y: fmpq) -> list[PastTerm]:
    """What a round adds to the past."""
    return [(z, [weight * r_j for r_j in space.r(p, y)]) for z, p, _, weight in move]


def compute_growth(
    K: KernelFunction, space: LabelSpace, move: Sequence[Atom], stakes: Sequence[Vector], y: fmpq
) -> Real:
    """Qₙ − Qₙ₋₁, for Qₙ = Σ_{i,j≤n} rᵢ·rⱼ·𝐊(zᵢ, zⱼ) = sup of ‖Σ rᵢ·f(zᵢ)‖² over ‖f‖ ≤ 1."""
    terms = list_terms(space, move, y)
    growth: Real = ZERO
    for atom, S, (z, r) in zip(move, stakes, terms, strict=True):
        growth += 2 * (compute_dot(r, S) - K(z, z) * compute_dot(r, space.b(atom.p)))
        growth += sum((compute_dot(r, r_i) * K(z, z_i) for z_i, r_i in terms), ZERO)
    return growth


def compute_bound(rate: Real, n: int, slack: Real) -> Real:
    """The Theorem for all f: Qₙ ≤ C²·n + 2·Σ gain, with C² = v·c_F² and c_F² = sup 𝐊(z, z).

    Proof: a forecast adds 2·r·Sₙ(p) + (‖r‖² − 2·b·r)·𝐊(z, z) to Q, which is at most 2·gain + C².
    By Jensen's inequality, a move whose weights are its probabilities adds at most their mean.
    """
    return rate * n + 2 * slack
