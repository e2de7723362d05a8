"""CASIA's formats, one file a writer: grey images (`.gnt`) and ready features (`.mpf`)."""

import struct

import numpy as np

from samplesift.data.arrays import check_dimension, ready_features
from samplesift.data.files import File
from samplesift.data.samples import Features, Scans
from samplesift.data.source import Part
from samplesift.errors import InputError

MAX_SIDE = 4096

_GNT_HEADER = struct.Struct("<I2sHH")
_MPF_TAIL = struct.Struct("<20sh20sii")
_MPF_TYPES = {b"unsigned char": "u1", b"short": "<i2", b"float": "<f4"}


def open_gnt(file: File) -> Part:
    content = file.content()
    labels: list[str] = []
    starts, shapes, at = [], [], 0
    while at < len(content):
        place = f"record {len(labels)} at byte {at:,}"
        if at + _GNT_HEADER.size > len(content):
            raise _damaged(file, f"{place} is cut short")
        size, code, width, height = _GNT_HEADER.unpack_from(content.data, at)
        if size != _GNT_HEADER.size + width * height:
            raise _damaged(file, f"{place} claims {size:,} bytes for {width} x {height} pixels")
        if not 0 < min(width, height) <= max(width, height) <= MAX_SIDE:
            raise _damaged(
                file, f"{place} is {width} x {height}; a side has 1 to {MAX_SIDE} pixels"
            )
        if at + size > len(content):
            raise _damaged(file, f"{place} is cut short")
        labels.append(_character(file, code, place))
        starts.append(at + _GNT_HEADER.size)
        shapes.append((height, width))
        at += size

    def load(records: np.ndarray) -> Scans:
        pixels = file.content()
        return Scans.of(
            [np.ndarray(shapes[r], np.uint8, pixels, starts[r]) for r in records], "dark"
        )

    if not labels:
        raise _damaged(file, "is empty")
    return Part(file.name, np.array(labels), load, file.stem)


def open_mpf(file: File) -> Part:
    content = file.content()
    header_size = int.from_bytes(content[:4], "little")
    if bytes(content[4:7]) != b"MPF" or not 62 <= header_size <= len(content):
        raise _damaged(file, "has no MPF header")
    _, code_length, data_type, count, dimension = _MPF_TAIL.unpack_from(
        content.data, header_size - _MPF_TAIL.size
    )
    dtype = _MPF_TYPES.get(data_type.split(b"\0")[0])
    if dtype is None or not 1 <= code_length <= 4:
        raise _damaged(file, "the header names an unknown data type or label length")
    check_dimension(dimension, file.name)
    layout = np.dtype([("code", f"S{code_length}"), ("vector", dtype, (dimension,))])
    if count < 1 or header_size + count * layout.itemsize != len(content):
        raise _damaged(file, f"{len(content):,} bytes do not hold the header's {count:,} samples")

    def load(records: np.ndarray) -> Features:
        vectors = file.content()[header_size:].view(layout)["vector"][records]
        return ready_features(vectors, records, file.name)

    codes = content[header_size:].view(layout)["code"].tolist()
    labels = [_character(file, code, f"record {i}") for i, code in enumerate(codes)]
    return Part(file.name, np.array(labels), load, file.stem)


def _character(file: File, code: bytes, place: str) -> str:
    character = code.strip(b"\0").decode("gbk", errors="replace")
    if not character or "\ufffd" in character:
        raise _damaged(file, f"{place} has the label 0x{code.hex()}, which is not GBK")
    return character


def _damaged(file: File, fault: str) -> InputError:
    return InputError(f"{file.name}: {fault}. Copy the file again or remove it.")
