"""Synthetic writers: each has habits that show in all of their glyphs."""

from collections.abc import Sequence

import numpy as np

from samplesift.data.samples import SIDE
from samplesift.errors import InputError
from samplesift.hcl.synth.pen import Style, draw_glyphs
from samplesift.hcl.synth.strokes import load_strokes


def invent_style(rng: np.random.Generator) -> Style:
    """Draw a writer's habits. The spreads are set to the targets in docs/synthetic.md."""
    return Style(
        slant=rng.normal(0.02, 0.07),
        rise=rng.normal(0.02, 0.05),
        swell_x=rng.normal(0, 0.12),
        swell_y=rng.normal(0, 0.12),
        pen=rng.triangular(1.9, 3.8, 6.0),
        unsteadiness=rng.triangular(0.45, 0.7, 1.15),
        joining=rng.triangular(0, 0, 0.5),
    )


def draw_writer(writer: int, classes: Sequence[int] | np.ndarray, seed: int) -> np.ndarray:
    """One writer's glyphs as HCL records: uint8 of shape (len(classes), 64, 8).

    `classes` are positions in GB2312 level 1. A glyph depends only on the seed, the writer and
    its class, so a small corpus is a subset of a large one.
    """
    strokes = load_strokes()
    known = len(strokes.first_stroke) - 1
    positions = np.array(classes, np.int64)
    if ((positions < 0) | (positions >= known)).any():
        raise InputError(f"Synthetic classes are numbered from 0 to {known - 1}.")
    if min(writer, seed) < 0:
        raise InputError(f"The seed ({seed}) and the writer ({writer}) cannot be negative.")
    rng = np.random.default_rng([seed, writer])
    style = invent_style(rng)
    keys = rng.integers(2**64, size=known, dtype=np.uint64)
    rows = np.zeros((len(positions), SIDE), np.uint64)
    longest = np.diff(strokes.first_point[strokes.first_stroke]).max()
    draw_glyphs(strokes, style, positions, keys, np.empty((longest, 3)), rows)
    return rows.astype(">u8").view(np.uint8).reshape(-1, SIDE, SIDE // 8)
