"""The exact nearest-neighbour classifier of Lin, Ding and Wu (1998), by Euclidean distance."""

from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

import numpy as np

from samplesift.data.dataset import Dataset
from samplesift.data.samples import Features
from samplesift.data.stored_arrays import Arrays, array
from samplesift.kernels import threads
from samplesift.kernels.padding import aligned_zeros, padded
from samplesift.kernels.products import PANEL, product, to_panels
from samplesift.models.candidates import offer_neighbours
from samplesift.models.learner import Learner
from samplesift.models.ranking import Ranking, empty_ranking

_STRIPE = 1024  # prototypes met at once
_BATCH = 240  # samples that stay in the second-level cache meanwhile

_Stripe = tuple[slice, np.ndarray, np.ndarray]
"""Some prototypes: where they stand, -2 times their panels, and their squared lengths."""


@dataclass(frozen=True)
class Neighbours(Arrays):
    """The training samples themselves."""

    prototypes: np.ndarray = array("u1 f4", "prototypes", "features")
    labels: np.ndarray = array("i4", "prototypes")
    rows: np.ndarray = array("i8", "prototypes")
    """Each prototype's row in the training set, rising."""

    def is_sound(self, sizes: dict[str, int]) -> bool:
        return np.array_equal(np.unique(self.labels), np.arange(sizes["classes"]))

    def rank(self, features: Features, top: int, own: np.ndarray | None = None) -> Ranking:
        """`own` gives the samples' rows in the training set, so that none is its own neighbour."""
        are_bytes = features.fine.dtype == self.prototypes.dtype == np.uint8
        dtype = np.int16 if are_bytes else np.float32
        samples = np.subtract(features.fine, self._centre.astype(dtype), dtype=dtype)
        itself = np.full(len(samples), -1)
        if own is not None:
            places = np.searchsorted(self.rows, own).clip(max=len(self.rows) - 1)
            itself = np.where(self.rows[places] == own, places, -1)
        ranking = empty_ranking(len(samples), min(top, self.labels.max() + 1))
        products = aligned_zeros((_BATCH, _STRIPE), np.float32)
        for span, panels, lengths in self._byte_stripes if are_bytes else self._float_stripes:
            for batch in threads.blocks(len(samples), _BATCH):
                offer_neighbours(
                    product(samples[batch], panels, products[: batch.stop - batch.start]),
                    lengths,
                    self.labels[span],
                    itself[batch] - span.start,
                    Ranking(ranking.classes[batch], ranking.distances[batch]),
                )
        squares = ranking.distances + np.square(samples, dtype=np.float32).sum(
            axis=1, keepdims=True
        )
        # A sample that was alone in its class leaves a place empty; the one before stands in.
        empty = ranking.classes < 0
        classes = np.where(empty, np.roll(ranking.classes, 1, axis=1), ranking.classes)
        squares = np.where(empty, np.roll(squares, 1, axis=1), squares)
        return Ranking(classes, np.sqrt(np.maximum(squares, 0)))

    @cached_property
    def _centre(self) -> np.ndarray:
        """Small numbers keep |x|^2 - 2 x.p + |p|^2 accurate, and whole ones keep it exact."""
        mean = self.prototypes.mean(axis=0, dtype=np.float64)
        return (mean.round() if self.prototypes.dtype == np.uint8 else mean).astype(np.float32)

    @cached_property
    def _byte_stripes(self) -> list[_Stripe]:
        return self._stripes(np.int16)

    @cached_property
    def _float_stripes(self) -> list[_Stripe]:
        return self._stripes(np.float32)

    def _stripes(self, dtype: type) -> list[_Stripe]:
        stripes = []
        for span in threads.blocks(len(self.prototypes), _STRIPE):
            centred = self.prototypes[span] - self._centre
            lengths = padded(np.square(centred).sum(axis=1), PANEL)
            lengths[len(centred) :] = np.inf
            stripes.append((span, to_panels((-2 * centred.T).astype(dtype)), lengths))
        return stripes


class NeighbourLearner(Learner):
    """The 1998 paper's recogniser: exact Euclidean search over all training samples."""

    kind: str = "nearest-neighbor"

    stored_as: ClassVar = Neighbours
    splits_its_samples: ClassVar = False

    def fit(self, training: Dataset, seed: int) -> Neighbours:
        order = np.argsort(training.rows)
        rows, labels = training.rows[order].astype(np.int64), training.labels[order]
        return Neighbours(training.features.fine[rows], labels.astype(np.int32), rows)
