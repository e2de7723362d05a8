"""The 2007 paper's bad samples, confidently recognised as another class, as likely label errors."""

from typing import NamedTuple

import numpy as np

from samplesift.data.dataset import Dataset
from samplesift.data.splits import position_in_class
from samplesift.models.classifier import Classifier
from samplesift.models.learner import Learner
from samplesift.progress import track
from samplesift.selection.confidence import c3

_LISTED = 16  # classes ranked for each sample; a label beyond them counts as the last


class Suspects(NamedTuple):
    """Worst first."""

    rows: np.ndarray
    suggested: np.ndarray
    scores: np.ndarray
    """1 - (distance to the suggested class) / (distance to the labelled class), above 0."""
    confident: np.ndarray
    """Whether the judge is surer of it than of the least sure tenth of the correct samples."""

    def spare(self, labels: np.ndarray) -> np.ndarray:
        """Mark the samples that are not confidently wrong. No class loses more than half."""
        bad = self.rows[self.confident]
        clean = np.ones(len(labels), bool)
        if len(bad):
            clean[bad] = position_in_class(labels[bad]) >= np.bincount(labels)[labels[bad]] // 2
        return clean


def find_suspects(judge: Learner, data: Dataset, folds: int, seed: int) -> Suspects:
    """Judge each sample by a classifier that never saw it.

    A sample that is alone in its class has nothing to be compared with, and is never a suspect.
    """
    labels, fold_of = data.labels, data.folds(folds, seed)
    fold_of[np.bincount(labels)[labels] == 1] = -1
    scores, suggested = np.zeros(len(labels), np.float32), labels.copy()
    for fold in track(range(folds), "Judging folds", folds):
        if len(judged := np.flatnonzero(fold_of == fold)):
            classifier = Classifier.fit(judge, data.take(fold_of != fold), seed)
            ranking = classifier.rank(data.take(judged), _LISTED)
            to_own, to_rival, suggested[judged] = ranking.own_and_rival(labels[judged])
            scores[judged] = np.where(
                to_own > to_rival, c3(to_rival, to_own), -c3(to_own, to_rival)
            )
    rows = np.argsort(-scores, kind="stable")[: np.count_nonzero(scores > 0)]
    usual = np.quantile(-scores[scores < 0], 0.1) if (scores < 0).any() else 0
    return Suspects(rows, suggested[rows], scores[rows], scores[rows] >= usual)
