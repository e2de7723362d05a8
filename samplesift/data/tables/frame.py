"""What every format is read into: named columns whose cells are not yet interpreted."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import NamedTuple
from unicodedata import normalize

import numpy as np
import pyarrow as pa

from samplesift.data.tables.limits import check_shape
from samplesift.errors import InputError, suggest

_BLOCK_CELLS = 500_000


class Record(NamedTuple):
    """A row of text cells, and the line on which it starts."""

    line: int
    cells: list[str]


@dataclass
class Frame:
    """A table's columns (text, or numbers where the format has them), and what the file says."""

    path: Path
    columns: dict[str, pa.ChunkedArray]
    lines: np.ndarray
    form: str = ""  # arff, libsvm, parquet or xlsx, or else the separator
    named: bool = True  # False where the names are only positions
    label: str | None = None  # the column that the format marks as the label
    categorical: set[str] = field(default_factory=set)
    declared: set[str] = field(default_factory=set)  # categories that are just as they are spelled
    numeric: set[str] = field(default_factory=set)
    unused: set[str] = field(default_factory=set)  # neither an input nor the output in KEEL
    sparse: bool = False  # a column that the file lacks is all zeros
    decimal: str | None = None  # the decimal mark, as the user or the format states it
    seen_decimal: str | None = None  # and as the first rows show it
    date_order: str | None = None  # as the user states it
    unit: str = "line"  # what `lines` counts
    notices: list[str] = field(default_factory=list)

    @property
    def mark(self) -> str | None:
        return self.decimal or self.seen_decimal

    def find(self, column: str | int, setting: str) -> str:
        """The column that a setting means: by name, or else by position from 0."""
        wanted = str(column).strip()
        if name := self.lookup(wanted):
            return name
        names = list(self.columns)
        if wanted.removeprefix("-").isdecimal():
            if -len(names) <= int(wanted) < len(names):
                return names[int(wanted)]
            remedy = f"Its columns are numbered from 0 to {len(names) - 1}."
        elif self.named:
            remedy = suggest(wanted, names)
        else:
            remedy = "No header was found: give a position from 0, or set `header: true`."
        raise InputError(f"{self.path}: `{setting}` is '{wanted}', which is no column. {remedy}")

    def find_all(self, columns: Iterable[str | int], setting: str) -> set[str]:
        """Like `find`. The name of a Parquet list or record stands for all that it holds."""
        found = set()
        for column in columns:
            nested = self.form == "parquet" and column not in self.columns
            parts = {name for name in self.columns if nested and name.startswith(f"{column}.")}
            found |= parts or {self.find(str(column), setting)}
        return found

    def lookup(self, name: str) -> str | None:
        """The column of this name, whatever its case and its spaces or underscores."""
        return name if name in self.columns else self._by_loose_name.get(_loose(name))

    @cached_property
    def _by_loose_name(self) -> dict[str, str]:
        return {_loose(name): name for name in reversed(self.columns)}

    def place(self, row: int, name: str) -> str:
        return f"{self.path}, {self.unit} {self.lines[row]}, column '{name}'"

    def fault(self, row: int, name: str, complaint: str) -> InputError:
        """An error that shows a cell and its place, and goes on with `complaint`."""
        value = self.columns[name][row].as_py()
        cell = quote("" if value is None else str(value))
        return InputError(f"{self.place(row, name)}: {cell} {complaint}")

    def declare(self, name: str) -> None:
        self.categorical.add(name)
        self.declared.add(name)

    def notice(self, text: str) -> None:
        self.notices.append(f"{self.path.name}: {text}")


def _loose(name: str) -> str:
    return " ".join(normalize("NFC", name).casefold().replace("_", " ").split())


def quote(text: str) -> str:
    """A cell as messages show it: short, and with control characters spelled out."""
    return repr(text if len(text) <= 40 else text[:37] + "...")


def listing(items: Sequence[object], most: int = 8) -> str:
    shown = ", ".join(map(str, items[:most]))
    return shown if len(items) <= most else f"{shown} and {len(items) - most:,} more"


def unique_names(names: Iterable[str]) -> list[str]:
    """Name blank and repeated columns as pandas does: `Unnamed: 3`, `age.1`."""
    repeats: dict[str, int] = {}
    for position, given in enumerate(names):
        name = stem = " ".join(given.split()) or f"Unnamed: {position}"
        while name in repeats:
            repeats[stem] += 1
            name = f"{stem}.{repeats[stem]}"
        repeats[name] = 0
    return list(repeats)


def gather(path: Path, names: Sequence[str], records: Iterable[Record]) -> Frame:
    """Turn rows with one cell for each name into columns, a block at a time to save memory."""
    width, stream = len(names), iter(records)
    check_shape(path, 0, width)
    lines: list[int] = []
    chunks: list[list[pa.Array]] = [[] for _ in names]
    while block := list(islice(stream, max(100, _BLOCK_CELLS // max(width, 10)))):
        lines += [record.line for record in block]
        check_shape(path, len(lines), width)
        cells = pa.array([cell for record in block for cell in record.cells], pa.string())
        by_column = cells.take(np.arange(len(cells)).reshape(-1, width).T.ravel())
        for position, column in enumerate(chunks):
            column.append(by_column.slice(position * len(block), len(block)))
    columns = (pa.chunked_array(column, pa.string()) for column in chunks)
    return Frame(path, dict(zip(unique_names(names), columns, strict=True)), np.array(lines, int))


def wrong_width(path: Path, record: Record, width: int) -> InputError:
    count = len(record.cells)
    return InputError(
        f"{path}, line {record.line}: {count} field{'s' * (count != 1)}, but the table has "
        f"{width} columns. "
        + (
            "Put quotes round any value that holds the separator, or delete the line."
            if count > width
            else "Complete the line (an unknown value is `?`), or delete it."
        )
    )
