"""The one-dimensional analysis of Lin, Ding and Wu (1998): its closed forms, and a simulation.

Two equally likely classes are normal with unit variance about -1 and +1, and a nearest-neighbour
classifier with N training samples is asked about a point x.
"""

from typing import NamedTuple

import numpy as np

from samplesift.selection.confidence import MEASURES

CLASS_MEANS = (-1.0, 1.0)


class SimulatedMean(NamedTuple):
    mean: np.ndarray
    standard_error: np.ndarray


def density_and_ratio(x: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """p, the density of all samples at x, and r, the ratio of the two classes' parts in it."""
    left, right = (np.exp(-((x - mean) ** 2) / 2) / np.sqrt(2 * np.pi) / 2 for mean in CLASS_MEANS)
    return left + right, right / left


def true_confidence(ratio: np.ndarray) -> np.ndarray:
    """The chance that the likelier class is the right one."""
    return np.maximum(ratio, 1) / (1 + ratio)


def expected(x: np.ndarray, samples: int) -> dict[str, np.ndarray]:
    """The paper's equations 7 to 9. It takes c1 as d1, where ours is -d1.

    They treat each class's density as constant out to its nearest sample, so they are limits for
    large N, and are least accurate where a class is sparse.
    """
    p, r = density_and_ratio(x)
    return {
        "c1": -1 / (2 * samples * p),
        "c2": (r + 1 / r) / (2 * samples * p),
        "c3": 2 - r * np.log1p(1 / r) - np.log1p(r) / r,
    }


def simulate(
    x: np.ndarray, samples: int, trials: int, rng: np.random.Generator
) -> dict[str, SimulatedMean]:
    """Each measure at each x, averaged over `trials` fresh training sets of `samples` points."""
    distances = np.array(
        [
            [distance_to_nearest(x, rng.normal(mean, 1, samples // 2)) for mean in CLASS_MEANS]
            for _ in range(trials)
        ]
    )
    nearest, runner_up = distances.min(axis=1), distances.max(axis=1)
    values = {name: measure(nearest, runner_up) for name, measure in MEASURES.items()}
    return {
        name: SimulatedMean(value.mean(axis=0), value.std(axis=0, ddof=1) / np.sqrt(trials))
        for name, value in values.items()
    }


def distance_to_nearest(x: np.ndarray, points: np.ndarray) -> np.ndarray:
    line = np.concatenate([[-np.inf], np.sort(points), [np.inf]])
    after = np.searchsorted(line, x)
    return np.minimum(line[after] - x, x - line[after - 1])
