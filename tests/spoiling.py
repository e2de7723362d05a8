"""Synthetic spoiling of clean glyphs, as scanners, forms and phones spoil them.

Each function takes a float image of dark ink on paper of 255, and a random generator.
"""

from collections.abc import Callable

import cv2
import numpy as np

Spoiler = Callable[[np.ndarray, np.random.Generator], np.ndarray]


def on_paper(glyph: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """A glyph of light ink as dark ink, at a random size and with random margins."""
    if rng.random() < 0.5:
        side = int(rng.uniform(len(glyph), 240))
        glyph = cv2.resize(glyph, (side, side), interpolation=cv2.INTER_LINEAR)
    margins = rng.uniform(0.08, 0.25, (2, 2)) * len(glyph)
    return 255 - np.pad(glyph, margins.astype(int)).astype(np.float32)


def _along(image: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """From 0 to 1 across the image, in a random direction."""
    y, x = np.indices(image.shape)
    angle = rng.uniform(0, 2 * np.pi)
    ramp = x * np.cos(angle) + y * np.sin(angle)
    return (ramp - ramp.min()) / np.ptp(ramp)


def shade(image: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    ramp = _along(image, rng)
    if rng.random() < 0.3:  # a pool of light
        ramp = (2 * ramp - 1) ** 2 / 2 + (2 * _along(image, rng) - 1) ** 2 / 2
    return image * (1 - rng.uniform(0.2, 0.6) * ramp)


def shadow(image: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    beyond = (_along(image, rng) - rng.uniform(0.2, 0.8)) / rng.choice([0.001, 0.03, 0.1])
    return image * (1 - rng.uniform(0.2, 0.55) * beyond.clip(0, 1))


def _rule(
    image: np.ndarray,
    rng: np.random.Generator,
    lines: list[tuple[float, ...]],
    broken: bool = False,
) -> np.ndarray:
    """Draw lines (x0, y0, x1, y1), in shares of the sides, with one pen and one tilt."""
    height, width = image.shape
    thickness = max(round(rng.uniform(0.008, 0.035) * width), 1)
    tilt = rng.choice([0, rng.uniform(-0.05, 0.05)])
    y, x = np.indices(image.shape, np.float32)
    x, y = x + tilt * (y - height / 2), y - tilt * (x - width / 2)
    cover = np.zeros(image.shape, np.float32)
    for x0, y0, x1, y1 in lines:
        left, right = (round(at * (width - thickness)) for at in (x0, x1))
        top, bottom = (round(at * (height - thickness)) for at in (y0, y1))
        across = np.minimum(x - left + 1, right + thickness - x).clip(0, 1)
        line = across * np.minimum(y - top + 1, bottom + thickness - y).clip(0, 1)
        if broken:
            line *= ((x if y0 == y1 else y) / width * rng.uniform(2, 7) + rng.random()) % 1 > 0.15
        cover = np.maximum(cover, line)
    return np.minimum(image, 255 - cover * rng.choice([255, rng.uniform(110, 255)]))


def underline(image: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    y, inset = rng.uniform(0.88, 0.98), rng.choice([-0.1, rng.uniform(0.02, 0.08)])
    return _rule(image, rng, [(inset, y, 1 - inset, y)])


def cross_out(image: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """A line of ruled paper, which runs through the lower part of the glyph."""
    y = rng.uniform(0.65, 0.85)
    return _rule(image, rng, [(-0.1, y, 1.1, y)])


def frame(image: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    near = rng.choice([0, rng.uniform(0.01, 0.07)])
    far = 1 - near
    sides = [(near, near, far, near), (near, far, far, far)]
    return _rule(image, rng, sides + [(y0, x0, y1, x1) for x0, y0, x1, y1 in sides])


def ruling(image: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Some of the lines around a cell, perhaps broken."""
    top, left, bottom, right = abs(rng.uniform(0.01, 0.09, 4) - [0, 0, 1, 1])
    lines = [(-0.1, y, 1.1, y) for y in (top, bottom)] + [(x, -0.1, x, 1.1) for x in (left, right)]
    chosen = rng.permutation(4)[: rng.integers(1, 5)]
    return _rule(image, rng, [lines[i] for i in chosen], broken=rng.random() < 0.3)


def sliver(image: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """The edge of a neighbour, here the glyph's own, behind a ruled line or not."""
    turns = rng.integers(4)
    image = np.rot90(image, turns)
    depth = max(int(rng.uniform(0.04, 0.1) * image.shape[1]), 2)
    inked = np.flatnonzero((image < 255 - np.ptp(image) / 2).any(axis=0))
    end = max(inked[inked < inked[0] + depth][-1] + 1, depth)
    wider = np.hstack([image, np.full((len(image), depth), 255), image[:, end - depth : end]])
    if rng.random() < 0.5:
        wider[:, image.shape[1]] = 0
    return np.rot90(wider, -turns)


def corners(image: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """The black corners that turning leaves, without turning the glyph."""
    height, width = image.shape
    angle = rng.uniform(2, 12) * rng.choice([-1, 1])
    turn = cv2.getRotationMatrix2D((width / 2, height / 2), angle, 1)
    smoothing = int(rng.choice([cv2.INTER_NEAREST, cv2.INTER_LINEAR]))
    return image * cv2.warpAffine(np.ones(image.shape), turn, (width, height), flags=smoothing)


def margin(image: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    return np.pad(image, (rng.uniform(0.02, 0.35, (2, 2)) * len(image)).astype(int) + 1)


def photograph(image: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Greyer paper, grain and JPEG's artefacts."""
    grainy = rng.normal(20 + 0.8 * image, rng.uniform(1, 4)).clip(0, 255).astype(np.uint8)
    saved = cv2.imencode(".jpg", grainy, [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(70, 95))])[1]
    return cv2.imdecode(saved, cv2.IMREAD_GRAYSCALE)


SPOILINGS: dict[str, list[Spoiler]] = {
    "clean": [],
    "shaded": [shade],
    "hard shadow": [shadow],
    "underlined": [underline],
    "line through": [cross_out],
    "framed": [frame],
    "ruling": [ruling],
    "sliver": [sliver],
    "black corners": [corners],
    "other margin": [margin],
    "grain and JPEG": [photograph],
    "ruling, shade, grain and JPEG": [ruling, shade, photograph],
}


def spoil(glyphs: np.ndarray, spoiling: str, seed: int = 0) -> list[np.ndarray]:
    """Each glyph of light ink, put on paper and spoiled. One in four is then inverted."""
    scans = []
    for number, glyph in enumerate(glyphs):
        rng = np.random.default_rng([seed, number])
        image = on_paper(glyph, rng)
        for spoiler in SPOILINGS[spoiling]:
            image = spoiler(image, rng)
        scan = np.ascontiguousarray(image.round(), np.uint8)
        scans.append(~scan if number % 4 == 3 else scan)
    return scans


def ruled_sheet(glyphs: np.ndarray, cell: int, thickness: int, shade: int = 0) -> np.ndarray:
    """A grid with (rows, columns, height, width) glyphs of light ink in its cells, as dark ink."""
    rows, columns = glyphs.shape[:2]
    sheet = np.full(((rows + 2) * cell, (columns + 2) * cell), 255, np.uint8)
    side = cell * 7 // 10
    for row, column in np.ndindex(rows, columns):
        top, left = ((at + 1) * cell + (cell - side + thickness) // 2 for at in (row, column))
        glyph = cv2.resize(glyphs[row, column], (side, side), interpolation=cv2.INTER_AREA)
        sheet[top : top + side, left : left + side] = ~glyph
    for offset in range(thickness):
        sheet[cell + offset :: cell, cell : -cell + thickness] = shade
        sheet[cell : -cell + thickness, cell + offset :: cell] = shade
    return sheet


def snapshot(
    sheet: np.ndarray, rng: np.random.Generator, degrees: float, perspective: float, desk: int = 60
) -> np.ndarray:
    """A sheet on a desk, turned, with each corner moved by up to `perspective` of its sides."""
    height, width = sheet.shape
    corners = np.array([[0, 0], [width, 0], [width, height], [0, height]], np.float32)
    moved = corners + rng.uniform(-perspective, perspective, (4, 2)) * [width, height]
    moved = moved @ cv2.getRotationMatrix2D((0, 0), degrees, 1)[:, :2]
    moved += 20 - moved.min(axis=0)
    homography = cv2.getPerspectiveTransform(corners, moved.astype(np.float32))
    size = (moved.max(axis=0) + 20).astype(int).tolist()
    return cv2.warpPerspective(sheet, homography, size, borderValue=desk)
