"""From any scan to a canvas: 64 x 64 grey levels, paper 0 and ink 255, cropped to the ink.

Everything that makes two scans of one glyph differ (polarity, contrast, margins, size and specks
of dust) is settled here, once, for every kind of feature.
"""

import numpy as np

from samplesift.data.samples import SIDE, Bitmaps, Scans
from samplesift.kernels.jit import kernel
from samplesift.kernels.simd import (
    absolute,
    below,
    byte_distance,
    convert,
    fma,
    greatest,
    least,
    load,
    maximum,
    minimum,
    popcount,
    splat,
    store,
    total,
)

_INK_CODES = {"auto": 0, "dark": 1, "light": 2}
_THRESHOLDS = 8  # tried by Otsu's criterion, evenly spaced between the darkest and lightest pixel
# Shares of the contrast. Clean paper gets the first; grainy paper gets more, up to the second.
_PAPER = 0.06, 0.2  # anything fainter is paper
_EDGE = 0.2, 0.5  # anything stronger counts when cropping
_DUST = 0.005  # of the ink: a detached outer blot smaller than this is cropped away
_GRAINS = 2  # further pixels of dust on grainy paper
_BLANK = 0.0, 0.0, 0.0, 0.0, 0.0
_CENTRES = np.arange(SIDE, dtype=np.float32) + 0.5


def to_canvas(glyphs: Scans | Bitmaps, margin: int = 0) -> np.ndarray:
    """An (n, 64, 64) array of bytes, `margin` pixels clear of ink. A blank image stays empty."""
    if isinstance(glyphs, Bitmaps):  # framed, so that even a full box has some paper
        framed = np.pad(glyphs.packed, [(0, 0), (1, 0), (0, 0)])
        glyphs = Scans.of(np.unpackbits(framed, axis=-1) * np.uint8(255), "light")
    canvases = np.zeros((len(glyphs.starts), SIDE, SIDE), np.uint8)
    pixels, starts, shapes, ink = glyphs
    _draw_all(pixels, starts, shapes, _INK_CODES[ink], SIDE - 2 * margin, canvases)
    return canvases


@kernel
def _draw_all(
    pixels: np.ndarray,
    starts: np.ndarray,
    shapes: np.ndarray,
    ink: int,
    size: int,
    canvases: np.ndarray,
) -> None:
    for i in range(len(starts)):
        height, width = shapes[i, 0], shapes[i, 1]
        scan = pixels[starts[i] : starts[i] + height * width]
        low, dark, light, high, dark_share = _levels(scan)
        if dark == light:
            continue
        dark_ink = ink == 1 or (
            ink == 0 and _ink_is_dark(scan, width, (dark + light) / 2, dark_share)
        )
        paper, contrast = (255 - light if dark_ink else dark), light - dark
        page = _light_on_dark(scan, width, 255 if dark_ink else 0)
        # Paper strays as far towards the ink as it does away from it, where it is not clipped.
        grain = (high - light if dark_ink else dark - low) / contrast
        grain *= 1.5 if (high == 255 if dark_ink else low == 0) else 1
        edge = paper + contrast * min(max(1.25 * grain, _EDGE[0]), _EDGE[1])
        box = _ink_box(page, int(edge), _GRAINS if grain > _EDGE[1] / 2 else 0)
        floor = paper + contrast * min(max(grain / 2, _PAPER[0]), _PAPER[1])
        _draw(page, box, np.float32(floor), size, canvases[i])


@kernel
def _levels(scan: np.ndarray) -> tuple[float, float, float, float, float]:
    """The lowest, mean dark, mean light and highest level, and the share of dark pixels."""
    whole = len(scan) - len(scan) % 64
    lows, highs, sums = splat(scan[0], 64), splat(scan[0], 64), splat(np.uint64(0), 8)
    for at in range(0, whole, 64):
        values = load(scan, at, 64)
        lows, highs = minimum(lows, values), maximum(highs, values)
        sums += byte_distance(values, splat(np.uint8(0), 64))
    low, high, everything = np.int64(least(lows)), np.int64(greatest(highs)), np.int64(total(sums))
    for at in range(whole, len(scan)):
        low, high, everything = min(low, scan[at]), max(high, scan[at]), everything + scan[at]
    if high - low < 8:
        return _BLANK

    dark, light, share = _otsu(scan, everything, low, high)
    contrast, middle = light - dark, (dark + light) / 2
    # Grain splits into two close levels with many pixels between them. Any ink lies far beyond.
    if contrast < 40:
        undecided = _below(scan, int(middle + contrast / 4) + 1)[0]
        undecided -= _below(scan, int(middle - contrast / 4) + 1)[0]
        grainy, far = undecided > 0.1 * len(scan), max(middle - low, high - middle)
        if grainy and far > max(3.3 * contrast, 12):
            first, last = (
                (low, middle - 2.5 * contrast)
                if middle - low == far
                else (middle + 2.5 * contrast, high)
            )
            dark, light, share = _otsu(scan, everything, int(first), int(last))
        elif contrast < 24 and min(dark - low, high - light) > 0.6 * contrast:
            return _BLANK
    return float(low), dark, light, float(high), share


@kernel
def _otsu(scan: np.ndarray, everything: int, low: int, high: int) -> tuple[float, float, float]:
    """The best split above `low` and up to `high`: the two mean levels, and the darker's share."""
    best, levels = -1.0, (0.0, 0.0, 0.0)
    for step in range(1, _THRESHOLDS + 1):
        count, darkness = _below(scan, low + 1 + max(high - low - 1, 0) * step // (_THRESHOLDS + 1))
        dark, light = darkness / count, (everything - darkness) / (len(scan) - count)
        separation = count * (len(scan) - count) * (light - dark) ** 2
        if separation > best:
            best, levels = separation, (dark, light, count / len(scan))
    return levels


@kernel
def _below(scan: np.ndarray, limit: int) -> tuple[int, int]:
    """The number and the sum of the levels below `limit`."""
    whole, limit = len(scan) - len(scan) % 64, min(max(limit, 0), 255)
    count, shortfalls = 0, splat(np.uint64(0), 8)
    for at in range(0, whole, 64):
        values = load(scan, at, 64)
        count += popcount(below(values, limit))
        shortfalls += byte_distance(minimum(values, limit), splat(np.uint8(limit), 64))
    shortfall = np.int64(total(shortfalls))
    for at in range(whole, len(scan)):
        count += scan[at] < limit
        shortfall += max(limit - scan[at], 0)
    return count, int(count * limit - shortfall)


@kernel
def _ink_is_dark(scan: np.ndarray, width: int, middle: float, dark_share: float) -> bool:
    """Ink is the rarer level. Where that says little, paper is what the rim and corners show."""
    height = len(scan) // width
    last_row = len(scan) - width
    if abs(dark_share - 0.5) > 0.15 and max(height, width) < 3 * min(height, width):
        return dark_share < 0.5
    rim = corners = 0
    for x in range(width):
        rim += int(scan[x] < middle) + int(scan[last_row + x] < middle)
    for at in range(0, len(scan), width):
        rim += int(scan[at] < middle) + int(scan[at + width - 1] < middle)
    for at in (0, width - 1, last_row, len(scan) - 1):
        corners += scan[at] < middle
    return dark_share + rim / (2 * (width + height)) + corners / 4 < 1.5


@kernel
def _light_on_dark(scan: np.ndarray, width: int, flip: int) -> np.ndarray:
    """The scan with light ink, and with empty columns on the right so that vectors fit."""
    page = np.zeros((len(scan) // width, width + -width % 64 + 64), np.uint8)
    whole = width - width % 16
    for y in range(len(page)):
        for x in range(0, whole, 16):
            store(page, (y, x), load(scan, y * width + x, 16) ^ flip)
        for x in range(whole, width):
            page[y, x] = scan[y * width + x] ^ flip
    return page


@kernel
def _ink_box(page: np.ndarray, level: int, grains: int) -> tuple[int, int, int, int]:
    """Top, bottom, left and right of the pixels above `level`, of which a few may be `grains`."""
    in_rows = np.zeros(page.shape[0], np.uint16)
    in_columns = np.zeros(page.shape[1], np.uint16)
    for x in range(0, page.shape[1] - 64, 64):
        counts = splat(np.uint16(0), 64)
        for y in range(len(page)):
            inked = minimum(maximum(load(page, (y, x), 64), level) - level, 1)
            counts += convert(inked, np.uint16)
            in_rows[y] += 64 - popcount(below(inked, 1))
        store(in_columns, x, counts)
    top, bottom = _span(in_rows, grains)
    left, right = _span(in_columns, grains)
    return top, bottom, left, right


@kernel
def _span(counts: np.ndarray, grains: int) -> tuple[int, int]:
    """Where the ink starts and ends, not counting specks that stand apart from it."""
    ink = 0.0
    for count in counts:
        ink += count
    dust = min(ink * _DUST + grains, ink / 10)
    start, passed = 0, float(counts[0])
    while passed <= dust and start < len(counts) - 1:
        start += 1
        passed += counts[start]
    end, passed = len(counts), float(counts[-1])
    while passed <= dust and end > start + 1:
        end -= 1
        passed += counts[end - 1]
    while start > 0 and counts[start - 1]:
        start -= 1
    while end < len(counts) and counts[end]:
        end += 1
    return start, end


@kernel
def _draw(
    page: np.ndarray, box: tuple[int, int, int, int], paper: float, size: int, canvas: np.ndarray
) -> None:
    """Scale the box's longer side to `size`, centre it, and stretch the contrast."""
    top, bottom, left, right = box
    height, width = bottom - top, right - left
    step = max(height, width) / size
    down, down_reach = _filter(height, step)
    across, across_reach = _filter(width, step)

    squeezed = np.empty((SIDE, width + -width % 64), np.float32)
    for y in range(SIDE):
        for x in range(0, width, 64):
            sums = splat(np.float32(0), 64)
            for source in range(down_reach[y, 0], down_reach[y, 1]):
                levels = convert(load(page, (top + source, left + x), 64), np.float32)
                sums = fma(maximum(levels - paper, 0), down[source, y], sums)
            store(squeezed, (y, x), sums)

    drawn = np.empty((SIDE, SIDE), np.float32)
    mass = energy = splat(np.float32(0), 16)
    for x in range(0, SIDE, 16):
        for y in range(0, SIDE, 4):
            a = b = c = d = splat(np.float32(0), 16)
            for source in range(across_reach[x, 0], across_reach[x + 15, 1]):
                weights = load(across, (source, x), 16)
                a = fma(weights, squeezed[y, source], a)
                b = fma(weights, squeezed[y + 1, source], b)
                c = fma(weights, squeezed[y + 2, source], c)
                d = fma(weights, squeezed[y + 3, source], d)
            store(drawn, (y, x), a)
            store(drawn, (y + 1, x), b)
            store(drawn, (y + 2, x), c)
            store(drawn, (y + 3, x), d)
            mass += a + b + c + d
            energy += a * a + b * b + c * c + d * d

    # Shrinking pales a thin pen, so full ink is measured here: the level of the average bit of ink.
    gain = 255 * total(mass) / total(energy)
    for y in range(SIDE):
        scaled = minimum(load(drawn, (y, 0), SIDE) * gain + 0.5, 255)
        store(canvas, (y, 0), convert(scaled, np.uint8))


@kernel
def _filter(length: int, step: float) -> tuple[np.ndarray, np.ndarray]:
    """Triangle weights from each source pixel to the 64 outputs, and each output's source range."""
    radius = max(step, 1.0)
    offset = (length - 1) / 2 - step * SIDE / 2
    if step == 1:
        offset = np.floor(offset) + 0.5  # copy whole pixels where there is nothing to scale
    centres = load(_CENTRES, 0, SIDE) * step + offset
    weights = np.empty((length, SIDE), np.float32)
    sums = splat(np.float32(0), SIDE)
    for source in range(-int(2 * radius) - 1, length + int(2 * radius) + 1):
        triangle = maximum(absolute(centres - source) * -1 + radius, 0)
        sums += triangle
        if 0 <= source < length:
            store(weights, (source, 0), triangle)
    scale = splat(np.float32(1), SIDE) / maximum(sums, 1e-6)
    for source in range(length):
        store(weights, (source, 0), load(weights, (source, 0), SIDE) * scale)

    reach = np.empty((SIDE, 2), np.int64)
    for output in range(SIDE):
        centre = (output + 0.5) * step + offset
        reach[output, 0] = max(int(np.floor(centre - radius)) + 1, 0)
        reach[output, 1] = min(int(np.ceil(centre + radius)), length)
    return weights, reach
