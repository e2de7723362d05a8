"""Probabilities from any model's ranking, so that all kinds of learner can guide selection."""

from typing import NamedTuple, Self

import numpy as np

from samplesift.models.ranking import Ranking

LISTED = 6
"""How many of each sample's nearest classes get a probability."""

_CALIBRATED_ON = 2000
_SLIP = 1e-3  # added to each probability, so that wrong labels do not flatten all the others


class Residuals(NamedTuple):
    """Each sample's label less its probabilities, as a few classes and values: both (n, few)."""

    classes: np.ndarray
    values: np.ndarray


class Beliefs(NamedTuple):
    """Each sample's label, its nearest classes, and how likely each of those is."""

    labels: np.ndarray
    classes: np.ndarray
    probabilities: np.ndarray

    @classmethod
    def of(cls, ranking: Ranking, labels: np.ndarray) -> Self:
        """The softmax of the distances, at the temperature that best explains the labels."""
        gaps = np.nan_to_num(ranking.distances - ranking.distances[:, :1], nan=np.inf)
        gaps = np.minimum(gaps, 1e30).astype(np.float32)
        some = slice(None, None, len(labels) // _CALIBRATED_ON + 1)
        is_own = ranking.classes[some] == labels[some, None]

        def likelihood(temperature: float) -> float:
            return np.log((_softmax(gaps[some], temperature) * is_own).sum(axis=1) + _SLIP).sum()

        temperature = float(np.median(gaps[some, 1])) or 1.0
        for step in (4, 2, 1.4, 1.2, 1.1, 1.05, 1.02):
            temperature = max(temperature, temperature / step, temperature * step, key=likelihood)
        return cls(labels, ranking.classes, _softmax(gaps, temperature))

    @property
    def in_label(self) -> np.ndarray:
        """The probability of each sample's own label."""
        return (self.probabilities * (self.classes == self.labels[:, None])).sum(axis=1)

    @property
    def doubt(self) -> np.ndarray:
        """1 less `in_label`, without its rounding."""
        return (self.probabilities * (self.classes != self.labels[:, None])).sum(axis=1)

    def residuals(self) -> Residuals:
        """Times a sample's vector, these are the gradient of its logistic loss."""
        others = self.probabilities * (self.classes != self.labels[:, None])
        return Residuals(
            np.column_stack([self.labels, self.classes]).astype(np.int32),
            np.column_stack([others.sum(axis=1), -others]),
        )

    def trust(self, priors: np.ndarray) -> np.ndarray:
        """How well each label explains its sample, from 0 up to 1 where no class does better.

        Dividing by the classes' `priors` keeps a class from being distrusted for being rare.
        """
        likelihoods = self.probabilities / priors[self.classes]
        own = (likelihoods * (self.classes == self.labels[:, None])).sum(axis=1)
        return own / likelihoods.max(axis=1)


def _softmax(gaps: np.ndarray, temperature: float) -> np.ndarray:
    odds = np.exp(np.minimum(gaps, 60 * temperature) / np.float32(-temperature))
    return odds / odds.sum(axis=1, keepdims=True)
