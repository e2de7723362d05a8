"""Images that are one image, resized or saved again as JPEG.

Both keep the low frequencies of the whole frame, so an image's signature is its 16 x 16 lowest
cosine coefficients. How near is near depends on the glyph: one writer's 1 is close to another's.
A copy is therefore a neighbour that is both near, and far nearer than the image's other neighbours.
"""

import numpy as np

from samplesift.data.copies import first_copies, row_hashes
from samplesift.data.neighbour_search import nearest_others
from samplesift.data.samples import Scans
from samplesift.kernels import threads
from samplesift.kernels.jit import kernel
from samplesift.kernels.simd import absolute, convert, fma, greatest, load, splat, store, total

_WAVES = 16
WIDTH = _WAVES**2
"""The bytes of a signature. The first holds the image's size, in place of its mean level."""

_SQUARED_FREQUENCY = (np.arange(_WAVES)[:, None] ** 2 + np.arange(_WAVES) ** 2).ravel().astype("f4")
_EMPHASIS = np.sqrt(_SQUARED_FREQUENCY)  # strokes count for more, and shading for less
_SKETCHED = np.argsort(_SQUARED_FREQUENCY, kind="stable")[1:33]
_ZERO = 128  # the byte that stands for it
_STEPS = 8  # of the size's code, for each doubling of the side
_TRUSTED = 0.42  # resizing spoils waves beyond this many to a pixel
# For each code of size, how much each coefficient counts.
_WEIGHTS = np.exp(-_SQUARED_FREQUENCY / (_TRUSTED * 2 ** (np.arange(128)[:, None] / _STEPS)) ** 2)
_WEIGHTS = _WEIGHTS.astype(np.float32) * (_SQUARED_FREQUENCY > 0)

_NEIGHBOURS = 12
_YARDSTICK = 9  # the place, among them, of the one that stands for other images
_SURE = 0.03  # a distance that makes a copy, whatever the neighbours
# The greatest distance of a copy, and its greatest share of the yardstick's.
_SAME_SIZE = 0.16, 0.3
_RESIZED = 0.22, 0.34
_BLOCK = 1 << 14


def signatures_of(scans: Scans) -> np.ndarray:
    """The (images, 256) bytes by which `near_copies` compares images of any sizes."""
    signatures = np.full((len(scans.starts), WIDTH), _ZERO, np.uint8)
    _sign_all(scans.pixels, scans.starts, scans.shapes, signatures)
    return signatures


def near_copies(signatures: np.ndarray) -> np.ndarray:
    """Find the images that are copies of one another, exact or resized or compressed anew.

    Parameters
    ----------
    signatures : ndarray
        From `signatures_of`. To search across two sets, join their signatures.

    Returns
    -------
    ndarray
        For each image, the position of its first copy, which may be its own.

    Examples
    --------
    >>> images = np.random.default_rng(0).integers(256, size=(3, 24, 24), dtype=np.uint8)
    >>> doubled = images[1].repeat(2, axis=0).repeat(2, axis=1)
    >>> near_copies(signatures_of(Scans.of([*images, doubled]))).tolist()
    [0, 1, 2, 1]
    """
    signatures = np.require(signatures, np.uint8, ["C", "E"])
    first = first_copies(row_hashes(signatures))
    distinct = np.flatnonzero(first == np.arange(len(first)))
    sketches = np.empty((len(distinct), len(_SKETCHED)), np.float32)
    _sketch(signatures, distinct, sketches)
    found = nearest_others(sketches, _NEIGHBOURS, trees=6)
    # Only an image whose nearest neighbour stands out in the sketch is worth a full comparison.
    nearest, farthest = found.distances[:, 0], found.distances[:, -1]
    likely = np.flatnonzero(nearest < np.clip(0.6 * farthest, 2 * _SURE, _RESIZED[0]))

    def pairs_in(span: slice) -> np.ndarray:
        own, others = distinct[likely[span]], found.positions[likely[span]]
        # An image that has too few neighbours stands in for the missing ones, and is not counted.
        others = np.where(others < 0, own[:, None], distinct[others])
        distances = signature_distances(signatures, own.repeat(_NEIGHBOURS), others.ravel())
        distances = np.where(others == own[:, None], np.inf, distances.reshape(others.shape))
        yardstick = np.sort(distances, axis=1)[:, _YARDSTICK, None]
        limit = np.where(
            signatures[others, 0] == signatures[own, :1],
            np.minimum(_SAME_SIZE[0], _SAME_SIZE[1] * yardstick),
            np.minimum(_RESIZED[0], _RESIZED[1] * yardstick),
        )
        image, slot = np.nonzero(distances < np.maximum(limit, _SURE))
        return np.column_stack([own[image], others[image, slot]])

    pairs = threads.each(pairs_in, threads.blocks(len(likely), _BLOCK))
    return joined(first, np.concatenate(pairs)) if pairs else first


def joined(first: np.ndarray, pairs: np.ndarray) -> np.ndarray:
    """Each sample's first copy, once the (n, 2) `pairs` of positions count as copies too.

    Examples
    --------
    >>> joined(np.array([0, 1, 2, 1]), np.array([[3, 2]])).tolist()
    [0, 1, 1, 1]
    """
    first = first.astype(np.int64)
    _join(first, pairs.astype(np.int64))
    return first


@kernel
def _join(first: np.ndarray, pairs: np.ndarray) -> None:
    """Union-find, in which every link leads to an earlier sample."""
    for i in range(len(pairs)):
        a, b = pairs[i]
        while first[a] != a or first[b] != b:
            first[a], first[b] = first[first[a]], first[first[b]]
            a, b = first[a], first[b]
        first[max(a, b)] = min(a, b)
    for sample in range(len(first)):
        first[sample] = first[first[sample]]


@kernel
def signature_distances(signatures: np.ndarray, these: np.ndarray, those: np.ndarray) -> np.ndarray:
    """How far each of `these` is from the same place in `those`, from 0 to 2.

    It is the distance between unit vectors, less the part that a blur of either would explain.
    """
    distances = np.empty(len(these), np.float32)
    for i in range(len(these)):
        size = min(signatures[these[i], 0], signatures[those[i], 0])
        weights = load(_WEIGHTS, (size, 0), WIDTH)
        a = (convert(load(signatures, (these[i], 0), WIDTH), np.float32) - _ZERO) * weights
        b = (convert(load(signatures, (those[i], 0), WIDTH), np.float32) - _ZERO) * weights
        a, b = a * _inverse(np.sqrt(total(a * a))), b * _inverse(np.sqrt(total(b * b)))
        middle, offset = a + b, a - b
        blur = middle * load(_SQUARED_FREQUENCY, 0, WIDTH)
        blur -= middle * (total(blur * middle) * _inverse(total(middle * middle)))
        explained = total(blur * offset) ** 2 * _inverse(total(blur * blur))
        distances[i] = np.sqrt(max(total(offset * offset) - explained, 0))
    return distances


@kernel(inline="always")
def _inverse(number: float) -> np.float32:
    return np.float32(1 / max(number, 1e-12))


@kernel
def _sketch(signatures: np.ndarray, rows: np.ndarray, sketches: np.ndarray) -> None:
    """The lowest frequencies, which even a thumbnail keeps, as a unit vector."""
    for i, row in enumerate(rows):
        for j, wave in enumerate(_SKETCHED):
            sketches[i, j] = np.float32(signatures[row, wave]) - _ZERO
        sketch = load(sketches, (i, 0), 32)
        store(sketches, (i, 0), sketch * _inverse(np.sqrt(total(sketch * sketch))))


@kernel
def _sign_all(
    pixels: np.ndarray, starts: np.ndarray, shapes: np.ndarray, signatures: np.ndarray
) -> None:
    down, across, spectrum = _cosines(1), _cosines(1), np.empty(WIDTH, np.float32)
    for i in range(len(starts)):
        height, width = shapes[i, 0], shapes[i, 1]
        if (len(down), len(across)) != (height, width):
            down, across = _cosines(height), _cosines(width)
        _transform(pixels[starts[i] : starts[i] + height * width], down, across, spectrum)
        emphasised = load(spectrum, 0, WIDTH) * load(_EMPHASIS, 0, WIDTH)
        strongest = greatest(absolute(emphasised))
        if strongest > 0.002 * height * width:  # not blank
            levels = emphasised * (127 / strongest) + (_ZERO + 0.5)
            store(signatures, (i, 0), convert(levels, np.uint8))
        signatures[i, 0] = min(round(_STEPS * np.log2(height * width) / 2), 127)


@kernel
def _cosines(length: int) -> np.ndarray:
    """The waves of the cosine transform, (length, 16), without those too fine for the pixels."""
    waves = np.zeros((length, _WAVES), np.float32)
    for place in range(length):
        first = np.cos(np.pi * (place + 0.5) / length)
        before, current = 1.0, first
        waves[place, 0] = np.sqrt(0.5)
        for wave in range(1, min(_WAVES, length)):
            waves[place, wave] = current
            before, current = current, 2 * first * current - before  # cos(n + 1)x from the last two
    return waves


@kernel
def _transform(
    image: np.ndarray, down: np.ndarray, across: np.ndarray, spectrum: np.ndarray
) -> None:
    """`down.T @ image @ across`, four rows at a time."""
    height, width = len(down), len(across)
    spectrum[:] = 0
    levels, weights = np.zeros((4, width), np.float32), np.zeros((4, _WAVES), np.float32)
    for top in range(0, height, 4):
        for y in range(4):
            row = min(top + y, height - 1)
            store(weights, (y, 0), load(down, (row, 0), _WAVES) * np.float32(top + y < height))
            line = image[row * width : (row + 1) * width]
            for x in range(width):
                levels[y, x] = line[x]
        a = b = c = d = splat(np.float32(0), _WAVES)
        for x in range(width):
            waves = load(across, (x, 0), _WAVES)
            a, b = fma(waves, levels[0, x], a), fma(waves, levels[1, x], b)
            c, d = fma(waves, levels[2, x], c), fma(waves, levels[3, x], d)
        for v in range(_WAVES):
            sums = fma(a, weights[0, v], fma(b, weights[1, v], load(spectrum, v * _WAVES, _WAVES)))
            store(spectrum, v * _WAVES, fma(c, weights[2, v], fma(d, weights[3, v], sums)))
