"""Samples that show what a class looks like."""

import numpy as np

from samplesift.data.dataset import Dataset
from samplesift.data.encoding import as_vectors
from samplesift.data.splits import rows_by_class, shuffled_position

_CONSIDERED = 100  # of each class


def typical_samples(data: Dataset, classes: np.ndarray, count: int = 3) -> dict[int, np.ndarray]:
    """For each of these class codes, the positions of a few different samples near its middle.

    Examples
    --------
    >>> data = Dataset.of(np.array([[0], [4], [5], [7], [9]], "f4"), np.array([0, 0, 0, 1, 1]))
    >>> typical_samples(data, np.array([0]), count=1)
    {0: array([1])}
    """
    some = np.flatnonzero(np.isin(data.labels, classes))
    if not len(some):
        return {}
    some = some[shuffled_position(data.labels[some], 0) < _CONSIDERED]
    encoded = as_vectors(data.take(some))
    order, starts = rows_by_class(encoded.labels)
    typical = {}
    for code, members in enumerate(np.split(order, starts[1:-1])):
        if len(members):
            vectors = encoded.features.fine[encoded.rows[members]].astype(np.float32)
            distances = np.square(vectors - vectors.mean(axis=0)).sum(axis=1)
            typical[code] = some[members[np.unique(distances, return_index=True)[1][:count]]]
    return typical
