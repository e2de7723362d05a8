"""The two published ways to select that `sift` is set against. Each maps sizes to subsets."""

import numpy as np
from apricot import FacilityLocationSelection
from scipy.sparse import block_diag
from sklearn.linear_model import LogisticRegression
from sklearn.metrics.pairwise import euclidean_distances

from samplesift.data.splits import hold_out, position_in_class
from samplesift.selection.subsets import apportion

CUTOFFS = (0, 0.1, 0.3, 0.5)
STRATA = 50


def apricot_similarities(x: np.ndarray) -> np.ndarray:
    """What apricot makes of Euclidean distances, but by BLAS."""
    squares = euclidean_distances(x, squared=True)
    return (squares.max() - squares).astype(np.float64)


def facility_location(x: np.ndarray, y: np.ndarray, sizes: list[int]) -> list[np.ndarray]:
    """apricot within each class. It compiles anew for each fit, so the classes share one fit."""
    members = [np.flatnonzero(y == code) for code in range(y.max() + 1)]
    similarities = block_diag([apricot_similarities(x[rows]) for rows in members], format="csr")
    selector = FacilityLocationSelection(int(0.9 * len(y)), "precomputed", optimizer="lazy")
    ranking = np.concatenate(members)[selector.fit(similarities).ranking]
    order = np.concatenate([ranking, np.setdiff1d(np.arange(len(y)), ranking)])
    place = position_in_class(y, order)
    return [np.flatnonzero(place < apportion(np.bincount(y), size)[y]) for size in sizes]


def coverage_centric(x: np.ndarray, y: np.ndarray, sizes: list[int]) -> list[np.ndarray]:
    """Our reconstruction of coverage-centric selection (Zheng and others, 2023).

    It drops the hardest samples, cuts the range of difficulty into equal strata, and draws evenly
    from those. Difficulty is the margin of a logistic regression. Held-out samples choose the share
    to drop, for each size.
    """
    scores = LogisticRegression(max_iter=300).fit(x, y).decision_function(x)
    is_own = y[:, None] == np.arange(scores.shape[1])
    margins = scores[is_own] - np.where(is_own, -np.inf, scores).max(axis=1)
    held = hold_out(y, 0.2, 0)

    def held_out_score(cutoff: float, size: int) -> float:
        rows = np.flatnonzero(~held)[_across_strata(margins[~held], cutoff, round(0.8 * size))]
        return LogisticRegression(max_iter=300).fit(x[rows], y[rows]).score(x[held], y[held])

    cutoffs = [max(CUTOFFS, key=lambda cutoff: held_out_score(cutoff, size)) for size in sizes]
    return [_across_strata(margins, *each) for each in zip(cutoffs, sizes, strict=True)]


def _across_strata(margins: np.ndarray, cutoff: float, size: int) -> np.ndarray:
    rows = np.argsort(margins)[min(round(cutoff * len(margins)), len(margins) - size) :]
    rows = np.random.default_rng(0).permutation(rows)
    strata = np.digitize(margins[rows], np.histogram_bin_edges(margins[rows], STRATA)[1:-1])
    return rows[np.argsort(position_in_class(strata), kind="stable")[:size]]
