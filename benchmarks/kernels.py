"""Features and searches beside OpenCV and faiss, on synthetic handwriting, with equal threads.

Run as `python -m benchmarks.kernels`.
"""

import numpy as np
from samplesift.models.recogniser import Recogniser
from samplesift.models.training import Recipe, TrainingSet
from sklearn.neighbors import NearestNeighbors

from benchmarks import peers
from benchmarks.harness import THREADS, best_time, show
from samplesift import DirectionalFeatures, GradientFeatures
from samplesift.data.samples import Bitmaps, Features
from samplesift.hcl.extractor import Extractor
from samplesift.hcl.synth import draw_writer
from samplesift.kernels import threads
from samplesift.models.search import ByteIndex
from samplesift.selection.confidence import confidence
from tests import naive

CLASSES = 3755
EXTRACTOR = Extractor("directional", "line-density")


def writers(first: int, count: int) -> list[Bitmaps]:
    return [Bitmaps(draw_writer(first + n, range(CLASSES), seed=7)) for n in range(count)]


def extract(glyphs: list[Bitmaps]) -> Features:
    return Features(*map(np.concatenate, zip(*threads.each(EXTRACTOR, glyphs), strict=True)))


def main() -> None:
    glyphs = writers(100, 16)
    train, test = extract(writers(0, 100)), extract(glyphs)
    labels, count = np.arange(len(train.fine)) % CLASSES, len(test.fine)
    model = Recogniser.fit(TrainingSet.of(train, labels), Recipe())
    templates = model.matcher.coarse.templates
    ours, theirs = ByteIndex(templates), peers.flat_index(templates, city_block=True)
    images = np.unpackbits(np.concatenate([each.packed for each in glyphs]), axis=-1) * np.uint8(
        255
    )

    def search() -> None:
        threads.each(lambda span: ours.nearest(test.coarse[span], 30), threads.blocks(count, 2048))

    some = TrainingSet.of(train.take(slice(count)), labels[:count])
    neighbours, queries = Recogniser.fit(some, Recipe("nearest-neighbor")), test.take(slice(8192))
    exact = peers.flat_index(some.features.fine, city_block=False)
    faiss = best_time(theirs.search, test.coarse.astype(np.float32), 30) / count
    faiss_exact = best_time(exact.search, queries.fine.astype(np.float32), 2) / 8192
    brute = NearestNeighbors(n_neighbors=2, algorithm="brute").fit(some.features.fine.astype("f4"))
    sklearn = best_time(brute.kneighbors, queries.fine.astype(np.float32)) / 8192
    hog = best_time(peers.hog, images) / count
    directional, gradient = DirectionalFeatures(), GradientFeatures()
    jobs = [
        ("coarse search, 30 of 3755", search, count, "faiss, L1", faiss),
        (
            "both stages and confidence",
            lambda: confidence(model.rank(test)),
            count,
            "faiss, L1",
            faiss,
        ),
        ("directional features of HCL bitmaps", lambda: extract(glyphs), count, "HOG", hog),
        (
            "`DirectionalFeatures`, grey images",
            lambda: directional.transform(images),
            count,
            "HOG",
            hog,
        ),
        ("`GradientFeatures`, grey images", lambda: gradient.transform(images), count, "HOG", hog),
        (
            f"nearest neighbour of {count:,}",
            lambda: neighbours.rank(queries),
            8192,
            "faiss, L2",
            faiss_exact,
        ),
        ("the same", lambda: neighbours.rank(queries), 8192, "scikit-learn", sklearn),
    ]
    rows = []
    for name, work, samples, peer, their_time in jobs:
        our_time = best_time(work, repeats=5) / samples
        with threads.limit(1):
            alone = best_time(work, repeats=2) / samples
        times = [f"{1e6 * our_time:.2f}", peer, f"{1e6 * their_time:.1f}"]
        rows.append([name, *times, f"{their_time / our_time:.1f}x", f"{alone / our_time:.2f}x"])
    show(
        f"Microseconds a sample on {THREADS} threads",
        ["work", "ours", "peer", "theirs", "ratio", "our 2 threads against 1"],
        rows,
    )

    part, truth = test.take(slice(4 * CLASSES)), labels[: 4 * CLASSES]
    twin = np.mean(naive.two_stage(train, labels, part)[0][:, 0] == truth)
    print(
        f"Accuracy {model.rank(part).accuracy(truth):.3%}; the floating-point twin's {twin:.3%}.\n"
    )


if __name__ == "__main__":
    with threads.limit(THREADS):
        main()
