"""New rows to score, read into the columns of the data set that a model was fitted on."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from samplesift.data.tables.dataset import Dataset
from samplesift.data.tables.formats import read_frame
from samplesift.data.tables.frame import Frame, listing, quote
from samplesift.data.tables.labels import is_padding
from samplesift.data.tables.numerals import require_numbers
from samplesift.data.tables.spellings import MISSING, distinct, meaning, read_classes
from samplesift.errors import InputError
from samplesift.progress import log


class Rows(NamedTuple):
    features: pd.DataFrame  # with the data set's columns and categories
    lines: np.ndarray
    ids: np.ndarray | None  # the text of the data set's identifier or group column, if present


def read_rows(path: Path | str, like: Dataset) -> Rows:
    """Columns are matched by name where both files have names, and otherwise by position."""
    origin = like.origin
    header = None if origin.named else False
    frame = read_frame(path, header=header, encoding=origin.encoding, decimal=origin.decimal)
    sources = _match_columns(frame, like)
    if not frame.sparse and (absent := [name for name in like.features if name not in sources]):
        raise InputError(
            f"{path}: lacks column {listing([repr(name) for name in absent])} of the labelled "
            "table. Add what is lacking; its cells may be empty."
        )
    columns: dict[str, np.ndarray | pd.Categorical] = {}
    for name, dtype in like.features.dtypes.items():
        if name not in sources:
            columns[name] = np.zeros(len(frame.lines))
        elif isinstance(dtype, pd.CategoricalDtype):
            columns[name] = _known_classes(frame, sources[name], dtype)
        else:
            columns[name] = require_numbers(frame, sources[name])
    ids = None
    if source := next((sources[name] for name in origin.identifiers if name in sources), None):
        texts, codes = distinct(frame.columns[source])
        ids = np.array(texts, dtype=object)[codes]
    for notice in frame.notices:
        log.warning(notice)
    return Rows(pd.DataFrame(columns), frame.lines, ids)


def _match_columns(frame: Frame, like: Dataset) -> dict[str, str]:
    """For each column of the data set's file, the new file's column that stands for it."""
    known = like.origin.columns or tuple(like.features)
    if frame.named and like.origin.named:
        return {name: source for name in known if (source := frame.lookup(name))}
    found = list(frame.columns)
    while len(found) > len(known) and is_padding(frame, found[-1]):
        found.pop()
    unlabelled = [name for name in known if name != like.label_name]
    for names in (known, unlabelled, list(like.features)):
        if len(names) == len(found):
            return dict(zip(names, found, strict=True))
    raise InputError(
        f"{frame.path}: {len(found)} columns, but the labelled table has {len(unlabelled)} besides "
        "its label. Give it the same columns in the same order, or give both files a header."
    )


def _known_classes(frame: Frame, name: str, dtype: pd.CategoricalDtype) -> pd.Categorical:
    if not MISSING.isdisjoint(dtype.categories):  # the labelled table has a class such as NA
        frame.categorical.add(name)
    values = read_classes(frame, name)
    exact = {text: code for code, text in enumerate(dtype.categories)}
    alike = {meaning(text): code for text, code in exact.items()}
    codes = [exact.get(text, alike.get(meaning(text), -1)) for text in values.categories]
    if new := [quote(t) for t, code in zip(values.categories, codes, strict=True) if code < 0]:
        frame.notice(f"column '{name}' has new values, which count as missing: {listing(new)}.")
    return pd.Categorical.from_codes(np.array([*codes, -1])[values.codes], dtype=dtype)
