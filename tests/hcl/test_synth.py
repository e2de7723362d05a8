from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from samplesift.errors import InputError
from samplesift.hcl.synth import draw_writer, pen
from samplesift.hcl.synth.strokes import load_strokes
from samplesift.hcl.synth.writers import invent_style

SEEDS = st.integers(0, 2**32)


def position(character):
    row, cell = character.encode("gb2312")
    return (row - 0xB0) * 94 + cell - 0xA1


def pixels(rows):
    return np.unpackbits(rows.astype(">u8").view(np.uint8)).reshape(64, 64).astype(bool)


def splitmix(key, draw):
    word = (int(key) + (draw + 1) * 0x9E3779B97F4A7C15) % 2**64
    for shift, factor in [(30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)]:
        word = (word ^ word >> shift) * factor % 2**64
    return word ^ word >> 31


def noise(key, draw):
    data = np.array(list(splitmix(key, draw).to_bytes(8, "little")))
    return (data[::2] - data[1::2]) / 255


def naive_trace(strokes, style, character, key):
    warp = style.unsteadiness * noise(key, 64)
    slant, rise = np.array([style.slant, style.rise]) + pen.GLYPH_SHEAR * warp[:2]
    swell = np.array([style.swell_x, style.swell_y]) + pen.GLYPH_SWELL * warp[2:]
    path = np.empty((0, 3))
    for stroke in range(*strokes.first_stroke[character : character + 2]):
        points = strokes.points[slice(*strokes.first_point[stroke : stroke + 2])]
        draw = 64 + 3 * len(path)
        pose = style.unsteadiness * noise(key, draw + 1)
        turn, stretch = pen.STROKE_TURN * pose[2], 1 + pen.STROKE_STRETCH * pose[3]
        middle = points[[0, -1]].mean(axis=0)
        tremor = np.array([noise(key, draw + 3 * i + 3)[:2] for i in range(len(points))])
        moved = (points - middle) @ [[stretch, turn], [-turn, stretch]] + middle
        moved += pen.STROKE_SHIFT * pose[:2] + style.unsteadiness * pen.TREMOR * tremor
        bent = moved @ [[1, -rise], [-slant, 1]] + swell * (0.25 - moved**2)
        radii = np.full(len(points), style.pen / 2 * (1 + pen.PRESSURE * noise(key, draw + 2)[0]))
        near = len(path) and np.linalg.norm(bent[0] - path[-1, :2]) < pen.JOIN_REACH
        radii[0] *= pen.JOIN_WIDTH * (near and splitmix(key, draw + 2) / 2**64 < style.joining)
        path = np.vstack([path, np.c_[bent, radii]])
    return path


def naive_fit(path, width):
    low, high = path[:, :2].min(axis=0), path[:, :2].max(axis=0)
    extent = np.maximum(high - low, (high - low)[::-1] / pen.MOST_STRETCH)
    return np.c_[(path[:, :2] - (low + high) / 2) * (64 - width) / extent + 31.5, path[:, 2]]


def naive_ink(path):
    """A pixel is ink if it lies in the hexagon that a square nib sweeps along some segment."""
    y, x = np.mgrid[:64, :64]
    image = np.zeros((64, 64), bool)
    for (x0, y0, _), (x1, y1, radius) in pairwise(path):
        dx, dy = x1 - x0, y1 - y0
        length = np.hypot(dx, dy)
        nib = radius * length / (abs(dx) + abs(dy))
        image |= (
            (abs(x - (x0 + x1) / 2) < abs(dx) / 2 + nib)
            & (abs(y - (y0 + y1) / 2) < abs(dy) / 2 + nib)
            & (abs((x - x0) * dy - (y - y0) * dx) < radius * length)
        )
    return image


def naive_roughen(image, key):
    around = np.pad(image, 1)
    inner = around[:-2, 1:-1] & around[2:, 1:-1] & around[1:-1, :-2] & around[1:-1, 2:]
    bits = pixels(np.array([splitmix(key, row) for row in range(64)], np.uint64))
    return image & (inner | ~(bits & np.roll(bits, -21, axis=1) & np.roll(bits, -47, axis=1)))


@given(SEEDS, st.integers(1, 1000), st.integers(0, 3754))
def test_a_glyph_equals_its_plain_numpy_twin(seed, writer, character):
    rng = np.random.default_rng([seed, writer])
    style = invent_style(rng)
    key = rng.integers(2**64, size=3755, dtype=np.uint64)[character]
    path = naive_fit(naive_trace(load_strokes(), style, character, key), style.pen)
    drawn = np.unpackbits(draw_writer(writer, [character], seed)[0], axis=1)
    np.testing.assert_array_equal(drawn, naive_roughen(naive_ink(path), key))


@given(SEEDS)
def test_ink_that_leaves_the_box_is_cut_off(seed):
    rng = np.random.default_rng(seed)
    path = np.c_[rng.uniform(-40, 100, (6, 2)), rng.uniform(0.5, 5, 6)]
    path[1, 1], path[3, 0] = path[0, 1], path[2, 0]  # one level and one upright segment
    guarded = np.zeros(3 * 64, np.uint64)
    pen.ink(path, len(path), guarded[64:128])
    np.testing.assert_array_equal(pixels(guarded[64:128]), naive_ink(path))
    assert not guarded[:64].any() and not guarded[128:].any()


def test_a_glyph_depends_only_on_seed_writer_and_class():
    glyph = draw_writer(3, [7], seed=1)[0]
    np.testing.assert_array_equal(draw_writer(3, np.array([900, 7, 2]), seed=1)[1], glyph)
    assert (draw_writer(4, [7], seed=1)[0] != glyph).any()
    assert (draw_writer(3, [7], seed=2)[0] != glyph).any()


def test_classes_are_in_gb2312_order():
    counts = np.diff(load_strokes().first_stroke)
    assert len(counts) == 3755
    assert [counts[position(character)] for character in "啊一人永座"] == [10, 1, 2, 5, 10]


def test_glyphs_are_neither_mirrored_nor_upside_down():
    # 厂 runs along the top and down the left side.
    images = [np.unpackbits(draw_writer(w, [position("厂")], 0)[0], axis=1) for w in range(20)]
    quarters = np.sum(images, axis=0).reshape(2, 32, 2, 32).sum(axis=(1, 3))
    assert 10 * quarters[1, 1] < min(quarters[0, 0], quarters[0, 1], quarters[1, 0])


def test_ink_is_as_dense_as_in_hcl2000_and_fills_the_box():
    records = np.concatenate([draw_writer(w, range(w % 50, 3755, 50), 0) for w in range(1, 201)])
    share = np.bitwise_count(records).sum(axis=(1, 2)) / 64**2
    assert np.percentile(share, [5, 50, 95]) == pytest.approx([0.15, 0.26, 0.38], abs=0.02)
    assert share.min() > 0
    assert records[:, :2].any(axis=(1, 2)).mean() > 0.98
    assert records[:, -2:].any(axis=(1, 2)).mean() > 0.98


@pytest.mark.parametrize(("classes", "seed"), [([3755], 0), ([-1], 0), ([0], -1)])
def test_unknown_classes_and_negative_seeds_are_refused(classes, seed):
    with pytest.raises(InputError):
        draw_writer(1, classes, seed)
