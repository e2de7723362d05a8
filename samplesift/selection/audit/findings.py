"""A whole audit, and its part that selection needs."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from samplesift.data.dataset import Dataset
from samplesift.errors import InputError
from samplesift.selection.audit.evidence import Panel, cross_validate, hear
from samplesift.selection.audit.labels import LabelFindings, judge_labels
from samplesift.selection.audit.neighbourhood import Neighbourhood
from samplesift.selection.audit.outliers import OutlierFindings, find_outliers
from samplesift.selection.audit.repeats import CopyFindings, find_repeats


class Findings(NamedTuple):
    """Each kind of finding has a score and a flag for every sample."""

    labels: LabelFindings
    outliers: OutlierFindings
    copies: CopyFindings


def examine(data: Dataset, panel: Panel, seed: int = 0) -> Findings:
    """Find wrong labels, outliers, copies, and classes that look like one.

    Parameters
    ----------
    data : Dataset
        All labelled.
    panel : Panel
        `recipes.judges.suited_panel` gives one that suits the data.
    seed : int

    Examples
    --------
    >>> labels = np.arange(200) % 2
    >>> vectors = np.random.default_rng(0).normal(4.0 * labels[:, None], size=(200, 8))
    >>> labels[7] = 0
    >>> found = examine(Dataset.of(vectors.astype("f4"), labels), Panel(ridge=True))
    >>> np.flatnonzero(found.labels.wrong).tolist()
    [7]
    """
    data = _checked(data)
    around = Neighbourhood.of(data, seed)
    copies = find_repeats(data, around.first_equal, around.nearest)
    if copies.is_copy.any() and not copies.are_chance:  # or they would vouch for one another
        data = replace(data, copies=copies.first)
    hearing = hear(panel, data, around, seed)
    if panel.recogniser is None:
        by_class = None
    elif panel.recogniser in panel.learners:
        by_class = hearing.rankings[panel.learners.index(panel.recogniser)]
    else:
        by_class = cross_validate(panel.recogniser, data, data.folds(panel.folds, seed), 2, seed)
    outliers = find_outliers(data, around.nearest, by_class)
    return Findings(judge_labels(panel, hearing, around, seed), outliers, copies)


def wrongly_labelled(data: Dataset, panel: Panel, seed: int = 0) -> np.ndarray:
    """Mark the labelled samples to leave out for their labels. No class loses more than half."""
    data = _checked(data)
    around = Neighbourhood.of(data, seed) if panel.ridge or panel.neighbours else None
    return judge_labels(panel, hear(panel, data, around, seed), around, seed).to_drop(data.labels)


def _checked(data: Dataset) -> Dataset:
    """Without distorted copies, which cost a judge more than they teach it."""
    if np.count_nonzero(data.class_sizes) < 2:
        raise InputError("An audit needs labelled samples of two classes or more. Add some.")
    return replace(data, distorted=None)
