import doctest

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from sklearn.model_selection import GridSearchCV, cross_validate
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

from samplesift import (
    BlendClassifier,
    EasyEnsembleClassifier,
    SBALClassifier,
    SMOTEBoostClassifier,
    SplitBoostClassifier,
)
from samplesift.api import imbalanced as classifiers
from tests.imbalance.synthetic import blobs

KINDS = [
    EasyEnsembleClassifier,
    SplitBoostClassifier,
    SMOTEBoostClassifier,
    SBALClassifier,
    BlendClassifier,
]


RANDOM_DRAWS = {
    f"check_sample_weight_equivalence_on_{form}_data": "repeating a row changes the random draws"
    for form in ("dense", "sparse")
}


@parametrize_with_checks([kind() for kind in KINDS], expected_failed_checks=lambda _: RANDOM_DRAWS)
def test_scikit_learns_checks_pass(estimator, check):
    check(estimator)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(("rare", "common"), [("ill", "well"), (3, 0), (False, True)])
def test_a_frame_with_text_and_gaps_goes_in_and_the_same_labels_come_out(kind, rare, common, rng):
    x, y = blobs(rng, shift=0)
    table = pd.DataFrame({"age": np.where(x[:, 0] > 1, np.nan, x[:, 0])})
    table["test"] = np.where(y, "阳性", "阴性")
    labels = pd.Series(np.where(y, rare, common))
    model = kind(random_state=0).fit(table[:200], labels[:200])
    assert_array_equal(model.predict(table[200:]), labels[200:])
    assert list(model.feature_names_in_) == ["age", "test"]


def test_sbal_lists_its_rows_by_their_place_in_x_and_never_a_weightless_one(rng):
    x, y = blobs(rng)
    model = SBALClassifier(random_state=0).fit(x, y, sample_weight=np.arange(300) >= 100)
    assert 100 <= model.sample_indices_.min() < 290 < model.sample_indices_.max()


def test_renaming_the_classes_changes_no_score(rng):
    x, y = blobs(rng)
    first, second = (SBALClassifier(random_state=0).fit(x, labels) for labels in (y, ~y))
    assert_array_equal(first.predict_proba(x), second.predict_proba(x)[:, ::-1])


def test_they_work_in_pipelines_searches_and_cross_validation(rng):
    pipeline = make_pipeline(StandardScaler(), SBALClassifier(random_state=0, n_jobs=2))
    search = GridSearchCV(pipeline, {"sbalclassifier__n_parts": [3, 5]}, scoring="roc_auc", cv=3)
    assert cross_validate(search, *blobs(rng), cv=3)["test_score"].mean() > 0.8


def test_blend_takes_groups_of_any_type_and_shows_its_weights(rng):
    x, y = blobs(rng)
    model = BlendClassifier(random_state=0).fit(x, y, groups=[f"p{n // 3}" for n in range(300)])
    assert model.weights_.loc[True].sum() == pytest.approx(1)


@pytest.mark.parametrize(
    ("model", "words"),
    [
        (EasyEnsembleClassifier(n_rounds=0), "n_rounds"),
        (SBALClassifier(committee_size=5), "committee_size"),
        (BlendClassifier("gmean"), "Did you mean 'g_mean'"),
    ],
)
def test_a_bad_setting_is_named(model, words, rng):
    with pytest.raises(ValueError, match=words):
        model.fit(*blobs(rng))


def test_the_docstrings_examples_run():
    failed, attempted = doctest.testmod(classifiers)
    assert attempted and not failed
