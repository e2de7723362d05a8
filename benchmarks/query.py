"""Queries beside random labels and scikit-activeml's margin, BADGE and TypiClust.

Run as `python -m benchmarks.query DATA_DIR [PART...]`. The parts are `labels`, `rare`, `peers`,
`estimate`, `speed` and `million`. Every method gets the same learner, scikit-learn's logistic
regression, and starts from no labels. The curves of the peers and of chance are cached.
"""

import sys
import time
import warnings
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from scipy.stats import gmean
from skactiveml.classifier import SklearnClassifier
from skactiveml.pool import Badge, TypiClust, UncertaintySampling
from sklearn import clone
from sklearn.datasets import load_svmlight_file
from sklearn.decomposition import PCA
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import average_precision_score
from sklearn.model_selection import train_test_split

from benchmarks.datasets import CACHE, TABLES, Split, encoded, load
from benchmarks.harness import process, show
from samplesift import query
from samplesift.data.dataset import Dataset
from samplesift.models.estimator import EstimatorLearner
from samplesift.selection.queries.outlook import outlook
from samplesift.selection.queries.replay import LearningCurve
from samplesift.selection.queries.rounds import Round

MANY_CLASSES = ("banking77", "devanagari", "letter", "cifar-10n")
RARE_CLASS = ("sick", "wine-quality-4", "w8a")
ROUNDS = 10
SEEDS = range(3)
SMALL_POOL, SMALL_WIDTH = 2500, 32

Ask = Callable[[np.ndarray, np.ndarray, int, Any, int], np.ndarray]
"""From samples, labels with -1 for none, a count, a learner and a seed, to positions."""


def ours(method: str, x: np.ndarray, y: np.ndarray, count: int, learner: Any, seed: int) -> Any:
    options = {"estimator": learner, "method": method, "random_state": seed}
    return query(x, y, count, missing_label=-1, **options)


def peer(strategy: Any, x: np.ndarray, y: np.ndarray, count: int, learner: Any, seed: int) -> Any:
    asker = strategy(missing_label=-1, random_state=seed)
    if isinstance(asker, TypiClust):
        return asker.query(x, y, batch_size=count)
    seen = np.union1d(y[y >= 0], [0, 1])  # it wants classes before there are labels
    wrapped = SklearnClassifier(learner, classes=seen, missing_label=-1, random_state=seed)
    return asker.query(x, y, clf=wrapped, batch_size=count)


OURS: dict[str, Ask] = {name: partial(ours, name) for name in ("sift", "committee", "random")}
PEERS: dict[str, Ask] = {
    "margin": partial(peer, partial(UncertaintySampling, method="margin_sampling")),
    "BADGE": partial(peer, Badge),
    "TypiClust": partial(peer, TypiClust),
}
CACHED = ("random", *PEERS)


def vectors(name: str, data: Path) -> Split:
    """A data set with its true labels, centred, and with a mean variance of 1."""
    if name == "w8a":
        x, y = load_svmlight_file(str(data / "tables/w8a.libsvm"), dtype=np.float32)
        parts = train_test_split(x.toarray(), (y > 0).astype(int), stratify=y, random_state=0)
        split = Split(parts[0], parts[2], parts[1], parts[3])
    else:
        split = encoded(load(name, data)) if name in TABLES else load(name, data)
    centre, scale = split.x.mean(axis=0), np.sqrt(split.x.var(axis=0).mean())
    y = split.y if split.truth is None else split.truth
    return Split((split.x - centre) / scale, y, (split.x_test - centre) / scale, split.y_test)


def learner_for(split: Split) -> LogisticRegression:
    """The penalty of our own `logistic`."""
    return LogisticRegression(C=min(1, 20 / split.x.shape[1]), tol=1e-3, max_iter=300)


def count_for(split: Split) -> int:
    return max(50, int(split.y.max()) + 1)


def score(split: Split, learner: Any, known: np.ndarray) -> float:
    """Test accuracy, or average precision for two classes."""
    if len(np.unique(split.y[known])) < 2:
        return float(split.y_test.mean())
    model = clone(learner).fit(split.x[known], split.y[known])
    if split.y.max() == 1:
        return average_precision_score(split.y_test, model.decision_function(split.x_test))
    return model.score(split.x_test, split.y_test)


def rounds_of(split: Split, ask: Ask, learner: Any, seed: int) -> list[np.ndarray]:
    """The labels after each round, with -1 for none."""
    labels = [np.full(len(split.y), -1)]
    for _ in range(ROUNDS):
        asked = ask(split.x, labels[-1], count_for(split), learner, seed)
        labels.append(labels[-1].copy())
        labels[-1][asked] = split.y[asked]
    return labels[1:]


def mean_scores(name: str, split: Split, learner: Any, method: str) -> np.ndarray:
    """The score after each round, as a mean over the seeds."""
    path = CACHE / f"query-{name}-{len(split.y)}-{method}.npy"
    if method in CACHED and path.exists():
        return np.load(path)
    runs = [rounds_of(split, (OURS | PEERS)[method], learner, seed) for seed in SEEDS]
    scores = np.mean([[score(split, learner, y >= 0) for y in run] for run in runs], axis=0)
    if method in CACHED:
        CACHE.mkdir(exist_ok=True)
        np.save(path, scores)
    return scores


def labels_needed(names: tuple[str, ...], data: Path) -> None:
    rows, shares = [], []
    for name in names:
        split = vectors(name, data)
        sizes = count_for(split) * np.arange(1, ROUNDS + 1)
        scores = {
            method: mean_scores(name, split, learner_for(split), method)
            for method in ("random", "margin", "sift")
        }
        target = scores["random"][-1]
        needed = {m: LearningCurve(sizes, scores[m]).labels_for(target) for m in ("margin", "sift")}
        shares.append((needed["sift"] or np.inf) / sizes[-1])
        rows.append(
            [
                name,
                f"{sizes[-1]}",
                f"{100 * target:.1f}",
                *("more" if size is None else f"{size:.0f}" for size in needed.values()),
                *(f"{100 * curve.mean():.1f}" for curve in scores.values()),
            ]
        )
    columns = ["data", "random labels", "their score", "margin needs", "sift needs"]
    title = f"sift needs {gmean(shares):.2f} of the random labels, as a geometric mean"
    show(title, [*columns, "mean: random", "margin", "sift"], rows)


def beside_peers(data: Path) -> None:
    """BADGE holds samples x classes x features numbers, so all get a smaller, narrower pool."""
    rows = []
    for name in MANY_CLASSES:
        whole = vectors(name, data)
        kept = np.random.default_rng(0).permutation(len(whole.y))[:SMALL_POOL]
        axes = PCA(min(SMALL_WIDTH, whole.x.shape[1]), random_state=0).fit(whole.x[kept])
        x, x_test = (np.ascontiguousarray(axes.transform(x)) for x in (whole.x[kept], whole.x_test))
        split = Split(x, whole.y[kept], x_test, whole.y_test)
        means = [mean_scores(name, split, learner_for(whole), m).mean() for m in OURS | PEERS]
        rows.append([name, *(f"{100 * mean:.1f}" for mean in means)])
    show("Mean test accuracy over the rounds, %", ["data", *OURS, *PEERS], rows)


def estimates(data: Path) -> None:
    """The stage's estimate without a test set, beside the test score."""
    rows = []
    for name in MANY_CLASSES + RARE_CLASS:
        split = vectors(name, data)
        learner, cells = learner_for(split), [name]
        for labels in rounds_of(split, OURS["sift"], learner, seed=0)[2::7]:
            pool = replace(Dataset.of(split.x, split.y), labels=labels)
            found = outlook(Round(pool, EstimatorLearner.checked(estimator=learner)))
            cells.append(f"{100 * found.curve.scores[-1]:.1f}" if found else "-")
            cells.append(f"{100 * score(split, learner, labels >= 0):.1f}")
        rows.append(cells)
    show("Scores, %", ["data", "round 3: estimate", "test", "round 10: estimate", "test"], rows)


def cpu_seconds(work: Callable[..., Any], *args: Any) -> float:
    started = time.process_time()
    work(*args)
    return time.process_time() - started


def speed(data: Path) -> None:
    """The sixth round, on the whole pool, with the fit. Where BADGE would take minutes it picks
    only 3 samples, so that its time is a lower bound."""
    rows = []
    for name in MANY_CLASSES:
        split = vectors(name, data)
        count, learner = count_for(split), learner_for(split)
        y = np.where(np.random.default_rng(0).permutation(len(split.y)) < 5 * count, split.y, -1)
        own = min(cpu_seconds(OURS["sift"], split.x, y, count, learner, 0) for _ in range(3))
        cells = [name, f"{own:.3f}"]
        for method, ask in PEERS.items():
            is_cut = method == "BADGE" and split.x.size * y.max() > 1e8
            seconds = cpu_seconds(ask, split.x, y, 3 if is_cut else count, learner, 0)
            cells.append(f"{'over ' if is_cut else ''}{seconds:.2f} ({seconds / own:.1f} x)")
        rows.append(cells)
    show("CPU seconds for one round", ["data", "sift", *PEERS], rows)


_LARGE_POOL = """
import sys, time, numpy as np, samplesift
rng, size = np.random.default_rng(0), int(sys.argv[1])
truth, centres = rng.integers(50, size=size), rng.standard_normal((50, 384), np.float32) / 4
x = rng.standard_normal((size, 384), np.float32)
for start in range(0, size, 10_000):
    x[start : start + 10_000] += centres[truth[start : start + 10_000]]
y = np.where(np.arange(size) < 500, truth, -1)
samplesift.query(x[:5000], y[:5000], 5, missing_label=-1)
started = time.process_time()
assert len(set(samplesift.query(x, y, 500, missing_label=-1))) == 500
open(sys.argv[2], "w").write(f"{time.process_time() - started:.1f}")
"""


def million(data: Path) -> None:
    rows, seconds = [], CACHE / "query-seconds.txt"
    CACHE.mkdir(exist_ok=True)
    for size in (250_000, 500_000, 1_000_000):
        cost = process(sys.executable, "-c", _LARGE_POOL, size, seconds)
        rows.append([f"{size:,}", seconds.read_text(), f"{cost.megabytes:,.0f}"])
    title = "500 queries from synthetic vectors of 384 numbers, 500 of them labelled in 50 classes"
    show(title, ["pool", "CPU seconds", "peak MB, with the vectors"], rows)


PARTS: dict[str, Callable[[Path], None]] = {
    "labels": partial(labels_needed, MANY_CLASSES),
    "rare": partial(labels_needed, RARE_CLASS),
    "peers": beside_peers,
    "estimate": estimates,
    "speed": speed,
    "million": million,
}

if __name__ == "__main__":
    warnings.simplefilter("ignore", UserWarning)  # of few labels, in every early round
    for part in sys.argv[2:] or PARTS:
        PARTS[part](Path(sys.argv[1]))
