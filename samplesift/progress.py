"""How library code reports on its work without printing, and keeps it without touching the disk:
the command line plugs in the display and the checkpoints."""

import logging
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, Protocol, TypeVar

T = TypeVar("T")

log = logging.getLogger("samplesift")
"""`info` says what is going on; `warning` is a notice that shows even under --quiet."""

display: Callable[[Iterable[Any], str, int], Iterable[Any]] | None = None


def track(items: Iterable[T], label: str, total: int) -> Iterable[T]:
    """Pass `items` through the progress display, if there is one."""
    return display(items, label, total) if display else items


class CheckpointStore(Protocol):
    """Named sets of arrays that outlive a killed process."""

    def load(self, name: str) -> Mapping[str, Any] | None: ...

    def save(self, name: str, arrays: Mapping[str, Any]) -> None: ...


checkpoints: ContextVar[CheckpointStore | None] = ContextVar("checkpoints", default=None)


@contextmanager
def resumable(store: CheckpointStore) -> Iterator[None]:
    """Inside the block, a long fit saves its state in `store`, and carries on from it."""
    token = checkpoints.set(store)
    try:
        yield
    finally:
        checkpoints.reset(token)
