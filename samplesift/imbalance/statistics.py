"""Whether a difference between methods is real: within one data set, and across several."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from scipy import stats

ALPHA = 0.05


class FoldMean(NamedTuple):
    """The mean of a figure over the folds, and how sure it is."""

    mean: float
    margin: float
    """Half the width of the 95 % confidence interval."""
    p: float
    """Two-sided, against a true mean of zero."""


def mean_of_folds(values: np.ndarray, folds: int | None) -> FoldMean:
    """A t-test on one value a test fold, which allows for the folds' dependence.

    With the number of random `folds`, it is the corrected resampled test of Nadeau and Bengio
    (2003): training sets overlap, so test size / training size is added to 1 / n. With None, the
    values are periods in order of time, and the variance gains twice their covariance at lag one,
    if that is positive, as in Diebold and Mariano (1995).
    """
    mean, student, count = float(np.mean(values)), stats.t(len(values) - 1), len(values)
    if folds is None:
        lagged = (values[1:] - mean) @ (values[:-1] - mean) / (count - 1)
        error = np.sqrt((np.var(values, ddof=1) + 2 * max(0, lagged)) / count)
    else:
        error = np.sqrt(np.var(values, ddof=1) * (1 / count + 1 / (folds - 1)))
    p = 2 * student.sf(abs(mean) / error) if error else float(mean == 0)
    return FoldMean(mean, float(student.isf(ALPHA / 2) * error), float(p))


def holm(p_values: Mapping[str, float]) -> dict[str, float]:
    """Holm's adjustment for making all these comparisons at once."""
    adjusted, floor = {}, 0.0
    for passed, name in enumerate(sorted(p_values, key=p_values.__getitem__)):
        floor = adjusted[name] = max(floor, min(1.0, (len(p_values) - passed) * p_values[name]))
    return adjusted


def against_best(
    values: Mapping[str, np.ndarray], folds: int | None
) -> tuple[str, dict[str, FoldMean]]:
    """The method of highest mean, and its paired lead over each other one, with Holm's p."""
    best = max(values, key=lambda name: values[name].mean())
    leads = {
        name: mean_of_folds(values[best] - values[name], folds) for name in values if name != best
    }
    adjusted = holm({name: lead.p for name, lead in leads.items()})
    return best, {name: lead._replace(p=adjusted[name]) for name, lead in leads.items()}


class MeanRanks(NamedTuple):
    """How the methods compare over several data sets."""

    ranks: dict[str, float]
    """Each method's mean rank over the data sets, best first; 1 is the top."""
    friedman_p: float
    """Against the hypothesis that all methods are alike."""
    p_values: dict[str, float]
    """Holm-adjusted, for each other method against the first."""
    critical_difference: float
    """Nemenyi's: any two mean ranks further apart than this differ significantly."""


def mean_ranks(means: Mapping[str, list[float]]) -> MeanRanks:
    """Compare two or more methods by one figure for each data set, as in Demšar (2006)."""
    table = stats.rankdata(-np.array(list(means.values())), axis=0)
    methods, datasets = table.shape
    ranks = dict(sorted(zip(means, table.mean(axis=1).tolist(), strict=True), key=lambda r: r[1]))
    # This form of Friedman's statistic allows for ties and, unlike SciPy's, for two methods.
    centred = table - (methods + 1) / 2
    friedman = (methods - 1) * (centred.sum(axis=1) ** 2).sum() / ((centred**2).sum() or 1.0)
    error = np.sqrt(methods * (methods + 1) / (6 * datasets))
    best, *others = ranks
    return MeanRanks(
        ranks,
        float(stats.chi2.sf(friedman, methods - 1)),
        holm(
            {name: float(2 * stats.norm.sf((ranks[name] - ranks[best]) / error)) for name in others}
        ),
        float(stats.studentized_range.isf(ALPHA, methods, np.inf) / np.sqrt(2) * error),
    )
