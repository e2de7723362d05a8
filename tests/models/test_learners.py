"""What every kind of learner must do, on vectors and on a mixed table."""

import numpy as np
import pytest
from sklearn.svm import SVC

from samplesift.data.dataset import Dataset
from samplesift.data.tables.columns import Column, TableLayout
from samplesift.errors import InputError
from samplesift.kernels import threads
from samplesift.models.classifier import Classifier
from samplesift.models.estimator import EstimatorLearner
from samplesift.recipes.inputs import InputDescription
from samplesift.recipes.kinds import KINDS, make_learner
from samplesift.recipes.model_file import read_model, write_model
from samplesift.recipes.predictor import Predictor
from tests.made import blobs

OWN = {"estimator": "sklearn.linear_model.LogisticRegression", "params": {"C": "1e-1"}}


def vectors(classes):
    x, labels = blobs(classes=classes, noise=0.5, features=6)
    return Dataset.of(x, labels), InputDescription(kind="vectors", width=6)


def mixed_table(classes):
    x, labels = blobs(classes=classes, noise=0.5, features=6)
    cells = np.column_stack([x * [1, 1e4, 1, 1e-3, 1, 1], np.arange(len(x)) % 7])
    cells[::11, 0] = np.nan
    columns = [Column(name=name) for name in "abcdef"]
    columns.append(Column(name="day", kind="category", categories=list("MTWtFSs")))
    inputs = InputDescription(kind="table", width=7, layout=TableLayout(columns=columns))
    return Dataset.of(cells, labels, kind="table", column_kinds=inputs.column_kinds), inputs


@pytest.mark.parametrize(("make", "classes"), [(vectors, 2), (mixed_table, 3)])
@pytest.mark.parametrize("kind", [*(kind for kind in KINDS if kind != "cnn"), OWN], ids=str)
def test_it_learns_alike_on_any_threads_and_from_its_file(kind, make, classes, tmp_path):
    data, inputs = make(classes)
    training, new = data.take(slice(40 * classes)), data.take(slice(40 * classes, None))
    fitted = []
    for jobs in (1, 2):
        with threads.limit(jobs):
            fitted.append(Classifier.fit(make_learner(kind), training, seed=3))
    ranking, classifier = fitted[0].rank(new, top=classes), fitted[0]
    assert ranking.accuracy(new.labels) > 0.8
    assert (np.diff(ranking.distances, prepend=0) >= 0).all()
    assert np.array_equal(fitted[1].rank(new, top=classes).distances, ranking.distances)
    if classifier.gives_probabilities:
        assert np.allclose(classifier.probabilities(new).sum(axis=1), 1)
    if kind != OWN:
        write_model(Predictor.of(inputs, training, classifier), tmp_path / "model.npz")
        stored = read_model(tmp_path / "model.npz").classifier
        assert np.array_equal(stored.rank(new, top=classes).distances, ranking.distances)


@pytest.mark.parametrize("make", [vectors, mixed_table])
def test_the_network_refuses_all_but_images(make):
    with pytest.raises(InputError, match="`cnn` learns from images"):
        Classifier.fit(make_learner("cnn"), make(2)[0])


@pytest.mark.parametrize("kind", KINDS)
def test_it_refuses_a_setting_that_is_not_its_own(kind):
    foreign = "distance" if kind == "mqdf" else "axes"
    with pytest.raises(ValueError, match=f"unknown key '{foreign}'"):
        make_learner({"kind": kind, foreign: 3})


@pytest.mark.parametrize(
    "name",
    [
        "pathlib.Path",
        "os.getcwd",
        "sklearn.linear_model.LinearRegression",
        "sklearn.ensemble.IsolationForest",
        "sklearn.nothing.Here",
        "SVC",
    ],
)
def test_only_a_classifier_class_is_ever_called(name):
    with pytest.raises(InputError, match=r"no classifier class|cannot import|names no class"):
        EstimatorLearner.checked(estimator=name)


def test_a_configs_params_get_their_types():
    params = {"C": "1e-3", "max_iter": "50", "fit_intercept": "false", "solver": "lbfgs"}
    assert make_learner(OWN | {"params": params | {"class_weight": {"0": "2"}}}).params == {
        "C": 0.001,
        "max_iter": 50,
        "fit_intercept": False,
        "solver": "lbfgs",
        "class_weight": {0: 2},
    }


def test_an_often_repeated_row_does_not_upset_the_calibration(rng):
    x, labels = blobs(classes=2, each=2000, features=4, noise=0.3)
    cells = np.vstack([x + 5, np.zeros((1000, 4))])
    labels = np.append(labels, rng.random(1000) < 0.3).astype(int)
    copies = np.minimum(np.arange(5000), 4000)
    data = Dataset.of(cells, labels, kind="table", column_kinds=("number",) * 4, copies=copies)
    classifier = Classifier.fit(make_learner("boosted-trees"), data)
    assert classifier.probabilities(data.take([4000]))[0, 1] < 0.5


def test_class_weights_go_to_the_class_that_they_name():
    x, labels = blobs(classes=2, noise=9)
    data = Dataset.of(x, labels, np.array(["1", "2"]))
    learner = make_learner(OWN | {"params": {"class_weight": {"1": "100"}}})
    assert np.mean(Classifier.fit(learner, data).rank(data).predicted == 0) > 0.8


def test_scores_for_pairs_of_classes_are_not_taken_for_classes():
    data, _ = vectors(3)
    learner = EstimatorLearner(estimator=SVC(decision_function_shape="ovo"))
    assert Classifier.fit(learner, data).rank(data).accuracy(data.labels) > 0.95
