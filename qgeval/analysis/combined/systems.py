"""Systems' combined means and differences. They allow for raters as the ordinary ones do."""

from dataclasses import dataclass
from itertools import combinations
from typing import NamedTuple

import numpy as np

from qgeval.analysis.all_pairs import all_pairs
from qgeval.analysis.cells import Cells
from qgeval.analysis.combined.correction import Correction
from qgeval.analysis.combined.sample import Gaps
from qgeval.analysis.contrasts import Contrasts
from qgeval.analysis.data import Floats, Mask, Ratings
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


def combined_means(ratings: Ratings, gaps: Gaps) -> Combined:
    """The ratings' design has the same codes for clusters and systems as the gaps have."""
    systems = by_system(ratings)
    cells = [Cells.of([terms]) for terms in systems.values()]
    usual = [commonest(terms.value) for terms in systems.values()]
    plain = Contrasts.of(zip(cells, usual, strict=True), ratings.high - ratings.low)
    figures = np.eye(len(gaps.gap))[:, list(systems)]
    correction = Correction.of(cells, gaps, figures)
    others = correction.applied(plain, *ratings.scale)

    def claims(means: Contrasts) -> list[Claim]:
        return [Claim(*limits) for limits in np.clip(means.limits(), *ratings.scale).T.tolist()]

    codes = [(code,) for code in systems]
    both = claims(others.with_raters_fixed()), claims(others)
    return _combined(codes, plain, others, both, correction, _uses_scores(gaps, figures))


def combined_differences(ratings: Ratings, gaps: Gaps) -> Combined:
    """Every pair of systems, with the step-down max-T correction over the pairs."""
    systems = {code: by_input(terms) for code, terms in by_system(ratings).items()}
    codes: list[tuple[int, ...]] = list(combinations(systems, 2))
    if not codes:
        return Combined(0.0, [])
    batches = list(all_pairs(list(systems.values()), always=False))
    cells = [own for own, _ in batches]
    is_tested = np.array([pair.confound != "raters" for _, pairs in batches for pair in pairs])
    span = ratings.high - ratings.low
    plain = Contrasts.of(((own, 0.0) for own in cells), span).pooled(len(systems))
    first, second = np.array(codes).T
    figures = np.eye(len(gaps.gap))[:, first] - np.eye(len(gaps.gap))[:, second]
    # One system's scores alone would bring back the passages' levels, which a difference cancels.
    is_scored = gaps.by_chance.diagonal() > 0
    figures *= is_tested & is_scored[first] & is_scored[second]
    correction = Correction.of(cells, gaps, figures)
    others = correction.applied(plain, -span, span)
    these = claims_of(others.with_raters_fixed(), is_tested, span, interim_analyses=1)
    both = these, claims_of(others, is_tested, span, interim_analyses=1)
    return _combined(codes, plain, others, both, correction, _uses_scores(gaps, figures))


def _uses_scores(gaps: Gaps, figures: Floats) -> Mask:
    return gaps.variance_by_chance(figures) > 0


def _combined(
    codes: list[tuple[int, ...]],
    plain: Contrasts,
    corrected: Contrasts,
    claims: tuple[list[Claim], list[Claim]],
    correction: Correction,
    uses_scores: Mask,
) -> Combined:
    columns = (
        codes,
        corrected.estimate.tolist(),
        *claims,
        plain.variance.by_cluster.tolist(),
        corrected.variance.by_cluster.tolist(),
        uses_scores.tolist(),
    )
    return Combined(correction.weight, [Figure(*row) for row in zip(*columns, strict=True)])
