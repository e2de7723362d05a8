"""Which rows and columns of a straightened sheet are the lines of its grid.

A `view` holds the sheet's level strokes. The second of two views is that of its transpose, so what
is said of rows and level lines holds for columns and upright lines too.
"""

from itertools import pairwise

import cv2
import numpy as np

SMALLEST_CELL = 10
"""In pixels of the straightened sheet."""


def find_spans(views: list[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    """The top and bottom of each row of cells, and the left and right of each column."""
    slack = max(views[0].shape) // 500 + 1  # for what is left of the paper's bend
    near = [cv2.dilate(view, np.ones((2 * slack + 1, 1), np.uint8)) > 0 for view in views]
    ys, xs = _crossing_lines(views, near, slack)
    if min(len(ys), len(xs)) < 2:
        return np.empty((0, 2), int), np.empty((0, 2), int)
    ys, xs = _without_guides(views[0], ys, xs), _without_guides(views[1], xs, ys)
    return _spans(_extended(ys, near[1][xs])), _spans(_extended(xs, near[0][ys]))


def _crossing_lines(
    views: list[np.ndarray], near: list[np.ndarray], slack: int
) -> tuple[np.ndarray, np.ndarray]:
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
    highest = cv2.dilate(ink[:, None], np.ones((SMALLEST_CELL - 1, 1), np.uint8))[:, 0]
    peaks = np.flatnonzero((ink == highest) & (cover > max(0.3 * cover.max(), SMALLEST_CELL)))
    # A thick line is one flat peak, or several with no dip between them.
    dips = np.minimum.reduceat(ink, peaks)[:-1] < 0.7 * ink[peaks[1:]]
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

    while step >= SMALLEST_CELL and goes_on(lines[0] - step):
        lines.insert(0, lines[0] - step)
    while step >= SMALLEST_CELL and goes_on(lines[-1]):
        lines.append(lines[-1] + step)
    return np.array(lines)


def _without_guides(view: np.ndarray, ys: np.ndarray, xs: np.ndarray) -> np.ndarray:
    """Drop the paler lines that practice sheets have through the middle of their cells."""
    ink = np.array([np.median(view[max(y - 3, 0) : y + 4, xs[0] : xs[-1]].sum(axis=0)) for y in ys])
    guides = 1 + np.flatnonzero(ink[1:-1] < 0.7 * np.minimum(ink[:-2], ink[2:]))
    return np.delete(ys, guides) if len(guides) >= max(2, len(ys) // 5) else ys


def _spans(ys: np.ndarray) -> np.ndarray:
    """The top and bottom of each row of cells between the lines at `ys`."""
    gaps = np.diff(ys)
    usual = np.median(np.repeat(gaps, np.minimum(gaps, 2 * np.median(gaps)).astype(int)))
    spans: list[tuple[int, int]] = []
    for top, gap in zip(ys, gaps, strict=False):
        if gap < max(0.6 * usual, SMALLEST_CELL):  # a gutter between boxes, or a double line
            continue
        # A line may be missing altogether.
        count = round(gap / usual) if abs(gap / usual - round(gap / usual)) < 0.15 else 1
        spans += pairwise(np.linspace(top, top + gap, count + 1).round())
    return np.array(spans, int).reshape(-1, 2)
