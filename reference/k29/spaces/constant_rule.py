"""The decision rule that ignores the object."""

from dataclasses import dataclass
from fractions import Fraction

from k29.arithmetic.enclosure import Enclosure, Real, get_sign, get_upper
from k29.arithmetic.exact import ZERO
from k29.errors import InputError
from k29.spaces.functions import Function, Json, LossLike, Values
from k29.spaces.grids import Grid
from k29.spaces.space import Space


class ConstantGrid(Grid):
    """D(x) = γ. Unlike other grids it has a norm under every loss, and beyond Sobolev spaces."""

    def __init__(self, gamma: Fraction) -> None:
        super().__init__({}, [gamma])
        self.gamma = gamma

    def compose_exposure(self, loss: LossLike) -> Function:
        if not loss.finite_at_ends and self.gamma in (0, 1):
            raise InputError(f"D = {self} has an infinite exposure, so it has no norm")
        return _ConstantExposure(loss, self.gamma)


@dataclass(frozen=True, repr=False)
class _ConstantExposure(Function):
    loss: LossLike
    gamma: Fraction
    variables = ()

    def at(self, values: Values, precision: int) -> Real:
        return self.loss.exposure(self.gamma, precision)

    def compute_norm_squared_in(self, space: Space, precision: int) -> Real:
        if get_sign(square := self.at({}, precision) ** 2) == 0:
            return ZERO
        if space.tensor is None and (one := space.kernel.one_norm_squared) is not None:
            return Enclosure.between(0, get_upper(square * one), precision)
        return square * Grid({}, [1]).compute_norm_squared_in(space, precision)

    def to_json(self) -> Json:
        return {"exposure_of": str(self.gamma)}

    def __str__(self) -> str:
        return f"e({self.gamma})"
