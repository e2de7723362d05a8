"""The view in which a sheet's lines are level and upright.

Lines that are parallel on paper meet in one point of a photograph. With the origin in the middle,
they are y = c + (slope + fan * c) * x for varying c. The slope and fan that stack the ink most
sharply give that point, and the two such points give the homography.
"""

import cv2
import numpy as np

_STEEPEST = 0.27  # 15 degrees
_RIDGE = np.array([-1.0, -1, -1, 0, 2, 2, 2, 0, -1, -1, -1])
_STRIPS = 24
_WIDEST_FAN = 0.3  # the slope's change from one side of the sheet to the other


def straightening(ink: np.ndarray) -> tuple[np.ndarray, tuple[int, int]]:
    """The homography that straightens the lines of a mask of ink.

    Parameters
    ----------
    ink : ndarray
        A matrix of zeros and ones.

    Returns
    -------
    homography : ndarray
        3 x 3, from the mask's (x, y) to the straight view's.
    size : tuple of int
        The width and height of the view, which holds the whole mask.
    """
    height, width = ink.shape
    level, level_fan = _slope_and_fan(ink)
    upright, upright_fan = _slope_and_fan(cv2.transpose(ink))
    to_photo = np.array([[1, upright, 0], [level, 1, 0], [-level_fan, -upright_fan, 1]])
    homography = np.linalg.inv(to_photo) @ _shift(-width / 2, -height / 2)
    corners = np.array([[[0, 0], [width, 0], [width, height], [0, height]]], float)
    moved = cv2.perspectiveTransform(corners, homography)[0]
    (left, top), (right, bottom) = moved.min(axis=0), moved.max(axis=0)
    return _shift(8 - left, 8 - top) @ homography, (int(right - left) + 16, int(bottom - top) + 16)


def bend(level: np.ndarray) -> np.ndarray:
    """How far down the level lines of a straightened sheet have strayed at each x.

    Paper seldom lies flat. Each upright strip is laid against those nearer to the fullest one.
    """
    height, width = level.shape
    edges = np.linspace(0, width, min(_STRIPS, width) + 1).astype(int)
    profiles = np.add.reduceat(level > 0, edges[:-1], axis=1, dtype=np.float32).T ** 2
    reach = max(height, width) // 400 + 2
    shifts, fullest = np.zeros(len(profiles), int), int(profiles.sum(axis=1).argmax())
    for way, end in [(1, len(profiles)), (-1, -1)]:
        known = profiles[fullest].copy()
        for strip in range(fullest + way, end, way):
            tried = shifts[strip - way] + np.array(sorted(range(-reach, reach + 1), key=abs))
            moved = np.stack([np.roll(profiles[strip], -shift) for shift in tried])
            fits = moved @ known
            # Beside the grid there is nothing to go by.
            best = (
                fits.argmax() if fits.max() > 0.05 * (profiles[fullest] @ profiles[fullest]) else 0
            )
            shifts[strip], known = tried[best], 0.8 * known + 0.2 * moved[best]
    return np.interp(np.arange(width), (edges[1:] + edges[:-1]) / 2, shifts).astype(np.float32)


def _shift(x: float, y: float) -> np.ndarray:
    return np.array([[1, 0, x], [0, 1, y], [0, 0, 1]])


def _slope_and_fan(ink: np.ndarray) -> tuple[float, float]:
    """Of the nearly level lines: the best of a coarse search, refined on ever finer ones."""
    height, width = ink.shape
    strokes = cv2.erode(ink, np.ones((1, 5), np.uint8))
    points = cv2.findNonZero(cv2.subtract(strokes[1:], strokes[:-1]))  # thick strokes count once
    if points is None:
        return 0, 0
    chosen = np.random.default_rng(0).integers(len(points), size=12_000)
    x, y = (points.reshape(-1, 2)[chosen] - [width / 2, height / 2]).T.astype(np.float32)
    side = max(height, width)

    def sharpness(slope: float, fan: float, step: float, count: int) -> float:
        places = (y[:count] - slope * x[:count]) / (1 + fan / side * x[:count])
        # With half steps and a wider filter, it matters little where a line falls in its bin.
        halves = np.bincount(((places + side) * (2 / step)).astype(np.int32))
        return float(np.square(np.convolve(halves, _RIDGE)).sum())

    def best(slopes: np.ndarray, fans: np.ndarray, step: float, count: int) -> tuple[float, float]:
        tried = [(slope, fan) for slope in slopes.tolist() for fan in fans.tolist()]
        return max(tried, key=lambda pair: sharpness(pair[0], pair[1], step, count))

    slopes, fans = (
        np.linspace(-_STEEPEST, _STEEPEST, 73),
        np.linspace(-_WIDEST_FAN, _WIDEST_FAN, 21),
    )
    slope, fan = best(slopes, fans, side / 250, 5000)
    around = np.array([0, -1, 1, -3, 3])
    for finer in (2, 4, 8, 16):
        for _ in range(6):
            slopes, fans = slope + around * 0.0075 / finer, fan + around * 0.03 / finer
            slope, fan = best(slopes, fans, max(side / 250 / finer, 1.5), len(x))
            if slope in slopes[:3] and fan in fans[:3]:  # or else a better one may lie further out
                break
    return slope, fan / side
