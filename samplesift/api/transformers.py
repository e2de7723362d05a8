"""The features as scikit-learn transformers."""

from collections.abc import Callable, Sequence
from typing import Any, Self
from warnings import warn

import numpy as np
from PIL import Image
from sklearn.base import BaseEstimator, TransformerMixin

from samplesift.data.decode import to_grey
from samplesift.data.samples import Ink, Scans, to_bytes
from samplesift.errors import InputError, check_choice
from samplesift.hcl.extractor import Extractor
from samplesift.kernels import threads

_BLOCK = 256


class _GlyphFeatures(TransformerMixin, BaseEstimator):
    """Takes an (n, height, width) array, or a sequence of arrays or Pillow images of any sizes."""

    ink: Ink
    n_jobs: int | None

    def fit(self, X: Any, y: Any = None) -> Self:
        """There is nothing to learn."""
        self._extractor()
        return self

    def transform(self, X: Any) -> np.ndarray:
        extractor = self._extractor()

        def extract(scans: Scans, first: int) -> np.ndarray:
            fine, coarse = extractor(scans)
            return fine if coarse is None else np.hstack([coarse, fine])

        features = self._map(extract, X)
        if len(blank := np.flatnonzero(~features.view(np.uint64).any(axis=1))):
            warn(
                f"{len(blank)} blank image(s) have all-zero features, first X[{blank[0]}].",
                stacklevel=2,
            )
        return features

    def _extractor(self) -> Extractor:
        raise NotImplementedError

    def _map(self, work: Callable[[Scans, int], np.ndarray], images: Any) -> np.ndarray:
        check_choice("ink", self.ink, Ink)
        if not len(images):
            raise InputError("X holds no images.")
        with threads.limit(self.n_jobs):
            spans = threads.blocks(len(images), _BLOCK)
            done = threads.each(lambda span: work(self._scans(images[span]), span.start), spans)
        return np.concatenate(done)

    def _scans(self, images: np.ndarray | Sequence[Any]) -> Scans:
        if isinstance(images, np.ndarray) and images.ndim == 3 and images.size:
            return Scans.of(to_bytes(images), self.ink)
        return Scans.of([_grey(image) for image in images], self.ink)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.requires_fit, tags.transformer_tags.preserves_dtype = False, []
        tags.input_tags.two_d_array, tags.input_tags.three_d_array = False, True
        return tags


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


class DirectionalFeatures(_GlyphFeatures):
    """The directional element features of Ren (2007): 100 coarse and then 452 fine, as bytes.

    Parameters
    ----------
    normalisation : {"line-density", "linear"}
    ink : {"auto", "dark", "light"}
        The ink's shade; "auto" decides for each image.
    n_jobs : int or None
        Threads; None is one, and -1 is every core.

    Examples
    --------
    >>> DirectionalFeatures().fit_transform([np.eye(20)]).shape
    (1, 552)
    """

    def __init__(
        self, normalisation: str = "line-density", *, ink: Ink = "auto", n_jobs: int | None = None
    ) -> None:
        self.normalisation = normalisation
        self.ink = ink
        self.n_jobs = n_jobs

    def _extractor(self) -> Extractor:
        return Extractor("directional", self.normalisation)


class GradientFeatures(_GlyphFeatures):
    """Gradient features in 8 directions on a `grid` x `grid` mesh of Gaussian windows, as bytes.

    Parameters
    ----------
    grid : int
    normalisation : {"pseudo-2d", "moment"}
    ink, n_jobs
        As for `DirectionalFeatures`.

    Examples
    --------
    >>> GradientFeatures(grid=6).fit_transform([np.eye(20)]).shape
    (1, 288)
    """

    def __init__(
        self,
        grid: int = 8,
        *,
        normalisation: str = "pseudo-2d",
        ink: Ink = "auto",
        n_jobs: int | None = None,
    ) -> None:
        self.grid = grid
        self.normalisation = normalisation
        self.ink = ink
        self.n_jobs = n_jobs

    def distorted(self, X: Any, copies: int = 4, random_state: int = 0) -> np.ndarray:
        """Features of distorted copies, (n, copies, features), for `MQDFClassifier.fit`."""
        extractor = self._extractor()
        return self._map(
            lambda scans, at: extractor.distorted(scans, copies, [random_state, at]), X
        )

    def _extractor(self) -> Extractor:
        return Extractor("gradient", self.normalisation, self.grid)
