import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

from samplesift.data.splits import stratified_parts
from samplesift.errors import InputError
from samplesift.experiment.stages.sbal.settings import METHODS
from samplesift.imbalance import blend, smooth
from samplesift.imbalance.boosting import split_boost
from samplesift.imbalance.methods import Options, methods
from samplesift.imbalance.metrics import measure
from samplesift.imbalance.sampling import Smote
from samplesift.imbalance.sbal import sbal
from samplesift.kernels import threads
from tests.imbalance.synthetic import blobs

FITTERS = methods(Options())
each_method = pytest.mark.parametrize("name", METHODS)


def fit(name, x, y):
    return FITTERS[name](x, y, np.random.default_rng(1))


def test_the_schema_names_exactly_the_methods_there_are():
    assert tuple(FITTERS) == METHODS


@each_method
@pytest.mark.parametrize("positive_is_rare", [True, False])
def test_a_method_learns_whichever_class_is_positive(name, positive_is_rare, rng):
    (x, y), (unseen, truth) = blobs(rng), blobs(rng)
    scores = fit(name, x, y == positive_is_rare).score(unseen)
    figures = measure(truth == positive_is_rare, scores)
    assert scores.min() >= 0 and scores.max() <= 1
    assert figures["auc"] > 0.82
    assert figures["g_mean"] > 0.65


@each_method
def test_threads_never_change_a_score(name, rng):
    (x, y), (unseen, _) = blobs(rng), blobs(rng, rows=5000)
    with threads.limit(2):
        threaded = fit(name, x, y).score(unseen)
    assert_array_equal(threaded, fit(name, x, y).score(unseen))


@each_method
@pytest.mark.parametrize("constant", [False, True])
def test_a_method_copes_with_two_positive_rows(name, constant, rng):
    x, y = blobs(rng, rows=30, positives=2)
    assert np.isfinite(fit(name, x * (not constant), y).score(x)).all()


def test_split_boost_trains_once_for_each_part_of_the_majority(rng):
    x, y = blobs(rng, rows=47 + 260, positives=47, shift=50)
    assert len(split_boost(x, y, rng, rounds=3).roots) == 6 * 3


def test_sbal_keeps_the_committees_parts_and_the_disputed_rows(rng):
    x, y = blobs(rng, rows=600, positives=100)
    twin = np.random.default_rng(1)
    part = stratified_parts(y, 5, twin)
    first, second = (split_boost(x[part == n], y[part == n], twin).score(x) >= 0.5 for n in (0, 1))
    assert_array_equal(fit("sbal", x, y).kept, np.flatnonzero((part < 2) | (first != second)))


def test_the_control_keeps_as_many_rows_as_sbal_but_others(rng):
    x, y = blobs(rng)
    active, control = fit("sbal", x, y).kept, fit("random-subset", x, y).kept
    assert len(set(control)) == len(active)
    assert set(control) != set(active)


def test_sbal_names_the_setting_that_a_tiny_class_cannot_meet(rng):
    with pytest.raises(InputError, match=r"2 of 50 training rows.*`committee`"):
        sbal(*blobs(rng, rows=50, positives=2), rng, committee=3)


def test_smote_draws_between_neighbours_and_keeps_categories_valid(rng):
    cluster = np.repeat([0.0, 100.0], 20) + rng.random(40)
    minority = np.column_stack([cluster, cluster, np.eye(3)[np.arange(40) % 3]])
    drawn = Smote(minority, rng).draw(500)
    assert (drawn[:, 0] % 100 <= 1).all()
    assert not np.isin(drawn[:, 0], cluster).any()
    assert_array_equal(np.sort(drawn[:, 2:]), np.tile([0, 0, 1], (500, 1)))


def test_a_large_table_gets_an_approximate_svm_that_is_as_good(rng, monkeypatch):
    (x, y), (unseen, truth) = blobs(rng, rows=1000, positives=200), blobs(rng)
    exact = roc_auc_score(truth, fit("smote-svm", x, y).score(unseen))
    monkeypatch.setattr(smooth, "EXACT_ROWS", 150)
    assert roc_auc_score(truth, fit("smote-svm", x, y).score(unseen)) > exact - 0.03


def test_newton_finds_scikit_learns_coefficients(rng):
    x, y = blobs(rng)
    with_ones = np.column_stack([x, np.ones(len(x))])
    theirs = LogisticRegression(C=0.5, class_weight="balanced", fit_intercept=False, tol=1e-9)
    assert_allclose(smooth.newton(x, y, 2.0), theirs.fit(with_ones, y).coef_[0], atol=1e-2)


def test_blend_sets_its_threshold_for_the_named_metric(rng):
    (x, y), (unseen, truth) = blobs(rng, 1500, 75), blobs(rng, 4000, 200)
    for_f, for_g = (
        measure(truth, blend.blend(x, y, np.random.default_rng(1), metric).score(unseen))
        for metric in ("f_measure", "g_mean")
    )
    assert for_f["f_measure"] > for_g["f_measure"]
    assert for_g["g_mean"] > for_f["g_mean"]


def test_groups_keep_blend_from_trusting_members_that_memorise(rng):
    x, y = blobs(rng, rows=150, shift=0.7)
    groups = np.repeat(np.arange(150), 4)
    fooled, wary = (blend.blend(x[groups], y[groups], rng, groups=g) for g in (None, groups))
    assert wary.weights["deep-trees"] < fooled.weights["deep-trees"] - 0.2


@given(st.integers(0, 1000), st.integers(2, 10), st.integers(10, 60))
def test_parts_are_equal_and_stratified(seed, parts, positives):
    rng = np.random.default_rng(seed)
    _, y = blobs(rng, rows=137, positives=positives)
    part = stratified_parts(y, parts, rng)
    assert all(
        np.ptp(np.bincount(rows, minlength=parts)) <= 1 for rows in (part, part[y], part[~y])
    )


@given(st.integers(0, 1000), st.integers(2, 10))
def test_a_group_stays_in_one_part_and_parts_stay_even(seed, parts):
    rng = np.random.default_rng(seed)
    (_, y), groups = blobs(rng), rng.integers(150, size=300)
    part = stratified_parts(y, parts, rng, groups)
    assert all(len(set(part[groups == group])) == 1 for group in groups)
    assert all(np.ptp(np.bincount(rows, minlength=parts)) <= 4 for rows in (part[y], part[~y]))
