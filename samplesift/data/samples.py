"""The forms in which samples travel from a reader to a recogniser."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np

SIDE = 64
"""Glyphs are normalised to SIDE x SIDE pixels, so that a row of bits is one machine word."""

FEW_LEVELS = 32
"""Numbers that stay below this are no image of 0 to 255."""
_BRIGHTNESS = np.array([0.299, 0.587, 0.114], np.float32)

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
    canvases: np.ndarray | None = None
    """Of images, where the model asks for them: (n, SIDE, SIDE) bytes, cropped to the ink."""

    def take(self, rows: np.ndarray | slice) -> "Features":
        return Features._make(None if part is None else part[rows] for part in self)


Samples = Scans | Bitmaps | Features


def to_bytes(images: np.ndarray) -> np.ndarray:
    """A stack of images of any number type as bytes.

    Each is taken to run from 0 to 1, from 0 to 255, or else over its own range.
    """
    high = images.max(axis=(1, 2), keepdims=True)
    if images.dtype == np.uint8 and 1 not in high.ravel().tolist():
        return images
    high = high.astype(np.float64)
    low = np.minimum(images.min(axis=(1, 2), keepdims=True).astype(np.float64), 0)
    faintest = 1 if images.dtype == np.uint8 else FEW_LEVELS
    full = np.where((faintest < high) & (high <= 255), 255, np.maximum(high, 1))
    with np.errstate(all="ignore"):  # an image with NaN or infinity becomes a blank
        scaled = (images - low) * (255 / np.where(low < 0, high - low, full))
    return np.nan_to_num(scaled, posinf=0).round().astype(np.uint8)


def without_colour(image: np.ndarray) -> np.ndarray:
    """An RGB image's brightness or, where ink and paper are about as bright, its best channel."""
    few = image[:: 1 + len(image) // 32, :: 1 + image.shape[1] // 32].reshape(-1, 3)
    covariance = np.cov(few, rowvar=False, bias=True)
    if covariance.diagonal().max() > 6 * _BRIGHTNESS @ covariance @ _BRIGHTNESS:
        return image[..., covariance.diagonal().argmax()]
    grey = image @ _BRIGHTNESS
    return grey if image.dtype.kind == "f" else grey.round().astype(image.dtype)
