"""How many samples each class gets of a subset."""

import numpy as np

_FIRST = 4  # a model learns little of a class from fewer


def quotas(sizes: np.ndarray, total: int, claims: np.ndarray | None = None) -> np.ndarray:
    """Share `total` among classes: four each as far as it goes, the rest by their `claims`.

    By default a class's claim is its size. No class gets more than its size, and none gets less
    of a greater total (the method of Sainte-Laguë).

    Examples
    --------
    >>> quotas(np.array([900, 90, 10]), 50).tolist()
    [42, 4, 4]
    """
    claims = sizes if claims is None else claims
    offered = np.minimum(sizes, total)
    classes = np.repeat(np.arange(len(sizes)), offered)
    seats = np.arange(len(classes)) - np.repeat(np.cumsum(offered) - offered, offered)
    turns = (seats + 0.5) / claims[classes]
    order = np.lexsort((turns, np.minimum(seats, _FIRST)))
    return np.bincount(classes[order[:total]], minlength=len(sizes))


def top_up(sizes: np.ndarray, have: np.ndarray, total: int) -> np.ndarray:
    """How many each class needs beyond what it has, for all to come to `total`."""
    needed = np.maximum(quotas(sizes, total) - have, 0)
    for _ in range(have.sum() + needed.sum() - total):  # some class has more than its quota
        needed[needed.argmax()] -= 1
    return needed
