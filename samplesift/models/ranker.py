"""Ranking any number of samples with any matcher, a block at a time."""

from collections.abc import Callable

import numpy as np

from samplesift.data.samples import Features
from samplesift.kernels import threads
from samplesift.models.ranking import Ranking
from samplesift.progress import track

_BLOCK = 2048  # a block's bytes stay in the second-level cache while every template passes by
_WORTH_A_BAR = 100


def rank_rows(
    rank: Callable[[Features, int, np.ndarray | None], Ranking],
    features: Features,
    rows: np.ndarray | None = None,
    top: int = 2,
    in_training: bool = False,
) -> Ranking:
    """Rank the given rows, or all. `in_training` says that they are rows of the training file."""
    chosen = np.arange(len(features.fine)) if rows is None else rows

    def rank_block(span: slice) -> Ranking:
        block = features.take(span if rows is None else rows[span])
        return rank(block, top, chosen[span] if in_training else None)

    count = -(-len(chosen) // _BLOCK)
    count += count % 2 * (len(chosen) > 256)  # equal shares for two threads
    spans = threads.blocks(len(chosen), -(-len(chosen) // count))
    ranked = threads.imap(rank_block, spans)
    parts = track(ranked, "Recognising", len(spans)) if len(spans) > _WORTH_A_BAR else ranked
    return Ranking(*map(np.concatenate, zip(*parts, strict=True)))
