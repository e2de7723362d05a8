"""Digests of files and of the code, by which a result is known to be current."""

import os
import sys
from collections.abc import Iterable
from functools import cache
from importlib.metadata import PackageNotFoundError, packages_distributions, version
from pathlib import Path
from platform import python_version

from xxhash import xxh3_128

import samplesift
from samplesift.kernels import threads

Input = Path | tuple[tuple[str, str], ...]
"""One file, or several as (name, path)."""

_LIBRARIES = (
    *("matplotlib", "numba", "numpy", "opencv-python-headless", "openpyxl", "pandas"),
    *("pillow", "pyarrow", "scikit-learn", "scipy", "torch"),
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
        if given.is_dir():  # a table in parts
            parts = sorted(path for path in given.rglob("*") if path.is_file())
            return text_digest(repr([(p.relative_to(given).parts, file_digest(p)) for p in parts]))
        return file_digest(given) if given.is_file() else "missing"
    runs = [given[span] for span in threads.blocks(len(given), 64)]
    # Small files are read faster by one thread than by several that fight over the GIL.
    with threads.limit(None if Path(given[0][1]).stat().st_size > _CHUNK else 1):
        digests = threads.each(lambda run: [(name, file_digest(p)) for name, p in run], runs)
    return text_digest(repr(digests))


def input_stamp(given: Input) -> str:
    """Changes with any write to the files, even one that puts their old content and time back."""
    if isinstance(given, Path):
        paths: Iterable[Path | str] = [given, *sorted(given.rglob("*"))]
    else:
        paths = (path for _, path in given)
    stamp = xxh3_128()
    for path in paths:
        try:
            found = os.stat(path)  # noqa: PTH116
            stamp.update(b"%d %d %d;" % (found.st_size, found.st_mtime_ns, found.st_ctime_ns))
        except OSError:
            stamp.update(b"missing;")
    return stamp.hexdigest()


def bytes_digest(content: bytes) -> str:
    return xxh3_128(content).hexdigest()


def text_digest(text: str) -> str:
    return bytes_digest(text.encode(errors="backslashreplace"))


@cache
def source_digests() -> dict[str, str]:
    """The digest of each of our own modules, by its path in the package."""
    package = Path(samplesift.__file__).parent
    return {
        p.relative_to(package).as_posix(): file_digest(p) for p in sorted(package.rglob("*.py"))
    }


@cache
def versions() -> dict[str, str]:
    """What a run was made with. `code` tells apart edits within a release."""
    return {
        "samplesift": samplesift.__version__,
        "code": text_digest(repr(source_digests())),
        "python": python_version(),
        **{name: _installed(name) for name in _LIBRARIES},
    }


def estimator_version(name: str) -> str:
    """The version of the library that a user's estimator is from, or the digest of its module."""
    module = name.rpartition(".")[0]
    if libraries := packages_distributions().get(module.partition(".")[0]):
        return _installed(libraries[0])
    source = getattr(sys.modules.get(module), "__file__", None)
    return file_digest(source) if source else "unknown"


def _installed(library: str) -> str:
    try:
        return version(library)
    except PackageNotFoundError:  # an extra, or OpenCV where another build stands in
        return "absent"
