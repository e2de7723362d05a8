"""The boosted methods. They differ only in the rows that they hand to the boosting kernel."""

import numpy as np
from numpy.random import Generator

from samplesift.imbalance.forest import Forest, binned, pool
from samplesift.imbalance.sampling import Smote, at_most, by_class
from samplesift.imbalance.trees import NODE, Growth, Training, boost
from samplesift.kernels import threads

MIN_SPLIT = 10
"""Nodes of fewer rows are left whole, as in the code of EasyEnsemble's authors."""


class _Booster:
    """A run of AdaBoost, whose weights carry over from one call of `run` to the next."""

    def __init__(self, x: np.ndarray, rng: Generator, *strata: tuple[int, int, int]) -> None:
        self.x, self.rng = x, rng
        self.strata = np.array(strata or [(0, len(x), len(x))], np.int64)
        self.weights = np.full(len(x), 1 / len(x))

    def run(self, data: Training, rounds: int) -> Forest:
        nodes = np.empty(rounds * 2 * len(data.y), NODE)  # only the pages in use take memory
        alphas, bounds = np.empty(rounds), np.empty(rounds + 1, np.int64)
        growth = Growth(MIN_SPLIT, self.x.shape[1])
        trees = boost(
            data, self.x, self.weights, self.strata, growth, self.rng, nodes, alphas, bounds
        )
        return Forest(nodes[: bounds[trees]].copy(), bounds[:trees], float(alphas[:trees].sum()))


def adaboost(x: np.ndarray, y: np.ndarray, rng: Generator, rounds: int = 40) -> Forest:
    """AdaBoost by weighted resampling, blind to the imbalance (Freund and Schapire, 1997)."""
    return _Booster(x, rng).run(binned(x, y), rounds)


def smoteboost(x: np.ndarray, y: np.ndarray, rng: Generator, rounds: int = 40) -> Forest:
    """AdaBoost whose every round sees the minority doubled by SMOTE (Chawla et al., 2003)."""
    minority, _ = by_class(y)
    smote, booster = Smote(x[minority], rng), _Booster(x, rng)
    codes, _, bins = binned(x, y)
    data = Training(np.concatenate([codes, codes[minority]]), np.append(y, y[minority]), bins)

    def one_round() -> Forest:
        data.codes[len(x) :] = bins.encode(smote.draw(len(minority)))
        return booster.run(data, 1)

    return pool(one_round() for _ in range(rounds))


def rusboost(x: np.ndarray, y: np.ndarray, rng: Generator, rounds: int = 40) -> Forest:
    """AdaBoost whose every round draws equally from both classes (Seiffert et al., 2010)."""
    minority, majority = by_class(y)
    order, few = np.concatenate([minority, majority]), len(minority)
    booster = _Booster(x[order], rng, (0, few, few), (few, len(y), few))
    return booster.run(binned(booster.x, y[order]), rounds)


def easy_ensemble(
    x: np.ndarray, y: np.ndarray, rng: Generator, subsets: int = 4, rounds: int = 10
) -> Forest:
    """AdaBoost on the minority and each of a few majority samples (Liu, Wu and Zhou, 2009)."""
    minority, majority = by_class(y)
    parts = [at_most(len(minority), majority, rng) for _ in range(subsets)]
    return _boost_each(x, y, [(minority, part) for part in parts], rng, rounds)


def split_boost(x: np.ndarray, y: np.ndarray, rng: Generator, rounds: int = 10) -> Forest:
    """AdaBoost on the minority and each disjoint part of the majority (Li and Zhang, 2012)."""
    minority, majority = by_class(y)
    parts = np.array_split(rng.permutation(majority), round(len(majority) / len(minority)))
    return _boost_each(x, y, [(minority, part) for part in parts], rng, rounds)


def _boost_each(
    x: np.ndarray,
    y: np.ndarray,
    subsets: list[tuple[np.ndarray, np.ndarray]],
    rng: Generator,
    rounds: int,
) -> Forest:
    def boost_subset(task: tuple[tuple[np.ndarray, np.ndarray], Generator]) -> Forest:
        rows = np.concatenate(task[0])
        return adaboost(x.take(rows, axis=0), y[rows], task[1], rounds)

    return pool(threads.imap(boost_subset, zip(subsets, rng.spawn(len(subsets)), strict=True)))
