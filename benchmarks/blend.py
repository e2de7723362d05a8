"""`blend` and `boosted-trees` beside default CatBoost and LightGBM, on the same folds.

Run as `python -m benchmarks.blend DATA_DIR [PART...]`. The parts are `accuracy` (ten minutes the
first time; the peers' results are then cached), `speed` and `columns`. Times are CPU seconds on
one thread, to fit and score one fold.
"""

import json
import sys
import time
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from statistics import fmean

import numpy as np
import pandas as pd
from catboost import CatBoostClassifier
from lightgbm import LGBMClassifier
from sklearn.datasets import make_classification
from sklearn.metrics import average_precision_score, f1_score, roc_auc_score
from threadpoolctl import threadpool_limits

from benchmarks.datasets import CACHE
from benchmarks.harness import show
from samplesift.data.copies import find_copies
from samplesift.data.dataset import Dataset
from samplesift.data.tables.options import TableOptions
from samplesift.data.tables.table import read_table
from samplesift.models.classifier import Classifier
from samplesift.recipes.kinds import make_learner

DEVELOPED_ON = {
    "pima": ("uci/pima-indians-diabetes.data", "1"),
    "phoneme": ("uci/phoneme.csv", "1"),
    "haberman": ("uci/haberman.data", "2"),
    "transfusion": ("uci/transfusion.data", "1"),
    "balance": ("uci/balance-scale.data", "B"),
    "letter": ("uci/letter-recognition.data", "A"),
    "yeast6": ("tables/yeast6.dat", "positive"),
    "sick": ("tables/sick.arff", "sick"),
    "telco-churn": ("tables/telco-churn.csv", "Yes"),
    "shoppers": ("tables/shoppers.csv", "1"),
    "bank-full": ("tables/bank-full.csv", "yes"),
}
HELD_APART = {
    "cleveland": ("tables/cleveland-0_vs_4.dat", "positive"),
    "abalone": ("tables/abalone.data", "19"),
    "yeast": ("tables/yeast.data", "ME2"),
    "wine": ("tables/winequality-white.csv", "4"),
    "w8a": ("tables/w8a.libsvm", "1"),
    "skin": ("tables/Skin_NonSkin.txt", "1"),
}
TABLES = DEVELOPED_ON | HELD_APART | {"page-blocks": ("tables/page-blocks.dat", None)}
LARGE = ("letter", "shoppers", "bank-full", "w8a", "skin")

Figures = dict[str, float]
Answers = tuple[np.ndarray, np.ndarray]
"""The test rows' probabilities, and the classes that they are called."""


def load(name: str, folder: Path) -> Dataset:
    file, positive = TABLES[name]
    options = TableOptions(label="0" if name in ("balance", "letter") else None)
    table = read_table(folder / file, options)
    classes, labels = np.unique(table.labels, return_inverse=True)
    others = {"column_kinds": table.layout.kinds, "copies": find_copies(table.cells, labels)[0]}
    data = Dataset.of(table.cells, labels, classes, kind="table", **others)
    names = [text.lstrip("+") for text in classes]
    return data if positive is None else data.against_the_rest(names.index(positive))


def ours(kind: str, training: Dataset, test: Dataset) -> Answers:
    classifier = Classifier.fit(make_learner({"kind": kind, "cut": "tuned"}), training)
    probabilities = classifier.probabilities(test)
    return probabilities, (np.log(probabilities + 1e-300) + classifier.model.emphasis).argmax(1)


def as_frame(data: Dataset) -> pd.DataFrame:
    """The same cells, with the text columns as categories."""
    frame = pd.DataFrame(data.features.fine)
    text = frame.columns[np.array(data.column_kinds) == "category"]
    frame[text] = frame[text].fillna(-1).astype(int).astype("category")
    return frame.iloc[data.rows]


def catboost(training: Dataset, test: Dataset) -> Answers:
    text = np.flatnonzero(np.array(training.column_kinds) == "category").tolist()
    model = CatBoostClassifier(thread_count=1, verbose=False, allow_writing_files=False)
    model.fit(as_frame(training), training.labels, cat_features=text)
    probabilities = model.predict_proba(as_frame(test), thread_count=1)
    return probabilities, probabilities.argmax(axis=1)


def lightgbm(training: Dataset, test: Dataset) -> Answers:
    model = LGBMClassifier(n_jobs=1, verbose=-1).fit(as_frame(training), training.labels)
    probabilities = model.predict_proba(as_frame(test))
    return probabilities, probabilities.argmax(axis=1)


PEERS = {"CatBoost": catboost, "LightGBM": lightgbm}
METHODS = {kind: partial(ours, kind) for kind in ("blend", "boosted-trees")} | PEERS


def cross_validate(
    method: Callable[[Dataset, Dataset], Answers], data: Dataset, most_folds: int = 5
) -> Figures:
    """Means over five folds, or three on a large table. Copies stay together."""
    count = 3 if len(data) > 10_000 else 5
    fold, results = data.folds(count, seed=0), []
    for number in range(min(count, most_folds)):
        training, test = data.take(fold != number), data.take(fold == number)
        started = time.process_time()
        probabilities, called = method(training, test)
        figures = {"seconds": time.process_time() - started}
        figures["macro F"] = f1_score(test.labels, called, average="macro")
        if len(data.classes) == 2:
            figures["AUC"] = roc_auc_score(test.labels, probabilities[:, 1])
            figures["AP"] = average_precision_score(test.labels, probabilities[:, 1])
            figures["Brier"] = np.mean((probabilities[:, 1] - test.labels) ** 2)
            figures["constant"] = np.mean((training.labels.mean() - test.labels) ** 2)
        results.append(figures)
    return pd.DataFrame(results).mean().to_dict()


def figures_of(method: str, name: str, data: Dataset) -> Figures:
    if method not in PEERS:
        return cross_validate(METHODS[method], data)
    path = CACHE / f"{method}-{name}.json"
    if not path.exists():
        CACHE.mkdir(exist_ok=True)
        path.write_text(json.dumps(cross_validate(METHODS[method], data)))
    return json.loads(path.read_text())


def accuracy(folder: Path) -> None:
    results = {}
    for name in TABLES:
        data = load(name, folder)
        results[name] = {method: figures_of(method, name, data) for method in METHODS}

    def row(title: str, names: Iterable[str]) -> list[str]:
        def cell(method: str, keys: Iterable[str]) -> str:
            means = {key: fmean(results[name][method][key] for name in names) for key in keys}
            return " / ".join(
                f"{mean:.{4 if k in ('AUC', 'AP') else 5}f}" for k, mean in means.items()
            )

        cells = [cell(method, ("AUC", "AP", "Brier")) for method in METHODS]
        return [title, *cells, cell("blend", ["constant"])]

    sets = {"developed on": DEVELOPED_ON, "held apart": HELD_APART, "over 10,000 rows": LARGE}
    rows = [row(name, [name]) for name in DEVELOPED_ON | HELD_APART]
    rows += [row(f"mean, {title}", names) for title, names in sets.items()]
    rows.append(row("mean, all", DEVELOPED_ON | HELD_APART))
    show("AUC / average precision / Brier score", ["", *METHODS, "a constant's Brier"], rows)
    macro = [f"{figures['macro F']:.3f}" for figures in results["page-blocks"].values()]
    show("Macro F-measure", ["", *METHODS], [["page-blocks", *macro]])
    seconds = ([n, *(f"{f['seconds']:.2f}" for f in own.values())] for n, own in results.items())
    show("CPU seconds a fold; the peers' may be from an earlier run", ["", *METHODS], seconds)


def speed(folder: Path) -> None:
    rows = []
    for name in ("pima", "phoneme", "page-blocks", "telco-churn", "shoppers", "bank-full", "w8a"):
        data = load(name, folder)
        seconds = {key: cross_validate(run, data, 1)["seconds"] for key, run in METHODS.items()}
        share = seconds["blend"] / seconds["CatBoost"]
        rows.append([name, *(f"{time:.2f}" for time in seconds.values()), f"{share:.2f}"])
    show("CPU seconds for one fold", ["", *METHODS, "blend / CatBoost"], rows)


def columns(_: Path) -> None:
    rows = []
    for width in (20, 200, 2000):
        x, y = make_classification(6000, width, n_informative=8, weights=[0.9], random_state=0)
        data = Dataset.of(x, y, kind="table", column_kinds=("number",) * width)
        methods = [METHODS[name] for name in ("blend", "boosted-trees", "LightGBM")]
        seconds = (cross_validate(method, data, 1)["seconds"] for method in methods)
        rows.append([f"{width:,}", *(f"{time:.2f}" for time in seconds)])
    show(
        "CPU seconds on 4,800 synthetic rows",
        ["columns", "blend", "boosted-trees", "LightGBM"],
        rows,
    )


if __name__ == "__main__":
    parts = {"accuracy": accuracy, "speed": speed, "columns": columns}
    with threadpool_limits(1):
        cross_validate(METHODS["blend"], load("haberman", Path(sys.argv[1])), 1)  # loads kernels
        for part in sys.argv[2:] or parts:
            parts[part](Path(sys.argv[1]))
