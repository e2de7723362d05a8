"""Where a recogniser goes wrong, in figures and in shelves of glyphs."""

import numpy as np

from samplesift.data.dataset import Dataset
from samplesift.experiment.config.schema import Config
from samplesift.experiment.report.contact_sheets import COLUMNS, Shelf
from samplesift.experiment.stages.extract.feature_files import Extraction, Split
from samplesift.models.classifier import Classifier
from samplesift.models.ranking import Ranking
from samplesift.selection.confidence import confidence

_PAIRS = 10
_PAIRS_SHOWN = 4


def coarse_recall(
    recogniser: Classifier, split: Dataset, ranking: Ranking, config: Config
) -> float | None:
    """How often the true class is among the candidates. Only the errors need a second look."""
    if not (candidates := getattr(config.model, "candidates", 0)):
        return None
    wrong = np.flatnonzero(ranking.predicted != split.labels)
    if not len(wrong):
        return 1.0
    candidates = recogniser.rank(split.take(wrong), top=candidates).classes
    lost = ~(candidates == split.labels[wrong, None]).any(axis=1)
    return float(1 - lost.sum() / len(split.labels))


def confused_pairs(split: Split, ranking: Ranking) -> list[tuple[int, int, int]]:
    """The commonest errors, as (label, recognised as, count)."""
    wrong = (ranking.predicted != split.labels) & (split.labels >= 0)
    errors = split.labels[wrong].astype(np.int64) << 32 | ranking.predicted[wrong]
    pairs, counts = np.unique(errors, return_counts=True)
    top = np.argsort(-counts, kind="stable")[:_PAIRS]
    return [(int(pairs[i] >> 32), int(pairs[i] & 0xFFFFFFFF), int(counts[i])) for i in top]


def typical_shelves(data: Extraction, ranking: Ranking) -> list[Shelf]:
    """The paper's three kinds of training sample, with one sample a class where possible."""
    labels, sure = data.train.labels, confidence(ranking)
    correct = ranking.predicted == labels

    def shelf(heading: str, among: np.ndarray, key: np.ndarray) -> Shelf:
        rows = np.flatnonzero(among)
        if len(rows) > 4096:
            rows = rows[key[rows] <= np.partition(key[rows], 4096)[4096]]
        rows = rows[np.argsort(key[rows], kind="stable")]
        repeats = np.ones(len(rows), bool)
        repeats[np.unique(labels[rows], return_index=True)[1]] = False
        rows = rows[np.argsort(repeats, kind="stable")][:COLUMNS]
        own, other = data.classes[labels[rows]], data.classes[ranking.predicted[rows]]
        captions = [
            a if a == b else f"{a}→{b}" for a, b in zip(own.tolist(), other.tolist(), strict=True)
        ]
        return Shelf(heading, data.train, rows, captions)

    return [
        shelf("Good samples: recognised with high confidence", correct, -sure),
        shelf("Boundary samples: low confidence", np.ones_like(correct), sure),
        shelf("Bad samples: misrecognised with high confidence (label→result)", ~correct, -sure),
    ]


def pair_shelves(
    data: Extraction, split: Split, ranking: Ranking, pairs: list[tuple[int, int, int]]
) -> list[Shelf]:
    """The errors of each confused pair, and then samples of the class that they were taken for."""
    shelves = []
    for own, other, count in pairs[:_PAIRS_SHOWN]:
        taken = ranking.predicted == other
        errors = np.flatnonzero(taken & (split.labels == own))[: COLUMNS - 3]
        rows = np.concatenate([errors, np.flatnonzero(taken & (split.labels == other))[:3]])
        label, result = data.classes[[own, other]]
        captions = [f"{label}→{result}"] * len(errors) + [str(result)] * (len(rows) - len(errors))
        heading = f"Confused pair: {label} taken for {result}, {count} {split.name} sample(s)"
        shelves.append(Shelf(heading, split, rows, captions))
    return shelves
