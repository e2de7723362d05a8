"""LIBSVM's sparse text format, through scikit-learn's parser."""

import re
from collections.abc import Iterable
from io import BytesIO
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from samplesift.data.tables.frame import Frame
from samplesift.data.tables.limits import check_shape
from samplesift.errors import InputError

_ROW = re.compile(r"([^\s:,;]++(?:,[0-9]++)*+(?:\s++|$))?((?:(?:qid|[0-9]++):[^\s:,;]++\s*+)*+)")
_LABEL = re.compile(r"[^\s:]*+(?!:)")


def _content(text: str) -> str:
    return text.partition("#")[0].strip()


def recognises(head: list[str]) -> bool:
    rows = [_ROW.fullmatch(text) for text in map(_content, head[:100]) if text]
    matches = [row for row in rows if row]
    return 2 * len(matches) > len(rows) and any(match[2] for match in matches)


def read_libsvm(path: Path, lines: Iterable[tuple[int, str]]) -> Frame:
    """The label is the first column; the others are named by their indices in the file."""
    numbers, labels, queries, rows = [], [], [], []
    for number, raw in lines:
        if text := _content(raw):
            label = match[0] if (match := _LABEL.match(text)) else ""
            if "," in label:
                raise InputError(
                    f"{path}, line {number}: has several labels ({label[:40]}), but a row can have "
                    "only one. Write 1 for the rows that have the label to detect, else 0."
                )
            numbers.append(number)
            queries.append(query[1] if (query := re.search(r"qid:(\S+)", text)) else "")
            labels.append(label)
            rows.append("0 " + text.removeprefix(label))  # the parser would take only numbers
    matrix = _parse(path, numbers, rows)
    first = int(0 not in matrix.indices)
    check_shape(path, len(rows), matrix.shape[1] - first)
    dense = matrix.toarray(order="F")
    columns = {"label": pa.chunked_array([labels])} | {
        str(index): pa.chunked_array([dense[:, index]]) for index in range(first, dense.shape[1])
    }
    frame = Frame(path, columns, np.array(numbers), form="libsvm", label="label", sparse=True)
    if any(queries):
        frame.columns["qid"], frame.unused = pa.chunked_array([queries]), {"qid"}
        frame.notice("`qid` is no feature. `group: qid` keeps each query's rows together.")
    return frame


def _parse(path: Path, numbers: list[int], rows: list[str]) -> Any:
    from sklearn.datasets import load_svmlight_file  # slow to import, and few tables need it

    try:
        return load_svmlight_file(BytesIO("\n".join(rows).encode()), zero_based=True)[0]
    except (ValueError, OverflowError) as error:
        if len(rows) > 1:  # the parser names no line, so halve the rows until one is left
            half = len(rows) // 2
            _parse(path, numbers[:half], rows[:half])
            _parse(path, numbers[half:], rows[half:])
        raise InputError(
            f"{path}, line {numbers[0]}: not a LIBSVM row ({str(error)[:100]}). "
            "Write the label, then INDEX:VALUE pairs with rising indices."
        ) from error
