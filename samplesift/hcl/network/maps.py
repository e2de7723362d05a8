"""What the network sees: the strength of the gradient in 8 directions, on a grid of 16 x 16."""

import numpy as np

from samplesift.hcl.distortion import distort
from samplesift.hcl.gradient import gradient_features

GRID = 16
DIRECTIONS = 8

_UNDISTORTED = 0.2


def direction_maps(canvases: np.ndarray, pseudo_2d: bool) -> np.ndarray:
    """(n, GRID, GRID, DIRECTIONS) bytes, after moment or pseudo-2D normalisation."""
    return gradient_features(canvases, GRID, pseudo_2d).reshape(-1, GRID, GRID, DIRECTIONS)


def varied_maps(canvases: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """The maps of a shuffled batch: most are freshly distorted, and each normalisation has half."""
    kept = round(_UNDISTORTED * len(canvases))
    varied = np.concatenate([canvases[:kept], distort(canvases[kept:], rng)])
    maps = np.empty((len(canvases), GRID, GRID, DIRECTIONS), np.uint8)
    maps[::2] = direction_maps(varied[::2].copy(), pseudo_2d=False)
    maps[1::2] = direction_maps(varied[1::2].copy(), pseudo_2d=True)
    return maps
