"""Bringing columns in different units to one scale."""

from typing import NamedTuple

import numpy as np

_NARROW = 50  # embeddings and pixels have more columns, and may have a few that hardly vary


def in_different_units(vectors: np.ndarray) -> bool:
    """Whether a few columns would swamp the rest in a distance, or single precision would fail.

    Embeddings, pixels and our own features are on one scale, which standardising would harm.
    """
    if vectors.dtype == np.uint8:
        return False
    some = vectors[:: len(vectors) // 2048 + 1].astype(np.float64)
    deviations = some.std(axis=0)[np.ptp(some, axis=0) > 0]
    if not len(deviations):
        return False
    least, quartile, median, most = np.quantile(deviations, [0, 0.25, 0.5, 1])
    if vectors.shape[1] < _NARROW:
        uneven = most > 20 * least
    else:  # one column outweighs all the usual ones together, ten times over
        uneven = most**2 > 10 * vectors.shape[1] * min(median, 5 * quartile) ** 2
    return bool(uneven or not 1e-6 < median < 1e9 or np.abs(some[0]).max() > 1e3 * most)


def flag_columns(x: np.ndarray) -> np.ndarray:
    """Which columns hold only 0 and 1."""
    return ((x == 0) | (x == 1)).all(axis=0)


class Scaler(NamedTuple):
    """What standardises each column."""

    centre: np.ndarray
    deviation: np.ndarray

    def __call__(self, x: np.ndarray) -> np.ndarray:
        return (x - self.centre) / self.deviation


def fit_scaler(x: np.ndarray) -> Scaler:
    """Standardise, except for 0/1 columns: a rare category would otherwise outweigh all else."""
    is_flag, varies = flag_columns(x), x.min(axis=0) < x.max(axis=0)
    return Scaler(
        np.where(is_flag, 0.0, x.mean(axis=0)), np.where(varies & ~is_flag, x.std(axis=0), 1.0)
    )
