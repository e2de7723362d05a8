"""Vectors or images as one `.npz`, with every other array that has a row for each sample."""

from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from samplesift.data.arrays import (
    LABEL_KEYS,
    SAMPLE_KEYS,
    key_among,
    keys_by_split,
    read_arrays,
    read_npz,
)
from samplesift.experiment.export.choice import Choice
from samplesift.experiment.inputs.originals import each_sample
from samplesift.experiment.inputs.sources import is_emnist


def write_arrays(sides: list[Choice], path: Path) -> None:
    """`sides` are one choice, or the two from a file that holds its own split."""
    first, file = sides[0], sides[0].found.files[0]
    records = np.concatenate([side.source.catalogue.record for side in sides])
    labels = np.concatenate([side.source.catalogue.labels for side in sides])
    relabelled = np.concatenate([side.relabelled for side in sides])
    splits, count = None, 0
    if first.found.kind == ".mpf":
        catalogue = first.source.catalogue
        vectors = np.array(list(each_sample(first.source)))
        taken = {"X": vectors, "writers": catalogue.writers[catalogue.writer]}
    else:
        stored, splits = read_arrays(file)
        samples = key_among(stored, SAMPLE_KEYS, file.name)
        count = len(stored[samples])
        taken = {key: a[records] for key, a in stored.items() if a.shape[:1] == (count,)}
        if samples.lower() not in SAMPLE_KEYS or file.suffix != ".npz":
            taken = {"X": taken[samples]}
        if first.settings.transposed is None and is_emnist(file):  # .npz is taken to be upright
            taken["X"] = taken["X"].swapaxes(1, 2)
    if key := next((key for key in taken if key.lower() in LABEL_KEYS), None):
        own = first.found.side_file is None
        taken[key] = _relabel(taken[key], labels, relabelled) if own else _as_stored(labels)
    else:
        taken["y"] = _as_stored(labels)
    if first.weights is not None:
        taken["weight"] = first.weights
    whole = read_npz(Path(file.path), file.name) if file.suffix == ".npz" else {}
    if splits is not None:
        taken = _by_side(taken, splits[records], keys_by_split(list(whole)))
    split_keys = {key for named in keys_by_split(list(whole)).values() for key in named.values()}
    others = {k: a for k, a in whole.items() if a.shape[:1] != (count,) and k not in split_keys}
    arrays: dict[str, Any] = others | taken
    np.savez(path.with_name(path.name.removesuffix(".gz")).with_suffix(".npz"), **arrays)


def _as_stored(labels: np.ndarray) -> np.ndarray:
    """Labels as whole numbers, if that is all they are."""
    with suppress(ValueError, OverflowError):
        if ((numbers := labels.astype(np.int64)).astype(str) == labels).all():
            return numbers
    return labels


def _relabel(stored: np.ndarray, labels: np.ndarray, relabelled: np.ndarray) -> np.ndarray:
    """The stored labels with the changed ones replaced, in the stored type where they fit it."""
    if not relabelled.any():
        return stored
    new, one_hot = _as_stored(labels[relabelled]), stored[0].size > 1
    if stored.dtype.kind == "b" and not one_hot and np.isin(new, ["True", "False"]).all():
        new = (new == "True").astype(int)
    if stored.dtype.kind in "buif" and new.dtype.kind == "i":
        if one_hot and ((new >= 0) & (new < stored.shape[1])).all():
            stored[relabelled] = new[:, None] == np.arange(stored.shape[1])
            return stored
        if not one_hot and (new.astype(stored.dtype) == new).all():
            stored[relabelled] = new.reshape(-1, *stored.shape[1:])
            return stored
    return labels


def _by_side(
    taken: dict[str, np.ndarray], splits: np.ndarray, keys: dict[str, dict[str, str]]
) -> dict[str, np.ndarray]:
    return {
        keys[side].get(key, f"{key}_{side}"): array[splits == side]
        for side in dict.fromkeys(splits.tolist())
        for key, array in taken.items()
    }
