"""From a table with text and gaps to plain numbers, by rules learnt from the training rows only."""

from typing import Any

import numpy as np
import pandas as pd

from samplesift.errors import InputError

MAX_LEVELS = 32
"""How many of a text column's commonest values get a 0/1 column. The rest share all zeros."""


class Encoder:
    """Fills each gap with its column's median and flags it, and encodes text one-hot.

    Takes an array of numbers or a DataFrame.
    """

    def __init__(self, table: Any) -> None:
        self.levels = {at: _commonest(table.iloc[:, at]) for at in text_columns(table)}
        numbers = self._numbers(table)
        gaps = np.isnan(numbers)
        self.flagged = np.flatnonzero(gaps.any(axis=0)) if gaps.any() else np.empty(0, int)
        # A complete column's median serves only for gaps in later rows: a sample's will do.
        sample = np.sort(numbers[:: len(numbers) // 512 + 1], axis=0)
        self.medians = sample[len(sample) // 2].copy()
        for at in self.flagged:
            known = numbers[~gaps[:, at], at]
            self.medians[at] = np.quantile(known, 0.5, method="higher") if len(known) else 0.0

    def __call__(self, table: Any) -> np.ndarray:
        numbers = self._numbers(table)
        if self.levels or len(self.flagged) or not np.isfinite(numbers).all():
            if np.isinf(numbers).any():
                raise InputError("The table holds infinity. Replace it by a number or by NaN.")
            gaps = np.isnan(numbers)
            one_hot = (_one_hot(table.iloc[:, at], levels) for at, levels in self.levels.items())
            filled = np.where(gaps, self.medians, numbers)
            numbers = np.hstack([filled, gaps[:, self.flagged], *one_hot])
        # One layout, so that the kernels are compiled once.
        return np.require(numbers, np.float64, ["C", "W", "E"])

    def _numbers(self, table: Any) -> np.ndarray:
        if not isinstance(table, pd.DataFrame):
            return table
        numeric = [at for at in range(table.shape[1]) if at not in self.levels]
        return table.iloc[:, numeric].to_numpy(np.float64, na_value=np.nan)


def text_columns(table: Any) -> list[int]:
    """The positions of the columns that hold categories."""
    if not isinstance(table, pd.DataFrame):
        return []
    types = table.infer_objects().dtypes
    if dated := [name for name, dtype in types.items() if dtype.kind in "mM"]:
        raise InputError(f"Column '{dated[0]}' holds times. Turn them into numbers, or drop it.")
    return [at for at, dtype in enumerate(types) if dtype.kind not in "biuf"]


def _factorize(column: pd.Series) -> tuple[np.ndarray, list[str | None]]:
    """Number the values in order of appearance. A missing cell is a value too, called None."""
    codes, values = pd.factorize(column, use_na_sentinel=False)
    return codes, [None if pd.isna(value) else str(value) for value in values]


def _commonest(column: pd.Series) -> list[str | None]:
    codes, values = _factorize(column)
    return [values[code] for code in np.argsort(-np.bincount(codes), kind="stable")[:MAX_LEVELS]]


def _one_hot(column: pd.Series, levels: list[str | None]) -> np.ndarray:
    codes, values = _factorize(column)
    position = {level: at for at, level in enumerate(levels)}
    positions = np.array([position.get(value, -1) for value in values])
    return positions[codes, None] == np.arange(len(levels))
