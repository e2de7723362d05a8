"""How long selection takes, on synthetic vectors.

Run as `python -m benchmarks.selection_speed [PART...]`, with the parts `apricot`, `logistic`,
`width` and `million`. The first three take under two minutes together. Times are the processor's.
"""

import resource
import sys
import time
from collections.abc import Callable, Sequence
from importlib.resources import files
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from sklearn.linear_model import LogisticRegression

from benchmarks.harness import command, show
from samplesift import ConfidenceSelector
from samplesift.selection.coverage import cover

MILLIONS = ((281_625, 3755), (1_126_500, 3755), (250_000, 2), (1_000_000, 2))


def processor_time(work: Callable[..., Any], *args: Any) -> float:
    started = time.process_time()
    work(*args)
    return time.process_time() - started


def embeddings(
    samples: int, width: int, classes: int, fall: float = 0.5
) -> tuple[np.ndarray, np.ndarray]:
    """Synthetic vectors of length 1, in overlapping classes and with a falling spectrum."""
    rng, labels = np.random.default_rng(0), np.arange(samples) % classes
    scales = np.arange(1, width + 1, dtype=np.float32) ** -fall
    centres = rng.standard_normal((classes, width), np.float32) * 0.3
    vectors = rng.standard_normal((samples, width), np.float32)
    for start in range(0, samples, 10_000):
        block = vectors[start : start + 10_000]
        block += centres[labels[start : start + 10_000]]
        block *= scales
        block /= np.linalg.norm(block, axis=1, keepdims=True)
    return vectors, labels


def beside_apricot() -> None:
    """apricot compiles anew for each fit. That time, from a fit to 20 samples, is taken off."""
    from apricot import FacilityLocationSelection

    from benchmarks.selection_peers import apricot_similarities

    def theirs(x: np.ndarray) -> None:
        FacilityLocationSelection(len(x) // 10, "precomputed", optimizer="lazy").fit(
            apricot_similarities(x)
        )

    def ours(x: np.ndarray) -> None:
        cover(x, np.arange(len(x)), len(x) // 10, cell_size=1024)  # as `sift` calls it

    few, rows = embeddings(20, 384, 1)[0], []
    ours(few)
    compiling = min(processor_time(theirs, few) for _ in range(2))
    for samples in (1000, 4000):
        x = embeddings(samples, 384, 1)[0]
        own, whole = processor_time(ours, x), processor_time(theirs, x)
        times = [f"{seconds:.3f}" for seconds in (own, whole, whole - compiling)]
        ratios = [f"{whole / own:.0f}x", f"{(whole - compiling) / own:.0f}x"]
        rows.append([f"{samples:,}", *times, *ratios])
    columns = ["samples", "ours", "apricot", "less compiling", "ratio", "less compiling"]
    show("Seconds to cover one class of 384 numbers with a tenth of it", columns, rows)


def beside_logistic() -> None:
    x, y = embeddings(100_000, 384, 100)
    logistic, rows = LogisticRegression(max_iter=1000), []
    ConfidenceSelector(keep=0.1).fit(*embeddings(500, 384, 5))  # loads the kernels
    whole = processor_time(logistic.fit, x, y)
    for name, estimator in (("logistic regression", logistic), ("our default", None)):
        seconds = processor_time(ConfidenceSelector(estimator, keep=0.1).fit, x, y)
        rows.append([name, f"{seconds:.1f}", f"{whole:.1f}"])
    columns = ["selecting for", "sift", f"one logistic regression ({logistic.n_iter_[0]} steps)"]
    show("Seconds to keep a tenth of 100,000 x 384 vectors in 100 classes", columns, rows)


def _command_time(*args: object) -> tuple[float, float]:
    """Seconds of the processor, and megabytes."""
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    megabytes = command(*args).megabytes
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before, megabytes


def by_width() -> None:
    rows = []
    for width in (200, 768, 4096):  # the first run compiles the kernels
        with TemporaryDirectory() as folder:
            x, y = embeddings(2000, width, 10, fall=0.25)
            np.savez(Path(folder, "embeddings.npz"), X=x, y=y)
            config = Path(folder, "embeddings.yaml")
            config.write_bytes((files("samplesift.cli") / "starters/embeddings.yaml").read_bytes())
            rows.append([f"{width:,}", f"{_command_time('run', config, '-q')[0]:.1f}"])
    show("The `embeddings` starter on 2,000 vectors", ["width", "seconds"], rows[1:])


def by_samples(cases: Sequence[tuple[int, int]] = MILLIONS) -> None:
    """The `select` stage alone, with templates, on bytes as wide as the paper's features."""
    rows = []
    for samples, classes in cases:
        with TemporaryDirectory() as folder:
            x, y = embeddings(samples, 452, classes)
            x *= 256
            np.savez(path := Path(folder, "bytes.npz"), X=(x + 128).clip(0, 255).astype("u1"), y=y)
            del x
            options = [path, "-q", "--out", Path(folder, "run"), "--set=model.kind=templates"]
            command("train", *options)
            seconds, megabytes = _command_time("select", *options, "--set=select.keep=0.1")
            rows.append([f"{samples:,}", f"{classes:,}", f"{seconds:.0f}", f"{megabytes:,.0f}"])
    show("`select` with `keep: 0.1`", ["samples", "classes", "seconds", "MB"], rows)


PARTS = {
    "apricot": beside_apricot,
    "logistic": beside_logistic,
    "width": by_width,
    "million": by_samples,
}

if __name__ == "__main__":
    for part in sys.argv[1:] or PARTS:
        PARTS[part]()
