"""Rows to score, and tables of ready features."""

import numpy as np
import pandas as pd
import pytest

from samplesift.data.tables import bulk
from samplesift.data.tables.formats import read_frame
from samplesift.data.tables.options import TableOptions
from samplesift.errors import InputError
from samplesift.imbalance.tables import read_dataset, read_rows, read_vectors

LABELLED = "id,dose,city,ill\np1,0.5,Paris,no\np2,1.5,Rome,yes\np3,2,Paris,no\n"


@pytest.fixture
def like(save):
    return read_dataset(save(LABELLED, "labelled.csv"))


@pytest.mark.parametrize(
    "text",
    [
        "id,dose,city\nq1,3.5,Rome\n",
        "id,dose,city,ill\nq1,3.5,Rome,\n",
        "City;extra;ID;Dose\nROME;x;q1;3,5\n",
        "q1,3.5,Rome\n",
        "q1,3.5,Rome,yes\n",
    ],
)
def test_new_rows_take_the_columns_and_categories_of_the_labelled_table(save, like, text):
    rows = read_rows(save(text), like)
    assert rows.features.to_numpy().tolist() == [[3.5, "Rome"]]
    pd.testing.assert_series_equal(rows.features.dtypes, like.features.dtypes)
    assert rows.ids.tolist() == ["q1"]


def test_a_new_category_counts_as_missing_with_a_notice(save, like, caplog):
    rows = read_rows(save("dose,city\n1,Oslo\n?,Paris\n"), like)
    assert rows.features.isna().to_numpy().tolist() == [[False, True], [True, False]]
    assert (rows.lines.tolist(), rows.ids) == ([2, 3], None)
    assert "'Oslo'" in caplog.text


def test_sparse_rows_need_neither_a_label_nor_every_feature(save):
    like = read_dataset(save("1 1:1 3:2\n0 2:5\n", "labelled"))
    assert read_rows(save("2:7\n1:4\n"), like).features.to_numpy().tolist() == [
        [0, 7, 0],
        [4, 0, 0],
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("id,dose\nq1,3\n", "lacks the training table's column 'city'"),
        ("1,2,Rome,4,5\n", "5 columns, but the training table has 3"),
        ("dose,city\nhigh,Rome\n", "line 2, column 'dose': 'high' is not a number"),
    ],
)
def test_rows_that_do_not_fit_are_refused(save, like, text, message):
    with pytest.raises(InputError, match=message):
        read_rows(save(text), like)


def test_vectors_come_without_their_label_writer_and_identifiers(save, rng, monkeypatch):
    monkeypatch.setattr("samplesift.data.tables.frame._BLOCK_CELLS", 1)  # several blocks
    values = rng.normal(size=(250, 4)).astype(np.float32)
    table = pd.DataFrame(values).add_prefix("e")
    table["file"] = [f"{row}.png" for row in range(250)]
    table["who"], table["kind"] = ["ann", "bo"] * 125, [0.0, 1.0, 2.0, 3.0, 10.0] * 50
    vectors = read_vectors(save(table.to_csv()), writer="who")
    np.testing.assert_array_equal(vectors.values, values, strict=True)
    assert vectors.labels[:5].tolist() == ["0", "1", "2", "3", "10"]
    assert vectors.writers[:2].tolist() == ["ann", "bo"]
    assert vectors.lines.tolist() == list(range(2, 252))


ROW = "a.png,1.5,2,3,4,5,6,7,007\n"
WIDE = "file,a,b,c,d,e,f,g,kind\n" + (ROW + ROW.replace("1.5", "-3e2")) * 4


@pytest.mark.parametrize(
    ("ending", "regular"),
    [
        (ROW, True),
        (ROW.replace("007", '"x,y"'), True),
        (ROW.replace("1.5", "inf"), True),
        (ROW.replace("007", ' "x"'), False),
        (ROW.replace("007", '"x\ny"') + ROW, False),
        (ROW.replace("a.png", "Total"), False),
        (ROW.replace("1.5", ""), False),
        ("\n" + ROW, False),
        (",,,,,,,,\n" + ROW, False),
        (WIDE, False),
    ],
)
def test_the_shortcut_for_large_files_changes_no_result(save, monkeypatch, ending, regular):
    def outcome():
        try:
            return [np.asarray(part).tolist() for part in read_vectors(path, ignore=["file"])]
        except InputError as error:
            return str(error)

    path = save("Title\r\n\r\n" + WIDE + ending)
    careful = outcome()
    monkeypatch.setattr(bulk, "SMALLEST_BYTES", 0)
    monkeypatch.setattr("samplesift.data.tables.formats._HEAD_LINES", 8)
    assert outcome() == careful
    assert (read_frame(path, TableOptions()).columns["a"].type == "double") == regular


def test_unlabelled_vectors_keep_their_last_column(save):
    vectors = read_vectors(save("1.5,2\n0.5,4\n"), labelled=False)
    assert (vectors.values.tolist(), vectors.labels) == ([[1.5, 2], [0.5, 4]], None)


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("1,,a", "line 3, column 'v': the value is missing"),
        ("1,x,a", "line 3, column 'v': 'x' is not a number"),
        ("1,2,", "line 3, column 'kind': the label is missing"),
    ],
)
def test_a_gap_or_a_word_among_vectors_is_refused_by_line_and_column(save, row, message):
    with pytest.raises(InputError, match=message):
        read_vectors(save(f"u,v,kind\n3,4,b\n{row}\n5,6,b\n"))
