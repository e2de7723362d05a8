"""The generalised confidences of Lin, Ding and Wu (1998).

Each takes d1, the distance to the nearest class, and d2, the distance to the nearest other class.
"""

from collections.abc import Callable

import numpy as np

from samplesift.models.ranking import Ranking


def c1(nearest: np.ndarray, runner_up: np.ndarray) -> np.ndarray:
    return -nearest


def c2(nearest: np.ndarray, runner_up: np.ndarray) -> np.ndarray:
    return runner_up - nearest


def c3(nearest: np.ndarray, runner_up: np.ndarray) -> np.ndarray:
    """1 - d1/d2, and 0 where both distances are 0."""
    return 1 - np.divide(nearest, runner_up, out=np.ones_like(nearest), where=runner_up > 0)


MEASURES: dict[str, Callable[[np.ndarray, np.ndarray], np.ndarray]] = {"c1": c1, "c2": c2, "c3": c3}


def confidence(ranking: Ranking, measure: str = "c3") -> np.ndarray:
    return MEASURES[measure](ranking.nearest, ranking.runner_up)
