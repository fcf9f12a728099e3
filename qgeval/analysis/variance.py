"""The uncertainty of figures that depend on both which clusters and which raters were drawn.

The variance is that between clusters, plus whatever raters differ by beyond chance (Obuchowski and
Rockette, 1995). Each part gets its own t quantile (Banerjee, 1961), since three raters say far less
about raters than 200 passages say about passages.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy import special

from qgeval.analysis.data import Floats, divide
from qgeval.analysis.intervals import ALPHA

# Two or three raters often agree by luck. So the estimate of the rater-by-system variance starts
# from one more rater, for whom it is this share of the variance of one cluster's difference.
_PRIOR_RATER_BY_SYSTEM = 0.01

_DF = np.geomspace(1e6, 1, 400)
_CRITICAL = special.stdtrit(_DF, 1 - ALPHA / 2)


@dataclass(frozen=True)
class Variance:
    """Each array has an entry for every figure."""

    # The variance if clusters, or raters, were the independent units. NaN where there is only one.
    by_cluster: Floats
    by_rater: Floats
    # What `by_rater` would be on average if all raters were alike.
    by_chance: Floats
    cluster_df: Floats
    rater_df: Floats

    def with_raters_fixed(self) -> "Variance":
        nothing = np.zeros_like(self.by_rater)
        return replace(self, by_rater=nothing, by_chance=nothing)

    def pooled(self, systems: int) -> "Variance":
        """For the differences between so many systems, along the last axis.

        All pairs together show the rater-by-system variance better than one does. A pair that
        divides the raters more than the others do keeps its own, and fewer degrees of freedom.
        """
        excess = self.by_rater - self.by_chance
        known = np.isfinite(excess)
        usual = divide(np.nansum(excess, axis=-1, keepdims=True), known.sum(-1, keepdims=True))
        expected = self.by_chance + np.fmax(usual, 0)
        by_rater = self.by_rater
        if systems > 2:
            by_rater = np.maximum(by_rater, (by_rater + expected) / 2)
        likeness = np.fmin(divide(expected, by_rater), 1)
        df = self.rater_df * (1 + (systems - 2) * likeness**2)

        clusters_per_rater = divide(self.cluster_df + 1, self.rater_df + 1)
        prior = self.by_chance + _PRIOR_RATER_BY_SYSTEM * self.by_cluster * clusters_per_rater
        # The imagined rater is no evidence, and so adds no degree of freedom.
        return replace(self, by_rater=(df * by_rater + prior) / (df + 1), rater_df=df)

    def standard_error(self) -> Floats:
        return np.asarray(np.sqrt(self.by_cluster + np.fmax(0, self.by_rater - self.by_chance)))

    def half_width(self, tail: float = ALPHA / 2) -> Floats:
        """The distance to a limit that the truth lies beyond with a chance of `tail`."""
        scale, df = self._t_distribution()
        return np.asarray(-scale * special.stdtrit(df, tail))

    def p_value(self, distance: Floats) -> Floats:
        """Two-sided."""
        scale, df = self._t_distribution()
        return np.asarray(2 * special.stdtr(df, -divide(np.abs(distance), scale)))

    def _t_distribution(self) -> tuple[Floats, Floats]:
        """The scale and degrees of freedom of the one that has Banerjee's 95% interval."""
        for_clusters = _critical(self.cluster_df) ** 2
        beyond = _critical(self.rater_df) ** 2 * self.by_rater - for_clusters * self.by_chance
        half_width = np.sqrt(for_clusters * self.by_cluster + np.fmax(0, beyond))
        critical = np.nan_to_num(divide(half_width, self.standard_error()))
        df = np.interp(critical, _CRITICAL, _DF)
        return half_width / _critical(df), df


def _critical(df: Floats) -> Floats:
    return np.asarray(special.stdtrit(np.maximum(df, 1), 1 - ALPHA / 2))
