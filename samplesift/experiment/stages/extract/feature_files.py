"""The feature files of `extract`: written a block at a time, and read back memory-mapped."""

from contextlib import ExitStack
from dataclasses import dataclass, fields
from pathlib import Path
from typing import IO, Any, NamedTuple

import numpy as np

from samplesift.data.arrays import read_npz
from samplesift.data.dataset import Dataset
from samplesift.data.samples import Features
from samplesift.data.source import Catalogue, encode
from samplesift.errors import InputError, reading
from samplesift.experiment.engine.manifest import Manifest, read_summary
from samplesift.experiment.report.output import Summary
from samplesift.hcl.extractor import Extractor
from samplesift.recipes.model_file import Reading

UNKNOWN = -1
"""The code of a test label that training never saw."""

_REMEDY = "Run `samplesift extract --force`."


class GrowingArrays(ExitStack):
    """`.npy` files that grow by rows. Plain writes report a full disk; a mapping would crash."""

    def __init__(self, folder: Path) -> None:
        super().__init__()
        self._folder = folder
        self._open: dict[str, tuple[IO[bytes], dict[str, Any]]] = {}

    def append(self, name: str, rows: np.ndarray) -> None:
        if name not in self._open:
            opened = self.enter_context((self._folder / f"{name}.npy").open("wb"))
            self._open[name] = opened, np.lib.format.header_data_from_array_1_0(rows[:0])
            self._write_header(name)
            self.callback(self._write_header, name)  # NumPy leaves room for the count to grow
        file, header = self._open[name]
        header["shape"] = (header["shape"][0] + len(rows), *rows.shape[1:])
        file.write(np.ascontiguousarray(rows).data)

    def _write_header(self, name: str) -> None:
        file, header = self._open[name]
        file.seek(0)
        np.lib.format.write_array_header_1_0(file, header)


def save_catalogue(folder: Path, catalogue: Catalogue) -> None:
    columns = {field.name: getattr(catalogue, field.name) for field in fields(catalogue)}
    np.save(folder / "labels.npy", columns.pop("labels"))
    np.savez(folder / "origins.npz", **columns)


class Split(NamedTuple):
    name: str
    features: Features
    catalogue: Catalogue
    labels: np.ndarray
    """Positions among the training classes, or `UNKNOWN`."""


@dataclass(frozen=True)
class Extraction:
    extractor: Extractor
    reading: Reading
    classes: np.ndarray
    train: Split
    test: Split | None
    distorted: np.ndarray | None
    synthetic: bool

    @classmethod
    def load(cls, folder: Path, summary: Summary | None = None) -> "Extraction":
        """Open a finished folder or, given its `summary`, one that is being written."""
        if summary is None:
            Manifest.read(folder)  # refuses a newer format
            summary = read_summary(folder)
        with reading(folder, _REMEDY):
            features, catalogue = _load_split(folder / "train")
            classes, codes = encode(catalogue.labels)
            train, test = Split("train", features, catalogue, codes), None
            if "test" in summary:
                features, catalogue = _load_split(folder / "test")
                names, codes = encode(catalogue.labels)
                places = np.searchsorted(classes, names).clip(max=len(classes) - 1)
                known = np.where(classes[places] == names, places, UNKNOWN)
                test = Split("test", features, catalogue, known[codes])
            distorted = _map(folder / "train" / "distorted.npy")
            shapes = {
                (s.features.fine.shape[1], s.features.coarse is None) for s in (train, test) if s
            }
            if len(shapes) > 1 or (
                distorted is not None and distorted.shape[::2] != train.features.fine.shape
            ):
                raise InputError(f"{folder}: its feature files differ in shape. {_REMEDY}")
            extractor = Extractor(**summary["features"])
            return cls(
                extractor,
                Reading(**summary["reading"]),
                classes,
                train,
                test,
                distorted,
                summary["synthetic"],
            )

    @property
    def writers(self) -> np.ndarray | None:
        return self.train.catalogue.writer if len(self.train.catalogue.writers) else None

    def dataset(self, split: Split) -> Dataset:
        if split is not self.train:
            return Dataset.of(split.features, split.labels, self.classes)
        return Dataset.of(
            split.features,
            split.labels,
            self.classes,
            groups=self.writers,
            distorted=self.distorted,
        )


def _map(path: Path) -> np.ndarray | None:
    return np.asarray(np.lib.format.open_memmap(path, mode="r")) if path.exists() else None


def _load_split(folder: Path) -> tuple[Features, Catalogue]:
    catalogue = Catalogue(
        np.load(folder / "labels.npy"), **read_npz(folder / "origins.npz", folder)
    )
    fine, coarse = _map(folder / "fine.npy"), _map(folder / "coarse.npy")
    if (
        fine is None
        or (fine.ndim, len(fine), len(catalogue.file_index)) != (2, len(catalogue), len(catalogue))
        or fine.dtype not in ("u1", "f4")
        or (coarse is not None and (coarse.dtype, coarse.shape) != ("u1", (len(fine), 100)))
    ):
        raise InputError(f"{folder}: its features and labels do not fit together. {_REMEDY}")
    return Features(fine, coarse), catalogue
