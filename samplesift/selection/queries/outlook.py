"""How good the model of the labels so far is, and whether more labels would still help.

Without a test set the labelled samples are cross-validated. Queries pick hard samples, so each
held-out sample is weighted by how much of the pool the model is about as sure of. This is ours.
"""

import math
from dataclasses import replace
from itertools import pairwise
from typing import Literal, NamedTuple

import numpy as np

from samplesift.data.dataset import Dataset
from samplesift.data.splits import shuffled_position
from samplesift.models.ranking import Ranking
from samplesift.progress import track
from samplesift.selection.queries.measures import Measure
from samplesift.selection.queries.replay import LearningCurve
from samplesift.selection.queries.rounds import Round

FEWEST_LABELS = 20

_SHARES = (0.25, 0.5, 1)
_FOLDS = 5
_ENOUGH = 2000  # held-out samples, after which no further fold is fitted
_SURVEYED = 4000  # samples of the pool
_RESAMPLES = 50
_WORTHWHILE = 0.01


class Outlook(NamedTuple):
    """The score with a quarter, a half and all of the labels."""

    measure: Measure
    curve: LearningCurve
    gain_error: float
    """The standard error of `gain`, by the bootstrap."""

    @property
    def gain(self) -> float:
        """What the second half of the labels added."""
        return float(self.curve.scores[-1] - self.curve.scores[-2])

    @property
    def trend(self) -> Literal["rising", "level", "unclear"]:
        """Whether doubling the labels was worth a point of the score. A large fall is noise."""
        if self.gain > max(_WORTHWHILE, self.gain_error):
            return "rising"
        return "level" if abs(self.gain) + self.gain_error < 2 * _WORTHWHILE else "unclear"


class _Judged(NamedTuple):
    """Labelled samples, with the answers of the model of each share of the labels."""

    labels: np.ndarray
    answers: list[np.ndarray]
    weights: np.ndarray


def outlook(this: Round, test: Dataset | None = None) -> Outlook | None:
    """Score the labels so far on `test`, or else estimate the score on the pool.

    Returns None while there are too few labels to say.
    """
    labelled = this.pool.labelled()
    if this.classifier is None or (test is None and len(labelled) < FEWEST_LABELS):
        return None
    if test is None:
        survey = this.pool.take(np.sort(this.generator().permutation(len(this.pool))[:_SURVEYED]))
        measure = _measure_without_test(this, survey)
        judged = _cross_validated(this, measure, survey)
        if judged is None:
            return None
    else:
        measure = Measure.suited_to(test)
        models = [*(this.fit(part) for part in _parts(labelled, this.seed)), this.classifier]
        answers = [measure.answers(model, test) for model in models]
        judged = _Judged(test.labels, answers, np.ones(len(test)))

    def scores(weights: np.ndarray, shares: slice = slice(None)) -> list[float]:
        return [measure.of(judged.labels, answers, weights) for answers in judged.answers[shares]]

    rng, size = this.generator(), len(judged.labels)
    gains = [
        np.diff(scores(judged.weights * rng.exponential(size=size), slice(-2, None)))
        for _ in range(_RESAMPLES)
    ]
    sizes = np.array([*map(len, _parts(labelled, this.seed)), len(labelled)])
    curve = LearningCurve(sizes, np.array(scores(judged.weights)))
    return Outlook(measure, curve, float(np.std(gains)))


def _parts(labelled: Dataset, seed: int) -> list[Dataset]:
    """The smaller shares of the labels, one within the other, and of each class alike."""
    place = shuffled_position(labelled.labels, seed) / labelled.class_sizes[labelled.labels]
    return [labelled.take(place < share) for share in _SHARES[:-1]]


def _measure_without_test(this: Round, survey: Dataset) -> Measure:
    """Queries even out the classes, so the model has to say whether one of two is rare."""
    assert this.classifier is not None
    if len(survey.classes) > 2:
        return Measure("accuracy")
    called = replace(survey, labels=this.classifier.rank(survey).predicted)
    return Measure.suited_to(called if called.is_imbalanced else this.pool.labelled())


def _cross_validated(this: Round, measure: Measure, survey: Dataset) -> _Judged | None:
    labelled = this.pool.labelled()
    fold = labelled.folds(_FOLDS, this.seed)
    labels, answers, places = [], [], []
    for number in track(range(_FOLDS), "Validating", _FOLDS):
        training, held = labelled.take(fold != number), labelled.take(fold == number)
        if not len(held) or (classifier := this.fit(training)) is None:
            continue
        models = [*(this.fit(part) for part in _parts(training, this.seed)), classifier]
        labels.append(held.labels)
        answers.append([measure.answers(model, held) for model in models])
        own, others = (_sureness(classifier.rank(data), measure) for data in (held, survey))
        places.append(np.searchsorted(np.sort(others), own) / len(others))
        if sum(map(len, labels)) >= _ENOUGH:
            break
    if not labels:
        return None
    by_share = [np.concatenate(folds) for folds in zip(*answers, strict=True)]
    return _Judged(np.concatenate(labels), by_share, pool_shares(np.concatenate(places)))


def _sureness(ranking: Ranking, measure: Measure) -> np.ndarray:
    if measure.name == "average precision":
        return measure.answers_in(ranking)
    return ranking.runner_up - ranking.nearest


def pool_shares(places: np.ndarray) -> np.ndarray:
    """How much of the pool each sample stands for, given the share of the pool that is below it.

    Neighbours in that order form a stratum, and share its part of the pool equally.

    Examples
    --------
    >>> pool_shares(np.array([0.0, 0.1, 0.3, 0.9])).round(2).tolist()
    [0.1, 0.1, 0.4, 0.4]
    """
    strata = np.array_split(np.sort(places), math.isqrt(len(places)))
    edges = np.unique([(low[-1] + high[0]) / 2 for low, high in pairwise(strata)])
    stratum = np.searchsorted(edges, places)
    return np.diff(edges, prepend=0, append=1)[stratum] / np.bincount(stratum)[stratum]
