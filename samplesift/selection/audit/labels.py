"""Which labels are wrong."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from samplesift.data.dataset import Dataset
from samplesift.data.near_copies import joined
from samplesift.data.splits import position_in_class
from samplesift.kernels import threads
from samplesift.selection.audit.evidence import Hearing, Panel, hear
from samplesift.selection.audit.neighbourhood import Neighbourhood
from samplesift.selection.audit.noise import Noise, fit_noise
from samplesift.selection.audit.pairs import AlikeClasses, Confusions

_MOST_FITTED = 50_000
_BLOCK = 8192
_LEAST_SCORE = 0.1
_SURE = 10  # log odds; higher ones are compressed, so that their chances still differ from 1


class LabelFindings(NamedTuple):
    """What the judges make of each sample's label."""

    scores: np.ndarray
    """The chance that it is wrong; 0 where it could not be judged."""
    wrong: np.ndarray
    """Marks about `estimate` samples, those with the highest scores."""
    suggested: np.ndarray
    """The likeliest class, whatever the label."""
    judged: np.ndarray
    estimate: float
    """How many labels are wrong."""
    alike: tuple[AlikeClasses, ...] = ()

    def to_drop(self, labels: np.ndarray) -> np.ndarray:
        """Mark the wrong labels, worst first, as far as each class keeps half of its samples."""
        worse = position_in_class(labels, np.argsort(-self.scores, kind="stable"))
        return self.wrong & (worse < np.bincount(labels)[labels] // 2)


def judge_labels(
    panel: Panel, hearing: Hearing, around: Neighbourhood | None, seed: int
) -> LabelFindings:
    """Weigh the evidence. Between two classes that look like one, no label counts as wrong."""
    data = hearing.data
    findings, noise = _weigh(hearing, seed)
    alike = Confusions(hearing, noise, findings.suggested).alike() if noise else ()
    if alike:
        merged = joined(np.arange(len(data.classes)), np.array([pair[:2] for pair in alike]))
        if len(np.unique(merged[data.labels])) > 1:
            findings = _weigh_merged(panel, data, around, merged, seed)
    return findings._replace(alike=alike)


def _weigh(hearing: Hearing, seed: int) -> tuple[LabelFindings, Noise | None]:
    data, judged = hearing.data, np.flatnonzero(hearing.judged)
    scores, suggested = np.zeros(len(data)), data.labels.copy()
    if not len(judged):
        return LabelFindings(scores, scores > 0, suggested, hearing.judged, 0.0), None
    some = np.sort(np.random.default_rng(seed).permutation(judged)[:_MOST_FITTED])
    noise = fit_noise(hearing.evidence(some), int(np.count_nonzero(data.class_sizes)))

    def weigh(span: slice) -> None:
        log_odds, suggested[judged[span]] = noise.judge(hearing.evidence(judged[span]))
        excess = (np.abs(log_odds) - _SURE).clip(0)
        log_odds = log_odds - np.sign(log_odds) * (excess - np.log1p(excess))
        scores[judged[span]] = 1 / (1 + np.exp(-log_odds))

    threads.each(weigh, threads.blocks(len(judged), _BLOCK))
    count = round(noise.flagged * len(judged))
    least = np.partition(scores, -count)[-count] if count else np.inf
    wrong = (scores >= max(least, _LEAST_SCORE)) & (suggested != data.labels)
    estimate = noise.rate * len(judged)
    for misfiled in Confusions(hearing, noise, suggested).misfiled():
        if wrong[misfiled].sum() < len(misfiled) / 2:  # the judges have learnt these mistakes
            estimate += np.count_nonzero(~wrong[misfiled])
            wrong[misfiled], scores[misfiled] = True, (1 + scores[misfiled]) / 2
    return LabelFindings(scores, wrong, suggested, hearing.judged, estimate), noise


def _weigh_merged(
    panel: Panel, data: Dataset, around: Neighbourhood | None, merged: np.ndarray, seed: int
) -> LabelFindings:
    """Hear the judges again, with each class's samples in the class that `merged` gives."""
    labels = merged[data.labels].astype(np.int32)
    if panel.probabilities is not None:
        pooled = np.zeros_like(panel.probabilities)
        np.add.at(pooled.T, merged, panel.probabilities.T)
        panel = replace(panel, probabilities=pooled)
    findings = _weigh(hear(panel, replace(data, labels=labels), around, seed), seed)[0]
    agreed = findings.suggested == labels
    return findings._replace(suggested=np.where(agreed, data.labels, findings.suggested))
