"""Numbers, classes, identifiers and the roles of columns."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from samplesift.data.tables.numerals import parse
from samplesift.errors import InputError
from samplesift.imbalance.tables import read_dataset


@pytest.fixture
def read(save):
    """Read a table of the given columns, between a plain feature and a label `y`."""

    def read(columns, **options):
        rows = np.arange(len(next(iter(columns.values()))))
        table = pd.DataFrame({"base": rows % 3, **columns})
        if "y" not in table:
            table["y"] = rows % 2
        return read_dataset(save(table.to_csv(index=False, sep=";")), **options)

    return read


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["+1", "1e3", ".5", " 7 "], [1, 1000, 0.5, 7]),
        (["1,234.5", "12", "1,000", "1,23,456"], [1234.5, 12, 1000, 123456]),
        (["1.234,5", "12", "1.000", "0,25"], [1234.5, 12, 1000, 0.25]),
        (["1\u00a0234,5", "1'000"], [1234.5, 1000]),
        (["−3", "(4.5)", "6-", "１２"], [-3, -4.5, -6, 12]),
        (["$5", "-$1,200.50", "7"], [5, -1200.5, 7]),
        (["12%", "7.5 %"], [0.12, 0.075]),
        (["5 kg", "7.5kg"], [5, 7.5]),
        (["'5", '="007"'], [5, 7]),
        (["1", "2", "?", "", "NA", "N/A", "<null>"], [1, 2, *[np.nan] * 5]),
        (["1", "2", "-", "#DIV/0!", "None"], [1, 2, *[np.nan] * 3]),
    ],
)
def test_numbers_are_read_as_people_write_them(read, cells, values):
    np.testing.assert_array_equal(read({"x": cells}).features.x, values)


@given(st.floats(-1e12, 1e12), st.sampled_from(["{!r}", "{:,.3f}", "{:e}"]))
def test_either_decimal_mark_gives_the_same_value(value, form):
    text = form.format(value)
    swapped = text.translate(str.maketrans(".,", ",."))
    assert parse(text).point == parse(swapped).comma == float(text.replace(",", ""))


def test_a_comma_before_three_digits_is_settled_by_other_columns_or_by_the_user(read):
    cells = ["950", "1,250"]
    with pytest.raises(InputError, match=r"line 3, column 'x'.*`decimal`"):
        read({"x": cells})
    assert read({"x": cells}, decimal=",").features.x[1] == 1.25
    assert read({"x": cells, "z": ["0.5", "1"]}).features.x[1] == 1250
    assert read({"x": ["950", "1.250"], "z": ["0,5", "1"]}).features.x[1] == 1250


@pytest.mark.parametrize("stray", ["about 7", "5O", "<0.1", "7,5", "12%", "inf", "1e300"])
def test_one_stray_cell_does_not_turn_numbers_into_categories(read, stray):
    with pytest.raises(InputError, match=f"line 4, column 'x': '{stray}'"):
        read({"x": ["1.5", "2.5", stray, *["3.5", "4.5"] * 6]})


def test_one_mistyped_comma_does_not_turn_decimals_into_thousands(read):
    with pytest.raises(InputError, match="could have decimals or thousands"):
        read({"x": ["1.250", "2.125"] * 10 + ["3,5"]})


def test_a_frequent_word_among_measurements_is_no_category(read, rng):
    with pytest.raises(InputError, match="'not taken' is not a number"):
        read({"x": [*rng.random(20), *["not taken"] * 40]})


def test_two_currencies_do_not_mix(read):
    with pytest.raises(InputError, match="'€7' is not a number"):
        read({"x": ["$5", "$6", "€7"]})


def test_codes_with_numbers_among_them_are_categories(read):
    dataset = read({"doors": ["2", "4", "5more"] * 3, "zip": [10, 2, 10] * 3}, categorical=["zip"])
    assert list(dataset.features.doors.cat.categories) == ["2", "4", "5more"]
    assert list(dataset.features.zip.cat.categories) == ["2", "10"]
    assert "'doors' mixes numbers with words" in " ".join(dataset.notices)


@pytest.mark.parametrize(
    ("cells", "labels", "positive"),
    [
        (["Yes", "yes", "yes ", "no", "NO", "no", "No"], ["yes"] * 3 + ["no"] * 4, "yes"),
        (["1", "1.0", "0", "0.0", "0e+00"], ["1", "1", "0", "0", "0"], "1"),
        (["N", "n", "N", "Y"], ["N", "N", "N", "Y"], "Y"),
        ([">50K", ">50K.", "<=50K"], [">50K", ">50K", "<=50K"], "<=50K"),
        (["+", "-", "-"], ["+", "-", "-"], "+"),
        (["None", "None", "Severe"], ["None", "None", "Severe"], "Severe"),
        (["yes", "no"], ["yes", "no"], "yes"),
    ],
)
def test_spellings_of_a_label_are_one_class_and_the_rarer_is_positive(
    read, cells, labels, positive
):
    dataset = read({"y": cells})
    assert (dataset.labels.tolist(), dataset.positive) == (labels, positive)
    assert dataset.is_positive.tolist() == [label == positive for label in labels]


def test_case_tells_short_codes_apart(read):
    assert read({"gene": ["AA", "Aa", "aa"] * 2}).features.gene.nunique() == 3
    assert read({"y": ["A", "a", "B", "C"]}, positive="a").is_positive.sum() == 1


def test_positive_is_matched_however_it_is_spelled(read):
    assert read({"y": ["+1", "-1", "+1"]}, positive="1.0").positive == "+1"
    assert read({"y": ["TRUE", "FALSE", "TRUE"]}, positive="true").positive == "TRUE"


def test_rows_without_a_label_are_left_out_with_a_notice(read):
    dataset = read({"x": [5, 6, 8, 9], "y": ["a", "?", "b", "a"]})
    assert (dataset.lines.tolist(), dataset.features.x.tolist()) == ([2, 4, 5], [5, 8, 9])
    assert "no label in column 'y': line 3" in " ".join(dataset.notices)


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("n", range(1, 61)),
        ("n", np.random.default_rng(0).permutation(60)),
        ("CustomerId", np.random.default_rng(0).integers(10**8, size=60)),
        ("name", [f"patient {letter}" for letter in range(60)]),
        ("flat", [7] * 60),
    ],
)
def test_identifiers_and_constants_are_left_out_unless_kept(read, name, cells):
    dataset = read({name: cells})
    assert list(dataset.features) == ["base"]
    assert f"left out column '{name}'" in " ".join(dataset.notices)
    assert name in read({name: cells}, keep=[name]).features


def test_measurements_that_all_differ_are_no_identifiers(read, rng):
    dataset = read({"paid": rng.permutation(10**5)[:60], "sorted": np.sort(rng.random(60))})
    assert list(dataset.features) == ["base", "paid", "sorted"]


def test_columns_are_named_by_name_or_position(read):
    columns = {"Class": list("abab"), "patient_id": [7, 7, 3, 3], "note": list("wxyz")}
    dataset = read(columns, label="class", group="2", ignore=["Note", "-1"])
    assert (dataset.label_name, list(dataset.features)) == ("Class", ["base"])
    assert dataset.groups.tolist() == [1, 1, 0, 0]
    assert "name it as `group`" in " ".join(read(columns, label="y").notices)


@pytest.mark.parametrize(
    ("columns", "options", "message"),
    [
        ({"y": list("aabc")}, {}, r"3 classes: 'a' \(2\), 'b' \(1\).*`positive`"),
        ({"y": list("aab")}, {"positive": "c"}, "no class 'c'"),
        ({"y": list("aaa")}, {}, "one class"),
        ({"y": ["a", "", ""]}, {}, "line 3, column 'y': no label"),
        ({"y": ["a", "b" * 300]}, {}, "line 3, column 'y': over 200 characters"),
        ({"dose": [1, 5]}, {"label": "doze"}, "Did you mean 'dose'"),
        ({"dose": [1, 5]}, {"label": "3"}, "from 0 to 2"),
        ({"dose": [1, 5]}, {"label": "y", "group": "y"}, "no other role"),
        ({"dose": [1, 5]}, {"ignore": ["base", "dose"]}, "no column is left"),
        ({"ward": ["a", ""]}, {"group": "ward"}, "line 3, column 'ward': the group is missing"),
    ],
)
def test_unusable_labels_and_settings_are_explained(read, columns, options, message):
    with pytest.raises(InputError, match=message):
        read(columns, **options)
