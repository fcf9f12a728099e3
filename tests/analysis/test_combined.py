"""Prediction-powered figures against glide-py, and against what they must reduce to."""

from dataclasses import replace

import numpy as np
import pytest

from harness.simulated_studies import FIVE, Case
from qgeval.analysis.combined.sample import Gaps, is_unlike_the_rest
from qgeval.analysis.combined.systems import combined_differences, combined_means
from qgeval.analysis.data import Design, Ratings
from qgeval.analysis.systems import system_differences, system_means

# The mean and standard error from glide-py 0.11.0, for the arrays of `one_system`:
#   ClusteredPPIMeanEstimator().estimate(
#       np.where(sampled, value, np.nan), scores, passage, power_tuning=TUNED
#   ).confidence_interval
GLIDE_UNTUNED = 2.9668180273966405, 0.03638750061237627
GLIDE_TUNED = 2.9802024357953245, 0.03337645135507959


def one_system():
    """One rater on 200 of 2,000 passages, each with three questions."""
    rng = np.random.default_rng(0)
    passage = np.arange(6000) // 3
    quality = rng.normal(size=2000)[passage] + rng.normal(size=6000)
    value = np.clip(np.round(3 + quality / 2 + rng.normal(size=6000) / 2), 1, 5)
    scores = 3.5 + quality / 2 + rng.normal(size=6000) / 2
    sampled = passage < 200
    item, design = np.flatnonzero(sampled), Design(passage, np.arange(6000), 0 * passage)
    ratings = Ratings(item, item, 0 * item, value[item], design, 1, 5)
    return ratings, Gaps.of_systems(scores, sampled, design, 1)


def several_systems(seed, **case):
    rng, case = np.random.default_rng(seed), Case("", FIVE, passages=200, **case)
    study = case.study(rng, case.panel(rng))
    sampled = study.ratings.design.input < 40
    return study.ratings[sampled[study.ratings.item]], np.nan_to_num(study.scores[0]), sampled


def numbers(ratings, scores, sampled):
    gaps = Gaps.of_systems(scores, sampled, ratings.design, 5)
    figures = combined_means(ratings, gaps).figures + combined_differences(ratings, gaps).figures
    return np.array([(one.estimate, *one.other_raters) for one in figures])


def test_the_gap_is_glides_correction():
    ratings, gaps = one_system()
    # Its weight applies to the unrated passages alone, which are nine tenths of all.
    untuned = ratings.value.mean() - 0.9**-1 * gaps.gap[0]
    assert untuned == pytest.approx(GLIDE_UNTUNED[0], abs=1e-12)


def test_the_tuned_mean_and_its_error_are_near_glides():
    """The weights are estimated a little differently, and ours is charged for."""
    (mean,) = combined_means(*one_system()).figures
    assert mean.estimate == pytest.approx(GLIDE_TUNED[0], abs=0.1 * GLIDE_TUNED[1])
    assert mean.variance**0.5 == pytest.approx(GLIDE_TUNED[1], rel=0.02)


@pytest.mark.parametrize("seed", range(3))
def test_neither_the_scores_unit_nor_a_bias_for_a_system_matters(seed):
    ratings, scores, sampled = several_systems(seed, raters=8, assignment="passage", gaps=0.1)
    biased = 1e4 * (scores + 7 * ratings.design.system)
    found = numbers(ratings, biased, sampled)
    assert found == pytest.approx(numbers(ratings, scores, sampled), nan_ok=True, abs=1e-3)


def test_scores_that_run_against_the_ratings_leave_the_ordinary_intervals():
    ratings, scores, sampled = several_systems(0, raters=8, assignment="passage")
    plain = [*system_means(ratings).values(), *(p.difference for p in system_differences(ratings))]
    expected = np.array([(one.estimate, one.low, one.high) for one in plain])
    for useless in (-scores, np.full_like(scores, 0.1)):
        assert numbers(ratings, useless, sampled)[:, :3] == pytest.approx(expected)


def test_systems_with_raters_of_their_own_are_not_tested():
    ratings, scores, sampled = several_systems(0)
    nested = replace(ratings, rater=ratings.rater + 3 * ratings.design.system[ratings.item])
    assert np.isnan(numbers(nested, scores, sampled)[5:, 1:]).all()


def test_a_sample_without_any_of_the_rare_low_scores_raises_no_alarm():
    design = Design(np.arange(500), np.arange(500), np.zeros(500, int))
    scores = np.where(np.arange(500) < 450, 5.0, 1.0)
    assert not is_unlike_the_rest(scores, np.arange(500) < 20, design)
    assert is_unlike_the_rest(scores, np.arange(500) >= 480, design)
