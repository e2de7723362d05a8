"""Every method by name."""

from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from sklearn.ensemble import HistGradientBoostingClassifier

from samplesift.imbalance import bagging, boosting
from samplesift.imbalance.blend import blend
from samplesift.imbalance.model import Method, Model
from samplesift.imbalance.sbal import random_subset, sbal
from samplesift.imbalance.smooth import smote_svm


@dataclass(frozen=True)
class Options:
    """The settings that some of the methods take."""

    parts: int = 5
    committee: int = 2
    rounds: int = 10
    threshold_metric: str = "g_mean"


class _Probability(NamedTuple):
    model: HistGradientBoostingClassifier

    def score(self, x: np.ndarray) -> np.ndarray:
        return self.model.predict_proba(x)[:, 1]


def gradient_boosting(x: np.ndarray, y: np.ndarray, rng: Generator) -> Model:
    """scikit-learn's histogram gradient boosting, with the classes weighted equally."""
    model = HistGradientBoostingClassifier(
        class_weight="balanced", random_state=int(rng.integers(2**31))
    )
    return _Probability(model.fit(x, y))


def methods(options: Options, groups: np.ndarray | None = None) -> dict[str, Method]:
    """`groups` gives the group of each row that the methods will be fitted on."""
    active = partial(sbal, parts=options.parts, committee=options.committee, rounds=options.rounds)

    def control(x: np.ndarray, y: np.ndarray, rng: Generator) -> Model:
        # From the same seed, the committee keeps exactly as many rows as it does for `sbal`.
        return random_subset(x, y, rng, len(active(x, y, rng).kept), options.rounds)

    return {
        "adaboost": boosting.adaboost,
        "smote-svm": smote_svm,
        "smoteboost": boosting.smoteboost,
        "easy-ensemble": boosting.easy_ensemble,
        "sbal": active,
        "split-boost": partial(boosting.split_boost, rounds=options.rounds),
        "random-subset": control,
        "self-paced": bagging.self_paced,
        "rusboost": boosting.rusboost,
        "balanced-forest": bagging.balanced_forest,
        "gradient-boosting": gradient_boosting,
        "blend": partial(blend, metric=options.threshold_metric, groups=groups),
    }
