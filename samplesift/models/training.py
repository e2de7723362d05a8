"""What a recogniser is trained on, and the statistics that most of them start from."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, NamedTuple, TypeVar

import numpy as np

from samplesift.data.samples import Features
from samplesift.data.splits import hold_out, rows_by_class
from samplesift.kernels import threads
from samplesift.kernels.jit import kernel

R = TypeVar("R")
Kind = Literal["templates", "refined", "mqdf", "nearest-neighbor"]
Distance = Literal["weighted-euclidean", "weighted-city-block", "city-block"]

_RUN = 4096  # samples in a thread's run of classes


class Recipe(NamedTuple):
    """How to train a recogniser. Each kind reads the fields that concern it."""

    kind: Kind = "templates"
    candidates: int = 30
    distance: Distance = "weighted-euclidean"
    dimensions: int | None = None
    axes: int | None = None
    minor_variance: float | None = None
    discriminative: bool = True
    seed: int = 0

    def for_judging(self) -> "Recipe":
        """For auditing labels. Attention to boundary samples would learn the wrong labels too."""
        return self._replace(
            dimensions=self.dimensions or 96,
            axes=self.axes or 32,
            minor_variance=self.minor_variance or 0.8,
            discriminative=False,
        )


@dataclass(frozen=True)
class TrainingSet:
    """Some `rows` of a feature file. `labels` and `writers` are codes, one for each of `rows`."""

    features: Features
    rows: np.ndarray
    labels: np.ndarray
    writers: np.ndarray | None = None
    distorted: np.ndarray | None = None
    """Features of distorted copies, for each row of the file: (rows, copies, features)."""

    @classmethod
    def of(
        cls,
        features: Features,
        labels: np.ndarray,
        writers: np.ndarray | None = None,
        distorted: np.ndarray | None = None,
    ) -> "TrainingSet":
        return cls(features, np.arange(len(labels)), labels, writers, distorted)

    def take(self, chosen: np.ndarray) -> "TrainingSet":
        writers = None if self.writers is None else self.writers[chosen]
        return replace(self, rows=self.rows[chosen], labels=self.labels[chosen], writers=writers)

    def held_out(self, seed: int) -> np.ndarray:
        """Mark a fifth of the writers, to choose settings by. The rest has every class."""
        return hold_out(self.labels, self.writers, 0.2, seed)

    @cached_property
    def _by_class(self) -> tuple[np.ndarray, np.ndarray]:
        order, starts = rows_by_class(self.labels)
        return self.rows[order], starts

    @property
    def sizes(self) -> np.ndarray:
        return np.diff(self._by_class[1])

    def map_classes(self, work: Callable[[slice, np.ndarray, np.ndarray], R]) -> list[R]:
        """Call `work(classes, rows, starts)` on threads, for one run of classes after another.

        The run's i-th class has `rows[starts[i]:starts[i + 1]]`.
        """
        rows, starts = self._by_class
        classes = len(starts) - 1

        def run(span: slice) -> R:
            bounds = starts[span.start : span.stop + 1]
            return work(span, rows[bounds[0] : bounds[-1]], bounds - bounds[0])

        return threads.each(run, threads.blocks(classes, -(-_RUN * classes // len(rows))))

    def moments(self, vectors: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each class's mean and standard deviation in each column of `vectors`."""
        means, spreads = np.zeros((2, len(self.sizes), vectors.shape[1]))
        frozen = vectors.view()
        frozen.flags.writeable = False  # one compiled kernel for mapped files and for memory
        self.map_classes(
            lambda span, rows, starts: _moments(frozen, rows, starts, means[span], spreads[span])
        )
        return means, spreads


@kernel
def _moments(
    vectors: np.ndarray,
    rows: np.ndarray,
    starts: np.ndarray,
    means: np.ndarray,
    spreads: np.ndarray,
) -> None:
    for c in range(len(means)):
        sums, squares, count = means[c], spreads[c], starts[c + 1] - starts[c]
        for row in rows[starts[c] : starts[c + 1]]:
            vector = vectors[row]
            for j in range(len(vector)):
                sums[j] += vector[j]
                squares[j] += np.float64(vector[j]) * vector[j]
        for j in range(len(sums)):
            sums[j] /= count
            squares[j] = np.sqrt(max(squares[j] / count - sums[j] ** 2, 0.0))
