"""Spoiled scans and ruled sheets: accuracy, and the speed of features and of `cut`.

Run as `python -m benchmarks.scans DATA [accuracy] [sheets] [speed]`.
"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from warnings import simplefilter

import cv2
import numpy as np
from PIL import Image

from benchmarks import peers
from benchmarks.harness import THREADS, Images, best_time, load_images, process, show
from samplesift import DirectionalFeatures, GradientFeatures, MQDFClassifier
from samplesift.experiment.cutting import cut_sheets
from samplesift.hcl.synth import draw_writer
from samplesift.kernels import threads
from tests.spoiling import SPOILINGS, photograph, shade, shadow, snapshot, spoil

TESTED = 500  # images of each set, for each spoiling


def synthetic(writers: range, classes: range) -> Images:
    packed = np.concatenate([draw_writer(writer, classes, seed=7) for writer in writers])
    pixels = np.unpackbits(packed, axis=-1) * np.uint8(255)
    return Images(pixels, np.tile(classes, len(writers)), None)


def data_sets(data: Path) -> dict[str, tuple[Images, Images]]:
    train, test = (np.load(data / f"scripts/devanagari-{name}.npz") for name in ("train", "test"))
    classes = range(0, 3755, 19)
    return {
        "Devanagari": (Images(train["X"], train["y"], None), Images(test["X"], test["y"], None)),
        "Chinese MNIST": load_images("chinese-mnist.yaml", data),
        "synthetic hanzi": (synthetic(range(40), classes), synthetic(range(100, 110), classes)),
    }


def accuracy(data: Path) -> None:
    features, columns, sets = GradientFeatures(), [], data_sets(data)
    for train, test in sets.values():
        model = MQDFClassifier().fit(features.transform(train.pixels), train.labels)
        rows = np.random.default_rng(0).permutation(len(test.labels))[:TESTED]
        spoiled = (features.transform(spoil(test.pixels[rows], name, seed=1)) for name in SPOILINGS)
        columns.append([f"{100 * model.score(X, test.labels[rows]):.1f}" for X in spoiled])
    rows = map(list, zip(SPOILINGS, *columns, strict=True))
    show("Accuracy in %, trained on clean images", ["test images", *sets], rows)


def write_labels(folder: Path) -> Path:
    (folder / "labels.csv").write_text("".join(f"{digit}\n" for digit in range(10)))
    return folder / "labels.csv"


def cut(forms: list[Path], folder: Path) -> tuple[Images, np.ndarray]:
    """The features of the forms' cells, with each form as a writer, and of distorted copies."""
    cut_sheets(list(map(str, forms)), folder / "cells", write_labels(folder))
    paths = sorted(folder.glob("cells/[0-9]/*.png"))
    features, cells = GradientFeatures(), [np.asarray(Image.open(path)) for path in paths]
    labels, writers = np.array([(path.parent.name, path.name.split("_")[0]) for path in paths]).T
    return Images(features.transform(cells), labels, writers), features.distorted(cells)


def photographed(form: Path, folder: Path, rng: np.random.Generator) -> Path:
    """A synthetic photograph of a form, at half its resolution."""
    sheet = snapshot(
        np.asarray(Image.open(form).convert("L").reduce(2)), rng, rng.uniform(-6, 6), 0.03
    )
    lit = shadow((shade(sheet.astype(np.float32), rng) + sheet) / 2, rng)
    cv2.imwrite(str(folder / form.name), photograph(lit, rng))
    return folder / form.name


def sheets(data: Path) -> None:
    forms, rng = sorted(data.glob("forms/*.png")), np.random.default_rng(0)
    with TemporaryDirectory() as first, TemporaryDirectory() as second:
        scans, copies = cut(forms, Path(first))
        photos, _ = cut([photographed(form, Path(second), rng) for form in forms], Path(second))
    rows = []
    for form in forms:
        others = scans.writers != form.stem
        model = MQDFClassifier().fit(
            scans.pixels[others], scans.labels[others], distorted=copies[others]
        )
        rows.append([form.stem])
        for cells in (scans, photos):
            own = cells.writers == form.stem
            score = model.score(cells.pixels[own], cells.labels[own])
            rows[-1] += [f"{own.sum():,}", f"{100 * score:.2f}"]
    columns = ["held-out sheet", "cells", "accuracy, %", "cells of its photograph", "accuracy, %"]
    show("Trained on the scans of the other sheets", columns, rows)


def speed(data: Path) -> None:
    clean = synthetic(range(100, 104), range(3755)).pixels
    framed = np.pad(clean[:512], [(0, 0), (8, 8), (8, 8)])
    framed[:, [2, -3]] = framed[:, :, [2, -3]] = 255
    rows = []
    for name, images in [("clean, 64 x 64", clean), ("framed, 80 x 80", framed)]:
        hog = best_time(peers.hog, images)
        rows.append([name, f"{1e6 * hog / len(images):.1f}"])
        for features in (DirectionalFeatures(), GradientFeatures()):
            ours = best_time(features.transform, images, repeats=5)
            rows[-1].append(f"{1e6 * ours / len(images):.1f} ({hog / ours:.2f}x)")
    columns = ["synthetic hanzi", "OpenCV's HOG", "directional", "gradient"]
    show(f"Microseconds an image on {THREADS} threads", columns, rows)

    rows = []
    for form in sorted(data.glob("forms/*.png")):
        with TemporaryDirectory() as folder:
            options = "--out", Path(folder, "cells"), "--labels", write_labels(Path(folder))
            rows.append(
                [form.name, str(process(sys.executable, "-m", "samplesift", "cut", form, *options))]
            )
    show("The whole command", ["sheet", "`samplesift cut`"], rows)


if __name__ == "__main__":
    simplefilter("ignore", UserWarning)  # a scan that is cleaned to a blank counts as misread
    parts = {"accuracy": accuracy, "sheets": sheets, "speed": speed}
    with threads.limit(THREADS):
        for part in sys.argv[2:] or parts:
            parts[part](Path(sys.argv[1]).resolve())
