"""Type each column, and leave out those that would mislead a learner or tell it nothing."""

import re
from collections.abc import Collection, Iterable
from typing import NamedTuple

import numpy as np
import pandas as pd

from samplesift.data.tables.columns import Column
from samplesift.data.tables.dates import holds_dates, read_dates
from samplesift.data.tables.frame import Frame, listing
from samplesift.data.tables.numerals import is_number, plain_numbers, read_numbers
from samplesift.data.tables.spellings import distinct, read_classes
from samplesift.errors import InputError

_FEWEST_ROWS = 10  # in fewer, values can all differ or count upwards by chance
_ID_NAME = re.compile(
    r"(?i:(.*[ _.-])?(id|uuid|index|idx)|row|rownames|no\.?|nr\.?|#|unnamed: \d+)"
    r"|.*[a-z](Id|ID)|.*(编号|序号)"
)
_CODE_NAME = re.compile(r"(?i:.*(zip|post(al)?|plz|code|邮编|代码))|" + _ID_NAME.pattern)


class Feature(NamedTuple):
    column: Column
    values: np.ndarray


def read_features(
    frame: Frame, names: Iterable[str], keep: Collection[str]
) -> tuple[list[Feature], list[str]]:
    """The features, and the identifiers' names. Columns in `keep` are features in any case."""
    features, identifiers = [], []
    for name in names:
        column, values = feature = read_feature(frame, name)
        if name not in keep and _identifies_rows(column, values):
            identifiers.append(name)
            continue
        features.append(feature)
        del frame.columns[name]  # a large table is never held three times over
        if _ID_NAME.fullmatch(name) and name not in keep and not (values % 1 > 0).any():
            frame.notice(
                f"column '{name}' is used as a feature. If it says whose row this is, "
                "name it as `group`; if it means nothing, list it under `ignore`."
            )
        elif name not in frame.categorical and any(map(is_number, column.categories[:1])):
            frame.notice(f"column '{name}' mixes numbers with words, and is read as categories.")
    if identifiers:
        frame.notice(
            f"left out column {listing([*map(repr, identifiers)])} (row identifiers, which can "
            "leak the label). `keep` overrides this."
        )
    # Among vectors or pixels, a constant column has its place.
    if any(column.kind != "number" or np.isnan(values).any() for column, values in features):
        flat = [c.name for c, values in features if c.name not in keep and is_constant(values)]
        features = [feature for feature in features if feature.column.name not in flat]
        if flat:
            frame.notice(f"left out column {listing([*map(repr, flat)])} (empty or constant).")
    if not features:
        raise InputError(
            " ".join([f"{frame.path}: no column is left to learn from.", *frame.notices])
        )
    return features, identifiers


def read_feature(frame: Frame, name: str) -> Feature:
    """A column as numbers, dates or categories."""
    if name not in frame.categorical:
        plain = plain_numbers(frame, name)
        if plain is None and holds_dates(frame, name):
            days, order = read_dates(frame, name)
            return Feature(Column(name=name, kind="date", unit=order), days)
        if numbers := read_numbers(
            frame, name, plain, may_be_codes=bool(_CODE_NAME.fullmatch(name))
        ):
            return Feature(Column(name=name, unit=numbers.unit), numbers.values)
    categories, codes = read_classes(frame, name)
    column = Column(name=name, kind="category", categories=categories)
    return Feature(column, np.where(codes < 0, np.nan, codes))


def read_times(frame: Frame, time: str) -> np.ndarray:
    """Each row's place in time, by a column or by `rows`."""
    if time == "rows" and time not in frame.columns:
        return np.arange(len(frame.lines), dtype=np.float64)
    column, values = read_feature(frame, frame.find(time, "time"))
    if (unknown := np.isnan(values) | (column.kind == "category")).any():
        raise frame.fault(
            int(unknown.argmax()),
            column.name,
            "is no date or number, which `time` needs in every "
            "row. Correct it or, if the rows are in order, set `time` to rows.",
        )
    return values


def is_constant(values: np.ndarray) -> bool:
    return bool(np.isnan(values).all() or (values == values[0]).all())


def is_padding(frame: Frame, name: str) -> bool:
    """Whether a column is only a margin, or the work of a separator at the end of each line."""
    cells, unnamed = frame.columns[name], not frame.named or name.startswith("Unnamed: ")
    # The first cell settles it for nearly every column, at no cost.
    return unnamed and not any(any(distinct(part)[0]) for part in (cells[:1], cells))


def _identifies_rows(column: Column, values: np.ndarray) -> bool:
    """Whether a column holds names, serial numbers or a row counter."""
    if column.kind == "date" or (values[:100] % 1 > 0).any():
        return False
    present, named = values[~np.isnan(values)], bool(_ID_NAME.fullmatch(column.name))
    if column.kind == "category":
        enough = named or len(present) >= _FEWEST_ROWS
        return enough and len(column.categories) >= 0.9 * len(present) > 0
    if not len(present) or not (named or np.ptp(present) >= 0.9 * len(present) - 1):
        return False
    if column.name == "Unnamed: 0":  # a saved index, which starts again where tables were joined
        return not (present % 1).any()
    if (present % 1).any() or (kinds := len(pd.unique(present))) < 0.9 * len(present):
        return False
    counts = len(present) >= 2 * _FEWEST_ROWS or (np.abs(np.diff(present)) == 1).all()
    dense = kinds >= max(_FEWEST_ROWS, 0.95 * len(present)) and np.ptp(present) < 1.1 * len(present)
    return named or bool(counts and dense)
