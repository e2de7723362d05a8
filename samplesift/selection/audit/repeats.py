"""Copies and near copies, as findings."""

from typing import NamedTuple

import numpy as np

from samplesift.data.copies import first_copies, repeats_are_chance
from samplesift.data.dataset import UNLABELLED, Dataset
from samplesift.data.near_copies import joined, near_copies, signature_distances
from samplesift.data.neighbour_search import NearestOthers
from samplesift.selection.audit.neighbourhood import Neighbourhood

_NARROW = 64
# A near copy's greatest distance, as a share of that to the last neighbour; the loosest first.
_SHARES = 0.25, 0.1, 0.03, 0.01
_GAP = 2.5
_LEAST_CLOSE_COLUMNS = 5
_CLOSE = 0.02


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
        if is_narrow and len(pairs):
            pairs = pairs[_close_columns(data, pairs) >= _LEAST_CLOSE_COLUMNS]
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


def _close_columns(data: Dataset, pairs: np.ndarray) -> np.ndarray:
    """In how many columns each pair is closer than chance: few rows lie at or between its values.

    Two customers who share every category and nearly one amount are not one customer.
    """
    some = np.sort(data.features.fine[data.rows[:: len(data) // 10_000 + 1]], axis=0)
    close = np.zeros(len(pairs), int)
    for column, ordered in enumerate(some.T):
        low, high = np.sort(data.features.fine[data.rows[pairs], column], axis=1).T
        between = np.searchsorted(ordered, high, "right") - np.searchsorted(ordered, low)
        close += between <= _CLOSE * len(some) + 2
    return close


def copies_across(
    train: Dataset, test: Dataset, known: np.ndarray | None, seed: int
) -> tuple[np.ndarray, np.ndarray]:
    """For each row of the test features, the training row that it copies or -1, and its likeness.

    `known` has those that `extract` found: equal samples, and near copies of images.
    """
    ours, theirs = train.features.fine, test.features.fine
    originals = np.full(len(theirs), -1) if known is None else np.array(known)
    scores, rows = np.ones(len(theirs)), np.flatnonzero(originals >= 0)
    if train.signatures is not None and test.signatures is not None:
        both = np.concatenate([train.signatures[originals[rows]], test.signatures[rows]])
        places = np.arange(len(rows))
        scores[rows] = 1 - signature_distances(both, places, places + len(rows)).clip(0, 1).round(4)
    elif train.kind != "images":
        labels = np.append(train.labels, np.full(len(theirs), UNLABELLED))
        cells = np.concatenate([ours, theirs])
        data = Dataset.of(cells, labels, train.classes, column_kinds=train.column_kinds)
        around = Neighbourhood.of(data, seed)
        first, likeness, _ = find_repeats(data, around.first_equal, around.nearest)
        near = (originals < 0) & (first[len(ours) :] < len(ours))
        originals[near], scores[near] = first[len(ours) :][near], likeness[len(ours) :][near]
    return originals, scores
