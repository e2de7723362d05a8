"""Which samples each class keeps at one step of selection (Ren 2007, section 4)."""

from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from samplesift.data.splits import position_in_class, shuffled_position

Method = Literal["a", "b", "c", "random"]


class Verdict(NamedTuple):
    """How a classifier did on each training sample."""

    confidence: np.ndarray
    correct: np.ndarray


class Standing:
    """Each class's correct and wrong samples, ranked apart, with the boundary samples first."""

    def __init__(self, labels: np.ndarray, verdict: Verdict, seed: int) -> None:
        self._labels, self._verdict, self._seed = labels, verdict, seed
        self._groups = 2 * labels + ~verdict.correct
        counts = np.bincount(self._groups, minlength=2 * labels.max() + 2)
        self.correct, self.wrong = counts[0::2], counts[1::2]
        self.sizes = self.correct + self.wrong

    def totals_after(self, method: Method, dropped: np.ndarray) -> np.ndarray:
        """How many samples each class keeps once it has `dropped` so many.

        Ours: a class keeps at least five samples and a tenth of its size, and so has a spread.
        """
        floor = np.minimum(self.sizes, np.maximum(5, self.sizes // 10))
        if method == "b":  # equation 8
            return self.wrong + np.maximum(self.correct - dropped, np.minimum(self.correct, floor))
        if method == "c":  # equation 9
            return np.maximum(self.correct - dropped, floor)
        return np.maximum(self.sizes - dropped, floor)

    def keep(self, method: Method, totals: np.ndarray) -> np.ndarray:
        """Mark the samples that fill each class's total."""
        if method == "random":
            return self._lot < totals[self._labels]
        wrong = {
            "a": np.round(self.wrong * totals / np.maximum(self.sizes, 1)).astype(int),
            "b": np.minimum(self.wrong, totals - 1),
            "c": np.zeros_like(totals),
        }[method].clip(min=np.maximum(totals - self.correct, 0))
        quotas = np.column_stack([totals - wrong, wrong]).reshape(-1)
        return self._rank < quotas[self._groups]

    @cached_property
    def _rank(self) -> np.ndarray:
        return position_in_class(self._groups, np.argsort(self._verdict.confidence, kind="stable"))

    @cached_property
    def _lot(self) -> np.ndarray:
        return shuffled_position(self._labels, self._seed)


def apportion(sizes: np.ndarray, total: int) -> np.ndarray:
    """Share `total` among classes by size, exactly, and with at least one sample for each."""
    first = np.minimum(sizes, 1)
    exact = (sizes - first) * (total - first.sum()) / max((sizes - first).sum(), 1)
    shares = np.floor(exact).astype(int)
    shares[np.argsort(shares - exact, kind="stable")[: total - (first + shares).sum()]] += 1
    return first + shares
