"""Excel workbooks, through openpyxl."""

import warnings
from collections.abc import Iterable, Iterator
from contextlib import closing
from itertools import islice
from pathlib import Path
from typing import Any
from zipfile import ZipFile

from samplesift.data.tables.frame import Frame, Record, listing
from samplesift.data.tables.layout import arrange
from samplesift.data.tables.limits import byte_allowance, check_bytes, check_shape
from samplesift.errors import InputError, suggest

_EXCEL_ROWS = 2**20


def read_xlsx(path: Path, header: bool | None, sheet: str | None, known: list[str]) -> Frame:
    records, title, visible = read_sheet(path, sheet)
    width = max((len(record.cells) for record in records), default=0)
    check_shape(path, len(records), width)
    padded = (Record(line, cells + [""] * (width - len(cells))) for line, cells in records)
    frame = arrange(path, padded, header, known)
    frame.form, frame.unit = "xlsx", "row"
    if sheet is None and len(visible) > 1:
        frame.notice(f"read sheet '{title}' of {listing(visible)}. Set `sheet` for another.")
    return frame


def read_sheet(path: Path, sheet: str | None) -> tuple[list[Record], str, list[str]]:
    """The rows and title of the named sheet or the first with a table; and all visible titles."""
    from openpyxl import load_workbook  # slow to import, and few tables need it

    with ZipFile(path) as archive:
        if "xl/workbook.xml" not in archive.namelist():
            raise InputError(f"{path}: an archive, but no xlsx. Unpack it, or save it as CSV.")
        check_bytes(path, sum(part.file_size for part in archive.infolist()), byte_allowance(path))
    with warnings.catch_warnings(), path.open("rb") as file:
        warnings.filterwarnings("ignore", module="openpyxl")  # about styles that it drops
        with closing(load_workbook(file, read_only=True, data_only=True)) as book:
            sheets = {each.title: each for each in book.worksheets}
            if sheet is not None and sheet not in sheets:
                raise InputError(f"{path}: has no sheet '{sheet}'. {suggest(sheet, sheets)}")
            visible = [title for title in sheets if sheets[title].sheet_state == "visible"]
            titles = visible if sheet is None else [sheet]
            title, records = _first_table((t, list(_records(path, sheets[t]))) for t in titles)
    return records, title, visible


def _first_table(sheets: Iterable[tuple[str, list[Record]]]) -> tuple[str, list[Record]]:
    """A sheet of one column is a cover page, unless there is no other."""
    cover: tuple[str, list[Record]] = ("", [])
    for title, records in sheets:
        if any(sum(map(bool, record.cells)) > 1 for record in records):
            return title, records
        if not cover[1]:
            cover = title, records
    return cover


def _text(value: object) -> str:
    text = "" if value is None else str(value)
    # A stored number is never in doubt, so 1.234 must not look as if it might be 1234.
    return (
        text + "0" if isinstance(value, float) and text[-4:-3] == "." and "e" not in text else text
    )


def _records(path: Path, sheet: Any) -> Iterator[Record]:
    sheet.reset_dimensions()  # some programs state a wrong size
    size, allowance = 0, byte_allowance(path)
    for number, values in enumerate(islice(sheet.values, _EXCEL_ROWS), 1):
        cells = list(map(_text, values))
        size += len(cells) + sum(map(len, cells))  # one stored string can fill any number of cells
        check_bytes(path, size, allowance)
        while cells and not cells[-1]:
            cells.pop()
        if cells:
            yield Record(number, cells)
