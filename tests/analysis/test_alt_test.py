import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from qgeval.analysis.alt_test import Verdict, on_scale, replacement
from qgeval.analysis.intervals import benjamini_yekutieli


def as_published(judge, values, epsilon):
    """The paper's procedure, a question at a time: each rater's p-value and advantage."""
    found = []
    for rater in range(values.shape[1]):
        wins = []
        for answer, row in zip(judge, values, strict=True):
            others = [value for at, value in enumerate(row) if at != rater and np.isfinite(value)]
            if others and np.isfinite([answer, row[rater]]).all():
                mine, theirs = (
                    -np.sqrt(np.mean(np.square(np.subtract(one, others))))
                    for one in (answer, row[rater])
                )
                wins.append((mine >= theirs, theirs >= mine))
        judge_wins, rater_wins = np.array(wins, dtype=float).T
        p = stats.ttest_1samp(rater_wins - judge_wins, epsilon, alternative="less").pvalue
        found.append((p, judge_wins.mean()))
    return np.array(found).T


@pytest.mark.parametrize("seed", range(4))
def test_the_figures_are_those_of_the_published_procedure(make_ratings, draw_values, seed):
    values = draw_values(seed, (40, 3, 5), gaps=0.3)
    judge = values[..., 0].ravel()
    found = replacement(judge, make_ratings(values[..., 1:]), 0.15).judge
    p, advantage = as_published(judge, values[..., 1:].reshape(-1, 4), 0.15)
    assert [one.p_independent for one in found.by_rater.values()] == pytest.approx(p)
    assert found.advantage == pytest.approx(advantage.mean())
    won = stats.false_discovery_control(p, method="by") <= 0.05
    assert found.winning_rate_independent == won.mean() >= found.winning_rate


@given(st.lists(st.floats(0, 1), min_size=1, max_size=12))
@settings(derandomize=True, max_examples=40, deadline=None)
def test_the_correction_is_scipys(p):
    expected = stats.false_discovery_control(p, method="by")
    assert benjamini_yekutieli(np.array(p)) == pytest.approx(expected)


def test_another_rater_passes_and_a_shuffled_one_fails(make_ratings, draw_values):
    values = draw_values(0, (200, 5, 4), severity=0)
    ratings, judge = make_ratings(values[..., 1:]), values[..., 0].ravel()
    assert replacement(judge, ratings, 0.1).verdict == Verdict.YES
    shuffled = np.random.default_rng(0).permutation(judge)
    assert replacement(shuffled, ratings, 0.1).verdict == Verdict.NO


def test_errors_that_gather_in_passages_do_not_pass_by_luck(make_ratings):
    rng, passes = np.random.default_rng(0), []
    for _ in range(200):
        truth = rng.integers(1, 6, (50, 15)).astype(float)
        # Wrong on a tenth of the questions, which is just too many.
        wrong = (rng.random((50, 1)) < 0.25) & (rng.random(truth.shape) < 0.4)
        judge = np.where(wrong, truth % 5 + 1, truth).ravel()
        found = replacement(judge, make_ratings(truth[..., None].repeat(3, axis=2)), 0.1).judge
        passes.append((found.passed, found.winning_rate_independent >= 0.5))
    clustered, independent = np.mean(passes, axis=0)
    assert clustered < 0.08
    assert independent > 0.15


def test_on_skewed_ratings_only_a_judge_who_finds_the_faults_counts(make_ratings):
    truth = np.where(np.random.default_rng(0).random((300, 5, 1)) < 0.04, 1.0, 3.0)
    ratings = make_ratings(truth.repeat(3, axis=2), high=3)
    lazy = replacement(np.full(truth.size, 3.0), ratings, 0.1)
    assert (lazy.judge.passed, lazy.constant, lazy.verdict) == (True, 3, Verdict.UNINFORMATIVE)
    assert replacement(truth.ravel(), ratings, 0.1).verdict == Verdict.YES


@pytest.mark.parametrize("shape", [(29, 1, 3), (4, 20, 3), (100, 3, 1)])
def test_few_questions_passages_or_raters_give_no_verdict(make_ratings, draw_values, shape):
    values = draw_values(0, shape)
    found = replacement(values[..., 0].ravel(), make_ratings(values), 0.2)
    assert found.verdict == Verdict.TOO_FEW
    assert np.isnan(found.judge.winning_rate)


def test_scores_become_answers_that_a_rater_could_give(make_ratings):
    ratings = make_ratings(np.array([1, 3, 3, 3, 3.0])[:, None, None], high=3)
    answers, foreign = on_scale(np.array([1.4, 2.5, 2.9, 3.2, np.nan]), ratings)
    np.testing.assert_array_equal(answers, [1, 3, 3, 3, np.nan])
    assert not foreign
    answers, foreign = on_scale(np.array([0.9, 0.6, 0.8, 0.95, 0.7]), ratings)
    assert (answers.tolist(), foreign) == ([3, 1, 3, 3, 3], True)


def test_a_judge_on_a_shorter_scale_is_matched_by_rank(make_ratings):
    scores = np.array([1, 3, 5.0])
    seven_points = make_ratings(np.array([1, 4, 7.0])[:, None, None], high=7)
    answers, foreign = on_scale(scores, seven_points, judged_on=(1, 5))
    assert (answers.tolist(), foreign) == ([1, 4, 7], True)
    answers, foreign = on_scale(scores, seven_points, judged_on=(1, 7))
    assert (answers.tolist(), foreign) == ([1, 3, 5], False)
    slider = make_ratings(np.array([10, 50, 90.0])[:, None, None], high=100)
    answers, foreign = on_scale(scores, slider)
    assert (answers.tolist(), foreign) == ([10, 50, 90], True)
