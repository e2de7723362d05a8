"""Error against reject rate (Lin, Ding and Wu 1998), and a threshold that comes with a bound."""

from typing import NamedTuple

import numpy as np

from samplesift.data.dataset import Dataset
from samplesift.models.scores import design_effect, upper_limit

_STEP = 0.005  # of the samples, between one threshold and the next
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
    if samples.copies is not None:  # a copy is no further evidence
        distinct = np.unique(samples.copies, return_index=True)[1]
        confidence, wrong, samples = confidence[distinct], wrong[distinct], samples.take(distinct)
    groups = samples.groups
    least_effect = _least_design_effect(wrong, groups, target)
    levels = np.sort(confidence)[::-1].clip(min=0)

    def test(share: float, own_risk: float) -> Threshold:
        level = float(levels[int(share * len(levels))]) if share < 1 else 0.0
        if not (accepted := confidence >= level).any():
            return Threshold(level, 1.0, 0.0, 1.0)
        seen = design_effect(wrong[accepted], None if groups is None else groups[accepted])
        error, size = float(wrong[accepted].mean()), accepted.sum() / max(seen, least_effect)
        return Threshold(
            level, float(1 - accepted.mean()), error, upper_limit(error, size, own_risk)
        )

    main_start = float(np.clip(10 * least_effect / (target * len(wrong)), 0.25, 0.7))
    starts = [(start, _SHARE_OF_RISK) for start in _OTHER_STARTS]
    starts.append((main_start, 1 - _SHARE_OF_RISK * len(_OTHER_STARTS)))
    tried = []
    for start, share_of_risk in starts:
        for share in [*np.arange(start, 1, _STEP), 1]:
            tried.append(test(share, share_of_risk * risk))
            if tried[-1].bound > target:
                break
    if passed := [threshold for threshold in tried if threshold.bound <= target]:
        return min(passed, key=lambda threshold: (threshold.confidence, threshold.bound))
    return min(tried, key=lambda threshold: threshold.bound)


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
