"""A user-defined loss. Its path, exposure and constant are checked, and not trusted."""

from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction
from functools import lru_cache, partial
from itertools import pairwise
from typing import Any

from k29.arithmetic.decimals import brief
from k29.arithmetic.derivatives import maximum, minimum
from k29.arithmetic.elementary import sqrt
from k29.arithmetic.enclosure import PRECISION, Enclosure, Real, get_lower, get_upper, may_be_equal
from k29.arithmetic.exact import ONE, ZERO, Number, quote_value
from k29.arithmetic.fixed import to_fixed
from k29.arithmetic.functions import RealFunction
from k29.arithmetic.ranges import find_upper_bound
from k29.errors import Indeterminate, InputError
from k29.expressions.formula import Formula
from k29.expressions.functions import as_real_function
from k29.expressions.sympy_backend import SympyExpression, is_sympy
from k29.games.losses import Loss, compute_expected_loss
from k29.games.moves import as_probability
from k29.kernels.base import Kernel
from k29.kernels.specs import as_kernel
from k29.workbench.minimum_loss import TOLERANCE, MinimumLossSolver

type FunctionLike = str | Formula | SympyExpression | Callable[..., object]
type Segment = Callable[[Real, int], tuple[Real, Real]]
"""A part of a path: t in [0, 1] and a precision ↦ (p, γ)."""

_EXCESS_FACTOR = 1 + Fraction(1, 1 << 16)
"""The squared constant is multiplied by this, to allow for the rounds' total excess."""
_SAMPLES_PER_SEGMENT = 8


class OwnLoss(Loss):
    """A user-defined loss λ(y, γ), which must be bounded on [0, 1].

    Parameters
    ----------
    loss
        A formula in `y` and `gamma`, or a Python function of the two.
    path
        An optimal γ for each p: a formula or function of p, or a list of corners (p, γ) from p = 0
        to p = 1. Between two corners with the same p, only γ changes.
    exposure
        A formula or function of γ. It is only compared with λ(1, γ) − λ(0, γ), which is what the
        verifier uses.
    name
        The name in summaries.

    Examples
    --------
    >>> import k29
    >>> loss = k29.OwnLoss("(1 + 2*y)*(y - gamma)^2", path="3*p/(1 + 2*p)")
    >>> print(k29.decide([1, 0], [0, 1], loss=loss).verdict)
    holds
    """

    def __init__(
        self,
        loss: FunctionLike,
        path: FunctionLike | Iterable[Iterable[Number]],
        exposure: FunctionLike | None = None,
        *,
        name: str = "own",
    ) -> None:
        self._arguments = loss, path, exposure
        self.name, self._segments = str(name), _parse_path(path)
        self._losses = [_bind_label(loss, y) for y in (0, 1)]
        self._ceilings: dict[Fraction, Fraction] = {}
        try:
            self._minimum_loss = MinimumLossSolver(*self._losses)
            self._get_excess = lru_cache(maxsize=1 << 12)(self._bound_excess)
            self._validate_path()
            if exposure is not None:
                self._validate_exposure(as_real_function(exposure))
        except Indeterminate as error:
            raise InputError(
                "the loss must be bounded on [0, 1] and free of branches (use k29.maximum or abs), "
                f"and its path defined there, but {error}"
            ) from None

    def __call__(self, y: int, gamma: Fraction, precision: int = PRECISION) -> Real:
        return self._losses[y](gamma, precision)

    def exposure(self, gamma: Real, precision: int = PRECISION) -> Real:
        return self._losses[1](gamma, precision) - self._losses[0](gamma, precision)

    def path(self, t: int, scale: int) -> tuple[int, int]:
        position = Fraction(t * len(self._segments), 1 << scale)
        j = min(int(position), len(self._segments) - 1)
        p, gamma = self._segments[j](position - j, scale + 16)
        return max(to_fixed(get_lower(gamma), scale), 0), to_fixed(get_lower(p), scale)

    def excess(self, gamma: Fraction, p: Fraction, precision: int = PRECISION) -> Fraction:
        """A certified upper bound. It is never 0, since `ceiling` speaks only of the path."""
        return self._get_excess(gamma, p)

    def ceiling(self, c_squared: Real) -> Real:
        """A bound on p(1 − p)·(e(γ)² + c²) along the whole path, by branch and bound.

        It is one exact number unless the enclosure of c² is wide.
        """
        lo, hi = get_lower(c_squared), get_upper(c_squared)
        if (hi - lo) * (1 << 32) <= hi:
            return self._find_ceiling(hi)
        lower, upper = sorted(map(self._find_ceiling, (lo, hi)))
        return Enclosure.between(lower, upper)

    def _find_ceiling(self, c_squared: Fraction) -> Fraction:
        if c_squared not in self._ceilings:
            try:
                parts = [
                    partial(self._compute_variance, segment, c_squared)
                    for segment in self._segments
                ]
                bound = max(find_upper_bound(part, ((ZERO, ONE),)) for part in parts)
            except Indeterminate:
                raise InputError(
                    "the constant cannot be bounded along the path; write the path without "
                    "branches, using k29.minimum and k29.maximum, or give its corners"
                ) from None
            self._ceilings[c_squared] = bound * _EXCESS_FACTOR
        return self._ceilings[c_squared]

    def constant(self, kernel: Kernel | str = "sobolev", dimension: int = 1) -> Fraction:
        """Compute the C for which regret ≤ C·(‖e∘D‖ + 1)·√n is checked.

        Parameters
        ----------
        kernel
            The kernel on objects.
        dimension
            K, the number of coordinates of an object.

        Returns
        -------
        Fraction
            C, rounded up to six decimal places.

        Examples
        --------
        >>> float(OwnLoss("(1 + 2*y)*(y - gamma)^2", "3*p/(1 + 2*p)").constant("gaussian:0.2"))
        0.5727
        """
        c_squared = as_kernel(kernel, dimension, forecast=False).c_squared(dimension)
        return Fraction(-(-get_upper(sqrt(self.ceiling(c_squared))) * 10**6 // 1), 10**6)

    def __reduce__(self) -> tuple[Callable[..., OwnLoss], tuple[object, ...]]:
        return partial(type(self), name=self.name), self._arguments

    def __repr__(self) -> str:
        return f"OwnLoss(name={self.name!r})"

    def _compute_variance(
        self, segment: Segment, c_squared: Fraction, t: tuple[Real, ...], bits: int
    ) -> Real:
        p, gamma = segment(t[0], bits)
        return p * (1 - p) * (self.exposure(gamma, bits) ** 2 + c_squared)

    def _compute_expected_loss(self, gamma: Fraction, p: Fraction) -> Real:
        return compute_expected_loss(self(0, gamma), self(1, gamma), p)

    def _bound_excess(self, gamma: Fraction, p: Fraction) -> Fraction:
        upper = get_upper(self._compute_expected_loss(gamma, p))
        lower, _ = self._minimum_loss.find_lower_bound(p, upper)
        return max(upper - lower, Fraction(1, 1 << PRECISION))

    def _validate_path(self) -> None:
        """Reject a path that is not optimal at a sample point. Other faults count as excess."""
        for k in range(_SAMPLES_PER_SEGMENT * len(self._segments) + 1):
            t = (k << 64) // (_SAMPLES_PER_SEGMENT * len(self._segments))
            gamma, p = (Fraction(part, 1 << 64) for part in self.path(t, 64))
            path_loss = self._compute_expected_loss(gamma, p)
            better_gamma = self._minimum_loss.find_lower_bound(p, get_upper(path_loss))[1]
            if (
                better_gamma is not None
                and get_lower(path_loss - self._compute_expected_loss(better_gamma, p)) > TOLERANCE
            ):
                raise InputError(
                    f"the path is not optimal: at p = {brief(p)} it gives γ = {brief(gamma)}, "
                    f"but γ = {brief(better_gamma)} has a smaller expected loss"
                )

    def _validate_exposure(self, stated: RealFunction) -> None:
        for gamma in (Fraction(k, 31) for k in range(32)):
            if not may_be_equal(actual := stated(gamma), expected := self.exposure(gamma)):
                raise InputError(
                    f"the exposure at γ = {gamma} is stated as {brief(actual, 18)}, "
                    f"but λ(1, γ) − λ(0, γ) is {brief(expected, 18)}"
                )


def _bind_label(loss: FunctionLike, y: int) -> RealFunction:
    if isinstance(loss, str | Formula) or is_sympy(loss):
        formula = loss if isinstance(loss, Formula) else Formula(loss)
        formula.require_variables(["y", "gamma"])
        return as_real_function(formula, {"y": Fraction(y)})
    if not callable(loss):
        raise InputError(
            f"{quote_value(loss)} is not a formula in y and gamma, or a function of them"
        )
    return as_real_function(lambda gamma: loss(y, gamma))


def _parse_path(path: Any) -> list[Segment]:
    path = path.tolist() if hasattr(path, "tolist") else path
    if isinstance(path, str) or not isinstance(path, Sequence):
        decision = as_real_function(path)
        return [lambda p, bits: (p, minimum(maximum(decision(p, bits), ZERO), ONE))]
    if not all(isinstance(corner, Sequence) and len(corner) == 2 for corner in path):
        raise InputError("each corner of a path is a pair (p, gamma)")
    corners = [(as_probability(p), as_probability(gamma)) for p, gamma in path]
    if not corners or corners[0][0] != 0 or corners[-1][0] != 1:
        raise InputError("a path's corners (p, gamma) must lead from p = 0 to p = 1")
    return [partial(_interpolate_corners, start, end) for start, end in pairwise(corners)]


def _interpolate_corners(
    start: Sequence[Fraction], end: Sequence[Fraction], t: Real, precision: int
) -> tuple[Real, Real]:
    return t * (end[0] - start[0]) + start[0], t * (end[1] - start[1]) + start[1]
