"""Weka's ARFF, dense and sparse, and KEEL's dialect of it.

SciPy's reader takes neither sparse rows nor KEEL's headers, and names no line in its errors.
"""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from samplesift.data.tables.frame import Frame, Record, gather, listing, quote, wrong_width
from samplesift.data.tables.limits import check_shape
from samplesift.data.tables.spellings import MISSING, distinct, meaning
from samplesift.errors import InputError

_QUOTED = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
_ATTRIBUTE = re.compile(rf"({_QUOTED}|[^\s{{]++)\s*+(?:\{{(.*)\}}|([a-zA-Z]++)).*")
_FIELD = re.compile(rf"\s*+((?:[0-9]++\s++)?(?:{_QUOTED})|[^,%]*+)\s*+(,|%.*|$)")
_NUMERIC = {"numeric", "real", "integer"}


class _Attribute(NamedTuple):
    name: str
    kind: str
    values: list[str]  # of a nominal attribute


def recognises(head: list[str]) -> bool:
    first = next((text for text in head if not text.lstrip().startswith("%")), "@relation")
    return bool(head) and first.lstrip().lower().startswith(("@relation", "@attribute"))


def read_arff(path: Path, lines: Iterable[tuple[int, str]]) -> Frame:
    content = ((number, text) for number, raw in lines if (text := raw.strip()) and text[0] != "%")
    attributes, roles = _header(path, content)
    body = list(content)
    check_shape(path, len(body), len(attributes))  # sparse rows are small only in the file
    frame = gather(path, [each.name for each in attributes], _records(path, body, attributes))
    frame.decimal = "."
    for name, attribute in zip(frame.columns, attributes, strict=True):
        if attribute.kind in _NUMERIC:
            frame.numeric.add(name)
        elif attribute.kind == "nominal":
            frame.categorical.add(name)
            _check_declared(frame, name, attribute.values)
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
            values = [_unquoted(value) for value in _fields(path, number, match[2] or "")]
            attributes.append(_Attribute(_unquoted(match[1]), kind, values))
            check_shape(path, 0, len(attributes))
        elif keyword.removesuffix("s") in ("@input", "@output"):
            roles[keyword.removesuffix("s")] = list(map(_unquoted, _fields(path, number, rest)))
        elif keyword != "@relation":
            raise InputError(
                f"{path}, line {number}: {quote(text)} does not belong in the header. "
                "Write `@attribute NAME TYPE` for each column, then `@data`."
            )
    raise InputError(f"{path}: the header has no `@data` line. The copy looks cut short.")


def _fields(path: Path, number: int, text: str) -> list[str]:
    """Cut at the commas outside quotes, up to any comment."""
    if "'" not in text and '"' not in text:
        return text.partition("%")[0].split("," if "," in text else "\t")
    fields, position = [], 0
    while match := _FIELD.match(text, position):
        fields.append(match[1])
        if match[2] != ",":
            return fields
        position = match.end()
    raise InputError(f"{path}, line {number}: a comma is missing after a quoted value. Add it.")


def _unquoted(field: str) -> str:
    text = field.strip()
    if len(text) > 1 and text[0] == text[-1] and text[0] in "'\"":
        return re.sub(r"\\(.)", r"\1", text[1:-1])
    return text


def _records(
    path: Path, body: list[tuple[int, str]], attributes: list[_Attribute]
) -> Iterator[Record]:
    zeros = [each.values[0] if each.kind == "nominal" else "0" for each in attributes]
    for number, text in body:
        if text.startswith("{"):
            record = Record(number, _sparse_cells(path, number, text, zeros))
        else:
            record = Record(number, list(map(_unquoted, _fields(path, number, text))))
        if len(record.cells) != len(attributes):
            raise wrong_width(path, record, len(attributes))
        yield record


def _sparse_cells(path: Path, number: int, text: str, zeros: list[str]) -> list[str]:
    """A row such as `{0 1.5, 7 yes}`; the cells that it leaves out are zero."""
    cells = zeros.copy()
    inside, closed, after = text[1:].rpartition("}")
    whole = closed and after.strip()[:1] in ("", "%")
    for field in _fields(path, number, inside) if inside.strip() or not whole else []:
        entry = re.fullmatch(r"([0-9]{1,9})\s+([^{}].*)", field.strip())
        if not (whole and entry and int(entry[1]) < len(cells)) or entry[2].endswith("}"):
            raise InputError(
                f"{path}, line {number}: not a sparse row. Write {{INDEX VALUE, ...}} with "
                f"indices from 0 to {len(cells) - 1}, and no weight."
            )
        cells[int(entry[1])] = _unquoted(entry[2])
    return cells


def _check_declared(frame: Frame, name: str, values: list[str]) -> None:
    texts, codes = distinct(frame.columns[name])
    allowed = {meaning(" ".join(value.split())) for value in values}
    unknown = np.array([text not in MISSING and meaning(text) not in allowed for text in texts])
    if unknown.any():
        row = int(unknown[codes].argmax())
        raise frame.fault(
            row, name, f"is not among the values that the header declares ({listing(values)}). "
            "Correct it, or declare it."
        )  # fmt: skip
