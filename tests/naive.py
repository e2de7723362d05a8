"""Slow, obvious NumPy twins of the handwriting kernels."""

from itertools import groupby, pairwise, product

import numpy as np
from scipy import ndimage

from samplesift.hcl import gradient


def canvas(scan, dark_ink, size=64):
    """For scans of two levels and no specks."""
    ink = (scan == (scan.min() if dark_ink else scan.max())).astype(float)
    rows, columns = np.flatnonzero(ink.any(axis=1)), np.flatnonzero(ink.any(axis=0))
    ink = ink[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1]
    step = max(ink.shape) / size

    def weights(length):
        offset = (length - 1) / 2 - step * 32
        centres = (np.arange(64) + 0.5) * step + (np.floor(offset) + 0.5 if step == 1 else offset)
        triangles = np.maximum(
            max(step, 1) - abs(centres[:, None] - np.arange(-99, length + 99)), 0
        )
        return (triangles / np.maximum(triangles.sum(axis=1, keepdims=True), 1e-9))[:, 99:-99]

    drawn = weights(ink.shape[0]) @ ink @ weights(ink.shape[1]).T
    return np.minimum(drawn * 255 * drawn.sum() / (drawn**2).sum(), 255).round()


def line(page):
    """The offset, slope and thickness of the one level line on a page of light ink."""
    masses = page.sum(axis=0)
    slope, offset = np.polyfit(np.arange(page.shape[1]), np.arange(len(page)) @ page / masses, 1)
    return np.array([offset, slope, masses.mean() / page.max(axis=0).mean()])


def line_density(glyph):
    density = np.zeros(glyph.shape[1], int)
    for line in glyph[::2]:
        runs, start = [(ink, len(list(run))) for ink, run in groupby(line)], 0
        for index, (ink, length) in enumerate(runs):
            if ink or 0 < index < len(runs) - 1:
                density[start : start + length] += 2**16 // (length + 2)
            start += length
    return density


def spread(lines, density, other_side):
    length = int(64 * np.sqrt(np.sin(min(len(lines) / other_side, 1) * np.pi / 2)) + 0.5)
    shares = density + density.sum() // len(lines) + 1
    ends, scale = np.cumsum(shares), length / shares.sum()
    result, margin = np.zeros((64, lines.shape[1]), bool), (64 - length) // 2
    for line, share, end in zip(lines, shares, ends, strict=True):
        result[margin + min(int((end - share / 2) * scale), length - 1)] |= line
        result[margin + int((end - share) * scale + 0.5) : margin + int(end * scale + 0.5)] |= line
    return result


def normalise(glyph, by_density):
    if not glyph.any():
        return glyph
    glyph = glyph[ndimage.find_objects(glyph.astype(int))[0]]
    height, width = glyph.shape
    widened = spread(glyph.T, line_density(glyph) * by_density, height).T
    return spread(widened, line_density(glyph.T) * by_density, width)


def directional(glyph):
    """The coarse and the fine features."""
    contour = np.pad(glyph & ~ndimage.binary_erosion(glyph), 1)
    votes = [
        (contour & (np.roll(contour, way, (0, 1)) | np.roll(contour, np.negative(way), (0, 1))))[
            1:-1, 1:-1
        ]
        for way in [(0, 1), (1, 0), (1, 1), (1, -1)]
    ]

    def cells(borders):
        spans = list(pairwise(borders))
        return [v[a:b, c:d].sum() for v in votes for (a, b), (c, d) in product(spans, spans)]

    return cells([0, 13, 26, 38, 51, 64]), cells(range(4, 64, 8)) + cells(range(0, 65, 8))


def _moments(profile):
    offsets = np.arange(64) - np.average(np.arange(64), weights=profile + 1e-12)
    after = np.clip(offsets + 0.5, 0, 1) * profile
    reach = [
        np.sqrt(side @ offsets**2 / (side.sum() + 1e-6) + 1) for side in (profile - after, after)
    ]
    return offsets, *(gradient.REACH * np.array(reach))


def _mapping(profile, bends):
    offsets, before, after = _moments(profile)
    if not bends:
        return offsets / (before + after)
    inside = offsets.clip(-before, after)
    parabola = np.polyval(np.polyfit([-before, 0, after], [-0.5, 0, 0.5], 2), inside)
    evened = 0.8 * ((np.cumsum(profile) - profile / 2) / (profile.sum() + 1e-6) - 0.5)
    bent = parabola + (offsets - inside) / (before + after)
    return (1 - gradient.EQUALISING) * bent + gradient.EQUALISING * evened


def _places(image, pseudo_2d):
    """Where each pixel goes along x, in cells."""
    (_, *across), (offsets, *down) = _moments(image.sum(axis=0)), _moments(image.sum(axis=1))
    outer = (
        np.clip([-offsets, offsets] / (sum(down) / 2), 0, 1) * gradient.STRIP_STRENGTH * pseudo_2d
    )
    size = 32 * np.sqrt(np.sin(min(sum(across) / sum(down), 1) * np.pi / 2))
    strips = [*outer, 1 - outer.sum(axis=0)]
    return 16 + size * sum(np.outer(s, _mapping(s @ image, pseudo_2d)) for s in strips)


def gradient_features(canvas, grid, pseudo_2d):
    image = canvas.astype(float)
    gy, gx = (ndimage.sobel(image, axis, mode="constant") for axis in (0, 1))
    places = _places(image.T, pseudo_2d).T, _places(image, pseudo_2d)
    rows, columns = (place.clip(0, 31).astype(int) for place in places)
    octant, beyond = np.divmod(np.arctan2(gy, gx), np.pi / 4)
    counts = np.zeros((32, 32, 8))
    for turn, share in enumerate([np.sin(np.pi / 4 - beyond), np.sin(beyond)]):  # the law of sines
        parts = np.hypot(gx, gy) * share / np.sin(np.pi / 4)
        np.add.at(counts, (rows, columns, (octant.astype(int) + turn) % 8), parts)
    distances = (np.arange(32) + 0.5) * grid / 32 - (np.arange(grid)[:, None] + 0.5)
    windows = np.exp(-(distances**2) / (2 * 0.5**2))
    sampled = np.einsum("ay,bx,yxd->abd", windows, windows, counts).ravel()
    return np.minimum(gradient.LEVEL * np.sqrt(sampled / sampled.mean()), 255)


def warp(canvas, along, across):
    places = [along[1][:, None] + across[1], along[0] + across[0][:, None]]
    warped = ndimage.map_coordinates(canvas.astype(float), places, order=1, mode="nearest")
    return np.pad(warped[1:-1, 1:-1], 1)


def nearest_templates(queries, templates, count):
    distances = np.abs(queries[:, None].astype(float) - templates).sum(axis=2)
    return np.sort(np.argsort(distances, kind="stable")[:, :count])


def class_moments(vectors, labels):
    classes = [vectors[labels == c].astype(float) for c in range(labels.max() + 1)]
    return np.array([c.mean(axis=0) for c in classes]), np.array([c.std(axis=0) for c in classes])


def two_stage(train, labels, test, candidates=30, distance="weighted-euclidean"):
    """The paper's recogniser in exact floating point: the two best classes and distances."""
    coarse_means = class_moments(train.coarse, labels)[0]
    means, sigmas = class_moments(train.fine, labels)
    weights = np.ones_like(means) if distance == "city-block" else 1 / (sigmas + sigmas.mean() / 2)
    weights /= np.exp(np.log(weights).mean(axis=1, keepdims=True))
    classes, distances = [], []
    for fine, coarse in zip(test.fine, test.coarse, strict=True):
        listed = nearest_templates(coarse[None], coarse_means, candidates)[0]
        order = 2 if distance == "weighted-euclidean" else 1
        found = np.linalg.norm((fine - means[listed]) * weights[listed], order, axis=1)
        best = np.argsort(found, kind="stable")[:2]
        classes.append(listed[best])
        distances.append(found[best])
    return np.array(classes), np.array(distances)


def neighbours(queries, prototypes, labels, leave_one_out=False):
    """Each query's distance to the nearest prototype of every class."""
    distances = np.linalg.norm(queries[:, None].astype(float) - prototypes, axis=2)
    if leave_one_out:
        np.fill_diagonal(distances, np.inf)
    return np.column_stack([distances[:, labels == c].min(axis=1) for c in range(labels.max() + 1)])


def mqdf(queries, mean, variances, axes, minor):
    """Minus twice the log density of one class, up to a constant."""
    covariance = axes * (np.maximum(variances, minor) - minor) @ axes.T + minor * np.eye(len(mean))
    offsets = queries - mean
    return (offsets @ np.linalg.inv(covariance) * offsets).sum(axis=1) + np.linalg.slogdet(
        covariance
    )[1]


def descend(vectors, triples, scales, rate, sharpness, means):
    means = means.astype(float)
    for row, own, rival in triples:
        to_own, to_rival = (
            np.sum(((vectors[row] - means[c]) * scales[c]) ** 2) for c in (own, rival)
        )
        sigmoid = 1 / (1 + np.exp(-sharpness * (to_own - to_rival) / (to_own + to_rival)))
        step = rate * 4 * sigmoid * (1 - sigmoid) / (to_own + to_rival)
        means[own] += step * to_rival * (vectors[row] - means[own])
        means[rival] -= step * to_own * (vectors[row] - means[rival])
    return means
