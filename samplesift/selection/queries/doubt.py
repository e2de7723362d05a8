"""`sift`'s queries: the samples that best stand for those of which the model is unsure."""

import numpy as np

from samplesift.data.dataset import UNLABELLED, Dataset
from samplesift.data.encoding import as_vectors
from samplesift.models.ranking import Ranking
from samplesift.selection.coverage import cover, typical_reach


def cover_doubt(
    pool: Dataset,
    candidates: np.ndarray,
    ranking: Ranking | None,
    count: int,
    rng: np.random.Generator,
) -> np.ndarray:
    """Pick `count` of the `candidates`, which `ranking` ranks if there is a model yet."""
    seed, space = int(rng.integers(2**31)), as_vectors(pool)
    vectors, rows = space.features.fine, space.rows[candidates]
    weights = None
    if ranking is not None:
        place = np.argsort(np.argsort(ranking.runner_up - ranking.nearest))
        weights = np.exp(-10 * place / len(place))
    chosen = space.rows[pool.labels != UNLABELLED]
    reach = typical_reach(vectors, rows, 0.02, seed)
    options = {"reach": reach, "cell_size": 2048, "seed": seed}
    return cover(vectors, rows, count, weights=weights, chosen=chosen, **options).positions
