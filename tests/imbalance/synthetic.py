"""Synthetic tables for tests."""

import numpy as np


def blobs(rng, rows=300, positives=45, features=4, shift=1.5):
    """Two Gaussian classes, `shift` apart in each of the first two features."""
    y = rng.permutation(np.arange(rows) < positives)
    x = rng.normal(size=(rows, features))
    x[y, :2] += shift
    return x, y
