"""Samples that belong to no class."""

from typing import NamedTuple

import numpy as np

from samplesift.data.dataset import Dataset
from samplesift.data.neighbour_search import NearestOthers
from samplesift.models.ranking import Ranking

_FAR_OUT = 3.0
_FAR = 1.0
_LEAST_SPREAD = 0.02  # of log distances: a few per cent farther than the rest is not far out
_TINY = 1e-12


class OutlierFindings(NamedTuple):
    """For each sample."""

    scores: np.ndarray
    """How far it stands out, in interquartile ranges above the median sample."""
    outlying: np.ndarray


def find_outliers(
    data: Dataset, nearest: NearestOthers, by_class: Ranking | None
) -> OutlierFindings:
    """Score each sample by how far it is from its neighbours and from every class.

    Parameters
    ----------
    data : Dataset
    nearest : NearestOthers
    by_class : Ranking or None
        A recogniser's distances to the classes, from folds that never saw the sample. Junk comes
        in kinds, whose members are one another's neighbours. It then shows in that no class is much
        nearer than the next, and that the labels all around disagree with the recogniser.
    """
    present = nearest.positions >= 0
    neighbours = present.sum(axis=1).clip(1)
    mean_distance = nearest.distances.sum(axis=1, where=present) / neighbours
    scores = distance = _standardised(np.log(mean_distance + _TINY), _LEAST_SPREAD)
    if by_class is not None and np.isfinite(by_class.runner_up).all():
        to_class, to_next = np.log(by_class.distances[:, :2].T + _TINY)
        distance = _standardised(to_class, _LEAST_SPREAD) + distance / 2
        missed = by_class.predicted != data.labels
        missed_around = missed[nearest.positions].sum(axis=1, where=present) / neighbours
        doubt = _standardised(to_class - to_next, _LEAST_SPREAD) + 4 * missed_around
        doubt += missed * (distance + 0.5).clip(0, 3)  # a near sample's wrong label is no sign
        scores = _standardised(distance + doubt, 1)
    # A whole class that is far from the rest, as a rare one often is, is not junk.
    scores = scores - (_class_medians(scores, data.labels) - _FAR).clip(0)[data.labels]
    return OutlierFindings(scores.astype(float), (scores > _FAR_OUT) & (distance > 2 * _FAR))


def _standardised(values: np.ndarray, least_spread: float) -> np.ndarray:
    low, median, high = np.quantile(values, [0.25, 0.5, 0.75])
    return (values - median) / max(high - low, least_spread)


def _class_medians(values: np.ndarray, labels: np.ndarray) -> np.ndarray:
    sizes = np.bincount(labels)
    return values[np.lexsort((values, labels))[np.cumsum(sizes) - sizes // 2 - 1]]
