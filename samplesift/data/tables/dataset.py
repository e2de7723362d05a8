"""A labelled table, ready for learning to tell one class from the rest."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from samplesift.data.tables.features import read_features
from samplesift.data.tables.formats import read_frame
from samplesift.data.tables.labels import (
    choose_positive,
    find_label,
    is_padding,
    read_complete,
    read_labels,
)
from samplesift.data.tables.spellings import as_strings
from samplesift.errors import InputError


class Origin(NamedTuple):
    """How a data set's file was laid out, so that new rows can be read in the same way."""

    columns: tuple[str, ...] = ()
    named: bool = True
    identifiers: tuple[str, ...] = ()
    encoding: str | None = None
    decimal: str | None = None


@dataclass(frozen=True)
class Dataset:
    features: pd.DataFrame  # float64 with NaN for missing cells, and `category` for text
    is_positive: np.ndarray
    labels: np.ndarray
    label_name: str
    positive: str
    groups: np.ndarray | None  # numbered from 0
    lines: np.ndarray  # where each row is in the file, from 1
    notices: list[str]
    origin: Origin = field(default_factory=Origin)


def read_dataset(
    path: Path | str,
    *,
    label: str | int | None = None,
    positive: str | None = None,
    group: str | int | None = None,
    ignore: Iterable[str | int] = (),
    categorical: Iterable[str | int] = (),
    keep: Iterable[str | int] = (),
    header: bool | None = None,
    encoding: str | None = None,
    decimal: str | None = None,
    sheet: str | None = None,
) -> Dataset:
    """Read a labelled table. Columns are given by name, or by position from 0.

    `label` is the last column unless the format marks another, and `positive` is the rarer of two
    classes. Columns in `categorical` are categories even if they hold numbers; those in `keep`
    are features even if they look like identifiers. The other options are `read_frame`'s.
    """
    frame = read_frame(path, header=header, encoding=encoding, decimal=decimal, sheet=sheet)
    group_name = None if group is None else frame.find(group, "group")
    taken = frame.find_all(ignore, "ignore") | ({group_name} if group_name else set())
    label_name = find_label(frame, label, taken)
    stated = frame.find_all(categorical, "categorical")
    frame.categorical |= stated
    if len(frame.columns) == 1:
        raise InputError(
            f"{path}: only one column was found. Separate the columns with commas, semicolons, "
            "tabs or spaces, and put no quotes round whole lines."
        )
    labels = read_labels(frame, label_name)
    taken |= frame.unused | {label_name}
    names = [name for name in frame.columns if name not in taken]
    features = read_features(frame, names, stated | frame.find_all(keep, "keep"))
    chosen = choose_positive(frame, label_name, labels, None if positive is None else str(positive))
    if not features.columns:
        raise InputError(" ".join([f"{path}: no column is left to learn from.", *frame.notices]))
    groups = read_complete(frame, group_name, "group").codes.astype(int) if group_name else None
    origin = Origin(
        tuple(name for name in frame.columns if not is_padding(frame, name)),
        frame.named,
        (*features.identifiers, *filter(None, [group_name])),
        encoding,
        decimal,
    )
    return Dataset(
        features=pd.DataFrame(features.columns),
        is_positive=np.asarray(labels == chosen),
        labels=as_strings(frame, label_name, labels),
        label_name=label_name,
        positive=chosen,
        groups=groups,
        lines=frame.lines,
        notices=frame.notices,
        origin=origin,
    )
