"""Trees that vote."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from samplesift import threads
from samplesift.imbalance.binning import find_bins
from samplesift.imbalance.trees import NODE, Growth, Training, grow, vote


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
        threads.each(
            lambda rows: vote(self.nodes, self.roots, x[rows], sums[rows]),
            threads.blocks(len(x), 4096),
        )
        return np.minimum(sums / self.weight, 1.0)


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
