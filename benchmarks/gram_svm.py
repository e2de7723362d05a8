"""scikit-learn's RBF support vector machine, with its kernel worked out by BLAS."""

from typing import Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.svm import SVC
from sklearn.utils.multiclass import _ovr_decision_function


class GramSVC(ClassifierMixin, BaseEstimator):
    """Gives the answers of `SVC(C=C)`, many times faster on wide vectors."""

    def __init__(self, C: float = 10, decision_function_shape: str = "ovr") -> None:
        self.C = C
        self.decision_function_shape = decision_function_shape

    def fit(self, X: np.ndarray, y: np.ndarray) -> Self:
        self.gamma_ = 1 / (X.shape[1] * X.var())
        if X.shape[1] < 64:  # libsvm works out only the part of the kernel that it needs
            self.svc_ = SVC(C=self.C, gamma=self.gamma_).fit(X, y)
        else:
            self.svc_ = SVC(C=self.C, kernel="precomputed").fit(self._kernel(X, X), y)
        self.classes_, self.support_vectors_ = self.svc_.classes_, X[self.svc_.support_]
        return self

    def decision_function(self, X: np.ndarray) -> np.ndarray:
        """For three classes or more."""
        kernel, ends = self._kernel(self.support_vectors_, X), np.cumsum(self.svc_.n_support_)[:-1]
        coefficients = np.split(self.svc_.dual_coef_.astype(np.float32), ends, axis=1)
        sums = np.stack([c @ k for c, k in zip(coefficients, np.split(kernel, ends), strict=True)])
        first, second = np.triu_indices(len(self.classes_), 1)
        intercepts = self.svc_.intercept_.astype(np.float32)[:, None]
        duels = (sums[first, second - 1] + sums[second, first] + intercepts).T
        if self.decision_function_shape == "ovo":
            return duels
        return _ovr_decision_function(duels < 0, -duels, len(self.classes_))

    def predict(self, X: np.ndarray) -> np.ndarray:
        return self.classes_[self.decision_function(X).argmax(axis=1)]

    def _kernel(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        kernel = first @ second.T
        kernel -= np.square(first).sum(axis=1, keepdims=True) / 2
        kernel -= np.square(second).sum(axis=1) / 2
        kernel *= 2 * self.gamma_
        return np.exp(kernel, out=kernel)
