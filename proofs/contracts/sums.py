"""The integer helpers of the fast sums.

CrossHair enumerates a shift's length, so a driver bounds it, and the statement says how.
"""

from k29.fast_sums import exponential, gaussian, orthants, packing
from proofs.contracts.checking import create_contract_row, satisfies_contract
from proofs.faults import Fault


def _drive_get_guard_bits(scale: int) -> bool:
    """
    pre: 0 <= scale <= 2**20
    post: _
    """
    return satisfies_contract(exponential.get_guard_bits, scale)


def _drive_pack(values: tuple[int, int, int]) -> bool:
    """
    pre: all(-4 <= value < 4 for value in values)
    post: _
    """
    return satisfies_contract(packing.pack_fields, values, 3)


ROWS = [
    create_contract_row(
        "fast sums",
        "guard bits make four times `get_exp_error` less than a unit, at scales up to 2^20",
        Fault(exponential.get_guard_bits, "min(_, 30)"),
        driver=_drive_get_guard_bits,
    ),
    create_contract_row(
        "fast sums",
        "the Gaussian's cutoff R has R²/2 > 0.7·precision",
        Fault(gaussian.get_cutoff, "_ - 1"),
        paths=10,
    ),
    create_contract_row(
        "fast sums",
        "a field is read as the signed number that is congruent to it",
        Fault(packing.to_signed, "half if _ == -half else _"),
    ),
    create_contract_row(
        "fast sums",
        "a pivot is the median key or strictly inside its cell, and halves the cell when it must",
        Fault(orthants.choose_pivot, "ordered[len(ordered) // 2]"),
    ),
    create_contract_row(
        "fast sums",
        "unpacking undoes packing, and adding vectors carries nothing between fields",
        Fault(packing.pack_fields, "_ >> 1"),
        driver=_drive_pack,
        paths=60,
    ),
]
