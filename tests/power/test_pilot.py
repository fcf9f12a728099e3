from dataclasses import replace
from itertools import islice

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from harness.simulated_studies import FIVE, Case
from qgeval.errors import QgevalError
from qgeval.power.noise import Noise, Simulator
from qgeval.power.pilot import Pilot


def fit_noise(ratings):
    return Pilot(ratings).fit()


def pilot(shares=FIVE, passages=30, **case):
    case, rng = Case("", shares, passages=passages, **case), np.random.default_rng(0)
    return case.study(rng, case.panel(rng)).ratings


@pytest.mark.parametrize("shares", [FIVE, (0.05, 0.1, 0.85), (0.3, 0.7)])
def test_known_variance_components_are_recovered_from_discrete_ratings(shares):
    ratings = pilot(
        shares, 2000, raters=200, assignment="passage", severity=0.5, rater_by_system=0.2
    )
    known = {
        "passage": 0.25,
        "question": 0.49,
        "severity": 0.25,
        "rater_by_system": 0.04,
        "noise": 0.36,
    }
    found = fit_noise(ratings).breakdown()
    within = 1 - found.pop("system")
    for name, variance in known.items():
        assert found[name] / within == pytest.approx(variance / sum(known.values()), abs=0.035)


def test_a_pilots_systems_keep_their_means():
    ratings = pilot(passages=1000, raters=100, assignment="passage")
    means = np.sort(ratings.item_means.reshape(-1, 5).mean(0))
    noise = fit_noise(ratings)
    assert noise.means(noise.thresholds(5)) == pytest.approx(means, abs=0.03)


@pytest.mark.parametrize(
    ("case", "lack"),
    [
        ({"passages": 4}, "5 passages"),
        ({"systems": 1}, "two systems"),
        ({"per_item": 1, "assignment": "passage"}, "more than one rating"),
    ],
)
def test_a_pilot_that_cannot_part_the_components_is_refused(case, lack):
    with pytest.raises(QgevalError, match=lack):
        fit_noise(pilot(**case))


@pytest.mark.parametrize("between_systems", [0, 1])
def test_a_pilot_whose_ratings_are_all_alike_is_refused(between_systems):
    ratings = pilot()
    values = 1.0 + between_systems * ratings.design.system[ratings.item]
    with pytest.raises(QgevalError, match="ratings that vary"):
        fit_noise(replace(ratings, value=values))


@given(st.integers(2, 11), st.floats(0.01, 0.95))
def test_a_pair_differs_by_what_was_asked(points, share):
    noise, difference = Noise.assumed(1, points), share * (points - 1)
    pair = noise.apart(noise.shifted(np.array([0.7, 0.7])), difference)
    first, second = (np.diff(stats.norm.cdf(np.r_[-np.inf, cuts, np.inf])) for cuts in pair)
    assert (first - second) @ noise.values == pytest.approx(difference)


def test_a_named_pair_varies_as_it_did_in_the_pilot():
    """The first two systems are twins, and the third gives only the scale's ends."""
    ratings = pilot(passages=1000, raters=100, assignment="passage")
    order = np.lexsort((ratings.rater, ratings.item))
    values = ratings.value[order].reshape(1000, 5, -1)
    values[:700, 1], values[:, 2] = values[:700, 0], np.where(values[:, 2] > 3, 5, 1)
    ratings = replace(ratings[order], value=values.ravel())
    rows = ratings[ratings.design.system[ratings.item] < 2]
    for pair in ((0, 1), (2, 3)):
        noise = Pilot(ratings, pair).fit()
        drawn = Simulator(noise, rows).draw(noise.named, np.random.default_rng(0))[0]
        real, simulated = (
            np.diff(one.mean(2)).var() for one in (values[:, pair], drawn.reshape(1000, 2, -1))
        )
        assert simulated == pytest.approx(real, rel=0.15)


def test_a_pilot_with_one_low_rating_can_be_repeated():
    ratings = pilot()
    ratings = replace(ratings, value=np.r_[1, np.full(len(ratings) - 1, 5.0)])
    repeated = Pilot(ratings).repeated(fit_noise(ratings), np.random.default_rng(0))
    assert {np.ptp(noise.values) for noise in islice(repeated, 10)} == {4}
