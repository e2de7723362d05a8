"""Ways to group and divide labelled samples. `Dataset` applies them to its groups and copies."""

from heapq import heapreplace

import numpy as np
from numpy.random import Generator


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


def connected(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Number the samples so that any two with the same code in either array share a number."""
    from scipy.sparse import coo_array  # slow to import, and few data sets need it
    from scipy.sparse.csgraph import connected_components

    offset = int(first.max()) + 1
    size = offset + int(second.max()) + 1
    links = coo_array((np.ones(len(first), bool), (first, second + offset)), (size, size))
    return connected_components(links, directed=False)[1][first]


def inseparable_units(groups: np.ndarray | None, copies: np.ndarray | None) -> np.ndarray | None:
    """Number the sets of samples that no split may part, from 0. None if each stands alone.

    Groups that share a sample become one unit. Where that would chain a good part of the groups
    together and leave nothing to split, a copy joins the group of its original instead.
    """
    if groups is None or copies is None:
        either = copies if groups is None else groups
        return None if either is None else np.unique(either, return_inverse=True)[1]
    units = connected(groups, copies)
    largest, chained = np.bincount(groups).max(), np.bincount(units).max()
    if chained > max(largest, min(3 * largest, len(groups) / 2), len(groups) / 10):
        _, originals, original_of = np.unique(copies, return_index=True, return_inverse=True)
        units = groups[originals[original_of]]
    return np.unique(units, return_inverse=True)[1]


def hold_out(
    labels: np.ndarray, share: float, seed: int, units: np.ndarray | None = None
) -> np.ndarray:
    """Mark about `share` of the samples to be left out of training.

    `units`, numbered from 0, are held out whole, and at least one is. A class that would lose all
    its samples keeps them.
    """
    if units is None:
        sizes = np.bincount(labels)[labels]
        return shuffled_position(labels, seed) < np.minimum(np.round(sizes * share), sizes - 1)
    firsts = np.unique(units, return_index=True)[1]
    if np.mean(labels == labels[firsts][units]) > 0.9:  # each unit has about one class: stratify
        held = hold_out(labels[firsts], share, seed)[units]
    else:
        count = max(1, round(len(firsts) * share))
        held = np.isin(units, np.random.default_rng(seed).permutation(len(firsts))[:count])
    return _sparing_each_class(labels, held)


def latest(
    labels: np.ndarray, time: np.ndarray, share: float, units: np.ndarray | None = None
) -> np.ndarray:
    """Mark about the last `share` of the samples. A unit counts from when it first appears."""
    if units is not None:
        first = np.full(units.max() + 1, np.inf)
        np.minimum.at(first, units, time)
        time = first[units]
    held = time > np.quantile(time, 1 - share)
    if not held.any():  # the last time has more than its share
        held = (time == time.max()) & (time > time.min())
    return _sparing_each_class(labels, held)


def _sparing_each_class(labels: np.ndarray, held: np.ndarray) -> np.ndarray:
    remaining = np.bincount(labels[~held], minlength=labels.max() + 1)
    return held & (remaining[labels] > 0)


def stratified_parts(
    labels: np.ndarray, parts: int, rng: Generator, units: np.ndarray | None = None
) -> np.ndarray:
    """Deal the samples at random into equal parts with equal class shares: each sample's part.

    Samples of one unit, numbered from 0, stay together; parts are then as equal as that allows.
    """
    order, starts = rows_by_class(labels.astype(np.int32))
    rarest_first = sorted(np.split(order, starts[1:-1]), key=len, reverse=True)[::-1]
    if units is not None:
        return _deal_units(rarest_first, parts, rng, units)[units]
    part = np.empty(len(labels), np.int64)
    shuffled = np.concatenate([rng.permutation(rows) for rows in rarest_first])
    part[shuffled] = np.arange(len(labels)) % parts
    return part


def _deal_units(
    classes: list[np.ndarray], parts: int, rng: Generator, units: np.ndarray
) -> np.ndarray:
    """Class by class, largest unit first, each to the part that has least of that class.

    scikit-learn's StratifiedGroupKFold does much the same, but is slow on 100,000 groups.
    """
    part, totals = np.full(units.max() + 1, -1), np.zeros(parts, np.int64)
    for rows in classes:
        present, sizes = np.unique(units[rows], return_counts=True)
        dealt = part[present] >= 0
        shares = np.bincount(part[present[dealt]], sizes[dealt], parts)
        loads = sorted(zip(shares.tolist(), totals.tolist(), range(parts), strict=True))
        waiting = rng.permutation(np.flatnonzero(~dealt))
        waiting = waiting[np.argsort(-sizes[waiting], kind="stable")]
        for unit, size in zip(present[waiting].tolist(), sizes[waiting].tolist(), strict=True):
            load, total, part[unit] = emptiest = loads[0]
            heapreplace(loads, (load + size, total, emptiest[2]))
        totals += np.bincount(part[units[rows]], minlength=parts)
    return part
