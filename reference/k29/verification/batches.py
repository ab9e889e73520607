"""How a long game is divided: into blocks, and each block into the rounds that arrays decide."""

from collections.abc import Iterable, Iterator, Mapping

import numpy as np

from k29.arithmetic.verdicts import VIOLATED
from k29.claims.checks import BlockComparison
from k29.errors import InputError
from k29.games.rounds import Round
from k29.games.state import GameState
from k29.verification.tracking import CheckTracker

type BlockComparisons = Mapping[CheckTracker, BlockComparison]

FIRST_BLOCK_SIZE, BLOCK_SIZE = 4096, 65_536
"""Progress is known only between blocks, so the first is small. Each block costs a pass over the
game so far, so the others are large, unless every round costs such a pass anyway."""


def iterate_batches[F, Y](
    state: GameState[F, Y], rounds: Iterable[Round[F, Y]], *, is_quadratic: bool
) -> Iterator[list[Round[F, Y]]]:
    """Yield lists of validated rounds. An `InputError` is raised after the rounds before it."""
    batch: list[Round[F, Y]] = []
    size = FIRST_BLOCK_SIZE
    try:
        for n, round in enumerate(rounds, state.round_count + 1):
            state.validate_round(round, n)
            batch.append(round)
            if len(batch) == size:
                yield batch
                batch, size = [], FIRST_BLOCK_SIZE if is_quadratic else BLOCK_SIZE
    except InputError:
        if batch:
            yield batch
        raise
    if batch:
        yield batch


def iterate_segments(comparisons: BlockComparisons, length: int) -> Iterator[tuple[slice, bool]]:
    """Yield the block's rows in order: runs that are decided, and single rows that are not.

    A row is decided if each check holds in it, or fails in it after an earlier violation. So a
    first violation, which needs a witness, is never decided here. The caller must record each
    segment in the trackers before it requests the next.
    """
    start, violated = 0, None
    while True:
        if violated != (latest := [tracker.verdict is VIOLATED for tracker in comparisons]):
            violated, is_decided = latest, np.ones(length, dtype=np.bool_)
            for tracker, (holds, fails, *_) in comparisons.items():
                is_decided &= holds | fails if tracker.verdict is VIOLATED else holds
            open_rows = iter([*(start + np.flatnonzero(~is_decided[start:])).tolist(), length])
        index = next(open_rows)
        if start < index:
            yield slice(start, index), True
        if index == length:
            return
        start = index + 1
        yield slice(index, start), False
