"""Which ratings of two systems are compared, and with what weights, so that like meets like."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from scipy import special

from qgeval.analysis.cells import Cells, Terms, ratio
from qgeval.analysis.data import Codes, cross, distinct, divide, group_sums
from qgeval.analysis.intervals import FEWEST_CLUSTERS, effective_count

Pairing = Literal["input", "cluster", "document", "rater", "none"]
# What else differs between two systems: a few raters each, a crowd each, or their inputs.
Confound = Literal["none", "raters", "crowds", "inputs"]

NESTED = (
    "No test: different raters rated the two systems, so the difference may lie in who rated them."
)
NESTED_CROWD = (
    "Different raters rated the two systems, so the test holds only if raters were assigned to "
    "systems at random."
)
OWN_INPUTS = (
    "The two systems were rated on different inputs, so the test holds only if inputs were "
    "assigned to systems at random."
)
_WITHIN_RATERS = "Compared within raters, since some rated one system more than the other."

# With so many raters for each system, their severities can be expected to even out.
_CROWD = 20
# Pairing that keeps less than half of the ratings is worthwhile from this share and this number.
_LEAST_SHARE, _LEAST_SHARED = 0.2, 20
# Raters or inputs count as unevenly dealt if chance would deal them so less often than this.
_UNEVEN = 0.01


@dataclass(frozen=True)
class Pair:
    first: Terms
    second: Terms
    pairing: Pairing
    note: str = ""
    confound: Confound = "none"

    @property
    def inputs(self) -> int:
        return min(distinct(self.first.input), distinct(self.second.input))

    def cells(self) -> Cells:
        sides = [self.first, self.second]
        if self.pairing not in ("document", "rater"):
            return Cells.of(sides)
        # A document's or a rater's level cancels in the difference, but not within each cluster.
        groups = [getattr(side, self.pairing) for side in sides]
        group = np.concatenate(groups)
        weight = np.r_[self.first.weight, self.second.weight]
        value = np.r_[self.first.value, self.second.value]
        level = ratio(group_sums(group, weight * value), group_sums(group, weight))
        centred = [
            replace(side, value=side.value - level[own])
            for side, own in zip(sides, groups, strict=True)
        ]
        return Cells.of(centred)


def by_input(terms: Terms) -> Terms:
    """Every input weighs the same, however many questions the system gave for it."""
    return replace(terms, weight=terms.weight / group_sums(terms.input, terms.weight)[terms.input])


def pair_up(first: Terms, second: Terms, always: bool = False) -> Pair:
    """From terms weighted `by_input`. With `always`, any shared input or cluster counts."""
    pair = _on_shared_material(first, second, always)
    if not _has_uneven_raters(pair):
        return pair
    first, second = pair.first, pair.second
    both = cross(np.r_[first.input, second.input], np.r_[first.rater, second.rater])
    mine, theirs = np.split(both, [len(first.input)])
    if _shared_share(mine, theirs) > 0.5:
        return Pair(*_matched(first, second, mine, theirs), "input", _WITHIN_RATERS)
    shared = _shared_share(first.rater, second.rater)
    if min(effective_count(np.bincount(side.rater)) for side in (first, second)) >= _CROWD:
        return pair if shared > 0.5 else replace(pair, note=NESTED_CROWD, confound="crowds")
    if shared:
        return Pair(*_matched(first, second, first.rater, second.rater), "rater", _WITHIN_RATERS)
    return replace(pair, note=NESTED, confound="raters")


def _on_shared_material(first: Terms, second: Terms, always: bool) -> Pair:
    """The inputs that both systems have, or else the clusters or the documents."""
    groupings: tuple[Pairing, ...] = ("input", "cluster", "document")
    for grouping in groupings:
        mine, theirs = getattr(first, grouping), getattr(second, grouping)
        share = _shared_share(mine, theirs)
        if (
            share > (0 if always else 0.5)
            or (share > _LEAST_SHARE and len(np.intersect1d(mine, theirs)) >= _LEAST_SHARED)
            or _unshared_groups_mislead(_group_means(first, mine), _group_means(second, theirs))
        ):
            return Pair(*_matched(first, second, mine, theirs), grouping)
    return Pair(first, second, "none", OWN_INPUTS, confound="inputs")


def _group_means(terms: Terms, group: Codes) -> dict[int, float]:
    means = divide(group_sums(group, terms.weight * terms.value), group_sums(group, terms.weight))
    return {code: means[code] for code in np.unique(group).tolist()}


def _unshared_groups_mislead(first: dict[int, float], second: dict[int, float]) -> bool:
    """Whether the systems' gap is another on the groups that they share than on the rest.

    Then one system had the easier groups, and only the shared ones can be compared, however few.
    """
    gaps = np.array([first[group] - second[group] for group in first if group in second])
    only_first = np.array([mean for group, mean in first.items() if group not in second])
    only_second = np.array([mean for group, mean in second.items() if group not in first])
    if len(gaps) < FEWEST_CLUSTERS or min(len(only_first), len(only_second)) < 2:
        return False
    discrepancy = gaps.mean() - (only_first.mean() - only_second.mean())
    variance = sum(part.var(ddof=1) / len(part) for part in (gaps, only_first, only_second))
    critical = special.stdtrit(len(gaps) - 1, 1 - _UNEVEN / 2)
    return bool(abs(discrepancy) > critical * np.sqrt(variance))


def _shared_share(mine: Codes, theirs: Codes) -> float:
    """The share of ratings in groups that both have, for the system with the greater share."""
    shares = np.isin(mine, theirs, kind="table").mean(), np.isin(theirs, mine, kind="table").mean()
    return float(max(shares))


def _matched(first: Terms, second: Terms, mine: Codes, theirs: Codes) -> tuple[Terms, Terms]:
    """Each group weighs the same on both sides: as much as on the side that has less of it."""
    size = max(mine.max(), theirs.max()) + 1
    totals = group_sums(mine, first.weight, size), group_sums(theirs, second.weight, size)
    common = np.minimum(*totals)

    def matched(terms: Terms, group: Codes, own: int) -> Terms:
        weight = terms.weight * ratio(common, totals[own])[group]
        return replace(terms, weight=weight)[weight > 0]

    return matched(first, mine, 0), matched(second, theirs, 1)


def _has_uneven_raters(pair: Pair) -> bool:
    """Whether who rated depends on the system, by more than dealing at random would explain."""
    first, second = pair.first, pair.second
    if np.array_equal(first.rater, second.rater) and np.array_equal(first.weight, second.weight):
        return False
    raters = distinct(np.r_[first.rater, second.rater])
    if raters == 1:
        return False
    is_nested = not _shared_share(first.rater, second.rater)
    if is_nested or min(distinct(first.rater), distinct(second.rater)) == 1:
        return True
    # By input, so that a rater who had whole documents of one system still counts as uneven.
    cells = Cells.of([replace(side, cluster=side.input) for side in (first, second)])
    gaps = (cells.sides[0].shares - cells.sides[1].shares)[:, 0].round(12)
    if not gaps.any():
        return False
    of_raters = group_sums(cells.rater, gaps)
    statistic = (raters - 1) * (of_raters @ of_raters) / (gaps @ gaps)
    return bool(special.chdtrc(raters - 1, statistic) < _UNEVEN)
