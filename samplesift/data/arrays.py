"""Samples that come as one array: IDX, `.npy` and `.npz`, holding images or ready features."""

import gzip
import math
import re
import struct
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple
from zipfile import ZipFile

import numpy as np

from samplesift.data.files import MAX_UNPACKED, File, check_expansion, split_named
from samplesift.data.samples import (
    FEW_LEVELS,
    Features,
    Ink,
    Samples,
    Scans,
    to_bytes,
    without_colour,
)
from samplesift.data.source import Part
from samplesift.errors import InputError, reading

MAX_DIMENSION = 16_384
MAX_MAGNITUDE = 1e12
"""Squares of features are summed in single precision, which must not overflow."""

_IDX_TYPES = {0x08: "u1", 0x09: "i1", 0x0B: ">i2", 0x0C: ">i4", 0x0D: ">f4", 0x0E: ">f8"}
SAMPLE_KEYS = ("x", "features", "embeddings", "images", "data")
LABEL_KEYS = ("y", "labels", "label", "target", "targets")
_WRITER_KEYS = ("writers", "writer", "groups")
_RESAVE = "Save it again with NumPy, as plain numbers or text: Python objects are never loaded."


def is_array(file: File) -> bool:
    return file.suffix in (".npy", ".npz", ".idx") or bool(
        re.search(r"(idx\d?|ubyte)(\.gz)?$", file.name, re.IGNORECASE)
    )


class Pixels(NamedTuple):
    """How to see an array's samples as images."""

    ink: Ink = "auto"
    shape: Sequence[int] | None = None
    transposed: bool = False


def open_array(file: File, labels: File | None, pixels: Pixels) -> Part:
    """Rows of numbers are ready features; a stack of matrices is a stack of images."""
    arrays, splits = read_arrays(file)
    samples = arrays[key_among(arrays, SAMPLE_KEYS, file.name)]
    count = len(samples) if samples.shape else 0
    part = array_part(file.name, samples, pixels)._replace(splits=splits)
    if labels:
        part = part._replace(labels=read_labels(labels, count))
    elif (names := _pick(arrays, LABEL_KEYS)) is not None:
        part = part._replace(labels=as_text(names, count, file.name, "labels"))
    if (writers := _pick(arrays, _WRITER_KEYS)) is not None:
        part = part._replace(writers=as_text(writers, count, file.name, "writers"))
    return part


def read_arrays(file: File) -> tuple[dict[str, Any], np.ndarray | None]:
    """A file's arrays. Those such as `x_train` and `x_test` are joined, with each sample's side."""
    if file.suffix != ".npz":
        return {"x": _StoredRows(file) if file.suffix == ".npy" else _read_idx(file)}, None
    arrays = read_npz(Path(file.path), file.name)
    if not (sides := keys_by_split(list(arrays))):
        return arrays, None
    shared = [name for name in sides["train"] if all(name in keys for keys in sides.values())]
    with reading(file.name, "Give the arrays of each split the same form."):
        joined = {n: np.concatenate([arrays[keys[n]] for keys in sides.values()]) for n in shared}
    samples = key_among(joined, SAMPLE_KEYS, file.name)
    return joined, np.repeat(list(sides), [len(arrays[keys[samples]]) for keys in sides.values()])


def keys_by_split(keys: Sequence[str]) -> dict[str, dict[str, str]]:
    """`x_train` as {"train": {"x": "x_train"}}; empty unless the keys make up a split."""
    sides: dict[str, dict[str, str]] = {"train": {}, "val": {}, "test": {}}
    for key in keys:
        for word in (words := key.split("_")):
            if len(words) > 1 and (side := split_named(word)):
                sides[side]["_".join(other for other in words if other != word)] = key
    sides = {side: named for side, named in sides.items() if named}
    return sides if "train" in sides and len(sides) > 1 else {}


def key_among(arrays: dict[str, Any], keys: tuple[str, ...], name: str) -> str:
    """The name of the only array, or of the first that has one of these names in any case."""
    for key in arrays:
        if len(arrays) == 1 or key.lower() in keys:
            return key
    raise InputError(
        f"{name}: holds {', '.join(arrays) or 'nothing'}, and no array named "
        f"{' or '.join(keys)}. Save it with np.savez(path, X=samples, y=labels)."
    )


def array_part(name: str, samples: Any, pixels: Pixels) -> Part:
    """An array's samples, as yet without labels."""
    shape, size = samples.shape[1:], math.prod(samples.shape[1:])
    if pixels.shape and len(shape) == 1:
        shape = tuple(pixels.shape)
    channels = [axis for axis in (2, 0) if len(shape) == 3 and shape[axis] in (1, 3, 4)]
    fits = len(shape) in (1, 2) or channels
    if not fits or not math.prod(samples.shape) or samples.dtype.kind not in "buif":
        raise InputError(
            f"{name}: holds {samples.dtype} of shape {(*samples.shape[:1], *shape)}. Expected "
            "numbers, shaped (samples, features), (samples, height, width), or that with colours."
        )
    if math.prod(shape) != size:
        raise InputError(
            f"{name}: a sample has {size:,} numbers, but `shape` needs {math.prod(shape):,}. "
            "Correct it, or list the columns that are no pixels under `ignore`."
        )
    count = samples.shape[0]
    block = min(2048, 1 + (1 << 24) // size)
    if len(shape) == 1:
        check_dimension(size, name)
        return Part(
            name, np.full(count, ""), lambda r: ready_features(samples[r], r, name), block=block
        )
    few_levels = 1 < samples[np.arange(min(count, block))].max() <= FEW_LEVELS

    def load(records: np.ndarray) -> Samples:
        images = samples[records].reshape(-1, *shape)
        if channels:
            images = np.moveaxis(images, 1 + channels[0], 3)
            grey = images.shape[3] == 1
            images = images[..., 0] if grey else np.array([*map(_grey, images)])
        images = to_bytes(images.astype(np.float32) if few_levels else images)
        return Scans.of(images.swapaxes(1, 2) if pixels.transposed else images, pixels.ink)

    return Part(name, np.full(count, ""), load, block=block)


def _grey(image: np.ndarray) -> np.ndarray:
    """An RGB or RGBA image. A glyph of one colour may be all in its opacity."""
    grey = without_colour(image[..., :3])
    return image[..., -1] if image.shape[2] == 4 and grey.min() == grey.max() else grey


class _StoredRows:
    """An `.npy` file's rows, read when asked for. Saving a mapped file anew kills the process."""

    def __init__(self, file: File) -> None:
        self._file, self._stamp = file, self._stamp_of(file)
        with reading(file.name, _RESAVE):
            mapped = np.lib.format.open_memmap(file.path, mode="r")  # for its header alone
            self.shape, self.dtype, self._start = mapped.shape, mapped.dtype, mapped.offset
            self._whole = None if mapped.flags.c_contiguous else np.load(file.path)

    def __len__(self) -> int:
        return self.shape[0]

    def __getitem__(self, records: np.ndarray) -> np.ndarray:
        if self._whole is not None:
            return self._whole[records]
        rows = np.empty((len(records), *self.shape[1:]), self.dtype)
        starts = np.flatnonzero(np.diff(records, prepend=-2) != 1).tolist()
        with Path(self._file.path).open("rb") as file:
            for start, stop in zip(starts, [*starts[1:], len(records)], strict=True):
                file.seek(self._start + int(records[start]) * (rows.nbytes // len(rows)))
                file.readinto(rows[start:stop].data)
        if self._stamp_of(self._file) != self._stamp:
            raise InputError(
                f"{self._file.name}: was saved anew while it was being read. Run the command again."
            )
        return rows

    @staticmethod
    def _stamp_of(file: File) -> tuple[int, int]:
        status = Path(file.path).stat()
        return status.st_size, status.st_mtime_ns


def ready_features(vectors: np.ndarray, records: np.ndarray, name: str) -> Features:
    if vectors.dtype == np.uint8:
        return Features(vectors)
    with np.errstate(all="ignore"):
        floats = np.require(vectors, np.float32, "W")
    if floats.size and not -MAX_MAGNITUDE <= floats.min() <= floats.max() <= MAX_MAGNITUDE:
        row, column = np.argwhere(~(np.abs(floats) <= MAX_MAGNITUDE))[0]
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


def read_beside(path: Path, keys: tuple[str, ...]) -> np.ndarray | None:
    """The first of these arrays of text that an `.npz` file has."""
    with reading(path, _RESAVE), np.load(path, allow_pickle=False) as arrays:
        key = next((key for key in arrays if key.lower() in keys), None)
        texts = arrays[key] if key else None
    if texts is None or texts.ndim != 1:
        return None
    return (
        np.char.decode(texts, "utf-8", "replace") if texts.dtype.kind == "S" else texts.astype(str)
    )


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


def read_labels(file: File, count: int) -> np.ndarray:
    """The labels of `count` samples, from an array, or from text with one label a line."""
    if file.suffix == ".npy":
        with reading(file.name, _RESAVE):
            values = _decodable(np.array(np.lib.format.open_memmap(file.path, mode="r")))
    elif is_array(file):
        arrays = read_arrays(file)[0]
        values = arrays[key_among(arrays, LABEL_KEYS, file.name)]
    else:
        values = _read_lines(file, count)
    return as_text(values, count, file.name, "labels")


def _read_lines(file: File, count: int) -> np.ndarray:
    with reading(file.name, "Save it as UTF-8 text, with one label a line."):
        lines = [line.strip().strip('"') for line in file.read().decode("utf-8-sig").splitlines()]
    labels = [line for line in lines if line]
    if len(labels) < count <= len(lines):  # the blank lines are samples without a label
        labels = lines
    if labels and all(re.search("[,;\t]", label) for label in labels):
        raise InputError(f"{file.name}: has several columns. Keep only the column of labels.")
    has_heading = len(labels) - 1 == count and labels[0] not in labels[1:]
    return np.array(labels[has_heading:])


def as_text(values: np.ndarray, count: int, name: str, what: str) -> np.ndarray:
    """Numbers, names or one-hot rows as text, which is empty for NaN."""
    flags = values.ndim == 2 and values.shape[1] > 1 and values.dtype.kind in "buif"
    if flags and np.isin(values, (0, 1)).all() and (values.sum(axis=1) == 1).all():
        values = values.argmax(axis=1)
    if values.shape not in ((count,), (count, 1)) or values.dtype.kind not in "buifSU":
        raise InputError(
            f"{name}: {count:,} samples, but {what} of shape {values.shape}. "
            "Give one number or name for each sample."
        )
    values = values.reshape(-1)
    unknown = np.zeros(count, bool)
    if values.dtype.kind == "f":
        unknown = np.isnan(values)
        values = np.where(unknown, 0, values)
        if not (whole := np.isfinite(values) & (values == np.round(values))).all():
            row = whole.argmin()
            raise InputError(f"{name}: the {what} hold {values[row]} at {row}. Use whole numbers.")
        values = values.astype(np.int64)
    distinct, inverse = np.unique(values, return_inverse=True)
    with reading(name, f"Save the {what} as text or numbers."):
        texts = [v.decode() if isinstance(v, bytes) else str(v) for v in distinct.tolist()]
    return np.array([*texts, ""])[np.where(unknown, -1, inverse)]
