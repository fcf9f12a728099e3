"""The shortcuts for many systems, raters and questions give what the direct methods give."""

from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from qgeval.analysis import accuracy, max_t
from qgeval.analysis.all_pairs import all_pairs
from qgeval.analysis.coefficients import Paired
from qgeval.analysis.contrasts import Contrasts
from qgeval.analysis.crossed_hessian import CrossedHessian, Crossing
from qgeval.analysis.data import Design, Ratings, recode
from qgeval.analysis.pairing import by_input, pair_up
from qgeval.analysis.systems import by_system

seeds = st.integers(0, 10_000)


@given(seeds, st.sampled_from([0, 0.02]))
def test_pairs_that_share_their_cells_are_tested_as_single_pairs_are(seed, missing):
    rng = np.random.default_rng(seed)
    of_input, system = np.indices((12, 4)).reshape(2, -1)
    item, rater = np.indices((48, 3)).reshape(2, -1)
    values = rng.integers(1, 6, len(item)) * 1.0
    ratings = Ratings(item, item, rater, values, Design(of_input // 2, of_input, system), 1, 5)
    ratings = ratings[rng.permutation(np.flatnonzero(rng.random(len(item)) >= missing))]
    systems = [by_input(terms) for terms in by_system(ratings).values()]

    together = Contrasts.of([(cells, 0) for cells, _ in all_pairs(systems, False)], 4)
    singly = Contrasts.of([(pair_up(*pair).cells(), 0) for pair in combinations(systems, 2)], 4)
    assert np.array(together.limits()) == pytest.approx(np.array(singly.limits()))


@given(seeds, st.sampled_from([(4, 9), (9, 4)]))
def test_the_crossed_hessian_agrees_with_the_dense_one(seed, sizes):
    rng = np.random.default_rng(seed)
    cluster, rater = (recode(rng.integers(size, size=30)) for size in sizes)
    weight, sd = rng.random(30), rng.normal(size=2)
    crossing = Crossing(cluster, rater)
    places = np.array([cluster, crossing.clusters + rater])
    design = np.zeros((30, crossing.size))
    design[np.arange(30), places] = sd[:, None]
    dense = np.eye(crossing.size) + design.T @ (weight[:, None] * design)
    right = rng.normal(size=crossing.size)

    hessian = CrossedHessian(crossing, weight, sd)
    assert hessian.log_determinant == pytest.approx(np.linalg.slogdet(dense)[1])
    assert hessian.solve(right) == pytest.approx(np.linalg.solve(dense, right), abs=1e-8)
    per_rating = (design @ np.linalg.inv(dense))[np.arange(30), places]
    assert hessian.inverse_per_rating() == pytest.approx(per_rating)


def test_the_correction_is_the_same_in_blocks(monkeypatch):
    rng = np.random.default_rng(0)
    arguments = rng.random(40) ** 6, rng.normal(size=(30, 40)), np.full(40, 29.0)
    at_once = max_t.max_t_adjusted(*arguments)
    monkeypatch.setattr(max_t, "_TESTS_AT_ONCE", 7)
    assert max_t.max_t_adjusted(*arguments) == pytest.approx(at_once)


def large_inputs():
    rng = np.random.default_rng(0)
    of_input = np.repeat(np.arange(5), 500)
    ratings = rng.integers(1, 6, 2500) * 1.0
    design = Design(of_input, of_input, np.arange(2500) % 2)
    return Paired(ratings + rng.normal(size=2500), ratings, design)


def test_a_large_inputs_correlations_are_scipys():
    paired = large_inputs()
    x, y = paired.x[:500], paired.y[:500]
    expected = [test(x, y)[0] for test in (stats.pearsonr, stats.spearmanr, stats.kendalltau)]
    assert paired.by_input[1][:, 0] == pytest.approx(expected)


def test_a_sample_of_a_large_inputs_pairs_gives_the_accuracy_of_them_all(monkeypatch):
    sampled = accuracy.tie_calibrated_accuracy(large_inputs()).accuracy
    monkeypatch.setattr(accuracy, "_MOST_ITEMS_PAIRED", 500)
    exact = accuracy.tie_calibrated_accuracy(large_inputs()).accuracy
    assert sampled.estimate == pytest.approx(exact.estimate, abs=0.003)
    assert (sampled.n < exact.n / 2, "sample" in sampled.note, exact.note) == (True, True, "")
