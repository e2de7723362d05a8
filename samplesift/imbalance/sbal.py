"""SBAL, split-boost active learning (Li and Zhang, 2012), and its random control."""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from samplesift.data.splits import stratified_parts
from samplesift.errors import InputError
from samplesift.imbalance.boosting import split_boost
from samplesift.imbalance.forest import Forest
from samplesift.imbalance.sampling import at_most, by_class, has_both_classes


class SubsetModel(NamedTuple):
    """Split-boost on some of the training rows."""

    forest: Forest
    kept: np.ndarray

    def score(self, x: np.ndarray) -> np.ndarray:
        return self.forest.score(x)


def sbal(
    x: np.ndarray,
    y: np.ndarray,
    rng: Generator,
    parts: int = 5,
    committee: int = 2,
    rounds: int = 10,
) -> SubsetModel:
    """Split-boost on the committee's own rows and on those about which it disagrees."""
    part = stratified_parts(y, parts, rng)
    others = np.flatnonzero(part >= committee)
    unjudged, votes = x[others], np.zeros(len(others), np.int64)
    for member in range(committee):
        own = part == member
        if not has_both_classes(y[own]):
            raise InputError(
                f"the rarer class has {len(by_class(y)[0])} of {len(y)} training rows, too few for "
                f"a committee of {committee} on {parts} parts. Lower `committee` or `parts`."
            )
        votes += split_boost(x[own], y[own], rng, rounds).score(unjudged) >= 0.5
    disputed = others[(votes > 0) & (votes < committee)]
    kept = np.sort(np.concatenate([np.flatnonzero(part < committee), disputed]))
    return SubsetModel(split_boost(x[kept], y[kept], rng, rounds), kept)


def random_subset(
    x: np.ndarray, y: np.ndarray, rng: Generator, size: int, rounds: int = 10
) -> SubsetModel:
    """Split-boost on a stratified random sample of `size` rows."""
    minority, majority = by_class(y)
    few = at_most(max(1, round(size * len(minority) / len(y))), minority, rng)
    kept = np.sort(np.concatenate([few, at_most(size - len(few), majority, rng)]))
    return SubsetModel(split_boost(x[kept], y[kept], rng, rounds), kept)
