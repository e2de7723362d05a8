"""Taking away what is not writing: the surround, uneven light, grain and ruling, in that order.

A `scan` has dark or light ink, a `sheet` has dark ink, and a `page` has light ink on paper of 0.
"""

import cv2
import numpy as np

from samplesift.data.samples import Ink
from samplesift.hcl.blemishes import SMALLEST
from samplesift.hcl.cleaning.erasing import (
    erase_edging,
    erase_ruling,
    place_of,
    ruling_of,
    without_leftovers,
)
from samplesift.hcl.cleaning.light import FAINTEST, even_page, grain_of, has_dark_ink
from samplesift.hcl.cleaning.masks import light_mask, outline_length, pen_width
from samplesift.hcl.cleaning.surround import inside_surround

_WORKING_SIDE = 320


def clean(scan: np.ndarray, ink: Ink = "auto") -> np.ndarray | None:
    """The writing of a scan alone.

    Parameters
    ----------
    scan : ndarray
        A matrix of bytes, at least `SMALLEST` each way.
    ink : {"auto", "dark", "light"}

    Returns
    -------
    ndarray or None
        Light ink on black, all black if nothing is written. None if there was nothing to clean.
    """
    if (shrink := -(-max(scan.shape) // _WORKING_SIDE)) > 1:
        size = [max(side // shrink, min(side, SMALLEST)) for side in scan.shape[::-1]]
        scan = cv2.resize(scan, size, interpolation=cv2.INTER_AREA)
    noise = grain_of(scan)
    sheet = inside_surround(scan, ink, noise)
    surrounded = sheet is not None
    if sheet is None:
        frame, dark_frame = ruling_of(
            scan, ink
        )  # it takes the rim, by which paper is told otherwise
        sheet = scan if (dark_frame if len(frame) > 2 else has_dark_ink(scan, ink)) else ~scan
    page, uneven = even_page(sheet, noise)
    whole, before = page.copy(), int(page.max())
    lines = erase_ruling(page) if before else []
    trimmed = erase_edging(page, bool(lines), uneven)
    if not (surrounded or lines or trimmed):
        return page if uneven or not before else None
    page = without_leftovers(page, lines, max(0.15 * before, 1.5 * FAINTEST + 2 * noise))
    # Lines through the middle of an otherwise empty page are 一, 1 or 十.
    central = lines and all(0.3 < place_of(line, page.shape) < 0.7 for line in lines)
    if not (_is_print(scan, page) or (central and not page.any())):
        return page
    if surrounded:
        return ~scan if ink == "dark" or (ink == "auto" and light_mask(scan).mean() > 0.5) else scan
    return whole if uneven else None


def _is_print(scan: np.ndarray, rest: np.ndarray) -> bool:
    """Whether the scan is level and upright bars of one pen, such as a printed 口 or 王.

    They are as straight as ruling. `rest` is what remains without those that were taken for it.
    """
    light = light_mask(scan)
    ink = 1 - light if light.mean() > 0.5 else light
    pen, side = pen_width(ink), max(scan.shape)
    if _jaggedness(ink) > 0.1 or not 1.5 < pen < 0.2 * side:
        return False
    if rest.any():
        strokes = rest > rest.max() / 2
        return _jaggedness(strokes) < 0.2 and 0.75 < pen_width(strokes) / pen < 1.25
    left, top, width, height = cv2.boundingRect(ink)
    middle = np.array([top + height / 2, left + width / 2]) / scan.shape
    return pen > max(0.055 * side, 2.5) and abs(middle - 0.5).max() < 0.3


def _jaggedness(mask: np.ndarray) -> float:
    """The corners of a mask's outline, as a share of its length."""
    corners = mask[1:, 1:] ^ mask[1:, :-1] ^ mask[:-1, 1:] ^ mask[:-1, :-1]
    return np.count_nonzero(corners) / max(outline_length(mask), 1)
