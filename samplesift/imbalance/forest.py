"""Trees that vote."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from samplesift.imbalance.binning import find_bins
from samplesift.imbalance.trees import NODE, Growth, Training, grow, vote
from samplesift.kernels import threads
from samplesift.kernels.jit import kernel


class Forest(NamedTuple):
    nodes: np.ndarray
    roots: np.ndarray
    """Where each tree starts in `nodes`."""
    weight: float
    """The sum of the trees' outputs when all say "positive"."""

    def score(self, x: np.ndarray) -> np.ndarray:
        """The share of the weighted vote that calls each row positive."""
        if not self.weight:
            return np.full(len(x), 0.5)
        sums = np.zeros(len(x))
        many_small_trees = len(self.nodes) < 99 * len(self.roots) and len(self.roots) > x.shape[1]
        count_votes = sweep if many_small_trees else vote
        threads.each(
            lambda rows: count_votes(self.nodes, self.roots, x[rows], sums[rows]),
            threads.blocks(len(x), 4096),
        )
        return np.minimum(sums / self.weight, 1.0)


@kernel
def sweep(nodes: np.ndarray, roots: np.ndarray, x: np.ndarray, sums: np.ndarray) -> None:
    """The same sums as `vote`, by putting each node's question to a whole block of rows.

    That is more comparisons, but in vector instructions: it wins on the thousands of tiny trees
    that split-boost grows when the minority is very rare.
    """
    size = 256
    columns, reached = np.zeros((x.shape[1], size)), np.empty(size, np.uint32)
    for first in range(0, len(x), size):
        rows = min(size, len(x) - first)
        for row in range(rows):
            for feature in range(x.shape[1]):
                columns[feature, row] = x[first + row, feature]
        for tree in range(len(roots)):
            root, end = roots[tree], roots[tree + 1] if tree + 1 < len(roots) else len(nodes)
            reached[:] = 0
            for index in range(root, end):  # children come after their parents
                node, here = nodes[index], np.uint32(index - root)
                asked, value, child = node.feature, node.value, node.child
                for row in range(rows if child else 0):
                    onward = np.uint32(child + (columns[asked, row] > value))
                    reached[row] = onward if reached[row] == here else reached[row]
            for row in range(rows):
                sums[np.uint64(first + row)] += nodes[np.uint64(root + reached[row])].value


def pool(forests: Iterable[Forest]) -> Forest:
    """All the trees of several forests in one vote."""
    nodes, roots, weight, size = [], [], 0.0, 0
    for forest in forests:
        nodes.append(forest.nodes.view(np.uint8))  # NumPy is slow to join structured arrays
        roots.append(forest.roots + size)
        weight += forest.weight
        size += len(forest.nodes)
    return Forest(np.concatenate(nodes).view(NODE), np.concatenate(roots), weight)


def binned(x: np.ndarray, y: np.ndarray) -> Training:
    bins = find_bins(x)
    return Training(bins.encode(x), y, bins)


def single_tree(data: Training, rows: np.ndarray, growth: Growth, rng: Generator) -> Forest:
    """One tree on the given rows, which may repeat."""
    nodes = np.empty(2 * len(rows), NODE)
    size = grow(data, np.bincount(rows), growth, rng, nodes)
    return Forest(nodes[:size].copy(), np.zeros(1, np.int64), 1.0)
