"""The methods for imbalanced tables as scikit-learn classifiers.

All take arrays, sparse matrices (made dense) and DataFrames, with missing cells, text and dates,
and any labels. Of two classes the rarer is positive. `n_jobs` is a number of threads, and never
changes a result.
"""

from dataclasses import replace
from numbers import Integral
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.random import Generator
from sklearn.utils import check_scalar
from sklearn.utils.validation import check_is_fitted

from samplesift.api.base import LearnerClassifier, is_plain
from samplesift.data.dataset import Dataset
from samplesift.errors import InputError, suggest
from samplesift.imbalance.blend import MEMBERS, BlendLearner
from samplesift.imbalance.learner import TableLearner, without_weightless
from samplesift.imbalance.methods import (
    EasyEnsembleLearner,
    SBALLearner,
    SMOTEBoostLearner,
    SplitBoostLearner,
)
from samplesift.kernels import threads
from samplesift.models.classifier import Classifier
from samplesift.models.learner import Learner

Seed = int | Generator | np.random.RandomState | None


class _TableClassifier(LearnerClassifier):
    _takes_tables = True

    def predict_proba(self, X: Any) -> np.ndarray:
        """Each class's probability, as (samples, classes).

        `BlendClassifier` calibrates it. For the papers' methods it is the class's share of the
        vote, which ranks rows well but overstates a rare class.
        """
        with threads.limit(self.n_jobs):
            samples = self._samples(X)
            return self.classifier_.probabilities(samples)

    def _checked(self, X: Any, reset: bool) -> Any:
        """scikit-learn's checks would add a tenth to a small fit, and find nothing here."""
        if is_plain(X, 2, "f") and not hasattr(self, "feature_names_in_"):
            if reset:
                self.n_features_in_ = X.shape[1]
            if X.shape[1] == getattr(self, "n_features_in_", None):
                return X
        return super()._checked(X, reset)

    def _fit_classifier(self, learner: Learner, training: Dataset) -> Classifier:
        # Plain codes, or True would count as positive even where it is the commoner label.
        coded = replace(training, classes=np.arange(len(training.classes)))
        return Classifier.fit(learner, coded, self._seed)

    @property
    def _model(self) -> Any:
        check_is_fitted(self, "classifier_")
        return self.classifier_.model


class _PaperClassifier(_TableClassifier):
    """Calls a row positive when half the vote does, and so needs no validation."""

    n_rounds: int
    max_depth: int | None
    boosting: str

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Learn from labelled rows.

        Parameters
        ----------
        X : array, sparse matrix or DataFrame
        y : array-like
            More than two classes are learnt one against the rest.
        sample_weight : array-like or None
            Rows are repeated or thinned to match their weights. Those of weight 0 are left out.
        """
        return self._fit(X, y, weights=sample_weight)

    def _learner(self, kind: type[TableLearner], **settings: int) -> Learner:
        depth = None if self.max_depth is None else self._count("max_depth")
        boosting = {"rounds": self._count("n_rounds"), "depth": depth, "boosting": self.boosting}
        return kind.checked(cut="half", calibrate=False, **boosting, **settings)

    def _count(self, name: str, least: int = 1, most: int | None = None) -> int:
        return int(check_scalar(getattr(self, name), name, Integral, min_val=least, max_val=most))


class EasyEnsembleClassifier(_PaperClassifier):
    """AdaBoost on the minority and each of a few samples of the majority (Liu, Wu and Zhou, 2009).

    Parameters
    ----------
    n_subsets : int
        The number of samples.
    n_rounds : int
        Rounds of AdaBoost on each.
    max_depth : int or None
        The most questions on a path through a tree.
    boosting : {"resampling", "reweighting"}
    random_state : int, generator or None
    n_jobs : int or None
    """

    def __init__(
        self,
        n_subsets: int = 4,
        n_rounds: int = 10,
        *,
        max_depth: int | None = None,
        boosting: str = "resampling",
        random_state: Seed = None,
        n_jobs: int | None = None,
    ) -> None:
        self.n_subsets, self.n_rounds = n_subsets, n_rounds
        self.max_depth, self.boosting = max_depth, boosting
        self.random_state, self.n_jobs = random_state, n_jobs

    def as_learner(self) -> Learner:
        return self._learner(EasyEnsembleLearner, subsets=self._count("n_subsets"))


class SplitBoostClassifier(_PaperClassifier):
    """AdaBoost on the minority and each equally large part of the majority (Li and Zhang, 2012).

    Parameters
    ----------
    n_rounds : int
        Rounds of AdaBoost on each part.
    max_depth, boosting, random_state, n_jobs
        As in `EasyEnsembleClassifier`.
    """

    def __init__(
        self,
        n_rounds: int = 10,
        *,
        max_depth: int | None = None,
        boosting: str = "resampling",
        random_state: Seed = None,
        n_jobs: int | None = None,
    ) -> None:
        self.n_rounds, self.max_depth, self.boosting = n_rounds, max_depth, boosting
        self.random_state, self.n_jobs = random_state, n_jobs

    def as_learner(self) -> Learner:
        return self._learner(SplitBoostLearner)


class SMOTEBoostClassifier(_PaperClassifier):
    """AdaBoost with fresh synthetic minority rows in each round (Chawla et al., 2003).

    Parameters
    ----------
    n_rounds : int
    max_depth, boosting, random_state, n_jobs
        As in `EasyEnsembleClassifier`.
    """

    def __init__(
        self,
        n_rounds: int = 40,
        *,
        max_depth: int | None = None,
        boosting: str = "resampling",
        random_state: Seed = None,
        n_jobs: int | None = None,
    ) -> None:
        self.n_rounds, self.max_depth, self.boosting = n_rounds, max_depth, boosting
        self.random_state, self.n_jobs = random_state, n_jobs

    def as_learner(self) -> Learner:
        return self._learner(SMOTEBoostLearner)


class SBALClassifier(_PaperClassifier):
    """Split-boost active learning (Li and Zhang, 2012).

    Parameters
    ----------
    n_parts : int
        The rows are cut into so many parts.
    committee_size : int
        So many of the parts each train a split-boost model. The final model learns from those
        parts, and from the other rows on which the committee disagrees.
    n_rounds : int
        Rounds of AdaBoost on each balanced subset.
    max_depth, boosting, random_state, n_jobs
        As in `EasyEnsembleClassifier`.

    Examples
    --------
    >>> from sklearn.datasets import make_classification
    >>> X, y = make_classification(500, weights=[0.9], random_state=0)
    >>> model = SBALClassifier(random_state=0).fit(X, y)
    >>> 200 <= len(model.sample_indices_) < 500
    True
    """

    def __init__(
        self,
        n_parts: int = 5,
        committee_size: int = 2,
        n_rounds: int = 10,
        *,
        max_depth: int | None = None,
        boosting: str = "resampling",
        random_state: Seed = None,
        n_jobs: int | None = None,
    ) -> None:
        self.n_parts, self.committee_size, self.n_rounds = n_parts, committee_size, n_rounds
        self.max_depth, self.boosting = max_depth, boosting
        self.random_state, self.n_jobs = random_state, n_jobs

    def as_learner(self) -> Learner:
        parts = self._count("n_parts", least=3)
        committee = self._count("committee_size", least=2, most=parts - 1)
        return self._learner(SBALLearner, parts=parts, committee=committee)

    def _fit_classifier(self, learner: Learner, training: Dataset) -> Classifier:
        self._rows = without_weightless(training).rows
        return super()._fit_classifier(learner, training)

    @property
    def sample_indices_(self) -> np.ndarray:
        """The rows that the final model learnt from."""
        kept = [forest.kept for forest in self._model.members.items[0].items]
        return self._rows[np.unique(np.concatenate(kept))]


class BlendClassifier(_TableClassifier):
    """Boosted trees, extra trees and kernel models, weighed by validation inside `fit`.

    `predict_proba` is calibrated on the held-out rows, and `predict` cuts where `metric` peaked on
    them. For a rare class that cut lies well below a probability of a half.

    Parameters
    ----------
    metric : {"auto", "g_mean", "f_measure"}
        "auto" is G-mean for two classes, and the mean F-measure for more.
    costs : dict or None
        As in ``{"missed": 10, "false_alarm": 1}``: cut where the expected cost is least.
    random_state : int, generator or None
    n_jobs : int or None
    """

    def __init__(
        self,
        metric: str = "auto",
        *,
        costs: dict[str, float] | None = None,
        random_state: Seed = None,
        n_jobs: int | None = None,
    ) -> None:
        self.metric, self.costs = metric, costs
        self.random_state, self.n_jobs = random_state, n_jobs

    def as_learner(self) -> Learner:
        if self.metric not in (known := ("auto", "g_mean", "f_measure")):
            raise InputError(f"Unknown metric '{self.metric}'. {suggest(str(self.metric), known)}")
        cut = "tuned" if self.metric == "auto" else self.metric
        return BlendLearner.checked(cut=cut, costs=self.costs)

    def fit(self, X: Any, y: Any, groups: Any = None, sample_weight: Any = None) -> Self:
        """Learn from labelled rows.

        Parameters
        ----------
        X : array, sparse matrix or DataFrame
        y : array-like
        groups : array-like or None
            Rows of one group stay together in the inner validation, as copies of a row do.
        sample_weight : array-like or None
            How much each row counts, in the calibration too. Rows of weight 0 are left out.
        """
        return self._fit(X, y, groups, sample_weight)

    @property
    def weights_(self) -> pd.DataFrame:
        """Each member's share, in a column. There is a row for each class, or the rarer of two."""
        model = self._model
        targets = self.classes_ if len(self.classes_) > 2 else self.classes_[[model.positive]]
        return pd.DataFrame([model.pooling.shares] * len(targets), targets, list(MEMBERS))
