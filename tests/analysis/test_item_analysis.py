import numpy as np
import pytest
from scipy import stats

from qgeval.analysis.data import Design, Ratings
from qgeval.analysis.item_analysis import difficulty, discrimination, rest_scores, whole_test


@pytest.mark.parametrize("right", [0, 7, 30])
def test_difficulty_has_scipys_wilson_interval(right):
    found = difficulty(np.arange(30) < right)
    expected = stats.binomtest(right, 30).proportion_ci(method="wilson")
    assert (found.low, found.high) == pytest.approx(tuple(expected))


def test_discrimination_has_scipys_interval_and_is_undefined_if_all_are_right():
    rng = np.random.default_rng(0)
    rest = rng.normal(size=40)
    chose = rest + rng.normal(size=40) > 0
    found, expected = discrimination(chose, rest), stats.pearsonr(1.0 * chose, rest)
    assert found.estimate == pytest.approx(expected.statistic)
    assert (found.low, found.high) == pytest.approx(tuple(expected.confidence_interval()))
    assert np.isnan(discrimination(np.ones(40, bool), rest).estimate)


def test_a_rater_who_had_an_easy_question_seems_no_abler():
    """Besides question 0, one has a question that all pass, and the other one that all fail."""
    item, rater = np.array([0, 0, 1, 2]), np.array([0, 1, 0, 1])
    design = Design(np.arange(3), np.arange(3), np.zeros(3, int))
    answers = Ratings(item, item, rater, np.array([1.0, 0, 1, 0]), design, 0, 1)
    assert rest_scores(answers)[:2].tolist() == [0, 0]
    assert whole_test(answers) is None
