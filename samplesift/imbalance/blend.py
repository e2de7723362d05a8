"""`blend`, our own method: unlike models, calibrated and weighed on out-of-fold scores."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from numpy.random import Generator

from samplesift.data.dataset import Dataset
from samplesift.imbalance.bagging import extra_trees
from samplesift.imbalance.gradient_boosting import boosted_trees, suited_plan
from samplesift.imbalance.learner import Calibrated, TableLearner, one_against_rest
from samplesift.imbalance.sampling import TwoClasses
from samplesift.imbalance.smooth import kernel_logistic
from samplesift.imbalance.validation import fit_and_validate, inner_parts
from samplesift.kernels import threads

HELPERS: dict[str, Callable[[TwoClasses, Generator], Any]] = {
    "deep-trees": partial(extra_trees, min_split=2, ratio=4),
    "shallow-trees": partial(extra_trees, min_split=20, ratio=2, trees=50),
    "local-kernel": partial(kernel_logistic, sharpness=1.0, penalty=1.0, landmarks=200),
    # So wide and so free a kernel acts as a polynomial: it finds exact rules in clean data.
    "wide-kernel": partial(kernel_logistic, sharpness=0.1, penalty=1e-6, landmarks=100),
}
MEMBERS = ("boosted-trees", *HELPERS)


class BlendLearner(TableLearner):
    """Boosted trees, extra trees, linear and kernel models, weighed by inner validation."""

    kind: str = "blend"

    def fit_calibrated(self, training: Dataset, rng: Generator) -> Calibrated:
        parts = inner_parts(training, rng)
        with threads.serial_blas():
            fits = [boosted_trees(training, parts, suited_plan(training), 1000, rng)]
            for helper in HELPERS.values():
                fit = partial(one_against_rest, helper)
                fits.append(fit_and_validate(fit, training, parts, self.refit, rng))
        members, held = [member for member, _ in fits], [held for _, held in fits if held]
        scored = (held[0].rows, [own.scores for own in held]) if held else None
        trust = np.full(len(members), 1 / len(members))
        return self.calibrated(training, members, scored, trust=trust, pull=30.0)
