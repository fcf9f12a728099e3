"""Systems' strengths and their differences, with intervals that allow for clusters and raters.

To first order, a strength is a sum of what each judgement adds to it. So it takes the same
variance as a mean of ratings does, and a ranking's pairs count together, as one observation.
"""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property

import numpy as np
from scipy.special import expit

from qgeval.analysis.cells import Cells, Side, ratio
from qgeval.analysis.data import Codes, Floats, cross, group_sums
from qgeval.analysis.intervals import ALPHA, holm
from qgeval.analysis.max_t import FLIPS, max_t_adjusted
from qgeval.analysis.preferences.bradley_terry import count_wins, fit_bradley_terry
from qgeval.analysis.preferences.data import Judgements
from qgeval.analysis.variance import Variance

# The pairs of more systems than this would fill the memory, and no report could show them.
MOST_SYSTEMS = 200
# The max-T correction holds numbers for each pair, by cluster and by flip. Beyond so many, Holm's
# is used.
_MOST_FLIPPED = 20_000_000


@dataclass(frozen=True)
class Tests:
    """Each array has an entry for every pair of systems."""

    low: Floats
    high: Floats
    p: Floats
    p_adjusted: Floats


class Strengths:
    """Arrays follow `systems`, or else the pairs `first` and `second`, which index it."""

    def __init__(self, judgements: Judgements) -> None:
        self._judgements = judgements
        pairs = judgements.pairs
        self.systems, system = np.unique(judgements.system, return_inverse=True)
        self._pair_systems = system[pairs.first], system[pairs.second]
        self.wins = count_wins(*self._pair_systems, pairs.outcome, pairs.weight, len(self.systems))
        self.model = fit_bradley_terry(self.wins, self._copies())
        self.first, self.second = np.triu_indices(len(self.systems), 1)
        self.is_connected = self.model.group[self.first] == self.model.group[self.second]
        gap = self.model.strength[self.first] - self.model.strength[self.second]
        self.difference = np.where(self.is_connected, gap, np.nan)

    @property
    def uses_max_t(self) -> bool:
        clusters = int(self._judgements.cluster.max()) + 1
        return (clusters + FLIPS) * len(self.first) <= _MOST_FLIPPED

    @property
    def meetings(self) -> Codes:
        """How often each two systems were in one judgement."""
        meetings = np.zeros(self.wins.shape, np.intp)
        np.add.at(meetings, self._pair_systems, 1)
        return meetings + meetings.T

    def limits(self, *, raters_fixed: bool) -> tuple[Floats, Floats]:
        """Of the strengths' 95% intervals. A limit that the data do not set is NaN."""
        model, variance = self.model, self._cells.variance()
        # A strength is the gap to the group's mean, which holds the system itself.
        members = np.bincount(model.group)[model.group]
        own_part = 1 - 1 / members
        least = own_part**2 * _least_variance(np.diag(model.covariance_of_responses) / own_part**2)
        variance = replace(variance, by_cluster=np.maximum(variance.by_cluster, least))
        half_width = (variance.with_raters_fixed() if raters_fixed else variance).half_width()
        half_width = own_part * _as_wilson(half_width / own_part)
        return (
            np.where(model.never_wins, np.nan, model.strength - half_width),
            np.where(model.never_loses, np.nan, model.strength + half_width),
        )

    def tests(self, *, raters_fixed: bool) -> Tests:
        variance, by_cluster = self._differences
        if raters_fixed:
            variance = variance.with_raters_fixed()
        else:
            variance = variance.pooled(len(self.systems))
        half_width = _as_wilson(variance.half_width())
        # The inverse of `_as_wilson`, so that the test agrees with the interval.
        p = variance.p_value(2 * np.sinh(self.difference / 2))
        adjusted = holm(p)
        if by_cluster is not None:
            adjusted = max_t_adjusted(p, by_cluster, variance.cluster_df)
        one_sided = self.model.tier[self.first] != self.model.tier[self.second]
        low = np.where(one_sided & (self.difference < 0), np.nan, self.difference - half_width)
        high = np.where(one_sided & (self.difference > 0), np.nan, self.difference + half_width)
        return Tests(low, high, p, adjusted)

    def rank_ranges(self, tests: Tests) -> tuple[Codes, Codes]:
        """The best and worst rank that the corrected tests leave open to each system."""
        size, shown = len(self.systems), tests.p_adjusted < ALPHA
        ahead = np.where(self.difference > 0, self.first, self.second)[shown]
        behind = np.where(self.difference > 0, self.second, self.first)[shown]
        return 1 + np.bincount(behind, minlength=size), size - np.bincount(ahead, minlength=size)

    def _copies(self) -> Floats:
        """For each two systems, into how many judgements a response on them was copied."""
        judgements, pairs = self._judgements, self._judgements.pairs
        rows = np.bincount(judgements.response)[judgements.response]
        copies = (rows / np.bincount(judgements.judgement)[judgements.judgement])[pairs.first]
        once = count_wins(*self._pair_systems, pairs.outcome, pairs.weight / copies, len(self.wins))
        return np.maximum(ratio(self.wins + self.wins.T, once + once.T), 1)

    @cached_property
    def _cells(self) -> Cells:
        """The strengths as sums over cells, with a column for each system."""
        judgements, size = self._judgements, len(self.systems)
        pairs, (first, second) = judgements.pairs, self._pair_systems
        clusters, raters = judgements.cluster[pairs.first], judgements.rater[pairs.first]
        cell = cross(clusters, raters)
        count = int(cell.max()) + 1
        cluster, rater = np.zeros((2, count), np.intp)
        cluster[cell], rater[cell] = clusters, raters

        def by_cell(system: Codes, terms: Floats) -> Floats:
            return group_sums(cell * size + system, terms, count * size).reshape(count, size)

        strength = self.model.strength
        chance = expit(strength[first] - strength[second])
        residual = pairs.weight * (pairs.outcome - chance)
        information = pairs.weight * chance * (1 - chance)
        shares = by_cell(first, information) + by_cell(second, information)
        shares /= shares.sum(0)
        influence = (by_cell(first, residual) - by_cell(second, residual)) @ self.model.covariance
        return Cells(
            cluster, rater, [Side(shares, influence + shares * (strength - influence.sum(0)))]
        )

    @cached_property
    def _differences(self) -> tuple[Variance, Floats | None]:
        """Their variance, and each cluster's part of them if max-T is used."""
        whole = self._cells.sides[0]
        variances, parts = [], []
        # One system against the later ones at a time, which bounds the memory.
        for system in range(len(self.systems) - 1):
            own, later = slice(system, system + 1), slice(system + 1, None)
            later_side = Side(whole.shares[:, later], whole.sums[:, later])
            shares = np.broadcast_to(whole.shares[:, own], later_side.shares.shape)
            cells = replace(self._cells, sides=[Side(shares, whole.sums[:, own]), later_side])
            variances.append(cells.variance())
            if self.uses_max_t:
                parts.append(cells.departures(0))
        variance, covariance = _joined(variances), self.model.covariance_of_responses
        alone = np.diag(covariance)
        of_gaps = alone[self.first] + alone[self.second] - 2 * covariance[self.first, self.second]
        floored = np.maximum(variance.by_cluster, _least_variance(of_gaps))
        return replace(variance, by_cluster=floored), np.hstack(parts) if parts else None


def _as_wilson(half_width: Floats) -> Floats:
    """Wilson's interval for a share, in log odds. A plain one would miss lopsided results."""
    return 2 * np.arcsinh(half_width / 2)


def _least_variance(if_independent: Floats) -> Floats:
    """Judgements that all agree show no variance. This is what one tie more or less would add."""
    return np.minimum(if_independent, (if_independent / 2) ** 2)


def _joined(variances: Sequence[Variance]) -> Variance:
    parts = ([getattr(one, part.name) for one in variances] for part in fields(Variance))
    return Variance(*map(np.concatenate, parts))
