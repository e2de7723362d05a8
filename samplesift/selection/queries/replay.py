"""The loop of queries on labelled samples, whose labels are hidden until they are asked for."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from samplesift.data.dataset import UNLABELLED, Dataset
from samplesift.selection.queries.measures import Measure
from samplesift.selection.queries.rounds import Round


class LearningCurve(NamedTuple):
    """Scores against the number of labels, which rises."""

    labels: np.ndarray
    scores: np.ndarray

    def labels_for(self, score: float) -> float | None:
        """Where the curve, drawn in straight lines, first reaches `score`; None if it never does.

        Examples
        --------
        >>> LearningCurve(np.array([10, 20, 30]), np.array([0.25, 0.75, 0.8])).labels_for(0.5)
        15.0
        """
        if not len(reached := np.flatnonzero(self.scores >= score)):
            return None
        stretch = slice(max(reached[0] - 1, 0), reached[0] + 1)
        return float(np.interp(score, self.scores[stretch], self.labels[stretch]))


def replay(
    known: Round, test: Dataset, measure: Measure, method: str, count: int, rounds: int
) -> LearningCurve:
    """Start from no labels, and score the model on `test` after each round.

    Parameters
    ----------
    known : Round
        Its pool has every label.
    test : Dataset
    measure : Measure
    method : str
        One of `METHODS`.
    count, rounds : int
        The labels of a round, and the most rounds: the pool may run out sooner.
    """
    truth = known.pool.labels
    labels = np.full_like(truth, UNLABELLED)
    this = replace(known, pool=replace(known.pool, labels=labels))
    sizes, scores = [], []
    for _ in range(rounds):
        if not len(asked := this.ask(count, method)):
            break
        labels[asked] = truth[asked]
        this = replace(known, pool=replace(known.pool, labels=labels))
        sizes.append(np.count_nonzero(labels != UNLABELLED))
        scores.append(measure.of(test.labels, measure.answers(this.classifier, test)))
    return LearningCurve(np.array(sizes), np.array(scores))
