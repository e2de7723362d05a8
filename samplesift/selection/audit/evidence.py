"""What the judges say for each class that a sample may belong to, without having seen it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from samplesift.data.dataset import Dataset
from samplesift.kernels import threads
from samplesift.models.classifier import Classifier
from samplesift.models.learner import Learner
from samplesift.models.ranking import Ranking, empty_ranking, rank_by_probability
from samplesift.progress import track
from samplesift.selection.audit.neighbourhood import Neighbourhood
from samplesift.selection.audit.ridge import rank_by_ridge

_CANDIDATES = 12
# More classes than that are ranked where memory allows. Any other counts as far as the last.
_MOST_LISTED, _MOST_LISTED_IN_ALL = 100, 2_000_000
_SMALL_CLASS = 20
_BLOCK = 8192


@dataclass(frozen=True)
class Panel:
    """The judges of an audit. The labels themselves show how much each one's word is worth.

    Attributes
    ----------
    learners : sequence of Learner
        Each is cross-validated.
    recogniser : Learner or None
        One whose distance to the nearest class marks outliers. It judges labels only if it is among
        `learners` too.
    ridge : bool
        Whether kernel ridge regression sits too, which is quick up to a few hundred classes.
    neighbours : bool
        Whether a sample's nearest neighbours vote.
    probabilities : ndarray or None
        (samples, classes), from the user's own cross-validation.
    folds : int
    """

    learners: Sequence[Learner] = ()
    recogniser: Learner | None = None
    ridge: bool = False
    neighbours: bool = False
    probabilities: np.ndarray | None = None
    folds: int = 5

    @property
    def titles(self) -> list[str]:
        """What results call the judges."""
        others = {
            "kernel ridge": self.ridge,
            "neighbours": self.neighbours,
            "the given probabilities": self.probabilities is not None,
        }
        return [one.title for one in self.learners] + [name for name in others if others[name]]


class Evidence(NamedTuple):
    """For some samples, their candidate classes and the judges' support for each."""

    candidates: np.ndarray
    """(candidates, samples). The first is the sample's label."""
    support: np.ndarray
    """(kinds of support, candidates, samples). More speaks for the class."""


@dataclass(frozen=True)
class Hearing:
    """The judges' rankings of all samples, from which `evidence` is drawn a block at a time."""

    data: Dataset
    rankings: list[Ranking]
    """The learners' come first."""
    voters: np.ndarray | None
    """Each sample's neighbours."""
    judged: np.ndarray
    """False where the other folds lacked the sample's class, or it was too small to be learnt."""

    def evidence(self, positions: np.ndarray) -> Evidence:
        labels, listed = (
            self.data.labels[positions],
            self.rankings[0].classes[positions, :_CANDIDATES],
        )
        rivals = np.argsort(listed == labels[:, None], axis=1, kind="stable")[:, :-1]
        candidates = np.vstack([labels, np.take_along_axis(listed, rivals, axis=1).T])
        support = [np.log(np.maximum(self.data.class_sizes, 1))[candidates]]
        for ranking in self.rankings:
            classes, distances = ranking.classes[positions].T, ranking.distances[positions].T
            found = np.where(classes[:, None] == candidates, distances[:, None], distances[-1])
            support.append(distances[0] - found.min(axis=0))
        if self.voters is not None:
            voters, units = self.voters[positions].T, self.data.units
            silent = voters < 0
            if units is not None:
                silent |= units[voters] == units[positions]
            votes = np.where(silent, -1, self.data.labels[voters])[:, None] == candidates
            weights = 1 / np.arange(2, len(voters) + 2, dtype=np.float32)
            support.append(np.einsum("v,vcs->cs", weights, votes))
        return Evidence(candidates, np.array(support, np.float32))


def hear(panel: Panel, data: Dataset, around: Neighbourhood | None, seed: int) -> Hearing:
    """Have every judge rank every sample. Folds keep groups and copies whole.

    `around` is needed for the ridge and the neighbours. All samples must be labelled.
    """
    top = int(np.clip(_MOST_LISTED_IN_ALL // len(data), _CANDIDATES, _MOST_LISTED))
    top = min(top, int(np.count_nonzero(data.class_sizes)))
    rankings, judged = [], np.ones(len(data), bool)
    if panel.learners:
        fold_of = data.folds(panel.folds, seed)
        judged &= _seen_elsewhere(data, fold_of)
        rankings += [cross_validate(one, data, fold_of, top, seed) for one in panel.learners]
    if (given := panel.probabilities) is not None:
        spans = threads.blocks(len(data), _BLOCK)
        parts = (rank_by_probability(given[span].clip(1e-9), top) for span in spans)
        rankings.append(Ranking(*map(np.concatenate, zip(*parts, strict=True))))
    if panel.ridge:
        assert around is not None
        vectors = replace(around.vectors, labels=data.labels)
        fold_of = data.folds(2 * panel.folds, seed)  # its folds cost next to nothing
        judged &= _seen_elsewhere(data, fold_of)
        rankings.append(rank_by_ridge(vectors, fold_of, top, seed))
    for ranking in rankings:
        judged &= (ranking.predicted >= 0) & np.isfinite(ranking.distances[:, -1])
    recognised = np.any([ranking.predicted == data.labels for ranking in rankings], axis=0)
    is_learnt = np.bincount(data.labels, recognised, len(data.classes)) > 0
    judged &= (is_learnt | (data.class_sizes >= _SMALL_CLASS))[data.labels]
    voters = around.nearest.positions if around and panel.neighbours else None
    return Hearing(data, rankings, voters, judged)


def _seen_elsewhere(data: Dataset, fold_of: np.ndarray) -> np.ndarray:
    cells = fold_of * len(data.classes) + data.labels
    return np.bincount(cells)[cells] < data.class_sizes[data.labels]


def cross_validate(
    learner: Learner, data: Dataset, fold_of: np.ndarray, top: int, seed: int
) -> Ranking:
    """Rank each sample by a model of the other folds, or by -1 where they hold a single class."""
    ranking, folds = empty_ranking(len(data), top), np.unique(fold_of)
    for fold in track(folds, "Judging folds", len(folds)):
        held, training = fold_of == fold, data.take(fold_of != fold)
        if np.count_nonzero(training.class_sizes) > 1:
            found = Classifier.fit(learner, training, seed).rank(data.take(held), top)
            # Where the other folds lack some classes, the last that was ranked fills up.
            places = np.arange(top).clip(max=found.classes.shape[1] - 1)
            ranking.classes[held] = found.classes[:, places]
            ranking.distances[held] = found.distances[:, places]
    return ranking
