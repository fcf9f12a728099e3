"""Systems' combined means and differences. They allow for raters as the ordinary ones do."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import combinations
from typing import NamedTuple

import numpy as np

from qgeval.analysis.all_pairs import all_pairs
from qgeval.analysis.cells import Cells
from qgeval.analysis.combined.correction import Correction
from qgeval.analysis.combined.sample import Gaps
from qgeval.analysis.contrasts import Contrasts
from qgeval.analysis.data import Mask, Ratings, distinct
from qgeval.analysis.means import commonest
from qgeval.analysis.pairing import by_input
from qgeval.analysis.systems import Claim, by_system, claims_of

# Fewer rated clusters say too little about the weight.
FEWEST_RATED = 10


class Figure(NamedTuple):
    # One system for a mean, and two for the first less the second.
    systems: tuple[int, ...]
    estimate: float
    these_raters: Claim
    other_raters: Claim
    # The variance between clusters, from the ratings alone and combined.
    plain_variance: float
    variance: float
    # Whether the scores had any part in it.
    uses_scores: bool


@dataclass(frozen=True)
class Combined:
    weight: float
    figures: list[Figure]


class _Family(NamedTuple):
    """The ordinary figures, as `qgeval.analysis.systems` has them."""

    systems: list[tuple[int, ...]]
    cells: list[Cells]
    contrasts: Contrasts
    is_tested: Mask


def combined_means(ratings: Ratings, gaps: Gaps) -> Combined:
    """The ratings' design is that of all the items, rated or not, as the gaps' is."""
    plain = _means(ratings)
    (systems,) = np.array(plain.systems).T
    correction = Correction.of(plain.cells, gaps, np.eye(len(gaps.gap))[:, systems])
    left_over = _means(correction.unexplained(ratings, gaps)).contrasts.variance
    corrected = correction.applied(plain.contrasts, left_over, *ratings.scale)

    def claims(means: Contrasts) -> list[Claim]:
        return [Claim(*limits) for limits in np.clip(means.limits(), *ratings.scale).T.tolist()]

    return _combined(plain, corrected, correction, claims)


def combined_differences(ratings: Ratings, gaps: Gaps) -> Combined:
    """Every pair of systems, with the step-down max-T correction over the pairs."""
    if distinct(ratings.design.system[ratings.item]) < 2:
        return Combined(0.0, [])
    plain, span = _differences(ratings), ratings.high - ratings.low
    first, second = np.array(plain.systems).T
    each = np.eye(len(gaps.gap))
    # One system's scores alone would bring back the passages' levels, which a difference cancels.
    is_scored = gaps.by_chance.diagonal() > 0
    is_combined = plain.is_tested & is_scored[first] & is_scored[second]
    correction = Correction.of(plain.cells, gaps, (each[:, first] - each[:, second]) * is_combined)
    left_over = _differences(correction.unexplained(ratings, gaps)).contrasts.variance
    corrected = correction.applied(plain.contrasts, left_over, -span, span)
    claims = partial(claims_of, is_tested=plain.is_tested, span=span, interim_analyses=1)
    return _combined(plain, corrected, correction, claims)


def _means(ratings: Ratings) -> _Family:
    systems = by_system(ratings)
    cells = [Cells.of([terms]) for terms in systems.values()]
    usual = [commonest(terms.value) for terms in systems.values()]
    contrasts = Contrasts.of(zip(cells, usual, strict=True), ratings.high - ratings.low)
    return _Family([(code,) for code in systems], cells, contrasts, np.ones(len(cells), bool))


def _differences(ratings: Ratings) -> _Family:
    systems = {code: by_input(terms) for code, terms in by_system(ratings).items()}
    batches = list(all_pairs(list(systems.values()), always=False))
    cells = [own for own, _ in batches]
    contrasts = Contrasts.of(((own, 0.0) for own in cells), ratings.high - ratings.low)
    is_tested = np.array([pair.confound != "raters" for _, pairs in batches for pair in pairs])
    return _Family(list(combinations(systems, 2)), cells, contrasts.pooled(len(systems)), is_tested)


def _combined(
    plain: _Family,
    corrected: Contrasts,
    correction: Correction,
    claims: Callable[[Contrasts], list[Claim]],
) -> Combined:
    columns = (
        plain.systems,
        corrected.estimate.tolist(),
        claims(corrected.with_raters_fixed()),
        claims(corrected),
        plain.contrasts.variance.by_cluster.tolist(),
        corrected.variance.by_cluster.tolist(),
        correction.uses_scores.tolist(),
    )
    return Combined(correction.weight, [Figure(*row) for row in zip(*columns, strict=True)])
