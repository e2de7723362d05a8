"""One round of active learning: a model of the labels so far, and the methods that ask for more."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from samplesift.data.copies import first_of_each
from samplesift.data.dataset import UNLABELLED, Dataset
from samplesift.models.classifier import Classifier
from samplesift.models.learner import Learner
from samplesift.selection.confidence import confidence
from samplesift.selection.queries.doubt import cover_doubt

_FEW = 10  # labels in a class, below which a learner may fairly refuse to learn
_COMMITTEES = 3


@dataclass(frozen=True)
class Round:
    """A partly labelled pool, and what to label next in it.

    Attributes
    ----------
    pool : Dataset
        The samples with and without labels.
    learner : Learner
        Whose doubts the queries are to settle.
    seed : int
    stand_in : Learner or None
        Takes the place of a `learner` that fails while some class has very few labels.
    asked : ndarray or None
        Positions that were asked for earlier and got no answer.
    notices : list of str
        Says so once `stand_in` has been needed.

    Examples
    --------
    >>> from samplesift.models.templates import TemplateLearner
    >>> points = np.array([[0], [1], [4.5], [8], [9]], "f4")
    >>> pool = Dataset.of(points, np.array([0, -1, -1, -1, 1]))
    >>> Round(pool, TemplateLearner()).ask(1, "margin").tolist()
    [2]
    """

    pool: Dataset
    learner: Learner
    seed: int = 0
    stand_in: Learner | None = None
    asked: np.ndarray | None = None
    notices: list[str] = field(default_factory=list)

    def ask(self, count: int, method: str = "sift") -> np.ndarray:
        """The positions of `count` samples to label, best first; fewer if no more are left."""
        count = min(count, len(self.candidates))
        return self.candidates[METHODS[method](self, count)] if count else np.empty(0, np.int64)

    @cached_property
    def candidates(self) -> np.ndarray:
        """One of each set of copies, of which none has a label or has been asked for."""
        copies = self.pool.copies
        if copies is None:  # even rows that agree by chance are the same question
            copies = first_of_each([self.pool.features.fine])[self.pool.rows]
        is_settled = np.zeros(copies.max() + 1, bool)
        is_settled[copies[self.pool.labels != UNLABELLED]] = True
        if self.asked is not None:
            is_settled[copies[self.asked]] = True
        unsettled = np.flatnonzero(~is_settled[copies])
        return np.sort(unsettled[np.unique(copies[unsettled], return_index=True)[1]])

    @cached_property
    def classifier(self) -> Classifier | None:
        """The model of all labels so far. There is none until two classes have been seen."""
        return self.fit(self.pool.labelled())

    def fit(self, training: Dataset) -> Classifier | None:
        """A model of some of the labelled samples, or None if they are of one class."""
        sizes = training.class_sizes[training.class_sizes > 0]
        if len(sizes) < 2:
            return None
        try:
            classifier = Classifier.fit(self.learner, training, self.seed)
            classifier.rank(training.take(slice(1)))  # nearest neighbours fail only now
        except ValueError as error:
            if self.stand_in is None or sizes.min() >= _FEW:
                raise
            self.notices[:] = [
                f"{self.learner.title} failed while a class has under {_FEW} labels, so "
                f"{self.stand_in.title} stood in for it. It said: {error}"
            ]
            return Classifier.fit(self.stand_in, training, self.seed)
        return classifier

    def generator(self) -> np.random.Generator:
        """Random numbers that differ from round to round under one seed."""
        return np.random.default_rng([self.seed, len(self.candidates)])


def mistaken_for_a_class(pool: Dataset) -> str | None:
    """In a pool with no unlabelled sample, a label that is the customary mark of one."""
    names = {str(name).removesuffix(".0") for name in pool.classes.tolist()}
    if UNLABELLED in pool.labels or names == {"-1", "1"}:
        return None
    return min(names & {"-1", ""}, default=None)


def _sift(this: Round, count: int) -> np.ndarray:
    ranking = this.classifier.rank(this.pool.take(this.candidates)) if this.classifier else None
    return cover_doubt(this.pool, this.candidates, ranking, count, this.generator())


def _committee(this: Round, count: int) -> np.ndarray:
    """SBAL's step (Li and Zhang, 2012): members learn from disjoint parts of the labelled samples,
    and those on which they disagree are taken. Several pairs of members make that a ranking."""
    labelled, rng = this.pool.labelled(), this.generator()
    if np.count_nonzero(labelled.class_sizes) < 2:
        return _random(this, count)
    candidates, disputes = this.pool.take(this.candidates), np.zeros(len(this.candidates))
    is_alone = labelled.class_sizes[labelled.labels] == 1  # both members must know the class
    for _ in range(_COMMITTEES):
        half = labelled.folds(2, rng)
        first, second = (this.fit(labelled.take((half == n) | is_alone)) for n in range(2))
        if first and second:
            disputes += first.rank(candidates).predicted != second.rank(candidates).predicted
    return np.argsort(rng.random(len(disputes)) - disputes)[:count]


def _margin(this: Round, count: int) -> np.ndarray:
    """The lowest c3 (Lin, Ding and Wu, 1998). Ties fall at random, not in the order of the file."""
    if this.classifier is None:
        return _random(this, count)
    c3 = confidence(this.classifier.rank(this.pool.take(this.candidates)))
    return np.lexsort((this.generator().random(len(c3)), c3))[:count]


def _random(this: Round, count: int) -> np.ndarray:
    return this.generator().choice(len(this.candidates), count, replace=False)


METHODS: dict[str, Callable[[Round, int], np.ndarray]] = {
    "sift": _sift,
    "committee": _committee,
    "margin": _margin,
    "random": _random,
}
"""Each gives positions among a round's candidates, best first."""
