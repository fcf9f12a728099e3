"""Responses that are categories: each system's share of each, and where systems differ."""

from dataclasses import dataclass, replace

import numpy as np

from qgeval.analysis.data import Estimate, Ratings
from qgeval.analysis.systems import Difference, system_differences, system_means


@dataclass(frozen=True)
class Category:
    value: int
    shares: dict[int, Estimate]
    # Their `p_adjusted` allows for all pairs of systems and all categories.
    differences: list[Difference]


def compare_categories(responses: Ratings) -> list[Category]:
    """A share is a mean rating of 0 or 1, so its tests allow for passages and raters too."""
    values = np.unique(responses.value)
    # With two categories, both tests are the same test.
    tests = 1 if len(values) <= 2 else len(values)
    categories = []
    for value in values:
        is_chosen = (responses.value == value).astype(np.float64)
        chosen = replace(responses, value=is_chosen, low=0, high=1)
        differences = [
            replace(pair, p_adjusted=float(np.minimum(1, tests * pair.p_adjusted)))
            for pair in system_differences(chosen)
        ]
        categories.append(Category(int(value), system_means(chosen), differences))
    return categories
