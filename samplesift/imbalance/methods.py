"""Every method by name."""

from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.random import Generator

from samplesift.imbalance import bagging, boosting
from samplesift.imbalance.blend import blend
from samplesift.imbalance.gradient_boosting import gradient_boosting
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
