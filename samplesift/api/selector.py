"""Sample selection for any scikit-learn classifier."""

from functools import partial
from numbers import Integral, Real
from typing import Any, Literal, Self

import numpy as np
from sklearn import clone
from sklearn.base import BaseEstimator
from sklearn.utils import check_consistent_length, check_scalar
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import validate_data

from samplesift.api.recognisers import TemplateClassifier, seed_of
from samplesift.errors import InputError, check_choice
from samplesift.kernels import threads
from samplesift.models.ranking import Ranking, Recognise
from samplesift.selection.audit import find_suspects
from samplesift.selection.confidence import confidence
from samplesift.selection.steps import Plan, Stop, select
from samplesift.selection.subsets import Method, Verdict

Measure = Literal["c1", "c2", "c3"]

_SCORES_AT_ONCE = 1 << 23


class ConfidenceSelector(BaseEstimator):
    """Keep the boundary samples of each class (Ren 2007), as an imbalanced-learn sampler.

    Parameters
    ----------
    estimator : classifier or None
        Needs `predict_proba` or `decision_function`. None is a `TemplateClassifier`.
    method : {"a", "b", "c", "random"}
        Misrecognised samples shrink in proportion (a), all stay (b) or all go (c).
    confidence : {"c1", "c2", "c3"}
    unit : int or float
        What each class loses at each step: a count, or a share below 1.
    steps : int or None
        Take exactly this many steps, even past the stopping point.
    stop : {"training", "held-out"}
        The accuracy that the stopping rule watches.
    keep : int, float or None
        In place of the stopping rule, end at this many samples, or at this share below 1.
    rerank : bool
        Rank the remaining samples afresh at each step.
    drop_bad : bool
        First leave out the samples that 5-fold cross-validation confidently puts in another class.
    random_state : int, RandomState or None
    n_jobs : int or None
        Threads for samplesift's own classifiers.

    Attributes
    ----------
    sample_indices_ : ndarray
        The rows that were kept, in rising order.
    curve_ : ndarray of shape (steps + 1, 2)
        The number of samples and the training accuracy at each step.
    step_ : int
        The chosen step.

    Examples
    --------
    >>> X, y = [[0], [1], [2], [3], [6], [7], [8], [9]], list("aaaabbbb")
    >>> ConfidenceSelector(keep=0.5, confidence="c2").fit_resample(X, y)
    ([[2], [3], [6], [7]], ['a', 'a', 'b', 'b'])
    """

    def __init__(
        self,
        estimator: Any = None,
        *,
        method: Method = "b",
        confidence: Measure = "c3",
        unit: float = 20,
        steps: int | None = None,
        stop: Stop = "training",
        keep: float | None = None,
        rerank: bool = False,
        drop_bad: bool = False,
        random_state: Any = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.estimator = estimator
        self.method = method
        self.confidence = confidence
        self.unit = unit
        self.steps = steps
        self.stop = stop
        self.keep = keep
        self.rerank = rerank
        self.drop_bad = drop_bad
        self.random_state = random_state
        self.n_jobs = n_jobs

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """`groups` names each sample's writer, for `stop="held-out"`."""
        validate_data(self, X, y, skip_check_array=True)
        check_classification_targets(y)
        check_consistent_length(X, y, groups)
        plan, targets = self._plan(), np.ravel(y)
        classes, labels = np.unique(targets, return_inverse=True)
        if len(labels) != len(y) or len(classes) < 2:
            raise InputError("y needs one label a sample, and to have more than 1 class.")
        writers = None if groups is None else np.unique(groups, return_inverse=True)[1]
        samples = X.tocsr() if hasattr(X, "tocsr") else X
        everything = np.arange(len(labels))

        def train(rows: np.ndarray) -> Recognise:
            model = TemplateClassifier() if self.estimator is None else clone(self.estimator)
            model.fit(_take(samples, rows), targets[rows])
            return partial(
                _rank, model, samples, np.searchsorted(classes, np.unique(targets[rows]))
            )

        def trial(kept: np.ndarray) -> Verdict:
            ranking = train(everything[kept])(everything, 2)
            return Verdict(confidence(ranking, self.confidence), ranking.predicted == labels)

        with threads.limit(self.n_jobs):
            pool = np.ones(len(labels), bool)
            if self.drop_bad:
                pool = find_suspects(train, labels, 5, plan.seed).spare(labels)
            curve = select(trial, labels, pool, plan, writers)
        self.sample_indices_, self.step_ = everything[curve.kept], curve.chosen
        self.curve_ = np.array([(step.kept.sum(), step.accuracy) for step in curve.steps])
        return self

    def fit_resample(self, X: Any, y: Any, groups: Any = None) -> tuple[Any, Any]:
        """The kept samples and labels, in the containers that they came in."""
        rows = self.fit(X, y, groups).sample_indices_
        return _take(X, rows), _take(y, rows)

    def _plan(self) -> Plan:
        for name, choices in (("method", Method), ("confidence", Measure), ("stop", Stop)):
            check_choice(name, getattr(self, name), choices)
        for name, kind in (("unit", Real), ("keep", Real), ("steps", Integral)):
            if (value := getattr(self, name)) is not None:
                check_scalar(value, name, kind, min_val=0, include_boundaries="neither")
        seed = seed_of(self.random_state)
        return Plan(self.method, self.unit, self.steps, self.stop, self.keep, self.rerank, seed)


def _take(data: Any, rows: np.ndarray) -> Any:
    if isinstance(data, list | tuple):
        return [data[row] for row in rows]
    if hasattr(data, "tocsr"):
        return data.tocsr()[rows]
    return data.iloc[rows] if hasattr(data, "iloc") else np.asarray(data)[rows]


def _rank(model: Any, samples: Any, codes: np.ndarray, rows: np.ndarray, top: int) -> Ranking:
    """`codes` maps the model's classes to those of the whole training set."""
    if hasattr(model, "rank"):
        classes, distances = model.rank(_take(samples, rows), top)
        return Ranking(codes[classes], distances)
    parts = []
    for span in threads.blocks(len(rows), 1 + _SCORES_AT_ONCE // len(codes)):
        distances = _distances(model, _take(samples, rows[span]), len(codes))
        nearest = np.argsort(distances, axis=1, kind="stable")[:, :top]
        parts.append((codes[nearest], np.take_along_axis(distances, nearest, axis=1)))
    return Ranking(*map(np.concatenate, zip(*parts, strict=True)))


def _distances(model: Any, samples: Any, classes: int) -> np.ndarray:
    """Scores as distances: 1 - log(probability), by a softmax where the scores are margins.

    The 1 keeps c3 from rounding to 1 for every sample that the classifier is sure of.
    """
    if hasattr(model, "decision_function"):
        scores = np.asarray(model.decision_function(samples), float)
        scores = np.column_stack([np.zeros_like(scores), scores]) if scores.ndim == 1 else scores
        if scores.shape[1] == classes:  # not so for one-against-one scores
            return 1 + np.logaddexp.reduce(scores, axis=1, keepdims=True) - scores
    if hasattr(model, "predict_proba"):
        return 1 - np.log(np.maximum(model.predict_proba(samples), 1e-30))
    raise InputError(
        f"{type(model).__name__} gives no score for each class. "
        "Use a classifier with `predict_proba` or `decision_function`."
    )
