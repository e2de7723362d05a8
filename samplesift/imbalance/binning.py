"""Features as small integers, so that a tree counts rows where it would otherwise sort them."""

from typing import NamedTuple

import numpy as np

from samplesift.kernels.jit import kernel
from samplesift.kernels.threads import blocks

MAX_BINS = 1024
"""A feature with no more distinct values than this loses nothing by binning."""


class Bins(NamedTuple):
    """The bins of all features, end to end."""

    starts: np.ndarray
    """Feature f owns the bins from `starts[f]` up to `starts[f + 1]`."""
    low: np.ndarray
    """The least value seen in each bin."""
    high: np.ndarray
    """The greatest value seen in each bin."""

    @property
    def borders(self) -> np.ndarray:
        """The values halfway between each bin and the next."""
        below, above = self.high[:-1], self.low[1:]
        halfway = below / 2 + above / 2  # may round up to `above`, if no float lies between
        return np.where(halfway < above, halfway, below)

    def encode(self, x: np.ndarray) -> np.ndarray:
        """The number, within its feature, of the bin nearest to each value."""
        return encode(x, self.starts, self.borders)


def encode(x: np.ndarray, starts: np.ndarray, borders: np.ndarray) -> np.ndarray:
    """How many of its feature's `borders` each value exceeds."""
    codes = np.empty(x.shape, np.uint16)
    _encode(x, starts, borders, codes)
    return codes


def find_bins(x: np.ndarray, max_bins: int = MAX_BINS) -> Bins:
    """One bin for each distinct value, or bins of about equal counts where there are too many."""
    rows, features = x.shape
    starts = np.zeros(features + 1, np.int64)
    low, high = np.empty((2, features * min(rows, max_bins)))
    for block in blocks(features, 32):
        columns = x[:, block].T.copy()
        columns.sort()
        _cut(columns, max_bins, starts[block.start :], low, high)
    return Bins(starts, low[: starts[-1]], high[: starts[-1]])


@kernel
def _cut(
    columns: np.ndarray, max_bins: int, starts: np.ndarray, low: np.ndarray, high: np.ndarray
) -> None:
    features, rows = columns.shape
    for feature in range(features):
        values = columns[feature]
        distinct = 1
        for row in range(1, rows):
            distinct += values[row] != values[row - 1]
        least = 1 if distinct <= max_bins else -(-rows // max_bins)
        current, first = starts[feature], 0
        for row in range(1, rows + 1):
            if row == rows or (row - first >= least and values[row] != values[row - 1]):
                low[current], high[current] = values[first], values[row - 1]
                current, first = current + 1, row
        starts[feature + 1] = current


@kernel
def _encode(x: np.ndarray, starts: np.ndarray, borders: np.ndarray, codes: np.ndarray) -> None:
    """Binary searches, a block of rows in step: no branch to mispredict and no load to wait on."""
    values, found = np.empty(64), np.empty(64, np.int64)
    for first in range(0, len(x), 64):
        rows = min(64, len(x) - first)
        for feature in range(x.shape[1]):
            start, span = starts[feature], starts[feature + 1] - starts[feature]
            for row in range(rows):
                values[row], found[row] = x[first + row, feature], start
            while span > 1:
                half = span >> 1
                for row in range(rows):
                    found[row] += half * (values[row] > borders[np.uint64(found[row] + half - 1)])
                span -= half
            for row in range(rows):
                codes[first + row, feature] = found[row] - start
