import numpy as np
import pytest
from scipy import stats

from qgeval.analysis.coefficients import Paired, correlate
from qgeval.analysis.comparison import Metrics, compare_metrics, swapped_differences, williams_p
from qgeval.analysis.data import LEVELS
from qgeval.analysis.resampling import Exchanges, Resamples, draw_counts, draw_swaps, no_resamples


@pytest.fixture
def metrics(make_ratings, draw_values):
    ratings, rng = make_ratings(draw_values(0, (60, 4, 3))), np.random.default_rng(0)
    human = ratings.item_means
    good, poor = human + rng.normal(size=240) / 2, np.exp(rng.normal(size=240)) * 100
    return Paired(good, human, ratings.design), Paired(poor, human, ratings.design)


def compare(first, *others):
    """The first metric against the second, in the family of all."""
    rng = np.random.default_rng(1)
    swaps, resamples = draw_swaps(60, 999, rng), Resamples(draw_counts(60, 999, rng))
    scores = {str(place): one.x for place, one in enumerate((first, *others))}
    pairs = [("0", name) for name in list(scores)[1:]]
    metrics = Metrics(scores, first.y, first.design)
    return compare_metrics(metrics, pairs, "item", swaps, resamples)["0", "1"]


def with_noise(metric, size, seed):
    noise = size * np.random.default_rng([1, seed]).normal(size=len(metric.x))
    return Paired(metric.x + noise, metric.y, metric.design)


@pytest.mark.parametrize("level", LEVELS)
def test_a_permutation_swaps_whole_clusters(metrics, level):
    swaps, design, human = (
        draw_swaps(60, 3, np.random.default_rng(2)),
        metrics[0].design,
        metrics[0].y,
    )
    found = swapped_differences(*metrics, level, Exchanges.of(swaps))
    for row, column in np.ndindex(found.shape):
        standardise = stats.rankdata if level == "item" and row else stats.zscore
        sides = np.array([standardise(metric.x) for metric in metrics])
        swapped = np.where(swaps[design.cluster, column], sides[::-1], sides)
        one, other = (
            correlate(Paired(x, human, design), level, no_resamples(design)) for x in swapped
        )
        assert found[row, column] == pytest.approx((one - other)[row, 0], abs=1e-9)


def test_p_is_never_below_one_in_the_permutations_plus_one(metrics):
    for found in compare(*metrics, *(with_noise(metrics[0], 1, seed) for seed in range(8))):
        assert found.p == found.permutation_p == 1 / 1000
        assert found.p <= found.p_adjusted < 0.01


def test_copies_of_a_rival_cost_nothing_and_other_rivals_do(metrics):
    good = metrics[0]
    rival = with_noise(good, 0.35, 0)
    alone = compare(good, rival)[0]
    assert 0.002 < alone.p == alone.p_adjusted < 0.05
    among_copies = compare(good, *[rival] * 10)[0]
    among_others = compare(good, *(with_noise(good, 0.35, seed) for seed in range(10)))[0]
    assert among_copies.p_adjusted == compare(good, rival, rival)[0].p_adjusted < 0.05
    assert among_others.p_adjusted > 3 * among_copies.p_adjusted


def test_a_rescaled_metric_ties_with_itself(metrics):
    good = metrics[0]
    for found in compare(good, Paired(good.x * 100 + 3, good.y, good.design)):
        assert (found.difference, found.p, found.p_adjusted) == pytest.approx((0, 1, 1))


def test_williams_test_equals_steigers_example():
    # Steiger (1980), case A: t = -0.89 with 100 degrees of freedom.
    assert williams_p(0.4, 0.5, 0.1, 103) == pytest.approx(2 * stats.t.sf(0.89, 100), abs=0.002)
