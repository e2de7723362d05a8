"""Digests of files and of the code, by which a result is known to be current."""

from functools import cache
from importlib.metadata import version
from pathlib import Path
from platform import python_version

from xxhash import xxh3_128

import samplesift
from samplesift.kernels import threads

Input = Path | tuple[tuple[str, str], ...]
"""One file, or several as (name, path)."""

_PACKAGES = (
    "matplotlib",
    "numba",
    "numpy",
    "openpyxl",
    "pandas",
    "pillow",
    "pyarrow",
    "scikit-learn",
    "scipy",
)
_CHUNK = 1 << 18


def file_digest(path: Path | str) -> str:
    digest = xxh3_128()
    with open(path, "rb", buffering=0) as file:  # noqa: PTH123 (a Path for each image costs more)
        while chunk := file.read(_CHUNK):
            digest.update(chunk)
    return digest.hexdigest()


def input_digest(given: Input) -> str:
    """Of one file's content, or of several files' names and contents."""
    if isinstance(given, Path):
        return file_digest(given) if given.is_file() else "missing"
    runs = [given[span] for span in threads.blocks(len(given), 64)]
    # Small files are read faster by one thread than by several that fight over the GIL.
    with threads.limit(None if Path(given[0][1]).stat().st_size > _CHUNK else 1):
        digests = threads.each(lambda run: [(name, file_digest(p)) for name, p in run], runs)
    return text_digest(repr(digests))


def text_digest(text: str) -> str:
    return xxh3_128(text.encode(errors="backslashreplace")).hexdigest()


@cache
def versions() -> dict[str, str]:
    """Everything whose change could change a result. `code` tells apart edits within a release."""
    package = Path(samplesift.__file__).parent
    sources = sorted((p.relative_to(package).as_posix(), str(p)) for p in package.rglob("*.py"))
    return {
        "samplesift": samplesift.__version__,
        "code": input_digest(tuple(sources)),
        "python": python_version(),
        **{name: version(name) for name in _PACKAGES},
    }
