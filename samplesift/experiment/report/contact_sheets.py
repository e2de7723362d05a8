"""Contact sheets: rows of glyphs with captions."""

from collections.abc import Callable
from importlib.util import find_spec
from io import BytesIO
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from samplesift.data.samples import SIDE, Bitmaps, Features, Scans
from samplesift.experiment.config.schema import Config
from samplesift.experiment.inputs.originals import sources_holding
from samplesift.experiment.stages.extract.feature_files import Extraction, Split
from samplesift.hcl.canvas import to_canvas

COLUMNS = 12

_CELL_WIDTH, _CELL_HEIGHT, _HEADING_HEIGHT, _MARGIN = 80, 92, 30, 12


class Strip(NamedTuple):
    """Some samples of one split under a heading. Long strips wrap."""

    heading: str
    split: Split
    chosen: np.ndarray
    """Positions in the split's `data`."""
    captions: list[str]

    @property
    def rows(self) -> list[int]:
        return self.split.data.rows[self.chosen].tolist()


def draw_sheet(
    path: Path, strips: list[Strip], data: Extraction, config: Config, normalised: bool = False
) -> None:
    """Show glyphs cropped, or `normalised` as the features see them, if there are any."""
    strips = [strip for strip in strips if len(strip.chosen)]
    if data.inputs.kind != "images" or not strips:
        return
    wanted: dict[str, set[int]] = {}
    for strip in strips:
        wanted.setdefault(strip.split.name, set()).update(strip.rows)
    draw = data.inputs.extractor.pictures if normalised else to_canvas
    pictures = {
        split.name: _pictures(split, wanted[split.name], draw, config)
        for split in (data.pool, data.test)
        if split and split.name in wanted
    }
    heights = [
        _HEADING_HEIGHT + _CELL_HEIGHT * -(-len(strip.chosen) // COLUMNS) for strip in strips
    ]
    sheet = Image.new("L", (COLUMNS * _CELL_WIDTH + _MARGIN, sum(heights) + _MARGIN), 238)
    pen, top = _Pen(sheet, "".join(s.heading + "".join(s.captions) for s in strips)), 0
    for strip, height in zip(strips, heights, strict=True):
        pen.write(strip.heading, _MARGIN, top + 22, sheet.width)
        for i, (row, caption) in enumerate(zip(strip.rows, strip.captions, strict=True)):
            x = _MARGIN + i % COLUMNS * _CELL_WIDTH
            y = top + _HEADING_HEIGHT + i // COLUMNS * _CELL_HEIGHT
            sheet.paste(Image.fromarray(255 - pictures[strip.split.name][row]), (x, y))
            pen.write(caption, x, y + SIDE + 17, _CELL_WIDTH - 3)
        top += height
    sheet.save(path, compress_level=3)


def _pictures(
    split: Split, rows: set[int], draw: Callable[[Scans | Bitmaps], np.ndarray], config: Config
) -> dict[int, np.ndarray]:
    """Read just these samples again from their source."""
    order = np.array(sorted(rows))
    names = dict(zip(order.tolist(), split.catalogue.sources(order), strict=True))
    by_name: dict[str, np.ndarray] = {}
    for source in sources_holding(config, list(names.values())):
        loaded = (block.load() for block in source.blocks())
        drawn = [p for glyphs in loaded if not isinstance(glyphs, Features) for p in draw(glyphs)]
        by_name.update(zip(source.catalogue.sources(), drawn, strict=True))
    return {row: by_name[name] for row, name in names.items()}


class _Pen:
    """Writes with the same fonts on every machine. A character that they lack shows as its code."""

    def __init__(self, sheet: Image.Image, all_text: str) -> None:
        self._draw = ImageDraw.Draw(sheet)
        matplotlib = find_spec("matplotlib")  # found, not imported, which would take longer
        fonts = Path(str(matplotlib and matplotlib.origin)).parent / "mpl-data" / "fonts" / "ttf"
        basic = ImageFont.Layout.BASIC
        self._latin = ImageFont.truetype(fonts / "DejaVuSans.ttf", 13, layout_engine=basic)
        self._chinese: dict[str, ImageFont.FreeTypeFont] = {}
        if max(all_text) >= "一":
            from samplesift.experiment.report.lettering import drawable, stroke_font

            if known := drawable(all_text):
                font = ImageFont.truetype(BytesIO(stroke_font(known)), 17, layout_engine=basic)
                self._chinese = dict.fromkeys(known, font)

    def write(self, text: str, x: float, baseline: int, room: int) -> None:
        end = x + room
        for font, characters in groupby(text[:200], lambda c: self._chinese.get(c, self._latin)):
            run = "".join(c if self._has(c) else f"U+{ord(c):04X}" for c in characters)
            while run and x + font.getlength(run) > end:
                run = run[:-1]
            self._draw.text((x, baseline), run, fill=0, font=font, anchor="ls")
            x += font.getlength(run)

    def _has(self, character: str) -> bool:
        return character in self._chinese or " " <= character < "\u0500" or character == "→"
