import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from samplesift.kernels import threads
from samplesift.selection.coverage import cover, typical_reach


def similarities(points, others, reach):
    return np.exp(-((points[:, None] - others) ** 2).sum(axis=2) / reach)


def coverage_of(points, picked, reach):
    return similarities(points, points[picked], reach).max(axis=1).sum()


@settings(max_examples=30, deadline=None, derandomize=True)
@given(st.integers(0, 999), st.integers(1, 40), st.integers(0, 5), st.integers(1, 9))
def test_each_pick_has_the_greatest_gain_by_plain_numpy(seed, size, chosen, width):
    rng = np.random.default_rng(seed)
    points, weights = rng.normal(size=(chosen + size, width)), rng.random(size)
    rows = np.arange(chosen, chosen + size)
    found = cover(points, rows, size, weights=weights, chosen=np.arange(chosen), reach=width)
    near = similarities(points, points[rows], width)
    covered = near[:chosen].max(axis=0, initial=0)
    assert sorted(found.positions) == list(range(size))
    for position, gain in zip(*found, strict=True):
        gains = np.maximum(near[rows] - covered, 0) @ weights
        assert gain == pytest.approx(gains.max(), abs=1e-4)
        assert gain == pytest.approx(gains[position], abs=1e-4)
        covered = np.maximum(covered, near[rows[position]])


@pytest.mark.parametrize("count", [8, 100])
def test_draws_and_cells_cover_nearly_as_well_as_the_exact_method(count):
    points, rows = np.random.default_rng(0).normal(size=(1500, 3)), np.arange(1500)
    exact, split = (
        coverage_of(points, cover(points, rows, count, reach=1, cell_size=size).positions, 1)
        for size in (1500, 256)
    )
    assert split > 0.95 * exact > coverage_of(points, rows[:count], 1)


def test_the_number_of_threads_changes_no_pick():
    points, rows = np.random.default_rng(0).normal(size=(900, 5)), np.arange(100, 900)
    alone = cover(points, rows, 90, chosen=np.arange(100), cell_size=64)
    with threads.limit(3):
        shared = cover(points, rows, 90, chosen=np.arange(100), cell_size=64)
    assert np.array_equal(alone.positions, shared.positions)


def test_copies_come_after_every_distinct_sample():
    points = np.repeat(np.random.default_rng(0).integers(0, 255, (10, 6), np.uint8), 5, axis=0)
    assert sorted(cover(points, np.arange(50), 10).positions // 5) == list(range(10))


def test_an_offset_or_a_unit_changes_no_pick():
    points, rows = np.random.default_rng(0).normal(size=(200, 4)), np.arange(200)
    moved = cover(1e9 + 1e3 * points, rows, 10)
    assert np.array_equal(cover(points, rows, 10).positions, moved.positions)


def test_equal_samples_and_zero_weights_still_fill_the_count():
    points, rows = np.ones((300, 2)), np.arange(300)
    assert typical_reach(points, rows) == 1
    assert len(set(cover(points, rows, 5, weights=np.zeros(300), cell_size=32).positions)) == 5
