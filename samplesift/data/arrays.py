"""Samples that come as one array: IDX, `.npy` and `.npz`, holding images or ready features."""

import gzip
import math
import re
import struct
from pathlib import Path
from zipfile import ZipFile

import numpy as np

from samplesift.data.files import MAX_UNPACKED, File, check_expansion
from samplesift.data.samples import Features, Ink, Samples, Scans, to_bytes
from samplesift.data.source import Part
from samplesift.errors import InputError, reading

MAX_DIMENSION = 16_384
MAX_MAGNITUDE = 1e12
"""Squares of features are summed in single precision, which must not overflow."""

_IDX_TYPES = {0x08: "u1", 0x09: "i1", 0x0B: ">i2", 0x0C: ">i4", 0x0D: ">f4", 0x0E: ">f8"}
_SAMPLE_KEYS = ("x", "features", "embeddings", "images", "data")
_LABEL_KEYS = ("y", "labels", "label", "target", "targets")
_WRITER_KEYS = ("writers", "writer", "groups")
_RESAVE = "Save it again with NumPy, as plain numbers or text: Python objects are never loaded."


def is_array(file: File) -> bool:
    return file.suffix in (".npy", ".npz", ".idx") or bool(
        re.search(r"(idx\d?|ubyte)(\.gz)?$", file.name, re.IGNORECASE)
    )


def open_array(file: File, labels: File | None, ink: Ink, labelled: bool) -> Part:
    """Rows of numbers are ready features; a stack of matrices is a stack of images."""
    arrays = read_npz(Path(file.path), file.name) if file.suffix == ".npz" else {"x": _read(file)}
    samples = _pick(arrays, _SAMPLE_KEYS) if len(arrays) > 1 else next(iter(arrays.values()), None)
    if samples is None:
        raise InputError(
            f"{file.name}: holds {', '.join(arrays) or 'nothing'}, and no array named "
            f"{' or '.join(_SAMPLE_KEYS)}. Save it with np.savez(path, X=samples, y=labels)."
        )
    names = _pick(arrays, _LABEL_KEYS) if labels is None else _read_labels(labels, samples)
    if names is None and labelled:
        raise InputError(f"{file.name}: has no labels. Name their file with `labels: FILE`.")
    writers = _pick(arrays, _WRITER_KEYS)
    return array_part(file.name, samples, names if labelled else None, writers, ink)


def array_part(
    name: str,
    samples: np.ndarray,
    labels: np.ndarray | None,
    writers: np.ndarray | None,
    ink: Ink = "auto",
) -> Part:
    if samples.ndim == 4 and 1 in (samples.shape[1], samples.shape[3]):  # one colour channel
        samples = samples[..., 0] if samples.shape[3] == 1 else samples[:, 0]
    if samples.ndim not in (2, 3) or not samples.size or samples.dtype.kind not in "buif":
        raise InputError(
            f"{name}: holds {samples.dtype} of shape {samples.shape}. Expected numbers, shaped "
            "(samples, features) or (samples, height, width)."
        )
    if samples.ndim == 2:
        check_dimension(samples.shape[1], name)

    def load(records: np.ndarray) -> Samples:
        if samples.ndim == 2:
            return ready_features(samples[records], records, name)
        return Scans.of(to_bytes(samples[records]), ink)

    count = len(samples)
    return Part(
        name,
        np.full(count, "") if labels is None else _as_text(labels, count, name, "labels"),
        load,
        None if writers is None else _as_text(writers, count, name, "writers"),
        block=min(2048, 1 + (1 << 24) // samples[0].size),
    )


def ready_features(vectors: np.ndarray, records: np.ndarray, name: str) -> Features:
    if vectors.dtype == np.uint8:
        return Features(vectors)
    with np.errstate(all="ignore"):
        floats = vectors.astype(np.float32)
    if not (sound := np.abs(floats) <= MAX_MAGNITUDE).all():
        row, column = np.argwhere(~sound)[0]
        raise InputError(
            f"{name}: sample {records[row]}, feature {column} is {vectors[row, column]}. Features "
            f"must be numbers within ±{MAX_MAGNITUDE:g}: fill it in, rescale or remove the sample."
        )
    return Features(floats)


def check_dimension(dimension: int, name: str) -> None:
    if not 1 <= dimension <= MAX_DIMENSION:
        raise InputError(
            f"{name}: {dimension:,} features a sample, but 1 to {MAX_DIMENSION:,} are allowed. "
            "Check that each row is one sample."
        )


def read_npz(path: Path, name: object, remedy: str = _RESAVE) -> dict[str, np.ndarray]:
    with reading(name, remedy):
        with ZipFile(path) as archive:
            check_expansion(archive, name)
        with np.load(path, allow_pickle=False) as arrays:
            return {key: _decodable(arrays[key]) for key in arrays}


def labels_beside(file: File) -> File | None:
    """MNIST's labels file, found by the name of its images file."""
    name, path = (re.sub(r"images([-.])idx3(?=[^/\\]*$)", r"labels\1idx1", t) for t in file[:2])
    return File(name, path) if path != file.path and Path(path).exists() else None


def _pick(arrays: dict[str, np.ndarray], keys: tuple[str, ...]) -> np.ndarray | None:
    return next((array for key, array in arrays.items() if key.lower() in keys), None)


def _decodable(stored: np.ndarray) -> np.ndarray:
    """NumPy loads any bytes as text, and fails only when they are used."""
    array = np.asarray(stored)
    if array.dtype.kind == "U":
        array.astype(array.dtype.newbyteorder("<")).tobytes().decode("utf-32-le")
    return array


def _read(file: File) -> np.ndarray:
    if file.suffix != ".npy":
        return _read_idx(file)
    with reading(file.name, _RESAVE):
        return _decodable(np.lib.format.open_memmap(file.path, mode="r"))


def _read_idx(file: File) -> np.ndarray:
    remedy = "Download or copy it again."
    opener = gzip.open if file.suffix == ".gz" else open
    with reading(file.name, remedy), opener(file.path, "rb") as stream:
        zero, code, dimensions = struct.unpack(">HBB", stream.read(4))
        if zero or code not in _IDX_TYPES or not 1 <= dimensions <= 4:
            raise InputError(f"{file.name}: does not start like an IDX file. {remedy}")
        shape = struct.unpack(f">{dimensions}I", stream.read(4 * dimensions))
        size = math.prod(shape) * np.dtype(_IDX_TYPES[code]).itemsize
        if size > MAX_UNPACKED:
            raise InputError(
                f"{file.name}: the header claims {size:,} bytes, but the limit is "
                f"{MAX_UNPACKED >> 30} GiB. Convert it to .npy, which has no limit."
            )
        content = stream.read(size)
        if len(content) != size or stream.read(1):
            raise InputError(f"{file.name}: does not hold the {shape} of its header. {remedy}")
        return np.frombuffer(content, _IDX_TYPES[code]).reshape(shape)


def _read_labels(file: File, samples: np.ndarray) -> np.ndarray:
    """An array, or text with one label a line and perhaps a heading."""
    if is_array(file):
        return _read(file)
    with reading(file.name, "Save it as UTF-8 text, with one label a line."):
        lines = [line.strip().strip('"') for line in file.read().decode("utf-8-sig").splitlines()]
    labels = [line for line in lines if line]
    if labels and all(re.search("[,;\t]", label) for label in labels):
        raise InputError(f"{file.name}: has several columns. Keep only the column of labels.")
    has_heading = (len(labels) - 1,) == samples.shape[:1] and labels[0] not in labels[1:]
    return np.array(labels[has_heading:])


def _as_text(values: np.ndarray, count: int, name: str, what: str) -> np.ndarray:
    if values.shape not in ((count,), (count, 1)) or values.dtype.kind not in "buifSU":
        raise InputError(
            f"{name}: {count:,} samples, but {what} of shape {values.shape}. "
            "Give one number or name for each sample."
        )
    values = values.reshape(-1)
    if values.dtype.kind == "f":
        if not (whole := np.isfinite(values) & (values == np.round(values))).all():
            row = whole.argmin()
            raise InputError(f"{name}: the {what} hold {values[row]} at {row}. Use whole numbers.")
        values = values.astype(np.int64)
    distinct, inverse = np.unique(values, return_inverse=True)
    with reading(name, f"Save the {what} as text or numbers."):
        texts = [v.decode() if isinstance(v, bytes) else str(v) for v in distinct.tolist()]
    return np.array(texts)[inverse]
