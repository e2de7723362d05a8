"""Image files, one sample each, labelled by their folders, their names or a list."""

import re
from collections.abc import Sequence

import numpy as np

from samplesift.data.decoders import parallel_decoder
from samplesift.data.files import File
from samplesift.data.samples import Ink, Scans
from samplesift.data.source import Part
from samplesift.errors import InputError
from samplesift.progress import log

REMEDY = "Replace or remove it, or set `unreadable` to `skip`."

_FIELDS = {"{label}": "(?P<label>[^/]+?)", "{writer}": "(?P<writer>[^/]+?)", "{}": "[^/]*?"}


def open_images(
    files: Sequence[File],
    labels: Sequence[str],
    writers: Sequence[str] | None,
    ink: Ink,
    skip_unreadable: bool,
) -> Part:
    """With `skip_unreadable`, a file that cannot be decoded loads as a blank, with a notice."""
    decode = parallel_decoder(files)

    def load(rows: np.ndarray) -> Scans:
        images = []
        for decoded in decode([files[row] for row in rows]):
            if isinstance(decoded, InputError):
                if not skip_unreadable:
                    raise InputError(f"{decoded} {REMEDY}")
                log.warning(str(decoded))
                decoded = np.zeros((1, 1), np.uint8)
            images.append(decoded)
        return Scans.of(images, ink)

    names = [file.name for file in files]
    block = min(256, 16 + len(files) // 16)
    return Part(
        names, np.array(labels), load, None if writers is None else np.array(writers), block
    )


def label_by_folder(files: Sequence[File], source: str) -> list[str]:
    """Each image's folder names its class. Deeper nesting could mean several things."""
    places = [file.name.removeprefix(f"{source}/").split("/")[:-1] for file in files]
    for file, place in zip(files, places, strict=True):
        if not place or place[:-1] != places[-1][:-1]:
            raise InputError(
                f"{file.name}: cannot tell its class, as the images are not all in one level of "
                "class folders. Move it, or say where the label is, as in "
                '`pattern: "{label}/{writer}/{}.png"` or `pattern: "{label}_{}.png"`.'
            )
    return [place[-1] for place in places]


def label_by_pattern(
    files: Sequence[File], pattern: str, source: str
) -> tuple[list[File], list[str], list[str] | None]:
    """The files whose paths end as `pattern` says, with their labels and writers."""
    pieces = re.split(r"(\{\w*\}|\*)", pattern.replace("\\", "/"))
    expression = "".join(
        _FIELDS.get(piece, _FIELDS["{}"]) if index % 2 else re.escape(piece)
        for index, piece in enumerate(pieces)
    )
    matcher = re.compile(f"(?:^|/){expression}$", re.IGNORECASE)
    found = {file: matcher.search(file.name) for file in files}
    matches = {file: match for file, match in found.items() if match}
    if missed := [file.name for file in files if file not in matches]:
        if not matches:
            raise InputError(
                f"{source}: no image matches the pattern '{pattern}'. The first is {missed[0]}."
            )
        log.warning(f"{source}: {len(missed):,} image(s), such as {missed[0]}, miss the pattern.")
    labels = [match["label"] for match in matches.values()]
    writers = [match["writer"] for match in matches.values()] if "{writer}" in pattern else None
    return list(matches), labels, writers
