"""The peers, each used in the fastest way that we know."""

import cv2
import faiss
import numpy as np

from benchmarks.harness import THREADS
from samplesift.kernels import threads

faiss.omp_set_num_threads(THREADS)
cv2.setNumThreads(1)  # it does not share one image out; our threads share the images out instead


def hog(images: np.ndarray) -> np.ndarray:
    """OpenCV's HOG on 64 x 64 images: 16-pixel blocks, 4 bins."""

    def describe(span: slice) -> np.ndarray:
        descriptor = cv2.HOGDescriptor((64, 64), (16, 16), (8, 8), (8, 8), 4)
        sized = images[span]
        if sized.shape[1:] != (64, 64):
            sized = np.stack([cv2.resize(image, (64, 64)) for image in sized])
        # One tall image, with a window on each glyph, saves the cost of a call for each.
        return descriptor.compute(sized.reshape(-1, 64), winStride=(64, 64)).reshape(len(sized), -1)

    with threads.limit(THREADS):
        return np.concatenate(threads.each(describe, threads.blocks(len(images), 16)))


def flat_index(vectors: np.ndarray, city_block: bool) -> faiss.IndexFlat:
    index = faiss.IndexFlat(vectors.shape[1], faiss.METRIC_L1 if city_block else faiss.METRIC_L2)
    index.add(vectors.astype(np.float32))
    return index
