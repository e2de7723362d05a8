"""Open a table of any supported format, which is told by its contents."""

import bz2
import gzip
import lzma
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path
from typing import IO

from samplesift.data.tables import arff, bulk, delimited, libsvm, limits
from samplesift.data.tables.frame import Frame
from samplesift.data.tables.layout import arrange
from samplesift.data.tables.parquet import read_parquet
from samplesift.data.tables.xlsx import read_xlsx
from samplesift.errors import InputError, reading

_OPENERS: dict[str, Callable[..., IO]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
_FORMATS = "Tables are read from CSV, TSV, ARFF, KEEL, LIBSVM, xlsx and Parquet files."
_HEAD_LINES = 500


def read_frame(
    path: Path | str,
    *,
    header: bool | None = None,
    encoding: str | None = None,
    decimal: str | None = None,
    sheet: str | None = None,
    numbers_except: Sequence[str | int] | None = None,
) -> Frame:
    """Read a table's cells. Options left as None are worked out; `encoding` is then UTF-8.

    Giving `numbers_except` says that the spelling of numbers matters only in those columns and
    the last, which lets a large file be read several times faster.
    """
    path = Path(path)
    if decimal not in (None, ".", ","):
        raise InputError(f"{path}: `decimal` must be '.' or ',', not '{decimal}'.")
    with reading(path, _FORMATS):
        with path.open("rb") as file:
            magic = file.read(4)
        _check_size(path)
        if magic == b"PAR1":
            frame = read_parquet(path)
        elif magic == b"PK\x03\x04":
            frame = read_xlsx(path, header, sheet)
        elif magic == b"\xd0\xcf\x11\xe0":
            raise InputError(f"{path}: an old or encrypted workbook. Save it as plain xlsx or CSV.")
        else:
            plain = encoding is None and decimal != "," and path.suffix.lower() not in _OPENERS
            frame = _read_text(path, header, encoding or "UTF-8", numbers_except if plain else None)
    if not len(frame.lines) or not frame.columns:
        raise InputError(f"{path}: holds no rows of data. Check that it is the right file.")
    frame.decimal = decimal or frame.decimal
    return frame


def _check_size(path: Path) -> None:
    size, allowance = path.stat().st_size, limits.byte_allowance(path)
    if opener := _OPENERS.get(path.suffix.lower()):
        with opener(path) as file:
            size = file.seek(allowance + 1)  # unpacks, and stops at the end of the contents
    limits.check_bytes(path, size, allowance)


def _read_text(
    path: Path, header: bool | None, encoding: str, numbers_except: Sequence[str | int] | None
) -> Frame:
    try:
        with _OPENERS.get(path.suffix.lower(), open)(path, "rt", encoding=encoding) as file:
            rest = _lines(path, file)
            head = list(islice(rest, _HEAD_LINES))
            texts, lines = [text for _, text in head if text.strip()], chain(head, rest)
            if arff.recognises(texts):
                return arff.read_arff(path, lines)
            if libsvm.recognises(texts):
                return libsvm.read_libsvm(path, lines)
            separator = delimited.find_separator(path, texts)
            if numbers_except is not None and path.stat().st_size > bulk.SMALLEST_BYTES:
                with suppress(ValueError, IndexError):  # the careful reader will name the fault
                    start = arrange(path, delimited.records(path, head, separator), header)
                    if frame := bulk.read_bulk(path, start, separator, numbers_except):
                        return frame
            return arrange(path, delimited.records(path, lines, separator), header)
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
