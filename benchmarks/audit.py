"""The label audit beside cleanlab with cross-validated logistic regression, on the same features.

Run as `python -m benchmarks.audit DATA_DIR`.
"""

import sys
from pathlib import Path

import numpy as np
from cleanlab.rank import get_label_quality_scores
from samplesift.models.recogniser import trainer
from samplesift.models.training import Recipe, TrainingSet
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from benchmarks.harness import THREADS, load_images, show, swap_labels, timed, traced
from samplesift import DirectionalFeatures
from samplesift.data.samples import Features
from samplesift.kernels import threads
from samplesift.selection.audit import find_suspects

SHARE = 0.05
SEEDS = range(3)


def ours(vectors: np.ndarray, labels: np.ndarray) -> np.ndarray:
    train = trainer(TrainingSet.of(Features(vectors), labels), Recipe("mqdf").for_judging())
    with threads.limit(THREADS), threads.serial_blas():
        return find_suspects(train, labels, folds=5, seed=0).rows


def cleanlab(vectors: np.ndarray, labels: np.ndarray) -> np.ndarray:
    # Scaling and this penalty make it both quicker and more accurate than the defaults.
    model = make_pipeline(StandardScaler(), LogisticRegression(C=0.01, max_iter=1000))
    probabilities = cross_val_predict(
        model, vectors.astype(np.float32), labels, cv=5, method="predict_proba"
    )
    return np.argsort(get_label_quality_scores(labels, probabilities))


def main(data: Path) -> None:
    rows = []
    for name, config in (("Chinese MNIST", "chinese-mnist.yaml"), ("MNIST", "mnist.yaml")):
        train, _ = load_images(config, data)
        vectors = DirectionalFeatures(n_jobs=THREADS).transform(train.pixels)[:, 100:].copy()
        truth = np.unique(train.labels, return_inverse=True)[1]
        for method in (ours, cleanlab):
            times, hits = [], []
            for seed in SEEDS:
                labels = swap_labels(truth, SHARE, seed)
                seconds, ranked = timed(method, vectors, labels)
                times.append(seconds)
                hits.append(
                    (labels != truth)[ranked[: round(SHARE * len(truth))]].sum()
                    / (labels != truth).sum()
                )
            megabytes = traced(method, vectors, labels)
            rows.append(
                [
                    name,
                    method.__name__,
                    f"{100 * np.mean(hits):.1f}",
                    f"{min(times):.2f}",
                    f"{megabytes:.0f}",
                ]
            )
    show(
        "5 % of labels swapped",
        ["data", "method", "swapped among the top 5 %, %", "seconds", "MB"],
        rows,
    )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
