from itertools import permutations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest

from samplesift.models.ranking import Ranking
from samplesift.selection.audit import find_suspects
from samplesift.selection.rejection import (
    choose_threshold,
    error_bound,
    error_curve,
    fit_probability,
)


@given(st.lists(st.tuples(st.integers(0, 2), st.booleans()), min_size=1, max_size=5))
def test_the_error_curve_is_the_mean_over_every_way_of_breaking_ties(samples):
    confidence, wrong = map(np.array, zip(*samples, strict=True))
    orders = [
        sorted(order, key=confidence.__getitem__) for order in permutations(range(len(wrong)))
    ]
    expected = [
        np.mean([wrong[order[rejected:]] for order in orders]) for rejected in range(len(wrong))
    ]
    assert np.allclose(error_curve(confidence, wrong), expected)


def test_the_bound_is_clopper_and_pearsons():
    expected = binomtest(7, 500, alternative="less").proportion_ci(0.95).high
    assert error_bound(np.arange(500) < 7, None, 0.05) == pytest.approx(expected)


def test_errors_of_one_writer_bound_less_tightly_than_scattered_ones():
    wrong = np.arange(1000) < 20
    assert error_bound(wrong, np.arange(1000) // 50, 0.05) > 2 * error_bound(
        wrong, np.arange(1000) % 20, 0.05
    )


def test_the_threshold_misses_its_target_no_more_often_than_the_risk(rng):
    true_errors = []
    for _ in range(200):  # a sample errs with chance (1 - confidence) / 5
        confidence = rng.random(2000)
        found = choose_threshold(
            confidence, rng.random(2000) < (1 - confidence) / 5, None, 0.07, 0.05
        )
        assert found.bound <= 0.07 or found.reject_rate > 0.4
        true_errors.append((1 - found.confidence) / 10)
    assert np.mean(np.array(true_errors) > 0.07) <= 0.05


def test_a_few_flawless_samples_prove_no_low_error(rng):
    assert choose_threshold(rng.random(50), np.zeros(50, bool), None, 0.01, 0.05).bound > 0.01


def test_the_probability_map_recovers_a_known_one(rng):
    confidence = rng.random(50_000)
    wrong = rng.random(50_000) > 1 / (1 + np.exp(-(6 * confidence - 1)))
    assert fit_probability(confidence, wrong) == pytest.approx((6, -1), abs=0.2)


def test_no_sample_vouches_for_itself_in_an_audit():
    labels, judged = np.append(np.arange(40) % 2, 2), []

    def train(rows):
        def recognise(asked, top):
            assert not set(asked) & set(rows)
            judged.extend(asked)
            distances = np.column_stack([np.ones(len(asked)), 2.0 + asked])
            return Ranking(np.tile([0, 1], (len(asked), 1)), distances)

        return recognise

    suspects = find_suspects(train, labels, 5, 0)
    assert sorted(judged) == [*range(40)]  # the sample that is alone in its class is left in peace
    assert suspects.rows.tolist() == [*range(39, 0, -2)] and not suspects.suggested.any()
