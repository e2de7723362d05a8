"""What every method for tables yields: members that score, their calibration, and a cut."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np

from samplesift.data.dataset import as_doubles
from samplesift.data.samples import Features
from samplesift.data.stored_arrays import Arrays, array, record
from samplesift.imbalance.calibration import Pooling
from samplesift.imbalance.forest import Forest, SubsetForest
from samplesift.imbalance.gradient_boosting import BoostedTrees
from samplesift.imbalance.logistic import LinearModel, softmax
from samplesift.imbalance.smooth import KernelModel
from samplesift.models.ranking import Ranking, rank_by_odds


@dataclass(frozen=True)
class _Sequence(Arrays):
    """Records of several types, each with axes of its own. Keys read `NUMBER.TYPE.FIELD`."""

    items: tuple[Any, ...]
    types: ClassVar[dict[type[Arrays], str]]

    def to_arrays(self, prefix: str = "") -> dict[str, np.ndarray]:
        flat: dict[str, np.ndarray] = {}
        for number, item in enumerate(self.items):
            flat |= item.to_arrays(f"{prefix}{number}.{self.types[type(item)]}.")
        return flat

    @classmethod
    def from_arrays(
        cls, flat: Mapping[str, np.ndarray], sizes: dict[str, int], prefix: str = ""
    ) -> Self:
        keys = (key.removeprefix(prefix).split(".") for key in flat if key.startswith(prefix))
        names = {key[0]: key[1] for key in keys if len(key) > 1}
        types, items = {name: kind for kind, name in cls.types.items()}, []
        for number in map(str, range(len(names))):
            if (name := names.get(number)) not in types:
                raise ValueError(f"'{prefix}{number}' is missing or of an unknown type")
            shared = {axis: sizes[axis] for axis in ("features", "classes")}
            items.append(types[name].from_arrays(flat, shared, f"{prefix}{number}.{name}."))
        loaded = cls(tuple(items))
        if not loaded.is_sound(sizes):
            raise ValueError(f"'{prefix}' has the wrong number of parts")
        return loaded


class OneAgainstRest(_Sequence):
    """Two-class models as one scorer: a model for each class, or for the second of two."""

    types: ClassVar = {Forest: "forest", SubsetForest: "subset-forest", KernelModel: "kernel"}

    def scores(self, x: np.ndarray) -> np.ndarray:
        """(rows, classes) scores."""
        scores = [model.score(x) for model in self.items]
        return np.array([1 - scores[0], *scores] if len(scores) == 1 else scores).T

    def is_sound(self, sizes: dict[str, int]) -> bool:
        return len(self.items) == (1 if sizes["classes"] == 2 else sizes["classes"])


class FirstAgainstSecond(OneAgainstRest):
    """The same for two classes of which the first is positive."""

    def scores(self, x: np.ndarray) -> np.ndarray:
        return super().scores(x)[:, ::-1]


class Members(_Sequence):
    """The scorers of a model: one, or those of a blend."""

    types: ClassVar = {
        OneAgainstRest: "each",
        FirstAgainstSecond: "first",
        BoostedTrees: "boosted",
        LinearModel: "linear",
    }

    def is_sound(self, sizes: dict[str, int]) -> bool:
        return len(self.items) == sizes["members"]


@dataclass(frozen=True)
class TableModel(Arrays):
    """The model of every `TableLearner`."""

    width: np.ndarray = array("?", "features")
    """A flag for each feature, which fixes their number for the members' checks."""
    positive: np.ndarray = array("i8")
    """The class that the cut was set to detect."""
    emphasis: np.ndarray = array("f8", "classes")
    """Added to the classes' log-odds when they are ranked: the cut."""
    pooling: Pooling = record()
    members: Members = record()

    def log_odds(self, features: Features) -> np.ndarray:
        """(samples, classes), calibrated and without the emphasis."""
        x = as_doubles(features.fine)
        if x.shape[1] != len(self.width):
            raise ValueError(f"The model takes {len(self.width)} features, not {x.shape[1]}.")
        return self.pooling.log_odds([member.scores(x) for member in self.members.items])

    def probabilities(self, features: Features) -> np.ndarray:
        """(samples, classes)."""
        return softmax(self.log_odds(features))

    def rank(self, features: Features, top: int, own: np.ndarray | None = None) -> Ranking:
        """The `top` classes by probability and emphasis."""
        return rank_by_odds(self.log_odds(features) + self.emphasis, top)
