"""The decorator behind every compiled kernel."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

import numba


def kernel(function: Callable[..., Any] | None = None, /, **options: Any) -> Any:
    """Compile on first call, release the GIL, and cache the code wherever a folder is writable.

    Use as `@kernel` or with numba's options, as in `@kernel(inline="always")`. Kernels that call
    each other belong in one file: the cache does not see an edit to a callee in another.
    """
    if function is None:
        return partial(kernel, **options)
    compile_ = numba.njit(nogil=True, error_model="numpy", no_cfunc_wrapper=True, **options)
    compiled = compile_(function)
    with suppress(Exception):  # a numba whose private names have changed compiles afresh each run
        from samplesift.kernels.disk_cache import cache_for

        compiled._cache = cache_for(function)
    return compiled
