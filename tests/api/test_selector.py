import numpy as np
import pytest
from scipy import sparse
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC

from samplesift import ConfidenceSelector, InputError
from samplesift.data.dataset import Dataset
from samplesift.models.classifier import Classifier
from samplesift.recipes.kinds import make_learner
from tests.made import blobs, customers


def test_with_no_settings_the_selector_removes_samples_and_says_how_it_went():
    selector = ConfidenceSelector().fit(*blobs())
    size, score = selector.curve_[selector.step_]
    assert size == len(selector.sample_indices_) < 300 and score == selector.control_.score
    assert "random" in selector.verdict_ and (selector.sample_weight_ == 1).all()


@pytest.mark.parametrize("estimator", [None, LogisticRegression()])
def test_a_mixed_table_is_selected_from_with_weights(estimator):
    rows = customers()
    labels = rows.pop("churn")
    selector = ConfidenceSelector(estimator, keep=0.3, weighted=True)
    kept, kept_labels = selector.fit_resample(rows, labels)
    assert list(kept.columns) == list(rows.columns) and selector.control_.measure == "AUC"
    share = np.average(kept_labels == "yes", weights=selector.sample_weight_)
    assert share == pytest.approx((labels == "yes").mean(), abs=0.002)


def test_one_of_the_papers_methods_warns_when_it_is_worse_than_random(rng):
    x = rng.normal(size=(5000, 3))
    y = rng.random(5000) < 1 / (1 + np.exp(1 - x[:, 0]))
    with pytest.warns(UserWarning, match="Worse than a random subset"):
        selector = ConfidenceSelector(LogisticRegression(), method="b", keep=0.5).fit(x, y)
    assert selector.control_.is_worse


def test_the_selector_warns_when_the_papers_rule_removes_nothing():
    with pytest.warns(UserWarning, match="Nothing was removed"):
        ConfidenceSelector(method="b").fit(*blobs(noise=0.1))


@pytest.mark.parametrize("method", ["sift", "b"])
def test_texts_and_wide_sparse_rows_are_selected_for_the_callers_model(method, rng):
    labels = np.arange(300) % 3
    texts = [" ".join(f"w{w}" for w in rng.integers(400, size=12) + 200 * n) for n in labels]
    pipeline = make_pipeline(TfidfVectorizer(), LogisticRegression())
    kept, _ = ConfidenceSelector(pipeline, method=method, keep=150).fit_resample(texts, labels)
    assert len(kept) == 150 and set(kept) < set(texts)
    rows = TfidfVectorizer().fit_transform(texts)
    kept, _ = ConfidenceSelector(pipeline[-1], method=method, keep=150).fit_resample(rows, labels)
    assert sparse.issparse(kept) and kept.shape == (150, rows.shape[1])


def test_unlabelled_samples_are_never_kept():
    vectors, labels = blobs()
    labels = np.where(np.arange(300) < 100, np.nan, labels)
    kept = ConfidenceSelector(keep=0.25).fit(vectors, labels).sample_indices_
    assert len(kept) == 50 and kept.min() >= 100


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"keep": 0.5, "within": 0.01}, "both set the size"),
        ({"method": "b", "weighted": True}, "need method='sift'"),
        ({"method": "sieve"}, "Unknown method"),
    ],
)
def test_settings_that_cannot_be_met_are_refused(options, message):
    with pytest.raises(InputError, match=message):
        ConfidenceSelector(**options).fit(*blobs())


def test_a_support_vector_machine_is_ranked_by_how_close_its_duels_are():
    data = Dataset.of(*blobs(noise=1.5))
    ranking = Classifier.fit(make_learner({"estimator": SVC()}), data).rank(data)
    own = SVC().fit(data.features.fine, data.labels).predict(data.features.fine)
    assert (ranking.predicted == own).mean() > 0.98
    assert np.min(ranking.runner_up - ranking.nearest) < 0.2  # votes would differ by about 1
