"""Making sure that no test sample is also a training sample."""

from collections.abc import Mapping

import numpy as np
from xxhash import xxh3_128_intdigest

from samplesift.data.files import File
from samplesift.data.source import Catalogue
from samplesift.errors import InputError
from samplesift.experiment.stages.extract.feature_files import Split
from samplesift.kernels import threads
from samplesift.kernels.jit import kernel
from samplesift.progress import log

MOST_COPIES = 0.01
"""Plain glyphs such as 一 can be alike by chance, so this share of the test set may be."""


def refuse_shared_samples(train: Split, test: Split, files: Mapping[str, File], allow: bool) -> int:
    """Refuse a leak. Return how many test samples have a training sample's features by chance."""
    prints = [_fingerprints(split.features.fine) for split in (train, test)]
    copies = np.flatnonzero(_among(prints[1], prints[0]))
    if not len(copies):
        return 0
    originals = np.flatnonzero(_among(prints[0], prints[1][copies]))
    seen = dict(zip(_identities(train.catalogue, originals, files), originals, strict=True))
    for row, identity in zip(copies, _identities(test.catalogue, copies, files), strict=True):
        if identity in seen:
            raise InputError(
                f"The test sample {_name(test, row)} is also the training sample "
                f"{_name(train, seen[identity])}, which would flatter every result. Separate the "
                "sources with `writers`, `samples` or `percent`, or remove the copies."
            )
    twin = originals[prints[0][originals] == prints[1][copies[0]]][0]
    finding = (
        f"{len(copies):,} of {len(prints[1]):,} test samples have exactly the features of a "
        f"training sample, as {_name(test, copies[0])} has those of {_name(train, twin)}."
    )
    if len(copies) > MOST_COPIES * len(prints[1]) and not allow:
        raise InputError(
            f"{finding} Remove them or, if it is chance, set `data.allow_copies: true`."
        )
    log.warning(finding)
    return len(copies)


def _among(values: np.ndarray, others: np.ndarray) -> np.ndarray:
    """`np.isin`, which takes ten times as long on a million hashes."""
    ordered, order = np.sort(others), np.argsort(values)
    found = np.empty(len(values), bool)
    found[order] = (
        ordered.take(np.searchsorted(ordered, values[order]), mode="clip") == values[order]
    )
    return found


def _name(split: Split, row: int | np.integer) -> str:
    return next(split.catalogue.sources(np.array([row])))


def _identities(
    catalogue: Catalogue, rows: np.ndarray, files: Mapping[str, File]
) -> list[tuple[int, int]]:
    """The same record of files with the same content is the same sample, whatever their names."""
    indices, records = catalogue.file_index[rows].tolist(), catalogue.record[rows].tolist()
    contents = {
        i: xxh3_128_intdigest(files[catalogue.files[i]].content().data) for i in set(indices)
    }
    return [(contents[index], record) for index, record in zip(indices, records, strict=True)]


def _fingerprints(vectors: np.ndarray) -> np.ndarray:
    """A 64-bit hash of each row: a sum of its bytes, or of its words, with random weights."""
    words = vectors.view(np.uint32 if vectors[0].nbytes % 4 == 0 else np.uint8)
    weights = np.random.default_rng(0).integers(2**64, size=words.shape[1], dtype=np.uint64)
    sums = np.zeros(len(words), np.uint64)
    threads.each(
        lambda span: _weigh(words[span], weights, sums[span]), threads.blocks(len(words), 1 << 16)
    )
    return sums


@kernel
def _weigh(words: np.ndarray, weights: np.ndarray, sums: np.ndarray) -> None:
    for i in range(len(words)):
        total = np.uint64(0)
        for j in range(len(weights)):
            total += words[i, j] * weights[j]
        sums[i] = total
