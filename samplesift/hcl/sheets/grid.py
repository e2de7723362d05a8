"""Finding the ruled grid of a scanned or photographed sheet."""

from typing import NamedTuple

import cv2
import numpy as np

from samplesift.hcl.cleaning.light import DEEPEST_SHADOW, FAINTEST
from samplesift.hcl.cleaning.masks import quantile, square
from samplesift.hcl.sheets.straightening import bend, straightening

_WORKING_SIDE = 1800
_SMALLEST_CELL = 10  # pixels, at the working size


class Grid(NamedTuple):
    """The cells of a sheet, in its pixels."""

    corners: np.ndarray
    """(rows, columns, 4, 2): each cell's (x, y) on the middle of its lines, clockwise from top left."""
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
    if min(height, width) < 2 * _SMALLEST_CELL:
        return None
    whole = sheet[: height * shrink, : width * shrink]
    small = cv2.resize(whole, (width, height), interpolation=cv2.INTER_AREA)
    dark_ink = _has_dark_lines(small)
    darkness, ink = _darkness(small if dark_ink else ~small)
    homography, size = straightening(ink)
    straight = cv2.warpPerspective(darkness * ink, homography, size)
    sag, sway = map(bend, _level_strokes(straight))
    x, y = np.arange(size[0], dtype=np.float32), np.arange(size[1], dtype=np.float32)[:, None]
    views = _level_strokes(cv2.remap(straight, x + sway[:, None], y + sag, cv2.INTER_LINEAR))
    slack = max(size) // 500 + 1  # for what is left of the bend
    near = [cv2.dilate(view, np.ones((2 * slack + 1, 1), np.uint8)) > 0 for view in views]
    ys, xs = _crossing_lines(views, near, slack)
    if min(len(ys), len(xs)) < 2:
        return None
    ys, xs = _extended(ys, near[1][xs]), _extended(xs, near[0][ys])
    rows, columns = _spans(views[0], ys, xs), _spans(views[1], xs, ys)
    if len(rows) * len(columns) < 2:
        return None

    ys, row_lines = np.unique(rows, return_inverse=True)
    xs, column_lines = np.unique(columns, return_inverse=True)
    reach = int(min(np.diff(rows).min(), np.diff(columns).min()) / 5) + 1
    node_ys, level_thickness = _follow(views[0], ys, xs, reach)
    node_xs, upright_thickness = _follow(views[1], xs, ys, reach)
    bent = np.dstack([node_xs.T + sway[ys, None], node_ys + sag[xs]])
    nodes = cv2.perspectiveTransform(bent, np.linalg.inv(homography))
    corners = nodes[row_lines[:, None, [0, 0, 1, 1]], column_lines[None, :, [0, 1, 1, 0]]]
    thickness = max(level_thickness, upright_thickness)
    return Grid((corners + 0.5) * shrink - 0.5, thickness * shrink, dark_ink)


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
    level = max(1.5 * FAINTEST, 3 * quantile(darkness, 0.4))
    # The blur around a bold line is left out, but not a pale line.
    ink = (darkness > level) & (darkness > cv2.dilate(darkness, square(3)) // 3)
    ink &= (paper == lit) & (paper - calm > 3 * quantile(paper - calm, 0.4))  # no dark desk's grain
    return darkness, ink.view(np.uint8)


def _level_strokes(straight: np.ndarray) -> list[np.ndarray]:
    """The level strokes of the sheet, and those of its transpose."""
    dash = np.ones((1, 7), np.uint8)
    return [cv2.morphologyEx(view, cv2.MORPH_OPEN, dash) for view in (straight, cv2.transpose(straight))]


def _crossing_lines(views: list[np.ndarray], near: list[np.ndarray], slack: int) -> tuple[np.ndarray, np.ndarray]:
    """The places of the level and of the upright lines.

    A row of headlines or of 一 is long and straight too, but it does not meet the upright lines.
    """
    ys, xs = map(_long_lines, views, near)
    meet = _reaches(near[0], ys, xs, slack) & _reaches(near[1], xs, ys, slack).T
    # The longest lines are the likeliest, so meeting them counts most.
    row_weights, column_weights = near[0][ys].mean(axis=1) ** 6, near[1][xs].mean(axis=1) ** 6
    rows, columns = np.arange(len(ys)), np.arange(len(xs))
    while min(len(rows), len(columns)) >= 2:
        left = meet[np.ix_(rows, columns)]
        by_row = np.average(left, axis=1, weights=column_weights[columns])
        by_column = np.average(left, axis=0, weights=row_weights[rows])
        if min(by_row.min(), by_column.min()) >= max(0.4, 0.6 * left.mean()) and left.mean() > 0.6:
            break
        if by_row.min() < by_column.min():
            rows = np.delete(rows, by_row.argmin())
        else:
            columns = np.delete(columns, by_column.argmin())
    ys, xs = ys[rows], xs[columns]
    if min(len(ys), len(xs)) < 2:
        return ys, xs
    return _drawn(near[0], ys, xs), _drawn(near[1], xs, ys)


def _drawn(near: np.ndarray, ys: np.ndarray, xs: np.ndarray) -> np.ndarray:
    """The lines that run from crossing to crossing, as strokes that meet by chance do not."""
    shares = near[ys, xs[0] : xs[-1]].mean(axis=1)
    usual = np.median(shares)
    return ys[shares > 0.55 * usual] if usual > 0.6 else ys[:0]


def _long_lines(view: np.ndarray, near: np.ndarray) -> np.ndarray:
    """The rows with the most level ink among their neighbours, and a fair share of the most."""
    cover = np.count_nonzero(near, axis=1)
    ink = np.convolve(np.count_nonzero(view, axis=1), [1, 2, 3, 2, 1], "same").astype(np.float32)
    highest = cv2.dilate(ink[:, None], np.ones((_SMALLEST_CELL - 1, 1), np.uint8))[:, 0]
    peaks = np.flatnonzero((ink == highest) & (cover > max(0.3 * cover.max(), _SMALLEST_CELL)))
    # A thick line is one flat peak, or several with no dip between them.
    dips = np.minimum.reduceat(ink, peaks)[:-1] < 0.7 * ink[peaks[1:]] if len(peaks) else []
    groups = np.split(peaks, np.flatnonzero(dips) + 1)
    return np.array([(group[0] + group[-1]) // 2 for group in groups if len(group)], int)


def _reaches(near: np.ndarray, ys: np.ndarray, xs: np.ndarray, slack: int) -> np.ndarray:
    """Whether each level line runs up to each x, from the one side or the other."""
    steps = np.arange(1, slack + 7)
    left, right = (np.clip(xs[:, None] + way * steps, 0, near.shape[1] - 1) for way in (-1, 1))
    return np.maximum(near[ys][:, left].mean(axis=2), near[ys][:, right].mean(axis=2)) > 0.85


def _extended(ys: np.ndarray, uprights: np.ndarray) -> np.ndarray:
    """Add outer lines that are too worn to be seen, as far as the upright lines go on."""
    step, lines = round(np.median(np.diff(ys))), ys.tolist()

    def goes_on(start: int) -> bool:
        if start < 0 or start + step >= uprights.shape[1]:
            return False
        quarters = np.array_split(uprights[:, start : start + step], 4, axis=1)
        return min(quarter.mean() for quarter in quarters) > 0.4

    while step >= _SMALLEST_CELL and goes_on(lines[0] - step):
        lines.insert(0, lines[0] - step)
    while step >= _SMALLEST_CELL and goes_on(lines[-1]):
        lines.append(lines[-1] + step)
    return np.array(lines)


def _spans(view: np.ndarray, ys: np.ndarray, xs: np.ndarray) -> np.ndarray:
    """The top and bottom of each row of cells, from the level lines at `ys`."""
    gaps = np.diff(ys)
    ink = np.array([view[max(y - 3, 0) : y + 4, xs[0] : xs[-1]].sum() for y in ys])
    if len(ys) % 2 and len(ys) > 4 and (ink[1::2] < 0.7 * np.minimum(ink[:-1:2], ink[2::2])).all():
        ys, gaps = ys[::2], np.diff(ys[::2])  # paler guides through the middle of each cell
    usual = np.median(np.repeat(gaps, np.minimum(gaps, 2 * np.median(gaps)).astype(int)))
    spans = []
    for top, gap in zip(ys, gaps, strict=False):
        if gap < max(0.6 * usual, _SMALLEST_CELL):  # a gutter between boxes, or a double line
            continue
        # A line may be missing altogether.
        count = round(gap / usual) if abs(gap / usual - round(gap / usual)) < 0.15 else 1
        edges = np.linspace(top, top + gap, count + 1).round()
        spans += [(edges[i], edges[i + 1]) for i in range(count)]
    return np.array(spans, int).reshape(-1, 2)


def _follow(view: np.ndarray, ys: np.ndarray, xs: np.ndarray, reach: int) -> tuple[np.ndarray, float]:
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
        seen = cover[peaks, pieces] > 0.3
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
