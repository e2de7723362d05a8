"""The feature files of `extract`: written a block at a time, and read back memory-mapped."""

from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass, fields
from functools import cached_property
from pathlib import Path
from typing import IO, Any, NamedTuple

import numpy as np

from samplesift.data.arrays import read_npz
from samplesift.data.dataset import UNLABELLED, Dataset
from samplesift.data.samples import SIDE, Features
from samplesift.data.source import Catalogue, encode
from samplesift.errors import InputError, reading
from samplesift.experiment.engine.manifest import Manifest, read_summary
from samplesift.experiment.report.output import Summary
from samplesift.hcl.directional import COARSE
from samplesift.recipes.inputs import InputDescription
from samplesift.recipes.model_file import inputs_of_version_1

INPUTS = "inputs.json"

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
    """The training or the test samples."""

    name: str
    data: Dataset
    catalogue: Catalogue
    """Of all that was extracted: `data.rows` are positions in it."""

    def sources(self, chosen: np.ndarray | slice = slice(None)) -> Iterator[str]:
        """The names of the chosen samples of `data`."""
        return self.catalogue.sources(self.data.rows[chosen])

    def labels(self, chosen: np.ndarray | slice = slice(None)) -> list[str]:
        """Their labels as text, those that training lacks included."""
        return self.catalogue.labels[self.data.rows[chosen]].tolist()


@dataclass(frozen=True)
class Extraction:
    """The folder of `extract`, opened."""

    inputs: InputDescription
    pool: Split
    """All the training samples, with those that have no label yet."""
    test: Split | None
    """The labelled test samples. One of a class that training lacks has the code `UNLABELLED`."""
    originals: np.ndarray | None
    """For each row of the test catalogue, the training row that it is a copy of, or -1."""
    synthetic: bool

    @classmethod
    def load(cls, folder: Path, summary: Summary | None = None) -> "Extraction":
        """Open a finished folder or, given its `summary`, one that is being written."""
        if summary is None:
            Manifest.read(folder)  # refuses a newer format
            summary = read_summary(folder)
        with reading(folder, _REMEDY):
            if "reading" in summary:
                width = summary["train"]["features"]
                inputs = inputs_of_version_1(summary["features"], summary["reading"], width)
            else:
                inputs = InputDescription.model_validate_json((folder / INPUTS).read_bytes())
            pool = _load_split(folder / "train", inputs, None)
            test, originals = None, _map(folder / "test" / "originals.npy")
            if "test" in summary:
                test = _load_split(folder / "test", inputs, pool.data.classes)
                kept = test.catalogue.labels != ""
                if originals is not None and summary["test"].get("copies_dropped"):
                    kept &= originals < 0
                test = test if kept.all() else test._replace(data=test.data.take(kept))
            return cls(inputs, pool, test, originals, summary["synthetic"])

    @cached_property
    def train(self) -> Split:
        """The labelled training samples."""
        return self.pool._replace(data=self.pool.data.labelled())

    @property
    def classes(self) -> np.ndarray:
        return self.pool.data.classes


def _map(path: Path) -> np.ndarray | None:
    return np.asarray(np.lib.format.open_memmap(path, mode="r")) if path.exists() else None


def _load_split(folder: Path, inputs: InputDescription, classes: np.ndarray | None) -> Split:
    """Labels are coded by their position in `classes`, by default the split's own."""
    catalogue = Catalogue(
        np.load(folder / "labels.npy"), **read_npz(folder / "origins.npz", folder)
    )
    fine, coarse, canvases = (_map(folder / f"{name}.npy") for name in Features._fields)
    others = {
        name: _map(folder / f"{name}.npy") for name in ("copies", "time", "distorted", "signatures")
    }
    count, distorted = len(catalogue), others["distorted"]
    if (
        fine is None
        or (fine.shape, len(catalogue.file_index)) != ((count, inputs.width), count)
        or fine.dtype not in (("f8",) if inputs.kind == "table" else ("u1", "f4"))
        or (coarse is None) == (inputs.extractor.kind == "directional")
        or (coarse is not None and (coarse.dtype, coarse.shape) != ("u1", (count, COARSE)))
        or (canvases is None) == inputs.extractor.keeps_canvases
        or (
            canvases is not None and (canvases.dtype, canvases.shape) != ("u1", (count, SIDE, SIDE))
        )
        or (distorted is not None and distorted.shape[::2] != fine.shape)
        or any(len(array) != count for array in others.values() if array is not None)
    ):
        raise InputError(f"{folder}: its features and labels do not fit together. {_REMEDY}")
    names, codes = encode(catalogue.labels)
    classes = names[names != ""] if classes is None else classes
    position = {name: code for code, name in enumerate(classes.tolist())}
    labels = np.array([position.get(name, UNLABELLED) for name in names.tolist()], np.int32)[codes]
    data = Dataset.of(
        Features(fine, coarse, canvases),
        labels,
        classes,
        kind=inputs.kind,
        column_kinds=inputs.column_kinds,
        groups=catalogue.writer if len(catalogue.writers) else None,
        **others,
    )
    return Split(folder.name, data, catalogue)
