"""The talk by its definitions, with plain sums, on Arb. It imports nothing else from k29.

The definitions are in six modules, which depend on no parser and no tolerance. In reading order:

1. `algorithm`: K29, its safe move and its bound.
2. `kernels`: each kernel's formula.
3. `games`: the other targets, randomized moves, and a gambler's capital.
4. `losses`: the losses, and Proposition 1's kernel, constant and certificate.
5. `experts`: expert advice.
6. `arithmetic`: the operations on rationals and balls that the others use.

The rest applies them. `parsing` reads kernel specs and traces. `checking` compares the two sides
of each claim in every round, with an audit's tolerances. `stakes` serves the cross-check.
"""

from k29.specification.arithmetic import SpecificationError
from k29.specification.parsing.kernels import parse_kernel
from k29.specification.parsing.rules import parse_rules
from k29.specification.stakes import PlainRound, enclose_stakes
lazy from k29.specification.checking.traces import check_trace
lazy from k29.specification.parsing.traces import parse_trace

__all__ = [
    "PlainRound",
    "SpecificationError",
    "check_trace",
    "enclose_stakes",
    "parse_kernel",
    "parse_rules",
    "parse_trace",
]
