"""Copies among the training samples, and test samples that are copies of training samples."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
from xxhash import xxh3_128_hexdigest

from samplesift.data.copies import find_copies, first_of_each
from samplesift.data.files import File
from samplesift.data.source import Catalogue
from samplesift.errors import InputError
from samplesift.experiment.config.sources import DataSettings
from samplesift.experiment.engine.fingerprints import file_digest
from samplesift.experiment.report.output import Summary, write_csv
from samplesift.experiment.stages.extract.feature_files import Extraction, Split

MOST_COPIES = 0.01
"""Plain glyphs such as 一 can be alike by chance, so this share of the test set may be."""


def record_copies(
    folder: Path,
    data: Extraction,
    settings: DataSettings,
    files: Mapping[str, File],
    summary: Summary,
) -> None:
    """Write `train/copies.npy` and the test set's list, add to `summary`, and refuse a leak."""
    train, test = data.pool, data.test
    if not (settings.group_copies or test):
        return
    splits = [split.data for split in (train, test) if split]
    signatures = [split.signatures for split in splits if split.signatures is not None]
    first = first_of_each(
        [split.features.fine for split in splits],
        np.concatenate(signatures) if len(signatures) == len(splits) else None,
    )
    count = len(train.data)
    copies, notice = find_copies(train.data.features.fine, train.data.labels, first[:count])
    by_chance = copies is None and notice is not None
    if notice and settings.group_copies:
        summary["notices"].append(notice)
        if copies is not None:
            np.save(folder / "train" / "copies.npy", copies)
    if not test:
        return
    originals = np.where(first[count:] < count, first[count:], -1)
    rows = np.flatnonzero(originals >= 0)
    summary["test"]["copies"] = len(rows)
    if not len(rows):
        return
    pairs = list(zip(test.catalogue.sources(rows), train.sources(originals[rows]), strict=True))
    write_csv(folder / "test" / "copies.csv", ["source", "copy_of"], pairs)
    np.save(folder / "test" / "originals.npy", originals)
    finding = (
        f"{len(rows):,} of {len(originals):,} test samples are copies of a training sample, "
        f"as {pairs[0][0]} is of {pairs[0][1]}."
    )
    if settings.drop_copies:
        if len(rows) == len(originals):
            raise InputError(f"{finding} None would be left to test on. Give other test samples.")
        summary["test"]["copies_dropped"] = True
        summary["notices"].append(f"{finding} They were left out; test/copies.csv lists them.")
        return
    _refuse_the_same_sample(train, test, np.isin(first[:count], originals[rows]), rows, files)
    if len(rows) > MOST_COPIES * len(originals) and not (settings.allow_copies or by_chance):
        raise InputError(
            f"{finding} That would flatter every result. Set `data.drop_copies: true` to list them "
            "and leave them out or, if new samples will repeat old ones too, `data.allow_copies`."
        )
    summary["notices"].append(
        f"{finding} test/copies.csv lists them; `data.drop_copies` leaves them out."
    )


def _refuse_the_same_sample(
    train: Split, test: Split, copied: np.ndarray, copies: np.ndarray, files: Mapping[str, File]
) -> None:
    rows = np.flatnonzero(copied)
    seen = dict(zip(_identities(train.catalogue, rows, files), train.sources(rows), strict=True))
    names = test.catalogue.sources(copies)
    for name, identity in zip(names, _identities(test.catalogue, copies, files), strict=True):
        if identity in seen:
            raise InputError(
                f"The test sample {name} is also the training sample {seen[identity]}, which would "
                "flatter every result. Separate the sources with `writers`, `samples` or "
                "`percent`, or set `data.drop_copies: true`."
            )


def _digest(file: File) -> str:
    if file.member is not None:
        return xxh3_128_hexdigest(file.read())
    return file.path if Path(file.path).is_dir() else file_digest(file.path)


def _identities(
    catalogue: Catalogue, rows: np.ndarray, files: Mapping[str, File]
) -> list[tuple[str, int]]:
    """The same record of files with the same content is the same sample, whatever their names."""
    indices, records = catalogue.file_index[rows].tolist(), catalogue.record[rows].tolist()
    contents = {index: _digest(files[catalogue.files[index]]) for index in set(indices)}
    return [(contents[index], record) for index, record in zip(indices, records, strict=True)]
