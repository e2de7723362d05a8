"""What every method returns."""

from collections.abc import Callable
from typing import Protocol

import numpy as np
from numpy.random import Generator


class Model(Protocol):
    def score(self, x: np.ndarray) -> np.ndarray:
        """A number from 0 to 1 for each row. The rows that reach 0.5 are called positive."""


Method = Callable[[np.ndarray, np.ndarray, Generator], Model]
"""Fits a model to finite, C-ordered float64 rows and boolean labels of both classes."""
