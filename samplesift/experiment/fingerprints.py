"""Digests of files and of the code, by which a result is known to be current."""

import os
from collections.abc import Sequence
from functools import cache
from importlib.metadata import version
from pathlib import Path
from platform import python_version

from xxhash import xxh3_128

import samplesift
from samplesift import threads

_PACKAGES = ("numba", "numpy", "pandas", "pillow", "scikit-learn", "scipy")
_CHUNK = 1 << 18


def file_digest(path: Path | str) -> str:
    digest = xxh3_128()
    with open(path, "rb", buffering=0) as file:  # noqa: PTH123 (a Path for each image costs more)
        while chunk := file.read(_CHUNK):
            digest.update(chunk)
    return digest.hexdigest()


def input_digest(paths: Path | Sequence[str]) -> str:
    """Of one file's content, or of several files' names and contents."""
    if isinstance(paths, Path):
        return file_digest(paths) if paths.is_file() else "missing"
    shared = len(os.path.commonprefix(paths).rpartition(os.sep)[0])  # noqa: RUF071
    runs = [paths[span] for span in threads.blocks(len(paths), 64)]
    # Small files are read faster by one thread than by several that fight over the GIL.
    with threads.limit(None if paths and Path(paths[0]).stat().st_size > _CHUNK else 1):
        digests = threads.each(lambda run: [f"{p[shared:]}\0{file_digest(p)}" for p in run], runs)
    return text_digest(repr(digests))


def text_digest(text: str) -> str:
    return xxh3_128(text.encode(errors="backslashreplace")).hexdigest()


@cache
def versions() -> dict[str, str]:
    """Everything whose change could change a result. `code` tells apart edits within a release."""
    sources = sorted(map(str, Path(samplesift.__file__).parent.rglob("*.py")))
    return {
        "samplesift": samplesift.__version__,
        "code": input_digest(sources),
        "python": python_version(),
        **{name: version(name) for name in _PACKAGES},
    }
