"""The coarse search: each query's nearest templates by city-block distance between bytes."""

import numpy as np

from samplesift.kernels.jit import kernel
from samplesift.kernels.padding import aligned_zeros, padded
from samplesift.kernels.simd import (
    REGISTER_FLOATS,
    below,
    byte_distance,
    convert,
    load,
    lowest_bit,
    minimum,
    popcount,
    splat,
    store,
    view,
)

WIDTH = 104
"""The most bytes a query may have: 13 words, whose distances fit in 15 bits."""

_GROUP = REGISTER_FLOATS  # templates whose words fill two registers
_GROUP_BYTES = 8 * _GROUP
_STRIPE = 256  # templates that stay in the first-level cache while a batch of queries meets them
_BATCH = 16
_FAR = 0x7FFF  # beyond any real distance


class ByteIndex:
    """Templates interleaved so that one instruction meets 8 bytes of each of several."""

    def __init__(self, templates: np.ndarray) -> None:
        self.size = len(templates)
        rows = np.pad(padded(templates, 8), [(0, -self.size % 128), (0, 0)])
        groups = rows.reshape(len(rows) // _GROUP, _GROUP, -1, 8).swapaxes(1, 2)
        self._groups = padded(groups.reshape(len(groups), -1, _GROUP_BYTES), _GROUP_BYTES)

    def nearest(self, queries: np.ndarray, count: int) -> np.ndarray:
        """The `count` nearest templates of each query, in index order. Ties go to the earlier."""
        found = np.empty((len(queries), min(count, self.size)), np.int32)
        distances = aligned_zeros((_BATCH, _GROUP * len(self._groups)), np.uint16)
        _search(padded(queries, 8).view(np.uint64), self._groups, self.size, distances, found)
        return found


@kernel
def _search(
    queries: np.ndarray, groups: np.ndarray, size: int, distances: np.ndarray, found: np.ndarray
) -> None:
    padded_size = distances.shape[1]
    shortlist = np.empty(padded_size + 64, np.int64)
    nearness = np.empty(padded_size + 64, np.uint16)
    for first in range(0, len(queries), _BATCH):
        batch = queries[first : first + _BATCH]
        for stripe in range(0, size, _STRIPE):
            _measure(batch, groups, stripe, min(stripe + _STRIPE, size), distances)
        for q in range(len(batch)):
            for padding in range(size, padded_size):
                distances[q, np.uint64(padding)] = _FAR
            _pick_nearest(distances[q], found[first + q], shortlist, nearness)


@kernel
def _measure(
    queries: np.ndarray, groups: np.ndarray, start: int, end: int, distances: np.ndarray
) -> None:
    """Four queries at a time share each load of the templates."""
    last = len(queries) - 1
    for a in range(0, len(queries), 4):
        b, c, d = min(a + 1, last), min(a + 2, last), min(a + 3, last)
        for template in range(start, end, _GROUP):
            sa = sb = sc = sd = splat(np.uint64(0), _GROUP)
            for word in range(queries.shape[1]):
                group = load(groups, (template // _GROUP, word, 0), _GROUP_BYTES)
                sa += byte_distance(group, view(splat(queries[a, word], _GROUP), np.uint8))
                sb += byte_distance(group, view(splat(queries[b, word], _GROUP), np.uint8))
                sc += byte_distance(group, view(splat(queries[c, word], _GROUP), np.uint8))
                sd += byte_distance(group, view(splat(queries[d, word], _GROUP), np.uint8))
            store(distances, (a, template), convert(sa, np.uint16))
            store(distances, (b, template), convert(sb, np.uint16))
            store(distances, (c, template), convert(sc, np.uint16))
            store(distances, (d, template), convert(sd, np.uint16))


@kernel
def _pick_nearest(
    distances: np.ndarray, found: np.ndarray, shortlist: np.ndarray, nearness: np.ndarray
) -> None:
    """Select without sorting: bound the farthest distance wanted, then sift the few within it."""
    count = len(found)
    # The minima of 128 subsets are 128 real distances, so their k-th bounds the true k-th.
    minima = splat(np.uint16(_FAR), 128)
    for start in range(0, len(distances), 128):
        minima = minimum(minima, load(distances, start, 128))
    store(nearness, 0, minima)
    bound = min(_kth_smallest(nearness, 128, count) + 1, _FAR)

    within = 0
    for start in range(0, len(distances), 64):
        hits = below(load(distances, start, 64), bound)
        # Most words hold at most two hits; writing two regardless saves a mispredicted branch.
        at, within = within, within + popcount(hits)
        for _ in range(2):
            shortlist[at] = start + lowest_bit(hits)
            hits &= hits - np.uint64(1)
            at += 1
        while hits:
            shortlist[at] = start + lowest_bit(hits)
            hits &= hits - np.uint64(1)
            at += 1
    for i in range(within):
        nearness[i] = distances[shortlist[i]]
    store(nearness, within, splat(np.uint16(_FAR), 64))

    farthest = _kth_smallest(nearness, within, count)
    ties = count - _count_below(nearness, within, farthest)
    taken = 0
    for i in range(within):
        tie = (nearness[i] == farthest) & (ties > 0)
        ties -= tie
        shortlist[taken] = shortlist[i]
        taken += (nearness[i] < farthest) | tie
    for i in range(count):
        found[i] = shortlist[i]


@kernel(inline="always")
def _kth_smallest(values: np.ndarray, size: int, k: int) -> int:
    """Found bit by bit, as the largest number that fewer than k values lie below."""
    kth = 0
    for bit in range(14, -1, -1):
        kth |= (_count_below(values, size, kth | 1 << bit) < k) << bit
    return kth


@kernel(inline="always")
def _count_below(values: np.ndarray, size: int, limit: int) -> int:
    count = 0
    for start in range(0, size, 64):
        count += popcount(below(load(values, start, 64), limit))
    return count
