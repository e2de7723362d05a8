"""The packed stroke centre lines (see NOTICE.txt for their source and licence)."""

from functools import cache
from importlib.resources import files
from typing import NamedTuple

import numpy as np


class Strokes(NamedTuple):
    """Every character's strokes in writing order, as ragged arrays."""

    first_stroke: np.ndarray  # character c has strokes first_stroke[c] to first_stroke[c + 1] - 1
    first_point: np.ndarray  # and stroke s has points first_point[s] to first_point[s + 1] - 1
    points: np.ndarray  # x and y in [-0.5, 0.5], y downwards


def _starts(counts: np.ndarray) -> np.ndarray:
    return np.concatenate([[0], np.cumsum(counts, dtype=np.int64)])


@cache
def load_strokes() -> Strokes:
    with (files(__package__) / "strokes.npz").open("rb") as file, np.load(file) as packed:
        grid = np.cumsum(packed["steps"], axis=1, dtype=np.uint8)
        return Strokes(
            _starts(packed["strokes_per_character"]),
            _starts(packed["points_per_stroke"]),
            np.ascontiguousarray(grid.T / 255 - 0.5),
        )
