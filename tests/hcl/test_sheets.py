import cv2
import numpy as np
import pytest

from samplesift.hcl.sheets.cells import cut_cell
from samplesift.hcl.sheets.grid import find_grid
from tests.made import glyphs
from tests.spoiling import photograph, ruled_sheet, shadow, snapshot

CELL = 60
WRITING = glyphs(6, 8) * np.uint8(255)
WRITING[2, 3] = 0
SHEET = ruled_sheet(WRITING, CELL, 2)
RULING = ruled_sheet(0 * WRITING, CELL, 2) == 0
Y, X = np.indices(SHEET.shape, np.float32)


def without(mask):
    return np.where(RULING & mask, 255, SHEET).astype(np.uint8)


def shape_of(sheet):
    grid = find_grid(sheet)
    return None if grid is None else grid.corners.shape[:2]


def inked_box(image):
    """The ink's box, scaled and blurred, as a unit vector."""
    left, top, width, height = cv2.boundingRect((image > image.max() / 3).view(np.uint8))
    box = cv2.resize(
        image[top : top + height, left : left + width], (12, 12), interpolation=cv2.INTER_AREA
    )
    return box.ravel() / np.linalg.norm(box)


VARIANTS = {
    "plain": lambda rng: SHEET,
    "small cells": lambda rng: ruled_sheet(WRITING, 36, 1),
    "large cells": lambda rng: ruled_sheet(WRITING, 200, 7),
    "pale lines": lambda rng: ruled_sheet(WRITING, CELL, 1, shade=190),
    "light on dark": lambda rng: ~SHEET,
    "broken lines": lambda rng: without(
        np.kron(rng.random((48, 60)) < 0.2, np.ones((10, 10), bool))
    ),
    "dotted lines": lambda rng: without((X + Y) % 8 < 4),
    "a missing line": lambda rng: without((Y >= 3 * CELL) & (Y < 3 * CELL + 2)),
    "no outer line": lambda rng: without(X < CELL + 2),
    "skewed": lambda rng: snapshot(SHEET, rng, -11, 0, desk=255),
    "bent": lambda rng: cv2.remap(SHEET, X, Y + 4 * np.sin(X / 130), 1, borderValue=255),
    "photographed": lambda rng: photograph(shadow(snapshot(SHEET, rng, 4, 0.04), rng), rng),
}


@pytest.mark.parametrize("variant", VARIANTS)
def test_each_cell_holds_its_own_glyph_and_no_ruling(variant, rng):
    sheet = VARIANTS[variant](rng)
    grid = find_grid(sheet)
    assert grid.corners.shape[:2] == (6, 8)
    for row, column in np.ndindex(6, 8):
        cell = cut_cell(sheet, grid, row, column)
        if (row, column) == (2, 3):
            assert cell is None
        else:
            assert inked_box(~cell) @ inked_box(WRITING[row, column]) > 0.85


def test_corners_lie_on_the_middle_of_the_lines():
    grid = find_grid(SHEET)
    expected = np.dstack(np.meshgrid(np.arange(1, 9), np.arange(1, 7))) * CELL + 0.5
    assert np.abs(grid.corners[:, :, 0] - expected).max() < 0.6


def test_rows_of_long_level_strokes_are_no_lines():
    writing = np.zeros_like(WRITING)
    writing[:, :, 30:34] = 255
    assert shape_of(ruled_sheet(writing, CELL, 1, shade=120)) == (6, 8)


def test_boxes_with_gutters_between_them_are_cells():
    box = np.pad(np.pad(~WRITING[0, 0], 6, constant_values=255), 2)
    assert shape_of(np.tile(np.pad(box, 9, constant_values=255), (4, 5))) == (4, 5)


def test_pale_guides_inside_the_cells_do_not_divide_them():
    sheet = SHEET.copy()
    for view in (sheet, sheet.T):
        view[CELL * 3 // 2 : -CELL : CELL, CELL:-CELL] &= 0xBF
    assert shape_of(sheet) == (6, 8)


def test_a_stroke_from_the_next_cell_is_left_out():
    sheet = SHEET.copy()
    sheet[3 * CELL + 20 : 3 * CELL + 24, 4 * CELL - 5 : 4 * CELL + 9] = 0
    assert cut_cell(sheet, find_grid(sheet), 2, 3) is None


@pytest.mark.parametrize("kind", ["blank", "noise", "writing", "dense writing", "lined", "tiny"])
def test_a_page_without_a_grid_has_none(kind, rng):
    page = {
        "blank": np.full((300, 400), 255, np.uint8),
        "noise": rng.integers(0, 256, (300, 400), np.uint8),
        "writing": without(True),
        "dense writing": ~np.block([list(row) for row in WRITING]),
        "lined": without(Y % CELL >= 2),
        "tiny": np.zeros((1, 3), np.uint8),
    }[kind]
    assert find_grid(page) is None
