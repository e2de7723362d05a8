import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from samplesift.data.samples import Bitmaps, Scans
from samplesift.hcl import bitmaps, distortion
from samplesift.hcl.canvas import to_canvas
from samplesift.hcl.directional import directional_features
from samplesift.hcl.extractor import Extractor
from samplesift.hcl.gradient import gradient_features
from tests import naive
from tests.made import glyphs, scan

CHECKERBOARD = np.indices((64, 64)).sum(axis=0) % 2 == 0
FULL = np.ones((64, 64), bool)
EXTRACTORS = [Extractor("directional", "line-density"), Extractor("gradient", "pseudo-2d")]


@st.composite
def patches(draw):
    """Random ink of any density in any rectangle of the box."""
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    (top, bottom), (left, right) = np.sort(rng.integers(0, 64, (2, 2)))
    glyph = np.zeros((64, 64), bool)
    glyph[top : bottom + 1, left : right + 1] = True
    return glyph & (rng.random((64, 64)) < draw(st.floats(0.02, 1)))


any_glyph = patches() | st.sampled_from([CHECKERBOARD, FULL, ~FULL, *glyphs(1, 8)[0]])


def packed(glyph):
    return Bitmaps(np.packbits(glyph[None], axis=-1))


@given(any_glyph, st.booleans())
def test_normalisation_matches_its_twin(glyph, by_density):
    words = bitmaps.to_words(packed(glyph))
    bitmaps.normalise(words, by_density)
    assert np.array_equal(bitmaps.to_pixels(words)[0], naive.normalise(glyph, by_density))


@given(any_glyph)
def test_directional_features_match_their_twin(glyph):
    fine, coarse, _ = directional_features(bitmaps.to_words(packed(glyph)))
    assert (coarse[0].tolist(), fine[0].tolist()) == naive.directional(glyph)


@pytest.mark.parametrize("glyph", [CHECKERBOARD, FULL])
def test_the_busiest_and_the_fullest_glyph_do_not_wrap(glyph):
    fine, coarse, _ = EXTRACTORS[0](packed(glyph))
    assert (coarse[0].tolist(), fine[0].tolist()) == naive.directional(naive.normalise(glyph, True))
    twin = naive.gradient_features(to_canvas(packed(glyph), 1)[0], 8, True)
    assert np.abs(EXTRACTORS[1](packed(glyph)).fine[0] - twin).mean() < 1


@given(st.integers(0, 7), st.integers(1, 4), st.integers(1, 3), st.booleans(), st.integers(0, 1))
def test_the_canvas_matches_its_twin(which, zoom, stride, dark_ink, margin):
    image = np.kron(scan(glyphs(1, 8)[0, which])[::stride], np.ones((zoom, zoom), np.uint8))
    image = image if dark_ink else 255 - image
    drawn = to_canvas(Scans.of([image]), margin)[0]
    assert np.abs(drawn - naive.canvas(image, dark_ink, 64 - 2 * margin)).max() <= 1


@pytest.mark.parametrize("pseudo_2d", [False, True])
@pytest.mark.parametrize("grid", [1, 6, 8, 11])
def test_gradient_features_match_their_twin(grid, pseudo_2d):
    canvases = to_canvas(Scans.of([scan(glyph)[::2] for glyph in glyphs(1, 8)[0]]), 1)
    twins = [naive.gradient_features(canvas, grid, pseudo_2d) for canvas in canvases]
    assert np.abs(gradient_features(canvases, grid, pseudo_2d) - twins).max() < 1.5


def test_warping_matches_its_twin(rng):
    canvases = to_canvas(Scans.of([scan(glyphs(1, 8)[0, 0])]), 1)
    along = (np.arange(64) + rng.normal(0, 2, (1, 2, 64))).astype("f4")
    across, copies = rng.normal(0, 2, (1, 2, 64)).astype("f4"), np.zeros_like(canvases)
    distortion._warp(canvases, along, across, copies)
    assert np.abs(copies[0] - naive.warp(canvases[0], along[0], across[0])).max() < 1


@pytest.mark.parametrize("extractor", EXTRACTORS)
@given(st.integers(1, 90), st.integers(1, 90), st.integers(0, 2**32))
def test_an_image_of_any_size_gives_the_same_features_alone_and_in_company(
    extractor, height, width, seed
):
    image = np.random.default_rng(seed).integers(0, 256, (height, width), np.uint8)
    together = extractor(Scans.of([scan(FULL), image, scan(CHECKERBOARD)])).fine
    assert np.array_equal(together[1], extractor(Scans.of([image])).fine[0])


@pytest.mark.parametrize("extractor", EXTRACTORS)
def test_bare_paper_is_blank_even_with_grain(extractor, rng):
    grainy = rng.normal(230, 4, (80, 80)).clip(0, 255).astype(np.uint8)
    assert not extractor(Scans.of([np.full((9, 9), 255, np.uint8), grainy])).fine.any()


def test_a_speck_of_dust_does_not_move_the_crop():
    page = np.pad(scan(glyphs(1, 8)[0, 0]), 60, constant_values=255)
    dusty = page.copy()
    dusty[3, 5] = dusty[-4, -2] = 0
    clean, specked = to_canvas(Scans.of([page, dusty]))
    assert np.array_equal(clean, specked)


def test_a_thin_pen_on_a_large_page_survives_shrinking():
    page = np.full((900, 900), 255, np.uint8)
    page[450:452, 50:850] = page[50:850, 300:302] = 0
    ink = to_canvas(Scans.of([page]))[0] >= bitmaps.INK_LEVEL
    assert ink.any(axis=0).all() and ink.any(axis=1).all()


def test_a_tightly_cropped_thick_stroke_keeps_its_polarity():
    y, x = np.ogrid[-1:1:12j, -1:1:70j]
    stroke = np.where(x**2 + y**2 < 1, 0, 255).astype(np.uint8)  # mostly ink
    assert to_canvas(Scans.of([stroke, 255 - stroke]))[:, 32, 32].min() > 200


def test_a_faint_stroke_is_not_cropped_away():
    page = np.full((60, 60), 255, np.uint8)
    page[15:18, 20:40], page[40:43, 10:50] = 185, 0
    assert to_canvas(Scans.of([page]))[0, :16].max() > 40


def test_grainy_paper_does_not_move_the_crop(rng):
    page = np.pad(scan(glyphs(1, 8)[0, 0]), 60, constant_values=255) // 2 + 60
    grainy = rng.normal(page, 10).clip(0, 255).astype(np.uint8)
    clean, noisy = to_canvas(Scans.of([page, grainy])) >= bitmaps.INK_LEVEL
    assert (clean != noisy).mean() < 0.01


@pytest.mark.parametrize("dark_ink", [True, False])
def test_a_little_ink_is_found_among_much_grain(rng, dark_ink):
    page = np.full((64, 64), 225.0)
    page[30, 20:45] = 120
    grainy = rng.normal(page, 8, (20, 64, 64)).clip(0, 255).astype(np.uint8)
    ink = to_canvas(Scans.of(grainy if dark_ink else 255 - grainy)) >= bitmaps.INK_LEVEL
    assert ink[:, 30:34].any(axis=1)[:, 2:-2].all() and not ink[:, :28].any()
