"""The instruction set of `machine`. An instruction is four integers: (opcode, target, a, b)."""

from enum import IntEnum, auto


class Opcode(IntEnum):
    # Registers a and b give register `target`, lane by lane.
    ADD = auto()
    MULTIPLY = auto()
    DIVIDE = auto()
    MAXIMUM = auto()
    EQUAL = auto()
    """1 if both balls are the same exact float, and 0 if not."""
    NEGATE = auto()
    SQRT = auto()
    SQRT_OF_NONNEGATIVE = auto()
    """For an operand whose true value is not negative, though its ball may reach below 0."""
    EXP = auto()
    LOG = auto()
    COS = auto()
    SIN = auto()
    RELATIVE_ERROR = auto()
    """See `balls.get_relative_error`."""

    # Data movement.
    CONSTANT = auto()
    """Fill register `target` with constant a."""
    BROADCAST = auto()
    """Fill register `target` with scalar a."""
    LOAD = auto()
    """Copy column a to register `target`."""
    STORE = auto()
    """Copy register a to column `target`."""
    SUM = auto()
    """Write the sum of register a over all rows to scalar `target`. Register b accumulates."""

    # Reductions over coordinates. A step updates register `target` with column a and scalar b.
    DOT_PRODUCT = auto()
    """Σ a·b, from 0."""
    GAUSSIAN_EXPONENT = auto()
    """−Σ (a − b)², from `gaussian_exponent.OFFSET`. Only EXP may use the result."""
    FINISH_EXPONENT = auto()
    """Turn register `target` into a ball after the a steps of a Gaussian exponent."""

    # Headers of a segment, which consists of the next a instructions.
    ROW_SEGMENT = auto()
    """Run for each row of the columns."""
    SCALAR_SEGMENT = auto()
    """Run once, with the scalars in place of the columns."""


REDUCTIONS = Opcode.DOT_PRODUCT, Opcode.GAUSSIAN_EXPONENT
LANE_COUNT = 256
"""The rows that a register holds: a few dozen registers fit the first two cache levels."""
