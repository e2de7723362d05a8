import numpy as np
from numpy.testing import assert_array_equal
from sklearn.metrics import roc_auc_score

from samplesift.data.dataset import Dataset
from samplesift.data.drift import ColumnProfile
from samplesift.data.encoding import MAX_LEVELS, TableEncoder
from samplesift.data.scaling import fit_scaler

NAN = np.nan


def table(cells, *kinds, labels=None, **others):
    cells = np.array(cells, float).reshape(-1, len(kinds))
    labels = np.arange(len(cells)) % 2 if labels is None else labels
    return Dataset.of(cells, labels, kind="table", column_kinds=kinds, **others)


def test_gaps_get_the_training_median_and_a_flag():
    training = table([[1, 5, NAN], [2, 6, NAN], [9, 7, NAN], [NAN, 7, NAN]], *["number"] * 3)
    encoder, _ = TableEncoder.fit(training, standardise=False)
    assert_array_equal(encoder(np.array([[NAN, NAN, 4]])), [[2, 7, 4, 1, 0]])


def test_categories_come_from_the_training_rows_alone():
    colours = table([0, 1, 1, NAN, 2, -1], "category")
    encoder, _ = TableEncoder.fit(colours.take(slice(4)), standardise=False)
    expected = [[0, 0, 1], [1, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, 0], [0, 0, 0]]
    assert_array_equal(encoder(colours.features.fine), expected)


def test_a_many_valued_column_keeps_its_signal_in_a_bounded_width(rng):
    codes = rng.integers(200, size=4000)
    data = table(codes, "category", labels=codes % 2)
    vectors = TableEncoder.fit(data.take(slice(3000)), standardise=True)[0](
        data.features.fine[3000:]
    )
    assert vectors.shape[1] == MAX_LEVELS + 1
    assert abs(roc_auc_score(data.labels[3000:], vectors[:, -1]) - 0.5) > 0.49


def test_neither_a_rows_label_nor_its_copies_enters_its_rate(rng):
    codes, labels = np.arange(1000).repeat(3), rng.integers(2, size=1000).repeat(3)
    _, encoded = TableEncoder.fit(table(codes, "category", labels=labels, copies=codes), True)
    assert abs(roc_auc_score(labels, encoded.features.fine[:, -1]) - 0.5) < 0.05


def test_a_date_gives_its_weekday_and_month():
    days = np.array(["2024-01-01", "2024-01-08", "2024-03-05"], "datetime64[D]").astype(float)
    encoder, encoded = TableEncoder.fit(table(days, "date"), standardise=False)
    # The day, the hour, Monday, Tuesday, January, March.
    assert_array_equal(encoded.features.fine[:, 1:], [[0, 1, 0, 1, 0]] * 2 + [[0, 0, 1, 0, 1]])
    assert set(encoder.sources) == {0}


def test_scaling_spares_flags_and_constants():
    x = np.array([[10.0, 0, 3], [30, 1, 3]])
    assert_array_equal(fit_scaler(x)(x), [[-1, 0, 0], [1, 1, 0]])


def test_drift_is_seen_in_the_columns_that_have_it_and_not_by_chance(rng):
    def rows(count, shift=0):
        columns = rng.normal(shift, 1, count), rng.integers(20, size=count), rng.normal(size=count)
        return table(np.column_stack(columns), "number", "category", "number")

    profile = ColumnProfile.of(rows(2000))
    assert not any(profile.drifted(rows(count)) for count in [1, 3, 10, 30, 100, 1000] * 20)
    assert [*profile.drifted(rows(200, shift=1.5))] == [0]
