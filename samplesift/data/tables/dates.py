"""Dates as people write them, as days since 1970."""

import re

import numpy as np
import pandas as pd
import pyarrow as pa

from samplesift.data.tables.frame import Frame
from samplesift.data.tables.numerals import NO_NUMBER
from samplesift.data.tables.spellings import distinct

_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_YEAR_LAST = re.compile(r"(\d\d?)([-/]|(?<=\d\d)\.|\.(?=\d\d?\.\d{4}))(\d\d?)[-/.]((\d\d){1,2})\b")
_DATE = re.compile(
    rf"(\d{{4}}[-/.年]\d\d?[-/.月]\d\d?日?|{_YEAR_LAST.pattern}"
    rf"|\d\d?[- ]{_MONTH}[- ](\d\d){{1,2}}|{_MONTH} \d\d?,? \d{{4}})(,?[ T]\d.*)?",
    re.IGNORECASE,
)


def holds_dates(frame: Frame, name: str) -> bool:
    cells = frame.columns[name]
    if pa.types.is_timestamp(cells.type):
        return True
    texts = [text for text in distinct(cells.unique()[:100])[0] if text.casefold() not in NO_NUMBER]
    return 2 * sum(bool(_DATE.fullmatch(text)) for text in texts) > len(texts)


def read_dates(frame: Frame, name: str, order: str = "") -> tuple[np.ndarray, str]:
    """The days, and the order of day and month; `order` serves where the cells show none."""
    cells = frame.columns[name]
    if pa.types.is_timestamp(cells.type):
        return _days(pd.DatetimeIndex(cells.to_numpy())), order
    texts, codes = distinct(cells)
    parts = [_YEAR_LAST.match(text) for text in texts]
    if doubtful := [part for part in parts if part and int(part[1]) != int(part[3])]:
        if any(int(part[1]) > 12 or part[2] == "." for part in doubtful):
            order = "day-first"
        elif any(int(part[3]) > 12 for part in doubtful):
            order = "month-first"
        if not (order := frame.date_order or order):
            row = int((codes == texts.index(doubtful[0].string)).argmax())
            raise frame.fault(
                row,
                name,
                "could start with the day or the month. Set `dates` to day-first or month-first.",
            )
    plain = [_year_first(text, part, order) for text, part in zip(texts, parts, strict=True)]
    days = _days(pd.to_datetime(plain, format="mixed", errors="coerce", utc=True))
    stray = np.isnan(days) & [text.casefold() not in NO_NUMBER for text in texts]
    if stray[codes].any():
        raise frame.fault(
            int(stray[codes].argmax()),
            name,
            "is not a date like the others. Write it as "
            "2024-01-31, leave it empty, or list the column under `categorical` or `ignore`.",
        )
    return days[codes], order


def _year_first(text: str, part: re.Match[str] | None, order: str) -> str:
    if part is None:
        return re.sub("[年月]", "-", text).replace("日", "") if _DATE.fullmatch(text) else ""
    month, day = part.group(3, 1) if order == "day-first" else part.group(1, 3)
    year = part[4] if len(part[4]) == 4 else ("19" if part[4] >= "69" else "20") + part[4]
    return f"{year}-{month:0>2}-{day:0>2}{text[part.end() :].lstrip(',')}"


def _days(moments: pd.DatetimeIndex) -> np.ndarray:
    return (moments.tz_localize(None).to_numpy() - np.datetime64(0, "s")) / np.timedelta64(1, "D")
