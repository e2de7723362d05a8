"""`blend`, our own method: unlike models, weighed and thresholded on out-of-fold scores."""

from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from scipy.optimize import nnls

from samplesift.data.splits import stratified_parts
from samplesift.imbalance.bagging import extra_trees
from samplesift.imbalance.boosting import easy_ensemble
from samplesift.imbalance.metrics import balancing_weights, best_threshold
from samplesift.imbalance.model import Method, Model
from samplesift.imbalance.sampling import by_class, has_both_classes
from samplesift.imbalance.smooth import kernel_logistic, logistic
from samplesift.kernels import threads

MEMBERS: dict[str, Method] = {
    "deep-trees": partial(extra_trees, min_split=2, ratio=4),
    "shallow-trees": partial(extra_trees, min_split=20, ratio=2, trees=50),
    "easy-ensemble": easy_ensemble,
    "linear": logistic,
    "local-kernel": partial(kernel_logistic, sharpness=1.0, penalty=1.0, landmarks=200),
    # So wide and so free a kernel acts as a polynomial: it finds exact rules in clean data.
    "wide-kernel": partial(kernel_logistic, sharpness=0.1, penalty=1e-6, landmarks=100),
}
INNER_FOLDS = 3


class Blend(NamedTuple):
    members: dict[str, Model]
    weights: dict[str, float]
    threshold: float

    def score(self, x: np.ndarray) -> np.ndarray:
        """The members' weighted mean, stretched so that the threshold falls on 0.5."""
        shares = [self.weights[name] * member.score(x) for name, member in self.members.items()]
        return np.interp(np.sum(shares, axis=0), [0, self.threshold, 1], [0, 0.5, 1])


def blend(
    x: np.ndarray,
    y: np.ndarray,
    rng: Generator,
    metric: str = "g_mean",
    groups: np.ndarray | None = None,
) -> Blend:
    """Fit every member, with weights and a threshold for `metric` from inner cross-validation."""
    fold = stratified_parts(y, INNER_FOLDS, rng, groups)
    if all(has_both_classes(y[fold == n]) for n in range(INNER_FOLDS)):
        scores = _out_of_fold(x, y, fold, rng)
        shares = _weigh(scores, y)
        threshold = best_threshold(y, scores @ shares, metric)
    else:  # too few rows of a class to hold any out
        shares, threshold = np.full(len(MEMBERS), 1 / len(MEMBERS)), 0.5
    weights = dict(zip(MEMBERS, shares.tolist(), strict=True))
    useful = [name for name in MEMBERS if weights[name]]
    return Blend(_fit_members(useful, x, y, rng), weights, threshold)


def _fit_members(
    names: list[str], x: np.ndarray, y: np.ndarray, rng: Generator
) -> dict[str, Model]:
    streams = dict(zip(names, rng.spawn(len(names)), strict=True))
    models = threads.imap(lambda name: MEMBERS[name](x, y, streams[name]), names)
    return dict(zip(names, models, strict=True))


def _out_of_fold(x: np.ndarray, y: np.ndarray, fold: np.ndarray, rng: Generator) -> np.ndarray:
    """Each member's score for each row, from a fit that never saw that row."""
    scores = np.empty((len(y), len(MEMBERS)))
    for held_out in (fold == n for n in range(INNER_FOLDS)):
        members, rows = _fit_members(list(MEMBERS), x[~held_out], y[~held_out], rng), x[held_out]
        scores[held_out] = np.column_stack([member.score(rows) for member in members.values()])
    return scores


def _weigh(scores: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Class-balanced non-negative least squares, pulled towards equal weights.

    The pull fades as the minority grows, and with it the evidence for unequal weights.
    """
    members = scores.shape[1]
    root, pull = np.sqrt(balancing_weights(y)), len(by_class(y)[0]) ** -0.5
    weights, _ = nnls(
        np.vstack([scores * root[:, None], pull * np.eye(members)]),
        np.append(y * root, np.full(members, pull / members)),
    )
    return weights / weights.sum()
