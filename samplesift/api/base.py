"""The base of all our scikit-learn classifiers."""

from dataclasses import replace
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from samplesift.api.images import is_images
from samplesift.api.inputs import NUMBER_TYPES, dataset_of, features_like, one_for_each, seed_of
from samplesift.data.copies import find_copies
from samplesift.data.dataset import UNLABELLED, Dataset
from samplesift.errors import InputError
from samplesift.kernels import threads
from samplesift.models.classifier import Classifier
from samplesift.models.learner import Learner
from samplesift.recipes.predictor import Predictor


class LearnerClassifier(ClassifierMixin, BaseEstimator):
    """A `Learner` as an estimator, which takes vectors, DataFrames of mixed columns, and images.

    A subclass stores its parameters, `random_state` and `n_jobs`, and defines `as_learner`.
    """

    random_state: Any
    n_jobs: int | None
    _takes_tables = False
    """Whether arrays too are tables, which may be sparse and have gaps."""

    def as_learner(self) -> Learner:
        """The same kind and settings as a config's `model` would give."""
        raise NotImplementedError

    def predict(self, X: Any) -> np.ndarray:
        """Each sample's label."""
        with threads.limit(self.n_jobs):
            samples = self._samples(X)
            return self.classes_[self.classifier_.rank(samples, top=1).predicted]

    def as_predictor(self) -> Predictor:
        """The model as `train` would store it, calibrated on the samples that it was fitted on."""
        check_is_fitted(self, "classifier_")
        if "_training" not in vars(self):
            raise InputError(
                "This classifier was pickled or copied, which leaves behind the samples that its "
                "stored model is calibrated on. Fit it again, and then save it."
            )
        predictor = Predictor.of(self.inputs_, self._training, self.classifier_)
        predictor = replace(predictor, typed_labels=True)
        with threads.limit(self.n_jobs), threads.serial_blas():
            training = self._training
            if training.copies is None:  # `fit` may have had no need to look for them
                copies, _ = find_copies(training.features.fine[training.rows], training.labels)
                training = replace(training, copies=copies)
            return predictor.validated(self.as_learner().abridged(), training, self._seed)[0]

    def _fit(
        self, X: Any, y: Any, groups: Any = None, weights: Any = None, distorted: Any = None
    ) -> Self:
        learner = self.as_learner()
        if not is_plain(y, 1, "biU"):
            y = validate_data(self, y=y)
            check_classification_targets(y)
        with threads.limit(self.n_jobs):
            training, self.inputs_ = dataset_of(
                self._checked(X, reset=True),
                y,
                groups,
                as_table=self._takes_tables,
                with_copies=learner.splits_its_samples,
                with_canvases=learner.takes_canvases,
            )
            if len(training.classes) < 2:
                raise InputError(f"y holds only one class, '{y[0]}'. At least two are needed.")
            if weights is not None:
                training = replace(training, weights=_weights(weights, len(training)))
            if distorted is not None:
                training = replace(training, distorted=_distorted(distorted, training))
            self._training, self._seed = training.labelled(), seed_of(self.random_state)
            self.classifier_ = self._fit_classifier(learner, self._training)
        self.classes_ = training.classes
        return self

    def _fit_classifier(self, learner: Learner, training: Dataset) -> Classifier:
        with threads.serial_blas():
            return Classifier.fit(learner, training, self._seed)

    def _samples(self, X: Any) -> Dataset:
        """New samples, read as the training samples were."""
        check_is_fitted(self, "classifier_")
        features = features_like(self._checked(X, reset=False), self.inputs_)
        return Dataset.of(features, np.full(len(features.fine), UNLABELLED), self.classes_)

    def _checked(self, X: Any, reset: bool) -> Any:
        """scikit-learn's own checks, for all that it understands."""
        if is_images(X) or (not reset and self.inputs_.layout and isinstance(X, pd.DataFrame)):
            return X
        if isinstance(X, pd.DataFrame) or (self._takes_tables and is_plain(X, 2, "f")):
            return validate_data(self, X, skip_check_array=True, reset=reset)
        return validate_data(
            self,
            X,
            reset=reset,
            dtype=NUMBER_TYPES,
            accept_sparse=self._takes_tables,
            ensure_all_finite=not self._takes_tables,
        )

    def __getstate__(self) -> dict[str, Any]:
        """A pickle does not carry the training samples."""
        return {
            name: value for name, value in super().__getstate__().items() if name != "_training"
        }

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.sparse = self._takes_tables
        return tags


def is_plain(array: Any, ndim: int, kinds: str) -> bool:
    """Whether scikit-learn's checks, which take as long as a small fit, have nothing to find."""
    if type(array) is not np.ndarray:
        return False
    return array.ndim == ndim and array.dtype.kind in kinds and array.size > 0


def _weights(given: Any, count: int) -> np.ndarray:
    weights = one_for_each(given, count, "sample_weight").astype(float)
    if not (np.isfinite(weights).all() and weights.min() >= 0 and weights.any()):
        raise InputError("sample_weight needs finite weights, none negative and not all zero.")
    return weights


def _distorted(given: Any, training: Dataset) -> np.ndarray:
    distorted, shape = np.asarray(given), training.features.fine.shape
    if distorted.ndim != 3 or distorted.shape[::2] != shape:
        raise InputError(f"`distorted` has shape {distorted.shape}, but X has {shape}.")
    return distorted
