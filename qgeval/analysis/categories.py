"""Responses that are categories: each system's share of each, and where systems differ."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from qgeval.analysis.data import Estimate, Ratings, varies
from qgeval.analysis.systems import Difference, system_differences, system_means


@dataclass(frozen=True)
class Category:
    shares: dict[int, Estimate]
    # Their `p_adjusted` allows for all pairs of systems and all categories.
    differences: list[Difference]


def compare_categories(chosen: Mapping[str, Ratings]) -> dict[str, Category]:
    """`chosen` has a rating of 1 or 0 for each category and response.

    A share is a mean of such ratings, so its tests allow for passages and raters too.
    """
    tests = _distinct_tests(chosen)
    categories = {}
    for label, ratings in chosen.items():
        differences = [
            replace(pair, p_adjusted=float(np.minimum(1, tests * pair.p_adjusted)))
            for pair in system_differences(ratings)
        ]
        categories[label] = Category(system_means(ratings), differences)
    return categories


def _distinct_tests(chosen: Mapping[str, Ratings]) -> int:
    """A category and its opposite share a test, and one that never varies has none."""
    values = [ratings.value for ratings in chosen.values() if varies(ratings.value)]
    return max(1, len({(value == value[0]).tobytes() for value in values}))
