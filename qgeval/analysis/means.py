"""Means, with intervals that allow for both clusters and raters."""

from collections.abc import Callable, Sequence

import numpy as np

from qgeval.analysis.cells import Cells, Terms
from qgeval.analysis.contrasts import Contrasts
from qgeval.analysis.data import Estimate, Floats, distinct

ONE_CLUSTER = "No interval: it rests on one passage."
ONE_RATER = "One rater: the interval does not allow for how others would rate."


def mean_interval(terms: Terms, low: float, high: float) -> Estimate:
    """The mean of values that lie between `low` and `high`."""
    return mean_intervals([terms], low, high)[0]


def mean_intervals(
    groups: Sequence[Terms],
    low: float,
    high: float,
    interim_analyses: int = 1,
    raters_fixed: bool = False,
    usual: Callable[[Terms], float] = lambda terms: commonest(terms.value),
) -> list[Estimate]:
    """The means of several groups of ratings on one scale. `usual` finds where a group piles up."""
    if not groups:
        return []
    figures = ((Cells.of([terms]), usual(terms)) for terms in groups)
    means = Contrasts.of(figures, high - low)
    if raters_fixed:
        means = means.with_raters_fixed()
    lows, highs = np.clip(means.limits(interim_analyses), low, high).tolist()
    return [
        Estimate(terms.mean, lower, upper, round(terms.total), _note(terms))
        for terms, lower, upper in zip(groups, lows, highs, strict=True)
    ]


def commonest(values: Floats) -> float:
    points, counts = np.unique(values, return_counts=True)
    return float(points[counts.argmax()])


def _note(terms: Terms) -> str:
    if distinct(terms.cluster) == 1:
        return ONE_CLUSTER
    return ONE_RATER if distinct(terms.rater) == 1 else ""
