import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from samplesift.errors import InputError
from samplesift.experiment.theory import run_theory
from samplesift.selection import theory

X = np.array([-1.0, 0.0, 0.4, 0.8, 1.2])


@pytest.fixture
def few_trials(monkeypatch):
    monkeypatch.setattr("samplesift.experiment.theory.TRIALS", 100)


def test_the_simulation_agrees_with_all_three_closed_forms(rng):
    estimates = theory.simulate(X, 1000, 10_000, rng)
    for name, formula in theory.expected(X, 1000).items():
        mean, error = estimates[name]
        assert (abs(mean - formula) < 4 * error).all()
        assert (error < 0.012 * abs(formula)).all()


def test_the_formula_for_c2_overshoots_where_a_class_is_sparse(rng):
    x = np.array([1.5])
    assert theory.simulate(x, 50, 1000, rng)["c2"].mean < 0.6 * theory.expected(x, 50)["c2"]


def test_only_c3_is_free_of_the_density_and_it_rises_with_the_true_confidence():
    x = np.linspace(-2, 2.1, 30)
    sparse, dense = theory.expected(x, 100), theory.expected(x, 1000)
    assert [name for name in sparse if np.allclose(sparse[name], dense[name])] == ["c3"]
    order = np.argsort(theory.true_confidence(theory.density_and_ratio(x)[1]))
    assert (np.diff(dense["c3"][order]) > 0).all()


@given(st.lists(st.floats(-3, 3), min_size=1))
def test_the_nearest_point_is_the_one_that_brute_force_finds(points):
    brute = abs(X[:, None] - points).min(axis=1)
    np.testing.assert_array_equal(theory.distance_to_nearest(X, np.array(points)), brute)


def test_a_second_run_writes_the_same_table_and_plot(tmp_path, few_trials):
    summary = run_theory(tmp_path, seed=0)
    first = {path.name: path.read_bytes() for path in tmp_path.iterdir()}
    assert run_theory(tmp_path, seed=0) == summary
    assert {path.name: path.read_bytes() for path in tmp_path.iterdir()} == first
    assert set(first) >= {"theory.csv", "theory.png"}
    table = pd.read_csv(tmp_path / "theory.csv")
    assert set(table.measure) == {"c1", "c2", "c3"}
    assert (abs(table.simulated - table.formula) < 6 * table.standard_error).all()


@pytest.mark.parametrize("name", ["theory.csv", "theory.png"])
def test_someone_elses_file_is_never_overwritten(tmp_path, name):
    (tmp_path / name).write_text("mine")
    with pytest.raises(InputError, match="not as samplesift wrote it"):
        run_theory(tmp_path, seed=0)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]
