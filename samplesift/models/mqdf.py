"""The modified quadratic discriminant (Kimura and others, 1987) in a discriminant subspace."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from samplesift.data.samples import Features
from samplesift.data.stored_arrays import Arrays, array
from samplesift.kernels.padding import padded
from samplesift.kernels.products import PANEL, product, subspace_distances, to_panels
from samplesift.models.candidates import Pairs, rank_candidates
from samplesift.models.coarse import CoarseStage
from samplesift.models.ranking import Ranking


@dataclass(frozen=True)
class Projection(Arrays):
    centre: np.ndarray = array("f4", "features")
    axes: np.ndarray = array("f4", "features", "dimensions")

    def __call__(self, vectors: np.ndarray) -> np.ndarray:
        centred = np.subtract(vectors, self.centre, dtype=np.float32)
        return product(centred, self._panels)[:, : self.axes.shape[1]]

    @cached_property
    def _panels(self) -> np.ndarray:
        return to_panels(self.axes)


@dataclass(frozen=True)
class Gaussians(Arrays):
    """One Gaussian a class: its own variances along a few axes, and one minor variance elsewhere.

    With axis j scaled by sqrt(1 - minor / variance_j), the discriminant times `minor` is
    |x - mean|^2 - sum_j ((x - mean) . axis_j)^2 + minor * sum_j log(variance_j / minor).
    """

    coarse: CoarseStage
    means: np.ndarray = array("f4", "classes", "dimensions")
    axes: np.ndarray = array("f4", "classes", "dimensions", "axes")
    volumes: np.ndarray = array("f4", "classes")
    """The last term, less its least value: distances stay positive, and c3 keeps its meaning."""

    def is_sound(self, sizes: dict[str, int]) -> bool:
        return sizes["projected"] == sizes["dimensions"] > 0 < sizes["axes"]

    def rank(self, features: Features, top: int, own: np.ndarray | None = None) -> Ranking:
        """Rank samples that are already projected."""
        candidates = self.coarse.shortlist(features, top)
        squares = np.empty(candidates.shape, np.float32)
        pairs = Pairs.of(candidates, len(self.means))
        subspace_distances(padded(features.fine, PANEL), *self._padded, pairs, squares)
        ranking = rank_candidates(candidates, squares + self.volumes[candidates], top)
        return Ranking(ranking.classes, np.sqrt(np.maximum(ranking.distances, 0)))

    @cached_property
    def _padded(self) -> tuple[np.ndarray, np.ndarray]:
        return padded(self.means, PANEL), to_panels(self.axes)


@dataclass(frozen=True)
class MQDF(Arrays):
    projection: Projection
    gaussians: Gaussians
    minor_variance: np.ndarray = array("f8")
    """As a multiple of the mean variance within classes; kept for the record."""

    def rank(self, features: Features, top: int, own: np.ndarray | None = None) -> Ranking:
        return self.gaussians.rank(Features(self.projection(features.fine)), top)
