"""Weka's ARFF, dense and sparse, and KEEL's dialect of it.

SciPy's reader takes neither sparse rows nor KEEL's headers, and names no line in its errors.
"""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from samplesift.data.tables.frame import Frame, Record, gather, listing, quote, wrong_width
from samplesift.data.tables.limits import check_shape
from samplesift.data.tables.spellings import MISSING, distinct, positions_among
from samplesift.errors import InputError

_QUOTED = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
_ATTRIBUTE = re.compile(
    rf"({_QUOTED}|[^\s{{]++)\s*+(?:\{{((?:{_QUOTED}|[^}}])*+)\}}"
    rf"|([a-zA-Z]++)\s*+({_QUOTED}|[^\s%]*+)).*"
)
_FIELD = re.compile(rf"\s*+((?:[0-9]++\s++)?(?:{_QUOTED})|[^,%]*+)\s*+(,|%.*|$)")
_TOKEN = re.compile(rf"({_QUOTED}|[^\s,%]++)|%.*")
_NUMERIC = {"numeric", "real", "integer"}
_ESCAPES = {"t": "\t", "n": "\n", "r": "\r"}
_JAVA_DATE = {
    "yyyy": "%Y",
    "yy": "%y",
    "MMMM": "%B",
    "MMM": "%b",
    "M+": "%m",
    "d+": "%d",
    "H+": "%H",
}
_JAVA_DATE |= {"h+": "%I", "m+": "%M", "s+": "%S", "S+": "%f", "a": "%p", "E+": "%a", "[XZ]+": "%z"}


class _Attribute(NamedTuple):
    name: str
    kind: str
    values: list[str]  # of a nominal attribute
    form: str  # of a date


def recognises(head: list[str]) -> bool:
    first = next((text for text in head if not text.lstrip().startswith("%")), "@relation")
    return bool(head) and first.lstrip().lower().startswith(("@relation", "@attribute"))


def read_arff(path: Path, lines: Iterable[tuple[int, str]]) -> Frame:
    content = ((number, text) for number, raw in lines if (text := raw.strip()) and text[0] != "%")
    attributes, roles = _header(path, content)
    body = list(content)
    check_shape(path, len(body), len(attributes))  # sparse rows are small only in the file
    frame = gather(path, [each.name for each in attributes], _records(path, body, attributes))
    frame.form, frame.decimal = "arff", "."
    for name, attribute in zip(frame.columns, attributes, strict=True):
        if attribute.kind in _NUMERIC:
            frame.numeric.add(name)
        elif attribute.kind == "date":
            _read_dates(frame, name, attribute.form)
        else:
            frame.declare(name)
        if attribute.kind == "nominal":
            _spell_as_declared(frame, name, attribute.values)
    if outputs := roles.get("@output"):
        frame.label = frame.find(outputs[0], "@outputs")
    if inputs := roles.get("@input"):
        frame.unused = set(frame.columns) - frame.find_all(inputs, "@inputs")
    return frame


def _header(
    path: Path, content: Iterator[tuple[int, str]]
) -> tuple[list[_Attribute], dict[str, list[str]]]:
    """The attributes, and the names that KEEL lists as inputs and outputs."""
    attributes: list[_Attribute] = []
    roles: dict[str, list[str]] = {}
    for number, text in content:
        word = text.split()[0]
        keyword, rest = word.lower(), text.removeprefix(word).strip()
        if keyword == "@data" and attributes:
            return attributes, roles
        if keyword == "@attribute" and (match := _ATTRIBUTE.fullmatch(rest)):
            kind = (match[3] or "nominal").lower()
            if kind not in {*_NUMERIC, "string", "date"} and match[2] is None:
                raise InputError(
                    f"{path}, line {number}: attributes of type {quote(kind)} are not supported. "
                    "Use numeric, string, date or a list in braces."
                )
            values = _fields(match[2] or "")
            values = [*map(_unquoted, values if len(values) > 1 else _tokens(match[2] or ""))]
            attributes.append(
                _Attribute(_unquoted(match[1]), kind, values, _unquoted(match[4] or ""))
            )
            check_shape(path, 0, len(attributes))
        elif keyword.removesuffix("s") in ("@input", "@output"):
            roles[keyword.removesuffix("s")] = list(map(_unquoted, _fields(rest)))
        elif keyword != "@relation":
            raise InputError(
                f"{path}, line {number}: {quote(text)} does not belong in the header. "
                "Write `@attribute NAME TYPE` for each column, then `@data`."
            )
    raise InputError(f"{path}: the header has no `@data` line. The copy looks cut short.")


def _fields(text: str) -> list[str]:
    """Cut at the commas outside quotes, up to any comment. KEEL leaves spaces unquoted."""
    if "'" not in text and '"' not in text:
        return text.partition("%")[0].split("," if "," in text else "\t")
    fields, position = [], 0
    while match := _FIELD.match(text, position):
        fields.append(match[1])
        if match[2] != ",":
            return fields
        position = match.end()
    return _tokens(text)


def _tokens(text: str) -> list[str]:
    """Cut as Weka does, at any run of commas and white space."""
    return [token for token in _TOKEN.findall(text) if token]


def _unquoted(field: str) -> str:
    text = field.strip()
    if len(text) > 1 and text[0] == text[-1] and text[0] in "'\"":
        return re.sub(r"\\(.)", lambda escape: _ESCAPES.get(escape[1], escape[1]), text[1:-1])
    return "" if text in ("?", "<null>") else text


def _records(
    path: Path, body: list[tuple[int, str]], attributes: list[_Attribute]
) -> Iterator[Record]:
    zeros = [each.values[0] if each.kind == "nominal" else "0" for each in attributes]
    for number, text in body:
        if text.startswith("{"):
            record = Record(number, _sparse_cells(path, number, text, zeros))
        else:
            fields = _fields(text)
            if len(fields) != len(zeros) and len(tokens := _tokens(text)) == len(zeros):
                fields = tokens
            record = Record(number, list(map(_unquoted, fields)))
        if len(record.cells) != len(attributes):
            raise wrong_width(path, record, len(attributes))
        yield record


def with_cell(text: str, position: int, value: str) -> str:
    """A row of data, dense or sparse, with one cell replaced."""
    if re.search(r"""[\s,'"%{}?\\]""", value):
        value = "'" + re.sub(r"(['\\])", r"\\\1", value) + "'"
    if text.startswith("{"):
        entries = (field.strip() for field in _fields(text[1:].rpartition("}")[0]) if field.strip())
        cells = {int(entry.split()[0]): entry for entry in entries} | {
            position: f"{position} {value}"
        }
        return "{" + ", ".join(cells[index] for index in sorted(cells)) + "}"
    fields = _fields(text) if "," in text else _tokens(text)
    return ",".join([*fields[:position], value, *fields[position + 1 :]])


def _sparse_cells(path: Path, number: int, text: str, zeros: list[str]) -> list[str]:
    """A row such as `{0 1.5, 7 yes}`; the cells that it leaves out are zero."""
    cells = zeros.copy()
    inside, closed, after = text[1:].rpartition("}")
    whole = closed and after.strip()[:1] in ("", "%")
    for field in _fields(inside) if inside.strip() or not whole else []:
        entry = re.fullmatch(r"([0-9]{1,9})\s+([^{}].*)", field.strip())
        if not (whole and entry and int(entry[1]) < len(cells)) or entry[2].endswith("}"):
            raise InputError(
                f"{path}, line {number}: not a sparse row. Write {{INDEX VALUE, ...}} with "
                f"indices from 0 to {len(cells) - 1}, and no weight."
            )
        cells[int(entry[1])] = _unquoted(entry[2])
    return cells


def _spell_as_declared(frame: Frame, name: str, values: list[str]) -> None:
    texts, codes = distinct(frame.columns[name], tidy=False)
    places = np.array(positions_among(texts, values))
    if (unknown := (places < 0) & ~np.isin(texts, [*MISSING])).any():
        complaint = f"is not among the declared values ({listing(values)}). Correct or declare it."
        raise frame.fault(int(unknown[codes].argmax()), name, complaint)
    frame.columns[name] = pa.chunked_array(
        pa.array([*values, ""]).take(places[codes] % (len(values) + 1))
    )


def _read_dates(frame: Frame, name: str, form: str) -> None:
    """Dates in a form of Java's, such as yyyy-MM-dd. A time of day alone is a clock time."""
    letters = re.compile("|".join(f"({pattern})" for pattern in _JAVA_DATE) + "|'([^']*)'")
    codes = [*_JAVA_DATE.values(), ""]
    pattern = letters.sub(lambda m: codes[(m.lastindex or 0) - 1] or m[0].strip("'"), form)
    texts = frame.columns[name].to_pandas()
    moments = pd.to_datetime(texts, format=pattern or "ISO8601", errors="coerce", utc=True)
    if (unread := moments.isna() & (texts != "")).any():
        complaint = f"is not a date of the declared form, {form or 'ISO 8601'}. Correct it."
        raise frame.fault(int(unread.argmax()), name, complaint)
    is_clock = pattern and not re.search("%[Yymd]", pattern)
    cells = moments.dt.strftime("%H:%M:%S").astype(object) if is_clock else moments
    frame.columns[name] = pa.chunked_array(pa.array(cells, from_pandas=True))
