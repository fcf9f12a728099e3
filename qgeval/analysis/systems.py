"""Systems' mean ratings, their differences and their ranks.

Where raters are few, the figures are about these raters, and `other_raters` says how far they hold.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations
from typing import NamedTuple

import numpy as np

from qgeval.analysis.all_pairs import Compared, all_pairs
from qgeval.analysis.cells import Cells, Terms
from qgeval.analysis.contrasts import Contrasts
from qgeval.analysis.data import Design, Estimate, Floats, Mask, Ratings
from qgeval.analysis.intervals import ALPHA
from qgeval.analysis.max_t import max_t_adjusted
from qgeval.analysis.means import ONE_CLUSTER, ONE_RATER, mean_intervals
from qgeval.analysis.pairing import Confound, Pairing, by_input, pair_up
from qgeval.analysis.scope import has_few_raters


class Claim(NamedTuple):
    """A difference's 95% interval and its test, before and after the correction for all pairs."""

    low: float = np.nan
    high: float = np.nan
    p: float = np.nan
    p_adjusted: float = np.nan


@dataclass(frozen=True)
class Difference:
    first: int
    second: int
    # The systems' means over what was compared, and the first less the second.
    first_mean: float
    second_mean: float
    difference: Estimate
    pairing: Pairing
    confound: Confound
    p: float
    p_adjusted: float
    # The figures above are those of one of these two.
    these_raters: Claim
    other_raters: Claim


def system_means(
    ratings: Ratings, interim_analyses: int = 1, raters_fixed: bool | None = None
) -> dict[int, Estimate]:
    """The mean of the items' mean ratings, for each system that has any."""
    if raters_fixed is None:
        raters_fixed = has_few_raters(ratings.rater)
    systems = by_system(ratings)
    groups = list(systems.values())
    means = mean_intervals(groups, ratings.low, ratings.high, interim_analyses, raters_fixed)
    return dict(zip(systems, means, strict=True))


def system_differences(ratings: Ratings, interim_analyses: int = 1) -> list[Difference]:
    """Every pair of systems, with the step-down max-T correction over the pairs.

    For a study in stages, intervals and tests hold at whichever analysis a system was stopped.
    """
    systems = {code: by_input(terms) for code, terms in by_system(ratings).items()}
    codes = list(combinations(systems, 2))
    if not codes:
        return []
    compared: list[Compared] = []

    def figures() -> Iterator[tuple[Cells, float]]:
        # Each stage has its own raters, so there any shared passages beat an unpaired test.
        for cells, pairs in all_pairs(list(systems.values()), always=interim_analyses > 1):
            compared.extend(pairs)
            yield cells, 0.0

    span = ratings.high - ratings.low
    contrasts = Contrasts.of(figures(), span)
    is_tested = np.array([one.confound != "raters" for one in compared])
    these = claims_of(contrasts.with_raters_fixed(), is_tested, span, interim_analyses)
    others = claims_of(contrasts.pooled(len(systems)), is_tested, span, interim_analyses)
    leading = these if has_few_raters(ratings.rater) else others
    has_one_rater = np.isnan(contrasts.variance.by_rater).tolist()

    differences = []
    for place, (first, second) in enumerate(codes):
        one, claim = compared[place], leading[place]
        note = one.note or ONE_RATER * has_one_rater[place]
        if is_tested[place] and np.isnan(claim.p):
            note = ONE_CLUSTER
        gap = one.first_mean - one.second_mean
        differences.append(
            Difference(
                first=first,
                second=second,
                first_mean=one.first_mean,
                second_mean=one.second_mean,
                difference=Estimate(gap, claim.low, claim.high, one.inputs, note),
                pairing=one.pairing,
                confound=one.confound,
                p=claim.p,
                p_adjusted=claim.p_adjusted,
                these_raters=these[place],
                other_raters=Claim() if has_one_rater[place] else others[place],
            )
        )
    return differences


def rank_ranges(systems: list[int], differences: list[Difference]) -> dict[int, tuple[int, int]]:
    """The best and worst rank that the corrected tests leave open to each system."""
    best, worst = dict.fromkeys(systems, 1), dict.fromkeys(systems, len(systems))
    for pair in differences:
        if pair.p_adjusted < ALPHA:
            ahead = pair.difference.estimate > 0
            worst[pair.first if ahead else pair.second] -= 1
            best[pair.second if ahead else pair.first] += 1
    return {system: (best[system], worst[system]) for system in systems}


def nested_systems(ratings: Ratings, system: int) -> list[int]:
    """The systems whose difference from this one cannot be told from that between their raters."""
    systems = {code: by_input(terms) for code, terms in by_system(ratings).items()}
    own = systems.pop(system)
    return [code for code, terms in systems.items() if pair_up(own, terms).confound == "raters"]


def scores_as_ratings(scores: Floats, design: Design) -> Ratings:
    """A metric's scores, NaN where missing, as one rater's ratings on the range that they span."""
    item = np.flatnonzero(np.isfinite(scores))
    value = scores[item]
    low, high = (float(value.min()), float(value.max())) if len(value) else (0.0, 0.0)
    return Ratings(item, item, np.zeros_like(item), value, design, low, high)


def by_system(ratings: Ratings) -> dict[int, Terms]:
    """The weights of one item's ratings add up to 1."""
    weight = 1 / np.bincount(ratings.item)[ratings.item]
    return Terms.of(ratings, ratings.value, weight).split(ratings.design.system[ratings.item])


def claims_of(
    contrasts: Contrasts, is_tested: Mask, span: float, interim_analyses: int
) -> list[Claim]:
    low, high = np.clip(contrasts.limits(interim_analyses), -span, span)
    p = np.where(is_tested, contrasts.p_values(), np.nan)
    adjusted = max_t_adjusted(p, contrasts.by_cluster, contrasts.variance.cluster_df)
    p, adjusted = np.minimum(interim_analyses * np.array([p, adjusted]), 1)
    columns = np.where(is_tested, [low, high, p, adjusted], np.nan)
    return [Claim(*row) for row in columns.T.tolist()]
