"""Numbers as people and spreadsheets write them."""

import re
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from math import isnan
from typing import NamedTuple, cast
from unicodedata import normalize

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from samplesift.data.tables.frame import Frame
from samplesift.data.tables.spellings import MISSING, distinct
from samplesift.errors import InputError

# These mean "no value" among numbers, but can be a class among words.
_NO_NUMBER = {text.casefold() for text in MISSING} | {
    *("-", "--", "–", "—", ".", "none", "missing", "unknown", "n.a.", "<na>", "\\n"),
    *("#div/0!", "#value!", "#num!", "#ref!", "#name?", "#null!"),
}
_LARGEST = float(np.finfo(np.float32).max)  # the learners compute in single precision
_CURRENCIES = "$€£¥₹"
_DRESSED = re.compile(
    rf"(?P<bracket>\()?(?P<sign>[+-]?)(?:(?P<currency>[{_CURRENCIES}]) ?(?P<late_sign>-)?)?"
    r"(?P<digits>[.,]?[0-9](?:[0-9.,' ’]{0,400}[0-9])?\.?)(?P<exponent>[eE][+-]?[0-9]+)?"
    rf"(?P<last_sign>-)? ?(?P<unit>[%{_CURRENCIES}]|[^\W\d_]{{1,6}}|°[CF]?)?(?(bracket)\))"
)
_GROUPING = {".": ",' ’", ",": ".' ’"}  # what may set thousands apart, by decimal mark
_DIGITS = {
    mark: re.compile(
        rf"(?:[0-9]*|[1-9][0-9]{{0,2}}(?:[{group}][0-9]{{3}})+"
        rf"|[1-9][0-9]?(?:[{group}][0-9]{{2}})+[{group}][0-9]{{3}})"  # Indian lakhs: 1,23,456
        rf"(?:[{mark}][0-9]*)?"
    )
    for mark, group in _GROUPING.items()
}
_TO_PLAIN = {mark: str.maketrans(mark, ".", group) for mark, group in _GROUPING.items()}


class Numeral(NamedTuple):
    """A cell's value with a decimal point and with a decimal comma; NaN where it has none."""

    point: float
    comma: float
    unit: str = ""  # a currency, a per cent sign, or letters after the number


def parse(cell: str) -> Numeral:
    text = normalize("NFKC", cell).replace("−", "-").strip()
    # Spreadsheets write '5 and ="5" for a number that is stored as text.
    if not (match := _DRESSED.fullmatch(text.strip("'").removeprefix("=").strip('"'))):
        return Numeral(np.nan, np.nan)
    digits, exponent = match["digits"], match["exponent"] or ""
    unit = match["unit"] or match["currency"] or ""
    negative = match["bracket"] or "-" in match.group("sign", "late_sign", "last_sign")
    divisor = (-1 if negative else 1) * (100 if unit == "%" else 1)
    point, comma = (
        float(digits.translate(_TO_PLAIN[mark]) + exponent) / divisor
        if _DIGITS[mark].fullmatch(digits)
        else np.nan
        for mark in ".,"
    )
    return Numeral(point, comma, unit)


def is_number(cell: str) -> bool:
    point, comma, unit = parse(cell)
    return not (unit.isalpha() or (isnan(point) and isnan(comma)))


def is_word(cell: str) -> bool:
    """Whether a cell is neither a number nor a mark for a missing one."""
    return cell.strip().casefold() not in _NO_NUMBER and not is_number(cell)


def decimal_mark(cells: Iterable[str]) -> str | None:
    """The mark that cells such as 0,5 show; None if they show neither or both."""
    marks = {
        "," if isnan(point) else "."
        for point, comma, _ in map(parse, set(cells))
        if isnan(point) != isnan(comma)
    }
    return marks.pop() if len(marks) == 1 else None


def read_numbers(frame: Frame, name: str) -> np.ndarray | None:
    """A column as float64 with NaN for missing cells, or None if it is a column of text.

    A few words among numbers are an error, since they would turn a measurement into categories.
    """
    values = plain_numbers(frame, name)
    if values is None:
        values = _written_numbers(frame, name, required=name in frame.numeric)
    if values is not None and (huge := np.abs(values) > _LARGEST).any():
        row = int(huge.argmax())
        raise InputError(
            f"{frame.place(row, name)}: {frame.cell(row, name)} is infinite or too large. "
            "Correct it, or leave the cell empty."
        )
    return values


def require_numbers(frame: Frame, name: str) -> np.ndarray:
    """Like `read_numbers`, for a column in which any word is an error."""
    return cast(np.ndarray, read_numbers(replace(frame, numeric={name}), name))


def plain_numbers(frame: Frame, name: str) -> np.ndarray | None:
    """The quick way, for a column of bare numbers and gaps; None for any other."""
    cells = frame.columns[name]
    if pa.types.is_dictionary(cells.type):
        return None
    if not pa.types.is_string(cells.type) or frame.mark != ",":
        with suppress(pa.ArrowInvalid):
            return cells.cast(pa.float64(), safe=False).to_numpy()
    cells = pc.utf8_trim_whitespace(cells)
    cells = pc.if_else(pc.is_in(cells, pa.array(MISSING)), None, cells)
    if frame.mark == ",":  # a point may then set thousands apart, so it must fail the cast
        cells = pc.replace_substring(pc.replace_substring(cells, ".", "?"), ",", ".")
    with suppress(pa.ArrowInvalid):
        return cells.cast(pa.float64()).to_numpy()
    return None


def _written_numbers(frame: Frame, name: str, required: bool) -> np.ndarray | None:
    """The careful way, which parses each different cell once."""
    texts, codes = distinct(frame.columns[name])
    counts = np.bincount(codes, minlength=len(texts))
    present = np.array([text.casefold() not in _NO_NUMBER for text in texts]) & (counts > 0)
    point, comma, units = map(np.array, zip(*map(parse, texts), strict=True))
    odd = ~np.isin(units, _usual_units(units[codes][present[codes]]))
    point[odd] = comma[odd] = np.nan
    words = present & np.isnan(point) & np.isnan(comma)
    if not required and _is_text(counts[present & ~words], counts[words], len(set(texts))):
        return None

    values = _by_decimal_mark(frame, name, point, comma, codes)
    if (stray := (present & np.isnan(values))[codes]).any():
        row = int(stray.argmax())
        choices = ", leave it empty, or list the column under `categorical` or `ignore`"
        if stray.all():
            raise InputError(
                f"{frame.place(row, name)}: {frame.cell(row, name)} is not a number, and no cell "
                "of the column is. Name the column as `label`, or list it under `ignore`."
            )
        raise InputError(
            f"{frame.place(row, name)}: {frame.cell(row, name)} is not a number like the others "
            f"({stray.sum():,} of {len(codes):,} cells). Correct it{'' if required else choices}."
        )
    return values[codes]


def _by_decimal_mark(
    frame: Frame, name: str, point: np.ndarray, comma: np.ndarray, codes: np.ndarray
) -> np.ndarray:
    """The reading that fits most of a column's cells. A cell such as 1,250 fits both."""
    if frame.decimal:
        return comma if frame.decimal == "," else point
    lead = int(np.isnan(point)[codes].sum() - np.isnan(comma)[codes].sum())
    values, other = (comma, point) if (lead > 0 if lead else frame.mark == ",") else (point, comma)
    grouped = (np.abs(values) > np.abs(other))[codes]
    # One mistyped 0,5 must not multiply a column of 1.250s by a thousand.
    sure = 10 * abs(lead) >= grouped.sum() if lead else frame.mark
    if grouped.any() and not sure:
        row = int(grouped.argmax())
        raise InputError(
            f"{frame.place(row, name)}: {frame.cell(row, name)} could have decimals or thousands. "
            "Set `decimal` to the table's decimal mark, '.' or ','."
        )
    return values


def _usual_units(units: np.ndarray) -> list[str]:
    """The units that a column's numbers may have, given each cell's: 5 kg and 5 lb do not mix."""
    counts = Counter(units.tolist())
    if currencies := [unit for unit, _ in counts.most_common() if unit and unit in _CURRENCIES]:
        return ["", currencies[0]]  # often only the first amount has its sign
    return [unit for unit in counts if counts[unit] > 0.9 * len(units)] or [""]


def _is_text(numbers: np.ndarray, words: np.ndarray, kinds: int) -> bool:
    """Judge a column by how often each of its distinct numbers and words occurs."""
    if not len(words):
        return not len(numbers) and kinds > 1  # only marks such as "none" and "unknown"
    if len(words) >= len(numbers) and words.sum() >= numbers.sum():
        return True
    common = words.sum() > 1 and 9 * words.sum() >= numbers.sum()
    return common and (len(numbers) <= 10 or len(words) > 20)  # "2, 4, more", or ticket codes
