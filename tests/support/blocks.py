"""Verification in blocks, for games that are too short to get it."""

from contextlib import contextmanager

import pytest

from k29.fast_sums.factory import is_bulk_sum_faster
from k29.games import kernel_state
from k29.verification import batches

BLOCK_SIZE = 16


def set_block_size(patch, size):
    patch.setattr(batches, "FIRST_BLOCK_SIZE", size)
    patch.setattr(batches, "BLOCK_SIZE", size)


@contextmanager
def force_blocks():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(
            kernel_state,
            "is_bulk_sum_faster",
            lambda kernel, dimension, _: is_bulk_sum_faster(kernel, dimension, 10**9),
        )
        set_block_size(patch, BLOCK_SIZE)
        yield patch
