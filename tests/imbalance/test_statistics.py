import numpy as np
import pytest
from scipy import stats

from samplesift.imbalance.cuts import best_cut
from samplesift.imbalance.metrics import Answers, measure
from samplesift.imbalance.statistics import against_best, holm, mean_of_folds, mean_ranks


def test_the_correction_widens_the_plain_t_test(rng):
    values = rng.normal(0.02, 0.03, 30)
    plain, widening = stats.ttest_1samp(values, 0), np.sqrt(1 + 30 / 9)
    found = mean_of_folds(values, folds=10)
    assert found.p == pytest.approx(2 * stats.t.sf(abs(plain.statistic) / widening, 29))
    assert found.margin == pytest.approx(np.ptp(plain.confidence_interval()) / 2 * widening)


def test_equal_methods_do_not_differ():
    best, leads = against_best({"a": np.ones(5), "b": np.ones(5)}, 5)
    assert (best, leads) == ("a", {"b": (0, 0, 1)})


def test_picking_the_best_of_equals_seldom_rules_out_a_given_one(rng):
    trials = [against_best(dict(enumerate(rng.normal(size=(4, 10)))), 10)[1] for _ in range(150)]
    assert np.mean([0 in leads and leads[0].p < 0.05 for leads in trials]) <= 0.05


def test_holm_steps_down_and_stays_monotone():
    adjusted = holm({"a": 0.01, "b": 0.04, "c": 0.03, "d": 0.005})
    assert adjusted == pytest.approx({"d": 0.02, "a": 0.03, "c": 0.06, "b": 0.06})


def test_friedman_agrees_with_scipy_under_ties(rng):
    table = rng.random((4, 14)).round(1) + np.array([[0], [0.1], [0.2], [0.6]])
    ranking = mean_ranks(dict(zip("abcd", table.tolist(), strict=True)))
    assert ranking.friedman_p == pytest.approx(stats.friedmanchisquare(*table).pvalue)
    assert next(iter(ranking.ranks)) == "d"
    assert ranking.p_values["a"] < 0.05
    assert ranking.critical_difference == pytest.approx(2.569 * np.sqrt(20 / 84), abs=1e-3)


def test_methods_that_tie_everywhere_rank_alike():
    ranking = mean_ranks({"a": [1, 1], "b": [1, 1]})
    assert (ranking.ranks, ranking.friedman_p) == ({"a": 1.5, "b": 1.5}, 1)


def test_the_measures_of_a_worked_example():
    labels, margins = np.array([1, 1, 0, 0, 0]), np.array([2.0, -1, 1, -2, -3])
    figures = measure(labels, Answers(np.column_stack([0 * margins, margins]), np.zeros(2)))
    assert (figures["auc"], figures["f_measure"]) == pytest.approx((5 / 6, 0.5))
    assert figures["g_mean"] == pytest.approx((1 / 2 * 2 / 3) ** 0.5)


def test_the_best_cut_lies_halfway_between_separable_classes():
    log_odds = np.array([-9.0, -8, -6, 8, 9])
    assert best_cut(log_odds, log_odds > 0, np.ones(5), "f_measure") == 1


def test_periods_that_drift_together_widen_the_interval():
    drifting, mixed = np.array([1.0, 2, 3, 4, 5]), np.array([1.0, 5, 2, 4, 3])
    assert mean_of_folds(drifting, None).margin > 1.3 * mean_of_folds(mixed, None).margin
