"""A data set read, checked and cut into folds: all that can go wrong before the long work."""

import re
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from samplesift.data.splits import stratified_parts
from samplesift.errors import InputError
from samplesift.experiment.config.schema import Config
from samplesift.experiment.stages.sbal.settings import DatasetSettings
from samplesift.imbalance.sampling import NEIGHBOURS, by_class
from samplesift.imbalance.tables import LabelledRows, Rows, read_dataset, read_rows

_READER_OPTIONS = {
    *("label", "positive", "group", "ignore", "categorical", "keep"),
    *("header", "encoding", "decimal", "sheet"),
}


@dataclass(frozen=True)
class Problem:
    settings: DatasetSettings
    number: int
    """Its place in the config, from 1."""
    data: LabelledRows
    groups: np.ndarray | None
    folds: np.ndarray
    """For each repeat, the fold in which each row is tested."""
    copied_rows: int
    """How many rows have an exact copy in training when tested, in the first repeat."""
    new_rows: Rows | None
    notices: list[str]

    @property
    def name(self) -> str:
        return self.settings.name

    @property
    def stem(self) -> str:
        """The start of its files' names: unique, and safe on every file system."""
        return "-".join([f"{self.number:02}", *re.findall("[a-z0-9]+", self.name.lower()[:40])])

    def facts(self) -> dict[str, Any]:
        """What was understood of the table, as JSON values."""
        return {
            "number": self.number,
            "files": self.stem,
            "rows": len(self.data.features),
            "features": self.data.features.shape[1],
            "label": self.data.label_name,
            "positive": self.data.positive,
            "positives": int(self.data.is_positive.sum()),
            "groups": None if self.groups is None else int(self.groups.max()) + 1,
            "copied_rows": self.copied_rows,
        }


def prepare(config: Config, settings: DatasetSettings, number: int) -> Problem:
    data = read_dataset(
        config.locate(settings.path), **settings.model_dump(include=_READER_OPTIONS)
    )
    contents, _ = pd.factorize(pd.util.hash_pandas_object(data.features, index=False))
    groups = contents if settings.group_copies else data.groups
    _check_class_sizes(settings.path, data, groups, config.cv.folds)
    streams = np.random.default_rng(config.seed).spawn(config.cv.repeats)
    folds = np.array(
        [stratified_parts(data.is_positive, config.cv.folds, rng, groups) for rng in streams]
    )
    _check_folds(settings.path, data, folds, config.cv.folds)
    score = settings.score or config.score
    return Problem(
        settings,
        number,
        data,
        groups,
        folds,
        _copied_rows(contents, folds[0]),
        read_rows(config.locate(score), data) if score else None,
        [*data.notices, *_smote_notice(config, settings.path, data, folds)],
    )


def _check_class_sizes(
    path: str, data: LabelledRows, groups: np.ndarray | None, folds: int
) -> None:
    for rows in by_class(data.is_positive):
        count = len(rows if groups is None else np.unique(groups[rows]))
        if count >= folds:
            continue
        which = "class" if data.is_positive[rows[0]] else "all but class"
        unit = "row" if groups is None else "group"
        remedy = f"Set `cv.folds` to {count} or fewer" if count > 1 else "Collect more of it"
        raise InputError(
            f"{path}: {which} '{data.positive}' has {count} {unit}{'s' * (count > 1)}, too few for "
            f"{folds} folds. {remedy}, or name another class as `positive`."
        )


def _check_folds(path: str, data: LabelledRows, folds: np.ndarray, count: int) -> None:
    for fold in folds:
        if any(len(np.unique(fold[rows])) < count for rows in by_class(data.is_positive)):
            raise InputError(
                f"{path}: the groups do not spread both classes over all {count} folds. "
                "Lower `cv.folds`."
            )


def _copied_rows(contents: np.ndarray, fold: np.ndarray) -> int:
    folds_holding = pd.Series(fold).groupby(contents).transform("nunique")
    return int((folds_holding > 1).sum())


def _smote_notice(config: Config, path: str, data: LabelledRows, folds: np.ndarray) -> list[str]:
    minority, _ = by_class(data.is_positive)
    fewest = len(minority) - max(np.bincount(fold[minority]).max() for fold in folds)
    if fewest > NEIGHBOURS or not any(name.startswith("smote") for name in config.methods):
        return []
    return [
        f"{path}: a training fold has only {fewest} of the rarer class's rows, "
        f"so SMOTE's k is lowered from {NEIGHBOURS} to {fewest - 1} there."
    ]
