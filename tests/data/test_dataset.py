import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from samplesift.data.copies import find_copies, first_of_each, row_hashes
from samplesift.data.dataset import UNLABELLED, Dataset
from samplesift.data.scaling import in_different_units
from tests.made import blobs

seeds = st.integers(0, 2**32)


def labelled(labels, **others):
    return Dataset.of(np.empty((len(labels), 0)), labels, **others)


def is_whole(parts, codes):
    return all(len(set(parts[codes == code])) == 1 for code in set(codes))


@given(seeds, st.integers(2, 6))
def test_no_split_parts_a_group_or_a_copy(seed, folds):
    rng = np.random.default_rng(seed)
    labels, groups, copies = rng.integers(3, size=400), np.arange(400) // 4, np.arange(400)
    copies[rng.choice(400, 15)] = rng.choice(400, 15)
    data = labelled(labels, groups=groups, copies=copies)
    for parts in (data.folds(folds, seed), data.hold_out(0.25, seed)):
        assert is_whole(parts, groups) and is_whole(parts, copies) and len(set(parts)) > 1


def test_copies_that_chain_all_writers_together_still_leave_something_to_split():
    groups, copies = np.arange(400) // 40, np.arange(400)
    copies[::40] = 0  # one plain glyph that everybody wrote alike
    folds = labelled(np.arange(400) % 2, groups=groups, copies=copies).folds(5, 0)
    assert is_whole(folds, copies) and np.bincount(folds).min() > 60
    assert is_whole(folds[copies > 0], groups[copies > 0])


@given(seeds)
def test_folds_of_copies_are_stratified(seed):
    labels = (np.arange(600) >= 540).astype(int)
    folds = labelled(labels, copies=np.arange(600) // 3).folds(5, seed)
    assert np.bincount(folds[labels == 1]).tolist() == [12] * 5


def test_classes_of_one_sample_are_dealt_over_all_the_folds():
    folds = labelled(np.arange(40) // 2, copies=np.arange(40) // 2).folds(4, 0)
    assert np.bincount(folds).tolist() == [10] * 4


def test_a_single_writer_is_split_by_samples():
    data = labelled(np.arange(40) % 2, groups=np.zeros(40, int))
    assert data.hold_out(0.25, 0).sum() == 10 and set(data.folds(4, 0)) == {0, 1, 2, 3}


def test_the_latest_samples_are_held_out_where_there_is_a_time():
    held = labelled(np.arange(40) % 2, time=-np.arange(40.0)).hold_out(0.25, 0)
    assert np.flatnonzero(held).tolist() == [*range(10)]


def test_the_last_period_is_held_out_however_large():
    held = labelled(np.arange(30) % 2, time=np.arange(30.0) // 10).hold_out(0.25, 0)
    assert np.flatnonzero(held).tolist() == [*range(20, 30)]


def test_a_sample_that_three_writers_share_does_not_mix_them():
    groups, copies = np.arange(600) // 200, np.arange(600)
    copies[::200] = 0
    folds = labelled(np.arange(600) % 2, groups=groups, copies=copies).folds(4, 0)
    assert is_whole(folds[copies > 0], groups[copies > 0]) and len(set(folds)) == 3


@pytest.mark.parametrize("width", [4, 8])
def test_an_oversampled_class_is_no_chance(rng, width):
    labels = np.arange(5000) < 50
    rows = np.repeat(np.arange(5000), np.where(labels, 10, 1))
    cells = rng.integers(3, size=(5000, width)).astype(float)
    assert find_copies(cells, labels.astype(int))[0] is None
    assert find_copies(cells[rows], labels[rows].astype(int))[0] is not None


def test_a_positive_class_is_a_view_that_keeps_the_unlabelled():
    view = labelled(np.array([0, 1, 2, UNLABELLED])).against_the_rest(1)
    assert view.labels.tolist() == [0, 1, 0, UNLABELLED] and view.class_sizes.tolist() == [2, 1]


@given(seeds, st.integers(1, 9))
def test_copies_are_those_that_numpy_finds(seed, width):
    rows = np.random.default_rng(seed).integers(3, size=(60, width))
    _, first, inverse = np.unique(rows, axis=0, return_index=True, return_inverse=True)
    assert np.array_equal(first_of_each([rows]), first[inverse])


def test_a_copy_is_seen_whatever_type_it_is_stored_in(rng):
    rows = rng.integers(256, size=(5, 7))
    assert all(
        np.array_equal(row_hashes(rows.astype(dtype)), row_hashes(rows))
        for dtype in ("u1", "f4", "f2")
    )
    assert len(set(row_hashes(np.array([[0.0, np.nan], [-0.0, -np.nan]])))) == 1


def test_repeated_records_are_copies_but_chance_repeats_are_not(rng):
    few_values, labels = rng.integers(2, size=(900, 4)).astype(float), rng.integers(2, size=900)
    copies, notice = find_copies(few_values, labels)
    assert copies is None and "by chance" in notice
    assert find_copies(few_values, few_values[:, 0].astype(int))[0] is None
    tripled = rng.integers(3, size=(300, 6)).repeat(3, axis=0).astype(float)
    assert find_copies(tripled, labels[:300].repeat(3))[0] is not None
    labelled_thrice = rng.normal(size=(300, 6)).repeat(3, axis=0)
    assert find_copies(labelled_thrice, labels)[0] is not None


def test_embeddings_with_a_falling_spectrum_are_no_table(rng):
    assert not in_different_units(rng.normal(size=(200, 4096)) / np.sqrt(np.arange(1, 4097)))


@pytest.mark.parametrize("width", [12, 200])
def test_columns_in_different_units_are_told_from_embeddings(width):
    vectors = blobs(features=width)[0]
    stretched, stamped = vectors.copy(), vectors.copy()
    stretched[:, 3] *= 1e4
    stamped[:, 0] = 1.7e9
    assert not in_different_units(vectors)
    assert all(map(in_different_units, (stretched, stamped, vectors * np.float32(1e-25))))
