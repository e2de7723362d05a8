"""Where to cut: the emphasis that is added to each class's log-odds before one is called."""

from typing import Literal

import numpy as np
from pydantic import Field

from samplesift.settings import Section

Cut = Literal["auto", "probability", "balanced", "g_mean", "f_measure", "tuned", "half"]


class Costs(Section):
    """What each kind of mistake costs, in any one unit."""

    missed: float = Field(1, gt=0)
    """The cost of calling a positive row negative."""
    false_alarm: float = Field(1, gt=0)
    """The cost of calling a negative row positive."""


def f_measure(recall: np.ndarray, fallout: np.ndarray, prevalence: float) -> np.ndarray:
    """F1, from the shares of the positive and of the negative rows that were called positive."""
    hits, false_alarms = prevalence * recall, (1 - prevalence) * fallout
    return 2 * hits / (hits + false_alarms + prevalence)


def g_mean(recall: np.ndarray, fallout: np.ndarray, prevalence: float) -> np.ndarray:
    """The geometric mean of the two classes' recalls."""
    return np.sqrt(recall * (1 - fallout).clip(0))


def best_cut(
    log_odds: np.ndarray, truth: np.ndarray, weights: np.ndarray, metric: str
) -> float | None:
    """The positive class's log-odds at which the metric peaks, halfway between two rows.

    A row counts half by its label and half by its calibrated probability. Labels alone put the
    peak of a small sample almost anywhere on a broad plateau. Returns None where nothing
    speaks against cutting at the share that the positive class has.
    """
    values, place = np.unique(-log_odds, return_inverse=True)
    if len(values) == 1:
        return None
    positive = (truth + np.exp(-np.logaddexp(0, -log_odds))) / 2
    hits, alarms = (np.bincount(place, weights * p).cumsum() for p in (positive, 1 - positive))
    rates = hits / hits[-1], alarms / alarms[-1], hits[-1] / weights.sum()
    figures = {"f_measure": f_measure, "g_mean": g_mean}[metric](*rates)[:-1]
    best = figures.argmax()
    if metric == "g_mean":  # the classes' own odds are nearly right: leave them only for a reason
        odds = np.log(weights[truth].sum() / weights[~truth].sum())
        at_odds = figures[np.clip(np.searchsorted(values, -odds) - 1, 0, len(figures) - 1)]
        if figures[best] - at_odds < 0.2 / np.sqrt(min(truth.sum(), (~truth).sum())):
            return None
    return float(-values[best : best + 2].mean())


def macro_f_emphasis(
    log_odds: np.ndarray, labels: np.ndarray, weights: np.ndarray, rarity: np.ndarray
) -> np.ndarray:
    """The share of each class's `rarity`, -log(its size), at which the mean F-measure peaks."""
    classes = len(rarity)
    odds = np.exp(log_odds - log_odds.max(axis=1, keepdims=True))
    truth = odds / odds.sum(axis=1, keepdims=True)
    truth[np.arange(len(labels)), labels] += 1  # half by the label, as in `best_cut`
    truth *= weights[:, None] / 2

    def mean_f_measure(share: float) -> float:
        called = (log_odds + share * rarity).argmax(axis=1)
        hits = np.bincount(called, truth[np.arange(len(called)), called], classes)
        both = np.bincount(called, weights, classes) + truth.sum(axis=0)
        return np.mean(2 * hits / (both + 1e-12))

    return max(np.linspace(0, 0.6, 7), key=mean_f_measure) * rarity
