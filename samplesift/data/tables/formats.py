"""Open a table of any supported format, which is told by its contents."""

import bz2
import gzip
import lzma
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path
from typing import IO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from samplesift.data.files import natural_order
from samplesift.data.tables import arff, bulk, delimited, libsvm, limits
from samplesift.data.tables.columns import TableLayout
from samplesift.data.tables.frame import Frame
from samplesift.data.tables.labels import LABEL_NAMES
from samplesift.data.tables.layout import arrange
from samplesift.data.tables.options import TableOptions
from samplesift.data.tables.spellings import distinct, positions_among
from samplesift.data.tables.typed import read_parquet
from samplesift.data.tables.xlsx import read_xlsx
from samplesift.errors import InputError, reading

OPENERS: dict[str, Callable[..., IO]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
_FORMATS = "Tables are read from CSV, TSV, ARFF, KEEL, LIBSVM, xlsx and Parquet files."
_HEAD_LINES = 500


def read_frame(path: Path | str, options: TableOptions, like: TableLayout | None = None) -> Frame:
    """Read a table's cells, as yet uninterpreted. `like` fills in what `options` leave open."""
    path, header = Path(path), options.header
    encoding = options.encoding or (like and like.encoding) or None
    names = like.file_columns if like and like.header else []
    if like and not like.header and header is None:
        header = False
    with reading(path, _FORMATS):
        if parts := parquet_parts(path):
            frame = read_parquet(path, parts)
        elif (magic := _magic(path)) == b"PK\x03\x04":
            frame = read_xlsx(path, header, options.sheet, names)
        elif magic == b"\xd0\xcf\x11\xe0":
            raise InputError(f"{path}: an old or encrypted workbook. Save it as plain xlsx or CSV.")
        else:
            _check_size(path)
            plain = not encoding and options.decimal != "," and path.suffix.lower() not in OPENERS
            spelled = _spelled_columns(options, like) if plain else None
            frame = _read_text(path, header, encoding or "UTF-8", spelled, names)
    if not len(frame.lines) or not frame.columns:
        raise InputError(f"{path}: holds no rows of data. Check that it is the right file.")
    frame.decimal, frame.date_order = options.decimal or frame.decimal, options.dates
    if missing := options.missing or (like and like.missing):
        _blank_out(frame, missing)
    return frame


def _blank_out(frame: Frame, missing: list[str]) -> None:
    """Empty the cells that mean "no value"."""
    for name, cells in frame.columns.items():
        texts, codes = distinct(cells)
        marked = np.array(positions_among(texts, missing))[codes] >= 0
        frame.columns[name] = pa.chunked_array(pc.if_else(marked, None, cells))


def parquet_parts(path: Path) -> list[Path]:
    """The Parquet files that a path stands for: itself, those in a folder, or none."""
    if path.is_dir():
        return sorted(path.rglob("[!._]*.parquet"), key=lambda part: natural_order(str(part)))
    return [path] if _magic(path) == b"PAR1" else []


def _magic(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(4)


def _spelled_columns(options: TableOptions, like: TableLayout | None) -> list[str]:
    """The columns in which it matters how a number is spelled."""
    names = [*LABEL_NAMES, *options.categorical, *filter(None, [options.label, options.group])]
    if like:
        names += like.label + like.identifiers
        names += [column.name for column in like.columns if column.kind == "category"]
    return names


def _check_size(path: Path) -> None:
    size, allowance = path.stat().st_size, limits.byte_allowance(path)
    if opener := OPENERS.get(path.suffix.lower()):
        with opener(path) as file:
            size = file.seek(allowance + 1)  # unpacks, and stops at the end of the contents
    limits.check_bytes(path, size, allowance)


def _read_text(
    path: Path, header: bool | None, encoding: str, spelled: list[str] | None, names: list[str]
) -> Frame:
    try:
        with OPENERS.get(path.suffix.lower(), open)(path, "rt", encoding=encoding) as file:
            rest = _lines(path, file)
            head = list(islice(rest, _HEAD_LINES))
            texts, lines = [text for _, text in head if text.strip()], chain(head, rest)
            if arff.recognises(texts):
                return arff.read_arff(path, lines)
            if libsvm.recognises(texts):
                return libsvm.read_libsvm(path, lines)
            separator = delimited.find_separator(path, texts)
            if spelled is not None and path.stat().st_size > bulk.SMALLEST_BYTES:
                with suppress(ValueError, IndexError):  # the careful reader will name the fault
                    start = arrange(path, delimited.records(path, head, separator), header, names)
                    if frame := bulk.read_bulk(path, start, separator, spelled):
                        return frame
            frame = arrange(path, delimited.records(path, lines, separator), header, names)
            return replace(frame, form=separator)
    except UnicodeError as error:
        raise InputError(
            f"{path}: not {encoding} text. Save it as 'CSV UTF-8', or set `encoding`: Excel "
            "writes gbk on Chinese Windows, cp1252 on Western, and utf-16 for 'Unicode text'."
        ) from error


def _lines(path: Path, file: IO[str]) -> Iterator[tuple[int, str]]:
    """Numbered lines without their ends, within the limits."""
    for number, text in enumerate(iter(lambda: file.readline(limits.MAX_LINE + 1), ""), 1):
        if "\0" in text:
            raise InputError(
                f"{path}, line {number}: holds a NUL byte, so the file is damaged or not text. "
                f"If it is UTF-16, set `encoding` to utf-16-le. {_FORMATS}"
            )
        if len(text) > limits.MAX_LINE:
            raise InputError(
                f"{path}, line {number}: longer than the limit of {limits.MAX_LINE:,} characters. "
                + _FORMATS
            )
        yield number, text.strip("\ufeff\x1a\n")  # byte-order mark, DOS end of file
