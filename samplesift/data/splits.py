"""Ways to group and divide a training set."""

import numpy as np


def rows_by_class(labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The rows sorted by class, and where each class starts: `order[starts[c]:starts[c + 1]]`."""
    counts = np.bincount(labels)
    narrow = labels.astype(np.min_scalar_type(len(counts)))  # NumPy radix-sorts up to 16 bits
    return np.argsort(narrow, kind="stable"), np.concatenate([[0], np.cumsum(counts)])


def position_in_class(labels: np.ndarray, order: np.ndarray | None = None) -> np.ndarray:
    """How many samples of its class come before each sample, when they are taken in `order`."""
    order = np.arange(len(labels)) if order is None else order
    by_class, starts = rows_by_class(labels[order])
    positions = np.empty(len(labels), np.int64)
    positions[order[by_class]] = np.arange(len(labels)) - np.repeat(starts[:-1], np.diff(starts))
    return positions


def shuffled_position(labels: np.ndarray, seed: int) -> np.ndarray:
    """A random order within each class."""
    return position_in_class(labels, np.random.default_rng(seed).permutation(len(labels)))


def hold_out(labels: np.ndarray, writers: np.ndarray | None, share: float, seed: int) -> np.ndarray:
    """Mark about `share` of the samples to be left out of training.

    Whole writers are held out where there are enough of them, since one writer's samples resemble
    each other. No class loses all its samples.
    """
    if writers is not None and len(names := np.unique(writers)) * share >= 1:
        chosen = np.random.default_rng(seed).permutation(names)[: round(len(names) * share)]
        held = np.isin(writers, chosen)
        remaining = np.bincount(labels[~held], minlength=labels.max() + 1)
        if (held := held & (remaining[labels] > 0)).any():
            return held
    sizes = np.bincount(labels)[labels]
    return shuffled_position(labels, seed) < np.minimum(np.round(sizes * share), sizes - 1)
