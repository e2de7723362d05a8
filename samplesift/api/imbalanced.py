"""The methods as scikit-learn classifiers.

All take arrays, sparse matrices (made dense) and DataFrames, with missing cells and text columns,
and any labels. More than two classes are learnt one against the rest. `n_jobs` is a number of
threads, and never changes a result.
"""

from numbers import Integral
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.random import Generator
from scipy.sparse import issparse
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags, check_consistent_length, check_random_state, check_scalar
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from samplesift.errors import InputError, suggest
from samplesift.imbalance import boosting
from samplesift.imbalance.blend import blend
from samplesift.imbalance.metrics import THRESHOLD_METRICS
from samplesift.imbalance.model import Model
from samplesift.imbalance.old_encoding import Encoder, text_columns
from samplesift.imbalance.sbal import SubsetModel, sbal
from samplesift.kernels import threads

Seed = int | Generator | np.random.RandomState | None


class _Classifier(ClassifierMixin, BaseEstimator):
    """Checks and encodes the input, and leaves one two-class problem at a time to `_fit_one`."""

    random_state: Seed
    n_jobs: int | None

    def _fit_one(self, x: np.ndarray, y: np.ndarray, rng: Generator) -> Model:
        raise NotImplementedError

    def fit(self, X: Any, y: Any) -> Self:
        return self._fit(X, y)

    def _fit(self, X: Any, y: Any, **per_row: Any) -> Self:
        if not _is_plain(y, 1, "biU"):
            y = validate_data(self, y=y)
            check_classification_targets(y)
        table = self._table(X, has_text=bool(text_columns(X)), reset=True)
        check_consistent_length(table, y, *per_row.values())
        self.classes_ = np.unique(y)
        if len(self.classes_) < 2:
            raise InputError(f"y holds only one class, '{y[0]}'. At least two are needed.")
        self.encoder_ = Encoder(table)
        x, rng = self.encoder_(table), _generator(self.random_state)
        self.targets_ = self._targets(y)
        with threads.limit(self.n_jobs):
            self.models_ = [self._fit_one(x, y == label, rng, **per_row) for label in self.targets_]
        return self

    def _targets(self, y: np.ndarray) -> np.ndarray:
        """The classes that get a model: all of them, or the rarer of two."""
        if len(self.classes_) > 2:
            return self.classes_
        return self.classes_[[int(2 * np.count_nonzero(y == self.classes_[1]) <= len(y))]]

    def _table(self, X: Any, has_text: bool, reset: bool) -> Any:
        if has_text or _is_plain(X, 2, "f"):
            validate_data(self, X, skip_check_array=True, reset=reset)
            return pd.DataFrame(X) if has_text else X
        X = validate_data(
            self, X, reset=reset, accept_sparse="csr", dtype=np.float64, ensure_all_finite=False
        )
        return X.toarray() if issparse(X) else X

    def predict_proba(self, X: Any) -> np.ndarray:
        """Each class's share of the vote. It ranks rows well, but is no calibrated probability."""
        check_is_fitted(self, "models_")
        x = self.encoder_(self._table(X, has_text=bool(self.encoder_.levels), reset=False))
        with threads.limit(self.n_jobs):
            scores = np.column_stack([model.score(x) for model in self.models_])
        if len(self.classes_) > 2:
            scores += 1e-12  # a row that no model claims gets equal shares
            return scores / scores.sum(axis=1, keepdims=True)
        scores[scores == 0.5] = np.nextafter(0.5, 1)  # a tie goes to the positive class
        return np.where(self.classes_ == self.targets_[0], scores, 1 - scores)

    def predict(self, X: Any) -> np.ndarray:
        best = self.predict_proba(X).argmax(axis=1)
        return self.classes_[best]

    def _count(self, name: str, least: int = 1, most: int | None = None) -> int:
        return check_scalar(getattr(self, name), name, Integral, min_val=least, max_val=most)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.sparse = True
        return tags


def _is_plain(array: Any, ndim: int, kinds: str) -> bool:
    """Whether scikit-learn's checks, which take as long as a small fit, have nothing to find."""
    if type(array) is not np.ndarray:
        return False
    return array.ndim == ndim and array.dtype.kind in kinds and array.size > 0


def _generator(seed: Seed) -> Generator:
    if seed is None or isinstance(seed, np.random.RandomState):
        return np.random.default_rng(check_random_state(seed).randint(2**31 - 1))
    return np.random.default_rng(seed)


class EasyEnsembleClassifier(_Classifier):
    """`n_rounds` of AdaBoost on the minority and each of `n_subsets` samples of the majority.

    Liu, Wu and Zhou, 2009.
    """

    def __init__(
        self,
        n_subsets: int = 4,
        n_rounds: int = 10,
        *,
        random_state: Seed = None,
        n_jobs: int | None = None,
    ) -> None:
        self.n_subsets, self.n_rounds = n_subsets, n_rounds
        self.random_state, self.n_jobs = random_state, n_jobs

    def _fit_one(self, x: np.ndarray, y: np.ndarray, rng: Generator) -> Model:
        return boosting.easy_ensemble(x, y, rng, self._count("n_subsets"), self._count("n_rounds"))


class SplitBoostClassifier(_Classifier):
    """`n_rounds` of AdaBoost on the minority and each equally large part of the majority.

    Li and Zhang, 2012.
    """

    def __init__(
        self, n_rounds: int = 10, *, random_state: Seed = None, n_jobs: int | None = None
    ) -> None:
        self.n_rounds, self.random_state, self.n_jobs = n_rounds, random_state, n_jobs

    def _fit_one(self, x: np.ndarray, y: np.ndarray, rng: Generator) -> Model:
        return boosting.split_boost(x, y, rng, self._count("n_rounds"))


class SMOTEBoostClassifier(_Classifier):
    """`n_rounds` of AdaBoost, each with fresh synthetic minority rows.

    Chawla, Lazarevic, Hall and Bowyer, 2003.
    """

    def __init__(
        self, n_rounds: int = 40, *, random_state: Seed = None, n_jobs: int | None = None
    ) -> None:
        self.n_rounds, self.random_state, self.n_jobs = n_rounds, random_state, n_jobs

    def _fit_one(self, x: np.ndarray, y: np.ndarray, rng: Generator) -> Model:
        return boosting.smoteboost(x, y, rng, self._count("n_rounds"))


class SBALClassifier(_Classifier):
    """Split-boost active learning (Li and Zhang, 2012).

    The rows are cut into `n_parts` parts, of which `committee_size` each train a split-boost
    model. The final model learns from those parts, and from the other rows on which the committee
    disagrees; `sample_indices_` lists them all.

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
        random_state: Seed = None,
        n_jobs: int | None = None,
    ) -> None:
        self.n_parts, self.committee_size, self.n_rounds = n_parts, committee_size, n_rounds
        self.random_state, self.n_jobs = random_state, n_jobs

    def _fit_one(self, x: np.ndarray, y: np.ndarray, rng: Generator) -> SubsetModel:
        parts = self._count("n_parts", least=3)
        committee = self._count("committee_size", least=2, most=parts - 1)
        return sbal(x, y, rng, parts, committee, self._count("n_rounds"))

    @property
    def sample_indices_(self) -> np.ndarray:
        models: list[Any] = self.models_
        return np.unique(np.concatenate([model.kept for model in models]))


class BlendClassifier(_Classifier):
    """Tree ensembles, linear and kernel models, weighed by cross-validation inside `fit`.

    `predict` cuts where `metric`, "g_mean" or "f_measure", peaked on the out-of-fold scores. Of two
    classes the rarer counts as positive. `weights_` gives each member's weight.
    """

    def __init__(
        self, metric: str = "g_mean", *, random_state: Seed = None, n_jobs: int | None = None
    ) -> None:
        self.metric, self.random_state, self.n_jobs = metric, random_state, n_jobs

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """Rows with equal `groups` stay together in the inner cross-validation."""
        if groups is not None:
            groups, _ = pd.factorize(np.asarray(groups), use_na_sentinel=False)
        return self._fit(X, y, groups=groups)

    def _fit_one(
        self, x: np.ndarray, y: np.ndarray, rng: Generator, groups: np.ndarray | None = None
    ) -> Model:
        if self.metric not in THRESHOLD_METRICS:
            advice = suggest(str(self.metric), THRESHOLD_METRICS)
            raise InputError(f"Unknown metric '{self.metric}'. {advice}")
        return blend(x, y, rng, self.metric, groups)

    @property
    def weights_(self) -> pd.DataFrame:
        """A row for each class that has a model, and a column for each member."""
        models: list[Any] = self.models_
        return pd.DataFrame([model.weights for model in models], index=self.targets_)
