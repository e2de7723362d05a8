"""The trained model: the network's probabilities stretch MQDF's distances."""

from dataclasses import dataclass
from functools import cached_property
from importlib import import_module
from typing import TYPE_CHECKING

import numpy as np

from samplesift.data.samples import Features
from samplesift.data.stored_arrays import Arrays
from samplesift.errors import InputError
from samplesift.hcl.network.maps import direction_maps
from samplesift.hcl.network.weights import Weights
from samplesift.models.candidates import rank_candidates
from samplesift.models.mqdf import MQDF
from samplesift.models.ranking import Ranking

if TYPE_CHECKING:
    from samplesift.hcl.network.layers import TrainedNetwork

NETWORK_POWER = 0.07
"""How much say the network has. Held-out training samples chose it: see docs/network.md."""

_DOUBTFUL = 1.2  # a sample gets a second look if its runner-up is within so many times its nearest


def require_torch() -> None:
    """Refuse, with the remedy, where PyTorch is not installed."""
    try:
        import_module("torch")
    except ImportError:
        raise InputError(
            "The model `cnn` needs PyTorch. Install samplesift with its `cnn` extra, as in "
            "`pip install '.[cnn]'` in samplesift's folder, or use `mqdf`, which needs no extra."
        ) from None


@dataclass(frozen=True)
class CNN(Arrays):
    """The distance to a class is MQDF's, times (p_best / p) ** `NETWORK_POWER`.

    Here p is the network's probability of that class, and p_best its highest. The network only
    ever lengthens a distance, so junk stays as far from every class as MQDF finds it, however sure
    the network may be.
    """

    weights: Weights
    mqdf: MQDF

    def rank(self, features: Features, top: int, own: np.ndarray | None = None) -> Ranking:
        assert features.canvases is not None
        listed = max(top, int(self.mqdf.gaussians.coarse.candidates))
        candidates, distances = self.mqdf.rank(features, listed)
        stretches = self._stretches(features.canvases, candidates, pseudo_2d=False)
        nearest = np.partition(distances * stretches, 1, axis=1)
        doubtful = nearest[:, 1] < _DOUBTFUL * nearest[:, 0]
        if doubtful.any():
            second = self._stretches(features.canvases[doubtful], candidates[doubtful], True)
            stretches[doubtful] = np.sqrt(stretches[doubtful] * second)
        return rank_candidates(candidates, distances * stretches, top)

    def _stretches(
        self, canvases: np.ndarray, candidates: np.ndarray, pseudo_2d: bool
    ) -> np.ndarray:
        scores = self._network.log_probabilities(direction_maps(canvases, pseudo_2d))
        scores = np.take_along_axis(scores, candidates, axis=1)
        return np.exp(NETWORK_POWER * (scores.max(axis=1, keepdims=True) - scores))

    @cached_property
    def _network(self) -> "TrainedNetwork":
        require_torch()
        from samplesift.hcl.network.layers import TrainedNetwork

        return TrainedNetwork(self.weights)

    def __getstate__(self) -> dict[str, Arrays]:
        """A pickle holds no tensors, which could be on a device that its reader lacks."""
        return {"weights": self.weights, "mqdf": self.mqdf}
