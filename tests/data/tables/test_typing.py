"""What `read_table` and `table_of` make of labels, dates, amounts and codes, and of new rows."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from samplesift.data.tables.columns import TableLayout
from samplesift.data.tables.options import TableOptions
from samplesift.data.tables.table import read_table, table_of
from samplesift.errors import InputError

DAY = (np.datetime64("2024-01-25") - np.datetime64("1970-01-01")).astype(int)


@pytest.fixture
def read(save):
    """Read text, or columns beside a plain feature and before a label `kind`."""

    def read(table, like=None, **options):
        if isinstance(table, dict):
            rows = np.arange(len(next(iter(table.values()))))
            kind = table.get("kind", rows % 2)
            table = pd.DataFrame(table).drop(columns="kind", errors="ignore")
            table = table.assign(base=rows % 7 / 2, kind=kind)
        text = table if isinstance(table, str) else table.to_csv(index=False)
        return read_table(save(text), TableOptions(**options), like)

    return read


def texts(table, position=0):
    categories = table.layout.columns[position].categories
    return [categories[int(code)] if code >= 0 else None for code in table.cells[:, position]]


@pytest.mark.parametrize(
    ("cells", "values", "unit"),
    [
        (["CHF 1'200.50", "CHF 7"], [1200.5, 7], "CHF"),
        (["R$ 5", "R$6.5"], [5, 6.5], "R$"),
        (["€81K", "€1.5M", "€900"], [81_000, 1_500_000, 900], "€"),
        (["5.5 mg/dL", "7 mg/dL"], [5.5, 7], "mg/dL"),
        (["19:30", "3:15:36", "12:00 AM", "1:30 pm"], [19.5, 3.26, 0, 13.5], "h:mm"),
    ],
)
def test_amounts_and_clock_times_are_numbers(read, cells, values, unit):
    table = read({"x": cells})
    np.testing.assert_allclose(table.cells[:, 0], values)
    assert table.layout.columns[0].unit == unit


def test_measurements_in_a_form_that_is_not_understood_are_never_dropped(read, rng):
    with pytest.raises(InputError, match=r"'approx\. .*`categorical`"):
        read({"x": [f"approx. {value:.3f}" for value in rng.random(60)]})


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("children", ["0", "1", "2"] * 20 + ["3+"] * 2),
        ("branch_id", [*map(str, range(40))] * 3 + ["EAST"]),
        ("Postal code", [*map(str, range(10_000, 10_040))] * 3 + ["10001-1200"]),
    ],
)
def test_counts_and_codes_with_a_few_words_are_categories(read, name, cells):
    assert texts(read({name: cells})) == cells


def test_sections_such_as_1_10_are_not_merged_with_1_1(read):
    cells = ["1.1", "1.10", "1.2"] * 10
    with pytest.raises(InputError, match="one number or two codes"):
        read({"x": cells})
    assert texts(read({"x": cells}, categorical="x")) == cells
    assert read({"x": cells}, decimal=".").cells[:2, 0].tolist() == [1.1, 1.1]
    assert read({"kind": cells}).labels.tolist() == cells


def test_a_column_that_the_table_is_sorted_by_is_kept(read, rng):
    assert read({"income": np.sort(rng.permutation(10**5)[:80])}).layout.names[0] == "income"


@pytest.mark.parametrize(
    "cell",
    [
        "2024-01-25",
        "2024/1/25",
        "25.01.24",
        "1/25/2024",
        "25 Jan 2024",
        "Jan 25, 2024",
        "2024年1月25日",
    ],
)
def test_dates_are_days_since_1970(read, cell):
    table = read({"day": [cell, "2024-01-26T12:00:00Z", "?"]})
    np.testing.assert_array_equal(table.cells[:, 0], [DAY, DAY + 1.5, np.nan])
    assert table.layout.kinds == ("date", "number")


def test_the_order_of_day_and_month_is_stated_shown_or_remembered(read):
    doubtful = {"day": ["2/1/2024", "3/1/2024"]}
    with pytest.raises(InputError, match=r"line 2, column 'day'.*`dates`"):
        read(doubtful)
    assert np.diff(read(doubtful, dates="month-first").cells[:, 0]) == 29
    assert read(doubtful, read({"day": ["25/1/2024", "3/1/2024"]}).layout).cells[0, 0] == DAY - 23


def test_time_comes_from_a_column_or_from_the_rows(read):
    columns = {"day": ["2024-01-26", "2024-01-25"], "site": ["a", "b"]}
    assert read(columns, time="day").time.tolist() == [DAY + 1, DAY]
    assert read(columns, time="rows").time.tolist() == [0, 1]
    with pytest.raises(InputError, match="'a' is no date or number"):
        read(columns, time="site")


def test_unlabelled_rows_are_kept_and_na_is_never_dropped_on_a_guess(read):
    assert read({"kind": ["yes", "NA", "no", ""]}).labels.tolist() == ["yes", "", "no", ""]
    regions = {"kind": ["EU", "NA", "AS"]}
    with pytest.raises(InputError, match="'NA' could be a class or a missing label"):
        read(regions)
    assert read(regions, categorical="kind").labels.tolist() == ["EU", "NA", "AS"]
    assert read(regions, missing="NA").labels.tolist() == ["EU", "", "AS"]


def test_a_stated_mark_is_missing_in_new_rows_too(read):
    table = read({"x": [-999, 5, 6]}, missing="-999")
    assert np.isnan([table.cells[0, 0], read({"x": [-999.0, 1]}, table.layout).cells[0, 0]]).all()


@pytest.mark.parametrize("name", ["label", "Target", "class", "y"])
def test_a_column_that_is_called_the_label_is_the_label(read, rng, name):
    pixels = pd.DataFrame(rng.integers(0, 9, (30, 4)), columns=[name, "p0", "p1", "p2"])
    table = read(pixels)
    assert (table.layout.label, table.layout.names) == ([name], ["p0", "p1", "p2"])
    assert f"took column '{name}' as the label" in table.notices[0]


def test_a_last_column_of_measurements_is_never_the_label_in_silence(read, rng):
    table = pd.DataFrame(rng.integers(0, 6, (90, 4)), columns=list("abcd"))
    with pytest.raises(InputError, match=r"'d', does not look like classes.*`label`"):
        read(table)
    with pytest.raises(InputError, match="does not look like classes"):
        read(table.assign(d=rng.random(90)))
    assert read(table, label="d").layout.label == ["d"]
    letters = table.assign(a=list("ABC") * 30).to_csv(index=False, header=False)
    assert read(letters).labels[:3].tolist() == ["A", "B", "C"]


def test_one_hot_labels_are_refused_until_they_are_named(read, rng):
    codes = np.arange(30) % 3
    text = pd.DataFrame(np.c_[rng.random((30, 2)), np.eye(3)[codes]]).to_csv(
        index=False, header=False
    )
    with pytest.raises(InputError, match="set `label` to 2-4"):
        read(text)
    table = read(text, label="2-4")
    assert (table.labels.tolist(), table.cells.shape) == (codes.astype(str).tolist(), (30, 2))


@pytest.mark.parametrize(
    ("trained", "new"),
    [
        (["10.5%", "3%"], ["10.5", "3"]),
        (["10.5", "3"], ["10.5%", "3%"]),
        (["5 kg", "7 kg"], ["11 lb", "15 lb"]),
        (["M", "F"], ["male", "female"]),
        (["low", "mid", "high"], ["1", "1"]),
        (["2024-01-25", "2024-01-26"], ["45316", "45317"]),
    ],
)
def test_new_rows_in_another_unit_or_coding_are_refused(read, trained, new):
    with pytest.raises(InputError, match="line 2, column 'x'"):
        read({"x": new}, read({"x": trained}).layout)
    with pytest.raises(InputError, match="row 0, column 'x'"):
        table_of(pd.DataFrame({"x": new}), table_of(pd.DataFrame({"x": trained})).layout)


@pytest.mark.parametrize(
    ("trained", "new", "cells"),
    [
        ([False, True], [1, 0], [1, 0]),
        ([0, 1], [True, False], [1, 0]),
        (["No", "Yes"], [True, False], [1, 0]),
        (["Oslo", "Rome"], ["ROME", "Bern", None], [1, -1, np.nan]),
        (pd.Categorical([3, 7]), [7.0, np.nan], [1, np.nan]),
        (pd.Categorical(["02139", "10027"]), [10027, 2139], [1, 0]),
        (["1.5", " ", "2"], [4.5, None], [4.5, np.nan]),
        (pd.to_datetime(["2020-01-01", "2021-01-01"]), ["2024-01-25", None], [DAY, np.nan]),
        ([1, "2.5", None], pd.array([3, None], "Int64"), [3, np.nan]),
    ],
)
def test_new_rows_are_matched_however_they_are_typed(trained, new, cells):
    layout = table_of(pd.DataFrame({"x": trained})).layout
    stored = TableLayout.model_validate_json(layout.model_dump_json())
    np.testing.assert_array_equal(table_of(pd.DataFrame({"x": new}), stored).cells[:, 0], cells)


def test_a_model_that_stored_only_names_takes_any_unit(read):
    assert read({"x": ["5%", "7%"]}, TableLayout.of_numbers(["x"])).cells.tolist() == [
        [0.05],
        [0.07],
    ]


def test_test_labels_take_the_training_spelling(read):
    layout = read({"kind": ["<=50K", ">50K"]}).layout
    assert read({"kind": [">50K.", "other"]}, layout).labels.tolist() == [">50K", "other"]


CELLS = {
    "number": st.floats(-1e9, 1e9) | st.none(),
    "word": st.sampled_from(["red", "Red", "blue", None]),
    "flag": st.booleans(),
    "day": st.dates(pd.Timestamp("1900").date(), pd.Timestamp("2100").date()).map(pd.Timestamp),
}


@given(st.lists(st.fixed_dictionaries(CELLS), min_size=2, max_size=8))
def test_a_dataframe_is_read_as_its_csv_is(tmp_path_factory, rows):
    frame = pd.DataFrame(rows).assign(base=np.arange(len(rows)) / 2)
    frame.to_csv(path := tmp_path_factory.getbasetemp() / "frame.csv", index=False)
    from_file, direct = read_table(path, TableOptions(header=True), labelled=False), table_of(frame)
    assert from_file.layout.columns == direct.layout.columns
    np.testing.assert_array_equal(from_file.cells, direct.cells)


ROWS = "".join(f"{row / 4},{row % 5},{'ab'[row % 2]}\n" for row in range(12))
NAMED = "".join(f'"{row + 1}",{line}\n' for row, line in enumerate(ROWS.split()))


@pytest.mark.parametrize(
    "text",
    [
        ",X2,Y\ndose,age,ill\n" + ROWS,
        "dose,age,ill\nmg,years,\n" + ROWS,
        "dose,age,ill\nmg,,\n" + ROWS,
        '"dose","age","ill"\n' + NAMED,
    ],
)
def test_two_header_rows_and_the_row_names_of_r_are_read(read, text):
    table = read(text)
    assert (table.layout.names, table.layout.label) == (["dose", "age"], ["ill"])
    assert table.cells.tolist() == [[row / 4, row % 5] for row in range(12)]


def test_a_header_may_share_a_word_with_the_labels(read):
    table = read("colour,sex,fraud\n" + "red,m,ok\nblue,f,fraud\nred,f,ok\n" * 4)
    assert (table.layout.names, len(table.cells)) == (["colour", "sex"], 12)


def test_a_last_row_that_is_like_the_others_is_no_average(read):
    body = "grade,x,y\ngood,5,1\npoor,3,0\ngood,4,0\n"
    assert texts(read(body + "average,2,1\n"))[-1] == "average"
    assert len(read(body + "average,4,0.33\n").cells) == 3


def arff(attribute, rows):
    return f"@relation r\n@attribute x {attribute}\n@attribute c {{n y}} % {{z}}\n@data\n{rows}"


@pytest.mark.parametrize(
    ("attribute", "rows", "cells"),
    [
        ("{Low,low}", "Low,n\nlow y\n", ["Low", "low"]),
        ("{1.1,1.10,01,1}", "1.10,n,\n01,y,\n1,y\n", ["1.10", "01", "1"]),
        ("{'?',NA}", "'?',n\nNA,y\n?,y\n", ["?", "NA", None]),
        (r"{'a\tb','a b'}", "'a\\tb',n\n'a b'\ty\n", ["a\tb", "a b"]),
        ("string", "02139,n\n10027,y\n", ["02139", "10027"]),
    ],
)
def test_what_arff_declares_beats_any_guess(read, attribute, rows, cells):
    assert texts(read(arff(attribute, rows))) == cells


@pytest.mark.parametrize(
    ("form", "cells", "values"),
    [
        ('"yyyyMMdd"', ["20240125", "20240126"], [DAY, DAY + 1]),
        ("", ["2024-01-25T12:00:00", "2024-01-26T00:00:00"], [DAY + 0.5, DAY + 1]),
        ("\"dd/MM/yy'T'HH\"", ["02/01/24T06", "25/01/24T00"], [DAY - 22.75, DAY]),
        ("HH:mm", ["01:30", "14:00"], [1.5, 14]),
    ],
)
def test_arff_dates_are_read_in_their_declared_form(read, form, cells, values):
    assert read(arff(f"date {form}", "{},n\n{},y\n".format(*cells))).cells[:, 0].tolist() == values


def test_libsvm_refuses_several_labels_and_groups_by_qid(read):
    with pytest.raises(InputError, match=r"line 1: has several labels \(1,2\)"):
        read("1,2 1:0.5\n2,3 1:2\n1 2:1\n")
    table = read("1 qid:7 1:0.5\n0 qid:8 1:2\n", group="qid")
    assert (table.groups.tolist(), table.layout.names) == (["7", "8"], ["1"])


def test_parquet_keeps_declared_categories_and_reads_or_ignores_any_type(tmp_path):
    columns = {
        "code": pd.Categorical([10, 20]),
        "zip": ["02139", "10027"],
        "raw": [b"\xff", b"\xfe"],
        "ragged": [[1], [1, 2]],
        "record": [{"a": 1.5}, {"a": 2.5}],
        "label": [0, 1],
    }
    pd.DataFrame(columns).to_parquet(path := tmp_path / "t.parquet")
    table = read_table(path, TableOptions())
    assert table.layout.kinds == ("category",) * 4 + ("number",)
    assert (texts(table), texts(table, 1)) == (["10", "20"], ["02139", "10027"])
    assert read_table(path, TableOptions(ignore=["record", "raw"])).layout.names[2:] == ["ragged"]
