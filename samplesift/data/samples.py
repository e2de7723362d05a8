"""The forms in which samples travel from a reader to a recogniser."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np

SIDE = 64
"""Glyphs are normalised to SIDE x SIDE pixels, so that a row of bits is one machine word."""

Ink = Literal["auto", "dark", "light"]


class Scans(NamedTuple):
    """Grey images of any sizes, stored row by row, one after another."""

    pixels: np.ndarray
    starts: np.ndarray
    shapes: np.ndarray
    ink: Ink = "auto"

    @classmethod
    def of(cls, images: np.ndarray | Sequence[np.ndarray], ink: Ink = "auto") -> "Scans":
        """Pack an (n, height, width) array, or a list of 2-D arrays, of bytes."""
        if isinstance(images, np.ndarray):
            shapes = np.tile(np.array(images.shape[1:], np.int64), (len(images), 1))
            pixels = np.require(images, requirements=["C", "W"]).reshape(-1)
        else:
            shapes = np.array([image.shape for image in images], np.int64)
            pixels = np.concatenate(images, axis=None)
        sizes = shapes.prod(axis=1)
        return cls(pixels, np.cumsum(sizes) - sizes, shapes, ink)


class Bitmaps(NamedTuple):
    """Glyphs of 64 x 64 bits as HCL stores them: (n, 64, 8) bytes, highest bit leftmost."""

    packed: np.ndarray


class Features(NamedTuple):
    """One row of numbers a sample. Only the paper's features have a `coarse` part."""

    fine: np.ndarray
    coarse: np.ndarray | None = None

    def take(self, rows: np.ndarray | slice) -> "Features":
        return Features(self.fine[rows], None if self.coarse is None else self.coarse[rows])


Samples = Scans | Bitmaps | Features


def to_bytes(images: np.ndarray) -> np.ndarray:
    """A stack of images of any number type as bytes, each by its own range: 0 to 1, 0 to 255,
    0 to a higher power of two, or else from its least value to its greatest."""
    high = images.max(axis=(1, 2), keepdims=True)
    if images.dtype == np.uint8 and 1 not in high.ravel().tolist():
        return images
    high = high.astype(np.float64)
    low = np.minimum(images.min(axis=(1, 2), keepdims=True).astype(np.float64), 0)
    with np.errstate(all="ignore"):  # an image with NaN or infinity becomes a blank
        full = np.where(high <= 1, 1, np.maximum(2 ** np.ceil(np.log2(high + 1)) - 1, 255))
        scaled = (images - low) * (255 / np.where(low < 0, high - low, full))
    return np.nan_to_num(scaled, posinf=0).round().astype(np.uint8)
