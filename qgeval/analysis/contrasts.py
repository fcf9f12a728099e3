"""Intervals and tests for a family of means, or of differences between two means."""

from collections.abc import Iterable
from dataclasses import dataclass, fields, replace

import numpy as np
from scipy import special

from qgeval.analysis.cells import Cells
from qgeval.analysis.data import Floats
from qgeval.analysis.intervals import ALPHA
from qgeval.analysis.rare_ratings import Departures
from qgeval.analysis.variance import Variance

# Set by simulation, so that means keep their coverage with ten unlike raters.
_UNSEEN_RATERS = 3


@dataclass(frozen=True)
class Contrasts:
    """Each array has an entry for every figure."""

    estimate: Floats
    # Where the ratings pile up: a mean's commonest rating, or zero for a difference.
    usual: Floats
    variance: Variance
    # A row for each cluster: what it adds to the estimate's distance from the usual value.
    by_cluster: Floats
    departures: Departures
    are_means: bool

    @classmethod
    def of(cls, figures: Iterable[tuple[Cells, float]], span: float) -> "Contrasts":
        """From cells and their usual value, on a scale whose ends are `span` apart."""
        estimates, usuals, variances, columns = [], [], [], []
        for cells, usual in figures:
            estimates.append(cells.estimate)
            usuals.append(np.full_like(cells.estimate, usual))
            variances.append(cells.variance())
            columns.append(cells.departures(usual))
        parts = ([getattr(one, part.name) for one in variances] for part in fields(Variance))
        variance = Variance(*map(np.concatenate, parts))
        by_cluster = side_by_side(columns)
        departures = Departures.of(by_cluster, variance.cluster_df + 1, span or 1.0)
        floored = np.maximum(variance.by_cluster, departures.least_variance)
        return cls(
            estimate=np.concatenate(estimates),
            usual=np.concatenate(usuals),
            variance=replace(variance, by_cluster=floored),
            by_cluster=by_cluster,
            departures=departures,
            are_means=len(cells.sides) == 1,
        )

    def with_raters_fixed(self) -> "Contrasts":
        return replace(self, variance=self.variance.with_raters_fixed())

    def pooled(self, systems: int) -> "Contrasts":
        return replace(self, variance=self.variance.pooled(systems))

    def p_values(self) -> Floats:
        """Two-sided, against zero."""
        return self.variance.p_value(self.estimate)

    def limits(self, interim_analyses: int = 1) -> tuple[Floats, Floats]:
        """Of 95% intervals that hold at whichever of so many analyses a study stopped."""
        tail = ALPHA / 2 / interim_analyses
        half_width = self.variance.half_width(tail)
        critical: Floats | float = -float(special.ndtri(tail))
        if self.are_means:
            critical = self._critical_for_means(half_width)

        def upper(distance: Floats) -> Floats:
            plain = distance + half_width
            widened = np.fmax(plain, self.departures.upper_limit(distance, critical))
            # Only away from the usual value, so that the interval agrees with the test of zero.
            return np.where(plain >= 0, widened, plain)

        distance = self.estimate - self.usual
        return self.usual - upper(-distance), self.usual + upper(distance)

    def _critical_for_means(self, half_width: Floats) -> Floats:
        """A few harsh raters give most of the rare ratings, and a small panel may lack them.

        That matters as far as each cluster has raters of its own.
        """
        variance = self.variance
        nested = np.minimum(variance.by_chance / variance.by_cluster, 1)
        inflation = 1 + _UNSEEN_RATERS * nested / np.maximum(variance.rater_df, 1)
        return np.asarray(half_width * np.sqrt(inflation / variance.by_cluster))


def side_by_side(tables: list[Floats]) -> Floats:
    """Tables that lack the last clusters get zeros there."""
    joined = np.zeros((max(map(len, tables)), sum(table.shape[1] for table in tables)))
    start = 0
    for table in tables:
        rows, columns = table.shape
        joined[:rows, start : start + columns] = table
        start += columns
    return joined
