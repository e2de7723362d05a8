"""Error against reject rate (Lin, Ding and Wu 1998), and a threshold that comes with a bound."""

from functools import cache
from typing import NamedTuple

import numpy as np

from samplesift.data.dataset import Dataset
from samplesift.data.splits import position_in_class
from samplesift.models.scores import design_effect, upper_limit

_STEPS = 200  # thresholds, evenly spaced among the samples
_OTHER_STARTS = (0.1, 0.45, 1.0)
_SHARE_OF_RISK = 0.1  # for each of those
_FEW_GROUPS = 80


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
    confidence: np.ndarray, wrong: np.ndarray, samples: Dataset, target: float, risk: float
) -> Threshold:
    """The lowest threshold whose error is shown to stay under `target`.

    Thresholds are tested from strict to lax until one fails, which spends the risk only once
    (fixed-sequence testing). A test needs samples to pass, so most of the risk goes to a sequence
    that starts where there are enough, and the rest to sequences that start elsewhere.

    Parameters
    ----------
    confidence, wrong : ndarray
        Of samples that were new to the model. One that is rejected anyway has confidence -inf.
    samples : Dataset
        Those samples, for their groups and copies.
    target, risk : float
        The error among accepted samples, and the allowed chance that it is exceeded.

    Returns
    -------
    Threshold
        If none meets the target, the one with the least bound.
    """
    order = np.argsort(-confidence, kind="stable")
    confidence, wrong, samples = confidence[order], wrong[order], samples.take(order)
    groups, least_effect = samples.groups, _least_design_effect(wrong, samples.groups, target)
    copy_effects = _copy_effects(samples)

    @cache
    def accepting(step: int) -> tuple[float, int, float, float]:
        """The level, how many samples reach it, their error, and what they are worth."""
        level = max(float(confidence[step * len(wrong) // _STEPS]), 0.0) if step < _STEPS else 0.0
        if not (count := int(np.count_nonzero(confidence >= level))):
            return level, 0, 1.0, 0.0
        seen = design_effect(wrong[:count], None if groups is None else groups[:count])
        effect = max(seen, least_effect + copy_effects[count - 1] - 1)
        return level, count, float(wrong[:count].mean()), float(count / effect)

    main_start = float(np.clip(10 * least_effect / (target * len(wrong)), 0.25, 0.7))
    starts = [(start, _SHARE_OF_RISK) for start in _OTHER_STARTS]
    starts.append((main_start, 1 - _SHARE_OF_RISK * len(_OTHER_STARTS)))
    tried = []
    for start, share_of_risk in starts:
        for step in range(round(start * _STEPS), _STEPS + 1):
            level, count, error, worth = accepting(step)
            bound = upper_limit(error, worth, share_of_risk * risk)
            tried.append(Threshold(level, float(1 - count / len(wrong)), error, bound))
            if bound > target:
                break
    if passed := [threshold for threshold in tried if threshold.bound <= target]:
        return min(passed, key=lambda threshold: (threshold.confidence, threshold.bound))
    return min(tried, key=lambda threshold: threshold.bound)


def _copy_effects(samples: Dataset) -> np.ndarray:
    """Among the first 1, 2, ... samples, how many are worth one independent sample.

    Copies are right or wrong together, so this is the mean size of a sample's set of copies (Kish).
    """
    if samples.copies is None:
        return np.ones(len(samples))
    earlier_copies = position_in_class(samples.copies)
    return np.cumsum(2 * earlier_copies + 1) / np.arange(1, len(samples) + 1)


def _least_design_effect(wrong: np.ndarray, groups: np.ndarray | None, target: float) -> float:
    """How clustered the errors are taken to be, however even the accepted ones look.

    A few writers may all happen to be tidy. So writers' error rates are taken to vary by at least
    their mean, and by more the fewer writers there are to show otherwise.
    """
    if groups is None:
        return 1.0
    sizes = np.unique(groups, return_counts=True)[1]
    companions = np.square(sizes).sum() / sizes.sum() - 1
    squared_variation = 1 + _FEW_GROUPS / len(sizes)
    assumed = 1 + companions * min(squared_variation * target, 1)
    return max(float(assumed), design_effect(wrong, groups))
