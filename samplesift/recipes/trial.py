"""Letting held-out samples choose the kind of model, where no kind is best for all data."""

import numpy as np

from samplesift.data.dataset import Dataset
from samplesift.models.classifier import Classifier
from samplesift.models.learner import Learner
from samplesift.models.scores import balanced_accuracy
from samplesift.recipes.kinds import make_learner, suited_learner

_MOST_SAMPLES = 8000
_FEWEST_A_CLASS = 20


def best_learner(data: Dataset, seed: int) -> Learner:
    """`suited_learner`, unless the samples are vectors on which `logistic` is clearly better.

    MQDF leads on clean embeddings, but learns wrong labels and noise that a linear model ignores.
    """
    suited = suited_learner(data)
    some = data.take(np.sort(np.random.default_rng(seed).permutation(len(data))[:_MOST_SAMPLES]))
    is_enough = len(data.classes) > 1 and len(some) >= _FEWEST_A_CLASS * len(data.classes)
    if data.kind != "vectors" or suited.kind == "logistic" or not is_enough:
        return suited
    marked = some.hold_out(0.25, seed)
    if not marked.any():
        return suited
    linear, held = make_learner("logistic"), some.take(marked)
    usual, other = (
        Classifier.fit(learner, some.take(~marked), seed).rank(held).predicted
        for learner in (suited, linear)
    )
    lead = balanced_accuracy(held.labels, other) - balanced_accuracy(held.labels, usual)
    standard_error = np.sqrt(
        np.count_nonzero((usual == held.labels) != (other == held.labels))
    ) / len(held)
    return linear if lead > 2 * standard_error else suited
