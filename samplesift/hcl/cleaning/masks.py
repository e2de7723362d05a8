"""Small measures of images and masks."""

import cv2
import numpy as np


def square(side: int) -> np.ndarray:
    """A structuring element."""
    return np.ones((side, side), np.uint8)


def rim(image: np.ndarray) -> np.ndarray:
    """The outermost pixels."""
    return np.concatenate([image[0], image[-1], image[:, 0], image[:, -1]])


def quantile(image: np.ndarray, share: float) -> int:
    """The least level that `share` of the pixels do not exceed."""
    counts = cv2.calcHist([image], [0], None, [256], [0, 256]).cumsum()
    return int(counts.searchsorted(share * counts[-1]))


def light_mask(image: np.ndarray) -> np.ndarray:
    """Ones where an image is lighter than Otsu's threshold."""
    return cv2.threshold(image, 0, 1, cv2.THRESH_OTSU)[1]


def outline_length(mask: np.ndarray) -> int:
    """How many pairs of neighbours lie on either side of a mask's edge."""
    down, across = mask[1:] != mask[:-1], mask[:, 1:] != mask[:, :-1]
    return int(np.count_nonzero(down) + np.count_nonzero(across))


def pen_width(mask: np.ndarray) -> float:
    """The usual width of a mask's strokes."""
    return 2 * np.count_nonzero(mask) / max(outline_length(np.pad(mask, 1)), 1)
