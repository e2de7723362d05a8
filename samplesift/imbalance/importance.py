"""Which of a table's columns a model relies on, by shuffling each among held-out rows."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from samplesift.data.dataset import Dataset
from samplesift.data.giveaways import aucs_alone
from samplesift.data.samples import Features
from samplesift.data.splits import shuffled_position
from samplesift.imbalance.metrics import curves
from samplesift.models.classifier import Classifier
from samplesift.models.learner import Learner

MOST_COLUMNS = 40
"""Of a wider table, only so many are shuffled: those that tell the classes apart best alone."""

_ROWS = 3000


def column_importance(
    learner: Learner, data: Dataset, splits: Iterable[tuple[np.ndarray, np.ndarray]], seed: int
) -> dict[int, float]:
    """The AUC that is lost when a column is shuffled (Breiman, 2001), the largest loss first.

    Parameters
    ----------
    learner : Learner
    data : Dataset
        A table.
    splits : iterable of (training rows, test rows)
        They are used in turn until some thousands of rows have been tested.
    seed : int
    """
    columns = np.arange(len(data.column_kinds))
    if len(columns) > MOST_COLUMNS:
        columns = np.sort(np.argsort(-aucs_alone(data), kind="stable")[:MOST_COLUMNS])
    rng, losses, tested = np.random.default_rng(seed), [], 0
    for train, test in splits:
        classifier, held = Classifier.fit(learner, data.take(train), seed), data.take(test)
        tested += len(held)
        order = np.argsort(shuffled_position(held.labels, seed), kind="stable")
        some = held.take(np.resize(order, min(_ROWS, max(len(held), 600))))  # rare classes first
        cells = some.features.fine[some.rows]
        intact, lost = _auc(classifier, some, cells), []
        for column in columns:
            own = cells[:, column].copy()
            cells[:, column] = held.features.fine[rng.choice(held.rows, len(some)), column]
            lost.append(intact - _auc(classifier, some, cells))
            cells[:, column] = own
        losses.append(lost)
        if tested >= _ROWS:
            break
    means = np.mean(losses, axis=0)
    return {int(columns[n]): float(means[n]) for n in np.argsort(-means, kind="stable")}


def _auc(classifier: Classifier, data: Dataset, cells: np.ndarray) -> float:
    changed = replace(data, features=Features(cells), rows=np.arange(len(cells)))
    log_odds = np.log(classifier.probabilities(changed) + 1e-300)
    return float(np.mean([own.auc for own in curves(data.labels, log_odds)]))
