"""Each vector primitive against NumPy, at widths below, at and above a register's."""

import numba
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from samplesift.kernels import simd
from samplesift.kernels.simd import load, store, view


@pytest.mark.parametrize("lanes", [4, 64])
def test_arithmetic_on_floats(rng, lanes):
    @numba.njit
    def run(x, y, out):
        a, b = load(x, 1, lanes), load(y, 1, lanes)
        store(out, (0, 0), (a + b) * 2 - a / b)
        store(out, (1, 0), simd.minimum(a, b))
        store(out, (2, 0), simd.maximum(a, 0.5))
        store(out, (3, 0), simd.root(simd.absolute(a)))
        store(out, (4, 0), simd.fma(a, b, simd.splat(np.float32(3), lanes)))
        return simd.total(a), simd.least(a), simd.greatest(a), simd.below(a, 0.0)

    x, y = rng.normal(size=(2, lanes + 1)).astype("f4")
    x[1], out = np.float32(-0.25), np.empty((5, lanes), "f4")
    *folded, word = run(x, y, out)
    a, b = x[1:], y[1:]
    expected = [(a + b) * 2 - a / b, np.minimum(a, b), np.maximum(a, 0.5), abs(a) ** 0.5, a * b + 3]
    assert_allclose(out, expected, rtol=1e-5, atol=1e-6)
    assert_allclose(folded, [a.sum(), a.min(), a.max()], rtol=1e-5)
    assert word == sum(1 << lane for lane in range(lanes) if a[lane] < 0)


def test_bits_and_conversions(rng):
    @numba.njit
    def run(x, words, floats, narrow):
        a = load(x, 0, 64)
        wide = view(a, np.uint64)
        store(words, (0, 0), (wide << 3 | wide >> 5) ^ wide & 255)
        store(words, (1, 0), simd.popcount(wide))
        store(floats, 0, simd.convert(a, np.float32))
        store(narrow, 0, simd.convert(simd.convert(a, np.float32) * 0.5, np.uint8))
        return (
            simd.lowest_bit(np.uint64(40)),
            simd.lowest_bit(np.uint64(0)),
            simd.popcount(np.uint64(41)),
        )

    x = rng.integers(256, size=64, dtype=np.uint8)
    words, floats, narrow = np.empty((2, 8), "u8"), np.empty(64, "f4"), np.empty(64, "u1")
    assert run(x, words, floats, narrow) == (3, 64, 3)
    wide = x.view("u8")
    assert_array_equal(words, [(wide << 3 | wide >> 5) ^ wide & 255, np.bitwise_count(wide)])
    assert_array_equal(floats, x)
    assert_array_equal(narrow, x // 2)


@pytest.mark.parametrize("lanes", [64, 128])
@pytest.mark.parametrize("portable", [False, True])
def test_byte_distance_in_the_processors_form_and_in_the_portable_one(
    rng, monkeypatch, lanes, portable
):
    if portable:
        monkeypatch.setattr(simd, "_PSADBW", [])

    @numba.njit
    def run(x, y, out):
        store(out, 0, simd.byte_distance(load(x, 0, lanes), load(y, 0, lanes)))

    x, y = rng.integers(256, size=(2, lanes), dtype=np.uint8)
    x[:8], y[:8] = 255, 0
    run(x, y, out := np.empty(lanes // 8, "u8"))
    assert_array_equal(out, abs(x.astype(int) - y).reshape(-1, 8).sum(axis=1))
