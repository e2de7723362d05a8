"""Gradient features in 8 directions, with moment or pseudo-2D normalisation.

The image itself is never warped. Normalisation only says where each pixel's gradient is counted,
so strokes keep their true directions: Liu's normalisation-cooperated extraction.
"""

import numpy as np

from samplesift.data.samples import SIDE
from samplesift.kernels.jit import kernel
from samplesift.kernels.simd import (
    absolute,
    below,
    convert,
    fma,
    load,
    lowest_bit,
    maximum,
    minimum,
    root,
    splat,
    store,
    total,
    view,
)

CELLS = 32
"""Gradients are first counted on this fine grid, which the Gaussian windows then sample."""
REACH = 2.3
"""The box spans this many standard deviations of the ink on either side of its centre."""
STRIP_STRENGTH = 0.75
"""How far the outer strips follow their own moments rather than the middle strip's."""
EQUALISING = 0.3
"""The share of the pseudo-2D mapping that spreads the ink evenly."""
LEVEL = 40
"""The root mean square of a feature vector, which leaves headroom in a byte."""

_PLACES = np.arange(SIDE, dtype=np.float32)


def gradient_features(canvases: np.ndarray, grid: int, pseudo_2d: bool) -> np.ndarray:
    """Bytes by cell row, cell column and direction (clockwise from rightwards)."""
    centres = (np.arange(CELLS) + 0.5) * grid / CELLS - (np.arange(grid)[:, None] + 0.5)
    windows = np.exp(-2 * centres**2).astype(np.float32)  # sigma is half a cell
    windows[windows < 1e-4] = 0
    features = np.empty((len(canvases), 8 * grid * grid), np.uint8)
    _extract_all(canvases, windows, pseudo_2d, features)
    return features


@kernel
def _extract_all(
    canvases: np.ndarray, windows: np.ndarray, pseudo_2d: bool, features: np.ndarray
) -> None:
    image = np.zeros((SIDE + 2, SIDE + 16), np.float32)  # pixel (y, x) is at [y + 1, x + 1]
    shares = np.zeros((2, 3, SIDE), np.float32)
    maps = np.zeros((2, 3, SIDE), np.float32)
    for i in range(len(canvases)):
        for y in range(SIDE):
            store(image, (y + 1, 1), convert(load(canvases, (i, y, 0), SIDE), np.float32))
        _normalise(image, pseudo_2d, shares, maps)
        _sample(_count_gradients(image, shares, maps), windows, features[i])


@kernel
def _normalise(image: np.ndarray, pseudo_2d: bool, shares: np.ndarray, maps: np.ndarray) -> None:
    """Liu and Marukawa's pseudo-2D normalisation: three soft strips each way, with a map each.

    Axis 0 is x. Column x belongs to strip s by `shares[0, s, x]`, and `maps[1, s, y]` is where
    that strip sends row y, in cells; and likewise with the axes swapped.
    """
    for axis in range(2):
        for strip in range(3):
            store(shares, (axis, strip, 0), splat(np.float32(strip == 1), SIDE))
    _project(image, shares, maps)
    moments = _moments(maps[0, 1]), _moments(maps[1, 1])
    spans = moments[0][1] + moments[0][2], moments[1][1] + moments[1][2]
    if pseudo_2d:
        for axis in range(2):
            outwards = (load(_PLACES, 0, SIDE) - moments[axis][0]) * (2 / spans[axis])
            first = minimum(maximum(outwards * -1, 0), 1) * STRIP_STRENGTH
            last = minimum(maximum(outwards, 0), 1) * STRIP_STRENGTH
            store(shares, (axis, 0, 0), first)
            store(shares, (axis, 1, 0), (first + last) * -1 + 1)
            store(shares, (axis, 2, 0), last)
        _project(image, shares, maps)
    for axis in range(2):
        # The shorter side grows less, so that a flat character stays flat.
        size = CELLS * np.sqrt(np.sin(min(spans[axis] / spans[1 - axis], 1.0) * np.pi / 2))
        for strip in range(3):
            _profile_to_map(maps[axis, strip], pseudo_2d, size)


@kernel
def _project(image: np.ndarray, shares: np.ndarray, profiles: np.ndarray) -> None:
    """Each strip's ink, summed onto the axis along which it lies."""
    for strip in range(3):
        columns = splat(np.float32(0), SIDE)
        for y in range(SIDE):
            row = load(image, (y + 1, 1), SIDE)
            columns = fma(row, shares[1, strip, y], columns)
            profiles[1, strip, y] = total(row * load(shares, (0, strip, 0), SIDE))
        store(profiles, (0, strip, 0), columns)


@kernel
def _moments(profile: np.ndarray) -> tuple[float, float, float]:
    """The centre of the ink, and its reach before and after the centre."""
    ink, places = load(profile, 0, SIDE), load(_PLACES, 0, SIDE)
    centre = total(ink * places) / (total(ink) + 1e-6)
    after = ink * minimum(maximum(places - centre + 0.5, 0), 1)
    before, squares = ink - after, (places - centre) * (places - centre)
    return (
        centre,
        REACH * np.sqrt(total(before * squares) / (total(before) + 1e-6) + 1),
        REACH * np.sqrt(total(after * squares) / (total(after) + 1e-6) + 1),
    )


@kernel
def _profile_to_map(profile: np.ndarray, bends: bool, size: float) -> None:
    """Send the centre to the middle of the grid. If the map `bends`, a parabola also sends both
    ends of the reach to the borders, and crowded stretches are given more room."""
    centre, before, after = _moments(profile)
    offsets = load(_PLACES, 0, SIDE) - centre
    mapped = offsets * (1 / (before + after))
    if bends:
        inside = minimum(maximum(offsets, -before), after)
        bend = (before - after) / (2 * before * after * (before + after))
        mapped += inside * (inside + (before - after)) * bend
        mass, passed = total(load(profile, 0, SIDE)) + 1e-6, 0.0
        for i in range(SIDE):
            passed, profile[i] = passed + profile[i], passed + profile[i] / 2
        evened = (load(profile, 0, SIDE) * (1 / mass) - 0.5) * 0.8
        mapped += (evened - mapped) * EQUALISING
    store(profile, 0, mapped * size + CELLS / 2)


@kernel
def _count_gradients(image: np.ndarray, shares: np.ndarray, maps: np.ndarray) -> np.ndarray:
    """Split each Sobel gradient between its two nearest directions, and add them to its cell."""
    counts = np.zeros(CELLS * CELLS * 8, np.float32)
    slots, parts = np.empty((2, SIDE), np.uint32), np.empty((2, SIDE), np.float32)
    for y in range(SIDE):
        falling = load(image, (y + 2, 2), SIDE) - load(image, (y, 0), SIDE)
        rising = load(image, (y, 2), SIDE) - load(image, (y + 2, 0), SIDE)
        gx = falling + rising + (load(image, (y + 1, 2), SIDE) - load(image, (y + 1, 0), SIDE)) * 2
        gy = falling - rising + (load(image, (y + 2, 1), SIDE) - load(image, (y, 1), SIDE)) * 2
        wide, tall = absolute(gx), absolute(gy)
        edges = ~below(wide + tall, 0.5)
        if not edges:
            continue

        across = down = splat(np.float32(0), SIDE)
        for strip in range(3):
            across = fma(load(maps, (0, strip, 0), SIDE), shares[1, strip, y], across)
            down = fma(load(shares, (0, strip, 0), SIDE), maps[1, strip, y], down)
        column = convert(minimum(maximum(across, 0), CELLS - 1), np.uint32)
        cell = (convert(minimum(maximum(down, 0), CELLS - 1), np.uint32) * CELLS + column) * 8

        # Three sign bits name the octant, and so its straight and its diagonal direction.
        left, up = view(gx, np.uint32) >> 31, view(gy, np.uint32) >> 31
        steep = view(wide - tall, np.uint32) >> 31
        store(slots, (0, 0), cell + left * 4 + steep * ((up - left) * 4 + 2))
        store(slots, (1, 0), cell + up * 4 + (left ^ up) * 2 + 1)
        store(parts, (0, 0), absolute(wide - tall))
        store(parts, (1, 0), minimum(wide, tall) * np.sqrt(2))
        while edges:
            x = np.uint64(lowest_bit(edges))
            edges &= edges - np.uint64(1)
            counts[slots[0, x]] += parts[0, x]
            counts[slots[1, x]] += parts[1, x]
    return counts


@kernel
def _sample(counts: np.ndarray, windows: np.ndarray, features: np.ndarray) -> None:
    """Gaussian windows, then the square root, which makes the features more nearly normal."""
    grid = len(windows)
    band, sampled = np.empty(CELLS * 8, np.float32), np.empty(len(features), np.float32)
    mass = splat(np.float32(0), 8)
    for row in range(grid):
        for start in range(0, CELLS * 8, 64):
            sums = splat(np.float32(0), 64)
            for y in range(CELLS):
                if windows[row, y]:
                    sums = fma(load(counts, y * CELLS * 8 + start, 64), windows[row, y], sums)
            store(band, start, sums)
        for column in range(grid):
            cell = splat(np.float32(0), 8)
            for x in range(CELLS):
                cell = fma(load(band, 8 * x, 8), windows[column, x], cell)
            store(sampled, 8 * (row * grid + column), cell)
            mass += cell
    gain = LEVEL**2 * len(features) / (total(mass) + 1e-6)
    for at in range(0, len(features), 8):
        levels = minimum(root(load(sampled, at, 8) * gain) + 0.5, 255)
        store(features, at, convert(levels, np.uint8))
