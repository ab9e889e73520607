"""The parameters that define a game against the kernel Sceptic."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, fields
from fractions import Fraction
from functools import cached_property
from typing import Any, Protocol

from k29.arithmetic.decimals import format_exact
from k29.arithmetic.derivatives import maximum
from k29.arithmetic.enclosure import Real, get_lower, get_upper
from k29.arithmetic.exact import ONE, Point, validate_integer
from k29.arithmetic.verdicts import get_working_precision, validate_bits
from k29.errors import InputError
from k29.fast_sums.factory import create_running_sum
from k29.games.label_spaces.base import LabelSpace
from k29.games.label_spaces.decisions import DecisionSpace
from k29.games.label_spaces.scalar import ScalarSpace
from k29.games.losses import Loss
from k29.games.real_losses import is_builtin_loss, select_loss
from k29.games.rounds import Round
from k29.games.stakes import StakeHistory, StakeRule
from k29.games.targets import BINARY, Target, create_target
from k29.kernels.base import Kernel
from k29.kernels.defining_sum import RunningSum
from k29.kernels.exposure import ExposureKernel
from k29.kernels.points import MAX_DIMENSION, get_coordinate_names
from k29.kernels.specs import as_kernel
from k29.kernels.stakes import Rule
from k29.spaces.space import Space
lazy from k29.games.stake_formula import StakeFormula

PYTHON_CODE = "(Python code)"
"""What a summary shows for a setting that has no text form."""


class UserSceptic(Protocol):
    """A user-defined Sₙ for binary labels, in place of the kernel's."""

    @property
    def formula(self) -> StakeFormula | None:
        """None if Sₙ is Python code."""

    def start_game(
        self, game: KernelGame, rounds: Sequence[Round[Any, Any]]
    ) -> Callable[[Point], StakeRule]:
        """Return x ↦ Sₙ for the round after `rounds`, which the caller extends."""


@dataclass(frozen=True)
class KernelGame:
    """A game of forecasts or, with a `loss`, of decisions. Build it with `create_kernel_game`."""

    kernel: Kernel
    """On (forecast, object), or on the object alone in a game of decisions."""
    dimension: int
    target: Target
    rule: Rule = Rule.K29
    loss: Loss | None = None
    bits: int = 64
    direct: bool = False
    """Whether to use the defining sums in place of the fast ones."""
    largest_diagonal: Real | None = field(default=None, kw_only=True)
    """The largest 𝐊(z, z) of a finished game, if it is known before the game is judged."""
    discount: Fraction = field(default=ONE, kw_only=True)
    """β in (0, 1]. The residual of round i has the weight β^(n−i) in round n."""
    sceptic: UserSceptic | None = field(default=None, kw_only=True)
    extra_precision: int = field(default=0, kw_only=True)
    """Bits that are added to the working precision."""

    def __getstate__(self) -> dict[str, object]:
        """A copy recomputes its cached properties."""
        return {field.name: getattr(self, field.name) for field in fields(self)}

    @cached_property
    def is_standard(self) -> bool:
        """Whether Sₙ is the one that `k29.specification` defines, and so has a proved bound."""
        return self.discount == 1 and self.sceptic is None

    @cached_property
    def label_space(self) -> LabelSpace[Any, Any]:
        """The space of the moves: the target's forecasts, or decisions that come with one."""
        return self.target.label_space if self.loss is None else DecisionSpace(self.target.space)

    @cached_property
    def precision(self) -> int:
        return get_working_precision(self.bits) + self.extra_precision

    @cached_property
    def names(self) -> tuple[str, ...]:
        """The names of the coordinates that `kernel` sees."""
        objects = get_coordinate_names(self.dimension, forecast=False)
        return (*self.label_space.coordinate_names, *objects)

    @cached_property
    def stake_kernel(self) -> Kernel:
        """The kernel in Sceptic's sums."""
        return self.kernel if self.loss is None else ExposureKernel(self.loss, self.kernel)

    @cached_property
    def space(self) -> Space:
        """The space of the functions f, or of the decision rules' exposures."""
        return Space(self.kernel, self.names)

    @cached_property
    def is_quadratic(self) -> bool:
        """Whether a round costs time in proportion to the number of rounds before it."""
        return self.create_sum(self.precision).quadratic

    @cached_property
    def has_known_c_squared(self) -> bool:
        """Whether c_F² is stated, or is enclosed tightly and bounds the whole domain."""
        if self.kernel.has_stated_constant:
            return True
        c_squared = self.enclose_c_squared(self.precision)
        lo, hi = get_lower(c_squared), get_upper(c_squared)
        if (hi - lo) * (1 << self.bits) > hi:
            return False
        return get_upper(self.kernel.c_squared(len(self.names), self.precision)) <= hi

    @property
    def residual_factor(self) -> Fraction:
        """The bound on Qₙ/(n·c_F²) that the rule guarantees in a game of forecasts."""
        space = self.label_space
        return space.variance_bound if self.rule is Rule.K29 else space.residual_bound

    def enclose_c_squared(self, precision: int) -> Real:
        """c_F², kept for each precision: every round near the bound asks for it."""
        if precision not in self._c_squared:
            value = self.space.enclose_c_squared(precision)
            largest = self.largest_diagonal
            self._c_squared[precision] = value if largest is None else maximum(value, largest)
        return self._c_squared[precision]

    @cached_property
    def _c_squared(self) -> dict[int, Real]:
        return {}

    def compute_rate(self, c_squared: Real) -> Real:
        """C², the bound on Qₙ/n that the proof gives. It increases with c_F²."""
        if self.loss is None:
            return c_squared * self.residual_factor
        return self.loss.ceiling(c_squared)

    def create_sum(self, precision: int) -> RunningSum:
        """An empty running sum of `stake_kernel`."""
        size = len(self.names) + (self.loss is not None)
        if self.direct:
            return self.stake_kernel.create_plain_sum(size, precision)
        return create_running_sum(self.stake_kernel, size, precision)

    def create_history(self) -> StakeHistory[Any, Any]:
        return StakeHistory(self)

    def get_settings(self, *, for_trace: bool) -> dict[str, Any]:
        """The keys of a trace's header. With `for_trace`, Python code is an `InputError`."""
        try:
            spec = self.kernel.spec(self.names)
        except InputError:
            if for_trace:
                raise
            spec = PYTHON_CODE
        settings: dict[str, Any] = self.target.get_settings() | {
            "kernel": spec,
            "dimension": self.dimension,
        }
        if self.loss is None:
            settings["rule"] = str(self.rule)
        elif is_builtin_loss(self.loss):
            settings["loss"] = self.loss.name
        elif for_trace:
            raise InputError("a trace can hold only the losses absolute, square, log and pinball")
        else:
            settings["loss"] = f"{self.loss.name} {PYTHON_CODE}"
        settings["bits"] = self.bits
        if self.discount != 1:
            settings["discount"] = format_exact(self.discount)
        if self.sceptic is not None:
            del settings["rule"]
            formula = self.sceptic.formula
            settings["sceptic"] = encode_as_text(formula and formula.text, "Sceptic", for_trace)
        return settings


def encode_as_text(value: object, name: str, for_trace: bool) -> str:
    """Return text unchanged. Anything else is Python code, an `InputError` with `for_trace`."""
    if not isinstance(value, str) and for_trace:
        raise InputError(f"{name} is Python code, which a trace cannot hold; give it as text")
    return value if isinstance(value, str) else PYTHON_CODE


def create_kernel_game(
    kernel: Kernel | str | None,
    dimension: int,
    *,
    target: Target | str = BINARY,
    rule: Rule | str = Rule.K29,
    loss: Loss | str | None = None,
    bits: int = 64,
    direct: bool = False,
    column_names: Sequence[str] = (),
) -> KernelGame:
    """Validate the parameters, and parse those that are text. A spec may use `column_names`."""
    dimension = validate_integer(dimension, "the number of objects", 0, MAX_DIMENSION)
    if loss is not None and not dimension:
        raise InputError("decisions need at least one object column")
    if loss is not None and Rule(rule) is Rule.ORIGINAL:
        raise InputError("a Predictor has no original rule; use the rule k29")
    target = create_target(target)
    game = KernelGame(
        _create_kernel(kernel, dimension, target if loss is None else None, column_names),
        dimension,
        target,
        Rule(rule),
        None if loss is None else select_loss(loss, target),
        validate_bits(bits),
        direct,
    )
    game.enclose_c_squared(game.precision)  # Rejects a kernel that does not fit the dimension.
    return game


def _create_kernel(
    kernel: Kernel | str | None, dimension: int, target: Target | None, column_names: Sequence[str]
) -> Kernel:
    """The kernel on forecasts of `target` and objects, or on objects alone if it is None."""
    if target is None:
        kernel = "sobolev" if kernel is None else kernel
        return as_kernel(kernel, dimension, forecast=False, column_names=column_names)
    space = target.space
    if kernel is None:
        kernel = space.get_default_kernel(get_coordinate_names(dimension, forecast=False), ())
    if not isinstance(space, ScalarSpace):
        return as_kernel(
            kernel, dimension, class_count=space.residual_size, column_names=column_names
        )
    admits_jumps = target.randomized or not space.has_continuous_residual
    kernel = as_kernel(kernel, dimension, randomized=admits_jumps, column_names=column_names)
    if kernel.is_discontinuous_along(0) and not space.has_continuous_residual:
        raise InputError(
            f"the target {target.name} needs a kernel that is continuous in p, even if it is "
            "randomized: a label at the jump pays Sceptic against every distribution of forecasts"
        )
    return kernel
