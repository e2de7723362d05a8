"""How library code reports on its work without printing: the command line plugs in the display."""

import logging
from collections.abc import Callable, Iterable
from typing import Any, TypeVar

T = TypeVar("T")

log = logging.getLogger("samplesift")
"""`info` says what is going on; `warning` is a notice that shows even under --quiet."""

display: Callable[[Iterable[Any], str, int], Iterable[Any]] | None = None


def track(items: Iterable[T], label: str, total: int) -> Iterable[T]:
    """Pass `items` through the progress display, if there is one."""
    return display(items, label, total) if display else items
