"""Rows of a table, in its own format, columns and spelling."""

import csv
import re
from collections.abc import Iterator
from contextlib import closing, suppress
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from samplesift.data.tables import arff
from samplesift.data.tables.formats import OPENERS, parquet_parts, read_frame
from samplesift.data.tables.frame import Frame
from samplesift.data.tables.matching import match_names
from samplesift.data.tables.typed import load_parquet
from samplesift.data.tables.xlsx import read_sheet
from samplesift.errors import InputError
from samplesift.experiment.export.choice import Choice
from samplesift.experiment.report.output import write_csv


class Edits(NamedTuple):
    """What differs from the input, by row of the export."""

    cells: dict[str, dict[int, str]]
    """New cells in each label column."""
    added: dict[str, list[Any]]
    """Whole new columns."""


def write_table(choice: Choice, path: Path) -> None:
    """Titles, totals and other sheets are left behind. A compressed table is written plain."""
    settings, layout = choice.settings, choice.source.layout
    assert layout is not None
    # Naming an encoding makes the reader keep every cell as it is spelled.
    encoding = settings.encoding or layout.encoding or "UTF-8"
    options = settings.model_copy(update={"encoding": encoding, "missing": []})
    frame = read_frame(
        choice.found.files[0].path, options, layout.model_copy(update={"missing": []})
    )
    records, edits = choice.source.catalogue.record, _edits(choice, frame)
    path = path.with_suffix("") if path.suffix.lower() in OPENERS else path
    if frame.form in ("arff", "libsvm") or not frame.named:  # no place for a named column
        for name in [*edits.added]:
            rows = zip(edits.added.pop(name), strict=True)
            write_csv(path.with_name(f"{path.stem}-{name}s.csv"), [name], rows)
    if frame.form == "parquet":
        _write_parquet(frame, records, edits, path)
    elif frame.form == "xlsx":
        _write_workbook(frame, settings.sheet, records, edits, path)
    elif frame.form in ("arff", "libsvm"):
        _write_lines(frame, encoding, records, edits, path)
    else:
        _write_delimited(frame, encoding, records, edits, path)


def _edits(choice: Choice, frame: Frame) -> Edits:
    layout, labels = choice.source.layout, choice.source.catalogue.labels.tolist()
    assert layout is not None
    found = match_names(frame, layout, frame.find_all(choice.settings.ignore, "ignore"))
    columns = [found[name] for name in layout.label if name in found]
    if not columns and choice.settings.label and frame.lookup(choice.settings.label):
        columns = [frame.find(choice.settings.label, "label")]
    rows = np.flatnonzero(choice.relabelled).tolist()
    edits = Edits({}, {} if columns else {layout.label_name or "label": labels})
    if len(columns) == 1:
        edits.cells[columns[0]] = {row: labels[row] for row in rows}
    elif columns:
        _refuse_new_classes(frame, {labels[row] for row in rows}, layout.classes)
        for name, label in zip(columns, layout.classes, strict=True):
            edits.cells[name] = {row: str(int(labels[row] == label)) for row in rows}
    if choice.weights is not None:
        edits.added["sample_weight" if frame.lookup("weight") else "weight"] = (
            choice.weights.tolist()
        )
    return edits


def _refuse_new_classes(frame: Frame, labels: set[str], classes: list[str]) -> None:
    if new := labels.difference(classes):
        raise InputError(
            f"{frame.path}: has no place for the new class '{min(new)}'. Save the table as CSV "
            "with one label column, and run on that."
        )


def _edited(frame: Frame, rows: Iterator[list[Any]], edits: Edits) -> Iterator[list[Any]]:
    """The header, if there is one, and the rows with their edits."""
    names = list(frame.columns)
    if frame.named:
        yield [re.sub(r"^Unnamed: \d+$", "", name) for name in names] + list(edits.added)
    changes = [(names.index(name), cells) for name, cells in edits.cells.items()]
    for number, row in enumerate(rows):
        for position, cells in changes:
            row[position] = cells.get(number, row[position])
        yield row + [column[number] for column in edits.added.values()]


def _write_delimited(
    frame: Frame, encoding: str, records: np.ndarray, edits: Edits, path: Path
) -> None:
    batches = pa.table(frame.columns).take(records).to_batches(1 + 500_000 // len(frame.columns))
    rows = (list(row) for batch in batches for row in zip(*batch.to_pydict().values(), strict=True))
    with frame.path.open("rb") as original:
        start = original.read(1 << 16)
    if start.startswith(b"\xef\xbb\xbf"):
        encoding = "utf-8-sig"
    blank = "?" if frame.form == " " else ""
    with path.open("w", encoding=encoding, newline="") as file:
        ending = "\r\n" if b"\r\n" in start else "\n"
        writer = csv.writer(file, delimiter=frame.form, lineterminator=ending)
        for row in _edited(frame, rows, edits):
            try:
                writer.writerow([blank if cell == "" else cell for cell in row])
            except UnicodeError as error:
                raise InputError(
                    f"{frame.path}: a new label has no spelling in {encoding}. "
                    "Save the table as UTF-8."
                ) from error


def _write_lines(
    frame: Frame, encoding: str, records: np.ndarray, edits: Edits, path: Path
) -> None:
    """ARFF, KEEL and LIBSVM have a row on each line, below any header."""
    opener: Any = OPENERS.get(frame.path.suffix.lower(), open)
    with opener(frame.path, "rt", encoding=encoding) as original:
        lines = original.read().split("\n")
    rows = [lines[line - 1] for line in frame.lines[records]]
    for name, cells in edits.cells.items():
        if frame.form == "arff" and name in frame.declared:
            _refuse_new_classes(
                frame, set(cells.values()), frame.columns[name].unique().to_pylist()
            )
        for row, label in cells.items():
            if frame.form == "arff":
                rows[row] = arff.with_cell(rows[row].strip(), [*frame.columns].index(name), label)
            else:
                rows[row] = f"{label} {re.sub(r'^ *[^ :]+( +|$)', '', rows[row].expandtabs(1))}"
    path.write_text("\n".join([*lines[: frame.lines[0] - 1], *rows, ""]), encoding, newline="\n")


def _write_workbook(
    frame: Frame, sheet: str | None, records: np.ndarray, edits: Edits, path: Path
) -> None:
    from openpyxl import Workbook, load_workbook
    from openpyxl.cell import WriteOnlyCell

    title, width = read_sheet(frame.path, sheet)[1], len(frame.columns)
    with frame.path.open("rb") as file, closing(load_workbook(file, True, data_only=True)) as book:
        book[title].reset_dimensions()
        stored = [[*values, *[None] * width][:width] for values in book[title].values]
    for name, cells in edits.cells.items():  # a label takes the type that the sheet gives it
        column = (stored[line - 1][[*frame.columns].index(name)] for line in frame.lines)
        typed = {str(value): value for value in column}
        cells.update({row: typed.get(label, label) for row, label in cells.items()})
    new = Workbook(write_only=True)
    written = new.create_sheet(title)
    for row in _edited(frame, (stored[line - 1] for line in frame.lines[records]), edits):
        cells_of_row = [WriteOnlyCell(written, value) for value in row]
        for cell in cells_of_row:
            if cell.data_type == "f":  # text stays text
                cell.data_type = "s"
        written.append(cells_of_row)
    new.save(path)


def _write_parquet(frame: Frame, records: np.ndarray, edits: Edits, path: Path) -> None:
    table, schema = load_parquet(frame.path, parquet_parts(frame.path))
    table = table.take(records)
    for name, cells in edits.cells.items():
        if not cells:
            continue
        if name not in table.column_names:
            raise InputError(
                f"{frame.path}: its label '{name}' is nested. Give it a column of its own."
            )
        stored = table[name].cast(pa.string()).to_pylist()
        column = pa.array([cells.get(row, text) for row, text in enumerate(stored)], pa.string())
        with suppress(pa.ArrowException):  # a new class may not be of the column's type
            column = column.cast(table[name].type)
        table = table.set_column(table.column_names.index(name), name, column)
    for position, name in enumerate(table.column_names):  # text was read in its encoded form
        kind = table[name].type
        if name in schema.names and pa.types.is_dictionary(kind):
            table = table.set_column(position, name, table[name].cast(schema.field(name).type))
    for name, values in edits.added.items():
        table = table.append_column(name, pa.array(values))
    pq.write_table(table, path.with_suffix(path.suffix or ".parquet"))
