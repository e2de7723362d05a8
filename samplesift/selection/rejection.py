"""Error against reject rate (Lin, Ding and Wu 1998), and a threshold that comes with a bound."""

from typing import NamedTuple

import numpy as np
from scipy.special import betaincinv, expit

REJECT_RATES = (0, 0.005, 0.01, 0.02, 0.035, 0.05, 0.075, 0.1, 0.15, 0.2, 0.3, 0.4, 0.5, 0.65, 0.8)
"""Where thresholds are tried. Each takes an equal share of the risk, so there are few."""


def error_curve(confidence: np.ndarray, wrong: np.ndarray) -> np.ndarray:
    """The error among accepted samples after rejecting the 0, 1, ... n - 1 least confident.

    Equally confident samples are rejected in random order: the curve gives the expected error.
    """
    _, level, sizes = np.unique(-confidence, return_inverse=True, return_counts=True)
    errors = np.cumsum(np.repeat(np.bincount(level, wrong) / sizes, sizes))
    return (errors / np.arange(1, len(errors) + 1))[::-1]


def error_at(curve: np.ndarray, reject_rate: float) -> float:
    return float(curve[min(round(reject_rate * len(curve)), len(curve) - 1)])


class Threshold(NamedTuple):
    """Accept from this confidence up."""

    confidence: float
    reject_rate: float
    error: float
    bound: float


def choose_threshold(
    confidence: np.ndarray,
    wrong: np.ndarray,
    writers: np.ndarray | None,
    target: float,
    risk: float,
) -> Threshold:
    """The lowest threshold whose bound meets the target or, if none does, that of the least bound.

    The samples must be new to the classifier. Then all bounds hold at once, but for `risk`.
    """
    ordered, tried = np.sort(confidence), []
    for rate in REJECT_RATES:
        level = float(ordered[int(rate * len(ordered))]) if rate else 0.0
        accepted = confidence >= level
        groups = None if writers is None else writers[accepted]
        bound = error_bound(wrong[accepted], groups, risk / len(REJECT_RATES))
        tried.append(
            Threshold(level, float(1 - accepted.mean()), float(wrong[accepted].mean()), bound)
        )
    return next((t for t in tried if t.bound <= target), min(tried, key=lambda t: t.bound))


def error_bound(wrong: np.ndarray, writers: np.ndarray | None, risk: float) -> float:
    """Clopper and Pearson's upper limit. Errors that cluster by writer shrink the sample."""
    errors, size = float(wrong.sum()), len(wrong)
    if errors == size:
        return 1.0
    design_effect = 1.0
    if errors and writers is not None and (groups := len(np.unique(writers))) > 1:
        excess = np.bincount(writers, wrong - errors / size)
        clustered = np.square(excess).sum() * groups / (groups - 1)
        design_effect = max(1.0, clustered / (errors * (1 - errors / size)))
    return float(betaincinv(errors / design_effect + 1, (size - errors) / design_effect, 1 - risk))


def fit_probability(confidence: np.ndarray, wrong: np.ndarray) -> tuple[float, float]:
    """Slope and intercept of Platt's logistic map from confidence to the chance of being right."""
    from scipy.optimize import minimize

    right, errors = np.count_nonzero(~wrong), np.count_nonzero(wrong)
    targets = np.where(wrong, 1 / (errors + 2), (right + 1) / (right + 2))
    inputs = np.column_stack([confidence, np.ones(len(confidence))])

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        logits = inputs @ weights
        return (np.logaddexp(0, logits) - targets * logits).sum(), (
            expit(logits) - targets
        ) @ inputs

    slope, intercept = minimize(loss, [0, 0], jac=True, bounds=[(0, None), (None, None)]).x
    return float(slope), float(intercept)
