"""The coarse stage: a few candidate classes for each sample, by city-block distance on bytes."""

from dataclasses import dataclass
from functools import cached_property
from typing import Annotated

import numpy as np
from pydantic import Field

from samplesift.data.samples import Features
from samplesift.data.stored_arrays import Arrays, array
from samplesift.kernels.products import product, to_panels
from samplesift.models.search import WIDTH, ByteIndex

Candidates = Annotated[int, Field(ge=2, le=1000)]


@dataclass(frozen=True)
class CoarseStage(Arrays):
    """Meets the paper's coarse features, or else fine features projected to 104 bytes or fewer."""

    templates: np.ndarray = array("u1", "classes", "coarse")
    axes: np.ndarray = array("f4", "projected", "coarse")
    """Has no rows where the samples bring their own coarse features."""
    offset: np.ndarray = array("f4", "coarse")
    gain: np.ndarray = array("u2")
    """What the samples' own coarse features are multiplied by."""
    candidates: np.ndarray = array("i8")

    @classmethod
    def of_bytes(cls, means: np.ndarray, candidates: int) -> "CoarseStage":
        """Means are magnified to fill a byte, which keeps more of their fractions.

        A magnified sample may be clipped, but only beyond every template: no rank changes.
        """
        gain, unused = int(255 / max(means.max(), 1)), np.zeros((1, means.shape[1]), np.float32)
        templates = (gain * means).round().astype(np.uint8)
        return cls(templates, unused[:0], unused[0], np.array(gain, "u2"), np.array(candidates))

    @classmethod
    def by_projection(cls, means: np.ndarray, candidates: int) -> "CoarseStage":
        """Keep the directions in which the class means differ most."""
        centred = means - means.mean(axis=0)
        axes = np.linalg.svd(centred, full_matrices=False)[2][:WIDTH].T
        axes *= 110 / (np.abs(centred @ axes).max() or 1)  # samples stray a little past the means
        offset = 128 - means.mean(axis=0) @ axes
        templates = (means @ axes + offset).round().astype(np.uint8)
        return cls(
            templates,
            axes.astype("f4"),
            offset.astype("f4"),
            np.array(1, "u2"),
            np.array(candidates),
        )

    def is_sound(self, sizes: dict[str, int]) -> bool:
        return bool(self.candidates >= 2) and 1 <= sizes["coarse"] <= WIDTH

    def shortlist(self, features: Features, at_least: int) -> np.ndarray:
        """Each sample's candidate classes, in rising order."""
        count, classes = max(int(self.candidates), at_least), len(self.templates)
        if count >= classes:
            return np.tile(np.arange(classes, dtype=np.int32), (len(features.fine), 1))
        if features.coarse is not None and not len(self.axes):
            levels = features.coarse * self.gain
        else:
            levels = product(features.fine, self._panels)[:, : len(self.offset)] + self.offset + 0.5
        return self._index.nearest(levels.clip(0, 255).astype(np.uint8), count)

    @cached_property
    def _index(self) -> ByteIndex:
        return ByteIndex(self.templates)

    @cached_property
    def _panels(self) -> np.ndarray:
        return to_panels(self.axes)
