"""What all plots share: one look, and equal bytes for equal data."""

from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO
from pathlib import Path
from threading import Lock

from matplotlib import style
from matplotlib.figure import Figure

_LOOK = {
    "axes.grid": True,
    "axes.spines.right": False,
    "axes.spines.top": False,
    "figure.constrained_layout.use": True,
    "grid.alpha": 0.3,
    "legend.frameon": False,
    "text.parse_math": False,  # a name with dollar signs is still a name
}
_drawing = Lock()  # matplotlib's settings are global, and a sweep's variants run on threads


@contextmanager
def figure(path: Path | BytesIO, width: float, height: float) -> Iterator[Figure]:
    """A figure of the given size in inches, saved to `path` when the block ends."""
    with _drawing, style.context(["default", _LOOK]):
        drawn = Figure(figsize=(width, height))
        yield drawn
        drawn.savefig(path, format="png", dpi=120, metadata={"Software": None})
