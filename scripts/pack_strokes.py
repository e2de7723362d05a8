"""Pack the stroke centre lines of the 3755 GB2312 level-1 characters.

npm pack hanzi-writer-data@2.0.1
python scripts/pack_strokes.py hanzi-writer-data-2.0.1.tgz
"""

import json
import tarfile
from datetime import date
from pathlib import Path

import click
import numpy as np

FOLDER = Path(__file__).parents[1] / "samplesift" / "hcl" / "synth"
NOTICE = """\
strokes.npz is a modified form of the stroke data in hanzi-writer-data 2.0.1, which the
Make Me A Hanzi project derived from fonts that are Copyright (C) 1999 Arphic Technology Co., Ltd.

Changed on {day} by the samplesift developers, with scripts/pack_strokes.py: only the stroke
centre lines of the 3755 characters of GB2312 level 1 are kept, in that order, with the y axis
turned downwards and coordinates rounded to a 256 x 256 grid, in NumPy's format.

It is distributed under the Arphic Public License (ARPHICPL.TXT), without any warranty.
"""
TOP = 900  # the source's em square is 1024 units wide, and its y axis runs up from -124 to 900


def level_one() -> list[str]:
    codes = [bytes([row, cell]) for row in range(0xB0, 0xD8) for cell in range(0xA1, 0xFF)]
    return [code.decode("gb2312") for code in codes[:3755]]


@click.command(help=__doc__)
@click.argument("tarball", type=click.Path(exists=True, dir_okay=False))
def main(tarball: str) -> None:
    with tarfile.open(tarball, encoding="utf-8") as archive:
        files = {
            member.name.removeprefix("package/"): file.read()
            for member in archive
            if (file := archive.extractfile(member))
        }
    characters = [json.loads(files[f"{name}.json"])["medians"] for name in level_one()]
    strokes = [stroke for character in characters for stroke in character]
    x, y = np.concatenate(strokes).T
    grid = np.rint(np.array([x, TOP - y]) / 4).clip(0, 255).astype(np.uint8)
    notice = NOTICE.format(day=date.today())
    np.savez_compressed(
        FOLDER / "strokes.npz",
        notice=notice,  # the licence asks for it inside the changed file
        strokes_per_character=np.array(list(map(len, characters)), np.uint8),
        points_per_stroke=np.array(list(map(len, strokes)), np.uint8),
        steps=np.diff(grid, prepend=np.uint8(0)),  # modulo 256; small steps compress well
    )
    (FOLDER / "NOTICE.txt").write_text(notice, encoding="utf-8")
    (FOLDER / "ARPHICPL.TXT").write_bytes(files["ARPHICPL.TXT"])


if __name__ == "__main__":
    main()
