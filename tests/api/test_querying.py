"""`samplesift.query`."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_array
from sklearn.calibration import CalibratedClassifierCV
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC

from samplesift import InputError, MQDFClassifier, SBALClassifier, query
from tests.made import blobs, customers, glyphs, scan


def partly(labels, known=20, mark=None):
    return [label if row < known else mark for row, label in enumerate(labels)]


def test_every_mark_of_a_missing_label_gives_the_same_queries():
    X, y = blobs()
    expected = query(X, partly(y), 10).tolist()
    assert min(expected) >= 20
    for labels, mark in [
        (np.array(partly(y, mark=np.nan)), None),
        (np.array(partly(y, mark=-1)), -1),
        (pd.Series(partly(y), dtype="Int64", index=np.arange(300)[::-1]), None),
        (pd.Series(partly(y.astype(str)), dtype="category"), None),
        (partly(y.astype(str), mark="?"), "?"),
    ]:
        assert query(X, labels, 10, missing_label=mark).tolist() == expected


@pytest.mark.parametrize("method", ["sift", "committee", "margin", "random"])
@pytest.mark.parametrize("known", [0, 1, 2, 40])
def test_a_mixed_table_is_queried_from_any_number_of_labels(method, known):
    table = customers().drop(columns="id").assign(town=[f"t{n % 50}" for n in range(600)])
    y = partly(table.pop("churn"), known)
    asked = query(table, y, 15, method=method, estimator=LogisticRegression())
    assert len(set(asked)) == 15
    assert asked.min() >= known


def test_an_image_that_was_shifted_on_its_page_is_not_asked_for_again():
    images = [scan(glyph) for writer in glyphs(3, 4) for glyph in writer]
    images = [np.asarray(image) for image in images]
    shifted = [np.pad(image, [(9, 0), (0, 5)], mode="edge") for image in images]
    assert sorted(query(images + shifted, None, 100) % 12) == list(range(12))


@pytest.mark.parametrize(
    "estimator", [SVC(), RandomForestClassifier(5), MQDFClassifier(), LogisticRegression()], ids=str
)
def test_the_callers_estimator_steers_the_queries_and_stays_unfitted(estimator):
    X, y = blobs()
    assert set(query(X, partly(y), 10, estimator=estimator)) != set(query(X, partly(y), 10))
    assert not hasattr(estimator, "classes_")


@pytest.mark.parametrize(
    "estimator", [KNeighborsClassifier(), CalibratedClassifierCV(), SBALClassifier()], ids=str
)
def test_an_estimator_that_needs_more_labels_gets_a_stand_in(estimator, caplog):
    X, y = blobs(classes=2)
    asked = query(X, partly(y, 2), 10, estimator=estimator)
    assert asked.tolist() == query(X, partly(y, 2), 10).tolist()
    assert "stood in" in caplog.text


def test_an_estimator_that_fails_on_enough_labels_keeps_its_error():
    X, y = blobs()
    with pytest.raises(ValueError, match="'C' parameter"):
        query(X, partly(y, 100), 10, estimator=LogisticRegression(C=-1))


def test_a_pool_with_every_label_gives_no_queries():
    assert query(*blobs(), 5).tolist() == []


def test_sparse_rows_are_queried_as_dense_ones():
    X, y = blobs()
    assert query(csr_array(X), None, 9).tolist() == query(X, [None] * len(y), 9).tolist()


def test_a_large_pool_is_neither_copied_nor_changed(rng):
    X = rng.standard_normal((100_000, 256), np.float32)
    y, before = np.where(np.arange(len(X)) < 50, X[:, 0] > 0, np.nan), X.sum()
    query(X[:3000], y[:3000], 20)
    tracemalloc.start()
    query(X, y, 20)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 0.7 * X.nbytes
    assert X.sum() == before


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"method": "margn"}, "Did you mean 'margin'"),
        ({"count": 0.1}, "number of samples"),
        ({"count": -1}, "number of samples"),
        ({"y": [None] * 7}, "300 samples"),
        ({"y": partly(blobs()[1], mark=-1)}, "missing_label=-1"),
    ],
)
def test_bad_arguments_are_refused_with_a_remedy(changes, words):
    with pytest.raises(InputError, match=words):
        query(**{"X": blobs()[0], "y": None, "count": 5} | changes)
