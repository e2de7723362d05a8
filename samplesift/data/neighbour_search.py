"""Each sample's nearest neighbours among the others, in time close to linear.

A forest of random projection trees (Dasgupta and Freund, 2008) deals short sketches of the samples
into leaves, and all pairs within a leaf are compared. A sample's neighbours are the nearest that it
met in any tree. They are exact where one leaf holds everything; a neighbour that is much nearer
than the rest, as a copy is, is almost never missed.
"""

from functools import partial
from typing import NamedTuple

import numpy as np

from samplesift.kernels import threads
from samplesift.kernels.jit import kernel
from samplesift.kernels.padding import padded
from samplesift.kernels.simd import below, fma, load, lowest_bit, splat, store, total

_LANES = 32
_PROBES = 15  # a node is cut at the median of this many of its samples
_LEAVES_AT_ONCE = 512


class NearestOthers(NamedTuple):
    """Both are (samples, count), nearest first. With too few samples, -1 and infinity fill up."""

    positions: np.ndarray
    distances: np.ndarray


def nearest_others(
    sketches: np.ndarray, count: int, trees: int = 8, leaf: int = 128
) -> NearestOthers:
    """Find each row's `count` nearest other rows, by Euclidean distance.

    Parameters
    ----------
    sketches : ndarray
        (samples, a few dozen finite numbers).
    count : int
        At most a quarter of `leaf`.
    trees, leaf : int
        The number of trees, and the most samples in a leaf. Time grows with their product.

    Examples
    --------
    >>> nearest_others(np.array([[0.0], [10.0], [1.0]]), 1).positions.ravel().tolist()
    [2, 2, 0]
    """
    if sketches.shape[1] % _LANES or sketches.dtype != np.float32:
        sketches = padded(sketches, _LANES, np.float32)
    sketches = np.require(sketches, requirements=["C", "W"])
    positions = np.full((len(sketches), count), -1, np.int32)
    squares = np.full((len(sketches), count), np.inf, np.float32)
    seeds = range(trees if len(sketches) > leaf else 1)
    for order, bounds in threads.imap(partial(_grow_tree, sketches, leaf), seeds):
        spans = threads.blocks(len(bounds) - 1, _LEAVES_AT_ONCE)
        threads.each(
            partial(_compare_in_leaves, sketches, order, positions, squares),
            [bounds[span.start : span.stop + 1] for span in spans],
        )
    return NearestOthers(positions, np.sqrt(squares, out=squares))


@kernel
def _grow_tree(sketches: np.ndarray, leaf: int, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """The samples leaf by leaf, and the leaves' bounds."""
    np.random.seed(seed)  # noqa: NPY002 (numba's own generator, one to a thread)
    order, heights = np.arange(len(sketches)).astype(np.int32), np.empty(len(sketches), np.float32)
    bounds, waiting = [0], [(0, len(sketches))]
    while waiting:
        start, end = waiting.pop()
        if end - start <= leaf:
            bounds.append(end)
        else:
            middle = start + _cut(sketches, order[start:end], heights[start:end])
            waiting.append((middle, end))
            waiting.append((start, middle))
    return order, np.array(bounds)


@kernel
def _cut(sketches: np.ndarray, node: np.ndarray, heights: np.ndarray) -> int:
    """Part a node across the line through two of its samples. Return the size of the first part."""
    drawn = np.random.randint(0, len(node), _PROBES + 2)  # noqa: NPY002
    line = sketches[node[drawn[0]]] - sketches[node[drawn[1]]]
    for i in range(len(node)):
        sums = splat(np.float32(0), _LANES)
        for j in range(0, len(line), _LANES):
            sums = fma(load(sketches, (node[i], j), _LANES), load(line, j, _LANES), sums)
        heights[i] = total(sums)
    probes = np.sort(heights[drawn[2:]])
    level = (probes[_PROBES // 2] + probes[_PROBES // 2 + 1]) / 2
    low = 0
    for i in range(len(node)):  # the swap is harmless where the sample stays, and saves a branch
        node[i], node[low] = node[low], node[i]
        low += heights[i] < level
    return min(max(low, len(node) // 4 + 1), len(node) - len(node) // 4 - 1)


@kernel
def _compare_in_leaves(
    sketches: np.ndarray,
    order: np.ndarray,
    positions: np.ndarray,
    squares: np.ndarray,
    bounds: np.ndarray,
) -> None:
    width = np.max(np.diff(bounds)) + _LANES
    columns, block = np.zeros((sketches.shape[1], width), np.float32), np.empty(_LANES, np.float32)
    for leaf in range(len(bounds) - 1):
        members = order[bounds[leaf] : bounds[leaf + 1]]
        for place, sample in enumerate(members):
            for j in range(len(columns)):
                columns[j, place] = sketches[sample, j]
        for sample in members:
            for first in range(0, len(members), _LANES):
                sums = splat(np.float32(0), _LANES)
                for j in range(len(columns)):
                    offsets = load(columns, (j, first), _LANES) - sketches[sample, j]
                    sums = fma(offsets, offsets, sums)
                store(block, 0, sums)
                nearer = below(sums, squares[sample, -1])
                while nearer:
                    lane = lowest_bit(nearer)
                    nearer &= nearer - np.uint64(1)
                    if first + lane < len(members) and members[first + lane] != sample:
                        _offer(positions, squares, sample, members[first + lane], block[lane])


@kernel(inline="always")
def _offer(
    positions: np.ndarray, squares: np.ndarray, sample: int, other: int, square: float
) -> None:
    """Put `other` in its place among the sample's neighbours, unless it is there or too far."""
    place = positions.shape[1] - 1
    known = square >= squares[sample, place]
    for slot in range(positions.shape[1]):
        known |= positions[sample, slot] == other
    if not known:
        while place and squares[sample, place - 1] > square:
            positions[sample, place] = positions[sample, place - 1]
            squares[sample, place] = squares[sample, place - 1]
            place -= 1
        positions[sample, place], squares[sample, place] = other, square
