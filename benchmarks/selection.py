"""Ways to shrink a training set: the test accuracy that they leave, and their time.

Run as `python -m benchmarks.selection DATA_DIR`. Each of imbalanced-learn's samplers picks its
own size, so method b and the control are also run at that size.
"""

import sys
from pathlib import Path
from typing import Any

import numpy as np
from imblearn import under_sampling
from sklearn import clone

from benchmarks.harness import THREADS, load_images, show, swap_labels, timed
from samplesift import ConfidenceSelector, DirectionalFeatures, MQDFClassifier, TemplateClassifier

HALF = {"keep": 0.5}
PLANS = {
    "a, paper's stopping rule": {"method": "a", "unit": 1 / 15},
    "b, paper's stopping rule": {"unit": 1 / 15},
    "c, paper's stopping rule": {"method": "c", "unit": 1 / 15},
    "b, `stop: held-out`": {"unit": 1 / 15, "stop": "held-out"},
    "a, `keep: 0.5`": HALF | {"method": "a"},
    "b, `keep: 0.5`": HALF,
    "c, `keep: 0.5`": HALF | {"method": "c"},
    "b, `keep: 0.5`, `rerank`": HALF | {"rerank": True},
    "b, `keep: 0.5`, `drop_bad`": HALF | {"drop_bad": True},
    "b, `keep: 0.5`, both": HALF | {"rerank": True, "drop_bad": True},
}
PEERS = {
    "condensed NN": under_sampling.CondensedNearestNeighbour(
        sampling_strategy="all", random_state=0
    ),
    "edited NN": under_sampling.EditedNearestNeighbours(sampling_strategy="all"),
    "instance hardness": under_sampling.InstanceHardnessThreshold(
        sampling_strategy="all", random_state=0, n_jobs=THREADS
    ),
}
CONTROL_SEEDS = range(5)


class Study:
    """One classifier on one training set, with clean or partly wrong labels."""

    def __init__(
        self, classifier: Any, train: tuple[np.ndarray, ...], test: tuple[np.ndarray, ...]
    ) -> None:
        self.classifier, (self.x, self.y, self.writers), self.test = classifier, train, test

    def accuracy(self, rows: np.ndarray) -> float:
        return 100 * clone(self.classifier).fit(self.x[rows], self.y[rows]).score(*self.test)

    def cell(self, rows: np.ndarray) -> str:
        share = 100 * len(rows) / len(self.y)
        return f"{self.accuracy(rows):.2f} ({round(share, 1 if share < 1 else None)} %)"

    def select(self, **plan: Any) -> np.ndarray:
        selector = ConfidenceSelector(self.classifier, **plan)
        return selector.fit(self.x, self.y, self.writers).sample_indices_

    def control(self, keep: float) -> str:
        found = [
            self.accuracy(self.select(method="random", keep=keep, random_state=s))
            for s in CONTROL_SEEDS
        ]
        return f"{np.mean(found):.2f} ± {np.std(found, ddof=1):.2f}"


def column(
    study: Study, sampled: dict[str, tuple[float, np.ndarray]]
) -> dict[str, tuple[str, float | None]]:
    cells = {
        "all samples": (study.cell(np.arange(len(study.y))), None),
        "random half": (study.control(0.5), None),
    }
    for name, plan in PLANS.items():
        seconds, rows = timed(study.select, **plan)
        cells[name] = study.cell(rows), seconds
    for name, (seconds, rows) in sampled.items():
        cells[name] = study.cell(rows), seconds
        seconds, same_size = timed(study.select, keep=len(rows))
        cells[f"b at the size of {name}"] = study.cell(same_size), seconds
        cells[f"random at the size of {name}"] = study.control(len(rows)), None
    return cells


def main(data: Path) -> None:
    features = DirectionalFeatures(n_jobs=THREADS)
    for title, config in (
        ("Chinese MNIST", "chinese-mnist.yaml"),
        ("MNIST, first 12,000", "mnist-reject.yaml"),
    ):
        train, test = load_images(config, data)
        x, held = features.transform(train.pixels), (features.transform(test.pixels), test.labels)
        columns = {}
        for noise, y in (
            ("clean", train.labels),
            ("5 % wrong", swap_labels(train.labels, 0.05, 0)),
        ):
            fine = x[:, 100:].astype(np.float32)
            sampled = {name: _sample(peer, fine, y) for name, peer in PEERS.items()}
            for kind, classifier in (("templates", TemplateClassifier), ("mqdf", MQDFClassifier)):
                study = Study(classifier(n_jobs=THREADS), (x, y, train.writers), held)
                columns[f"{kind}, {noise}"] = column(study, sampled)
        times = {name: seconds for name, (_, seconds) in columns["templates, clean"].items()}
        rows = [
            [
                name,
                *(cells[name][0] for cells in columns.values()),
                "" if seconds is None else f"{seconds:.2f}",
            ]
            for name, seconds in times.items()
        ]
        show(f"{title}: test accuracy in % (share kept)", ["subset", *columns, "seconds"], rows)


def _sample(peer: Any, x: np.ndarray, y: np.ndarray) -> tuple[float, np.ndarray]:
    seconds, _ = timed(peer.fit_resample, x, np.unique(y, return_inverse=True)[1])
    return seconds, np.unique(peer.sample_indices_)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
