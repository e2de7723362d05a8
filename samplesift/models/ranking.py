"""What a recogniser answers, and all that selection, rejection and audits need to know of it."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np


class Ranking(NamedTuple):
    """Each sample's nearest classes, nearest first, with their distances. Both are (n, top)."""

    classes: np.ndarray
    distances: np.ndarray

    @property
    def predicted(self) -> np.ndarray:
        return self.classes[:, 0]

    @property
    def nearest(self) -> np.ndarray:
        """The papers' d1."""
        return self.distances[:, 0]

    @property
    def runner_up(self) -> np.ndarray:
        """The papers' d2: the distance to the nearest other class."""
        return self.distances[:, 1]

    def accuracy(self, labels: np.ndarray) -> float:
        return float(np.mean(self.predicted == labels))

    def contest(self, labels: np.ndarray) -> "Contest":
        """Set each sample's own class against the nearest other. An own class that is not listed
        counts as far as the last that is."""
        is_own = self.classes == labels[:, None]
        rows, rival = np.arange(len(labels)), is_own[:, 0].astype(int)
        own = np.where(is_own.any(axis=1), is_own.argmax(axis=1), -1)
        return Contest(
            self.distances[rows, own], self.distances[rows, rival], self.classes[rows, rival]
        )


class Contest(NamedTuple):
    to_own: np.ndarray
    to_rival: np.ndarray
    rival: np.ndarray


Recognise = Callable[[np.ndarray, int], Ranking]
"""A trained classifier: ranks the `top` nearest classes of the given rows of the training set."""

Train = Callable[[np.ndarray], Recognise]
"""Trains a classifier on the given rows of the training set."""
