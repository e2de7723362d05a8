"""Lists of samples as files, which a person may have typed or saved from a spreadsheet."""

from itertools import chain, repeat
from pathlib import Path
from zipfile import is_zipfile

from samplesift.data.tables import delimited
from samplesift.data.tables.frame import wrong_width
from samplesift.data.tables.xlsx import read_sheet
from samplesift.errors import InputError, reading


def read_list(path: Path, wanted: list[str]) -> list[tuple[int, dict[str, str]]]:
    """Each line's cells under the `wanted` names. The first of those must be there."""
    with reading(path, "Check the path, and save the list as 'CSV UTF-8'."):
        if is_zipfile(path):
            records = read_sheet(path, None)[0]
        else:
            texts = path.read_text(encoding="utf-8-sig").split("\n")
            lines = [(number, text) for number, text in enumerate(texts, 1) if text.strip()]
            separator = max(",;\t", key=lines[0][1].count) if lines else ","
            records = list(delimited.records(path, lines, separator))
    names = [name.strip().casefold() for name in records[0].cells] if records else []
    rows = []
    for record in records[1:]:
        if any(map(str.strip, record.cells[len(names) :])):
            raise wrong_width(path, record, len(names))
        if any(map(str.strip, record.cells)):
            cells = dict(zip(names, chain(record.cells, repeat("")), strict=False))
            rows.append(
                (record.line, {name: cells[name].strip() for name in wanted if name in cells})
            )
    if names and wanted[0] not in names:
        raise InputError(f"{path}: has no column `{wanted[0]}`. Start it with a header.")
    return rows
