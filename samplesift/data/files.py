"""Files in folders and in zip archives, looked at alike."""

# Making a Path takes as long as reading a small image, so paths here are text.
# ruff: noqa: PTH116, PTH123

import os
import re
import struct
import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple
from zipfile import ZipFile, ZipInfo

import numpy as np

from samplesift.errors import InputError, reading

MAX_UNPACKED = 2 << 30
"""Bytes that one compressed file may expand to."""
MAX_ARCHIVE = 64 << 30
"""Bytes that a whole archive may expand to."""

RUN_MARK = ".samplesift"
"""A folder that holds this is a run folder: its pictures are results, not samples."""

_CLUTTER = re.compile(r"(^|/)($|\.|__MACOSX\b|Thumbs\.db$|desktop\.ini$)", re.IGNORECASE)
"""Matches hidden files, what operating systems leave behind, and a zip's entries for folders."""
_SPLIT = re.compile(
    r"(?:\w+[_-])?(?:(?P<train>train(?:ing)?)|(?P<val>val(?:id|idation)?|dev)"
    r"|(?P<test>test(?:ing)?|t10k))"
    r"(?:[ _-]?(?:set|data|images))?",
    re.IGNORECASE,
)
_MARKED_UTF8, _UNICODE_PATH = 0x800, 0x7075
_LIKELY_ENCODINGS = ("utf-8", "gbk", "big5", "cp932", "cp949", "cp437", "cp866")


class File(NamedTuple):
    name: str
    """What messages and results call it."""
    path: str
    """The file itself, or the archive that holds it."""
    member: int | None = None
    stamp: int = 0
    """When the archive was last changed, so that no cache serves an older one."""

    @property
    def suffix(self) -> str:
        return "." + self.name.rpartition(".")[2].lower()

    @property
    def stem(self) -> str:
        return self.name.rpartition("/")[2].rpartition(".")[0]

    def size(self) -> int:
        if self.member is None:
            return os.stat(self.path).st_size
        return _archive(self.path, self.stamp).filelist[self.member].file_size

    def read(self, most: int = -1) -> bytes:
        with reading(self.name, "Copy or download it again."):
            if self.member is None:
                with open(self.path, "rb", buffering=0) as file:
                    return file.read(most)
            archive = _archive(self.path, self.stamp)
            with archive.open(archive.filelist[self.member]) as member:
                return member.read(most if most >= 0 else self.size())

    def content(self) -> np.ndarray:
        """All its bytes. They are not mapped, since saving a mapped file anew kills the process."""
        return np.frombuffer(self.read(), np.uint8) if self.member is None else _unpacked(self)


def list_files(path: Path, name: str, encoding: str | None = None) -> list[File]:
    """The files at `path`, in natural order (2 before 10), without hidden files and clutter.

    `encoding` is that of the names in a zip which does not state it.
    """
    if not path.exists():
        raise InputError(f"{name}: no such file or folder (looked for {path}). Check the path.")
    if path.is_dir():
        files = list(_walk(str(path), "" if name == "." else f"{name}/", {path.resolve()}))
    elif path.suffix.lower() == ".zip":
        with reading(name, "Copy or download the archive again."):
            members = _archive(str(path), stamp := path.stat().st_mtime_ns).filelist
        files = [
            File(f"{name}/{_member_name(member, name, encoding)}", str(path), index, stamp)
            for index, member in enumerate(members)
            if not _CLUTTER.search(member.filename.replace("\\", "/").removeprefix("./"))
        ]
    else:
        return [File(name, str(path))]
    return sorted(files, key=lambda file: [*map(natural_order, file.name.split("/"))])


def split_named(name: str) -> str | None:
    """`train`, `val` or `test`, where a folder's or an array's name says so."""
    match = _SPLIT.fullmatch(name)
    return match.lastgroup if match else None


@lru_cache(maxsize=1 << 14)
def natural_order(text: str) -> str:
    """A sort key under which 2 comes before 10."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), text)


def check_expansion(archive: ZipFile, name: object) -> None:
    """Refuse a zip by the sizes that it declares; `zipfile` never unpacks more than those."""
    sizes = [member.file_size for member in archive.filelist]
    if max(sizes, default=0) > MAX_UNPACKED or sum(sizes) > MAX_ARCHIVE:
        raise InputError(
            f"{name}: expands to {sum(sizes) / 2**30:,.1f} GiB, but the limits are "
            f"{MAX_UNPACKED >> 30} GiB a file and {MAX_ARCHIVE >> 30} GiB an archive. "
            "If you trust it, unpack it first."
        )


def _walk(folder: str, prefix: str, seen: set[Path]) -> Iterator[File]:
    with os.scandir(folder) as scan:
        entries = sorted((e for e in scan if not _CLUTTER.match(e.name)), key=lambda e: e.name)
    for entry in entries:
        name = prefix + _composed(entry.name)
        if not entry.is_dir():
            yield File(name, entry.path)
        elif not Path(entry.path, RUN_MARK).exists():
            real = Path(entry.path).resolve()
            if real not in seen:  # a link may lead back up
                yield from _walk(entry.path, f"{name}/", seen | {real})


def _member_name(member: ZipInfo, archive: str, encoding: str | None) -> str:
    name, extra = member.orig_filename, member.extra
    if not (name.isascii() or member.flag_bits & _MARKED_UTF8):
        raw = name.encode("cp437")  # as `zipfile` has read it
        while len(extra) >= 4:
            kind, size = struct.unpack("<HH", extra[:4])
            if kind == _UNICODE_PATH:  # the name again as UTF-8, after a version and a checksum
                raw, encoding = extra[9 : 4 + size], "utf-8"
            extra = extra[4 + size :]
        if encoding is None:
            readings = (f"{each}: {raw.decode(each, 'replace')}" for each in _LIKELY_ENCODINGS)
            raise InputError(
                f"{archive}: does not say how its names are encoded. Set `encoding` to the one in "
                "which this name reads right (macOS and Linux write utf-8). "
                + "; ".join(text for text in readings if "\ufffd" not in text)
            )
        with reading(archive, "Set `encoding` to that of its names."):
            name = raw.decode(encoding)
    return _composed(name).replace("\\", "/")


def _composed(name: str) -> str:
    """macOS stores accents apart from their letters; labels must compare equal everywhere."""
    if not name.isprintable() and re.search("[\udc80-\udcff]", name):
        raise InputError(f"{name!a}: the name is not UTF-8. Rename it, for example with convmv.")
    return unicodedata.normalize("NFC", name)


@lru_cache(maxsize=16)
def _archive(path: str, stamp: int) -> ZipFile:
    """Kept open, since reading an archive's directory costs far more than reading a member."""
    archive = ZipFile(path)
    check_expansion(archive, path)
    return archive


@lru_cache(maxsize=2)
def _unpacked(file: File) -> np.ndarray:
    return np.frombuffer(file.read(), np.uint8)
