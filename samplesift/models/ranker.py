"""Ranking any number of samples with any model, a block at a time."""

from collections.abc import Callable
from typing import TypeVar

import numpy as np

from samplesift.data.samples import Features
from samplesift.kernels import threads
from samplesift.models.ranking import Ranking, empty_ranking
from samplesift.progress import track

_BLOCK = 2048  # a block's bytes stay in the second-level cache while every template passes by
_WORTH_A_BAR = 100


R = TypeVar("R")


def in_blocks(work: Callable[[np.ndarray], R], rows: np.ndarray) -> list[R]:
    """Call `work` on one block of `rows` after another, on threads."""
    count = -(-len(rows) // _BLOCK)
    count += count % 2 * (len(rows) > 256)  # equal shares for two threads
    spans = threads.blocks(len(rows), -(-len(rows) // count))
    done = threads.imap(lambda span: work(rows[span]), spans)
    return list(track(done, "Recognising", len(spans)) if len(spans) > _WORTH_A_BAR else done)


def rank_rows(
    rank: Callable[[Features, int, np.ndarray | None], Ranking],
    features: Features,
    rows: np.ndarray,
    top: int = 2,
    in_training: bool = False,
) -> Ranking:
    """Rank the given rows. `in_training` says that they are rows of the training features."""
    if not len(rows):
        return empty_ranking(0, top)

    def rank_block(block: np.ndarray) -> Ranking:
        consecutive = (np.diff(block) == 1).all()  # a slice copies nothing
        samples = features.take(slice(block[0], block[-1] + 1) if consecutive else block)
        return rank(samples, top, block if in_training else None)

    return Ranking(*map(np.concatenate, zip(*in_blocks(rank_block, rows), strict=True)))
