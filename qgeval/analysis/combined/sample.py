"""How a sample's scores differ from those of all the items that it was drawn from."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from qgeval.analysis.cells import ratio
from qgeval.analysis.data import Codes, Design, Floats, Mask, distinct, group_sums, midranks

# A random sample is taken for another kind at most this often.
_FALSE_ALARMS = 0.001


@dataclass(frozen=True)
class Gaps:
    """The sample's mean score less that of all items. There is a gap for every system.

    In a random sample a gap is zero on average, however biased the scores are.
    """

    # Every item's own.
    scores: Floats
    gap: Floats
    # A row for each cluster: what it adds to the gap's error.
    by_cluster: Floats
    # The gaps' covariances over random samples of inputs.
    by_chance: Floats

    @classmethod
    def of_systems(cls, scores: Floats, sampled: Mask, design: Design, systems: int) -> "Gaps":
        """Every item has a score. A system with no items in the sample gets a gap of zero."""
        system = design.system
        is_drawn, ones = sampled.astype(np.float64), np.ones(len(scores))
        drawn = group_sums(system, is_drawn, systems)
        total = np.where(drawn > 0, group_sums(system, ones, systems), 0.0)
        sample_mean, in_sample = _mean_and_residuals(scores, ratio(is_drawn, drawn[system]), system)
        mean, in_all = _mean_and_residuals(scores, ratio(ones, total[system]), system)

        by_input = _sums(design.input, system, in_all, systems)
        by_input *= np.sqrt(ratio(total - drawn, drawn))
        gap = np.pad(sample_mean - mean, (0, systems - len(mean)))
        by_cluster = _sums(design.cluster, system, in_sample - in_all, systems)
        return cls(scores, gap, by_cluster, by_input.T @ by_input)

    def variance_by_chance(self, figures: Floats) -> Floats:
        """`figures` has a column for each, with the weight of every system in it."""
        return np.asarray((figures * (self.by_chance @ figures)).sum(0))


def is_unlike_the_rest(scores: Floats, sampled: Mask, design: Design) -> bool:
    """Whether some system's sampled scores are too high, low, extreme or middling for chance."""
    systems = int(design.system.max()) + 1
    ranks = np.empty(len(scores))
    for system in np.unique(design.system):
        own = design.system == system
        ranks[own] = midranks(scores[own])
    df = max(distinct(design.cluster[sampled]) - 1, 1)
    measures = ranks, np.abs(ranks - 0.5)
    critical = -special.stdtrit(df, _FALSE_ALARMS / 2 / systems / len(measures))
    for values in measures:
        gaps = Gaps.of_systems(values, sampled, design, systems)
        variance = np.maximum((gaps.by_cluster**2).sum(0), gaps.by_chance.diagonal())
        if (np.abs(gaps.gap).round(9) > critical * np.sqrt(variance)).any():
            return True
    return False


def _mean_and_residuals(scores: Floats, shares: Floats, system: Codes) -> tuple[Floats, Floats]:
    means = group_sums(system, shares * scores)
    # Scores that never vary must leave exact zeros, and not the rounding errors of their mean.
    is_mean = np.isclose(scores, means[system], rtol=1e-10, atol=0)
    return means, np.where(is_mean, 0, shares * (scores - means[system]))


def _sums(group: Codes, system: Codes, values: Floats, systems: int) -> Floats:
    """A row for each group, and a column for each system."""
    size = (int(group.max()) + 1) * systems
    return group_sums(group * systems + system, values, size).reshape(-1, systems)
