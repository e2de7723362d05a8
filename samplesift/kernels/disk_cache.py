"""The cache of compiled kernels. Only this module uses numba's private names; `jit` guards it."""

from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any
from zlib import crc32

from filelock import FileLock
from numba.core.caching import FunctionCache, NullCache
from numba.core.runtime import rtsys

from samplesift.progress import log


class _SharedCache(FunctionCache):
    """numba's disk cache, made safe for parallel first runs and for full or damaged disks."""

    def _index_key(self, sig: Any, codegen: Any) -> tuple[Any, ...]:
        # numba watches only a kernel's own file, but kernels inline the vector primitives.
        return (*super()._index_key(sig, codegen), _primitives_checksum())

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        with suppress(Exception):  # an unreadable entry is a miss
            # Cached code needs only numba's runtime. The stock method first imports the whole
            # compiler, which would add a third of a second to every command.
            rtsys.initialize(target_context)
            if compiled := self._load_overload(sig, target_context):
                return compiled
        _announce_compiling()
        return None

    def save_overload(self, sig: Any, data: Any) -> None:
        # Two processes that save at once would give two signatures the same file.
        with suppress(Exception), FileLock(Path(self.cache_path, "kernels.lock")):
            super().save_overload(sig, data)


class _NoCache(NullCache):
    def load_overload(self, sig: Any, target_context: Any) -> None:
        _announce_compiling()


@cache
def _primitives_checksum() -> int:
    return crc32(Path(__file__).with_name("simd.py").read_bytes())


@cache
def _announce_compiling() -> None:
    log.info("Compiling kernels for this machine; later runs reuse them.")


def cache_for(function: Callable[..., Any]) -> Any:
    """What numba asks for a kernel's code before it compiles."""
    try:
        return _SharedCache(function)
    except RuntimeError:  # no folder is writable
        return _NoCache()
