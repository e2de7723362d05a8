"""SBAL, split-boost active learning (Li and Zhang, 2012), and its random control."""

import numpy as np
from numpy.random import Generator

from samplesift.data.splits import stratified_parts
from samplesift.errors import InputError
from samplesift.imbalance.boosting import Schedule, split_boost
from samplesift.imbalance.forest import SubsetForest
from samplesift.imbalance.sampling import TwoClasses, at_most, by_class, has_both_classes


def committee_rows(
    data: TwoClasses, rng: Generator, schedule: Schedule, parts: int = 5, committee: int = 2
) -> np.ndarray:
    """The committee's own rows, and those about which it disagrees."""
    part = stratified_parts(data.y, parts, rng)
    others = np.flatnonzero(part >= committee)
    unjudged, votes = data.x[others], np.zeros(len(others), np.int64)
    for member in range(committee):
        own = data.take(np.flatnonzero(part == member))
        if not has_both_classes(own.y):
            raise InputError(
                f"the rarer class has {len(by_class(data.y)[0])} of {len(data.y)} training rows, "
                f"too few for a committee of {committee} on {parts} parts. "
                "Lower `committee` or `parts`."
            )
        votes += split_boost(own, rng, schedule).score(unjudged) >= 0.5
    disputed = others[(votes > 0) & (votes < committee)]
    return np.sort(np.concatenate([np.flatnonzero(part < committee), disputed]))


def random_rows(y: np.ndarray, size: int, rng: Generator) -> np.ndarray:
    """A stratified random sample of `size` rows."""
    minority, majority = by_class(y)
    few = at_most(max(1, round(size * len(minority) / len(y))), minority, rng)
    return np.sort(np.concatenate([few, at_most(size - len(few), majority, rng)]))


def boost_subset(
    data: TwoClasses, kept: np.ndarray, rng: Generator, schedule: Schedule
) -> SubsetForest:
    """Split-boost on the rows `kept`."""
    forest = split_boost(data.take(kept), rng, schedule)
    return SubsetForest(forest.words, forest.roots, forest.weight, kept)
