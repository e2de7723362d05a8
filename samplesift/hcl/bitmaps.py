"""Size normalisation of binary glyphs. A glyph is 64 words; bit x of word y is the pixel (y, x)."""

import numpy as np

from samplesift.data.samples import SIDE, Bitmaps, Scans
from samplesift.hcl.canvas import to_canvas
from samplesift.kernels.jit import kernel
from samplesift.kernels.simd import load, lowest_bit, store

INK_LEVEL = 100
"""Canvas levels from here up are ink. It lies below the middle so that faint strokes stay whole."""

RUN_WEIGHTS = (1 << 16) // (np.arange(SIDE + 1) + 2)
"""The density along a run of each length, in fixed point so that every processor agrees."""

_ONE = np.uint64(1)


def to_words(glyphs: Scans | Bitmaps) -> np.ndarray:
    """Binarise into an (n, 64) array of words. Scans are enlarged first."""
    if isinstance(glyphs, Scans):
        packed = np.packbits(to_canvas(glyphs) >= INK_LEVEL, bitorder="little")
        return packed.view(np.uint64).reshape(-1, SIDE)
    words = glyphs.packed.copy().view(np.uint64).reshape(-1, SIDE)
    _mirror_bytes(words)
    return words


def to_pixels(words: np.ndarray) -> np.ndarray:
    """An (n, 64, 64) array of zeros and ones."""
    return np.unpackbits(words.view(np.uint8), bitorder="little").reshape(-1, SIDE, SIDE)


@kernel
def _mirror_bytes(words: np.ndarray) -> None:
    """Reverse the bits of each byte, by swapping nibbles, then pairs, then neighbours."""
    for i in range(len(words)):
        rows = load(words, (i, 0), SIDE)
        rows = (rows >> 4) & 0x0F0F0F0F0F0F0F0F | (rows & 0x0F0F0F0F0F0F0F0F) << 4
        rows = (rows >> 2) & 0x3333333333333333 | (rows & 0x3333333333333333) << 2
        rows = (rows >> 1) & 0x5555555555555555 | (rows & 0x5555555555555555) << 1
        store(words, (i, 0), rows)


@kernel
def normalise(words: np.ndarray, by_density: bool) -> None:
    """Crop each glyph and spread it over the box, in place: linearly, or by line density."""
    columns = np.empty(SIDE, np.uint64)
    across = np.zeros(SIDE + 1, np.int64)
    down = np.zeros(SIDE + 1, np.int64)
    for rows in words:
        for y in range(SIDE):
            columns[y] = rows[y]
        _transpose(columns)
        top, bottom = _extent(rows)
        left, right = _extent(columns)
        if top == SIDE:
            continue
        if by_density:
            _line_density(rows[top:bottom], across)
            _line_density(columns[left:right], down)
        height, width = bottom - top, right - left
        _spread(columns, left, right, across, _new_length(width, height), rows)
        _transpose(rows)
        _spread(rows, top, bottom, down, _new_length(height, width), columns)
        for y in range(SIDE):
            rows[y] = columns[y]


@kernel
def _transpose(words: np.ndarray) -> None:
    """Swap the off-diagonal quarters of blocks of 64, 32, ... 2 bits a side."""
    _swap_quarters(words, 32, np.uint64(0x00000000FFFFFFFF))
    _swap_quarters(words, 16, np.uint64(0x0000FFFF0000FFFF))
    _swap_quarters(words, 8, np.uint64(0x00FF00FF00FF00FF))
    _swap_quarters(words, 4, np.uint64(0x0F0F0F0F0F0F0F0F))
    _swap_quarters(words, 2, np.uint64(0x3333333333333333))
    _swap_quarters(words, 1, np.uint64(0x5555555555555555))


@kernel(forceinline=True)
def _swap_quarters(words: np.ndarray, half: int, left_bits: np.uint64) -> None:
    shift = np.uint64(half)
    for block in range(0, SIDE, 2 * half):
        for y in range(block, block + half):
            differing = (words[y] >> shift ^ words[y + half]) & left_bits
            words[y] ^= differing << shift
            words[y + half] ^= differing


@kernel
def _extent(lines: np.ndarray) -> tuple[int, int]:
    start, end = 0, SIDE
    while start < end and not lines[start]:
        start += 1
    while start < end and not lines[end - 1]:
        end -= 1
    return start, end


@kernel
def _new_length(side: int, other: int) -> int:
    """The longer side fills the box. The shorter grows less, so that 一 does not become a block."""
    return int(SIDE * np.sqrt(np.sin(min(side / other, 1.0) * np.pi / 2)) + 0.5)


@kernel
def _line_density(lines: np.ndarray, density: np.ndarray) -> None:
    """Sum, over every second line, the weight of the stroke or gap that each pixel lies in."""
    for x in range(SIDE + 1):
        density[x] = 0
    for y in range(0, len(lines), 2):
        edges = lines[y] ^ lines[y] << _ONE
        start = lowest_bit(edges)
        edges &= edges - _ONE
        weight = 0
        while edges:
            end = lowest_bit(edges)
            edges &= edges - _ONE
            density[np.uint64(start)] += RUN_WEIGHTS[np.uint64(end - start)] - weight
            start, weight = end, RUN_WEIGHTS[np.uint64(end - start)]
        # The last run counts only if it is a stroke that reaches the border.
        density[start] += RUN_WEIGHTS[SIDE - start] * np.int64(lines[y] >> np.uint64(63)) - weight
    running = 0
    for x in range(SIDE):
        running += density[x]
        density[x] = running


@kernel
def _spread(
    lines: np.ndarray, start: int, end: int, density: np.ndarray, length: int, spread: np.ndarray
) -> None:
    """Share `length` lines out, half evenly and half by density. No line is dropped: lines that
    land together are merged, so a thin stroke survives."""
    mass = 0
    for i in range(start, end):
        mass += density[i]
    even = mass // (end - start) + 1
    scale = length / (mass + even * (end - start))
    for i in range(SIDE):
        spread[i] = 0
    margin, reached, first = (SIDE - length) // 2, 0, 0
    for i in range(start, end):
        middle = min(int((reached + (density[i] + even) / 2) * scale), length - 1)
        reached += density[i] + even
        last = int(reached * scale + 0.5)
        spread[margin + middle] |= lines[i]
        for target in range(first, last):
            spread[np.uint64(margin + target)] |= lines[i]
        first = last
