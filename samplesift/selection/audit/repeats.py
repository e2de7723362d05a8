"""Copies and near copies, as findings."""

from typing import NamedTuple

import numpy as np

from samplesift.data.copies import first_copies, repeats_are_chance
from samplesift.data.dataset import Dataset
from samplesift.data.near_copies import joined, near_copies, signature_distances
from samplesift.data.neighbour_search import NearestOthers

_NARROW = 64
# A near copy's greatest distance, as a share of that to the last neighbour; the loosest first.
_SHARES = 0.25, 0.1, 0.03, 0.01
_GAP = 2.5


class CopyFindings(NamedTuple):
    """For each sample."""

    first: np.ndarray
    """The position of its first copy, which may be its own."""
    scores: np.ndarray
    """Its likeness to that one: 1 for the same values, less for a near copy."""
    are_chance: bool
    """Whether equal rows are separate observations, in a table with few different values."""

    @property
    def is_copy(self) -> np.ndarray:
        return self.first != np.arange(len(self.first))

    def disagreeing(self, labels: np.ndarray) -> np.ndarray:
        """Mark every sample of each set of copies that has more than one label."""
        return np.isin(self.first, self.first[labels != labels[self.first]])


def find_repeats(data: Dataset, first_equal: np.ndarray, nearest: NearestOthers) -> CopyFindings:
    """Join equal samples and near copies: of images by their signatures, else by neighbours."""
    own, features = np.arange(len(data)), data.features.fine
    first, scores = first_equal, np.ones(len(data))
    if (
        features.shape[1] <= _NARROW
        and (first != own).any()
        and repeats_are_chance(features[data.rows], data.labels, first)
    ):
        return CopyFindings(first, scores, True)
    if data.copies is not None:
        first = joined(first, np.column_stack([own, first_copies(data.copies)]))
    if data.signatures is not None:
        signatures = data.signatures[data.rows]
        first = joined(first, np.column_stack([own, near_copies(signatures)]))
        near = np.flatnonzero(first != first_equal)
        scores[near] = 1 - signature_distances(signatures, near, first[near]).clip(1e-3, 1)
    elif data.kind != "images":
        is_narrow = bool(data.column_kinds) or features.shape[1] <= _NARROW
        pairs, shares = _near_pairs(nearest, is_narrow)
        first = joined(first, pairs)
        near = first != first_equal
        scores[near] = 1 - shares[near].clip(1e-3, 1)
    return CopyFindings(first, scores, False)


def _near_pairs(nearest: NearestOthers, is_narrow: bool) -> tuple[np.ndarray, np.ndarray]:
    """Pairs of vectors that are far nearer than their other neighbours, and each one's least share.

    Separate samples come near by chance, and then more of them are nearly as near. So a limit
    counts only if fewer samples lie just beyond it than within it. In few columns chance reaches
    further, and only the strict limits are tried.
    """
    yardstick = np.where(nearest.positions[:, -1] < 0, np.nan, nearest.distances[:, -1])
    with np.errstate(all="ignore"):  # NaN, for a sample with too few neighbours, matches nothing
        shares = nearest.distances / yardstick[:, None]
    least = shares[:, 0]
    for limit in _SHARES[2:] if is_narrow else _SHARES:
        within = np.count_nonzero(least < limit)
        if within > np.count_nonzero(least < _GAP * limit) - within:
            samples, slots = np.nonzero(shares < limit)
            return np.column_stack([samples, nearest.positions[samples, slots]]), least
    return np.empty((0, 2), np.int64), least
