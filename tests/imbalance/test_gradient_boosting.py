import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from samplesift.data.dataset import Dataset
from samplesift.data.samples import Features
from samplesift.imbalance.binning import find_bins
from samplesift.imbalance.gradient_trees import (
    UNUSED,
    Restraint,
    add_trees,
    boost_class,
    draw_rows,
    lay_out,
)
from samplesift.imbalance.methods import BoostedTreesLearner
from tests.imbalance import naive
from tests.imbalance.synthetic import blobs

EXACT = Restraint(0.5, 1.0, 0.01, 1.0, 1e9, 1.0, 0.0)


@settings(max_examples=25, deadline=None)
@given(st.integers(0, 2**16))
def test_a_tree_gains_what_the_twins_does_and_its_leaves_are_newton_steps(seed):
    rng = np.random.default_rng(seed)
    x = rng.integers([2, 5, 40], size=(60, 3)).astype(float)
    bins, hits = find_bins(x, 64), rng.random(60) < 0.4
    chances = rng.choice([0.45, 0.5, 0.55], 60).astype("f4")
    codes = bins.encode(x)
    splits, values, sums = np.zeros((1, 1, 3), "i4"), np.zeros((1, 2), "f4"), np.zeros(60, "f4")
    # Alike in need, every row is drawn, so the tree sees them all with their own weights.
    needs = np.abs(chances - hits) + chances * (1 - chances)
    weights = (1 / needs).astype("f4")
    boost_class(lay_out(codes, bins.starts), chances, hits, weights, EXACT, 0, splits, values, sums)
    gradients, curvatures = weights * (chances - hits), weights * chances * (1 - chances)
    moved = codes[:, splits[0, 0, 1]] > splits[0, 0, 2]
    gains = [naive.gain(gradients, curvatures, c > v) for c in codes.T for v in np.unique(c)[:-1]]
    assert naive.gain(gradients, curvatures, moved) == pytest.approx(max(gains), rel=1e-4)
    for side in (moved, ~moved):
        step = -0.5 * gradients[side].sum() / (curvatures[side].sum() + 1)
        assert_allclose(sums[side], step, atol=1e-4)


def test_applying_trees_matches_the_twin_across_blocks(rng):
    columns = rng.integers(9, size=(4, 2500)).astype("u1")
    leaves = rng.integers(np.arange(1, 7), size=(3, 6))
    splits = np.stack([leaves, *rng.integers([[[4]], [[9]]], size=(2, 3, 6))], -1).astype("i4")
    splits[1, 3:, 0] = UNUSED
    values, sums = rng.random((3, 7), "f4"), np.zeros(2500, "f4")
    add_trees(columns, splits, values, sums)
    assert_allclose(sums, naive.add_trees(columns, splits, values), rtol=1e-5)


def test_a_sample_of_the_rows_stands_for_all(rng):
    chances, hits = (rng.random(50_000) ** 4).astype("f4"), rng.random(50_000) < 0.02
    tallies, few = np.empty(50_000, np.int64), EXACT._replace(row_share=0.7, most_rows=10_000.0)
    rows, unit = draw_rows(chances, hits, np.ones(50_000, "f4"), few, 1, tallies)
    assert len(rows) < 7500
    assert (tallies[rows].sum() >> 32) * unit == pytest.approx((chances - hits).sum(), rel=0.05)


def test_boosting_stops_early_on_noise_and_goes_on_where_there_is_a_rule(rng):
    x = rng.normal(size=(1000, 3))
    on_noise, on_a_rule = (
        BoostedTreesLearner().fit(Dataset.of(x, y.astype(int)), 0).members.items[0].values.shape[1]
        for y in (rng.random(1000) < 0.3, x[:, 0] * x[:, 1] > 0)
    )
    assert on_noise < 30 < 100 < on_a_rule


def test_ranks_favour_a_rare_class_unless_probability_is_asked_for(rng):
    (x, y), (new, truth) = blobs(rng, 2000, 100), blobs(rng, 2000, 100)
    favoured, plain = (
        BoostedTreesLearner(cut=cut).fit(Dataset.of(x, y.astype(int)), 0).rank(Features(new), 1)
        for cut in ("auto", "probability")
    )
    assert favoured.predicted[truth].mean() > 0.7 > plain.predicted[truth].mean()
