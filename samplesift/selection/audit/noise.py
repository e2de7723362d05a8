"""From the judges' evidence to the share of wrong labels, and the chance that each label is wrong.

A sample's true class has the chance q = softmax(weights . support). Its label is that class or, by
mistake, another. The weights and the rates of mistakes are those that make the given labels
likeliest. A judge that errs on hard samples gets lower weights; only labels that contradict it
where it is otherwise right raise the rates.
"""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, logit, ndtri

from samplesift.selection.audit.evidence import Evidence

_MOST_RATE = 0.45
_RELUCTANCE = 30  # the prior on the rate: each 1 % of wrong labels must earn 0.3 in log likelihood
_WEIGHT_VARIANCE = 25  # the prior on the weights, of support with a variance of 1
_PRIOR_SAMPLES = 10  # times the classes: each class's rates start from so many at the common rate
_ROUNDS = 12
_BINS = 200
_SLOPE = 1.5  # a skilled judge's errors on hard samples fall at least this fast with its margin
_SKILLED = 0.7
_LIKELY = 1 / 3


@dataclass(frozen=True)
class Noise:
    """A fitted model of how the labels came about."""

    weights: np.ndarray
    """One for each kind of support."""
    classes: int
    rate: float
    """The estimated share of the labels that are wrong."""
    flagged: float
    """The share to flag: `rate`, or more if more labels have a one in three chance to be wrong."""

    def judge(self, evidence: Evidence) -> tuple[np.ndarray, np.ndarray]:
        """Each label's log odds of being wrong, and the likeliest class whatever the label."""
        scores = _scores(self.weights, evidence.support, self.classes).astype(float)
        likeliest = np.tensordot(self.weights, evidence.support, 1).argmax(axis=0)
        prior = logit(self.rate) - np.log(self.classes - 1)
        log_odds = np.logaddexp.reduce(scores[1:], axis=0) - scores[0] + prior
        return log_odds, evidence.candidates[likeliest, np.arange(len(likeliest))]


class _Fit(NamedTuple):
    weights: np.ndarray
    rate: float


def fit_noise(evidence: Evidence, classes: int) -> Noise:
    """Fit the model to the evidence on some samples, of `classes` classes in all."""
    support = evidence.support - evidence.support.mean(axis=1, keepdims=True)
    scale = support.std(axis=(1, 2)) + 1e-3
    labels = _Labels(evidence.candidates, support / scale[:, None, None], classes)
    fit = labels.fit_slips(least_rate=0.1 / labels.count)
    floor = _floor_of_errors(np.tensordot(fit.weights, labels.support, 1), labels.candidates)
    if floor > fit.rate:
        fit = labels.fit_slips(least_rate=floor)
    weights, wrong = labels.fit_confusions(fit)
    rate = float(np.clip(wrong.mean(), max(floor, 0.1 / labels.count), _MOST_RATE))
    return Noise(weights / scale, classes, rate, max(rate, float(np.mean(wrong > _LIKELY))))


def _scores(weights: np.ndarray, support: np.ndarray, classes: int) -> np.ndarray:
    """log q, up to a constant. The last candidate stands for all the classes beyond it too."""
    scores = np.tensordot(weights.astype(np.float32), support, 1)
    scores[-1] += np.log(classes - len(scores) + 1)
    return scores - scores.max(axis=0)


@dataclass(frozen=True)
class _Labels:
    """The likelihood of the given labels."""

    candidates: np.ndarray
    support: np.ndarray
    classes: int

    @property
    def count(self) -> int:
        return self.candidates.shape[1]

    def fit_slips(self, least_rate: float) -> _Fit:
        """Mistakes that fall evenly on all the other classes."""

        def objective(values: np.ndarray) -> tuple[float, np.ndarray]:
            rate = expit(values[-1])
            loss, slope, truth = self._explain(values[:-1], self._even(rate))
            reluctance = _RELUCTANCE * rate / self.count
            rate_slope = rate - truth[1:].sum(dtype=float) / self.count + reluctance * (1 - rate)
            return loss + reluctance, np.append(slope, rate_slope)

        judges = len(self.support) - 1  # the first kind of support is the classes' sizes
        start = [0, *[2 / judges] * judges, logit(max(0.05, least_rate))]
        bounds = [(None, None), *[(0, None)] * judges, (logit(least_rate), logit(_MOST_RATE))]
        found = _descend(objective, start, bounds)
        return _Fit(found[:-1], float(expit(found[-1])))

    def fit_confusions(self, start: _Fit) -> tuple[np.ndarray, np.ndarray]:
        """Give each pair of classes its own rate, as people take cats for dogs and not for ships.

        This is expectation-maximisation, in which no sample counts towards the rate of its own
        pair. Returns the weights, and each label's chance of being wrong.
        """
        size = self.candidates.max() + 1
        codes = self.candidates.astype(np.int64) * size + self.candidates[0]
        pairs, pair_of = np.unique(codes.ravel(), return_inverse=True)
        prior = _PRIOR_SAMPLES * self.classes
        weights, given_truth = start.weights, self._even(start.rate)
        for _ in range(_ROUNDS):
            for _ in range(3):
                truth = self._explain(weights, given_truth)[2]
                counts = np.bincount(pair_of, truth.ravel())
                sizes = np.bincount(pairs // size, counts).astype(np.float32)[self.candidates]
                others = counts.astype(np.float32)[pair_of].reshape(truth.shape) - truth
                common = self._even(truth[1:].sum() / self.count + 1e-9)
                given_truth = (others.clip(0) + prior * common) / (sizes - truth + prior)
            weights = _descend(
                lambda w, rates=given_truth: self._explain(w, rates)[:2], weights, maxiter=2
            )
        return weights, self._explain(weights, given_truth)[2][1:].sum(axis=0)

    def _even(self, rate: float) -> np.ndarray:
        """The chance of the given label if each candidate were the truth."""
        slips = np.full(len(self.candidates) - 1, rate / (self.classes - 1))
        return np.append(1 - rate, slips).astype(np.float32)[:, None]

    def _explain(
        self, weights: np.ndarray, given_truth: np.ndarray
    ) -> tuple[float, np.ndarray, np.ndarray]:
        """The mean loss, its slope in the weights, and each candidate's chance to be the truth."""
        chances = np.exp(_scores(weights, self.support, self.classes).clip(-40))
        chances /= chances.sum(axis=0)
        truth = chances * given_truth
        likelihoods = truth.sum(axis=0)
        truth /= likelihoods
        loss = weights @ weights / (2 * _WEIGHT_VARIANCE) - np.log(likelihoods).sum(dtype=float)
        slope = np.tensordot(self.support, chances - truth, 2) + weights / _WEIGHT_VARIANCE
        return loss / self.count, slope / self.count, truth


def _floor_of_errors(scores: np.ndarray, candidates: np.ndarray) -> float:
    """The share of the judges' errors that hard samples do not explain.

    A flexible judge learns the mistakes into its probabilities, and leaves no surprise to count.
    Its margins still show them, since hard samples lie near a boundary and wrong labels anywhere.
    """
    ordered = np.sort(scores, axis=0)
    margins, erred = ordered[-1] - ordered[-2], scores[0] < ordered[-1]
    predicted = candidates[scores.argmax(axis=0), np.arange(len(erred))]
    precisions = np.bincount(predicted, ~erred) / np.bincount(predicted).clip(1)
    classes = max(len(np.unique(candidates[0])), 2)
    skill = max(precisions.sum() - 1, 0) / (classes - 1)  # 0 for guessing, 1 without an error
    floor = _level_approached(margins, erred, least_slope=_SLOPE * skill)
    if skill > _SKILLED:  # there can be no more hard errors than samples near a boundary
        floor = max(floor, erred.mean() - np.mean(margins < np.median(margins) / 2))
    return min(float(floor), 0.99 * _MOST_RATE)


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
        loss = _RELUCTANCE * floor - errors @ np.log(chance) - (sizes - errors) @ np.log1p(-chance)
        pull = (sizes * chance - errors) / (chance * (1 - chance))
        by_level = pull * (1 - floor) * hard * (1 - hard)
        by_floor = (_RELUCTANCE + pull @ (1 - hard)) / 100
        return loss, np.array([by_floor, by_level.sum(), -by_level @ places])

    bounds = [(0, 100 * _MOST_RATE), (None, None), (least_slope, None)]  # the floor in per cent
    return _descend(objective, [50 * erred.mean(), -2, _SLOPE], bounds)[0] / 100


def _descend(objective: Any, start: Any, bounds: Any = None, **options: Any) -> np.ndarray:
    options = {"ftol": 1e-7} | options
    return minimize(objective, start, jac=True, method="L-BFGS-B", bounds=bounds, options=options).x
