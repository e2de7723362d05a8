"""Tables of ready features, such as embeddings, with any number of classes."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from samplesift.data.tables.features import IDENTIFIER, identifies_rows
from samplesift.data.tables.formats import read_frame
from samplesift.data.tables.frame import Frame
from samplesift.data.tables.labels import find_label, is_padding, read_complete
from samplesift.data.tables.numerals import read_numbers, require_numbers
from samplesift.data.tables.spellings import as_strings, read_classes
from samplesift.errors import InputError
from samplesift.progress import log


class Vectors(NamedTuple):
    values: np.ndarray  # float32, one row a sample
    labels: np.ndarray | None
    writers: np.ndarray | None
    lines: np.ndarray
    names: list[str] | None  # of the features, where the table has a header


def read_vectors(
    path: Path | str,
    *,
    label: str | int | None = None,
    writer: str | int | None = None,
    labelled: bool = True,
    ignore: Iterable[str | int] = (),
    like: Sequence[str] | None = None,
    **options: Any,
) -> Vectors:
    """Read a table whose cells are all numbers, but for its label, writer and row identifiers.

    Unless it is `labelled`, a table has labels only where `label` or its format names them, and
    they are passed over. From a table with a header, the features named in `like` are taken, in
    that order. `options` are `read_frame`'s.
    """
    roles = [column for column in (label, writer) if column is not None]
    frame = read_frame(path, numbers_except=roles, **options)
    writer_name = None if writer is None else frame.find(writer, "writer")
    taken = frame.find_all(ignore, "ignore") | ({writer_name} if writer_name else set())
    labels = writers = None
    if labelled or label is not None or frame.label:
        label_name = find_label(frame, label, taken)
        taken.add(label_name)
        if labelled:
            labels = as_strings(frame, label_name, read_complete(frame, label_name, "label"))
    if writer_name:
        writers = as_strings(frame, writer_name, read_complete(frame, writer_name, "writer"))
    taken |= frame.unused
    if like and frame.named:
        columns = {name: _complete(frame, _same_column(frame, name)) for name in like}
    else:
        names = [n for n in frame.columns if n not in taken and not is_padding(frame, n)]
        columns = {n: column for n in names if (column := _vector_column(frame, n)) is not None}
    if not columns:
        raise InputError(f"{path}: no column of numbers was found. Check `label` and `ignore`.")
    for notice in frame.notices:
        log.warning(notice)
    lines, header = frame.lines, list(columns) if frame.named and not frame.sparse else None
    del frame  # it takes several times the memory of the result
    return Vectors(np.array(list(columns.values())).T.copy(), labels, writers, lines, header)


def _vector_column(frame: Frame, name: str) -> np.ndarray | None:
    """A column of numbers without gaps, or None for one that only identifies the rows."""
    numbers = read_numbers(frame, name)
    if identifies_rows(name, read_classes(frame, name) if numbers is None else numbers):
        frame.notice(f"left out column '{name}' ({IDENTIFIER}).")
        return None
    return _complete(frame, name, numbers)


def _same_column(frame: Frame, name: str) -> str:
    if (found := frame.lookup(name)) is None:
        raise InputError(f"{frame.path}: lacks the training table's column '{name}'. Add it.")
    return found


def _complete(frame: Frame, name: str, numbers: np.ndarray | None = None) -> np.ndarray:
    values = require_numbers(frame, name) if numbers is None else numbers
    if (missing := np.isnan(values)).any():
        raise InputError(
            f"{frame.place(int(missing.argmax()), name)}: the value is missing. "
            "Fill it in, or delete the row."
        )
    return values.astype(np.float32)
