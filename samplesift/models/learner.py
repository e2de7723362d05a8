"""The contract of every kind of model: a learner fits a data set, and its model ranks classes."""

from typing import Any, ClassVar, Protocol, Self, runtime_checkable

import numpy as np

from samplesift.data.dataset import Dataset
from samplesift.data.samples import Features
from samplesift.data.stored_arrays import Arrays
from samplesift.models.ranking import Ranking
from samplesift.settings import Section


class Model(Protocol):
    """What a learner has learnt. One that can be stored is a record of `Arrays`."""

    def rank(self, features: Features, top: int, own: np.ndarray | None = None) -> Ranking:
        """The `top` nearest classes of a block of samples.

        `own` gives each sample's row among the training features, for a model that would
        otherwise find a training sample to be its own neighbour.
        """


@runtime_checkable
class GivesProbabilities(Protocol):
    """A model that also says how likely each class is."""

    def probabilities(self, features: Features) -> np.ndarray:
        """(samples, classes), for a block of samples."""


class Learner(Section):
    """A kind of model with its settings, which are the fields. `recipes.kinds` lists the kinds."""

    kind: str
    """The kind of model."""

    stored_as: ClassVar[type[Arrays] | None] = None
    """The class of its models, if they can be stored."""
    needs_one_scale: ClassVar[bool] = True
    """Whether a table's columns are standardised for it. Trees take them as they are."""
    splits_its_samples: ClassVar[bool] = True
    """Whether `fit` holds samples out, and so has to know their copies."""
    takes_weights: ClassVar[bool] = False
    takes_distortions: ClassVar[bool] = False
    takes_canvases: ClassVar[bool] = False
    """Whether it needs `Features.canvases`, and so images."""
    takes_given_samples: ClassVar[bool] = False
    """Whether it learns from `Dataset.given`, where there is one, in place of the features."""

    @property
    def title(self) -> str:
        """What results call it."""
        return self.kind

    def fit(self, training: Dataset, seed: int) -> Model:
        """Learn from labelled vectors. There are two classes or more, and each has a sample.

        Callers use `Classifier.fit`, which sees to that.
        """
        raise NotImplementedError

    def as_fitted(self, model: Any) -> Self:
        """This learner with whatever it tuned for `model` fixed, so that further models match."""
        return self

    def for_steering(self) -> Self:
        """A stand-in for the many fits that only steer a search. It may be rougher than `abridged`:
        its distances need not be on this learner's scale."""
        return self.abridged()

    def abridged(self) -> Self:
        """A learner that is quicker and a little less accurate, where this one takes minutes.

        Its models may teach how far to trust this one's. They never set an error bound, and their
        accuracy is never reported.
        """
        return self
