"""The shade of the paper, its grain, and the light that falls on it."""

import cv2
import numpy as np

from samplesift.data.samples import Ink
from samplesift.hcl.cleaning.masks import light_mask, quantile, rim, square

FAINTEST = 14
"""Grey levels: anything closer to the paper is no ink."""
DEEPEST_SHADOW = 0.25
"""The share of the brightest paper's level below which nothing is paper."""

_MOST_NOISE = 25  # grey levels


def grain_of(scan: np.ndarray) -> float:
    """About the standard deviation of the grain, from the bends in the scan's calmest zones."""
    levels = scan.astype(np.float32)
    bends = abs(levels[4:, 4:] + levels[:-4, :-4] - 2 * levels[2:-2, 2:-2])
    zones = np.sort(cv2.resize(bends, (5, 5), interpolation=cv2.INTER_AREA), axis=None)
    steps = quantile(cv2.absdiff(scan[:, 1:], scan[:, :-1]), 0.35)  # in case no zone is calm
    return min(0.6 * float(zones[1]), 3.0 * steps + 1, _MOST_NOISE)


def paper_level(sheet: np.ndarray, reach: int) -> np.ndarray:
    """How bright the paper is at each pixel of a sheet with dark ink.

    A grey closing fills in whatever is narrower than `2 * reach`, and keeps the edge of a shadow.
    """
    padded = cv2.copyMakeBorder(sheet, reach, reach, reach, reach, cv2.BORDER_REPLICATE)
    closed = cv2.morphologyEx(padded, cv2.MORPH_CLOSE, square(2 * reach + 1))
    return closed[reach:-reach, reach:-reach]


def has_dark_ink(scan: np.ndarray, ink: Ink) -> bool:
    """Paper is the shade that leaves little ink over a level that changes little."""
    if ink != "auto":
        return ink == "dark"
    reach = max(scan.shape) // 6
    light, dark = paper_level(scan, reach), ~paper_level(~scan, reach)
    if cv2.norm(light, dark, cv2.NORM_L1) > 0.45 * np.ptp(scan) * scan.size:
        return votes_for_paper(light_mask(scan)) > 1.5  # in so full a scan, both levels are flat
    costs = []
    for sheet, level in [(scan, light), (~scan, ~dark)]:
        change = cv2.norm(level[1:], level[:-1], cv2.NORM_L1)
        change += cv2.norm(level[:, 1:], level[:, :-1], cv2.NORM_L1)
        too_dark = cv2.sumElems(cv2.subtract(DEEPEST_SHADOW * int(level.max()), level))[0]
        costs.append(cv2.norm(level, sheet, cv2.NORM_L1) + reach * change + too_dark / 4)
    return costs[0] <= costs[1]


def votes_for_paper(mask: np.ndarray) -> float:
    """From 0 to 3: a mask's share of the whole, of the rim and of the corners."""
    return mask.mean() + rim(mask).mean() + mask[[0, 0, -1, -1], [0, -1, 0, -1]].mean()


def even_page(sheet: np.ndarray, noise: float) -> tuple[np.ndarray, bool]:
    """The page under even light and without grain, and whether the light was uneven."""
    calm = np.maximum(cv2.medianBlur(sheet, 3), cv2.subtract(sheet, 3 * noise))
    # A thin line along the border is no shadow.
    unlined = cv2.morphologyEx(calm, cv2.MORPH_CLOSE, square(max(sheet.shape) // 25 * 2 + 3))
    unlined = np.where(unlined - calm > 2.5 * FAINTEST, unlined, calm)
    paper = paper_level(unlined, max(max(sheet.shape) // 7, 2))
    brightest = max(int(paper.max()), 1)
    darkest = int(DEEPEST_SHADOW * brightest) + 1
    # Strokes along the border look like dim paper, but are never flat over so large an area.
    flat = cv2.morphologyEx(calm, cv2.MORPH_GRADIENT, square(3)) < FAINTEST + 2 * noise
    dim = (paper > darkest) & (paper < brightest - FAINTEST / 2 - 2 * noise)
    bare = cv2.absdiff(paper, calm) < 3 + 2 * noise
    uneven = bool((flat & dim & bare).mean() > 0.02)
    paper = paper if uneven else np.maximum(paper, quantile(paper, 0.7))
    shortfall, lit = cv2.subtract(paper, sheet), np.maximum(paper, darkest)
    page = cv2.divide(shortfall, lit, scale=brightest)
    grain = np.float32(noise * brightest) / lit
    smooth = cv2.blur(page, (3, 3))
    ground = min(quantile(smooth, 0.4), int(3 * noise))
    # Ink has edges, which a pool of light has not.
    edges = cv2.morphologyEx(shortfall, cv2.MORPH_GRADIENT, square(max(sheet.shape) // 80 * 2 + 3))
    if not ((smooth > ground + 2.4 * grain + FAINTEST / 2) & (edges > FAINTEST)).any():
        return np.zeros_like(page), uneven
    # Ink stands out from the grain by itself, or together with its neighbours.
    inked = (smooth > ground + 1.6 * grain) | (page > ground + 5 * grain)
    return cv2.subtract(page, float(ground)) * inked, uneven
