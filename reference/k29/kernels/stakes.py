"""The formula of K29's Sceptic function Sₙ, and its two variants."""

from enum import StrEnum
from typing import NoReturn

from k29.arithmetic.enclosure import Real
from k29.arithmetic.exact import HALF, quote_value
from k29.errors import InputError


class Rule(StrEnum):
    """The talk's K29, first published as K29*, and the original, which lacks the diagonal term."""

    K29 = "k29"
    ORIGINAL = "original"

    @classmethod
    def _missing_(cls, value: object) -> NoReturn:
        raise InputError(f"{quote_value(value)} is not a rule; the rules are k29 and original")


def compute_k29_stake(total: Real, diagonal: Real, p: Real) -> Real:
    """Sₙ(p) = Σ_{i<n} 𝐊(z, zᵢ)·rᵢ + ½·𝐊(z, z)·(1 − 2p), where z = (p, xₙ)."""
    return total + diagonal * (HALF - p)
