"""The writing in each cell of a grid, and a picture of the grid to check it by."""

import cv2
import numpy as np

from samplesift.hcl.cleaning.light import FAINTEST, paper_level
from samplesift.hcl.cleaning.masks import quantile, square
from samplesift.hcl.sheets.grid import Grid

_MARGIN = 4  # pixels of paper around the image of a cell
_PALE = 110  # grey levels from the paper
_PICTURE_SIDE = 2000
_RED, _BLUE = (230, 30, 30), (30, 110, 255)


def cut_cell(sheet: np.ndarray, grid: Grid, row: int, column: int) -> np.ndarray | None:
    """One cell, straightened and evenly lit, without its ruling or its neighbours' strokes.

    Parameters
    ----------
    sheet : ndarray
        A matrix of bytes.
    grid : Grid
        The sheet's.
    row, column : int
        Counted from 0.

    Returns
    -------
    ndarray or None
        Dark ink on white, at the sheet's resolution. None if nothing is written in the cell.
    """
    cell = _straightened(sheet, grid.corners[row, column], grid.thickness)
    cell = cell if grid.dark_ink else ~cell
    paper = np.maximum(paper_level(cv2.blur(cell, (3, 3)), min(cell.shape) // 7 + 2), cell)
    page = cv2.divide(paper - cell, paper, scale=255)
    smooth = cv2.blur(page, (3, 3))
    grain = quantile(smooth, 0.4)  # which the paper's level rides on
    ground = max(grain, _guide_level(page))
    if smooth.max() < ground + 1.5 * (grain + FAINTEST):
        return None
    writing = _writing(smooth, level=max(ground + max(1.2 * grain, smooth.max() / 10), FAINTEST))
    if writing is None:
        return None
    ink = cv2.subtract(page, float(ground), mask=cv2.dilate(writing, square(3)))
    return ~cv2.copyMakeBorder(ink, *[_MARGIN] * 4, cv2.BORDER_CONSTANT, value=0)


def _straightened(sheet: np.ndarray, corners: np.ndarray, thickness: float) -> np.ndarray:
    """What lies between a cell's lines."""
    top, right, bottom, left = np.hypot(*(corners - corners[[1, 2, 3, 0]]).T).tolist()
    width, height = (top + bottom) / 2, (left + right) / 2
    inset = min(thickness / 2 + 1 + min(width, height) / 100, min(width, height) / 4)
    straight = np.array([[0, 0], [width, 0], [width, height], [0, height]]) - inset
    to_sheet = cv2.getPerspectiveTransform(straight.astype(np.float32), corners.astype(np.float32))
    size = int(width - 2 * inset) + 1, int(height - 2 * inset) + 1
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return cv2.warpPerspective(sheet, to_sheet, size, flags=flags, borderMode=cv2.BORDER_REPLICATE)


def _guide_level(page: np.ndarray) -> int:
    """The level of pale guide lines, which reach the middle of all four sides, or else 0."""
    depth, levels = min(page.shape) // 10 + 1, []
    for view in (page, page[::-1], page.T, page.T[::-1]):
        width = view.shape[1]
        levels.append(int(view[:depth, width * 2 // 5 : width * 3 // 5 + 1].max()))
    least, second = sorted(levels)[:2]
    return second if least > 2 * FAINTEST + 3 * quantile(page, 0.5) and second < _PALE else 0


def _writing(page: np.ndarray, level: float) -> np.ndarray | None:
    """The mask of the ink that is this cell's own, if it is more than dust."""
    height, width = page.shape
    _, parts, stats, _ = cv2.connectedComponentsWithStats((page > level).view(np.uint8))
    own, largest = np.zeros(len(stats), np.uint8), 0
    for part, (left, top, across, down, _) in enumerate(stats.tolist()[1:], 1):
        right, bottom = left + across, top + down
        # What enters from outside and stays near the border is ruling, or a neighbour's.
        shallow = (
            (left == 0 and right < width / 5)
            or (top == 0 and bottom < height / 5)
            or (right == width and left > width * 0.8)
            or (bottom == height and top > height * 0.8)
        )
        middle = parts[height // 12 + 1 : -height // 12, width // 12 + 1 : -width // 12]
        around = across > width / 2 and down > height / 2 and not (middle == part).any()
        if not (shallow or around):
            own[part], largest = 1, max(largest, across, down)
    return own.take(parts) if largest > max(min(height, width) / 10, 5) else None


def draw_grid(sheet: np.ndarray, grid: Grid, empty: np.ndarray) -> np.ndarray:
    """The sheet in RGB, with its grid numbered and in red, and `empty` cells crossed in blue."""
    shrink = -(-max(sheet.shape) // _PICTURE_SIDE)
    small = cv2.resize(sheet, None, fx=1 / shrink, fy=1 / shrink, interpolation=cv2.INTER_AREA)
    picture = cv2.cvtColor(small, cv2.COLOR_GRAY2RGB)
    corners = ((grid.corners + 0.5) / shrink - 0.5).round().astype(np.int32)
    cv2.polylines(picture, list(corners.reshape(-1, 4, 2)), True, _RED, 2)
    cv2.polylines(picture, list(corners[empty][:, [0, 2, 1, 3]].reshape(-1, 2, 2)), False, _BLUE, 2)
    for cells in (corners[:, 0], corners[0]):
        for number, (x, y) in enumerate(cells[:, 0].tolist(), 1):
            cv2.putText(picture, str(number), (x + 3, y + 13), cv2.FONT_HERSHEY_PLAIN, 0.9, _BLUE)
    return picture
