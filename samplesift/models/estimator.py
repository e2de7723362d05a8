"""The user's own scikit-learn-style classifier as a learner."""

import inspect
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from importlib import import_module
from typing import Any, ClassVar, Self

import numpy as np
from pydantic import Field, field_validator, model_validator
from scipy.special import softmax
from sklearn import clone
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.pipeline import Pipeline
from sklearn.utils.validation import has_fit_parameter

from samplesift.data.dataset import Dataset
from samplesift.data.samples import Features
from samplesift.errors import InputError
from samplesift.models.learner import Learner
from samplesift.models.ranking import Ranking, rank_by_odds, rank_by_probability

_SCORERS = ("decision_function", "predict_proba")
_CONSTANTS = {"true": True, "false": False, "none": None}


@dataclass(frozen=True)
class GivenSamples:
    """Samples in a Python caller's own container. Blocks are taken as from `Features`."""

    fine: Any

    def take(self, rows: np.ndarray | slice) -> "GivenSamples":
        samples = self.fine
        if isinstance(samples, list | tuple):
            positions = range(len(samples))[rows] if isinstance(rows, slice) else rows
            return GivenSamples([samples[position] for position in positions])
        if hasattr(samples, "tocsr"):
            return GivenSamples(samples.tocsr()[rows])
        return GivenSamples(
            samples.iloc[rows] if hasattr(samples, "iloc") else np.asarray(samples)[rows]
        )


@dataclass(frozen=True)
class FittedEstimator:
    """Ranks classes by an estimator's scores."""

    estimator: Any

    def rank(self, features: Features, top: int, own: np.ndarray | None = None) -> Ranking:
        if hasattr(self.estimator, "rank"):  # one of our recognisers
            return self.estimator.rank(features.fine, top)
        if hasattr(self.estimator, "decision_function"):
            return rank_by_odds(self._margins(features), top)
        return rank_by_probability(self.estimator.predict_proba(features.fine), top)

    def probabilities(self, features: Features) -> np.ndarray:
        """The estimator's own, or else the softmax of its margins."""
        if hasattr(self.estimator, "predict_proba"):
            return np.asarray(self.estimator.predict_proba(features.fine), float)
        return softmax(self._margins(features), axis=1)

    def _margins(self, features: Features) -> np.ndarray:
        margins = np.asarray(self.estimator.decision_function(features.fine), float)
        if margins.ndim == 1:
            return np.column_stack([np.zeros_like(margins), margins])
        if _scores_pairs(self.estimator):
            return _worst_duels(margins, len(self.estimator.classes_))
        return margins


class EstimatorLearner(Learner):
    """Any classifier in scikit-learn's style. Its models cannot be stored."""

    kind: str = "estimator"
    estimator: Any
    """The classifier's class, such as `lightgbm.LGBMClassifier`. Its module is imported."""
    params: dict[str, Any] = Field(default={})
    """The arguments of the class."""
    name: str | None = Field(None, max_length=100)
    """What the results call it. By default, the name of the class."""

    takes_weights: ClassVar = True
    takes_given_samples: ClassVar = True

    @field_validator("params")
    @classmethod
    def _type_the_values(cls, params: dict[str, Any]) -> dict[str, Any]:
        return {name: _typed(value) for name, value in params.items()}

    @model_validator(mode="after")
    def _check_the_classifier(self) -> Self:
        if not any(hasattr(built := self._build(0), scorer) for scorer in _SCORERS):
            raise ValueError(
                f"{type(built).__name__} gives no score for each class. "
                "Use a classifier with `predict_proba` or `decision_function`."
            )
        return self

    @property
    def title(self) -> str:
        if isinstance(self.estimator, str):
            return self.name or self.estimator.rpartition(".")[2]
        return self.name or type(self.estimator).__name__

    def fit(self, training: Dataset, seed: int) -> FittedEstimator:
        estimator, options = self._build(seed), {}
        if training.weights is not None:
            options[_weight_argument(estimator)] = training.weights
        if training.given is None:
            samples, labels = training.features.fine[training.rows], training.labels
            if isinstance(weights := estimator.get_params().get("class_weight"), dict):
                estimator.set_params(class_weight=_by_code(weights, training.classes))
        else:  # with the caller's own labels, which `class_weight` may name
            samples = training.given.take(training.rows).fine
            labels = training.classes[training.labels]
        with self._blamed():
            estimator.fit(samples, labels, **options)
        return FittedEstimator(estimator)

    def _build(self, seed: int) -> Any:
        if isinstance(self.estimator, str):
            kind = _classifier_class(self.estimator)
            with self._blamed():
                estimator = kind(**self.params)
        else:
            estimator = clone(self.estimator)
        # To scikit-learn no `n_jobs` means one thread; to LightGBM and XGBoost, every core.
        is_scikit_learns = type(estimator).__module__.startswith("sklearn.")
        for name, value in estimator.get_params().items():
            if name.endswith("random_state") and value is None:
                estimator.set_params(**{name: seed})
            elif name == "n_jobs" and value is None and not is_scikit_learns:
                estimator.set_params(**{name: 1})
            elif name.endswith("decision_function_shape"):  # a wrapper expects a score a class
                estimator.set_params(**{name: "ovr"})
        if _scores_pairs(estimator):
            _last_step(estimator).set_params(decision_function_shape="ovo")
        return estimator

    @contextmanager
    def _blamed(self) -> Iterator[None]:
        """A config's estimator fails with a message; a Python caller's keeps its own exception."""
        try:
            yield
        except Exception as error:
            if not isinstance(self.estimator, str):
                raise
            raise InputError(f"{self.estimator} failed ({error}). Check its `params`.") from error


def _classifier_class(name: str) -> type:
    """The named class, which is looked at and not yet called."""
    module, _, last = name.rpartition(".")
    if not module or not all(part.isidentifier() and part[:2] != "__" for part in name.split(".")):
        raise ValueError(f"'{name}' names no class. Write it as in sklearn.svm.SVC.")
    try:
        found = getattr(import_module(module), last)
    except (ImportError, AttributeError) as error:
        raise ValueError(
            f"cannot import {name} ({error}). Install it, or set PYTHONPATH."
        ) from None
    if not inspect.isclass(found):
        is_classifier = False
    elif issubclass(found, BaseEstimator):
        is_classifier = issubclass(found, ClassifierMixin)
    else:
        is_classifier = all(hasattr(found, m) for m in ("fit", "get_params", "predict_proba"))
    if not is_classifier:
        raise ValueError(f"{name} is no classifier class. Name one such as sklearn.svm.SVC.")
    return found


def _last_step(estimator: Any) -> Any:
    return _last_step(estimator[-1]) if isinstance(estimator, Pipeline) else estimator


def _scores_pairs(estimator: Any) -> bool:
    """Whether it is a support vector machine that holds a duel between each two classes."""
    return hasattr(_last_step(estimator), "decision_function_shape")


def _worst_duels(duels: np.ndarray, classes: int) -> np.ndarray:
    """Score each class by its worst duel. A count of votes would not say how close the call was."""
    worst = np.full((len(duels), classes), np.inf)
    ends = np.cumsum(np.arange(classes - 1, 1, -1))
    for first, against_later in enumerate(np.split(duels, ends, axis=1)):
        worst[:, first] = np.minimum(worst[:, first], against_later.min(axis=1))
        worst[:, first + 1 :] = np.minimum(worst[:, first + 1 :], -against_later)
    return worst


def _by_code(weights: dict[Any, float], classes: np.ndarray) -> dict[int, float]:
    """`class_weight` names labels, but the estimator is given their codes."""
    by_name = {str(label).lower(): weight for label, weight in weights.items()}
    return {code: by_name.get(str(name).lower(), 1.0) for code, name in enumerate(classes.tolist())}


def _weight_argument(estimator: Any) -> str:
    """The name under which `fit` takes the samples' weights."""
    if isinstance(estimator, Pipeline):
        name, last = estimator.steps[-1]
        return f"{name}__{_weight_argument(last)}"
    if not has_fit_parameter(estimator, "sample_weight"):
        raise InputError(f"{type(estimator).__name__} takes no sample weights. Do without them.")
    return "sample_weight"


def _typed(value: Any) -> Any:
    """A config's values are text until a schema types them, and `params` has no schema."""
    if isinstance(value, dict):
        return {_typed(key): _typed(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_typed(item) for item in value]
    if isinstance(value, str):
        for number in (int, float):
            with suppress(ValueError):
                if np.isfinite(typed := number(value)):
                    return typed
        return _CONSTANTS.get(value.lower(), value)
    return value
