"""Slow, obvious twins of the tree kernels."""

import numpy as np


def encode(bins, x):
    codes = np.empty(x.shape, int)
    for feature in range(x.shape[1]):
        own = slice(*bins.starts[feature : feature + 2])
        borders = (bins.high[own][:-1] + bins.low[own][1:]) / 2
        codes[:, feature] = np.searchsorted(borders, x[:, feature])
    return codes


def impurity(y, goes_left):
    return sum(
        len(side) * side.mean() * (1 - side.mean()) for side in (y[goes_left], y[~goes_left])
    )


def least_impurity(x, y):
    """Over every possible split; None if there is none."""
    splits = (column <= value for column in x.T for value in np.unique(column)[:-1])
    return min((impurity(y, goes_left) for goes_left in splits), default=None)


def walk(tree, x, y, at=0):
    """Each node of a tree, with the rows that reach it."""
    yield tree[at], x, y
    if child := tree[at]["child"]:
        left = x[:, tree[at]["feature"]] <= tree[at]["value"]
        yield from walk(tree, x[left], y[left], child)
        yield from walk(tree, x[~left], y[~left], child + 1)


def output(tree, row):
    node = tree[0]
    while node["child"]:
        node = tree[node["child"] + (row[node["feature"]] > node["value"])]
    return node["value"]


def score(forest, x):
    sums = [sum(output(forest.nodes[root:], row) for root in forest.roots) for row in x]
    return np.array(sums) / forest.weight


def resample(weights, draws, rng):
    rows = np.searchsorted(np.cumsum(weights), rng.random(draws) * weights.sum(), side="right")
    return np.bincount(rows, minlength=len(weights))


def adaboost(x, y, rng, rounds, fit_tree):
    """The vote on the training rows. `fit_tree` takes the drawn rows."""
    rows = len(y)
    weights, votes, total = np.full(rows, 1 / rows), np.zeros(rows), 0.0
    for _ in range(rounds):
        drawn = np.repeat(np.arange(rows), resample(weights, rows, rng))
        called = score(fit_tree(drawn), x) >= 0.5
        error = weights[called != y].sum()
        if error >= 0.5 - 1e-9:
            weights = np.full(rows, 1 / rows)
            continue
        error = max(error, 0.5 / rows)
        alpha = np.log((1 - error) / error) / 2
        weights = weights * np.exp(np.where(called != y, alpha, -alpha))
        weights /= weights.sum()
        votes, total = votes + alpha * called, total + alpha
    return votes / total if total else np.full(rows, 0.5)


def gain(gradients, curvatures, moved):
    """With a penalty of 1."""
    return sum(gradients[s].sum() ** 2 / (curvatures[s].sum() + 1) for s in (moved, ~moved))


def add_trees(columns, splits, values):
    sums = np.zeros(columns.shape[1])
    for tree, outputs in zip(splits, values, strict=True):
        leaves = np.zeros(len(sums), int)
        for new, (leaf, feature, code) in enumerate(tree, 1):
            leaves[(leaves == leaf) & (columns[feature] > code)] = new
        sums += outputs[leaves]
    return sums
