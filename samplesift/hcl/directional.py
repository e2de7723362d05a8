"""Directional element features (Ren 2007): how much contour runs each way in each grid cell."""

from itertools import pairwise

import numpy as np

from samplesift.data.samples import SIDE, Features
from samplesift.kernels.jit import kernel
from samplesift.kernels.simd import load, popcount, splat, store, total, view

COARSE = 4 * 5 * 5
FINE = 4 * (7 * 7 + 8 * 8)
BORDERS = np.array([0, 13, 26, 38, 51, 64])
"""Of the 5 x 5 cells. The largest holds 169 pixels, so every count fits in a byte."""

_COLUMNS = np.array([2**end - 2**start for start, end in pairwise(BORDERS.tolist())], np.uint64)


def directional_features(words: np.ndarray) -> Features:
    """Counts by orientation (horizontal, vertical, falling, rising), then cell row, then column.

    `fine` holds the 7 x 7 grid and then the 8 x 8 grid.
    """
    fine, coarse = np.empty((len(words), FINE), np.uint8), np.empty((len(words), COARSE), np.uint8)
    _count_all(words, fine, coarse)
    return Features(fine, coarse)


@kernel
def _count_all(words: np.ndarray, fine: np.ndarray, coarse: np.ndarray) -> None:
    framed = np.zeros(SIDE + 2, np.uint64)
    votes = np.empty((4, SIDE), np.uint64)
    for i in range(len(words)):
        store(framed, 1, load(words, (i, 0), SIDE))
        _vote(framed, votes)
        for way in range(4):
            for row in range(7):  # each store's eighth byte is overwritten by the next store
                cells = _cells_of_8(load(votes, (way, 8 * row + 4), 8) >> 4)
                store(fine, (i, 49 * way + 7 * row), cells)
        for way in range(4):
            for row in range(8):
                cells = _cells_of_8(load(votes, (way, 8 * row), 8))
                store(fine, (i, 196 + 64 * way + 8 * row), cells)
            _count_coarse(votes[way], coarse[i, 25 * way :])


@kernel(inline="always")
def _vote(framed: np.ndarray, votes: np.ndarray) -> None:
    """A contour pixel votes for each orientation in which it has a contour neighbour."""
    above, ink, beneath = load(framed, 0, SIDE), load(framed, 1, SIDE), load(framed, 2, SIDE)
    contour = ink ^ (ink & above & beneath & ink << 1 & ink >> 1)
    store(framed, 1, contour)
    above, beneath = load(framed, 0, SIDE), load(framed, 2, SIDE)
    store(votes, (0, 0), contour & (contour << 1 | contour >> 1))
    store(votes, (1, 0), contour & (above | beneath))
    store(votes, (2, 0), contour & (above << 1 | beneath >> 1))
    store(votes, (3, 0), contour & (above >> 1 | beneath << 1))


@kernel(inline="always")
def _cells_of_8(rows: np.ndarray) -> np.ndarray:
    """Count each byte's bits, then add the 8 rows as whole words: no byte can carry."""
    sums = total(view(popcount(view(rows, np.uint8)), np.uint64))
    return view(splat(sums, 1), np.uint8)


@kernel(inline="always")
def _count_coarse(votes: np.ndarray, counts: np.ndarray) -> None:
    """Replace each row by its 5 counts, a byte each, and add the rows of a band as whole words."""
    for y in range(0, SIDE, 8):
        rows, packed = load(votes, y, 8), splat(np.uint64(0), 8)
        for column in range(5):
            packed |= popcount(rows & _COLUMNS[column]) << 8 * column
        store(votes, y, packed)
    for band in range(5):
        sums = np.uint64(0)
        for y in range(BORDERS[band], BORDERS[band + 1]):
            sums += votes[y]
        for column in range(5):
            counts[5 * band + column] = sums >> np.uint64(8 * column)
