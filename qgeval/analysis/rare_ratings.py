"""Score intervals for ratings that pile up on one value.

If few clusters depart from the usual value, the sample's variance is too small whenever the
estimate is. So a limit uses the variance that the truth would have if it lay at that limit, as
Wilson's interval does for a proportion.
"""

from dataclasses import dataclass

import numpy as np

from qgeval.analysis.data import Floats

# The weight of an imagined departure by the whole scale. It matters where hardly any were seen.
_UNSEEN = 0.25


@dataclass(frozen=True)
class Departures:
    """How clusters depart from the usual value. Each array has an entry for every figure."""

    clusters: Floats
    # The size of a typical departure, as a share of the mean over the clusters.
    step: Floats

    @classmethod
    def of(cls, departures: Floats, clusters: Floats, span: float) -> "Departures":
        """From a row for each cluster. Each figure borrows one typical departure from all."""
        squares = (departures**2).sum(0) * clusters**2
        sizes = np.abs(departures).sum(0) * clusters
        typical = (squares.sum() + _UNSEEN * span**2) / (sizes.sum() + _UNSEEN * span)
        return cls(clusters, (squares + typical**2) / (sizes + typical) / clusters)

    @property
    def least_variance(self) -> Floats:
        """Even clusters that all give one value leave it open by half a step."""
        return (self.step / 2) ** 2

    def upper_limit(self, distance: Floats, critical: Floats | float) -> Floats:
        """For an estimate this far above the usual value; NaN if the truth cannot lie above that.

        A truth at d has a variance of at least d * step - d^2 / clusters.
        """
        square = 1 + critical**2 / self.clusters
        linear = distance + critical**2 * self.step / 2
        discriminant = linear**2 - square * distance**2
        root = np.sqrt(np.where((discriminant >= 0) & (linear > 0), discriminant, np.nan))
        return np.asarray((linear + root) / square)
