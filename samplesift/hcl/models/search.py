"""The coarse search: each query's nearest templates by city-block distance between bytes."""

import numpy as np

from samplesift.hcl.models.padding import padded
from samplesift.jit import kernel
from samplesift.simd import (
    below,
    byte_distance,
    lane,
    load,
    lowest_bit,
    minimum,
    popcount,
    splat,
    store,
    view,
)

WIDTH = 104
"""The most bytes a query may have. 104 x 255 fits in 16 bits, and a query fits in registers."""

_WORDS = WIDTH // 8
_STRIPE = 256  # templates that stay in the first-level cache while a batch of queries meets them
_BATCH = 16
_FAR = 0x7FFF  # beyond any real distance


class ByteIndex:
    """Templates interleaved so that one instruction meets 8 bytes of each of 8 templates."""

    def __init__(self, templates: np.ndarray) -> None:
        self.size = len(templates)
        rows = np.pad(padded(templates, WIDTH), [(0, -self.size % _STRIPE), (0, 0)])
        # Four groups of 8 sums are merged into 32 sums of 16 bits, so group g holds every fourth.
        groups = rows.reshape(-1, 8, 4, _WORDS, 8).transpose(0, 2, 3, 1, 4)
        self._groups = padded(groups.reshape(-1, _WORDS, 64), 64)

    def nearest(self, queries: np.ndarray, count: int) -> np.ndarray:
        """The `count` nearest templates of each query, in index order. Ties go to the earlier."""
        found = np.empty((len(queries), min(count, self.size)), np.int32)
        _search(padded(queries, WIDTH).view(np.uint64), self._groups, self.size, found)
        return found


@kernel
def _search(queries: np.ndarray, groups: np.ndarray, size: int, found: np.ndarray) -> None:
    padded_size = 8 * len(groups)
    distances = np.empty((_BATCH, padded_size), np.uint16)
    shortlist = np.empty(padded_size + 64, np.int64)
    nearness = np.empty(padded_size + 64, np.uint16)
    for first in range(0, len(queries), _BATCH):
        batch = min(_BATCH, len(queries) - first)
        for stripe in range(0, size, _STRIPE):
            for q in range(batch):
                query = load(queries, (first + q, 0), _WORDS)
                for start in range(stripe, min(stripe + _STRIPE, size), 32):
                    merged = splat(np.uint64(0), 8)
                    for g in range(4):
                        merged |= _distances_to_group(query, groups, start // 8 + g) << 16 * g
                    store(distances, (q, start), view(merged, np.uint16))
        for q in range(batch):
            for padding in range(size, padded_size):
                distances[q, padding] = _FAR
            _pick_nearest(distances[q], found[first + q], shortlist, nearness)


@kernel(inline="always")
def _distances_to_group(query: np.ndarray, groups: np.ndarray, group: int) -> np.ndarray:
    sums = splat(np.uint64(0), 8)
    for word in range(_WORDS):
        repeated = view(splat(lane(query, word), 8), np.uint8)
        sums += byte_distance(repeated, load(groups, (group, word, 0), 64))
    return sums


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
