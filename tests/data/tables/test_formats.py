"""ARFF, KEEL, LIBSVM, xlsx and Parquet; real files; limits; and damaged input."""

import gzip
from contextlib import suppress
from importlib.resources import files
from zipfile import ZIP_DEFLATED, ZipFile

import numpy as np
import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from openpyxl import Workbook

from samplesift.data.tables import limits
from samplesift.errors import InputError
from samplesift.imbalance.tables import read_dataset, read_rows, read_vectors

ARFF_HEADER = """% a comment
@RELATION 'a trial'
@ATTRIBUTE 'dose, daily' NUMERIC
@attribute site {'St. Mary\\'s', "a, b"} % where
@attribute ward {1, 2}
@attribute class {no, yes}
@DATA
"""
DENSE = ARFF_HEADER + "0,'St. Mary\\'s',1,no\n2.5, \"a, b\", 2, yes % late\n?,'a, b',1,no\n"
SPARSE = ARFF_HEADER + "{}\n{0 2.5, 1 'a, b', 2 2, 3 yes}\n{0 ?, 1 \"a, b\"}\n"
KEEL = """@relation r
@attribute Class{positive,negative}
@attribute a real[0.0,5.0]
@attribute b integer [0, 9]
@attribute spare real
@inputs a, b
@outputs Class
@data
negative, 1.5, 3, 1
positive, <null>, 4, 2
negative, 0.5, 9, 3
"""
LIBSVM = "# made up\n-1 qid:1 1:0.5 3:2\n+1 qid:1 2:1 # rare\n-1\n"
CSV = 'Title\nid;dose;"si;te";y\n1;0,5;a;no\n2;1.200,5;"b\nc";yes\n3;?;a;no\nTotal;;;\n'


@pytest.mark.parametrize("text", [DENSE, SPARSE])
def test_dense_and_sparse_arff_give_the_same_table(save, text):
    dataset = read_dataset(save(text, "table.arff"))
    np.testing.assert_array_equal(dataset.features["dose, daily"], [0, 2.5, np.nan])
    assert dataset.features.site.tolist() == ["St. Mary's", "a, b", "a, b"]
    assert dataset.features.ward.tolist() == ["1", "2", "1"]
    assert (dataset.labels.tolist(), dataset.lines.tolist()) == (["no", "yes", "no"], [8, 9, 10])


def test_keel_names_its_inputs_and_its_output(save):
    dataset = read_dataset(save(KEEL, "table.dat"))
    assert (dataset.label_name, dataset.positive) == ("Class", "positive")
    np.testing.assert_array_equal(dataset.features, [[1.5, 3], [np.nan, 4], [0.5, 9]])


def test_libsvm_has_its_label_first_and_rows_without_features(save):
    dataset = read_dataset(save(LIBSVM, "table"))
    assert list(dataset.features) == ["1", "2", "3"]
    assert dataset.features.to_numpy().tolist() == [[0.5, 0, 2], [0, 1, 0], [0, 0, 0]]
    assert (dataset.positive, dataset.lines.tolist()) == ("+1", [2, 3, 4])


def test_a_workbook_is_read_from_its_first_sheet_with_a_table(tmp_path):
    book = Workbook()
    book.active.append(["Read me"])
    for title, doses in [("2023", [1.234, "0,5", None]), ("2024", [1.234, "2.5", None])]:
        sheet = book.create_sheet(title)
        for row in [["Trial"], [], ["dose", "ill"], *zip(doses, [False, True, False], strict=True)]:
            sheet.append([None, *row])
    book.save(path := tmp_path / "table.xlsx")
    dataset = read_dataset(path, sheet="2024")
    np.testing.assert_array_equal(dataset.features.dose, [1.234, 2.5, np.nan])
    assert (dataset.positive, dataset.lines.tolist()) == ("True", [4, 5, 6])
    with pytest.raises(InputError, match="row 5, column 'dose': '0,5'"):
        read_dataset(path)
    with pytest.raises(InputError, match="no sheet '2025'"):
        read_dataset(path, sheet="2025")


def test_parquet_keeps_its_types_and_its_index_is_no_label(tmp_path):
    table = pd.DataFrame(
        {
            "dose": [0.5, None, 2],
            "vector": [[1, 2], [3, 4], [5, 7]],
            "site": pd.Categorical(["a", None, "b"], ["z", "a", "b"]),
            "day": pd.date_range("2024-01-01", periods=3),
            "ill": [False, True, False],
        },
        index=[9, 2, 4],
    )
    table.to_parquet(path := tmp_path / "table.parquet", row_group_size=2)
    dataset = read_dataset(path)
    assert list(dataset.features) == ["dose", "vector.0", "vector.1", "site", "day"]
    np.testing.assert_array_equal(dataset.features.iloc[1, :3].astype(float), [np.nan, 3, 4])
    assert dataset.features.site.cat.codes.tolist() == [0, -1, 1]
    assert dataset.is_positive.tolist() == [False, True, False]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (DENSE.replace("2, yes", "2, yse"), "line 9, column 'class': 'yse' is not among"),
        (DENSE.replace("2.5", "high"), "line 9, column 'dose, daily': 'high' is not a number"),
        (DENSE.replace(" 2,", ""), "line 9: 3 fields"),
        (DENSE.replace("NUMERIC", "relational"), "line 3: attributes of type 'relational'"),
        (DENSE.replace("@DATA", ""), "line 8: .* does not belong in the header"),
        (ARFF_HEADER.replace("@DATA", ""), "no `@data` line"),
        (SPARSE.replace("3 yes", "4 yes"), "line 9: not a sparse row"),
        (SPARSE.replace("yes}\n{", "yes}, {5}\n{"), "line 9: not a sparse row"),
        (SPARSE.replace("3 yes}", "3 yes"), "line 9: not a sparse row"),
        (KEEL.replace("@outputs Class", "@outputs Klass"), "`@outputs` is 'Klass'"),
        (LIBSVM.replace("2:1", "2:x"), "line 3: not a LIBSVM row"),
        (LIBSVM.replace("1:0.5", "4:0.5"), "line 2: not a LIBSVM row"),
        (b"\xd0\xcf\x11\xe0", "old or encrypted workbook"),
        (b"PK\x03\x04 cut", "cannot be read"),
        (b"PAR1 cut", "cannot be read"),
    ],
)
def test_a_damaged_file_is_refused_with_line_and_cause(save, content, message):
    with pytest.raises(InputError, match=message):
        read_dataset(save(content, "table"))


OVERSIZED = {
    "wide.csv": ("1," * limits.MAX_COLUMNS + "1\n", "20,001 columns"),
    "wide.libsvm": ("1 1:1\n0 2000000000:1\n", "columns, but the limit"),
    "sparse.libsvm": ("1 20000:1\n" * 10_001, "cells, but the limit"),
    "sparse.arff": ("@attribute a real\n" * 10_000 + "@data\n" + "{}\n" * 20_001, "cells, but"),
    "line.csv": ("x" * (limits.MAX_LINE + 1), "line 1: longer than the limit"),
}


@pytest.mark.parametrize("name", OVERSIZED)
def test_a_table_past_the_limits_is_refused(save, name):
    content, message = OVERSIZED[name]
    with pytest.raises(InputError, match=message):
        read_dataset(save(content, name))


def test_archives_that_expand_too_far_are_refused(save, tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "FREE_EXPANSION", 1000)
    content = (b"1" * 1000 + b",2\n") * 2000
    with ZipFile(tmp_path / "table.xlsx", "w", ZIP_DEFLATED) as archive:
        archive.writestr("xl/workbook.xml", content)
    for path in (tmp_path / "table.xlsx", save(gzip.compress(content), "table.csv.gz")):
        with pytest.raises(InputError, match="200 times the size"):
            read_dataset(path)


PIECES = [*"\n\t ,;:'\"{}%#@?-.\\e09é", "", "1e999", "@data", "Total", "9" * 30, "²"]
EDITS = st.tuples(st.integers(0, 250), st.integers(0, 12), st.sampled_from(PIECES))


@pytest.mark.parametrize("text", [CSV, DENSE, SPARSE, KEEL, LIBSVM], ids=range(5))
@settings(max_examples=80, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(edits=st.lists(EDITS, min_size=1, max_size=5))
def test_any_damage_gives_a_table_or_a_message_of_our_own(save, text, edits):
    like = read_dataset(save(text))
    for start, length, piece in edits:
        start %= len(text) + 1
        text = text[:start] + piece + text[start + length :]
    path = save(text)
    with suppress(InputError):
        assert list(read_rows(path, like).features) == list(like.features)
    with suppress(InputError):
        assert np.isfinite(read_vectors(path).values).all()
    try:
        dataset = read_dataset(path)
    except InputError as error:
        assert "cannot be read" not in str(error)  # that would be a crash in disguise
    else:
        assert 0 < dataset.is_positive.sum() < len(dataset.features) == len(dataset.lines)


@pytest.mark.parametrize(
    ("name", "options", "shape", "positive", "count"),
    [
        ("uci/pima-indians-diabetes.data", {}, (768, 8), "1", 268),
        ("uci/phoneme.csv", {}, (5404, 5), "1", 1586),
        ("uci/haberman.data", {}, (306, 3), "2", 81),
        ("uci/transfusion.data", {}, (748, 4), "1", 178),
        ("uci/balance-scale.data", {"label": "0", "positive": "B"}, (625, 4), "B", 49),
        ("uci/letter-recognition.data", {"label": "0", "positive": "A"}, (20000, 16), "A", 789),
        ("tables/yeast6.dat", {}, (1484, 8), "positive", 35),
        ("tables/cleveland-0_vs_4.dat", {}, (177, 13), "positive", 13),
        ("tables/abalone.data", {"positive": "19"}, (4177, 8), "19", 32),
        ("tables/yeast.data", {"positive": "ME2"}, (1484, 8), "ME2", 51),
        ("tables/sick.arff", {}, (3772, 27), "sick", 231),
        ("tables/winequality-white.csv", {"positive": "4"}, (4898, 11), "4", 163),
        ("tables/w8a.libsvm", {}, (49749, 300), "+1", 1479),
        ("tables/Skin_NonSkin.txt", {}, (245057, 3), "1", 50859),
    ],
)
def test_real_tables_have_their_published_sizes(real_data, name, options, shape, positive, count):
    dataset = read_dataset(real_data / name, **options)
    assert dataset.features.shape == shape
    assert (dataset.positive, dataset.is_positive.sum()) == (positive, count)


def test_the_short_line_of_a_real_table_is_named(real_data):
    with pytest.raises(InputError, match="line 782: 20 fields, but the table has 21"):
        read_dataset(real_data / "tables" / "bank-additional-ragged.csv")


@pytest.mark.parametrize(
    ("name", "positive", "shape", "count"),
    [
        ("haberman.csv", "died", (306, 3), 81),
        ("letter.csv.gz", "A", (20000, 16), 789),
        ("balance.csv", "B", (625, 4), 49),
    ],
)
def test_the_demo_tables_have_their_published_sizes(name, positive, shape, count):
    dataset = read_dataset(files("samplesift.experiment") / "demo_data" / name, positive=positive)
    assert (dataset.features.shape, dataset.is_positive.sum()) == (shape, count)
