"""Whether new rows of a table are still like the training rows."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from samplesift.data.dataset import Dataset
from samplesift.data.stored_arrays import Arrays, array

_MARKS = 9
_MOST_ROWS = 20_000
_FAR = 0.25  # of the rows, beyond what chance would move


@dataclass(frozen=True)
class ColumnProfile(Arrays):
    """A coarse histogram of each column. Its last bin counts the missing cells."""

    is_category: np.ndarray = array("?", "columns")
    is_watched: np.ndarray = array("?", "columns")
    """False for dates, which always move on."""
    marks: np.ndarray = array("f8", "columns", "marks")
    """A column's deciles, or the codes of its commonest categories."""
    shares: np.ndarray = array("f8", "columns", "bins")

    @classmethod
    def of(cls, training: Dataset) -> Self:
        """The profile of a table's training rows."""
        cells, kinds = _some(training), np.array(training.column_kinds)
        marks = np.zeros((len(kinds), _MARKS))
        for column, values in enumerate(cells.T):
            known = values[~np.isnan(values)]
            if len(known) and kinds[column] == "category":
                codes, counts = np.unique(known, return_counts=True)
                marks[column] = np.resize(codes[np.argsort(-counts, kind="stable")], _MARKS)
            elif len(known):
                marks[column] = np.quantile(known, np.linspace(0.1, 0.9, _MARKS), method="lower")
        is_category = kinds == "category"
        return cls(is_category, kinds != "date", marks, _shares(cells, marks, is_category))

    def is_sound(self, sizes: dict[str, int]) -> bool:
        return (sizes["marks"], sizes["bins"]) == (_MARKS, _MARKS + 2)

    def drifted(self, new: Dataset) -> dict[int, float]:
        """The columns that have drifted far, worst first, each with the share of rows that would
        have to change to undo it."""
        cells = _some(new)
        moved = np.abs(_shares(cells, self.marks, self.is_category) - self.shares).sum(axis=1) / 2
        far = self.is_watched & (moved > _FAR + 1.8 / np.sqrt(len(cells)))
        return {int(c): float(moved[c]) for c in np.argsort(-moved, kind="stable") if far[c]}


def _some(data: Dataset) -> np.ndarray:
    return data.features.fine[data.rows[:: len(data) // _MOST_ROWS + 1]]


def _shares(cells: np.ndarray, marks: np.ndarray, is_category: np.ndarray) -> np.ndarray:
    shares = np.empty((len(marks), _MARKS + 2))
    for column, values in enumerate(cells.T):
        if is_category[column]:
            matches = values[:, None] == marks[column]
            bins = np.where(matches.any(axis=1), matches.argmax(axis=1), _MARKS)
        else:
            bins = np.searchsorted(marks[column], values)
        bins[np.isnan(values)] = _MARKS + 1
        shares[column] = np.bincount(bins, minlength=_MARKS + 2) / len(cells)
    return shares
