"""Numbers as people and spreadsheets write them."""

import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple, cast
from unicodedata import normalize

import numpy as np
import pyarrow as pa

from samplesift.errors import InputError
from samplesift.imbalance.tables.frame import Frame
from samplesift.imbalance.tables.spellings import MISSING, distinct

# These mean "no value" among numbers, but can be a class among words.
_NO_NUMBER = {text.casefold() for text in MISSING} | {
    *("-", "--", "–", "—", ".", "none", "missing", "unknown", "n.a.", "<na>", "\\n"),
    *("#div/0!", "#value!", "#num!", "#ref!", "#name?", "#null!"),
}
_LARGEST = float(np.finfo(np.float32).max)  # the learners compute in single precision
_CURRENCY = "[$€£¥₹]"
_DRESSED = re.compile(
    rf"(?P<open>\()?(?P<sign>[+-]?)(?P<currency>{_CURRENCY} ?)?(?P<late_sign>-?)"
    r"(?P<digits>[.,]?[0-9](?:[0-9.,' ’]{0,400}[0-9])?\.?)(?P<exponent>[eE][+-]?[0-9]+)?"
    rf" ?(?P<unit>%|{_CURRENCY}|[^\W\d_]{{1,6}}|°[CF]?)?(?(open)\))"
)
_DIGITS = {
    mark: re.compile(
        rf"(?:[0-9]*|[1-9][0-9]{{0,2}}(?:[{group}' ’][0-9]{{3}})+"
        rf"|[1-9][0-9]?(?:[{group}][0-9]{{2}})+[{group}][0-9]{{3}})(?:[{mark}][0-9]*)?"  # lakhs
    )
    for mark, group in [".,", ",."]
}
_NO_GROUPING = {mark: str.maketrans(mark, ".", group + "' ’") for mark, group in [".,", ",."]}


class Numeral(NamedTuple):
    """A cell's value with a decimal point and with a decimal comma; NaN where it has none."""

    point: float
    comma: float
    unit: str = ""  # letters after the number


_NOT_A_NUMBER = Numeral(np.nan, np.nan)


def parse(cell: str) -> Numeral:
    text = normalize("NFKC", cell).replace("−", "-").strip().strip("'").removeprefix("=").strip('"')
    if not (match := _DRESSED.fullmatch(text)):
        return _NOT_A_NUMBER
    digits, unit = match["digits"], match["unit"] or ""
    scale = -1 if match["open"] or match["late_sign"] or match["sign"] == "-" else 1
    point, comma = (
        scale * float(digits.translate(_NO_GROUPING[mark]) + (match["exponent"] or ""))
        if _DIGITS[mark].fullmatch(digits)
        else np.nan
        for mark in ".,"
    )
    if unit == "%":
        return Numeral(point / 100, comma / 100)
    return Numeral(point, comma, "" if re.fullmatch(_CURRENCY, unit) else unit)


def is_number(cell: str) -> bool:
    point, comma, unit = parse(cell)
    return not unit and (point == point or comma == comma)


def is_word(cell: str) -> bool:
    """Whether a cell is neither a number nor a mark for a missing one."""
    return cell.strip().casefold() not in _NO_NUMBER and not is_number(cell)


def decimal_mark(cells: Iterable[str]) -> str | None:
    """The mark that cells such as 0,5 show; None if they show neither or both."""
    marks = {
        "," if point != point else "."
        for point, comma, _ in map(parse, set(cells))
        if (point != point) != (comma != comma)
    }
    return marks.pop() if len(marks) == 1 else None


def read_numbers(frame: Frame, name: str) -> np.ndarray | None:
    """A column as float64 with NaN for missing cells, or None if it is a column of text.

    A few words among numbers are an error, since they would turn a measurement into categories.
    """
    values = _plain_numbers(frame, name)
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


def _plain_numbers(frame: Frame, name: str) -> np.ndarray | None:
    """The quick way, for a column that holds nothing but numbers as programs write them."""
    cells = frame.columns[name]
    if pa.types.is_dictionary(cells.type):
        return None
    if not (pa.types.is_string(cells.type) and frame.decimal == ","):
        with suppress(pa.ArrowInvalid):
            return cells.cast(pa.float64(), safe=False).to_numpy()
    return None


def _written_numbers(frame: Frame, name: str, required: bool) -> np.ndarray | None:
    texts, codes = distinct(frame.columns[name])
    counts = np.bincount(codes, minlength=len(texts))
    present = np.array([text.casefold() not in _NO_NUMBER for text in texts]) & (counts > 0)
    numerals = [parse(text) for text in texts]
    point, comma = np.array([numeral[:2] for numeral in numerals]).T
    units = np.array([numeral.unit for numeral in numerals])
    if len(set(units[present])) > 1:  # "5 kg" is a number only where every cell is in kg
        point[units != ""] = comma[units != ""] = np.nan
    words = present & np.isnan(point) & np.isnan(comma)
    if not required and _is_text(counts[present & ~words], counts[words], len(set(texts))):
        return None

    by_point, by_comma = counts[~np.isnan(point)].sum(), counts[~np.isnan(comma)].sum()
    mark = frame.decimal if by_point == by_comma else ".,"[int(by_comma > by_point)]
    values = comma if mark == "," else point
    if (stray := present & np.isnan(values)).any():
        row = int(stray[codes].argmax())
        raise InputError(
            f"{frame.place(row, name)}: {frame.cell(row, name)} is not a number"
            + (
                ". Correct it."
                if required
                else f" like the others ({counts[stray].sum():,} of {len(codes):,} cells are not). "
                "Correct it, leave it empty, or list the column under `categorical` or `ignore`."
            )
        )
    if mark is None and (unclear := np.array(["," in text for text in texts]) & present).any():
        row = int(unclear[codes].argmax())
        raise InputError(
            f"{frame.place(row, name)}: the comma in {frame.cell(row, name)} could mark decimals "
            "or thousands. Set `decimal` to ',' for the first or '.' for the second."
        )
    return values[codes]


def _is_text(numbers: np.ndarray, words: np.ndarray, kinds: int) -> bool:
    """Judge a column by how often each of its distinct numbers and words occurs."""
    if not len(words):
        return not len(numbers) and kinds > 1  # only marks such as "none" and "unknown"
    if len(words) >= len(numbers) and words.sum() >= numbers.sum():
        return True
    common = words.sum() > 1 and 9 * words.sum() >= numbers.sum()
    return common and (len(numbers) <= 10 or len(words) > 20)  # "2, 4, more", or ticket codes
