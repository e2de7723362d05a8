"""The 2007 paper's bad samples, confidently recognised as another class, as likely label errors."""

from typing import NamedTuple

import numpy as np

from samplesift.progress import track
from samplesift.ranking import Train
from samplesift.selection.confidence import c3
from samplesift.splits import shuffled_position

_LISTED = 16  # classes ranked for each sample; a label beyond them counts as the last


class Suspects(NamedTuple):
    """Worst first."""

    rows: np.ndarray
    suggested: np.ndarray
    scores: np.ndarray
    """1 - (distance to the suggested class) / (distance to the labelled class), above 0."""

    def spare(self, labels: np.ndarray) -> np.ndarray:
        """Mark the samples that are not suspects, and all those of a class that has no others."""
        clean = np.ones(len(labels), bool)
        clean[self.rows] = False
        return clean | (np.bincount(labels, clean) == 0)[labels]


def find_suspects(train: Train, labels: np.ndarray, folds: int, seed: int) -> Suspects:
    """Judge each sample by a classifier that never saw it.

    A sample that is alone in its class has nothing to be compared with, and is never a suspect.
    """
    fold_of = (shuffled_position(labels, seed) + labels) % folds
    fold_of[np.bincount(labels)[labels] == 1] = -1
    scores, suggested = np.zeros(len(labels), np.float32), labels.copy()
    for fold in track(range(folds), "Judging folds", folds):
        if len(judged := np.flatnonzero(fold_of == fold)):
            contest = train(np.flatnonzero(fold_of != fold))(judged, _LISTED).contest(
                labels[judged]
            )
            scores[judged], suggested[judged] = c3(contest.to_rival, contest.to_own), contest.rival
    rows = np.argsort(-scores, kind="stable")[: np.count_nonzero(scores > 0)]
    return Suspects(rows, suggested[rows], scores[rows])
