from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats
from statsmodels.stats.multitest import multipletests

from qgeval.analysis.data import Design, Ratings
from qgeval.analysis.intervals import holm
from qgeval.analysis.pairing import NESTED, NESTED_CROWD, OWN_INPUTS
from qgeval.analysis.systems import rank_ranges, system_differences, system_means


def test_every_rater_counts_and_every_item_weighs_the_same(make_ratings):
    ratings = make_ratings([[[1, 1, 5]], [[4, np.nan, np.nan]]])
    assert system_means(ratings)[0].estimate == pytest.approx((7 / 3 + 4) / 2)


def test_one_rater_on_a_fine_scale_gets_students_interval_and_test(make_ratings):
    values = np.random.default_rng(0).normal([[50], [52]], 15, size=(400, 2, 1)).clip(0, 100)
    ratings = make_ratings(values, 0, 100)
    mean, pair = system_means(ratings)[0], system_differences(ratings)[0]
    expected = stats.ttest_1samp(values[:, 0, 0], 0).confidence_interval()
    assert (mean.low, mean.high) == pytest.approx(expected, abs=0.005)
    assert mean.note.startswith("One rater")
    assert pair.p == pytest.approx(stats.ttest_rel(*values[:, :, 0].T).pvalue, rel=0.02)


def test_all_top_ratings_leave_room_as_wilsons_interval_does(make_ratings):
    found = system_means(make_ratings(np.ones((50, 1, 3)), 0, 1))[0]
    wilson = stats.binomtest(50, 50).proportion_ci(method="wilson")
    assert (found.low, found.high) == pytest.approx((wilson.low, wilson.high), abs=0.004)


def test_severity_widens_means_but_cancels_in_differences(make_ratings):
    values = np.random.default_rng(1).normal(50, 5, size=(60, 2, 4))
    alike, apart = (
        make_ratings(values, 0, 100),
        make_ratings(values + np.array([-20, -5, 5, 20]), 0, 100),
    )
    for_others = [system_means(one, raters_fixed=False)[0].low for one in (alike, apart)]
    assert for_others[0] > 47 > 30 > for_others[1]
    assert system_means(apart)[0].low == pytest.approx(system_means(alike)[0].low, abs=0.05)
    first, second = (system_differences(one)[0].difference for one in (alike, apart))
    assert second.low == pytest.approx(first.low)


def test_a_preference_of_one_rater_does_not_hold_for_others(make_ratings):
    values = np.random.default_rng(2).normal(50, 5, size=(100, 2, 3))
    values[:, 0, 0] += 20
    pair = system_differences(make_ratings(values, 0, 100))[0]
    assert pair.p_adjusted == pair.these_raters.p_adjusted < 0.001 < 0.1 < pair.other_raters.p


def test_differences_use_the_inputs_that_both_systems_have(make_ratings):
    values = np.repeat([1.0, 4.0], [4, 8])[:, None, None].repeat(2, axis=1).repeat(2, axis=2)
    values[:4, 1] = np.nan
    pair = system_differences(make_ratings(values))[0]
    assert (pair.difference.estimate, pair.difference.n, pair.pairing, pair.p) == (0, 8, "input", 1)


def test_systems_that_share_only_documents_are_paired_by_them(make_ratings):
    rng = np.random.default_rng(3)
    values = rng.normal(50, 15, size=(30, 1, 1)) + rng.normal([[0], [3]], 1, size=(30, 2, 6))
    ratings = make_ratings(values, 0, 100)
    design = ratings.design
    by_document = replace(ratings, design=replace(design, input=np.arange(60)))
    unrelated = replace(ratings, design=Design(np.arange(60), np.arange(60), design.system))
    paired, unpaired = (system_differences(one)[0] for one in (by_document, unrelated))
    assert (paired.pairing, unpaired.pairing) == ("cluster", "none")
    assert paired.p < 0.001 < 0.1 < unpaired.p


def test_rank_ranges_follow_the_corrected_tests(make_ratings, draw_values):
    differences = system_differences(make_ratings(draw_values(4, (80, 3, 6), effects=[1, 1, -1])))
    assert rank_ranges([0, 1, 2], differences) == {0: (1, 2), 1: (1, 2), 2: (3, 3)}
    for pair in differences:
        assert (pair.p < 0.05) == (pair.difference.low * pair.difference.high > 0)


def test_holm_equals_statsmodels_and_skips_missing_tests():
    p = np.array([0.04, np.nan, 0.001, 0.03, 0.8])
    expected = multipletests(np.delete(p, 1), method="holm")[1]
    np.testing.assert_allclose(holm(p), np.insert(expected, 1, np.nan))


def test_many_raters_make_the_claim_one_about_others(make_ratings):
    values = np.random.default_rng(2).normal(50, 5, size=(100, 2, 6))
    values[:, 0, 0] += 20
    pair = system_differences(make_ratings(values, 0, 100))[0]
    assert pair.these_raters.p < 0.001 < 0.1 < pair.p == pair.other_raters.p


def test_systems_with_more_questions_on_different_inputs_are_compared_input_by_input():
    rng = np.random.default_rng(5)
    is_easy = np.arange(100) < 50
    counts = np.r_[np.where(is_easy, 5, 1), np.where(is_easy, 1, 5)]
    inputs, system = (
        np.tile(np.arange(100), 2).repeat(counts),
        np.repeat([0, 1], 100).repeat(counts),
    )
    value = np.where(is_easy[inputs], 4.0, 2.0) + rng.integers(-1, 2, len(inputs))
    item = np.arange(len(inputs))
    ratings = Ratings(item, item, 0 * item, value, Design(inputs, inputs, system), 1, 5)
    first, second = (
        [value[(inputs == one) & (system == code)].mean() for one in range(100)] for code in (0, 1)
    )
    pair, expected = system_differences(ratings)[0], stats.ttest_rel(first, second)
    assert pair.difference.estimate == pytest.approx(np.mean(first) - np.mean(second))
    assert pair.p == pytest.approx(expected.pvalue, rel=1e-4)


def equal_systems_with_their_own_raters(raters_each, inputs=60):
    """The first system's raters are lenient, and the second's harsh."""
    rng = np.random.default_rng(6)
    severity = np.repeat([8, -8], raters_each)
    everything = rng.normal(50, 5, size=(inputs, 2, 2 * raters_each)) + severity
    values = everything.copy()
    values[:, 0, raters_each:] = values[:, 1, :raters_each] = np.nan
    return values, everything


@pytest.mark.parametrize("raters_each", [1, 3, 10])
def test_raters_nested_in_systems_give_no_test(make_ratings, raters_each):
    values, _ = equal_systems_with_their_own_raters(raters_each)
    pair = system_differences(make_ratings(values, 0, 100))[0]
    assert (pair.confound, pair.difference.note) == ("raters", NESTED)
    assert np.isnan([pair.p, pair.difference.low, *pair.these_raters, *pair.other_raters]).all()


def test_a_crowd_for_each_system_is_tested_on_the_condition_of_random_assignment(make_ratings):
    values, _ = equal_systems_with_their_own_raters(20)
    pair = system_differences(make_ratings(values, 0, 100))[0]
    assert (pair.difference.note, pair.p < 0.001) == (NESTED_CROWD, True)
    assert pair.confound == "crowds"


@pytest.mark.parametrize("crossing", [np.s_[:6], np.s_[:, :, 0], np.s_[:, 0], np.s_[:40]], ids=str)
def test_raters_who_are_partly_nested_are_compared_with_themselves(make_ratings, crossing):
    values, everything = equal_systems_with_their_own_raters(3)
    values[crossing] = everything[crossing]
    pair = system_differences(make_ratings(values, 0, 100))[0]
    # The raters' severities differ by 16.
    assert -5 < pair.difference.low < pair.difference.high < 5


def test_two_passages_that_agree_prove_nothing(make_ratings):
    pair = system_differences(make_ratings([[[1], [0]]] * 2, 0, 1))[0]
    assert pair.p > 0.1


def test_a_documents_level_cancels_where_its_inputs_are_resampled(make_ratings):
    rng = np.random.default_rng(7)
    level = np.repeat([20, 50, 80], 20)[:, None, None]
    ratings = make_ratings(level + rng.normal([[0], [3]], 3, size=(60, 2, 1)), 0, 100)
    own = np.arange(120)
    design = Design(own, own, ratings.design.system, document=own // 40)
    pair = system_differences(replace(ratings, design=design))[0]
    assert (pair.pairing, pair.p < 0.001) == ("document", True)


@settings(max_examples=80, deadline=None, derandomize=True)
@given(
    seed=st.integers(0, 1000),
    shape=st.tuples(st.integers(1, 25), st.integers(2, 4), st.integers(1, 8)),
    high=st.integers(2, 7),
    gaps=st.sampled_from([0, 0.3, 0.8]),
    lift=st.sampled_from([0, 3, 30]),
    analyses=st.sampled_from([1, 5]),
)
def test_intervals_and_tests_agree_in_any_design(
    make_ratings, draw_values, seed, shape, high, gaps, lift, analyses
):
    effects = lift + np.linspace(0, 1.5, shape[1])
    ratings = make_ratings(draw_values(seed, shape, high, gaps, effects=effects), 1, high)
    for mean in system_means(ratings, analyses).values():
        assert mean.note or 1 <= mean.low <= mean.estimate <= mean.high <= high
    for pair in system_differences(ratings, analyses):
        found = pair.difference
        assert found.estimate == pytest.approx(pair.first_mean - pair.second_mean)
        assert np.isfinite(pair.p) or found.note
        for claim in (pair.these_raters, pair.other_raters):
            if np.isfinite(claim.p):
                assert claim.low - 1e-9 <= found.estimate <= claim.high + 1e-9
                assert (claim.p < 0.05) == (claim.low * claim.high > 0)
                assert claim.p <= claim.p_adjusted <= 1


def on_mostly_different_inputs(ease, advantage):
    """Of 120 inputs, the first system has the first 65 and the second the last 65."""
    values = np.random.default_rng(0).normal(ease[:, None, None], 5, size=(120, 2, 3))
    values[:, 1] += advantage
    values[65:, 0] = values[:55, 1] = np.nan
    return values


def test_a_system_with_the_easier_inputs_is_compared_on_the_few_shared_ones(make_ratings):
    values = on_mostly_different_inputs(np.linspace(20, 80, 120), advantage=0)
    pair = system_differences(make_ratings(values, 0, 100))[0]
    assert (pair.pairing, pair.difference.n) == ("input", 10)
    assert pair.difference.estimate == pytest.approx(-np.diff(values[55:65].mean((0, 2)))[0])
    assert pair.p > 0.2


def test_inputs_that_were_dealt_at_random_all_count(make_ratings):
    values = on_mostly_different_inputs(np.full(120, 50), advantage=2)
    pair = system_differences(make_ratings(values, 0, 100))[0]
    assert (pair.difference.n, pair.difference.note) == (65, OWN_INPUTS)
    assert pair.confound == "inputs"
    assert pair.p < 0.01


def test_three_divided_raters_do_not_speak_for_others(make_ratings):
    """Their own differences are 4, 8 and 11, for which Student's test gives p = 0.063."""
    values = np.random.default_rng(0).normal(50, 1, size=(200, 2, 3))
    values[:, 0] += [4, 8, 11]
    pair = system_differences(make_ratings(values, 0, 100))[0]
    assert pair.these_raters.p < 0.001
    assert pair.other_raters.p > 0.04
