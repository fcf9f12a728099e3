import numpy as np
import pytest

from qgeval.analysis.raters import rater_profiles, self_agreement


def test_profiles_compare_each_rater_with_the_rest(make_ratings):
    values = np.array([[1, 2, 2], [3, 4, 5], [4, 4, 5], [2, np.nan, np.nan]])
    found = rater_profiles(make_ratings(values[:, None]))[0]
    assert (found.severity.estimate, found.severity.n) == (pytest.approx(1), 3)
    assert found.agreement.estimate == pytest.approx(1 / 6)
    assert found.correlation == pytest.approx(np.corrcoef([1, 3, 4], [2, 4.5, 4.5])[0, 1])


def test_self_agreement_counts_equal_repeats(make_ratings):
    first = make_ratings([[[1]], [[2]], [[3]], [[4]]])
    same, moved = self_agreement(first, np.array([1.0, 2, 3, 1]))[0]
    assert (same.estimate, same.n, moved) == (0.75, 4, 0.75)
