"""The real data sets of the benchmarks, as training and test samples that are ready to learn from.

`DATA_DIR` holds chinese-mnist.zip and the folders scripts/, embeddings/, uci/ and tables/. The
features of scans are cached under the system's folder for temporary files.
"""

import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.io.arff import loadarff
from sklearn.model_selection import train_test_split

from benchmarks.harness import load_images
from samplesift import GradientFeatures

CACHE = Path(tempfile.gettempdir(), "samplesift-benchmarks")


class Split(NamedTuple):
    """Samples are single-precision vectors or a DataFrame. Labels are codes from 0, and in a table
    of two classes 1 is the rare one."""

    x: Any
    y: np.ndarray
    x_test: Any
    y_test: np.ndarray
    truth: np.ndarray | None = None
    """The right training labels, where `y` has wrong ones. Test labels are always right."""
    writers: np.ndarray | None = None


def load(name: str, data: Path) -> Split:
    """One of `VECTORS` or `TABLES`."""
    return (VECTORS | TABLES)[name](data)


def encoded(split: Split) -> Split:
    """A table as vectors: numbers standardised by the training rows, and categories as 0 and 1."""
    both = pd.concat([split.x, split.x_test])
    numbers = split.x.select_dtypes("number")
    standard = (both[numbers.columns] - numbers.mean()) / numbers.std().replace(0, 1)
    both[numbers.columns] = standard.fillna(0)
    x = np.ascontiguousarray(pd.get_dummies(both), np.float32)
    return split._replace(x=x[: len(split.y)], x_test=x[len(split.y) :])


def _codes(*labels: np.ndarray) -> list[np.ndarray]:
    classes = np.unique(np.concatenate(labels))
    return [np.searchsorted(classes, part) for part in labels]


def _gradients(name: str, images: np.ndarray) -> np.ndarray:
    """Gradient features, from 0 to 1."""
    path = CACHE / f"{name}.npy"
    if not path.exists():
        CACHE.mkdir(exist_ok=True)
        with tempfile.NamedTemporaryFile(dir=CACHE, delete=False) as unfinished:
            np.save(unfinished, GradientFeatures().transform(images))
        Path(unfinished.name).replace(path)
    return np.load(path).astype(np.float32) / 255


def _chinese_mnist(data: Path) -> Split:
    """Writers 1-75 train, and 76-100 test."""
    train, test = load_images("chinese-mnist.yaml", data)
    y, y_test = _codes(train.labels, test.labels)
    x, x_test = _gradients("chinese-train", train.pixels), _gradients("chinese-test", test.pixels)
    return Split(x, y, x_test, y_test, writers=train.writers)


def _devanagari(data: Path) -> Split:
    train, test = (np.load(data / f"scripts/devanagari-{part}.npz") for part in ("train", "test"))
    y, y_test = _codes(train["y"], test["y"])
    x, x_test = _gradients("devanagari-train", train["X"]), _gradients("devanagari-test", test["X"])
    return Split(x, y, x_test, y_test)


def _letter(data: Path) -> Split:
    """The first 16,000 rows train, as is customary. Columns are standardised."""
    table = pd.read_csv(data / "uci/letter-recognition.data", header=None)
    (y,), x = _codes(table.pop(0).to_numpy(str)), np.ascontiguousarray(table, np.float32)
    x = (x - x[:16_000].mean(axis=0)) / x[:16_000].std(axis=0)
    return Split(x[:16_000], y[:16_000], x[16_000:], y[16_000:])


def _banking77(data: Path) -> Split:
    train, test = (np.load(data / f"embeddings/banking77-{part}.npz") for part in ("train", "test"))
    y, y_test = _codes(train["y"], test["y"])
    return Split(train["X"].astype(np.float32), y, test["X"].astype(np.float32), y_test)


def _cifar_10n(data: Path) -> Split:
    """The first 8,000 photos train, with one crowd worker's labels. Vectors get a length of 1."""
    stored = np.load(data / "embeddings/cifar-10n.npz")
    x, (y, truth) = stored["X"].astype(np.float32), _codes(stored["y"], stored["truth"])
    x /= np.linalg.norm(x, axis=1, keepdims=True)
    return Split(x[:8000], y[:8000], x[8000:], truth[8000:], truth=truth[:8000])


def _table(read: Callable[[Path], pd.DataFrame], file: str, positive: Any, data: Path) -> Split:
    """The label is the last column. A stratified quarter of the rows is the test set."""
    table = read(data / file)
    y = (table.pop(table.columns[-1]) == positive).to_numpy(np.int64)
    x, x_test, y, y_test = train_test_split(table, y, test_size=0.25, stratify=y, random_state=0)
    return Split(x.reset_index(drop=True), y, x_test.reset_index(drop=True), y_test)


def _read_telco(path: Path) -> pd.DataFrame:
    return pd.read_csv(path, na_values=" ").drop(columns="customerID")


def _read_arff(path: Path) -> pd.DataFrame:
    table = pd.DataFrame(loadarff(path)[0]).dropna(axis="columns", how="all")
    return table.map(lambda cell: cell.decode() if isinstance(cell, bytes) else cell)


_read_csv = partial(pd.read_csv, sep=None, engine="python")

VECTORS: dict[str, Callable[[Path], Split]] = {
    "chinese-mnist": _chinese_mnist,
    "devanagari": _devanagari,
    "letter": _letter,
    "banking77": _banking77,
    "cifar-10n": _cifar_10n,
}
TABLES: dict[str, Callable[[Path], Split]] = {
    "telco-churn": partial(_table, _read_telco, "tables/telco-churn.csv", "Yes"),
    "shoppers": partial(_table, _read_csv, "tables/shoppers.csv", 1),
    "bank-full": partial(_table, _read_csv, "tables/bank-full.csv", "yes"),
    "sick": partial(_table, _read_arff, "tables/sick.arff", "sick"),
    "wine-quality-4": partial(_table, _read_csv, "tables/winequality-white.csv", 4),
}
