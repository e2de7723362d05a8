"""From the scores of one or more members to probabilities, fitted on held-out rows."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from samplesift.data.stored_arrays import Arrays, array

_NO_FLOOR = 1e-12
_FLOORS = (1e-5, 0.02, 0.3)
_MOST_CELLS = 12_000


@dataclass(frozen=True)
class Pooling(Arrays):
    """A class's log-odds is its offset plus the members' sum of `slope` x log(score + `floor`).

    With one member and two classes this is Platt's scaling: of the score's log-odds under a low
    floor, and nearly of the score itself under a high one. It never changes the order of rows.
    """

    floors: np.ndarray = array("f8", "members")
    slopes: np.ndarray = array("f8", "members")
    offsets: np.ndarray = array("f8", "classes")
    shares: np.ndarray = array("f8", "members")
    """How much each calibrated member counts, for the user to see. They add up to 1."""

    @classmethod
    def plain(cls, members: int, offsets: np.ndarray) -> Self:
        """Takes the scores for probabilities."""
        floor, equal = _NO_FLOOR if members == 1 else _FLOORS[1], np.full(members, 1 / members)
        return cls(np.full(members, floor), equal, offsets, equal)

    def log_odds(self, scores: Sequence[np.ndarray]) -> np.ndarray:
        """From each member's (rows, classes) scores."""
        members = zip(scores, self.floors, self.slopes, strict=True)
        return sum((slope * np.log(own + floor) for own, floor, slope in members), self.offsets)

    def is_sound(self, sizes: dict[str, int]) -> bool:
        return sizes["members"] > 0 and bool((self.floors > 0).all())


def fit_pooling(
    scores: Sequence[np.ndarray],
    labels: np.ndarray,
    weights: np.ndarray,
    trust: np.ndarray | None = None,
    pull: float = 1.0,
) -> Pooling:
    """Calibrate each member, and weigh the members against each other.

    Parameters
    ----------
    scores : sequence of ndarray
        Each member's (rows, classes) scores of held-out rows.
    labels, weights : ndarray
        Those rows' classes and weights.
    trust : ndarray, optional
        Each member's share before the evidence is seen.
    pull : float
        How firmly the shares are held to `trust`.
    """
    rows, weights = _thinned(scores, labels, weights)
    labels, scores = labels[rows], [np.ascontiguousarray(own[rows].T) for own in scores]
    floors, slopes, offsets = zip(*(_calibrate(s, labels, weights) for s in scores), strict=True)
    if len(scores) == 1:
        return Pooling(np.array(floors), np.array(slopes), offsets[0], np.ones(1))
    terms = [
        slope * np.log(own + floor) + offset[:, None]
        for own, floor, slope, offset in zip(scores, floors, slopes, offsets, strict=True)
    ]
    assert trust is not None
    _, shares, shifts = _regress(np.array(terms), labels, weights, trust, pull)
    shares += 1e-6 * trust  # even useless members keep an order of the rows
    return Pooling(
        np.array(floors),
        shares * slopes,
        shares @ np.array(offsets) + shifts,
        shares / shares.sum(),
    )


def _thinned(
    scores: Sequence[np.ndarray], labels: np.ndarray, weights: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """A sample of the rows with its weights. The worse a row was scored, the likelier it stays."""
    everyone = np.arange(len(labels))
    own = np.mean([s[everyone, labels] / (s.sum(axis=1) + 1e-12) for s in scores], axis=0)
    needs = 1.05 - own
    chances = np.minimum(1, needs * max(1000, _MOST_CELLS / scores[0].shape[1]) / needs.sum())
    order = np.lexsort((own, labels))  # evenly spaced draws, through each class in order of score
    rows = order[np.diff(np.floor(chances[order].cumsum() + 0.5), prepend=0) > 0]
    return rows, weights[rows] / chances[rows]


def _calibrate(
    scores: np.ndarray, labels: np.ndarray, weights: np.ndarray
) -> tuple[float, float, np.ndarray]:
    """The likeliest floor, slope and offsets for (classes, rows) scores."""
    fits = {
        floor: _regress(np.log(scores + floor)[None], labels, weights, np.ones(1), 0.1)
        for floor in _FLOORS
    }
    floor = min(fits, key=lambda floor: fits[floor][0])
    _, slopes, offsets = fits[floor]
    return floor, max(slopes[0], 1e-3), offsets  # a useless member still keeps its order of rows


def _regress(
    terms: np.ndarray, labels: np.ndarray, weights: np.ndarray, expected: np.ndarray, pull: float
) -> tuple[float, np.ndarray, np.ndarray]:
    """The loss, slopes and offsets of a softmax over (members, classes, rows) terms.

    Newton's method, with the slopes pulled towards `expected` and kept from turning negative.
    """
    members, classes, _ = terms.shape
    hits = labels == np.arange(classes)[:, None]
    prior = np.append(expected, np.zeros(classes))
    pulls = np.append(np.full(members, pull), np.full(classes, 0.01 if classes == 2 else 0.3))

    def evaluate(found: np.ndarray) -> tuple[float, np.ndarray]:
        log_odds = np.einsum("m,mcr->cr", found[:members], terms) + found[members:, None]
        log_odds -= log_odds.max(axis=0)
        odds = np.exp(log_odds)
        sums = odds.sum(axis=0)
        misfit = weights @ (np.log(sums) - log_odds[labels, np.arange(len(labels))])
        return misfit + pulls @ (found - prior) ** 2 / 2, odds / sums

    found = prior
    loss, chances = evaluate(found)
    for _ in range(40):
        weighted, errors = chances * weights, (chances - hits) * weights
        centred = terms - np.einsum("mcr,cr->mr", terms, chances)[:, None]
        flat, mixed = centred.reshape(members, -1), np.einsum("mcr,cr->mc", centred, weighted)
        gradient = np.append(flat @ errors.ravel(), errors.sum(axis=1)) + pulls * (found - prior)
        curvature = np.diag(pulls)
        curvature[:members, :members] += (flat * weighted.ravel()) @ flat.T
        curvature[:members, members:], curvature[members:, :members] = mixed, mixed.T
        curvature[members:, members:] += np.diag(weighted.sum(axis=1)) - weighted @ chances.T
        free = (np.arange(len(found)) >= members) | (found > 0) | (gradient < 0)
        step = np.zeros(len(found))
        step[free] = np.linalg.solve(curvature[np.ix_(free, free)], gradient[free])
        for _ in range(20):
            tried = found - step
            tried[:members] = tried[:members].clip(0)
            new_loss, chances = evaluate(tried)
            if new_loss <= loss:
                break
            step /= 3
        gained, found, loss = loss - new_loss, tried, new_loss
        if gained < 0.02:
            break
    return loss, found[:members], found[members:]
