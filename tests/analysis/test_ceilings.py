import numpy as np
import pytest

from qgeval.analysis.ceilings import ALL_NOISE, item_ceiling, system_ceiling
from qgeval.analysis.coefficients import Paired
from qgeval.analysis.correlations import corrected_correlation, correlations
from qgeval.analysis.reliability import Noise
from qgeval.analysis.resampling import Resamples, draw_counts


def resamples_of(ratings):
    return Resamples(draw_counts(ratings.design.cluster.max() + 1, 200, np.random.default_rng(0)))


def ceiling_of(ratings, scores=None):
    everything = np.ones(len(ratings.item_means), bool)
    return item_ceiling(Noise.of(ratings, scores), everything, resamples_of(ratings))[0]


@pytest.mark.parametrize("gaps", [0, 0.6])
def test_the_ceiling_is_what_the_true_quality_reaches(make_ratings, gaps):
    rng = np.random.default_rng(0)
    quality = rng.normal(size=(10_000, 4, 1))
    values = quality + np.array([-2, -1, 0, 1, 2]) + 1.5 * rng.normal(size=(10_000, 4, 5))
    ratings = make_ratings(np.where(rng.random(values.shape) < gaps, np.nan, values), -20, 20)
    rated = np.isfinite(ratings.item_means)
    reached = np.corrcoef(quality.ravel()[rated], ratings.item_means[rated])[0, 1]
    assert ceiling_of(ratings).estimate == pytest.approx(reached, abs=0.02)


def test_single_ratings_give_no_ceiling(make_ratings, draw_values):
    ratings = make_ratings(draw_values(0, (9, 2, 1)))
    for found in (ceiling_of(ratings), system_ceiling(ratings)):
        assert (np.isnan(found.estimate), found.note) == (
            True,
            "Too few questions have two ratings.",
        )


def test_raters_who_contradict_each_other_give_no_ceiling_rather_than_zero(make_ratings):
    rng = np.random.default_rng(0)
    first = rng.integers(1, 6, (40, 3))
    second = (6 - first + rng.integers(-1, 2, first.shape)).clip(1, 5)
    found = ceiling_of(make_ratings(np.stack([first, second], axis=-1)))
    assert (np.isnan(found.estimate), found.note) == (True, ALL_NOISE)


def test_an_overlap_of_questions_that_are_alike_does_not_lower_the_ceiling(make_ratings):
    rng = np.random.default_rng(0)
    quality = rng.normal(size=(100, 4, 1))
    quality[:15] = 0
    values = quality + 0.3 * rng.normal(size=(100, 4, 2))
    values[15:, :, 1] = np.nan
    ratings = make_ratings(values, -5, 5)
    scores = (quality + 0.3 * rng.normal(size=quality.shape)).ravel()
    reached = np.corrcoef(quality.ravel(), ratings.item_means)[0, 1]
    assert ceiling_of(ratings, scores).estimate == pytest.approx(reached, abs=0.05)


@pytest.mark.parametrize("seed", range(20))
@pytest.mark.parametrize("sign", [1, -1])
def test_a_correction_moves_no_limit_towards_zero(make_ratings, seed, sign):
    rng = np.random.default_rng(seed)
    quality = rng.normal(size=(50, 4, 1))
    values = quality + 0.8 * rng.normal(size=(50, 4, 2))
    values[12:, :, 1] = np.nan
    ratings = make_ratings(values, -6, 6)
    scores = sign * (quality + 0.6 * rng.normal(size=quality.shape)).ravel()
    resamples = resamples_of(ratings)
    paired = Paired(scores, ratings.item_means, ratings.design)
    plain = correlations(paired, ratings.scale, "item", resamples).estimates[0]
    found, reliability = corrected_correlation(
        scores, ratings, Noise.of(ratings, scores), resamples
    )
    assert found.low <= found.estimate <= found.high
    assert found.estimate * np.sqrt(reliability) == pytest.approx(plain.estimate)
    assert sign * found.low >= sign * plain.low
    assert sign * found.high >= sign * plain.high
