"""Type each column, and leave out those that would mislead a learner or tell it nothing."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable
from typing import NamedTuple

import numpy as np
import pandas as pd

from samplesift.data.tables.frame import Frame, listing
from samplesift.data.tables.numerals import is_number, read_numbers
from samplesift.data.tables.spellings import read_classes

IDENTIFIER = "row identifiers, which can leak the label"
_FEWEST_ROWS = 10  # in fewer, values can all differ or count upwards by chance
_ID_NAME = re.compile(
    r"(?i:(.*[ _.-])?(id|uuid|index|idx)|row|rownames|no\.?|nr\.?|#|unnamed: \d+)"
    r"|.*[a-z](Id|ID)|.*(编号|序号)"
)
_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DATE = re.compile(
    r"(\d{4}[-/.年]\d\d?[-/.月]\d\d?日?|\d\d?[-/.]\d\d?[-/.](\d\d){1,2}"
    rf"|\d\d?[- ]{_MONTH}[- ](\d\d){{1,2}}|{_MONTH} \d\d?,? \d{{4}})([ T]\d.*)?",
    re.IGNORECASE,
)


class Features(NamedTuple):
    columns: dict[str, np.ndarray | pd.Categorical]
    identifiers: list[str]


def read_features(frame: Frame, names: Iterable[str], keep: Collection[str]) -> Features:
    """Columns in `keep` are features whatever they look like."""
    columns = {}
    left_out = defaultdict(list)
    for name in names:
        numbers = None if name in frame.categorical else read_numbers(frame, name)
        values = read_classes(frame, name) if numbers is None else numbers
        if name not in keep and (reason := _reason_to_leave_out(name, values)):
            if not (is_unnamed(frame, name) and pd.isna(values).all()):
                left_out[reason].append(name)
            continue
        columns[name] = values
        measured = numbers is not None and (numbers % 1 > 0).any()  # as a price index is
        if _ID_NAME.fullmatch(name) and name not in keep and not measured:
            frame.notice(
                f"column '{name}' is used as a feature. If it says whose row this is, "
                "name it as `group`; if it means nothing, list it under `ignore`."
            )
        elif numbers is None and name not in frame.categorical and _has_numbers(values):
            frame.notice(f"column '{name}' mixes numbers with words, and is read as categories.")
    for reason, unfit in left_out.items():
        frame.notice(
            f"left out column {listing([repr(name) for name in unfit])} ({reason})."
            + " `keep` overrides this." * (reason == IDENTIFIER)
        )
    return Features(columns, left_out[IDENTIFIER])


def is_unnamed(frame: Frame, name: str) -> bool:
    return not frame.named or name.startswith("Unnamed: ")


def _has_numbers(values: pd.Categorical) -> bool:
    return is_number(values.categories[0])  # numbers sort first


def _reason_to_leave_out(name: str, values: np.ndarray | pd.Categorical) -> str | None:
    if isinstance(values, pd.Categorical):
        dates = sum(bool(_DATE.fullmatch(text)) for text in values.categories[:100])
        if 2 * dates > len(values.categories[:100]):
            return "dates; turn them into numbers to use them"
    plain = values.codes if isinstance(values, pd.Categorical) else values
    if pd.isna(values).all() or (plain == plain[0]).all():
        return "empty or constant"
    return IDENTIFIER if identifies_rows(name, values) else None


def identifies_rows(name: str, values: np.ndarray | pd.Categorical) -> bool:
    """Whether a column holds names, serial numbers or a row counter."""
    present = values[~pd.isna(values)]
    if isinstance(present, pd.Categorical):
        enough = len(present) >= _FEWEST_ROWS or bool(_ID_NAME.fullmatch(name))
        return enough and len(present.categories) >= 0.9 * len(present) > 0
    if not len(present) or (present[:100] % 1).any() or (present % 1).any():
        return False
    if name == "Unnamed: 0":  # a saved index, which starts again where tables were joined
        return True
    kinds = len(pd.unique(present))
    if _ID_NAME.fullmatch(name):
        return kinds >= 0.9 * len(present)
    if kinds < max(_FEWEST_ROWS, 0.95 * len(present)):
        return False
    counter = np.ptp(present) < 1.1 * len(present) and len(present) >= 2 * _FEWEST_ROWS
    steps = np.diff(present) * np.sign(present[-1] - present[0])
    return bool(counter or (steps == 1).all() or (len(steps) >= 50 and (steps > 0).all()))
