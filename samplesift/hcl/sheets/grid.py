"""Finding the ruled grid of a scanned or photographed sheet."""

from typing import NamedTuple

import cv2
import numpy as np

from samplesift.hcl.cleaning.light import DEEPEST_SHADOW, FAINTEST
from samplesift.hcl.cleaning.masks import quantile, square
from samplesift.hcl.sheets.lines import SMALLEST_CELL, find_spans
from samplesift.hcl.sheets.straightening import bend, straightening

_WORKING_SIDE = 1800
_NO_CELLS = np.empty((0, 0, 4, 2)), 0.0


class Grid(NamedTuple):
    """The cells of a sheet, in its pixels."""

    corners: np.ndarray
    """(rows, columns, 4, 2): (x, y) on the middle of the lines, clockwise from top left."""
    thickness: float
    """Of the lines."""
    dark_ink: bool


def find_grid(sheet: np.ndarray) -> Grid | None:
    """Find the grid on a sheet, which may be tilted, in perspective, shaded or a little bent.

    Parameters
    ----------
    sheet : ndarray
        A matrix of bytes.

    Returns
    -------
    Grid or None
        None if there is no ruled grid of two cells or more.
    """
    shrink = -(-max(sheet.shape) // _WORKING_SIDE)
    height, width = (side // shrink for side in sheet.shape)
    if min(height, width) < 2 * SMALLEST_CELL:
        return None
    whole = sheet[: height * shrink, : width * shrink]
    small = cv2.resize(whole, (width, height), interpolation=cv2.INTER_AREA)
    dark_ink = _has_dark_lines(small)
    darkness, ink = _darkness(small if dark_ink else ~small)
    homography, size = straightening(ink)
    straight = cv2.warpPerspective(darkness * ink, homography, size)
    corners, thickness = _cells(straight, bridge=1)
    if _area(corners) < 0.6 * sheet.size / shrink**2:  # its lines may be dotted
        bridged = _cells(straight, bridge=11)
        if _area(bridged[0]) > 1.3 * _area(corners):
            corners, thickness = bridged
    if not corners.size:
        return None
    on_sheet = cv2.perspectiveTransform(corners.reshape(1, -1, 2), np.linalg.inv(homography))
    return Grid(
        (on_sheet.reshape(corners.shape) + 0.5) * shrink - 0.5, thickness * shrink, dark_ink
    )


def _area(corners: np.ndarray) -> float:
    return (corners[:, :, 2] - corners[:, :, 0]).prod(axis=-1).sum()


def _cells(straight: np.ndarray, bridge: int) -> tuple[np.ndarray, float]:
    """The cells' corners and the lines' thickness, if gaps shorter than `bridge` are closed."""
    sag, sway = map(bend, _level_strokes(straight, bridge))
    y, x = np.indices((len(sway), len(sag)), np.float32, sparse=True)
    flat = cv2.remap(straight, x + sway[:, None], y + sag, cv2.INTER_LINEAR)
    views = _level_strokes(flat, bridge)
    rows, columns = find_spans(views)
    if len(rows) * len(columns) < 2:
        return _NO_CELLS
    ys, row_lines = np.unique(rows, return_inverse=True)
    xs, column_lines = np.unique(columns, return_inverse=True)
    side = min(np.diff(rows).min(), np.diff(columns).min())
    node_ys, level_thickness = _follow(views[0], ys, xs, side // 7 + 1)
    node_xs, upright_thickness = _follow(views[1], xs, ys, side // 7 + 1)
    nodes = np.dstack([node_xs.T + sway[ys, None], node_ys + sag[xs]])
    corners = nodes[row_lines[:, None, [0, 0, 1, 1]], column_lines[None, :, [0, 1, 1, 0]]]
    thickness = max(level_thickness, upright_thickness)
    return (corners, thickness) if thickness < side / 4 else _NO_CELLS


def _has_dark_lines(sheet: np.ndarray) -> bool:
    """Ink strays further from the level around it than paper does."""
    around = cv2.blur(sheet, (15, 15))
    return cv2.norm(cv2.subtract(around, sheet)) >= cv2.norm(cv2.subtract(sheet, around))


def _darkness(sheet: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """How much darker than its paper each pixel is, under even light, and the mask of the ink."""
    calm = cv2.GaussianBlur(sheet, (3, 3), 0.6)
    paper = cv2.morphologyEx(calm, cv2.MORPH_CLOSE, square(max(sheet.shape) // 200 * 2 + 9))
    lit = np.maximum(paper, int(DEEPEST_SHADOW * paper.max()) + 1)
    darkness = cv2.divide(paper - calm, lit, scale=255)
    level = max(FAINTEST, 3 * quantile(darkness, 0.4))
    # The blur around a bold line is left out, but not a pale line.
    ink = (darkness > level) & (darkness > cv2.dilate(darkness, square(3)) // 3)
    ink &= (paper == lit) & (paper - calm > 3 * quantile(paper - calm, 0.4))  # no dark desk's grain
    return darkness, ink.view(np.uint8)


def _level_strokes(straight: np.ndarray, bridge: int) -> list[np.ndarray]:
    """The level strokes of the sheet, and those of its transpose."""
    views = []
    for view in (straight, cv2.transpose(straight)):
        joined = cv2.morphologyEx(view, cv2.MORPH_CLOSE, np.ones((1, bridge), np.uint8))
        if bridge > 1:  # joining makes blots of writing
            joined *= (
                cv2.morphologyEx(joined, cv2.MORPH_OPEN, np.ones((7, 1), np.uint8)) <= joined // 4
            )
        strokes = cv2.morphologyEx(joined, cv2.MORPH_OPEN, np.ones((1, 6 + bridge), np.uint8))
        views.append(strokes * (strokes > FAINTEST // 2))
    return views


def _follow(
    view: np.ndarray, ys: np.ndarray, xs: np.ndarray, reach: int
) -> tuple[np.ndarray, float]:
    """The true y of each level line at each of `xs`, and the lines' thickness."""
    edges = np.linspace(xs[0], xs[-1], max(len(xs), 9)).astype(int)
    middles, offsets = (edges[1:] + edges[:-1]) / 2, np.arange(-reach, reach + 1)
    places, thicknesses = np.tile(ys[:, None].astype(float), len(xs)), []
    for line, y in enumerate(ys):
        band = view[np.clip(y + offsets, 0, len(view) - 1), : edges[-1]]
        profiles = np.add.reduceat(band, edges[:-1], axis=1, dtype=np.int64)
        # The line is the longest stroke, though writing may be darker.
        cover = np.add.reduceat(band > 0, edges[:-1], axis=1, dtype=np.int64) / np.diff(edges)
        peaks = (cover * (1 - abs(offsets[:, None]) / (2 * reach))).argmax(axis=0)
        pieces = np.arange(len(peaks))
        seen = cover[peaks, pieces] > 0.6
        if np.count_nonzero(seen) < 0.4 * len(seen):
            continue
        inked = cover > cover[peaks, pieces] / 3
        runs = np.cumsum(~inked, axis=0)
        own = (profiles * (inked & (runs == runs[peaks, pieces])))[:, seen]
        thicknesses.append(np.median(own.sum(axis=0) / own.max(axis=0)))
        places[line] += _smooth_curve(middles[seen], offsets @ own / own.sum(axis=0), xs)
    return places, float(np.median(thicknesses or [1]))


def _smooth_curve(x: np.ndarray, y: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    """A polynomial through most of the points, at the `wanted` places."""
    scale = np.ptp(wanted) / 2
    degree = min(len(x) // 4, 4)
    powers, at = (np.vander((v - wanted.mean()) / scale, degree + 1) for v in (x, wanted))
    misses = y - np.median(y)
    for _ in range(4):
        weights = 1 / (1 + (misses / (2 * np.median(abs(misses)) + 0.3)) ** 2)
        coefficients = np.linalg.lstsq(powers * weights[:, None], y * weights)[0]
        misses = y - powers @ coefficients
    return at @ coefficients
