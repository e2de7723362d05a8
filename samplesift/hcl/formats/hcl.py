"""HCL2000 and HCL2004: one file a writer, with a bitmap of each GB2312 level 1 character."""

import re
from functools import cache

import numpy as np

from samplesift.data.files import File
from samplesift.data.samples import Bitmaps
from samplesift.data.source import Part
from samplesift.errors import InputError

CLASSES = 3755
HEADER_BYTES = RECORD_BYTES = 512
FILE_BYTES = HEADER_BYTES + CLASSES * RECORD_BYTES

SYNTHETIC_MARK = b"samplesift synthetic"
"""Starts the header of a synthetic file, followed by how many of its records are drawn."""


@cache
def characters() -> np.ndarray:
    """The classes in file order: 94 to a row of GB2312, from 0xB0A1."""
    codes = (bytes([0xB0 + index // 94, 0xA1 + index % 94]) for index in range(CLASSES))
    return np.array(list(b"".join(codes).decode("gb2312")))


def is_synthetic(file: File) -> bool:
    return file.suffix == ".hcl" and file.read(len(SYNTHETIC_MARK)) == SYNTHETIC_MARK


def open_hcl(file: File) -> Part:
    if (size := file.size()) != FILE_BYTES:
        cause = "The copy looks cut short" if size < FILE_BYTES else "It looks like another format"
        raise InputError(
            f"{file.name}: {size:,} bytes, but an HCL file has {FILE_BYTES:,}. {cause}: "
            "copy it again or remove it."
        )
    drawn = re.match(SYNTHETIC_MARK + rb" classes=(\d+)", file.read(HEADER_BYTES))

    def load(records: np.ndarray) -> Bitmaps:
        return Bitmaps(file.content()[HEADER_BYTES:].reshape(CLASSES, 64, 8).take(records, axis=0))

    return Part(file.name, characters()[: int(drawn[1]) if drawn else CLASSES], load, file.stem)
