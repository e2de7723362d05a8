"""Numbers as people and spreadsheets write them."""

import re
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from functools import lru_cache
from math import isnan
from typing import NamedTuple, cast
from unicodedata import normalize

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from samplesift.data.tables.frame import Frame
from samplesift.data.tables.spellings import MISSING, distinct

# These mean "no value" among numbers, but can be a class among words.
NO_NUMBER = {text.casefold() for text in MISSING} | {
    *("-", "--", "–", "—", ".", "none", "missing", "unknown", "n.a.", "<na>", "\\n"),
    *("#div/0!", "#value!", "#num!", "#ref!", "#name?", "#null!"),
}
_LARGEST = float(np.finfo(np.float32).max)  # the learners compute in single precision
_CURRENCY = (
    r"[A-Z]{0,2}[$€£¥₹₩₽₺₪₫฿]|(?:R[spM]|kr|Fr|zł)\.?|USD|EUR|GBP|CHF|JPY|CNY|RMB|INR|[CAHNS][AUKZG]D"
    r"|[SND][EOK]K|PLN|CZK|HUF|RUB|BRL|MXN|ZAR|KRW|TRY|AED|SAR"
)
_SCALES = {"k": 1e3, "K": 1e3, "万": 1e4, "M": 1e6, "亿": 1e8, "B": 1e9, "bn": 1e9}
_DRESSED = re.compile(
    rf"(?P<bracket>\()?(?P<sign>[+-]?)(?:(?P<currency>{_CURRENCY}) ?(?P<late_sign>-)?)?"
    r"(?P<digits>[.,]?[0-9](?:[0-9.,' ’]{0,400}[0-9])?(?:\.(?![a-df-zA-DF-Z]))?)"
    r"(?P<exponent>[eE][+-]?[0-9]+)?"
    rf"(?P<last_sign>-)?(?P<scale>(?:{'|'.join(_SCALES)})(?![A-Za-z]))? ?"
    rf"(?P<unit>[%‰]|{_CURRENCY}|[^\W\d_]{{1,8}}[23]?(?:/\w{{1,4}})?|°[CF]?)?(?(bracket)\))"
)
_CLOCK = re.compile(r"([0-9]{1,3}):([0-5][0-9])(?::([0-5][0-9](?:\.[0-9]+)?))? ?(?:([AaPp])[Mm])?")
_MEASURE = re.compile(r"(\D{1,12} )?-?[0-9]+[.,][0-9]+ ?\D{0,20}")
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


class Numbers(NamedTuple):
    values: np.ndarray  # float64, with NaN for missing cells
    unit: str = ""


@lru_cache(maxsize=4096)
def parse(cell: str) -> Numeral:
    text = normalize("NFKC", cell).replace("−", "-").strip()
    if clock := _CLOCK.fullmatch(text):
        hours = int(clock[1]) % 12 + 12 * (clock[4] in "Pp") if clock[4] else int(clock[1])
        value = hours + int(clock[2]) / 60 + float(clock[3] or 0) / 3600
        return Numeral(value, value, "h:mm")
    # Spreadsheets write '5 and ="5" for a number that is stored as text.
    if not (match := _DRESSED.fullmatch(text.strip("'").removeprefix("=").strip('"'))):
        return Numeral(np.nan, np.nan)
    digits, exponent = match["digits"], match["exponent"] or ""
    unit = (match["currency"] or "") + (match["unit"] or "")
    negative = match["bracket"] or "-" in match.group("sign", "late_sign", "last_sign")
    divisor = (-1 if negative else 1) * (100 if unit == "%" else 1)
    point, comma = (
        float(digits.translate(_TO_PLAIN[mark]) + exponent)
        * _SCALES.get(match["scale"], 1)
        / divisor
        if _DIGITS[mark].fullmatch(digits)
        else np.nan
        for mark in ".,"
    )
    return Numeral(point, comma, unit)


def is_number(cell: str) -> bool:
    point, comma, unit = parse(cell)
    return not (
        (unit[:1].isalpha() and unit != "h:mm" and cell.rstrip().endswith(unit))
        or (isnan(point) and isnan(comma))
    )


def is_word(cell: str) -> bool:
    """Whether a cell is neither a number nor a mark for a missing one."""
    return cell.strip().casefold() not in NO_NUMBER and not is_number(cell)


def decimal_mark(cells: Iterable[str]) -> str | None:
    """The mark that cells such as 0,5 show; None if they show neither or both."""
    marks = {
        "," if isnan(point) else "."
        for point, comma, _ in map(parse, set(cells))
        if isnan(point) != isnan(comma)
    }
    return marks.pop() if len(marks) == 1 else None


def read_numbers(
    frame: Frame, name: str, plain: np.ndarray | None, may_be_codes: bool = False
) -> Numbers | None:
    """A column's numbers, given its `plain_numbers`; None if it is a column of text.

    A few words among numbers are an error, since they would turn a measurement into categories.
    """
    if plain is not None and name not in frame.numeric and not frame.decimal:
        refuse_codes(frame, name, plain)
    numbers = _written_numbers(frame, name, may_be_codes) if plain is None else Numbers(plain)
    if numbers and (huge := np.abs(numbers.values) > _LARGEST).any():
        complaint = "is infinite or too large. Correct it, or leave the cell empty."
        raise frame.fault(int(huge.argmax()), name, complaint)
    return numbers


def require_numbers(frame: Frame, name: str) -> Numbers:
    """Like `read_numbers`, for a column in which any word but true and false is an error."""
    frame.numeric.add(name)
    return cast(Numbers, read_numbers(frame, name, plain_numbers(frame, name)))


def refuse_codes(frame: Frame, name: str, values: np.ndarray) -> None:
    """Where 1.1 and 1.10 both recur among a few values, they may be sections or versions."""
    cells, first = frame.columns[name][:500], values[:500]
    if (
        cells.type != pa.string()
        or not (first > np.floor(first)).any()
        or len({*first}) > len(first) / 5
    ):
        return
    texts, codes = distinct(cells)
    for code, text in enumerate(texts):
        if re.fullmatch(r"[0-9]+\.[1-9]0", text) and text[:-1] in texts:
            raise frame.fault(
                int((codes == code).argmax()),
                name,
                f"and '{text[:-1]}' could be one number or "
                "two codes. Set `decimal` to '.', or list the column under `categorical`.",
            )


def plain_numbers(frame: Frame, name: str) -> np.ndarray | None:
    """The quick way, for a column of bare numbers and gaps; None for any other."""
    cells = frame.columns[name]
    if pa.types.is_dictionary(cells.type) or pa.types.is_timestamp(cells.type):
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


def _written_numbers(frame: Frame, name: str, may_be_codes: bool) -> Numbers | None:
    """The careful way, which parses each different cell once."""
    texts, codes = distinct(frame.columns[name])
    if required := name in frame.numeric:
        texts = [{"true": "1", "false": "0"}.get(text.casefold(), text) for text in texts]
    elif len(texts) > 1000 and not any(map(is_number, texts[:1000])) and not parse(texts[0]).unit:
        return None  # names need not all be parsed
    counts = np.bincount(codes, minlength=len(texts))
    present = np.array([text.casefold() not in NO_NUMBER for text in texts]) & (counts > 0)
    point, comma, units = map(np.array, zip(*map(parse, texts), strict=True))
    uses = Counter(units[codes][present[codes]].tolist())
    odd = ~np.isin(units, _usual_units(uses))
    point[odd] = comma[odd] = np.nan
    words = present & np.isnan(point) & np.isnan(comma)
    numbers = present & ~words
    if not required:
        if not present.any() and len(set(texts)) > 1:  # only marks such as "none" and "unknown"
            return None
        whole = not (point[numbers] % 1).any()
        # 5.2 kg beside 7.9 lb, or 81.5 of something unknown, is a measurement all the same.
        if words.any() and (may_be_codes or _is_text(counts[numbers], counts[words], whole)):
            measured = sum(bool(_MEASURE.fullmatch(text)) for text in texts)
            if may_be_codes or measured <= max(20, 0.8 * len(texts)):
                return None

    values = _by_decimal_mark(frame, name, point, comma, codes)
    if (stray := (present & np.isnan(values))[codes]).any():
        choices = "" if required else ", or list the column under `categorical` or `ignore`"
        raise frame.fault(
            int(stray.argmax()),
            name,
            f"is not a number in the column's one unit ({stray.sum():,} "
            f"of {len(codes):,} cells). Correct it, list it under `missing`{choices}.",
        )
    return Numbers(values[codes], uses.most_common(1)[0][0] if uses else "")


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
        raise frame.fault(
            int(grouped.argmax()),
            name,
            "could have decimals or thousands. Set `decimal` to the "
            "table's decimal mark, '.' or ','.",
        )
    return values


def _usual_units(uses: Counter[str]) -> list[str]:
    """The units that a column's numbers may have: 5 kg and 5 lb do not mix."""
    if currencies := [unit for unit, _ in uses.most_common() if re.fullmatch(_CURRENCY, unit)]:
        return ["", currencies[0]]  # often only the first amount has its sign
    return [unit for unit, count in uses.most_common(1) if count > 0.9 * uses.total()] or [""]


def _is_text(numbers: np.ndarray, words: np.ndarray, whole: bool) -> bool:
    """Judge a column by how often each of its distinct numbers and words occurs."""
    if len(words) >= len(numbers) and words.sum() >= numbers.sum():
        return True
    if whole and len(numbers) <= 20 and words.max() > 1:  # 0, 1, 2, 3+
        return True
    common = words.sum() > 1 and 9 * words.sum() >= numbers.sum()
    return common and (len(numbers) <= 10 or len(words) > 20)  # ticket codes
