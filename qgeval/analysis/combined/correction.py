"""Correcting figures from ratings by as much as the sample's scores show it to be unusual.

The estimate is the ratings' own, less a weight times the gap in the scores. This is PPI++
(Angelopoulos, Duchi and Zrnic, 2023), with clusters as the observations.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from qgeval.analysis.cells import Cells, ratio
from qgeval.analysis.combined.sample import Gaps
from qgeval.analysis.contrasts import Contrasts, side_by_side
from qgeval.analysis.data import Floats, Mask, Ratings
from qgeval.analysis.rare_ratings import Departures
from qgeval.analysis.variance import Variance


@dataclass(frozen=True)
class Correction:
    """For a family of figures, which share one weight."""

    weight: float
    # For each figure, whether the scores have any part in it, and how far they move it.
    uses_scores: Mask
    shift: Floats
    # A row for each cluster: what it adds to each figure's error, before and after.
    before: Floats
    after: Floats

    @classmethod
    def of(cls, cells: Sequence[Cells], gaps: Gaps, figures: Floats) -> "Correction":
        """`figures` has a column for each of the cells', with the weight of every system in it."""
        of_ratings = side_by_side([one.departures(one.estimate) for one in cells])
        of_scores = gaps.by_cluster @ figures
        of_ratings = np.pad(of_ratings, [(0, len(of_scores) - len(of_ratings)), (0, 0)])
        products, squares = (of_ratings * of_scores).sum(1), (of_scores**2).sum(1)
        by_figure = gaps.variance_by_chance(figures)
        by_chance = float(by_figure.sum())

        weight = float(_weight(products.sum(), squares.sum(), by_chance))
        # Each cluster is judged by the weight that the others give, so tuning earns no precision.
        without_each = _weight(products.sum() - products, squares.sum() - squares, by_chance)
        after = of_ratings - without_each[:, None] * of_scores
        return cls(weight, by_figure > 0, -weight * (gaps.gap @ figures), of_ratings, after)

    def unexplained(self, ratings: Ratings, gaps: Gaps) -> Ratings:
        """The ratings less the weighted scores."""
        return replace(ratings, value=ratings.value - self.weight * gaps.scores[ratings.item])

    def applied(self, plain: Contrasts, left_over: Variance, low: float, high: float) -> Contrasts:
        """The figures lie between `low` and `high`.

        `left_over` is the variance of the `unexplained` ratings, which show how raters differ.
        """
        variance, departures = plain.variance, plain.departures
        squares = (self.after**2).sum(0)
        leverage = 1 + ratio(np.ones(1), variance.cluster_df)
        by_cluster = variance.by_cluster + leverage * (squares - (self.before**2).sum(0))
        by_cluster = np.maximum(by_cluster, np.maximum(squares, departures.least_variance))
        # The allowance for rare ratings shrinks as the variance does.
        left = np.fmin(by_cluster / variance.by_cluster, 1)
        of_raters = {
            name: np.where(self.uses_scores, getattr(left_over, name), getattr(variance, name))
            for name in ("by_rater", "by_chance", "rater_df")
        }
        return replace(
            plain,
            estimate=np.clip(plain.estimate + self.shift, low, high),
            variance=replace(variance, by_cluster=by_cluster, **of_raters),
            by_cluster=self.after,
            departures=Departures(departures.clusters / left, departures.step * left),
        )


def _weight(products: Floats, squares: Floats, by_chance: float) -> Floats:
    """The slope of ratings on scores, but never negative.

    Scores that hardly vary in the sample would give a wild slope, so they are taken to vary at
    least as much as all the scores do.
    """
    return ratio(np.maximum(products, 0), np.maximum(squares, by_chance))
