"""How well a classifier did, by measures that see a rare class."""

import numpy as np


def recalls(labels: np.ndarray, predicted: np.ndarray, classes: int) -> np.ndarray:
    """The share of each class's samples that were recognised; NaN for a class that has none."""
    known = labels >= 0
    hits = np.bincount(labels[known], (predicted == labels)[known], classes)
    sizes = np.bincount(labels[known], minlength=classes)
    return np.divide(hits, sizes, out=np.full(classes, np.nan), where=sizes > 0)


def balanced_accuracy(labels: np.ndarray, predicted: np.ndarray) -> float:
    """The mean recall. Samples of classes that training lacks count as one class, all missed."""
    shifted = labels + 1
    return float(np.nanmean(recalls(shifted, predicted + 1, int(shifted.max()) + 1)))
