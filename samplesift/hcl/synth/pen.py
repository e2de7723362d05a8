"""Kernels that distort a character's centre lines and ink them.

A glyph is 64 words, one a row, with the leftmost pixel in the highest bit. The pen's path is an
array of x, y and the radius with which the pen arrives there (0 where it is lifted).
"""

from typing import NamedTuple

import numpy as np

from samplesift.data.samples import SIDE
from samplesift.hcl.synth.strokes import Strokes
from samplesift.kernels.jit import kernel

# The most by which a writer of unsteadiness 1 departs from their habits; lengths are in ems.
GLYPH_SHEAR = 0.12
GLYPH_SWELL = 0.35
STROKE_SHIFT = 0.05
STROKE_TURN = 0.22
STROKE_STRETCH = 0.25
TREMOR = 0.012

PRESSURE = 0.25  # the most by which a stroke's width differs from the pen's, as a share
JOIN_REACH = 0.35  # strokes further apart than this are never joined
JOIN_WIDTH = 0.55  # of the stroke that the join leads to
MOST_STRETCH = 2.0  # filling the box must not turn a flat character into a square one

_FULL_ROW = np.uint64(2**64 - 1)
_ONE = np.uint64(1)


class Style(NamedTuple):
    """A writer's habits."""

    slant: float  # how far upright strokes lean to the right
    rise: float  # how far level strokes climb
    swell_x: float  # how much the left half grows at the cost of the right
    swell_y: float  # and the top at the cost of the bottom
    pen: float  # stroke width in pixels
    unsteadiness: float  # scales every random distortion
    joining: float  # the chance that the pen stays down between neighbouring strokes


@kernel
def random_word(key: np.uint64, draw: int) -> np.uint64:
    """Output number `draw` of the SplitMix64 generator seeded with `key`."""
    word = key + np.uint64(draw + 1) * np.uint64(0x9E3779B97F4A7C15)
    word = (word ^ (word >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    word = (word ^ (word >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return word ^ (word >> np.uint64(31))


@kernel
def _noise(word: np.uint64, part: int) -> float:
    """One of a word's four triangular deviates in [-1, 1]: the difference of two of its bytes."""
    pair = np.int64(word >> np.uint64(16 * part))
    return float((pair & 255) - (pair >> 8 & 255)) * (1 / 255)


@kernel
def trace(strokes: Strokes, style: Style, character: int, key: np.uint64, path: np.ndarray) -> int:
    """Fill `path` with the character as this writer forms it this time; return its length."""
    points, amount = strokes.points, style.unsteadiness
    warp = random_word(key, SIDE)  # the draws before this one belong to `roughen`
    slant = style.slant + amount * GLYPH_SHEAR * _noise(warp, 0)
    rise = style.rise + amount * GLYPH_SHEAR * _noise(warp, 1)
    swell_x = style.swell_x + amount * GLYPH_SWELL * _noise(warp, 2)
    swell_y = style.swell_y + amount * GLYPH_SWELL * _noise(warp, 3)
    length = 0
    for stroke in range(strokes.first_stroke[character], strokes.first_stroke[character + 1]):
        first, last = strokes.first_point[stroke], strokes.first_point[stroke + 1] - 1
        pose = random_word(key, SIDE + 3 * length + 1)
        touch = random_word(key, SIDE + 3 * length + 2)
        mid_x = (points[first, 0] + points[last, 0]) / 2
        mid_y = (points[first, 1] + points[last, 1]) / 2
        new_x = mid_x + amount * STROKE_SHIFT * _noise(pose, 0)
        new_y = mid_y + amount * STROKE_SHIFT * _noise(pose, 1)
        turn = amount * STROKE_TURN * _noise(pose, 2)
        stretch = 1 + amount * STROKE_STRETCH * _noise(pose, 3)
        radius = style.pen / 2 * (1 + PRESSURE * _noise(touch, 0))
        start = length
        for point in range(first, last + 1):
            tremor = random_word(key, SIDE + 3 * length + 3)
            dx, dy = points[point, 0] - mid_x, points[point, 1] - mid_y
            x = new_x + stretch * dx - turn * dy + amount * TREMOR * _noise(tremor, 0)
            y = new_y + stretch * dy + turn * dx + amount * TREMOR * _noise(tremor, 1)
            path[length, 0] = x + swell_x * (0.25 - x * x) - slant * y
            path[length, 1] = y + swell_y * (0.25 - y * y) - rise * x
            path[length, 2] = radius
            length += 1
        path[start, 2] = 0
        if start and (touch >> np.uint64(48)) < style.joining * 2**16:
            gap_x, gap_y = path[start, 0] - path[start - 1, 0], path[start, 1] - path[start - 1, 1]
            if gap_x * gap_x + gap_y * gap_y < JOIN_REACH * JOIN_REACH:
                path[start, 2] = JOIN_WIDTH * radius
    return length


@kernel
def fit(path: np.ndarray, length: int, pen: float) -> None:
    """Scale the path to pixels, so that its ink fills the box."""
    left = right = path[0, 0]
    top = bottom = path[0, 1]
    for point in range(length):
        left, right = min(left, path[point, 0]), max(right, path[point, 0])
        top, bottom = min(top, path[point, 1]), max(bottom, path[point, 1])
    scale_x = (SIDE - pen) / max(right - left, (bottom - top) / MOST_STRETCH)
    scale_y = (SIDE - pen) / max(bottom - top, (right - left) / MOST_STRETCH)
    for point in range(length):
        path[point, 0] = (path[point, 0] - (left + right) / 2) * scale_x + (SIDE - 1) / 2
        path[point, 1] = (path[point, 1] - (top + bottom) / 2) * scale_y + (SIDE - 1) / 2


@kernel
def _pixel_after(position: float) -> int:
    """The first pixel whose centre lies past `position`, from 0 to SIDE."""
    return int(min(max(position + 1, 0.0), float(SIDE)))


@kernel
def _pixels_from(pixel: int) -> np.uint64:
    """A row that is inked from `pixel` on. Two shifts, since one by 64 is undefined."""
    half = pixel >> 1
    return _FULL_ROW >> np.uint64(half) >> np.uint64(pixel - half)


@kernel
def ink(path: np.ndarray, length: int, rows: np.ndarray) -> None:
    """Sweep a square nib along each segment, which inks one run of pixels in every row it meets."""
    for point in range(1, length):
        if path[point, 2] == 0:
            continue
        upper = point - (path[point - 1, 1] < path[point, 1])
        lower = 2 * point - 1 - upper
        x, y = path[upper, 0], path[upper, 1]
        dx, dy = path[lower, 0] - x, max(path[lower, 1] - y, 1e-9)
        # A square nib draws diagonals wider than level lines, so it shrinks to make up for that.
        nib = path[point, 2] * np.sqrt(dx * dx + dy * dy) / (abs(dx) + dy)
        slope = dx / dy
        for row in range(_pixel_after(y - nib), _pixel_after(y + dy + nib)):
            enters = slope * max(row - y - nib, 0.0)
            leaves = slope * min(row - y + nib, dy)
            begin = _pixel_after(x - nib + min(enters, leaves))
            end = _pixel_after(x + nib + max(enters, leaves))
            rows[np.uint64(row)] |= _pixels_from(begin) ^ _pixels_from(end)


@kernel
def roughen(key: np.uint64, rows: np.ndarray) -> None:
    """Blank one edge pixel in eight, as thresholding a scan does."""
    above = np.uint64(0)
    for row in range(SIDE):
        here = rows[row]
        below = rows[row + 1] if row + 1 < SIDE else np.uint64(0)
        inner = here & above & below & (here << _ONE) & (here >> _ONE)
        word = random_word(key, row)
        # ANDing a word with two rotations of itself leaves each bit set with chance 1/8.
        chosen = word & (word << np.uint64(21) | word >> np.uint64(43))
        chosen &= word << np.uint64(47) | word >> np.uint64(17)
        rows[row] = inner | (here & ~chosen)
        above = here


@kernel
def draw_glyphs(
    strokes: Strokes,
    style: Style,
    characters: np.ndarray,
    keys: np.ndarray,
    path: np.ndarray,
    glyphs: np.ndarray,
) -> None:
    """Draw into blank `glyphs`. `keys` has a seed for every character; `path` is scratch space."""
    for index in range(len(characters)):
        character = characters[index]
        length = trace(strokes, style, character, keys[character], path)
        fit(path, length, style.pen)
        ink(path, length, glyphs[index])
        roughen(keys[character], glyphs[index])
