"""Linear and kernel models. They train on a bounded sample, so their cost stops growing."""

from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator
from scipy.special import expit
from sklearn.kernel_approximation import Nystroem
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC, LinearSVC

from samplesift.data.scaling import Scaler, fit_scaler
from samplesift.imbalance.metrics import balancing_weights
from samplesift.imbalance.sampling import Smote, by_class, capped
from samplesift.kernels import threads

EXACT_ROWS = 4000
"""The most rows of each class that an exact SVM, or a logistic model, trains on."""

_EXACT_WORK = 1e10  # rows x rows x columns: a few seconds


class Margin(NamedTuple):
    """Anything with a `decision_function`, on scaled rows."""

    scaler: Scaler
    model: Any

    def score(self, x: np.ndarray) -> np.ndarray:
        def margins(rows: slice) -> np.ndarray:
            return self.model.decision_function(self.scaler(x[rows]))

        return expit(np.concatenate(threads.each(margins, threads.blocks(len(x), 4096))))


class _KernelExpansion(NamedTuple):
    features: Nystroem
    coefficients: np.ndarray
    """One for each feature, then the intercept."""

    def decision_function(self, x: np.ndarray) -> np.ndarray:
        return self.features.transform(x) @ self.coefficients[:-1] + self.coefficients[-1]


def smote_svm(x: np.ndarray, y: np.ndarray, rng: Generator) -> Margin:
    """An RBF SVM, after SMOTE has evened the classes. Large tables get an approximate kernel."""
    scaler, x, y = _scaled_sample(x, y, 2 * EXACT_ROWS, rng)
    minority, majority = by_class(y)
    # Scaling leaves 0/1 columns as they are, so SMOTE still knows them for categories.
    made_up = Smote(x[minority], rng).draw(len(majority) - len(minority))
    x, y = np.concatenate([x, made_up]), np.append(y, np.full(len(made_up), y[minority[0]]))
    if len(majority) <= EXACT_ROWS and len(x) * x.size <= _EXACT_WORK:
        return Margin(scaler, SVC(gamma=_gamma(x), random_state=0).fit(x, y))
    features = _nystroem(x, y, 1.0, 300, rng)
    svm = LinearSVC(dual=False, tol=1e-2, random_state=0).fit(features.transform(x), y)
    return Margin(scaler, make_pipeline(features, svm))


def logistic(x: np.ndarray, y: np.ndarray, rng: Generator) -> Margin:
    """Class-balanced logistic regression."""
    scaler, x, y = _scaled_sample(x, y, EXACT_ROWS, rng)
    return Margin(scaler, LogisticRegression(class_weight="balanced", max_iter=1000).fit(x, y))


def kernel_logistic(
    x: np.ndarray, y: np.ndarray, rng: Generator, sharpness: float, penalty: float, landmarks: int
) -> Margin:
    """Class-balanced logistic regression on an RBF kernel, approximated at a few landmark rows."""
    scaler, x, y = _scaled_sample(x, y, EXACT_ROWS, rng)
    features = _nystroem(x, y, sharpness, landmarks, rng)
    return Margin(scaler, _KernelExpansion(features, newton(features.transform(x), y, penalty)))


def newton(x: np.ndarray, y: np.ndarray, penalty: float) -> np.ndarray:
    """The coefficients, intercept last, of class-balanced logistic regression with an L2 penalty.

    scikit-learn's Newton solver changes the process's warning filters to steer itself, so folds
    on threads could change each other's results.
    """
    x = np.column_stack([x, np.ones(len(x))])
    weights, signs = balancing_weights(y) * len(y), np.where(y, 1.0, -1.0)

    def loss(coefficients: np.ndarray) -> float:
        misfit = weights @ np.logaddexp(0, -signs * (x @ coefficients))
        return misfit + penalty / 2 * coefficients @ coefficients

    found = np.zeros(x.shape[1])
    for _ in range(50):
        p = expit(x @ found)
        gradient = x.T @ (weights * (p - y)) + penalty * found
        root = x * np.sqrt(weights * p * (1 - p))[:, None]
        step = np.linalg.solve(root.T @ root + penalty * np.eye(len(found)), gradient)
        before, promised = loss(found), gradient @ step
        while loss(found - step) > before:  # ends at the latest when the step rounds to nothing
            step /= 2
        found -= step
        if promised < 1e-3 * before:
            break
    return found


def _scaled_sample(
    x: np.ndarray, y: np.ndarray, per_class: int, rng: Generator
) -> tuple[Scaler, np.ndarray, np.ndarray]:
    rows = capped(y, per_class, rng)
    scaler = fit_scaler(sample := x[rows])
    return scaler, scaler(sample), y[rows]


def _gamma(x: np.ndarray) -> float:
    """The RBF parameter at which two typical rows have a similarity of exp(-2)."""
    return 1 / (x.var(axis=0).sum() or 1.0)


def _nystroem(
    x: np.ndarray, y: np.ndarray, sharpness: float, landmarks: int, rng: Generator
) -> Nystroem:
    rows = capped(y, landmarks // 2, rng)
    features = Nystroem(gamma=sharpness * _gamma(x), n_components=len(rows), random_state=0)
    return features.fit(x[rows])
