import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from samplesift.data.samples import Bitmaps, Scans
from samplesift.hcl import canvas
from samplesift.hcl.bitmaps import INK_LEVEL
from samplesift.hcl.canvas import to_canvas
from samplesift.hcl.cleaning.scan import clean
from samplesift.hcl.formats.hcl import characters
from samplesift.hcl.levels import survey
from samplesift.hcl.ruling import find_ruling
from samplesift.hcl.synth import draw_writer
from tests import naive
from tests.made import glyphs
from tests.spoiling import SPOILINGS, photograph, spoil

HANZI = glyphs(3, 8).reshape(-1, 64, 64) * np.uint8(255)
THICK = 5
FRAME = [np.s_[:THICK], np.s_[-THICK:], np.s_[:, :THICK], np.s_[:, -THICK:]]
PRINTED = {
    "一": [np.s_[30:35]],
    "1": [np.s_[:, 30:35]],
    "十": [np.s_[30:35], np.s_[:, 30:35]],
    "二": [np.s_[16:19, 18:46], np.s_[46:49, 4:60]],
    "三": [np.s_[:5, 6:58], np.s_[30:35, 12:52], np.s_[-5:]],
    "口": FRAME,
    "国": [*FRAME, np.s_[14:19, 14:50], np.s_[45:50, 14:50], np.s_[14:50, 30:35]],
}


def drawn(images):
    return to_canvas(Scans.of(list(images)))


def likeness(first, second):
    """The cosine of each pair of canvases."""
    first, second = (canvases.reshape(len(canvases), -1) / 255 for canvases in (first, second))
    return (first * second).sum(1) / np.sqrt((first**2).sum(1) * (second**2).sum(1) + 1e-9)


def bars(places, side=64, level=0):
    page = np.full((side, side), 255, np.uint8)
    for place in places:
        page[place] = level
    return page


def tight(page):
    y, x = np.nonzero(page < 128)
    return page[y.min() : y.max() + 1, x.min() : x.max() + 1]


@pytest.mark.parametrize("spoiling", list(SPOILINGS)[1:])
def test_a_spoiled_scan_is_drawn_like_the_clean_one(spoiling):
    alike = likeness(drawn(spoil(HANZI, spoiling)), drawn(spoil(HANZI, "clean")))
    assert np.mean(alike > 0.85) > 0.85


@pytest.mark.parametrize("dark_ink", [True, False])
@pytest.mark.parametrize("inset", [0, 3])
@pytest.mark.parametrize("thickness", [1, 3])
def test_a_level_frame_leaves_no_trace(dark_ink, inset, thickness):
    framed = np.pad(HANZI, [(0, 0), (6, 6), (6, 6)])
    for width, level in [(thickness, 255), (inset, 0)]:
        framed = np.pad(framed, [(0, 0), (width, width), (width, width)], constant_values=level)
    assert np.array_equal(drawn(~framed if dark_ink else framed), drawn(HANZI))


def test_strokes_that_cross_a_line_stay_whole():
    page = bars([np.s_[10:58, 20:24], np.s_[10:58, 40:44], np.s_[10:14, 20:44]], side=70)
    ruled = page.copy()
    ruled[48] = 0
    assert np.array_equal(*drawn([page, ruled]))


@pytest.mark.parametrize("name", PRINTED)
def test_print_that_is_as_straight_as_ruling_stays(name):
    page = bars(PRINTED[name])
    padded = np.pad(page, 6, constant_values=255)
    assert likeness(drawn([page, ~page, padded]), naive.canvas(page, True)[None]).min() > 0.99


def test_tightly_cropped_handwriting_keeps_its_long_strokes():
    classes = [characters().tolist().index(character) for character in "二三口国十王土川日"]
    packed = np.concatenate([draw_writer(writer, classes, 0) for writer in range(12)])
    pages = [tight(~glyph) for glyph in np.unpackbits(packed, axis=-1) * np.uint8(255)]
    assert likeness(drawn(pages), to_canvas(Bitmaps(packed))).min() > 0.99


def test_bitmaps_are_not_cleaned():
    glyph = bars([np.s_[62:63], np.s_[20:40, 30:34]]) == 0
    assert to_canvas(Bitmaps(np.packbits(glyph[None], axis=-1)))[0].any(axis=0).all()


@pytest.mark.parametrize(
    "spoiling",
    [name for name in SPOILINGS if name not in ("sliver", "other margin", "line through")],
)
def test_an_empty_cell_is_blank_however_it_is_spoiled(spoiling):
    assert drawn(spoil(np.zeros((12, 64, 64), np.uint8), spoiling)).any(axis=(1, 2)).sum() <= 1


@pytest.mark.parametrize("grain", [2, 8, 20])
@pytest.mark.parametrize("strip", [np.s_[:0], np.s_[:, :3], np.s_[-6:-4]])
def test_an_empty_cell_with_grain_and_an_edge_is_blank(grain, strip, rng):
    page = rng.normal(bars([strip], side=96) * 0.8, grain).clip(0, 255).astype(np.uint8)
    assert not drawn([page, ~page]).any()


@pytest.mark.parametrize(("level", "side"), [(215, 4), (170, 4), (190, 2)])
def test_a_faint_dot_beside_a_letter_is_kept(level, side):
    page = bars([np.s_[50:60, 15:85], np.s_[25:60, 15:23], np.s_[25:60, 77:85]], side=100)
    page[72 : 72 + side, 48 : 48 + side] = level
    inked_rows = (drawn([page])[0] >= INK_LEVEL).any(axis=1)
    assert np.count_nonzero(np.diff(inked_rows.astype(int), prepend=0) == 1) == 2


def test_the_artefacts_of_jpeg_are_not_taken_for_dots(rng):
    pages = np.pad(~HANZI, [(0, 0), (20, 20), (20, 20)], constant_values=255)
    assert likeness(drawn(photograph(page, rng) for page in pages), drawn(pages)).min() > 0.98


def test_clean_scans_do_not_take_the_slow_path():
    scans = Scans.of(glyphs(12, 8).reshape(-1, 64, 64) * np.uint8(255))
    assert not canvas.blemished(scans.pixels, canvas._drawn(scans, 0, tidy=True)[1]).any()


def test_drawing_clean_scans_does_not_load_opencv():
    code = "import sys, samplesift.hcl.canvas; assert 'cv2' not in sys.modules"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


@given(st.floats(-0.08, 0.08), st.floats(1, 5), st.floats(20, 70), st.booleans())
def test_a_line_is_measured_as_by_its_twin(slope, thickness, offset, upright):
    y, x = np.indices((90, 90))
    page = ((thickness / 2 + 0.5 - abs(y - offset - slope * x)).clip(0, 1) * 200).astype(np.uint8)
    turned = np.ascontiguousarray(page.T if upright else page)
    found = survey(Scans.of([turned], "light"))[0]
    found["bottom"] = found["right"] = 90
    (line,) = find_ruling(turned, found)
    measured = line["offset"], 90 * line["slope"], line["thickness"]
    assert line["upright"] == upright
    assert np.allclose(measured, naive.line(page) * [1, 90, 1], atol=0.2)


def test_a_long_shaded_strip_without_writing_is_blank():
    assert not drawn([np.tile(np.linspace(120, 255, 4000).astype(np.uint8), (24, 1))]).any()


@given(st.integers(24, 90), st.integers(24, 400), st.integers(0, 2**32), st.integers(0, 40))
def test_any_blocks_and_grain_can_be_cleaned(height, width, seed, grain):
    rng = np.random.default_rng(seed)
    page = np.full((height, width), rng.choice([0, 90, 255]), float)
    for _ in range(rng.integers(6)):
        (top, bottom), (left, right) = np.sort(
            rng.integers(-9, [[height + 9], [width + 9]], (2, 2))
        ).clip(0)
        page[top:bottom, left:right] = rng.choice([0, 128, 255])
    scan = rng.normal(page, grain // 10 * 5).clip(0, 255).astype(np.uint8)
    before, cleaned = scan.copy(), clean(scan)
    assert cleaned is None or (cleaned.dtype == np.uint8 and 0 < cleaned.size <= scan.size)
    assert np.array_equal(drawn([HANZI[0], scan])[1], drawn([scan])[0])
    assert np.array_equal(scan, before)
