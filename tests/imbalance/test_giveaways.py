import numpy as np
import pytest

from samplesift.data.dataset import Dataset
from samplesift.data.giveaways import giveaways


def found(column, labels, rng, kind="number", **others):
    cells = np.column_stack([rng.normal(size=len(labels)) + labels, column])
    data = Dataset.of(cells, labels.astype(int), column_kinds=("number", kind), **others)
    return giveaways(data, ["honest", "suspect"])


@pytest.mark.parametrize("classes", [2, 4])
def test_a_counter_in_a_table_sorted_by_class_is_named(classes, rng):
    labels = np.sort(rng.integers(classes, size=600))
    (said,) = found(np.arange(600) // 3, labels, rng)
    assert "'suspect' alone gives the label away" in said


def test_a_cell_that_is_filled_only_for_one_class_is_named(rng):
    labels = rng.random(600) < 0.1
    (said,) = found(np.where(labels, rng.random(600), np.nan), labels, rng)
    assert "'suspect' alone" in said


@pytest.mark.parametrize("kind", ["number", "category"])
def test_a_patients_number_is_named_unless_the_groups_are_known(kind, rng):
    patients = rng.integers(100, size=600)
    labels = (rng.random(100) < 0.25)[patients]
    (said,) = found(patients, labels, rng, kind)
    assert "'suspect' looks like a group" in said
    assert not found(patients, labels, rng, kind, groups=patients)


@pytest.mark.parametrize("rows", [30, 300, 30_000])
def test_a_strong_but_honest_column_is_not(rows, rng):
    labels = np.arange(rows) % 4 == 0
    assert not found(np.round(10 * rng.normal(1.5 * labels) + 50), labels, rng)
