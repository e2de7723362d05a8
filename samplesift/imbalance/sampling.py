"""Ways to draw rows: by class, and by SMOTE."""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from samplesift.data.dataset import Dataset
from samplesift.data.scaling import fit_scaler, flag_columns

NEIGHBOURS = 5
"""SMOTE's k."""

_SEARCH_ROWS = 10_000


class TwoClasses(NamedTuple):
    """Finite, C-ordered float64 rows, whether each is positive, and perhaps their weights."""

    x: np.ndarray
    y: np.ndarray
    weights: np.ndarray | None = None

    def take(self, rows: np.ndarray) -> "TwoClasses":
        """The rows at these positions."""
        weights = None if self.weights is None else self.weights[rows]
        return TwoClasses(self.x.take(rows, axis=0), self.y[rows], weights)

    def resampled(self, rng: Generator) -> "TwoClasses":
        """Weights turned into repeats within each class. Each row then has its class's mean weight.

        Boosting would soon make a light row heavy, if it contradicts the others.
        """
        if self.weights is None:
            return self
        drawn, weights = [], np.empty(len(self.y))
        for rows in by_class(self.y):
            ends = self.weights[rows].cumsum()
            points = (np.arange(len(rows)) + rng.random()) * (ends[-1] / len(rows))
            drawn.append(rows[np.searchsorted(ends[:-1], points)])
            weights[rows] = ends[-1] / len(rows)
        return self._replace(weights=weights).take(np.sort(np.concatenate(drawn)))


def weights_of(data: Dataset) -> np.ndarray:
    """A data set's weights, with a mean of 1."""
    return np.ones(len(data)) if data.weights is None else data.weights / data.weights.mean()


def by_class(y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The rows of the minority class, and those of the majority."""
    positive, negative = np.flatnonzero(y), np.flatnonzero(~y)
    return (positive, negative) if len(positive) <= len(negative) else (negative, positive)


def at_most(count: int, rows: np.ndarray, rng: Generator) -> np.ndarray:
    """A random `count` of the rows, or all of them if there are no more."""
    return rows if len(rows) <= count else rng.choice(rows, count, replace=False)


def capped(y: np.ndarray, count: int, rng: Generator) -> np.ndarray:
    """At most `count` random rows of each class."""
    return np.concatenate([at_most(count, rows, rng) for rows in by_class(y)])


def has_both_classes(y: np.ndarray) -> bool:
    return bool(y.any() and not y.all())


class Smote:
    """Makes up rows on the lines between minority rows and their nearest neighbours.

    Chawla, Bowyer, Hall and Kegelmeyer, 2002. Columns of only 0 and 1, which is how categories are
    encoded, are all copied from the nearer end of the line, so categories stay valid.
    """

    def __init__(self, minority: np.ndarray, rng: Generator) -> None:
        self.rng = rng
        self.rows = rng.permutation(minority)
        self.is_flag = flag_columns(minority)
        scaled = fit_scaler(minority)(self.rows)
        # A huge class is searched in random blocks, which keeps the time linear.
        blocks = np.array_split(np.arange(len(scaled)), -(-len(scaled) // _SEARCH_ROWS))
        self.neighbours = np.concatenate([block[_nearest(scaled[block])] for block in blocks])

    def draw(self, count: int) -> np.ndarray:
        seeds = self.rng.integers(len(self.rows), size=count)
        ends = self.neighbours[seeds, self.rng.integers(self.neighbours.shape[1], size=count)]
        gap = self.rng.random((count, 1))
        start, line = self.rows.take(seeds, axis=0), self.rows.take(ends, axis=0)
        line -= start
        line *= np.where(self.is_flag, np.rint(gap), gap)
        return start + line


def _nearest(rows: np.ndarray) -> np.ndarray:
    from sklearn.neighbors import NearestNeighbors  # slow to import, and only SMOTE needs it

    if len(rows) == 1:
        return np.zeros((1, 1), np.int64)
    search = NearestNeighbors(n_neighbors=min(NEIGHBOURS, len(rows) - 1))
    return search.fit(rows).kneighbors(return_distance=False)
