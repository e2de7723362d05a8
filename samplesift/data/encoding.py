"""The featuriser of tables: from typed cells to vectors, by what the training rows show."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from samplesift.data.dataset import Dataset, as_doubles, vectors_of
from samplesift.data.samples import Features
from samplesift.data.scaling import fit_scaler
from samplesift.data.stored_arrays import Arrays, array

MAX_LEVELS = 32
"""How many of a column's commonest categories get a 0/1 column of their own."""
MAX_RATES = 16
"""For how many classes a column with more categories gets each category's rate of the class."""

_MISSING = -2  # the code of a missing category; -1 is one that training never saw
_RATE_FOLDS = 5
_PRIOR_ROWS = 4  # a category's rate starts from this many rows at the overall rate
_FARTHEST = 1e6  # standard deviations, which keeps squares within single precision


@dataclass(frozen=True)
class TableEncoder(Arrays):
    """Fills gaps with medians and flags them, spells out dates, and encodes categories.

    Columns are counted after `_with_calendar` has added to them.
    """

    is_date: np.ndarray = array("?", "columns")
    numbers: np.ndarray = array("i8", "numbers")
    medians: np.ndarray = array("f8", "numbers")
    flagged: np.ndarray = array("i8", "flagged")
    """The columns of numbers that had gaps."""
    level_columns: np.ndarray = array("i8", "levels")
    level_codes: np.ndarray = array("f8", "levels")
    rated: np.ndarray = array("i8", "rated")
    """The columns of many categories."""
    rates: np.ndarray = array("f8", "rated", "categories", "rates")
    centre: np.ndarray = array("f8", "features")
    deviation: np.ndarray = array("f8", "features")
    standardises: np.ndarray = array("?")

    @classmethod
    def fit(cls, training: Dataset, standardise: bool, seed: int = 0) -> tuple[Self, Dataset]:
        """Learn an encoding, and apply it to the training rows.

        Parameters
        ----------
        training : Dataset
            A table. Some or all of its rows may be unlabelled.
        standardise : bool
            Give single precision on one scale, as distances need, and not the numbers as they are.
        seed : int

        Returns
        -------
        encoder : TableEncoder
        encoded : Dataset
            The same samples as vectors. A row's own label never enters its category's rate.
        """
        kinds = np.array(training.column_kinds)
        cells = _with_calendar(vectors_of(training), kinds == "date")
        calendar = [True, True, False] * training.column_kinds.count("date")
        is_category = np.array([kind == "category" for kind in training.column_kinds] + calendar)
        numbers, categories = np.flatnonzero(~is_category), np.flatnonzero(is_category)
        levels = {column: _commonest_first(cells[:, column]) for column in categories}
        rated = np.array([c for c in categories if len(levels[c]) > MAX_LEVELS], np.int64)
        pairs = [(c, code) for c in categories for code in levels[c][:MAX_LEVELS]]
        level_columns, level_codes = np.array(pairs, float).reshape(-1, 2).T
        rates, own_rates = _class_rates(cells[:, rated], training, seed)
        gaps = np.isnan(cells)
        has_gaps = gaps.any(axis=0) if gaps.any() else np.zeros(len(is_category), bool)
        encoder = cls(
            is_date=kinds == "date",
            numbers=numbers,
            medians=_medians(cells, has_gaps)[numbers],
            flagged=numbers[has_gaps[numbers]],
            level_columns=level_columns.astype(np.int64),
            level_codes=level_codes,
            rated=rated,
            rates=rates,
            centre=np.empty(0),
            deviation=np.empty(0),
            standardises=np.array(standardise),
        )
        vectors = encoder._unscaled(cells, own_rates)
        width = vectors.shape[1]
        centre, deviation = (
            fit_scaler(vectors) if standardise else (np.zeros(width), np.ones(width))
        )
        encoder = replace(encoder, centre=centre, deviation=deviation)
        encoded = Features(encoder._scaled(vectors))
        return encoder, replace(
            training, features=encoded, rows=np.arange(len(training)), column_kinds=(), given=None
        )

    def __call__(self, cells: np.ndarray) -> np.ndarray:
        """The vectors of rows that have the training table's columns."""
        cells = _with_calendar(cells, self.is_date)
        if not len(self.rated):
            return self._scaled(self._unscaled(cells, np.empty((len(cells), 0))))
        codes = _codes(cells[:, self.rated])
        codes[codes >= self.rates.shape[1]] = -1 - _MISSING
        return self._scaled(self._unscaled(cells, self.rates[np.arange(len(self.rated)), codes]))

    @property
    def sources(self) -> np.ndarray:
        """The table's column that each feature comes from."""
        columns = np.append(
            np.arange(len(self.is_date)), np.repeat(np.flatnonzero(self.is_date), 3)
        )
        rates = np.repeat(self.rated, self.rates.shape[2])
        return columns[np.concatenate([self.numbers, self.flagged, self.level_columns, rates])]

    def is_sound(self, sizes: dict[str, int]) -> bool:
        columns = np.concatenate([self.numbers, self.flagged, self.level_columns, self.rated])
        within = (columns >= 0) & (columns < sizes["columns"] + 3 * self.is_date.sum())
        return (
            bool(within.all())
            and len(self.sources) == sizes["features"]
            and sizes["categories"] > 1
        )

    def _unscaled(self, cells: np.ndarray, rates: np.ndarray) -> np.ndarray:
        numbers = cells if len(self.numbers) == cells.shape[1] else cells[:, self.numbers]
        if (gaps := np.isnan(numbers)).any():
            numbers = np.where(gaps, self.medians, numbers)
        if not len(self.flagged) and not len(self.level_columns):
            return numbers
        one_hot = np.nan_to_num(cells[:, self.level_columns], nan=_MISSING) == self.level_codes
        others = [np.isnan(cells[:, self.flagged]), one_hot, rates.reshape(len(cells), -1)]
        return np.hstack([numbers, *others])

    def _scaled(self, vectors: np.ndarray) -> np.ndarray:
        if self.standardises:
            standard = ((vectors - self.centre) / self.deviation).clip(-_FARTHEST, _FARTHEST)
            return np.ascontiguousarray(standard, np.float32)
        return as_doubles(vectors)


def as_vectors(data: Dataset, seed: int = 0) -> Dataset:
    """The same samples in a form in which distances make sense: a table is encoded."""
    return TableEncoder.fit(data, True, seed)[1] if data.column_kinds else data


def _with_calendar(cells: np.ndarray, is_date: np.ndarray) -> np.ndarray:
    """Append each date's weekday, month and hour."""
    cells, added = np.asarray(cells, np.float64), []
    for days in cells.T[is_date]:
        whole = np.floor(np.nan_to_num(days)).astype(np.int64)
        month = whole.astype("datetime64[D]").astype("datetime64[M]").astype(np.int64) % 12
        added += [np.floor(days + 3) % 7, np.where(np.isnan(days), np.nan, month), days % 1 * 24]
    return np.column_stack([cells, *added]) if added else cells


def _medians(cells: np.ndarray, has_gaps: np.ndarray) -> np.ndarray:
    """A complete column's median serves only for gaps in later rows, so a sample's will do."""
    some = np.sort(cells[:: len(cells) // 256 + 1], axis=0)
    medians = some[len(some) // 2].copy()
    for column in np.flatnonzero(has_gaps):
        known = cells[~np.isnan(cells[:, column]), column]
        medians[column] = np.quantile(known, 0.5, method="higher") if len(known) else 0.0
    return medians


def _codes(categories: np.ndarray) -> np.ndarray:
    """Categories counted from 0, with the missing and the unseen one first."""
    return np.nan_to_num(categories, nan=_MISSING).astype(np.int64) - _MISSING


def _commonest_first(categories: np.ndarray) -> np.ndarray:
    counts = np.bincount(_codes(categories))
    return np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)] + _MISSING


def _class_rates(cells: np.ndarray, training: Dataset, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """Each category's rate of the commonest classes; and each row's, from the other folds."""
    if not cells.size:
        return np.empty((0, 2, 1)), cells
    codes, sizes, labelled = _codes(cells), training.class_sizes, training.labels >= 0
    targets = np.argsort(-sizes, kind="stable")[: 1 if len(sizes) == 2 else MAX_RATES]
    categories, columns = int(codes.max(initial=1)) + 1, np.arange(codes.shape[1])

    def rates_among(rows: np.ndarray) -> np.ndarray:
        hits = training.labels[rows] == targets[:, None]
        prior = sizes[targets] / max(sizes.sum(), 1)
        rates = np.empty((len(columns), categories, len(targets)))
        for column, own in enumerate(codes[rows].T):
            totals = np.bincount(own, minlength=categories) + _PRIOR_ROWS
            for target, hit in enumerate(hits):
                counts = np.bincount(own[hit], minlength=categories)
                rates[column, :, target] = (counts + _PRIOR_ROWS * prior[target]) / totals
        return rates

    rates = rates_among(labelled)
    own_rates = rates[columns, codes]
    if labelled.any():
        fold = np.full(len(codes), -1)
        fold[labelled] = training.labelled().folds(_RATE_FOLDS, seed)
        for held in (fold == n for n in range(_RATE_FOLDS)):
            own_rates[held] = rates_among(labelled & ~held)[columns, codes[held]]
    return rates, own_rates
