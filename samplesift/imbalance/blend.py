"""`blend`, our own method: unlike models, calibrated and weighed on held-out scores."""

from collections.abc import Callable
from functools import partial

import numpy as np
from numpy.random import Generator

from samplesift.data.dataset import Dataset
from samplesift.data.splits import shuffled_position
from samplesift.imbalance.bagging import extra_trees
from samplesift.imbalance.gradient_boosting import boosted_trees, suited_plan
from samplesift.imbalance.learner import Calibrated, TableLearner, one_against_rest
from samplesift.imbalance.logistic import logistic
from samplesift.imbalance.sampling import TwoClasses
from samplesift.imbalance.smooth import KernelModel, kernel_logistic
from samplesift.imbalance.validation import Scorer, fit_and_validate, inner_parts
from samplesift.kernels import threads

MEMBERS = {
    "boosted-trees": 0.35,
    "deep-trees": 0.3,
    "linear": 0.1,
    "local-kernel": 0.2,
    "wide-kernel": 0.05,
}
"""Each member's share before validation has spoken."""

_PULL = 15.0
_MOST_ROUNDS = 1000
_MOST_LINEAR_ROWS = 10_000


class BlendLearner(TableLearner):
    """Boosted trees, extra trees, linear and kernel models, weighed by inner validation."""

    kind: str = "blend"

    def fit_calibrated(self, training: Dataset, rng: Generator) -> Calibrated:
        parts, plan = inner_parts(training, rng), suited_plan(training, patient=True)

        def deep_trees(rows: Dataset, rng: Generator) -> Scorer:
            is_final = len(rows) > 0.85 * len(training)  # fewer trees are enough to judge by
            grow = partial(extra_trees, min_split=3, ratio=4, trees=50 if is_final else 16)
            return one_against_rest(lambda data, rng: grow(data.resampled(rng), rng), rows, rng)

        helpers: list[Callable[[Dataset, Generator], Scorer]] = [
            deep_trees,
            _linear,
            partial(one_against_rest, _local_kernel),
            partial(one_against_rest, _wide_kernel),
        ]
        with threads.serial_blas():
            fits = [
                boosted_trees(training, parts, plan, _MOST_ROUNDS, self.refit, rng),
                *(fit_and_validate(fit, training, parts, self.refit, rng) for fit in helpers),
            ]
            members, held = [member for member, _ in fits], [held for _, held in fits if held]
            scored = (held[0].rows, [own.scores for own in held]) if held else None
            trust = np.array(list(MEMBERS.values()))
            return self.calibrated(training, members, scored, trust=trust, pull=_PULL)


def _linear(training: Dataset, rng: Generator) -> Scorer:
    order = np.argsort(shuffled_position(training.labels, int(rng.integers(2**31))), kind="stable")
    some = training.take(np.sort(order[:_MOST_LINEAR_ROWS]))  # rare classes stay whole
    return logistic(some, rng, standardise=True, tolerance=1e-3)


def _local_kernel(data: TwoClasses, rng: Generator) -> KernelModel:
    return kernel_logistic(data.resampled(rng), rng, sharpness=1.0, penalty=1.0, landmarks=100)


def _wide_kernel(data: TwoClasses, rng: Generator) -> KernelModel:
    """So wide and so free a kernel acts as a polynomial: it finds exact rules in clean data."""
    return kernel_logistic(data.resampled(rng), rng, sharpness=0.1, penalty=1e-6, landmarks=70)
