"""A trained recogniser of any kind."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from samplesift.data.samples import Features
from samplesift.errors import InputError
from samplesift.models.mqdf import MQDF
from samplesift.models.mqdf_training import fit_mqdf
from samplesift.models.neighbours import Neighbours, fit_neighbours
from samplesift.models.ranker import rank_rows
from samplesift.models.ranking import Ranking, Recognise, Train
from samplesift.models.refined import fit_refined
from samplesift.models.templates import Templates, fit_templates
from samplesift.models.training import Recipe, TrainingSet

Matcher = Templates | MQDF | Neighbours

KINDS: dict[str, tuple[Callable[[TrainingSet, Recipe], Matcher], type[Matcher]]] = {
    "templates": (fit_templates, Templates),
    "refined": (fit_refined, Templates),
    "mqdf": (fit_mqdf, MQDF),
    "nearest-neighbor": (fit_neighbours, Neighbours),
}


@dataclass(frozen=True)
class Recogniser:
    kind: str
    matcher: Matcher
    classes: np.ndarray
    """The label code of each of the matcher's classes: a subset of samples may lack some."""

    @classmethod
    def fit(cls, training: TrainingSet, recipe: Recipe) -> "Recogniser":
        present = np.bincount(training.labels) > 0
        if present.sum() < 2:
            raise InputError(
                "Only one class is left to train on, but a recogniser needs two. Add samples."
            )
        dense = replace(training, labels=(np.cumsum(present, dtype=np.int32) - 1)[training.labels])
        matcher = KINDS[recipe.kind][0](dense, recipe)
        return cls(recipe.kind, matcher, np.flatnonzero(present).astype(np.int32))

    def rank(
        self,
        features: Features,
        rows: np.ndarray | None = None,
        top: int = 2,
        in_training: bool = False,
    ) -> Ranking:
        """The `top` nearest classes of the given rows, or of all.

        With `in_training`, the features are the training file's: no sample is its own neighbour.
        """
        ranking = rank_rows(self.matcher.rank, features, rows, top, in_training)
        return Ranking(self.classes[ranking.classes], ranking.distances)


def trainer(training: TrainingSet, recipe: Recipe) -> Train:
    """The recogniser in the form that audits ask for."""

    def train(rows: np.ndarray) -> Recognise:
        subset = replace(training.take(rows), distorted=None)
        return partial(Recogniser.fit(subset, recipe).rank, training.features)

    return train
