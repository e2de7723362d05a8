"""From the judges' evidence to the share of wrong labels, and the chance that each label is wrong.

A sample's true class has the chance q = softmax(weights . support). Its label is that class or, by
mistake, another. The weights and the rates of mistakes are those that make the given labels
likeliest. A judge that errs on hard samples gets lower weights; only labels that contradict it
where it is otherwise right raise the rates.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import expit, logit

from samplesift.selection.audit.evidence import Evidence
from samplesift.selection.audit.floor import descend, price_of, study_errors

_MOST_RATE = 0.45
_WEIGHT_VARIANCE = 25  # the prior on the weights, of support with a variance of 1
_PRIOR_SAMPLES = 10  # times the classes: each class's rates start from so many at the common rate
_ROUNDS = 12
_LIKELY = 1 / 3
_MOST_SHARPENINGS = 8
_LEAST_GAIN = 10  # in log likelihood, of rates for each pair of classes over even ones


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
    scale[0] = 1  # magnified, a slight difference in size could excuse a whole class
    labels = _Labels(evidence.candidates, support / scale[:, None, None], classes)
    least = 0.1 / labels.count
    fit = labels.fit_slips(least)
    errors = study_errors(np.tensordot(fit.weights, labels.support, 1), labels.candidates)
    floor = float(np.clip(errors.floor, least, 0.99 * _MOST_RATE))
    if floor > fit.rate:
        fit = labels.fit_slips(floor)
    weights = fit.weights
    for _ in range(_MOST_SHARPENINGS):  # until the judges expect no more errors than they can make
        if 1 - labels.chances(weights).max(axis=0).mean() <= errors.most_hard + least:
            break
        weights = 1.25 * weights
    rates = labels.even(fit.rate)
    paired = labels.fit_confusions(_Fit(weights, fit.rate))
    # Near a boundary, rates for each pair would also make up for the judges' own faults.
    sureness = labels.chances(weights).max(axis=0)
    before, after = (labels.likelihoods(*model) for model in ((weights, rates), paired))
    if np.log(after / before)[sureness >= np.quantile(sureness, 0.7)].sum() > _LEAST_GAIN:
        weights, rates = paired
    truth = labels.explain(weights, rates)[2]
    wrong = truth[1:].sum(axis=0)
    rate = float(np.clip(wrong.mean(), floor, _MOST_RATE))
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
            loss, slope, truth = self.explain(values[:-1], self.even(rate))
            price, price_slope = np.array(price_of(rate)) / self.count
            wrong = truth[1:].sum(dtype=float) / self.count
            return loss + price, np.append(slope, rate - wrong + price_slope * rate * (1 - rate))

        judges = len(self.support) - 1  # the first kind of support is the classes' sizes
        start = [0, *[2 / judges] * judges, logit(max(0.05, least_rate))]
        bounds = [(None, None), *[(0, None)] * judges, (logit(least_rate), logit(_MOST_RATE))]
        found = descend(objective, start, bounds)
        return _Fit(found[:-1], float(expit(found[-1])))

    def fit_confusions(self, start: _Fit) -> tuple[np.ndarray, np.ndarray]:
        """Give each pair of classes its own rate, as people take cats for dogs and not for ships.

        This is expectation-maximisation, in which no sample counts towards the rate of its own
        pair. Returns the weights, and the chance of each label if each candidate were the truth.
        """
        size = self.candidates.max() + 1
        codes = self.candidates.astype(np.int64) * size + self.candidates[0]
        pairs, pair_of = np.unique(codes.ravel(), return_inverse=True)
        prior = _PRIOR_SAMPLES * self.classes
        weights, given_truth = start.weights, self.even(start.rate)
        for _ in range(_ROUNDS):
            for _ in range(3):
                truth = self.explain(weights, given_truth)[2]
                counts = np.bincount(pair_of, truth.ravel())
                sizes = np.bincount(pairs // size, counts).astype(np.float32)[self.candidates]
                others = counts.astype(np.float32)[pair_of].reshape(truth.shape) - truth
                common = self.even(truth[1:].sum() / self.count + 1e-9)
                given_truth = (others.clip(0) + prior * common) / (sizes - truth + prior)
            weights = descend(
                lambda w, rates=given_truth: self.explain(w, rates)[:2], weights, maxiter=2
            )
        return weights, given_truth

    def chances(self, weights: np.ndarray) -> np.ndarray:
        """q, for each candidate."""
        odds = np.exp(_scores(weights, self.support, self.classes).clip(-40))
        return odds / odds.sum(axis=0)

    def likelihoods(self, weights: np.ndarray, given_truth: np.ndarray) -> np.ndarray:
        """The chance of each sample's label."""
        return (self.chances(weights) * given_truth).sum(axis=0)

    def even(self, rate: float) -> np.ndarray:
        """The chance of the given label if each candidate were the truth."""
        slips = np.full(len(self.candidates) - 1, rate / (self.classes - 1))
        return np.append(1 - rate, slips).astype(np.float32)[:, None]

    def explain(
        self, weights: np.ndarray, given_truth: np.ndarray
    ) -> tuple[float, np.ndarray, np.ndarray]:
        """The mean loss, its slope in the weights, and each candidate's chance to be the truth."""
        chances = self.chances(weights)
        truth = chances * given_truth
        likelihoods = truth.sum(axis=0)
        truth /= likelihoods
        loss = weights @ weights / (2 * _WEIGHT_VARIANCE) - np.log(likelihoods).sum(dtype=float)
        slope = np.tensordot(self.support, chances - truth, 2) + weights / _WEIGHT_VARIANCE
        return loss / self.count, slope / self.count, truth
