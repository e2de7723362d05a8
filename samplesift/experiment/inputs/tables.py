"""Tables as sources: ready features, lists of images, and lists of samples to exclude."""

import os
import posixpath
from pathlib import Path
from typing import NamedTuple

import numpy as np

from samplesift.data.decode import is_image
from samplesift.data.files import File
from samplesift.data.samples import Features
from samplesift.data.source import Part
from samplesift.data.tables.columns import TableLayout
from samplesift.data.tables.formats import read_frame
from samplesift.data.tables.frame import Frame
from samplesift.data.tables.options import TableOptions
from samplesift.data.tables.table import read_table
from samplesift.errors import InputError
from samplesift.experiment.config.sources import SourceSettings
from samplesift.experiment.report.output import restore_cell

_WIDEST_LIST = 12  # a wider table that names images holds their features


class ImageList(NamedTuple):
    files: list[File]
    labels: list[str] | None
    writers: list[str] | None


def open_table(
    file: File, settings: SourceSettings, labelled: bool, layout: TableLayout | None
) -> Part:
    options = settings.model_copy(update={"group": settings.group or settings.writer})
    table = read_table(file.path, options, layout, labelled)
    cells = table.cells
    return Part(
        file.name,
        np.full(len(cells), "") if table.labels is None else table.labels,
        lambda records: Features(cells[records]),
        table.groups,
        layout=table.layout,
        time=table.time,
        notices=table.notices,
    )


def read_image_list(file: File, settings: SourceSettings) -> ImageList | None:
    """A table of path, label and perhaps writer, with paths that start from the table's folder."""
    frame = read_frame(file.path, settings)
    last_row = {name: str(cells[-1].as_py()).strip() for name, cells in frame.columns.items()}
    paths = next((name for name, cell in last_row.items() if is_image(cell)), None)
    if paths is None or len(frame.columns) > _WIDEST_LIST:
        return None
    # Among columns of text, only the first path can tell a header from a sample.
    position = list(frame.columns).index(paths)
    first = paths if frame.named else _texts(frame, paths)[0]
    if is_image(first) == frame.named:
        frame = read_frame(file.path, settings.model_copy(update={"header": not frame.named}))
        paths = list(frame.columns)[position]

    others = [name for name in frame.columns if name != paths]
    writer = _column(frame, settings.writer, "writer", None if frame.named else others[1:2])
    others = [name for name in others if name != writer]
    label = _column(frame, settings.label, "label", others if len(others) == 1 else None)
    if label is None and others:
        raise InputError(f"{file.name}: which of {', '.join(others)} is the label? Set `label`.")

    files = []
    for row, text in enumerate(_texts(frame, paths)):
        relative = text.replace("\\", "/")
        path = os.path.normpath(Path(file.path).parent / relative)
        if not Path(path).is_file():
            raise InputError(
                f"{frame.place(row, paths)}: there is no file {path}. "
                "Paths start from the list's own folder."
            )
        name = posixpath.normpath(posixpath.join(posixpath.dirname(file.name), relative))
        files.append(File(name, path))
    return ImageList(files, *(_texts(frame, name) if name else None for name in (label, writer)))


def read_exclusions(path: Path) -> list[str]:
    if path.is_file() and len(path.read_bytes().split()) == 1:  # an audit that found nothing
        return []
    frame = read_frame(path, TableOptions(header=True))
    if (column := frame.lookup("source")) is None:
        raise InputError(f"{path}: has no column `source`. Give it the header of suspects.csv.")
    return [restore_cell(text) for text in _texts(frame, column)]


def _column(frame: Frame, given: str | None, role: str, likely: list[str] | None) -> str | None:
    return (
        frame.find(given, role) if given else frame.lookup(role) or next(iter(likely or []), None)
    )


def _texts(frame: Frame, name: str) -> list[str]:
    texts = ["" if cell is None else str(cell).strip() for cell in frame.columns[name].to_pylist()]
    if "" in texts:
        raise InputError(f"{frame.place(texts.index(''), name)}: is empty. Fill it in.")
    return texts
