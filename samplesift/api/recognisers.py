"""The recognisers as scikit-learn classifiers."""

from numbers import Integral, Real
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import check_consistent_length, check_random_state, check_scalar
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from samplesift.data.arrays import ready_features
from samplesift.data.dataset import Dataset
from samplesift.data.samples import Features
from samplesift.errors import InputError, check_choice
from samplesift.hcl.directional import COARSE, FINE
from samplesift.kernels import threads
from samplesift.models.classifier import Classifier
from samplesift.models.ranking import Ranking
from samplesift.models.templates import Distance
from samplesift.recipes.kinds import make_learner

_TYPES = [np.float32, np.float64, np.uint8]


class _Classifier(ClassifierMixin, BaseEstimator):
    n_jobs: int | None
    random_state: Any = 0

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """`groups` names each sample's writer; settings are then chosen on held-out writers."""
        return self._fit(X, y, groups, None)

    def rank(self, X: Any, top: int = 2) -> Ranking:
        """Each sample's `top` nearest classes, as positions in `classes_`, with their distances."""
        check_is_fitted(self)
        check_scalar(top, "top", Integral, min_val=1)
        features = self._features(validate_data(self, X, reset=False, dtype=_TYPES))
        with threads.limit(self.n_jobs):
            return self.recogniser_.rank(
                Dataset.of(features, np.zeros(len(features.fine), int)), top
            )

    def predict(self, X: Any) -> np.ndarray:
        nearest = self.rank(X, top=1).predicted
        return self.classes_[nearest]

    def decision_function(self, X: Any) -> np.ndarray:
        """Minus the distance to every class; for two classes, the second's lead over the first.

        This skips the coarse stage and builds a samples x classes matrix: `rank` does neither.
        """
        check_is_fitted(self)
        classes, distances = self.rank(X, top=len(self.classes_))
        scores = -np.take_along_axis(distances, classes.argsort(axis=1), axis=1)
        return scores[:, 1] - scores[:, 0] if len(self.classes_) == 2 else scores

    def _recipe(self) -> Any:
        raise NotImplementedError

    def _fit(self, X: Any, y: Any, groups: Any, distorted: np.ndarray | None) -> Self:
        X, y = validate_data(self, X, y, dtype=_TYPES)
        check_classification_targets(y)
        check_consistent_length(y, groups)
        recipe = self._recipe()
        check_scalar(recipe.candidates, "candidates", Integral, min_val=2)
        if distorted is not None and (distorted.ndim != 3 or distorted.shape[::2] != X.shape):
            raise InputError(f"`distorted` has shape {distorted.shape}, but X has {X.shape}.")
        self.directional_ = X.shape[1] == COARSE + FINE and _are_bytes(X)
        self.classes_, labels = np.unique(y, return_inverse=True)
        writers = None if groups is None else np.unique(groups, return_inverse=True)[1]
        training = Dataset.of(self._features(X), labels, groups=writers, distorted=distorted)
        with threads.limit(self.n_jobs), threads.serial_blas():
            self.recogniser_ = Classifier.fit(recipe, training, seed_of(self.random_state))
        return self

    def _features(self, X: np.ndarray) -> Features:
        """`DirectionalFeatures`' output falls into its two parts; anything else is all fine."""
        if not self.directional_:
            return ready_features(np.ascontiguousarray(X), np.arange(len(X)), "X")
        if not _are_bytes(X):
            raise InputError("The classifier was fitted on DirectionalFeatures' counts; X is not.")
        return Features(X[:, COARSE:].astype(np.uint8), X[:, :COARSE].astype(np.uint8))


def seed_of(random_state: Any) -> int:
    """A number seeds as the config's `seed` does; None and a RandomState draw one."""
    if isinstance(random_state, Integral):
        return int(random_state)
    return check_random_state(random_state).randint(2**31)


def _are_bytes(X: np.ndarray) -> bool:
    return X.dtype == np.uint8 or bool((X.clip(0, 255).round() == X).all())


class TemplateClassifier(_Classifier):
    """The two-stage template matcher of Ren (2007), for `DirectionalFeatures` or any vectors.

    Parameters
    ----------
    candidates : int
        How many classes the coarse stage passes on.
    distance : {"weighted-euclidean", "weighted-city-block", "city-block"}
    refined : bool
        Improve the templates by gradient steps, stopped by held-out training samples.
    random_state : int, RandomState or None
    n_jobs : int or None
        Threads; None is one, and -1 is every core. Results do not depend on it.

    Examples
    --------
    >>> model = TemplateClassifier().fit([[0, 0], [1, 0], [8, 9], [9, 9]], list("aabb"))
    >>> model.predict([[2, 1]]).tolist()
    ['a']
    """

    def __init__(
        self,
        candidates: int = 30,
        *,
        distance: Distance = "weighted-euclidean",
        refined: bool = False,
        random_state: Any = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.candidates = candidates
        self.distance = distance
        self.refined = refined
        self.random_state = random_state
        self.n_jobs = n_jobs

    def _recipe(self) -> Any:
        check_choice("distance", self.distance, Distance)
        return make_learner(
            {
                "kind": "refined" if self.refined else "templates",
                "candidates": self.candidates,
                "distance": self.distance,
            }
        )


class MQDFClassifier(_Classifier):
    """The modified quadratic discriminant (Kimura and others, 1987) in a discriminant subspace.

    Parameters
    ----------
    candidates, random_state, n_jobs
        As for `TemplateClassifier`.
    dimensions, axes : int or None
        The size of the projection, and the principal axes kept for each class. None is 256 and
        64, or 160 and 32 beyond 500 classes.
    minor_variance : float or None
        The variance off those axes, in mean variances. None lets held-out samples choose it.
    discriminative : bool
        Pay extra attention to boundary samples.

    Examples
    --------
    >>> model = MQDFClassifier().fit([[0, 0], [1, 0], [8, 9], [9, 9]], list("aabb"))
    >>> model.predict([[7, 7]]).tolist()
    ['b']
    """

    def __init__(
        self,
        candidates: int = 30,
        *,
        dimensions: int | None = None,
        axes: int | None = None,
        minor_variance: float | None = None,
        discriminative: bool = True,
        random_state: Any = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.candidates = candidates
        self.dimensions = dimensions
        self.axes = axes
        self.minor_variance = minor_variance
        self.discriminative = discriminative
        self.random_state = random_state
        self.n_jobs = n_jobs

    def fit(self, X: Any, y: Any, groups: Any = None, distorted: Any = None) -> Self:
        """`distorted` is what `GradientFeatures.distorted` gives for the same images."""
        return self._fit(X, y, groups, None if distorted is None else np.asarray(distorted))

    def _recipe(self) -> Any:
        for name, kind in (("dimensions", Integral), ("axes", Integral), ("minor_variance", Real)):
            if (value := getattr(self, name)) is not None:
                check_scalar(value, name, kind, min_val=0, include_boundaries="neither")
        names = ("candidates", "dimensions", "axes", "minor_variance", "discriminative")
        return make_learner({"kind": "mqdf"} | {name: getattr(self, name) for name in names})
