"""Matrix products whose result for a row does not depend on the rows beside it.

BLAS picks its order of summation by the shapes it is given, so `predict` on one image could differ
from `train` on thousands. Here every sum runs in the same order.
"""

from typing import Any

import numpy as np

from samplesift.kernels.jit import kernel
from samplesift.kernels.padding import aligned_zeros, padded
from samplesift.kernels.simd import REGISTER_FLOATS, fma, load, splat, store, total

PANEL = 32
_LANES = 2 * REGISTER_FLOATS  # six rows of two registers keep the multipliers busy
_GATHERED = 48


def to_panels(matrix: np.ndarray) -> np.ndarray:
    """Cut (..., rows, columns) into contiguous strips of 32 columns: (..., strips, rows, 32)."""
    wide = padded(matrix, PANEL, np.float32)
    return padded(wide.reshape(*wide.shape[:-1], -1, PANEL).swapaxes(-3, -2), PANEL)


def product(rows: np.ndarray, panels: np.ndarray, out: np.ndarray | None = None) -> np.ndarray:
    """`rows @ matrix`, with the columns of zeros that `to_panels` added."""
    out = aligned_zeros((len(rows), PANEL * len(panels)), np.float32) if out is None else out
    _multiply(np.require(rows, np.float32, ["C", "W"]), panels, out)
    return out


@kernel
def _multiply(rows: np.ndarray, panels: np.ndarray, out: np.ndarray) -> None:
    last = len(rows) - 1
    for column in range(0, PANEL * len(panels), _LANES):
        panel, lane = divmod(column, PANEL)
        for a in range(0, len(rows), 6):
            b, c, d = min(a + 1, last), min(a + 2, last), min(a + 3, last)
            e, f = min(a + 4, last), min(a + 5, last)
            sa = sb = sc = sd = se = sf = splat(np.float32(0), _LANES)
            for k in range(panels.shape[1]):
                strip = load(panels, (panel, k, lane), _LANES)
                sa = fma(strip, rows[a, k], sa)
                sb = fma(strip, rows[b, k], sb)
                sc = fma(strip, rows[c, k], sc)
                sd = fma(strip, rows[d, k], sd)
                se = fma(strip, rows[e, k], se)
                sf = fma(strip, rows[f, k], sf)
            store(out, (a, column), sa)
            store(out, (b, column), sb)
            store(out, (c, column), sc)
            store(out, (d, column), sd)
            store(out, (e, column), se)
            store(out, (f, column), sf)


@kernel
def subspace_distances(
    samples: np.ndarray, means: np.ndarray, axes: np.ndarray, pairs: Any, out: np.ndarray
) -> None:
    """For each of the `Pairs`, |x - mean|^2 less its squared products with the class's axes."""
    offsets = np.empty((_GATHERED, samples.shape[1]), np.float32)
    along = np.empty((_GATHERED, PANEL * axes.shape[1]), np.float32)
    for c in range(len(means)):
        for first in range(pairs.starts[c], pairs.starts[c + 1], _GATHERED):
            count = min(_GATHERED, pairs.starts[c + 1] - first)
            for i in range(count):
                for j in range(0, samples.shape[1], PANEL):
                    sample = load(samples, (pairs.sample[first + i], j), PANEL)
                    store(offsets, (i, j), sample - load(means, (c, j), PANEL))
            _multiply(offsets[:count], axes[c], along)
            for i in range(count):
                sums = splat(np.float32(0), PANEL)
                for j in range(0, offsets.shape[1], PANEL):
                    sums += load(offsets, (i, j), PANEL) * load(offsets, (i, j), PANEL)
                for j in range(0, along.shape[1], PANEL):
                    sums -= load(along, (i, j), PANEL) * load(along, (i, j), PANEL)
                out[pairs.sample[first + i], pairs.slot[first + i]] = total(sums)
