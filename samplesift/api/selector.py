"""Sample selection for any scikit-learn classifier."""

from numbers import Integral, Real
from typing import Any, Literal, Self

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils import check_consistent_length, check_scalar
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import validate_data

from samplesift.api.inputs import seed_of
from samplesift.api.recognisers import TemplateClassifier
from samplesift.data.dataset import Dataset
from samplesift.errors import InputError, check_choice
from samplesift.kernels import threads
from samplesift.models.classifier import Classifier
from samplesift.models.estimator import EstimatorLearner, GivenSamples
from samplesift.selection.audit import find_suspects
from samplesift.selection.confidence import confidence
from samplesift.selection.steps import Plan, Stop, select
from samplesift.selection.subsets import Method, Verdict

Measure = Literal["c1", "c2", "c3"]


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
        samples = GivenSamples(X.tocsr() if hasattr(X, "tocsr") else X)
        data = Dataset.of(
            np.empty((len(labels), 0)), labels, classes, groups=writers, given=samples
        )
        learner = EstimatorLearner.checked(
            estimator=TemplateClassifier() if self.estimator is None else self.estimator
        )
        everything = np.arange(len(labels))

        def trial(kept: np.ndarray) -> Verdict:
            ranking = Classifier.fit(learner, data.take(kept), plan.seed).rank(data)
            return Verdict(confidence(ranking, self.confidence), ranking.predicted == labels)

        with threads.limit(self.n_jobs):
            pool = np.ones(len(labels), bool)
            if self.drop_bad:
                pool = find_suspects(learner, data, 5, plan.seed).spare(labels)
            curve = select(trial, data, pool, plan)
        self.sample_indices_, self.step_ = everything[curve.kept], curve.chosen
        self.curve_ = np.array([(step.kept.sum(), step.accuracy) for step in curve.steps])
        return self

    def fit_resample(self, X: Any, y: Any, groups: Any = None) -> tuple[Any, Any]:
        """The kept samples and labels, in the containers that they came in."""
        rows = self.fit(X, y, groups).sample_indices_
        return GivenSamples(X).take(rows).fine, GivenSamples(y).take(rows).fine

    def _plan(self) -> Plan:
        for name, choices in (("method", Method), ("confidence", Measure), ("stop", Stop)):
            check_choice(name, getattr(self, name), choices)
        for name, kind in (("unit", Real), ("keep", Real), ("steps", Integral)):
            if (value := getattr(self, name)) is not None:
                check_scalar(value, name, kind, min_val=0, include_boundaries="neither")
        seed = seed_of(self.random_state)
        return Plan(self.method, self.unit, self.steps, self.stop, self.keep, self.rerank, seed)
