import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from imblearn.pipeline import make_pipeline
from scipy import sparse
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.svm import LinearSVC

from samplesift import ConfidenceSelector, InputError, MQDFClassifier, TemplateClassifier
from samplesift.data.dataset import Dataset
from samplesift.data.splits import hold_out
from samplesift.selection.confidence import c1, c2, c3
from samplesift.selection.steps import PaperPlan, select
from samplesift.selection.subsets import RankedClasses, Recognitions, apportion
from tests.made import blobs

# One class of 100: samples 0-79 are recognised, and confidence rises with the index.
LABELS = np.zeros(100, int)
RECOGNITIONS = Recognitions(np.arange(100.0), np.arange(100) < 80)
class_sizes = st.lists(st.integers(1, 60), min_size=2, max_size=6)


def labelled(labels, **others):
    return Dataset.of(np.empty((len(labels), 0)), labels, **others)


def kept_by(method, dropped):
    ranked = RankedClasses(LABELS, RECOGNITIONS, 0)
    return np.flatnonzero(
        ranked.keep(method, ranked.totals_after(method, np.array([dropped])))
    ).tolist()


def recognise_at_random(labels):
    def recognise(kept):
        rng = np.random.default_rng(kept.sum())
        return Recognitions(rng.random(len(labels)), rng.random(len(labels)) < 0.7)

    return recognise


def test_the_three_confidences():
    nearest, runner_up = np.array([1.0, 0.0]), np.array([4.0, 0.0])
    assert [c(nearest, runner_up).tolist() for c in (c1, c2, c3)] == [[-1, 0], [3, 0], [0.75, 0]]


def test_method_a_shrinks_correct_and_wrong_samples_in_proportion():
    assert kept_by("a", 40) == [*range(48), *range(80, 92)]


def test_method_b_keeps_every_misrecognised_sample():
    assert kept_by("b", 40) == [*range(40), *range(80, 100)]


def test_method_c_keeps_no_misrecognised_sample():
    assert kept_by("c", 40) == [*range(40)]


@pytest.mark.parametrize(
    ("accuracies", "steps", "length", "chosen"),
    [([5, 6, 7, 7, 9], None, 4, 2), ([5, 4, 9], None, 2, 0), ([5, 6, 5, 9, 9], 4, 5, 1)],
)
def test_selection_stops_before_the_first_step_that_does_not_improve(
    accuracies, steps, length, chosen
):
    def recognise(kept):
        return Recognitions(
            RECOGNITIONS.confidence, np.arange(100) < 10 * accuracies[(100 - kept.sum()) // 10]
        )

    curve = select(recognise, labelled(LABELS), np.ones(100, bool), PaperPlan("a", 10, steps))
    assert (len(curve.steps), curve.chosen) == (length, chosen)


@given(
    class_sizes,
    st.sampled_from(["a", "b", "c", "random"]),
    st.sampled_from([0.001, 0.3, 7]),
    st.booleans(),
)
def test_no_class_runs_empty_or_loses_its_spread(sizes, method, unit, rerank):
    labels = np.repeat(np.arange(len(sizes)), sizes)
    plan = PaperPlan(method, unit, steps=99, rerank=rerank)
    for step in select(recognise_at_random(labels), labelled(labels), labels >= 0, plan).steps:
        assert (np.bincount(labels, step.kept) >= np.minimum(sizes, 5)).all()


@given(class_sizes, st.sampled_from(["a", "b", "c", "random"]), st.floats(0, 1), st.booleans())
def test_keep_gives_exactly_the_size_asked_for(sizes, method, share, rerank):
    labels = np.repeat(np.arange(len(sizes)), sizes)
    total = max(len(sizes), round(share * len(labels)))
    plan = PaperPlan(method, keep=total, rerank=rerank)
    counts = np.bincount(
        labels, select(recognise_at_random(labels), labelled(labels), labels >= 0, plan).kept
    )
    assert counts.tolist() == apportion(np.array(sizes), total).tolist()
    assert counts.sum() == total and counts.min() >= 1


def test_held_out_stopping_watches_writers_that_were_not_trained_on():
    labels, writers = np.zeros(200, int), np.arange(200) // 25
    data = labelled(labels, groups=writers)
    held = data.hold_out(0.25, 0)

    def recognise(kept):  # held-out writers gain for two steps; the others only ever lose
        step = round((1 - kept.sum() / (200 if kept[held].any() else 150)) * 10)
        gain = np.arange(200) % 25 < [5, 10, 15, 5][step]
        return Recognitions(np.arange(200.0), np.where(held, gain, step == 0))

    assert (
        select(recognise, data, labels == 0, PaperPlan("random", 0.1, stop="held-out")).chosen == 2
    )


@given(class_sizes, st.integers(1, 9))
def test_holding_out_leaves_every_class_something_to_train_on(sizes, writers):
    labels = np.repeat(np.arange(len(sizes)), sizes)
    held = hold_out(labels, 0.25, 0, np.arange(len(labels)) * writers // len(labels))
    assert set(labels[~held]) == set(labels)


@pytest.mark.parametrize(
    "estimator", [None, MQDFClassifier(), LogisticRegression(), LinearSVC(), GaussianNB()]
)
def test_method_b_keeps_the_samples_nearest_the_border(estimator):
    x = np.linspace(-1, 1, 200)[:, None]
    selector = ConfidenceSelector(estimator, method="b", keep=0.5, confidence="c2")
    kept, labels = selector.fit_resample(x, np.where(x[:, 0] > 0, "right", "left"))
    assert np.array_equal(kept, x[selector.sample_indices_]) and set(labels) == {"left", "right"}
    assert len(kept) == 100 and np.abs(kept).max() < 0.55


@pytest.mark.parametrize("container", [pd.DataFrame, sparse.csr_matrix, np.ndarray.tolist])
def test_the_selector_returns_the_container_that_it_was_given(container):
    vectors, labels = blobs()
    kept, kept_labels = ConfidenceSelector(LogisticRegression(), keep=50).fit_resample(
        container(vectors), pd.Series(labels)
    )
    assert type(kept) is type(container(vectors)) and isinstance(kept_labels, pd.Series)
    assert np.shape(kept) == (50, 12)


def test_the_selector_works_in_a_pipeline_of_imbalanced_learn():
    pipeline = make_pipeline(ConfidenceSelector(keep=0.5), LogisticRegression()).fit(*blobs())
    assert len(pipeline[0].sample_indices_) == 150 and pipeline.score(*blobs(seed=1)) > 0.85


def test_wrong_labels_pass_for_boundary_samples_unless_they_are_dropped():
    vectors, labels = blobs(noise=0.3)
    labels[:10] = (labels[:10] + 1) % 5
    kept = (
        ConfidenceSelector(method="b", keep=0.5, drop_bad=drop).fit(vectors, labels).sample_indices_
        for drop in (False, True)
    )
    assert [(rows < 10).sum() for rows in kept] == [10, 0]


def test_an_impossible_size_or_an_estimator_without_scores_is_refused():
    with pytest.raises(InputError, match="301 samples"):
        ConfidenceSelector(keep=301).fit(*blobs())
    with pytest.raises(InputError, match="gives no score"):
        ConfidenceSelector(LinearRegression()).fit(*blobs())


@pytest.mark.parametrize("method", ["sift", "b"])
def test_a_small_subset_is_not_made_of_outliers(method):
    vectors, labels = blobs(each=400)
    selector = ConfidenceSelector(TemplateClassifier(), method=method, keep=0.08)
    model = TemplateClassifier().fit(*selector.fit_resample(vectors, labels))
    assert model.score(*blobs(seed=1)) > 0.85
