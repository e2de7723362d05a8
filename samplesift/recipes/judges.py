"""The judges that suit each kind of data, for an audit."""

from dataclasses import replace

import numpy as np

from samplesift.data.dataset import Dataset
from samplesift.models.learner import Learner
from samplesift.models.mqdf_training import MAX_FEATURES
from samplesift.recipes.kinds import make_learner
from samplesift.selection.audit.evidence import Panel

# Small, and without the attention to boundary samples, which would learn the wrong labels too.
_MQDF = {"dimensions": 96, "axes": 32, "minor_variance": 0.8, "discriminative": False}
_NARROW = 100  # columns, up to which vectors are more like a table than an embedding
_FEW_CLASSES = 12
_MOST_TREE_CLASSES = 32
_MOST_LOGISTIC_SCORES = 5_000_000  # samples times classes


def suited_panel(
    data: Dataset,
    judge: Learner | None = None,
    folds: int = 5,
    probabilities: np.ndarray | None = None,
) -> Panel:
    """The judges of `data`'s labels: those that suit it, or else `judge` or `probabilities` alone.

    Examples
    --------
    >>> suited_panel(Dataset.of(np.eye(200), np.arange(200) % 2)).titles
    ['kernel ridge', 'neighbours']
    """
    suited = _suited(data)
    if probabilities is not None:
        return Panel(recogniser=suited.recogniser, probabilities=probabilities, folds=folds)
    if judge is None:
        return replace(suited, folds=folds)
    if judge.kind == "mqdf":
        judge = make_learner(_MQDF | judge.model_dump(exclude_defaults=True) | {"kind": "mqdf"})
    return Panel([judge], suited.recogniser, folds=folds)


def _suited(data: Dataset) -> Panel:
    classes, width = np.count_nonzero(data.class_sizes), data.features.fine.shape[1]
    mqdf = make_learner({"kind": "mqdf"} | _MQDF)
    if data.kind == "images":
        return Panel([mqdf], mqdf, neighbours=True)
    linear, penalty = [], width / 4 if width > _NARROW else None  # firm against wrong labels
    if len(data) * classes <= _MOST_LOGISTIC_SCORES or classes <= _FEW_CLASSES:
        linear = [make_learner({"kind": "logistic", "cut": "probability", "penalty": penalty})]
    is_table = data.kind == "table" or width <= _NARROW
    if is_table and classes <= _MOST_TREE_CLASSES:
        trees = make_learner({"kind": "boosted-trees", "calibrate": False, "cut": "probability"})
        return Panel([trees, *linear], neighbours=True)
    if classes <= _FEW_CLASSES:
        return Panel(linear if data.is_imbalanced else [], ridge=True, neighbours=True)
    recogniser = mqdf if width <= MAX_FEATURES else make_learner("templates")
    return Panel([recogniser, *linear], None if is_table else recogniser, neighbours=True)
