import numpy as np
import pandas as pd
import pytest
from PIL import Image
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_predict

from samplesift import InputError, audit
from tests.made import blobs, glyphs, scan

COLUMNS = ["label_score", "wrong_label", "suggested", "outlier_score", "outlier", "copy_of"]


def flagged(table):
    return np.flatnonzero(table["wrong_label"]).tolist()


def named_blobs(features=12):
    vectors, codes = blobs(classes=3, features=features, noise=0.5)
    labels = np.array(["ant", "bee", "cat"], object)[codes]
    labels[[0, 1]] = "cat"
    return vectors, labels


@pytest.mark.parametrize("features", [12, 150])
def test_vectors_get_a_row_each_with_the_class_that_they_look_like(features):
    table = audit(*named_blobs(features))
    assert list(table.columns[:6]) == COLUMNS
    assert flagged(table) == [0, 1]
    assert table["suggested"][:3].tolist() == ["ant", "bee", "cat"]
    assert table.attrs["estimated_wrong"] == 2


def test_a_mixed_table_with_a_rare_class_keeps_its_index(rng):
    rows = pd.DataFrame(
        {"town": rng.choice(["a", "b", None], 600), "age": rng.normal(40, 9, 600)},
        index=[f"row {n}" for n in range(600)],
    )
    labels = np.arange(600) % 10 == 0
    rows["dose"] = rng.normal(8.0 * labels)
    labels[:3] ^= True
    table = audit(rows, labels)
    assert table.index[table["wrong_label"]].tolist() == ["row 0", "row 1", "row 2"]


def test_images_show_a_misfiled_one_junk_and_a_resized_copy(rng):
    images = [scan(glyph) for glyph in glyphs(30, 4).reshape(-1, 64, 64)]
    labels = np.arange(122) % 4
    labels[8] = 1
    images.append(np.array(Image.fromarray(images[5]).resize((60, 56))))
    images.append(np.kron(rng.integers(2, size=(4, 4)), np.full((16, 16), 255)).astype("u1"))
    table = audit(images, labels)
    assert {8, 120} <= set(flagged(table)) <= {8, 120, 121}
    assert table["copy_of"][table["copy_of"] >= 0].to_dict() == {120: 5}
    assert np.flatnonzero(table["copies_disagree"]).tolist() == [5, 120]
    assert table["outlier_score"].idxmax() == 121
    assert table["outlier"][121]


def test_the_users_estimator_or_probabilities_judge_alone():
    vectors, labels = named_blobs()
    table = audit(vectors, labels, estimator=LogisticRegression())
    assert (flagged(table), table.attrs["judges"]) == ([0, 1], ["LogisticRegression"])
    given = cross_val_predict(LogisticRegression(), vectors, labels, method="predict_proba")
    named = pd.DataFrame(given[:, ::-1], columns=["cat", "bee", "ant"])
    for probabilities in (given, named):
        assert flagged(audit(vectors * 0, labels, probabilities=probabilities)) == [0, 1]


def test_unlabelled_samples_get_no_score_and_shift_no_position():
    vectors, labels = named_blobs()
    labels[[2, 3]], vectors[9] = (None, np.nan), vectors[6]
    table = audit(vectors, labels)
    assert table["label_score"].isna().tolist()[:5] == [False, False, True, True, False]
    assert (flagged(table), table["copy_of"][9]) == ([0, 1], 6)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"probabilities": np.ones((180, 2))}, "a column for each class"),
        ({"probabilities": np.full((180, 3), -2.0)}, "from 0 to 1"),
        ({"probabilities": np.full((180, 3), np.nan)}, "from 0 to 1"),
        ({"probabilities": np.ones((180, 3)), "estimator": LogisticRegression()}, "one of them"),
        ({"groups": [1, 2]}, "groups"),
        ({"folds": 1}, "folds"),
    ],
)
def test_bad_arguments_are_refused_by_name(options, message):
    with pytest.raises(InputError, match=message):
        audit(*named_blobs(), **options)


@pytest.mark.parametrize("label", ["a", None])
def test_fewer_than_two_classes_are_refused(label):
    with pytest.raises(InputError, match="two classes"):
        audit(blobs()[0], [label] * 300)
