"""Chosen samples, read again from their files: as the user knows them, or as digests."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from xxhash import xxh3_64_hexdigest

from samplesift.data import arrays
from samplesift.data.decode import preview
from samplesift.data.samples import SIDE, Bitmaps, Features, Samples, Scans
from samplesift.data.source import Source
from samplesift.errors import InputError
from samplesift.experiment.config.schema import Config
from samplesift.experiment.inputs.splits import Opened, open_whole

_TEXT_KEYS = ("text", "texts", "sentence", "sentences")


class Original(NamedTuple):
    """A sample as its owner knows it. Vectors without a text have none of the three."""

    image: np.ndarray | None = None
    """Bytes, grey or RGB, upright, and at most 256 pixels a side where it is a file."""
    text: str | None = None
    cells: dict[str, str] | None = None
    """A table's whole row, as it is spelled in the file."""


def originals(config: Config, sources: Sequence[str]) -> list[Original]:
    """The samples with these names, from any of the config's sources."""
    found: dict[str, Original] = {}
    for (settings, files, _), chosen in _located(open_whole(config, sources), sources):
        records, shown = chosen.catalogue.record, [Original()] * len(chosen.catalogue)
        if files.kind == "images":
            by_name = {file.name: file for file in files.files}
            shown = [Original(preview(by_name[name])) for name in chosen.catalogue.sources()]
        elif files.kind == "table" and not settings.shape:
            from samplesift.experiment.inputs.tables import row_cells

            cells = row_cells(files.files[0], settings, chosen.layout, records)
            shown = [Original(cells=row) for row in cells]
        elif isinstance(chosen.blocks()[0].load(), Scans | Bitmaps):
            shown = [Original(image) for image in each_sample(chosen)]
        elif files.files[0].suffix == ".npz":
            texts = arrays.read_beside(Path(files.files[0].path), _TEXT_KEYS)
            if texts is not None and len(texts) == len(chosen.parts[0].labels):
                shown = [Original(text=text) for text in texts[records].tolist()]
        found.update(zip(chosen.catalogue.sources(), shown, strict=True))
    return [found[name] for name in sources]


def digests(config: Config, sources: Sequence[str]) -> list[str]:
    """A short digest of each named sample's content, which leaves its label out.

    Stages write it beside `source` in their lists, as the column `digest`. `exclude` and `fixes`
    then notice when a name has come to mean another sample.
    """
    found = digests_in(open_whole(config, sources), sources) if len(sources) else {}
    return [found[name] for name in sources]


def digests_in(opened: dict[str, Opened], sources: Sequence[str]) -> dict[str, str]:
    found = {}
    for (settings, files, _), chosen in _located(opened, sources):
        contents: Iterator[bytes]
        if files.kind == "images":
            by_name = {file.name: file for file in files.files}
            contents = (by_name[name].read() for name in chosen.catalogue.sources())
        elif files.kind == "table":
            from samplesift.experiment.inputs.tables import row_contents

            contents = row_contents(
                files.files[0], settings, chosen.layout, chosen.catalogue.record
            )
        else:
            contents = (sample.astype("<f4").tobytes() for sample in each_sample(chosen))
        for name, content in zip(chosen.catalogue.sources(), contents, strict=True):
            found[name] = "x" + xxh3_64_hexdigest(content)[:11]  # no spreadsheet sees a number
    return found


def sources_holding(config: Config, sources: Sequence[str]) -> Iterator[Source]:
    """The config's sources, cut down to the samples with these names."""
    return (chosen for _, chosen in _located(open_whole(config, sources), sources))


def _located(opened: dict[str, Opened], names: Sequence[str]) -> Iterator[tuple[Opened, Source]]:
    """Each source that has some of the named samples, and the source cut down to them."""
    left = np.array(list(dict.fromkeys(names)), object)
    for each in opened.values():
        rows = each.source.catalogue.rows_of(left.tolist())
        if (rows >= 0).any():
            yield each, each.source.take(np.sort(rows[rows >= 0]))
        left = left[rows < 0]
    if len(left):
        raise InputError(f"{left[0]}: is no longer among the samples. Run the command again.")


def each_sample(source: Source) -> Iterator[np.ndarray]:
    """Each sample as a vector, or as a matrix of grey bytes."""
    for block in source.blocks():
        yield from _unpacked(block.load())


def _unpacked(samples: Samples) -> Iterator[np.ndarray]:
    if isinstance(samples, Features):
        yield from samples.fine
    elif isinstance(samples, Bitmaps):
        yield from 255 - 255 * np.unpackbits(samples.packed).reshape(-1, SIDE, SIDE)
    else:
        for start, (height, width) in zip(samples.starts, samples.shapes, strict=True):
            yield samples.pixels[start : start + height * width].reshape(height, width)
