"""What lies around the paper: black corners, a desk, a margin of the other shade or a frame."""

import cv2
import numpy as np

from samplesift.data.samples import Ink
from samplesift.hcl.blemishes import SMALLEST
from samplesift.hcl.cleaning.light import DEEPEST_SHADOW, FAINTEST, has_dark_ink, votes_for_paper
from samplesift.hcl.cleaning.masks import light_mask, pen_width, rim, square


def inside_surround(scan: np.ndarray, ink: Ink, noise: float) -> np.ndarray | None:
    """The sheet, if its paper ends at straight edges with nothing but the ink's shade beyond."""
    for sheet, possible in [(scan, ink != "light"), (~scan, ink != "dark")]:
        inside = _paper_region(sheet) if possible else None
        if inside is None or _is_shadow(sheet, inside, noise, on_white=sheet is not scan):
            continue
        if _is_ragged(sheet, inside, noise):
            inside = cv2.erode(inside, square(3 + max(scan.shape) // 100 * 2), borderValue=0)
        left, top, width, height = cv2.boundingRect(inside)
        if min(width, height) < 8:
            continue
        nearby = cv2.dilate(sheet * inside, square(max(width, height) // 6 * 2 + 1))
        filled = np.where(inside, sheet, cv2.subtract(nearby, 2.5 * noise))
        paper = filled[top : top + height, left : left + width].copy()
        # Some margin stays, lest strokes that now reach from side to side pass for ruling.
        filled = filled[max(top - 2, 0) : top + height + 2, max(left - 2, 0) : left + width + 2]
        if np.ptp(paper) <= 2 * FAINTEST + 8 * noise:
            if inside.mean() > (
                0.5 if sheet is scan else 0.7
            ):  # or else the block is itself the mark
                return filled.copy()
            continue
        if ink == "auto" and min(width, height) >= SMALLEST and rim(light_mask(paper)).mean() > 0.9:
            framed = inside_surround(~paper, "dark", noise)
            if framed is not None and framed.size > 0.6 * paper.size:  # it was a frame, not paper
                return framed
        light = light_mask(paper)
        if pen_width(light) < 0.45 * pen_width(1 - light):  # bold strokes around a hole
            continue
        if (light.mean() < 0.75 and votes_for_paper(light) > 1.8) or has_dark_ink(paper, ink):
            return filled.copy()
    return None


def _paper_region(sheet: np.ndarray) -> np.ndarray | None:
    """The mask of a light region with straight sides that takes in all that is light."""
    light = light_mask(sheet)
    if (light[0, 0] and light[0, -1] and light[-1, 0] and light[-1, -1]) or not light.any():
        return None
    outlines = cv2.findContours(light, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
    hull = cv2.convexHull(np.concatenate(outlines))
    inside = cv2.fillConvexPoly(np.zeros_like(light), hull, 1)
    area, (short, long) = np.count_nonzero(inside), np.sort(cv2.minAreaRect(hull)[1])
    if area < 0.08 * sheet.size or np.count_nonzero(light) < 0.38 * area or long > 3 * short:
        return None
    left, top, width, height = cv2.boundingRect(hull)
    if short * long > 0.99 * (width - 1) * (height - 1) and area > 0.85 * width * height:
        # Strokes may lie along the edge of level paper, or in its corners.
        level = cv2.rectangle(np.zeros_like(light), (left, top, width, height), 1, cv2.FILLED)
        votes = votes_for_paper(light[top : top + height, left : left + width])
        if not rim(level).any():
            return level if votes > 1.7 else None
    core = cv2.erode(inside, square(3))
    inner_rim = core > cv2.erode(core, square(3))
    # In a small scan, a glyph with a thick pen is much like a piece of paper.
    if np.count_nonzero(inner_rim) < 0.4 * long or light[inner_rim].mean() < (
        0.93 if short < 32 else 0.8
    ):
        return None
    oblong = cv2.contourArea(hull) > 0.92 * short * long
    if not rim(inside).any():
        return inside if oblong else None
    if not oblong and (
        area < 0.8 * sheet.size or len(cv2.approxPolyDP(hull, 1 + long / 100, True)) > 9
    ):
        return None
    # Corners that were turned in are alike on opposite sides. Anything else may be a stroke of a
    # tight crop, whose other strokes then reach the border too.
    turned = np.count_nonzero(inside > inside[::-1, ::-1]) < 0.25 * (sheet.size - area)
    on_border = core.copy()
    on_border[2:-2, 2:-2] = 0
    inked = np.count_nonzero(on_border > light) / (np.count_nonzero(on_border) or 1)
    return inside if inked < (0.15 if turned else 0.003) else None


def _is_shadow(sheet: np.ndarray, inside: np.ndarray, noise: float, on_white: bool) -> bool:
    """A shadow has straight edges too, but it is paler, or the writing goes on in it."""
    reached = cv2.dilate(inside, square(7))
    shade = cv2.mean(sheet, reached - inside)[0] / cv2.mean(sheet, inside)[0]
    if shade < DEEPEST_SHADOW and not on_white:
        return False
    steps = cv2.morphologyEx(sheet, cv2.MORPH_GRADIENT, square(3))
    marks = (steps > FAINTEST + 6 * noise) > reached
    return shade > (0.35 if rim(inside).any() else 0.8) or int(marks.sum()) > 4


def _is_ragged(sheet: np.ndarray, inside: np.ndarray, noise: float) -> bool:
    """Whether the surround's shade may reach into the outermost pixels of the paper."""
    left, top, width, height = cv2.boundingRect(inside)
    if np.count_nonzero(inside) < width * height:
        return True
    paper = sheet[top : top + height, left : left + width]
    dimmed = cv2.dilate(paper, square(3)) - paper > FAINTEST / 2 + 4 * noise
    return any(side.mean() > 0.8 for side in (dimmed[0], dimmed[-1], dimmed[:, 0], dimmed[:, -1]))
