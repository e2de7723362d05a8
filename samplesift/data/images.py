"""Image files, one sample each, labelled by their folders, their names or a list."""

import re
from collections.abc import Sequence
from contextlib import nullcontext
from itertools import zip_longest
from threading import Lock

import numpy as np

from samplesift.data.decode import decode
from samplesift.data.files import File, split_named
from samplesift.data.samples import Ink, Scans
from samplesift.data.source import Part
from samplesift.errors import InputError
from samplesift.progress import log

REMEDY = "Replace or remove it, or set `unreadable` to `skip`."

_SMALL_FILE = 32 << 10
_CELL_OF_SHEET = re.compile(r"(.+)_r\d+_c\d+")


def open_images(
    files: Sequence[File],
    labels: Sequence[str],
    writers: Sequence[str] | None,
    ink: Ink,
    skip_unreadable: bool,
) -> Part:
    """With `skip_unreadable`, a file that cannot be decoded loads as a blank, with a notice."""
    # A small file is mostly header, parsed in Python, where two threads are slower than one.
    turn = Lock() if files[len(files) // 2].size() <= _SMALL_FILE else nullcontext()

    def decode_or_skip(file: File) -> np.ndarray:
        try:
            return decode(file)
        except InputError as error:
            if not skip_unreadable:
                raise InputError(f"{error} {REMEDY}") from error
            log.warning(str(error))
            return np.zeros((1, 1), np.uint8)

    def load(rows: np.ndarray) -> Scans:
        with turn:
            images = [decode_or_skip(files[row]) for row in rows]
        return Scans.of(images, ink)

    names = [file.name for file in files]
    block = min(256, 16 + len(files) // 16)
    return Part(
        names, np.array(labels), load, None if writers is None else np.array(writers), block
    )


def split_by_folder(files: Sequence[File]) -> list[str] | None:
    """Each file's `train`, `val` or `test`, where the first folders that differ are all such."""
    folders = {file.name.rpartition("/")[0] for file in files}
    paths = [folder.split("/") for folder in folders]
    levels = enumerate(zip_longest(*paths))
    depth = next((depth for depth, names in levels if len(set(names)) > 1), 0)
    sides = {
        folder: split_named(path[depth]) if len(path) > depth else None
        for folder, path in zip(folders, paths, strict=True)
    }
    found = set(sides.values())
    if None in found or "train" not in found or len(found) < 2:
        return None
    return [sides[file.name.rpartition("/")[0]] or "" for file in files]


def _without_split(folders: Sequence[str]) -> list[str]:
    return [folder for folder in folders if not split_named(folder)]


def label_by_folder(files: Sequence[File], source: str, lenient: bool) -> list[str]:
    """Each image's folder names its class. Deeper nesting could mean several things.

    If `lenient`, images beside the class folders have no label.
    """
    folders = [file.name.removeprefix(f"{source}/").rpartition("/")[0] for file in files]
    places = {folder: folder.split("/") if folder else [] for folder in folders}
    deepest = max(places.values(), key=len)
    labels = {}
    for folder, place in places.items():
        if (
            place
            and len(place) == len(deepest)
            and (_without_split(place[:-1]) == _without_split(deepest[:-1]))
        ):
            labels[folder] = place[-1]
        elif lenient and place == deepest[:-1]:
            labels[folder] = ""
        else:
            raise InputError(
                f"{files[folders.index(folder)].name}: cannot tell its class, as the images are "
                "not all in one level of class folders. Move it, or say where the label is, as in "
                '`pattern: "{label}/{writer}/{}.png"`, `"{label}/{label}/{}.png"` or '
                '`"{label}_{}.png"`.'
            )
    return [labels[folder] for folder in folders]


def writers_by_sheet(files: Sequence[File]) -> list[str] | None:
    """The sheets that `cut` took the images from, if it took them all, and from several."""
    sheets = []
    for file in files:
        if not (match := _CELL_OF_SHEET.fullmatch(file.stem)):
            return None
        sheets.append(match[1])
    return sheets if len(set(sheets)) > 1 else None


def label_by_pattern(
    files: Sequence[File], pattern: str, source: str
) -> tuple[list[File], list[str], list[str] | None]:
    """The files whose paths end as `pattern` says, with their labels and writers."""
    pattern = pattern.replace("\\", "/")
    shortest, longest = _matcher(pattern, "+?", "*"), _matcher(pattern, "+", "*?")
    matched, labels, writers = [], [], []
    parents: dict[str, list[str]] = {}
    for file in files:
        if not ((match := shortest.search(file.name)) and (other := longest.search(file.name))):
            continue
        if match.groups() != other.groups():
            raise InputError(
                f"{file.name}: the pattern '{pattern}' could give {' and '.join(match.groups())}, "
                f"or {' and '.join(other.groups())}. Spell out more of the name, or put {{number}} "
                "for digits."
            )
        fields = match.groupdict()
        writers.append(fields.pop("writer", ""))
        label = "/".join(fields.values())
        parent = _without_split(file.name[: match.start()].split("/"))
        if (
            "{label}" in pattern.split("/")[0]
            and "/" in pattern
            and (parents.setdefault(label, parent) != parent)
        ):
            raise InputError(
                f"{file.name}: there is also a folder '{label}' in {'/'.join(parents[label])}. "
                "Start the pattern with {}/ if they are one class, or with {label}/ if two."
            )
        matched.append(file)
        labels.append(label)
    if not matched:
        raise InputError(
            f"{source}: no image matches the pattern '{pattern}'. The first is {files[0].name}."
        )
    return matched, labels, writers if "{writer}" in pattern else None


def _matcher(pattern: str, of_fields: str, of_others: str) -> re.Pattern[str]:
    """A pattern as a regular expression, with a quantifier for fields and one for other text."""
    pieces = re.split(r"(\{\w*\}|\*)", pattern)
    for index, piece in enumerate(pieces):
        fields = {
            "{label}": f"(?P<label{index}>[^/]{of_fields})",
            "{writer}": f"(?P<writer>[^/]{of_fields})",
            "{number}": "(?<![0-9])[0-9]++",
        }
        pieces[index] = fields.get(piece, f"[^/]{of_others}") if index % 2 else re.escape(piece)
    return re.compile(f"(?:^|/){''.join(pieces)}$", re.IGNORECASE)
