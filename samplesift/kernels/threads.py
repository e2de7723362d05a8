"""Threads over kernels that release the GIL.

Work is cut into the same pieces whatever the number of threads, and results come back in order,
so the number of threads never changes a result.
"""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from functools import cache
from typing import Any, TypeVar

T = TypeVar("T")
R = TypeVar("R")

# A new thread starts from the default, so work nested inside a pool stays serial.
_jobs = ContextVar("jobs", default=1)


def count() -> int:
    """How many threads the current `limit` allows."""
    return _jobs.get()


@contextmanager
def limit(jobs: int | None) -> Iterator[None]:
    """Use `jobs` threads inside the block: -1 is every core, and None keeps the current limit."""
    if jobs is not None and jobs < 0:
        affinity = getattr(os, "sched_getaffinity", None)
        jobs = max(1, (len(affinity(0)) if affinity else os.cpu_count() or 1) + 1 + jobs)
    token = _jobs.set(jobs or count())
    try:
        yield
    finally:
        _jobs.reset(token)


def blocks(total: int, size: int) -> list[slice]:
    """Cut `range(total)` into consecutive slices of at most `size`."""
    return [slice(start, min(start + size, total)) for start in range(0, total, size)]


def imap(function: Callable[[T], R], items: Iterable[T]) -> Iterator[R]:
    """Like `map`, on threads, with only a few results held at a time."""
    tasks = list(items)
    workers = min(count(), len(tasks))
    if workers <= 1:
        yield from map(function, tasks)
        return
    pool = ThreadPoolExecutor(workers)
    pending: deque[Future[R]] = deque()
    try:
        for task in tasks:
            pending.append(pool.submit(function, task))
            if len(pending) > 2 * workers:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)


def each(function: Callable[[T], R], items: Iterable[T]) -> list[R]:
    """All of `imap`'s results."""
    return list(imap(function, items))


def serial_blas() -> AbstractContextManager[object]:
    """Keep BLAS to one thread while ours run, so that its results do not depend on their number."""
    return _libraries().limit(limits=1, user_api="blas")


@cache
def _libraries() -> Any:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()
