"""scikit-learn's histogram gradient boosting, with the classes weighted equally."""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from sklearn.ensemble import HistGradientBoostingClassifier

from samplesift.imbalance.binning import Bins, find_bins
from samplesift.imbalance.sampling import at_most, by_class


class GradientBoosted(NamedTuple):
    bins: Bins
    model: HistGradientBoostingClassifier

    def score(self, x: np.ndarray) -> np.ndarray:
        return self.model.predict_proba(self.bins.encode(x))[:, 1]


def gradient_boosting(x: np.ndarray, y: np.ndarray, rng: Generator) -> GradientBoosted:
    # scikit-learn's own weighted quantiles take longer than the boosting, so we bin for it.
    classes = by_class(y)
    count = min(len(classes[1]), 20_000)
    balanced = np.concatenate([np.resize(at_most(count, rows, rng), count) for rows in classes])
    bins = find_bins(x[balanced], max_bins=255)
    model = HistGradientBoostingClassifier(
        class_weight="balanced", random_state=int(rng.integers(2**31))
    )
    return GradientBoosted(bins, model.fit(bins.encode(x), y))
