import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import approx_fprime

from samplesift.data.dataset import Dataset
from samplesift.kernels import threads
from samplesift.models.neighbours import NeighbourLearner
from samplesift.models.templates import TemplateLearner
from samplesift.selection.audit import ridge
from samplesift.selection.audit.evidence import Panel
from samplesift.selection.audit.findings import examine, wrongly_labelled
from samplesift.selection.audit.neighbourhood import Neighbourhood
from samplesift.selection.audit.noise import _Labels
from samplesift.selection.audit.repeats import copies_across
from samplesift.selection.audit.typical import typical_samples
from tests.made import blobs

PANEL = Panel(ridge=True, neighbours=True)


def swapped(labels, count):
    """The first `count` labels become other ones."""
    classes = labels.max() + 1
    shift = np.random.default_rng(0).integers(1, classes, len(labels))
    return np.where(np.arange(len(labels)) < count, (labels + shift) % classes, labels)


@pytest.mark.parametrize(("classes", "wrong"), [(2, 1), (2, 60), (5, 0), (5, 100), (30, 60)])
def test_about_as_many_labels_are_flagged_as_are_wrong(classes, wrong):
    vectors, truth = blobs(classes, 1200 // classes, features=24, noise=0.8)
    panel = Panel([TemplateLearner()], neighbours=True) if classes > 12 else PANEL
    found = examine(Dataset.of(vectors, swapped(truth, wrong)), panel).labels
    assert found.estimate == pytest.approx(wrong, rel=0.1, abs=0.5)
    assert found.wrong[:wrong].sum() >= 0.9 * wrong >= 0.8 * found.wrong.sum()
    assert np.mean(found.suggested == truth) > 0.98


def test_labels_that_go_wrong_towards_one_class_are_found():
    vectors, truth = blobs(6, 200, features=24)
    labels = np.where((truth == 3) & (np.arange(1200) < 300), 5, truth)
    found = examine(Dataset.of(vectors, labels), PANEL).labels
    assert np.count_nonzero(found.wrong != (labels != truth)) <= 8  # of 50


@pytest.mark.parametrize("share", [0.5, 0.05])
def test_hard_and_rare_samples_are_not_taken_for_wrong_ones(rng, share):
    labels = (rng.random(2000) < share).astype(int)
    vectors = rng.normal(0.5 * labels[:, None], size=(2000, 6)).astype("f4")
    found = examine(Dataset.of(vectors, labels), PANEL).labels
    assert np.count_nonzero(found.suggested != labels) > max(80, 6 * found.wrong.sum())


def test_a_judge_that_has_learnt_the_noise_still_shows_it(rng):
    truth = (rng.random(4000) < 0.2).astype(int)
    log_odds = rng.normal(8 * truth - 4, np.sqrt(8)) + np.log(0.25)
    chances = 0.05 + 0.9 / (1 + np.exp(-log_odds))
    panel = Panel(probabilities=np.column_stack([1 - chances, chances]))
    data = Dataset.of(rng.random((4000, 2), "f4"), swapped(truth, 200))
    assert 120 < examine(data, panel).labels.estimate < 260


def test_neither_copies_nor_a_group_vouch_for_a_wrong_label(rng):
    vectors, labels = blobs(features=40, noise=0.7)
    panel = Panel([NeighbourLearner()], neighbours=True)
    labels = np.append(labels, [1] * 5)
    copied = np.vstack([vectors, np.tile(vectors[0] + rng.normal(0, 0.7, 40), (5, 1))])
    assert examine(Dataset.of(copied.astype("f4"), labels), panel).labels.wrong[300:].all()
    copied[300:] += rng.normal(0, 0.4, (5, 40))
    grouped = Dataset.of(copied.astype("f4"), labels, groups=np.arange(305).clip(max=300))
    assert examine(grouped, panel).labels.wrong[300:].all()


def test_classes_too_small_to_learn_are_not_judged():
    vectors, labels = blobs(noise=0.5)
    labels[[0, 1, 2]] = 5, 6, 6
    found = examine(Dataset.of(vectors, labels), PANEL).labels
    assert np.flatnonzero(~found.judged).tolist() == [0, 1, 2]
    assert not found.wrong.any()


def test_one_class_under_two_names_is_one_finding_and_not_many():
    vectors, truth = blobs(noise=0.5, each=100)
    labels = swapped(truth, 10)
    labels[(truth == 2) & (np.arange(500) >= 300)] = 5
    found = examine(Dataset.of(vectors, labels), PANEL).labels
    assert [pair[:2] for pair in found.alike] == [(2, 5)]
    assert np.flatnonzero(found.wrong).tolist() == list(range(10))


def test_no_class_loses_more_than_half_to_drop_bad():
    vectors, labels = blobs(classes=4, each=200, noise=0.4)
    kept = (labels < 3) | (np.arange(800) >= 700)
    labels[:60] = 3  # which then has 25 samples of its own, and 45 of the others'
    dropped = wrongly_labelled(Dataset.of(vectors, labels).take(kept), PANEL)
    assert np.flatnonzero(dropped).max() < 45
    assert dropped.sum() == 35


@pytest.mark.parametrize("recogniser", [None, TemplateLearner()])
def test_junk_is_an_outlier_but_a_rare_class_far_away_is_not(rng, recogniser):
    vectors, labels = blobs(features=30, noise=0.5)
    vectors[:3] = rng.normal(0, 3, (3, 30))
    vectors[-8:], labels[-8:] = rng.normal(6, 0.5, (8, 30)), 5
    found = examine(Dataset.of(vectors, labels), Panel(ridge=True, recogniser=recogniser))
    assert np.flatnonzero(found.outliers.outlying).tolist() == [0, 1, 2]


@pytest.mark.parametrize(("features", "jitter"), [(10, 0.002), (100, 0.05)])
def test_copies_and_near_copies_lead_to_the_first_and_may_disagree(rng, features, jitter):
    vectors, labels = blobs(features=features)
    vectors[200], vectors[201] = vectors[5], vectors[7] + rng.normal(0, jitter, features)
    copies = examine(Dataset.of(vectors, labels), PANEL).copies
    assert copies.first[copies.is_copy].tolist() == [5, 7]
    assert copies.scores[200] == 1 > copies.scores[201] > 0.9
    assert np.flatnonzero(copies.disagreeing(labels)).tolist() == [7, 201]


def test_rows_that_share_their_categories_and_nearly_one_amount_are_no_copies(rng):
    cells = np.column_stack([rng.integers(3, size=(2000, 6)), rng.random(2000)])
    kinds = ("category",) * 6 + ("number",)
    data = Dataset.of(cells, np.arange(2000) % 2, kind="table", column_kinds=kinds)
    assert not examine(data, PANEL).copies.is_copy.any()


def test_near_copies_of_embeddings_are_found_across_the_split(rng):
    (ours, labels), theirs = blobs(features=100), blobs(features=100, seed=2)[0]
    theirs[4] = ours[9] + rng.normal(0, 0.05, 100)
    originals, _ = copies_across(Dataset.of(ours, labels), Dataset.of(theirs, labels), None, 0)
    assert np.flatnonzero(originals >= 0).tolist() == [4]
    assert originals[4] == 9


def test_typical_samples_differ_and_lie_near_the_middle():
    data = Dataset.of(np.array([[0], [5], [5], [6], [11], [50]], "f4"), np.array([0] * 5 + [1]))
    assert typical_samples(data, np.array([0]), 2)[0].tolist() == [1, 3]


@pytest.mark.parametrize("dtype", ["u1", "f4"])
def test_the_distances_to_neighbours_are_whole_ones(rng, dtype):
    vectors = rng.integers(256, size=(100, 90)).astype(dtype)
    nearest = Neighbourhood.of(Dataset.of(vectors, np.arange(100) % 2), 0).nearest
    expected = np.linalg.norm(vectors[:, None] - vectors[nearest.positions].astype(float), axis=2)
    assert np.allclose(nearest.distances, expected, 1e-5)
    assert (np.diff(nearest.distances) >= 0).all()


def test_the_ridge_gives_what_a_fit_on_the_other_folds_would():
    data = Dataset.of(*blobs())
    fold_of, expand = data.folds(3, 0), ridge._Expansion.fit(data, 0)
    values = expand(data.features.fine).astype(float)
    rest, one_hot = values[fold_of > 0], np.eye(5)[data.labels[fold_of > 0]]
    weights = np.linalg.solve(rest.T @ rest + expand.penalty(rest.shape[1]), rest.T @ one_hot)
    found = ridge.rank_by_ridge(data, fold_of, 5, 0).distances[fold_of == 0]
    assert np.allclose(found, np.sort(1 - values[fold_of == 0] @ weights), atol=0.01)


def test_the_slope_of_the_likelihood_is_its_derivative(rng):
    labels = _Labels(np.zeros((4, 50), int), rng.normal(size=(3, 4, 50)).astype("f4"), 9)
    weights, rates = rng.normal(size=3), labels.even(0.1)
    expected = approx_fprime(weights, lambda w: labels.explain(w, rates)[0], 1e-3)
    assert np.allclose(labels.explain(weights, rates)[1], expected, atol=3e-3)


def test_threads_change_no_finding():
    vectors, truth = blobs(each=900, features=70, noise=3)
    data = Dataset.of(vectors, swapped(truth, 200))
    with threads.serial_blas():
        alone = examine(data, PANEL)
        with threads.limit(3):
            together = examine(data, PANEL)
    assert np.array_equal(alone.labels.scores, together.labels.scores)
    assert np.array_equal(alone.outliers.scores, together.outliers.scores)


@settings(max_examples=25)
@given(st.lists(st.tuples(st.integers(0, 3), st.integers(0, 2)), max_size=25), st.booleans())
def test_any_few_samples_get_finite_scores(samples, by_ridge):
    values, labels = np.array([(0, 0), (0, 1), *samples]).T
    panel = PANEL if by_ridge else Panel([TemplateLearner()], TemplateLearner(), neighbours=True)
    found = examine(Dataset.of(values[:, None].astype("f4"), labels), panel)
    assert ((found.labels.scores >= 0) & (found.labels.scores < 1)).all()
    assert np.isfinite(found.outliers.scores).all()
    assert (found.copies.first <= np.arange(len(labels))).all()


def test_a_hard_corner_where_two_classes_mix_is_not_a_habit_of_misfiling(rng):
    signal = rng.normal(size=3000)
    chances = np.minimum(0.62, 1 / (1 + np.exp(1 - 2 * signal)))
    panel = Panel(probabilities=np.column_stack([1 - chances, chances]))
    data = Dataset.of(rng.random((3000, 2), "f4"), (rng.random(3000) < chances).astype(int))
    assert not examine(data, panel).labels.wrong[data.labels == 0].any()
