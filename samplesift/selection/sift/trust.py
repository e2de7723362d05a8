"""How far each sample's label can be trusted, by two of the audit's quick judges."""

from dataclasses import replace

import numpy as np

from samplesift.data.dataset import Dataset
from samplesift.selection.audit.neighbourhood import Neighbourhood
from samplesift.selection.audit.ridge import rank_by_ridge
from samplesift.selection.sift.beliefs import LISTED, Beliefs

_FOLDS = 5
_VOTERS = 3


def judged_trust(sketched: Dataset, seed: int) -> np.ndarray:
    """From 0 to 1, by cross-validated kernel ridge regression.

    That judge is too smooth for a class's outlying islands, so a label that most of the sample's
    nearest neighbours share is trusted in full.
    """
    labels = sketched.labels
    folds = replace(sketched, groups=None).folds(_FOLDS, seed)
    ranking = rank_by_ridge(sketched, folds, min(LISTED, len(sketched.classes)), seed)
    trust = Beliefs.of(ranking, labels).trust(priors_of(sketched))
    voters = Neighbourhood.of(sketched, seed).nearest.positions[:, :_VOTERS]
    votes = ((voters >= 0) & (labels[voters] == labels[:, None])).sum(axis=1)
    return np.where(votes > _VOTERS / 2, 1, trust)


def priors_of(data: Dataset) -> np.ndarray:
    """The classes' sizes where some are rare, and else the same for all."""
    return data.class_sizes + 1.0 if data.is_imbalanced else np.ones(len(data.classes))
