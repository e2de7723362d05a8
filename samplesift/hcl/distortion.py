"""Distorted copies of glyphs, as another hand might have written them."""

import numpy as np

from samplesift.hcl.glyphs import SIDE
from samplesift.jit import kernel

SHEAR = 0.16
WAVE = 0.07
"""Standard deviations, in half-widths of the canvas."""

_AXIS = np.linspace(-1, 1, SIDE)


def distort(canvases: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Shear each canvas, and bend and swell it by slow waves."""
    shape = (len(canvases), 2, 1)
    shear = rng.normal(0, SHEAR, shape).clip(-2 * SHEAR, 2 * SHEAR)
    zoom = 1 + np.abs(shear).max(axis=1, keepdims=True) + WAVE  # keeps the glyph on the canvas
    swell, bend = (
        rng.normal(0, WAVE, shape) * np.sin(3 * _AXIS + rng.uniform(0, 2 * np.pi, shape))
        for _ in range(2)
    )
    half = (SIDE - 1) / 2
    along, across = (zoom * _AXIS + swell + 1) * half, (shear * _AXIS + bend) * half
    copies = np.zeros_like(canvases)
    _warp(canvases, along.astype(np.float32), across.astype(np.float32), copies)
    return copies


@kernel
def _warp(canvases: np.ndarray, along: np.ndarray, across: np.ndarray, copies: np.ndarray) -> None:
    """Pixel (y, x) comes from (along[1, y] + across[1, x], along[0, x] + across[0, y])."""
    for i in range(len(canvases)):
        canvas = canvases[i]
        for y in range(1, SIDE - 1):
            for x in range(1, SIDE - 1):
                u, v = along[i, 0, x] + across[i, 0, y], along[i, 1, y] + across[i, 1, x]
                if min(u, v) >= 0 and max(u, v) < SIDE - 1:
                    left, top = np.uint32(u), np.uint32(v)
                    right, bottom = np.uint32(left + 1), np.uint32(top + 1)
                    s, t = u - np.float32(left), v - np.float32(top)
                    upper = canvas[top, left] * (1 - s) + canvas[top, right] * s
                    lower = canvas[bottom, left] * (1 - s) + canvas[bottom, right] * s
                    copies[i, y, x] = np.int32(upper + (lower - upper) * t + 0.5)
