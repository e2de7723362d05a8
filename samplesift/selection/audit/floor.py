"""How many of the judges' errors are wrong labels, by where they lie.

A flexible judge learns the mistakes into its probabilities, and leaves no surprise to count. Its
margins still show them, since hard samples lie near a boundary and wrong labels anywhere.
"""

from typing import Any, NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, ndtri

_BINS = 200
_SLOPE = 1.5  # a perfect judge's errors on hard samples would fall at least so fast with its margin
_SKILLED = 0.7
_LINEAR_PRICE, _SQUARE_PRICE = 10, 300


class Errors(NamedTuple):
    """Shares of all samples."""

    floor: float
    """The errors that hard samples do not explain."""
    most_hard: float
    """The most that hard samples can explain."""


def price_of(rate: float) -> tuple[float, float]:
    """The log likelihood that a rate of wrong labels must earn, and its slope.

    Where classes overlap much, any rate fits about as well. This prior then picks a low one.
    """
    return _LINEAR_PRICE * rate + _SQUARE_PRICE * rate**2, _LINEAR_PRICE + 2 * _SQUARE_PRICE * rate


def study_errors(scores: np.ndarray, candidates: np.ndarray) -> Errors:
    """Both arrays are (candidates, samples), with each sample's label first."""
    ordered = np.sort(scores, axis=0)
    margins, erred = ordered[-1] - ordered[-2], scores[0] < ordered[-1]
    predicted = candidates[scores.argmax(axis=0), np.arange(len(erred))]
    precisions = np.bincount(predicted, ~erred) / np.bincount(predicted).clip(1)
    classes = max(len(np.unique(candidates[0])), 2)
    skill = max(precisions.sum() - 1, 0) / (classes - 1)  # 0 for guessing, 1 without an error
    floor = _level_approached(margins, erred, least_slope=_SLOPE * skill)
    if skill < _SKILLED:
        return Errors(floor, 1.0)
    # Between Gaussian classes, a band this wide holds more samples than the judge has errors.
    near = float(np.mean(margins < np.median(margins) * max(2.5 * (1 - skill), 0.25)))
    surest = erred[margins >= np.quantile(margins, 2 / 3)]
    at_least = (surest.sum() - 2 * np.sqrt(surest.sum())) / len(surest)
    return Errors(max(floor, erred.mean() - near, at_least), near)


def _level_approached(margins: np.ndarray, erred: np.ndarray, least_slope: float) -> float:
    """Fit error = floor + (1 - floor) * expit(level - slope * z), z a margin's normal score."""
    order = np.random.default_rng(0).permutation(len(margins))  # ties may be sorted by label
    order = order[np.argsort(margins[order], kind="stable")]
    bins = np.arange(len(order)) * min(_BINS, len(order)) // len(order)
    sizes, errors = np.bincount(bins), np.bincount(bins, erred[order])
    places = ndtri((np.arange(len(sizes)) + 0.5) / len(sizes))

    def objective(values: np.ndarray) -> tuple[float, np.ndarray]:
        floor, hard = values[0] / 100, expit(values[1] - values[2] * places)
        chance = (floor + (1 - floor) * hard).clip(1e-9, 1 - 1e-9)
        price, price_slope = price_of(floor)
        loss = price - errors @ np.log(chance) - (sizes - errors) @ np.log1p(-chance)
        pull = (sizes * chance - errors) / (chance * (1 - chance))
        by_level = pull * (1 - floor) * hard * (1 - hard)
        by_floor = (price_slope + pull @ (1 - hard)) / 100
        return loss, np.array([by_floor, by_level.sum(), -by_level @ places])

    bounds = [(0, 50), (None, None), (least_slope, None)]  # the floor in per cent
    return descend(objective, [50 * erred.mean(), -2, _SLOPE], bounds)[0] / 100


def descend(objective: Any, start: Any, bounds: Any = None, **options: Any) -> np.ndarray:
    """Minimise an objective that returns its value and its slope."""
    options = {"ftol": 1e-7} | options
    return minimize(objective, start, jac=True, method="L-BFGS-B", bounds=bounds, options=options).x
