"""Every command and Python class on a small input, a usual one and ten times that.

The inputs are synthetic: PNG scans of 100 characters, embeddings of 384 numbers in 50 classes, and
a table of 20 columns. Run as `python -m benchmarks.commands`.
"""

import shutil
from collections import defaultdict
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from PIL import Image
from sklearn.datasets import make_classification

import samplesift
from benchmarks.harness import THREADS, Cost, command, show, timed, traced
from samplesift.hcl.synth import draw_writer

SIZES = (500, 10_000, 100_000)
STARTERS = Path(samplesift.__file__).with_name("cli") / "starters"


def make_inputs(folder: Path, size: int) -> tuple[list[np.ndarray], np.ndarray]:
    rng, images = np.random.default_rng(size), []
    for writer in range(size // 100):
        for label, bits in enumerate(
            np.unpackbits(draw_writer(writer, range(900, 1000), 3), axis=-1)
        ):
            image = Image.fromarray(255 - 200 * np.pad(bits, 8)).resize(
                tuple(rng.integers(50, 110, 2))
            )
            (folder / "scans" / str(label)).mkdir(parents=True, exist_ok=True)
            image.save(folder / "scans" / str(label) / f"{writer}.png", compress_level=1)
            images.append(np.asarray(image))
    shutil.make_archive(str(folder / "scans"), "zip", folder / "scans")
    labels = rng.integers(50, size=size)
    vectors = rng.normal(0, 0.25, (50, 384))[labels] + rng.normal(size=(size, 384))
    np.savez(folder / "embeddings.npz", X=vectors.astype(np.float32), y=labels)
    table = make_classification(size, n_informative=6, weights=[0.9], random_state=0)
    np.savetxt(folder / "table.csv", np.column_stack(table), "%.6g", ",")
    shutil.copytree(STARTERS, folder, dirs_exist_ok=True)
    return images, np.arange(size) % 100


def time_commands(folder: Path) -> dict[str, Cost]:
    def stage(name: str, config: str, *options: object) -> Cost:
        return command(name, folder / f"{config}.yaml", "--force", "-q", *options)

    run, zipped = folder / "runs" / "scans", folder / "scans.zip"
    paper = ["--set", "recipe=paper"]
    from_zip = ["--set", f"data.train.path={zipped}", "--set", f"data.test.path={zipped}"]
    costs = {
        "`extract`, folder": stage("extract", "scans", *paper),
        "`extract`, folder, one thread": stage("extract", "scans", *paper, "-j", 1),
        "`extract`, zip": stage("extract", "scans", *paper, *from_zip),
    }
    command("extract", folder / "scans.yaml", "-q", *paper)
    costs |= {
        f"`{name}`": stage(name, "scans", *paper) for name in ("train", "select", "reject", "audit")
    }
    return costs | {
        "`report`": command("report", run),
        "`verify`": command("verify", run, run),
        "`predict`, folder": command("predict", run / "reject/model.npz", folder / "scans"),
        "`run`, starter `scans`": stage("run", "scans", "--out", folder / "best"),
        "`run`, starter `embeddings`": stage("run", "embeddings"),
        "`run`, starter `table`": stage("run", "table"),
    }


def time_classes(images: list[np.ndarray], labels: np.ndarray) -> dict[str, Cost]:
    directional, gradient = (
        kind(n_jobs=THREADS).transform
        for kind in (samplesift.DirectionalFeatures, samplesift.GradientFeatures)
    )
    counts, gradients = directional(images), gradient(images)
    templates = samplesift.TemplateClassifier(n_jobs=THREADS)
    mqdf = samplesift.MQDFClassifier(n_jobs=THREADS)
    selector = samplesift.ConfidenceSelector(method="b", n_jobs=THREADS)
    work = {
        "`DirectionalFeatures`": lambda: directional(images),
        "`GradientFeatures`": lambda: gradient(images),
        "`TemplateClassifier`, fit and predict": lambda: templates.fit(counts, labels).predict(
            counts
        ),
        "`MQDFClassifier`, fit and predict": lambda: mqdf.fit(gradients, labels).predict(gradients),
        "`ConfidenceSelector`, method b": lambda: selector.fit_resample(counts, labels),
    }
    peaks = {name: traced(job) for name, job in work.items()}
    return {name: Cost(timed(job)[0], peaks[name]) for name, job in work.items()}


def main() -> None:
    rows = defaultdict(list)
    for size in (SIZES[0], *SIZES):  # the first round compiles
        with TemporaryDirectory() as scratch:
            images, labels = make_inputs(Path(scratch), size)
            for name, cost in (time_commands(Path(scratch)) | time_classes(images, labels)).items():
                rows[name].append(str(cost))
    columns = ["", *(f"{size:,} samples" for size in SIZES)]
    show("Time and peak memory", columns, ([name, *costs[1:]] for name, costs in rows.items()))
    with TemporaryDirectory() as scratch:
        for name in ("demo", "theory"):
            print(f"`{name}`: {command(name, '--out', Path(scratch, name), '-q')}")


if __name__ == "__main__":
    main()
