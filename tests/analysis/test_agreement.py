from dataclasses import replace

import krippendorff
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from statsmodels.stats import inter_rater

from qgeval.analysis.agreement import STATISTICS, agreement
from qgeval.analysis.resampling import draw_counts


def measure(ratings, resamples=0):
    rng = np.random.default_rng(0)
    return agreement(ratings, draw_counts(ratings.design.cluster.max() + 1, resamples, rng), rng)


@given(
    seed=st.integers(0, 10**6),
    high=st.sampled_from([2, 5, 100]),
    gaps=st.sampled_from([0, 0.5]),
    step=st.sampled_from([1, 0.37]),
)
def test_alphas_equal_the_krippendorff_package(make_ratings, draw_values, seed, high, gaps, step):
    values = draw_values(seed, (12, 3, 4), high, gaps) * step
    found = measure(make_ratings(values, low=0, high=high))
    for level in ("nominal", "ordinal", "interval"):
        expected = krippendorff.alpha(values.reshape(-1, 4).T, level_of_measurement=level)
        assert found[f"alpha_{level}"].estimate == pytest.approx(expected, abs=1e-9)


def test_fleiss_kappa_equals_statsmodels(make_ratings, draw_values):
    values = draw_values(0)
    table = inter_rater.aggregate_raters(values.reshape(-1, 3))[0]
    found = measure(make_ratings(values))["fleiss_kappa"]
    assert found.estimate == pytest.approx(inter_rater.fleiss_kappa(table))


@given(seed=st.integers(0, 10**6), gaps=st.sampled_from([0, 0.3]))
def test_cohens_kappas_equal_statsmodels(make_ratings, draw_values, seed, gaps):
    values = draw_values(seed, (20, 3, 2), gaps=gaps, severity=1)
    both = values.reshape(-1, 2)[np.isfinite(values).all(axis=2).ravel()].astype(int)
    table = np.zeros((5, 5))
    np.add.at(table, tuple(both.T - 1), 1)
    found = measure(make_ratings(values))
    for name, weights in (("cohen_kappa", None), ("cohen_kappa_quadratic", "quadratic")):
        with np.errstate(all="ignore"):
            expected = inter_rater.cohens_kappa(table, wt=weights, return_results=False)
        assert found[name].estimate == pytest.approx(expected, abs=1e-9, nan_ok=True)


def test_cohens_kappa_is_for_two_raters_only(make_ratings, draw_values):
    assert tuple(measure(make_ratings(draw_values(0)))) == STATISTICS
    found = measure(make_ratings(draw_values(0, (30, 4, 2))), 200)["cohen_kappa"]
    assert found.low < found.estimate < found.high


def test_icc_equals_shrout_and_fleiss_example(make_ratings):
    table = [[9, 2, 5, 8], [6, 1, 3, 2], [8, 4, 6, 8], [7, 1, 2, 6], [10, 5, 6, 9], [6, 2, 4, 7]]
    ratings = make_ratings(np.array(table)[:, None], high=10)
    found = measure(ratings)
    assert (found["icc_single"].estimate, found["icc_mean"].estimate) == pytest.approx(
        (0.29, 0.62), abs=0.005
    )
    # With other raters for every question, it is their one-way coefficient.
    found = measure(replace(ratings, rater=np.arange(24)))
    assert (found["icc_single"].estimate, found["icc_mean"].estimate) == pytest.approx(
        (0.17, 0.44), abs=0.005
    )


def test_a_rating_shared_by_systems_counts_once(make_ratings, draw_values):
    values = draw_values(1, (20, 1, 3))
    shared = make_ratings(values.repeat(3, axis=1))
    assert measure(replace(shared, question=shared.item // 3), 200) == measure(
        make_ratings(values), 200
    )


@pytest.mark.parametrize(
    ("values", "note"),
    [
        (np.full((9, 2, 3), 4), "The ratings do not vary."),
        (np.arange(18).reshape(9, 2, 1) % 5 + 1, "There is only one rater."),
        ([[[1, np.nan]], [[np.nan, 2]]], "No question has two ratings."),
    ],
)
def test_undefined_agreement_says_why(make_ratings, values, note):
    found = measure(make_ratings(values), 200)
    for name in set(STATISTICS) - {"raw_agreement"}:
        assert np.isnan(found[name].estimate)
        assert found[name].note == note


def test_perfect_agreement_in_a_small_sample_is_not_certain(make_ratings, draw_values):
    found = measure(make_ratings(draw_values(2, (10, 1, 1)).repeat(3, axis=2)), 500)
    for name in STATISTICS:
        assert found[name].estimate == pytest.approx(1)
        assert not found[name].low > 0.9
