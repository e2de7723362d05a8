"""What a model answers, and all that selection, rejection and audits need to know of it."""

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

    def own_and_rival(self, labels: np.ndarray) -> "OwnAndRival":
        """Set each sample's own class against the nearest other. An own class that is not listed
        counts as far as the last that is."""
        is_own = self.classes == labels[:, None]
        rows, rival = np.arange(len(labels)), is_own[:, 0].astype(int)
        own = np.where(is_own.any(axis=1), is_own.argmax(axis=1), -1)
        return OwnAndRival(
            self.distances[rows, own], self.distances[rows, rival], self.classes[rows, rival]
        )


class OwnAndRival(NamedTuple):
    """Each sample's distance to its labelled class and to the nearest other, and that other."""

    to_own: np.ndarray
    to_rival: np.ndarray
    rival: np.ndarray


def empty_ranking(samples: int, top: int) -> Ranking:
    return Ranking(np.full((samples, top), -1, np.int32), np.full((samples, top), np.inf, "f4"))


def rank_by_odds(log_odds: np.ndarray, top: int) -> Ranking:
    """Rank by (samples, classes) scores, with 1 - log(softmax) for the distance to a class.

    The 1 keeps c3 from rounding to 1 for every sample that the model is sure of.
    """
    shifted = log_odds - log_odds.max(axis=1, keepdims=True)
    distances = 1 + np.log(np.exp(shifted).sum(axis=1, keepdims=True)) - shifted
    if 4 * top > distances.shape[1]:
        nearest = np.argsort(distances, axis=1, kind="stable")[:, :top]
    else:  # a few passes beat a sort
        nearest, left = np.empty((len(distances), top), np.int64), np.minimum(distances, 1e30)
        for place in range(top):
            nearest[:, place] = left.argmin(axis=1)
            left[np.arange(len(left)), nearest[:, place]] = np.inf
    return Ranking(nearest.astype(np.int32), np.take_along_axis(distances, nearest, axis=1))


def rank_by_probability(probabilities: np.ndarray, top: int) -> Ranking:
    """As `rank_by_odds`, from numbers in proportion to the classes' probabilities."""
    return rank_by_odds(np.log(np.maximum(probabilities, 1e-30)), top)
