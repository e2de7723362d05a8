import numpy as np
import pytest
from scipy import stats
from sklearn.metrics import f1_score, recall_score

from samplesift.imbalance.metrics import best_threshold, measure
from samplesift.imbalance.statistics import against_best, holm, mean_ranks, tested_mean


def test_metrics_agree_with_scikit_learn(rng):
    y, scores = rng.random(200) < 0.2, rng.random(200).round(1)
    figures, called = measure(y, scores), scores >= 0.5
    assert figures["f_measure"] == pytest.approx(f1_score(y, called))
    assert figures["g_mean"] == pytest.approx(stats.gmean(recall_score(y, called, average=None)))


@pytest.mark.parametrize("metric", ["f_measure", "g_mean"])
def test_no_threshold_beats_the_chosen_one(metric, rng):
    y = rng.random(200) < 0.2
    scores = (0.3 * y + 0.7 * rng.random(200)).round(1)

    def at(cut):
        return measure(y, (scores >= cut).astype(float))[metric]

    assert at(best_threshold(y, scores, metric)) == max(map(at, np.unique(scores)))


def test_the_correction_widens_the_plain_t_test(rng):
    values = rng.normal(0.02, 0.03, 30)
    plain, widening = stats.ttest_1samp(values, 0), np.sqrt(1 + 30 / 9)
    found = tested_mean(values, folds=10)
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
