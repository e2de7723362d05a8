"""Images as Python callers have them: a stack of matrices, or arrays and Pillow images."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from PIL import Image

from samplesift.data.decode import to_grey
from samplesift.data.samples import Ink, Scans, to_bytes
from samplesift.errors import InputError
from samplesift.kernels import threads

_IMAGES_AT_ONCE = 256


def is_images(X: Any) -> bool:
    """Whether `X` is a stack of matrices, or a sequence of matrices or of Pillow images."""
    if isinstance(X, np.ndarray) and X.dtype != object:
        return X.ndim > 2
    is_sequence = isinstance(X, list | tuple | np.ndarray) and len(X) > 0
    return is_sequence and (isinstance(X[0], Image.Image) or np.ndim(X[0]) > 1)


def map_images(work: Callable[[Scans, int], Any], images: Any, ink: Ink) -> list[Any]:
    """Call `work` with each block of images and its first position, on threads."""
    if not len(images):
        raise InputError("X holds no images.")
    spans = threads.blocks(len(images), _IMAGES_AT_ONCE)
    return threads.each(lambda span: work(_scans(images[span], ink), span.start), spans)


def _scans(images: np.ndarray | Sequence[Any], ink: Ink) -> Scans:
    if isinstance(images, np.ndarray) and images.ndim == 3 and images.size:
        return Scans.of(to_bytes(images), ink)
    return Scans.of([_grey(image) for image in images], ink)


def _grey(image: Any) -> np.ndarray:
    if isinstance(image, Image.Image):
        return to_grey(image)
    pixels = np.asarray(image)
    if pixels.size and pixels.dtype.kind in "buif":
        if pixels.ndim == 2 or (pixels.ndim == 3 and pixels.shape[2] == 1):
            return to_bytes(pixels.reshape(1, *pixels.shape[:2]))[0]
        if pixels.ndim == 3 and pixels.shape[2] <= 4:
            colours = to_bytes(pixels.reshape(1, len(pixels), -1)).reshape(pixels.shape)
            return to_grey(Image.fromarray(colours))
    raise InputError(
        f"An image must be a matrix of numbers or a Pillow image, not {pixels.dtype} of shape "
        f"{pixels.shape}. Reshape flat rows with X.reshape(-1, height, width)."
    )
