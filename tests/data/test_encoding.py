import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from samplesift.data.scaling import fit_scaler
from samplesift.errors import InputError
from samplesift.imbalance.old_encoding import MAX_LEVELS, Encoder


def test_gaps_get_the_training_median_and_a_flag():
    encoder = Encoder(
        np.array([[1, 5, np.nan], [2, 6, np.nan], [9, 7, np.nan], [np.nan, 7, np.nan]])
    )
    assert_array_equal(encoder(np.array([[np.nan, np.nan, 4]])), [[2, 7, 4, 1, 0]])


def test_categories_come_from_the_training_rows_alone():
    table = pd.DataFrame({"colour": pd.Categorical(["red", "blue", "blue", None, "green"])})
    assert_array_equal(
        Encoder(table[:4])(table), [[0, 1, 0], [1, 0, 0], [1, 0, 0], [0, 0, 1], [0, 0, 0]]
    )


def test_a_many_valued_column_is_capped():
    table = pd.DataFrame({"word": [f"w{n}" for n in range(5000)]})
    assert Encoder(table)(table).shape == (5000, MAX_LEVELS)


def test_nullable_and_object_columns_of_numbers_are_numbers():
    table = pd.DataFrame({"a": pd.array([1, None], "Int64"), "b": np.array([3, 4], object)})
    assert_array_equal(Encoder(table)(table), [[1, 3, 0], [1, 4, 1]])


@pytest.mark.parametrize(
    ("column", "words"), [([1, np.inf], "infinity"), (pd.date_range("2020", periods=2), "times")]
)
def test_what_cannot_be_encoded_is_refused(column, words):
    table = pd.DataFrame({"a": column})
    with pytest.raises(InputError, match=words):
        Encoder(table)(table)


def test_scaling_spares_flags_and_constants():
    x = np.array([[10.0, 0, 3], [30, 1, 3]])
    assert_array_equal(fit_scaler(x)(x), [[-1, 0, 0], [1, 1, 0]])
