from itertools import permutations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest

from samplesift.data.dataset import Dataset
from samplesift.models.scores import accuracy_interval, design_effect, upper_limit
from samplesift.selection.calibration import fit_probability
from samplesift.selection.rejection import choose_threshold, error_curve


def samples(count, **others):
    return Dataset.of(np.empty((count, 0)), np.zeros(count, int), **others)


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
    assert upper_limit(7 / 500, 500, 0.05) == pytest.approx(expected)


def test_errors_of_one_writer_say_less_than_scattered_ones():
    wrong, together, scattered = np.arange(1000) < 20, np.arange(1000) // 50, np.arange(1000) % 20
    assert design_effect(wrong, together) > 10 * design_effect(wrong, scattered)
    widths = [np.ptp(accuracy_interval(wrong, writers)) for writers in (together, scattered, None)]
    assert widths[0] > 2 * widths[1] > 2 * widths[2]


def test_the_threshold_misses_its_target_no_more_often_than_the_risk_and_wastes_little(rng):
    true_errors = []
    for _ in range(200):  # a sample errs with chance (1 - confidence) / 5
        confidence = rng.random(4000)
        wrong = rng.random(4000) < (1 - confidence) / 5
        found = choose_threshold(confidence, wrong, samples(4000), 0.07, 0.05)
        assert found.bound <= 0.07
        true_errors.append((1 - found.confidence) / 10)
    assert np.mean(np.array(true_errors) > 0.07) <= 0.05 and np.mean(true_errors) > 0.058


@pytest.mark.parametrize("writers", [1, 2, 5, 12, 20, 40, 100])
@pytest.mark.parametrize("population", ["skewed", "a tenth are sloppy"])
def test_the_bound_holds_for_new_writers_however_few_were_seen(rng, writers, population):
    """Confidence tells nothing and the true error is above the target, so any claim is false."""
    groups, claims = np.arange(writers).repeat(100), 0
    for _ in range(150):
        if population == "skewed":
            rates = rng.beta(0.5, 8, writers)  # 5.9 % on average
        else:
            rates = np.where(rng.random(writers) < 0.1, 0.45, 0.01)  # 5.4 %
        wrong = rng.random(len(groups)) < rates[groups]
        held = samples(len(groups), groups=groups)
        claims += choose_threshold(rng.random(len(groups)), wrong, held, 0.05, 0.05).bound <= 0.05
    assert claims <= 0.05 * 150


def test_a_few_flawless_samples_prove_no_low_error_however_often_they_are_repeated(rng):
    confidence, copies = rng.random(50).repeat(100), np.arange(50).repeat(100)
    found = choose_threshold(confidence, confidence < 0, samples(5000, copies=copies), 0.01, 0.05)
    assert found.bound > 0.01


def test_the_errors_of_an_often_repeated_sample_count_as_often(rng):
    copies = np.minimum(np.arange(5000), 4000)
    wrong = (copies == 4000) & (np.arange(5000) % 3 == 0)
    confidence = np.where(copies == 4000, 0.9, rng.random(5000))
    found = choose_threshold(confidence, wrong, samples(5000, copies=copies), 0.02, 0.05)
    assert found.bound > 0.02 or found.confidence > 0.9


def test_the_probability_map_recovers_a_known_one(rng):
    confidence = rng.random(50_000)
    wrong = rng.random(50_000) > 1 / (1 + np.exp(-(6 * confidence - 1)))
    assert fit_probability(confidence, wrong) == pytest.approx((6, -1), abs=0.2)
