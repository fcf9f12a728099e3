"""An interim analysis of a search for the best system: who leads, and who could still win.

A rival is cleared once "it beats the leader by the margin or more" is rejected. The search ends
when one system has cleared all others. A wrong winner must have cleared the true best, so the
error rate is spread over the systems less one, and over the analyses, whoever was rated when.

No system can beat the top of the scale, so a leader that clears the top has cleared them all.
"""

from dataclasses import dataclass, replace
from math import log

import numpy as np
from scipy import special

from qgeval.analysis.cells import Cells, Side, ratio, row_sums
from qgeval.analysis.data import Codes, Floats, Mask, Ratings, cross, divide, group_sums
from qgeval.analysis.intervals import ALPHA

# A rater's leniency cancels in a difference but not against the top, and harsh raters are rare.
_TRUST_IN_A_LEVEL = 0.5
_NEWTON_STEPS = 5
# Keeps the logarithm finite for a passage at the scale's very end.
_NEARLY_ALL = 0.99


@dataclass(frozen=True)
class Verdict:
    """Each array has an entry for every system, the leader included."""

    leader: int
    # The leader's mean less the system's, on the passages that both have; NaN with none.
    behind: Floats
    passages: Codes
    # Whether the system could still beat the leader by the margin.
    is_rival: Mask
    # Whether clearing the top of the scale promises to cost less than clearing each rival.
    goes_alone: bool

    @property
    def answered(self) -> bool:
        return not self.is_rival.any()

    @property
    def staying(self) -> set[int]:
        """The systems to rate in the next stage."""
        return {self.leader, *([] if self.goes_alone else np.flatnonzero(self.is_rival).tolist())}


def least_evidence(systems: int) -> float:
    """The log likelihood ratio that suffices when all differences seen are alike."""
    return log((systems - 1) / ALPHA)


def passages_for_a_tie(systems: int, span: float, margin: float) -> float:
    """Even systems that always tie take about this many passages, since the next could differ."""
    return least_evidence(systems) * span / margin


def analyse_interim(ratings: Ratings, margin: float, analyses: int) -> Verdict:
    """`analyses` is the most that the search can have. The design's clusters are all passages."""
    systems = int(ratings.design.system.max()) + 1
    if not len(ratings):
        others = np.arange(systems) > 0
        return Verdict(0, np.full(systems, np.nan), np.zeros(systems, np.intp), others, False)
    level = ALPHA / (systems - 1) / analyses
    needed = max(least_evidence(systems), float(special.ndtri(level)) ** 2 / 2)
    return judge(ratings, margin, level, needed)


def judge(ratings: Ratings, margin: float, level: float, needed: float) -> Verdict:
    """Clearing takes `needed` evidence from the passages, and the raters' assent at `level`."""
    table = _Table.of(ratings)
    leader = _leader(table.items, table.means)
    table, span = table.with_ideal(leader, ratings.high), ratings.high - ratings.low
    weight = np.minimum(table.items, table.items[:, [leader]])
    gaps = table.means[:, [leader]] - table.means
    behind = divide((weight * gaps).sum(0), weight.sum(0))
    evidence = _evidence(gaps + margin, weight, span - margin)
    evidence[-1] *= _TRUST_IN_A_LEVEL
    half_widths = table.half_widths(leader, weight, level)
    cleared = (evidence >= needed) & (behind + margin > half_widths)
    cleared[leader] = True
    is_rival = ~(cleared[:-1] | cleared[-1])
    # Passages that the leader has alone are lost to the comparisons, should it fall short.
    left = ratings.design.cluster.max() - ratings.cluster.max()
    has_spare = left >= 3 * passages_for_a_tie(len(is_rival), span, margin)
    goes_alone = bool(has_spare and -behind[-1] < margin / 3)
    return Verdict(leader, behind[:-1], np.count_nonzero(weight, axis=0)[:-1], is_rival, goes_alone)


@dataclass(frozen=True)
class _Table:
    """A column for each system. A cell is one rater's share of one passage."""

    # By cell. The weights of one item's ratings add up to 1.
    weights: Floats
    sums: Floats
    passage: Codes
    rater: Codes
    # By passage: the number of rated items, and their mean or 0.
    items: Floats
    means: Floats

    @classmethod
    def of(cls, ratings: Ratings) -> "_Table":
        systems = int(ratings.design.system.max()) + 1
        cell = cross(ratings.cluster, ratings.rater)
        cells = int(cell.max()) + 1
        passage, rater = np.zeros((2, cells), np.intp)
        passage[cell], rater[cell] = ratings.cluster, ratings.rater
        weight = 1 / np.bincount(ratings.item)[ratings.item]
        place = cell * systems + ratings.design.system[ratings.item]
        weights, sums = (
            group_sums(place, values, cells * systems).reshape(cells, systems)
            for values in (weight, weight * ratings.value)
        )
        items = row_sums(passage, weights)
        return cls(weights, sums, passage, rater, items, ratio(row_sums(passage, sums), items))

    def with_ideal(self, leader: int, top: float) -> "_Table":
        """With one more system, which gets the top rating wherever the leader was rated."""
        weights, items = self.weights[:, leader], self.items[:, leader]
        return replace(
            self,
            weights=np.c_[self.weights, weights],
            sums=np.c_[self.sums, top * weights],
            items=np.c_[self.items, items],
            means=np.c_[self.means, top * (items > 0)],
        )

    def half_widths(self, leader: int, weight: Floats, level: float) -> Floats:
        """How far each lead may be too high, allowing for both passages and raters."""
        share = ratio(weight, weight.sum(0))

        def side(systems: slice) -> Side:
            factor = ratio(share, self.items[:, systems])[self.passage]
            return Side(factor * self.weights[:, systems], factor * self.sums[:, systems])

        sides = [side(slice(leader, leader + 1)), side(slice(None))]
        variance = Cells(self.passage, self.rater, sides).variance()
        # The last column compares the leader with the top of the scale, not with a system.
        is_rival = np.isfinite(variance.by_rater)
        is_rival[[leader, -1]] = False
        between_systems = replace(variance, by_rater=np.where(is_rival, variance.by_rater, np.nan))
        pooled = between_systems.pooled(systems=1 + int(is_rival.sum()))
        half_widths = np.where(is_rival, pooled.half_width(level), variance.half_width(level))
        # One rater says nothing of how others would rate.
        return np.where(np.isfinite(variance.by_rater), half_widths, np.inf)


def _leader(items: Floats, means: Floats) -> int:
    """The system that its worst comparison leaves least far behind."""
    has = (items > 0).astype(float)
    # The lesser of two counts is slow for all pairs, and their geometric mean chooses as well.
    root = np.sqrt(items)
    ahead = (root * means).T @ root
    leads = np.where(has.T @ has > 0, ratio(ahead - ahead.T, root.T @ root), np.inf)
    np.fill_diagonal(leads, np.inf)
    worst = leads.min(axis=1).round(12)
    return int(np.lexsort((has.sum(0), np.where(np.isfinite(worst), worst, -np.inf)))[-1])


def _evidence(excess: Floats, weight: Floats, deepest: float) -> Floats:
    """The empirical log likelihood ratio of each column against a mean of zero or less.

    The null may put weight on a passage of the usual size at `-deepest`, though none was seen.
    That is what keeps skewed ratings from looking surer than they are.
    """
    terms = excess * ratio(weight * np.count_nonzero(weight, axis=0), weight.sum(0))
    most = _NEARLY_ALL / np.maximum(deepest, -terms.min(axis=0))
    stake = np.zeros(terms.shape[1])
    for _ in range(_NEWTON_STEPS):
        slopes = terms / (1 + stake * terms)
        stake = np.clip(stake + ratio(slopes.sum(0), (slopes**2).sum(0)), 0, most)
    return np.asarray(np.log1p(stake * terms).sum(0))
