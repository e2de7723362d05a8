"""The user's own classifier as a method, with the same calibration and cut as ours."""

from typing import Any, ClassVar, NamedTuple

import numpy as np
from numpy.random import Generator

from samplesift.data.dataset import Dataset
from samplesift.data.samples import Features
from samplesift.imbalance.learner import TableLearner
from samplesift.models.learner import Learner


class _RivalScorer(NamedTuple):
    model: Any

    def scores(self, x: np.ndarray) -> np.ndarray:
        return self.model.probabilities(Features(x.astype(np.float32)))  # the type it was fitted on


class RivalLearner(TableLearner):
    """Wraps a learner whose models give probabilities. Its own models cannot be stored."""

    kind: str = "estimator"
    rival: Learner

    stored_as: ClassVar = None
    needs_one_scale: ClassVar = True

    @property
    def title(self) -> str:
        return self.rival.title

    def fit_scorer(self, training: Dataset, rng: Generator) -> _RivalScorer:
        return _RivalScorer(self.rival.fit(training, int(rng.integers(2**31))))
