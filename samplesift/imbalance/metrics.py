"""How good a set of scores is, and where to cut it."""

import numpy as np
from sklearn.metrics import average_precision_score, roc_auc_score, roc_curve


def f_measure(recall: np.ndarray, fallout: np.ndarray, prevalence: float) -> np.ndarray:
    """F1, from the shares of the positive and of the negative rows that were called positive."""
    hits, false_alarms = prevalence * recall, (1 - prevalence) * fallout
    return 2 * hits / (hits + false_alarms + prevalence)


def g_mean(recall: np.ndarray, fallout: np.ndarray, prevalence: float) -> np.ndarray:
    return np.sqrt(recall * (1 - fallout))


THRESHOLD_METRICS = {"f_measure": f_measure, "g_mean": g_mean}


def measure(y: np.ndarray, scores: np.ndarray) -> dict[str, float]:
    """Every metric of one test fold."""
    called = scores >= 0.5
    rates = called[y].mean(), called[~y].mean(), y.mean()
    return {
        "auc": float(roc_auc_score(y, scores)),
        **{name: float(metric(*rates)) for name, metric in THRESHOLD_METRICS.items()},
        "average_precision": float(average_precision_score(y, scores)),
    }


def best_threshold(y: np.ndarray, scores: np.ndarray, metric: str) -> float:
    """The cut at which the named metric peaks, halfway between two scores."""
    fallout, recall, cuts = roc_curve(y, scores, drop_intermediate=False)
    best = 1 + np.argmax(THRESHOLD_METRICS[metric](recall, fallout, y.mean())[1:])
    return float(cuts[best] + np.append(cuts, 0.0)[best + 1]) / 2


def balancing_weights(y: np.ndarray) -> np.ndarray:
    """Row weights that sum to a half in each class."""
    return 0.5 / np.where(y, y.sum(), (~y).sum())
