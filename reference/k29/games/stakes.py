"""The kernel Sceptic in any label space: his history, and his move in one round."""

from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from typing import Any, NamedTuple, cast

from k29.arithmetic.double_word.conversion import UnboundedError
from k29.arithmetic.enclosure import PRECISION, Enclosure, Real
from k29.arithmetic.exact import ONE, ZERO, Point, exact, is_in_unit_interval, quote_value
from k29.arithmetic.fixed import to_fixed
from k29.arithmetic.functions import RealFunction
from k29.arithmetic.packed import PackedList
from k29.errors import IllegalMove, InputError
from k29.games.label_spaces.base import LabelSpace, Vector
from k29.games.label_spaces.scalar import ScalarSpace
from k29.games.rounds import Round
from k29.kernels.defining_sum import KernelTerms, RunningSum, Section, compute_plain_terms
from k29.kernels.stakes import Rule
lazy from k29.games.kernel_game import KernelGame

type StakeRule = Callable[[Real, KernelTerms, int], Real]
"""A user-defined Sₙ, from the forecast, the kernel's total and diagonal there, and a precision."""

_NO_OFFSET = ZERO, ZERO
_MAX_DISCOUNT_SCALE, _MAX_DISCOUNT_SPAN = 1 << 12, 256
"""Scaling a running sum up widens its enclosures, so it may use only 12 of the guard bits."""


class StakeValue(NamedTuple):
    """Sₙ at one point z, with the two terms that it is made of."""

    stake: Vector
    total: Vector
    """Σ_{i<n} 𝐊(z, zᵢ)·rᵢ."""
    diagonal: Real
    """𝐊(z, z)."""


class StakeFunction[F](RealFunction):
    """Sₙ for the object x. It reads a history, and has no method that changes one.

    Where a move is one number, it is also a function of that number. It uses the defining sum over
    an interval, or once the running sums hold a later round.
    """

    def __init__(
        self, history: StakeHistory[F, Any], x: Point, user_rule: StakeRule | None = None
    ) -> None:
        self.space, self.rule, self.x = history.space, history.rule, x
        self.round_number = history.round_count + 1
        self._history, self._scale, self._user_rule = history, history.scale, user_rule
        self._past, self._past_count = history.past, len(history.past)

    def __call__(self, t: object, precision: int = PRECISION) -> Real:
        if not isinstance(t, Enclosure) and not is_in_unit_interval(t := exact(t)):
            raise InputError(f"S is a function on [0, 1], and {quote_value(t)} is outside it")
        return self.evaluate(cast(F, t), precision).stake[0]

    def evaluate(self, move: F, precision: int) -> StakeValue:
        first, *rest = self.space.get_coordinates(move)
        totals, diagonal = self._compute_terms(first, (*rest, *self.x), precision)
        if self._user_rule is not None:
            stake = [self._user_rule(first, (totals[0], diagonal), precision)]
        elif self.rule is Rule.ORIGINAL:
            stake = totals
        else:
            offsets = self.space.get_offset(move)
            stake = [total + diagonal * b for total, b in zip(totals, offsets, strict=True)]
        return StakeValue(stake, totals, diagonal)

    def compute_total(self, t: Fraction, precision: int) -> Real:
        """Σ_{i<n} 𝐊((t, x), zᵢ)·rᵢ, for label spaces with scalar forecasts and residuals."""
        return self._compute_terms(t, self.x, precision)[0][0]

    def find_safe_move(self, bits: int, precision: int) -> Fraction | None:
        """A forecast with a proved gain of at most 2^−bits, from the running sum's own search.

        None is no failure: the caller then searches with `create_estimator`.
        """
        if self._user_rule is not None or self._scale is not None:
            return None
        try:
            sections = self._get_sections(self.x, precision)
        except UnboundedError:
            return None
        if sections is None or (search := sections[0].find_safe_move) is None:
            return None
        return search(*self._get_offset_line(), bits)

    def create_estimator(self, grid: int, precision: int) -> Callable[[int], int]:
        if grid > precision or (estimate_terms := self.get_term_estimator(precision)) is None:
            return super().create_estimator(grid, precision)
        intercept, slope = self._get_offset_line()
        fixed_intercept, integer_slope = to_fixed(intercept, grid), int(slope)
        shift = precision - grid

        def estimate_stake(k: int) -> int:
            total, diagonal = estimate_terms(k << shift)
            return total + (diagonal * (fixed_intercept + integer_slope * k) >> grid)

        return estimate_stake

    def get_term_estimator(self, precision: int) -> Callable[[int], tuple[int, int]] | None:
        """The uncertified total and diagonal in fixed point, if they exist and determine Sₙ."""
        if self._user_rule is not None or not (sections := self._get_sections(self.x, precision)):
            return None
        if (estimate := sections[0].estimate) is None or self._scale is None:
            return estimate
        numerator, denominator = self._scale.as_integer_ratio()

        def estimate_scaled(t: int) -> tuple[int, int]:
            total, diagonal = estimate(t)
            return total * numerator // denominator, diagonal

        return estimate_scaled

    def _get_offset_line(self) -> tuple[Fraction, Fraction]:
        """The intercept and slope of the factor of 𝐊(z, z) in Sₙ(p)."""
        space = cast("ScalarSpace[Any]", self.space)
        return (space.offset_intercept, space.offset_slope) if self.rule is Rule.K29 else _NO_OFFSET

    def _compute_terms(self, t: Real, x: Point, precision: int) -> tuple[list[Real], Real]:
        """The total of each component of the residual, and the diagonal, at z = (t, x)."""
        try:
            if isinstance(t, Enclosure) or (sections := self._get_sections(x, precision)) is None:
                terms = self._compute_plain_terms((t, *x), precision)
            else:
                terms = [section.terms(t) for section in sections]
        except UnboundedError:  # At a higher precision the sum is not in double words.
            return self._compute_terms(t, x, 2 * precision)
        scale = self._scale
        return [total if scale is None else total * scale for total, _ in terms], terms[0][1]

    def _compute_plain_terms(self, z: Sequence[Real], precision: int) -> list[KernelTerms]:
        kernel, past = self._history.game.stake_kernel, self._past[: self._get_past_count()]
        return [
            compute_plain_terms(kernel.value, [(point, r[j]) for point, r in past], z, precision)
            for j in range(self.space.residual_size)
        ]

    def _get_sections(self, x: Point, precision: int) -> Sequence[Section] | None:
        if self._past is not self._history.past:
            return None
        return self._history.get_sections(x, self._get_past_count(), precision)

    def _get_past_count(self) -> int:
        return self._past_count


class DeferredStakeFunction[F](StakeFunction[F]):
    """Sₙ for a round of `rounds`. The history catches up with them only if Sₙ is evaluated."""

    def __init__(
        self, history: StakeHistory[F, Any], rounds: Sequence[Round[F, Any]], round_number: int
    ) -> None:
        super().__init__(history, rounds[round_number - 1].x)
        self.round_number, self._rounds = round_number, rounds

    def _get_past_count(self) -> int:
        history = self._history.extend_to(self._rounds, self.round_number - 1)
        assert history.round_count == self.round_number - 1, "a later round has begun"
        return history.get_stake_function(self.x)._past_count


class StakeHistory[F, Y]:
    """The rounds so far, as one running sum for each component of the residual.

    Each precision that is requested has its own sums, which are updated on demand.

    With a discount β, the residual of round i has the weight β^(n−i) in round n. A running sum's
    weights cannot be changed, so it holds the weights β^(m−i) of a later round m, the horizon, and
    its totals are multiplied by `scale` = β^(n−m). After round m it is rebuilt for a later horizon.
    """

    def __init__(self, game: KernelGame) -> None:
        self.game, self.rule = game, game.rule
        self.space: LabelSpace[F, Y] = game.label_space
        self.past = PackedList[tuple[Point, tuple[Fraction, ...]]]()
        """The points z and weighted residuals r, up to the round of the latest function."""
        self.scale: Fraction | None = None
        self.round_count = self._horizon = 0
        self._pending: list[Round[F, Y]] = []
        self._variant_rounds: list[Round[F, Y]] = []
        """The rounds in `past`. Only a discount or a user's Sceptic needs them."""
        self._create_user_rule: Callable[[Point], StakeRule] | None = None
        self._sums: dict[int, tuple[list[RunningSum], int]] = {}
        """By precision: the sums, and the number of points that they hold."""
        self._sections: dict[int, tuple[Point, list[Section]]] = {}
        """By precision: the latest line through the sums."""
        size = len(self.space.coordinate_names)
        self._central_forecast = (Fraction(1, max(size, 2)),) * size

    def __getstate__(self) -> dict[str, object]:
        """The sums and a user's Sceptic are functions of the rounds, so a copy rebuilds them."""
        return self.__dict__ | {"_create_user_rule": None, "_sums": {}, "_sections": {}}

    def get_stake_function(self, x: Point) -> StakeFunction[F]:
        """Sₙ for the coming round. An x outside the kernel's domain is an `IllegalMove`."""
        game = self.game
        self._validate_object(x)
        if not game.is_standard:
            self._variant_rounds += self._pending
        if game.discount == 1:
            for round in self._pending:
                self._add_terms(round, ONE)
        else:
            self._add_discounted_terms(game.discount)
        self._pending.clear()
        if game.sceptic is None:
            return StakeFunction(self, x)
        if self._create_user_rule is None:
            self._create_user_rule = game.sceptic.start_game(game, self._variant_rounds)
        return StakeFunction(self, x, self._create_user_rule(x))

    def add_round(self, round: Round[F, Y]) -> None:
        self._pending.append(round)
        self.round_count += 1

    def extend_to(self, rounds: Sequence[Round[F, Y]], round_count: int) -> StakeHistory[F, Y]:
        """Add those of the first `round_count` rounds that are still missing, and return self."""
        for round in rounds[self.round_count : round_count]:
            self.add_round(round)
        return self

    def get_sections(self, x: Point, past_count: int, precision: int) -> Sequence[Section] | None:
        """The sums of the first `past_count` points along (t, x), or None if they hold more."""
        if precision not in self._sums:
            size = self.space.residual_size
            self._sums[precision] = [self.game.create_sum(precision) for _ in range(size)], 0
        sums, count = self._sums[precision]
        if count > past_count:
            return None
        if count < past_count:
            # If an addition raises, the sums are dropped, and the next call rebuilds them.
            del self._sums[precision]
            self._sections.pop(precision, None)
            for z, residual in map(self.past.__getitem__, range(count, past_count)):
                for running_sum, r in zip(sums, residual, strict=True):
                    running_sum.add(z, r)
            self._sums[precision] = sums, past_count
        if (line := self._sections.get(precision)) is None or line[0] != x:
            line = self._sections[precision] = (
                x,
                [running_sum.section(x) for running_sum in sums],
            )
        return line[1]

    def _validate_object(self, x: Point) -> None:
        game = self.game
        try:
            if len(x) != game.dimension:
                raise InputError(f"the object has {len(x)} coordinates, not {game.dimension}")
            game.kernel.check(self._central_forecast + x)
        except InputError as error:
            raise IllegalMove("Reality", self.round_count + 1, str(error)) from None

    def _add_terms(self, round: Round[F, Y], weight: Fraction) -> None:
        for z, residual in iterate_terms(self.space, round):
            self.past.append(
                (z, tuple(residual if weight is ONE else (r * weight for r in residual)))
            )

    def _add_discounted_terms(self, discount: Fraction) -> None:
        n, rounds = self.round_count + 1, self._pending
        if n > self._horizon:
            self.past, rounds = PackedList(), self._variant_rounds
            self._sums, self._sections = {}, {}
            self._horizon = n + _choose_discount_span(discount)
        for i, round in enumerate(rounds, n - len(rounds)):
            self._add_terms(round, discount ** (self._horizon - i))
        self.scale = discount ** (n - self._horizon)


def _choose_discount_span(discount: Fraction) -> int:
    """The number of rounds from a rebuilding of the sums to their horizon."""
    span = 1
    while span < _MAX_DISCOUNT_SPAN and discount ** (2 * span) * _MAX_DISCOUNT_SCALE >= 1:
        span *= 2
    return span


def iterate_terms[F, Y](
    space: LabelSpace[F, Y], round: Round[F, Y]
) -> Iterator[tuple[Point, Sequence[Fraction]]]:
    """The points z and weighted residuals r that one round adds to the history."""
    for move, _, weight in space.get_atoms(round.move):
        if weight:
            residual = space.get_residual(move, round.y)
            z = (*space.get_coordinates(move), *round.x)
            yield z, residual if weight is ONE else [r * weight for r in residual]
