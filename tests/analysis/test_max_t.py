from itertools import product

import numpy as np
from scipy import stats

from qgeval.analysis.intervals import holm
from qgeval.analysis.max_t import max_t_adjusted


def adjusted(differences):
    p = stats.ttest_1samp(differences, 0).pvalue
    return p, max_t_adjusted(p, differences, np.full(len(p), len(differences) - 1.0))


def test_it_equals_westfall_and_youngs_steps_over_all_flips():
    rng = np.random.default_rng(0)
    differences = rng.normal(size=(12, 1)) + rng.normal([1.6, 1.0, 0.7, 0.2], 0.5, size=(12, 4))
    flips = np.array(list(product([-1, 1], repeat=12)))[:, :, None]
    by_chance = np.abs(stats.ttest_1samp(flips * differences, 0, axis=1).statistic)
    observed, expected, so_far = by_chance[-1], np.zeros(4), 0
    left = list(np.argsort(-observed))
    while left:
        so_far = max(so_far, np.mean(by_chance[:, left].max(1) >= observed[left[0]]))
        expected[left.pop(0)] = so_far
    p, found = adjusted(differences)
    np.testing.assert_allclose(found, np.clip(expected, p, holm(p)), atol=0.015)


def test_copies_of_one_test_cost_nothing():
    one = np.random.default_rng(1).normal(0.2, 1, size=(300, 1))
    p, found = adjusted(one.repeat(30, axis=1))
    assert 0.003 < p[0] < 0.1
    np.testing.assert_allclose(found, p, atol=0.01)


def test_a_test_that_was_not_made_does_not_count():
    differences = np.random.default_rng(2).normal(0.3, 1, size=(40, 2))
    found = max_t_adjusted(np.array([0.03, np.nan]), differences, np.full(2, 39.0))
    np.testing.assert_array_equal(found, [0.03, np.nan])
