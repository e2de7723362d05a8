"""A small font of Chinese characters, made on demand from the bundled stroke centre lines.

With it, labels show in pictures and pages on machines that have no Chinese font.
"""

from collections.abc import Iterable
from io import BytesIO
from itertools import pairwise
from typing import Any

import numpy as np
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.ttGlyphPen import TTGlyphPen

from samplesift.hcl.formats.hcl import characters
from samplesift.hcl.synth.strokes import load_strokes

_EM = 1000
_PEN = 32  # half the width of a stroke


def drawable(text: Iterable[str]) -> list[str]:
    """The characters of `text` that the font can have: those of GB2312 level 1."""
    return sorted(set(text) & set(characters().tolist()))


def stroke_font(wanted: list[str]) -> bytes:
    """A TrueType font of the given drawable characters."""
    position = {character: index for index, character in enumerate(characters().tolist())}
    glyphs = {".notdef": TTGlyphPen(None).glyph()} | {
        f"u{ord(c):X}": _glyph(position[c]) for c in wanted
    }
    font = FontBuilder(_EM, isTTF=True)
    font.setupHead(unitsPerEm=_EM, created=2**31, modified=2**31)  # fixed, for equal bytes
    font.setupGlyphOrder(list(glyphs))
    font.setupCharacterMap({ord(character): f"u{ord(character):X}" for character in wanted})
    font.setupGlyf(glyphs)
    font.setupHorizontalMetrics({name: (_EM, getattr(g, "xMin", 0)) for name, g in glyphs.items()})
    font.setupHorizontalHeader(ascent=880, descent=-120)
    font.setupNameTable(
        {
            "familyName": "samplesift strokes",
            "styleName": "Regular",
            "licenseDescription": "From hanzi-writer-data, under the Arphic Public License.",
        }
    )
    font.setupOS2(usWinAscent=880, usWinDescent=120)
    font.setupPost()
    font.save(buffer := BytesIO())
    return buffer.getvalue()


def _glyph(character: int) -> Any:
    """Each segment of each stroke becomes a rectangle; they overlap into a line."""
    strokes, pen = load_strokes(), TTGlyphPen(None)
    starts = strokes.first_point[
        strokes.first_stroke[character] : strokes.first_stroke[character + 1] + 1
    ]
    for start, end in pairwise(starts):
        points = (strokes.points[start:end] @ np.array([900, -900j]) + (500 + 380j)).tolist()
        for a, b in pairwise(points):
            along = (b - a) / (abs(b - a) or 1) * _PEN
            a, b, side = a - along / 2, b + along / 2, along * 1j
            first, *others = [
                (round(p.real), round(p.imag)) for p in (a + side, b + side, b - side, a - side)
            ]
            pen.moveTo(first)
            for corner in others:
                pen.lineTo(corner)
            pen.closePath()
    return pen.glyph()
