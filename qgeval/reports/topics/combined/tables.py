"""Tables of figures that combine ratings with scores. They never enter those of the ratings."""

from typing import Any

import numpy as np

from qgeval.analysis.combined.sample import Gaps, is_unlike_the_rest
from qgeval.analysis.combined.systems import (
    FEWEST_RATED,
    Combined,
    Figure,
    combined_differences,
    combined_means,
)
from qgeval.analysis.data import Estimate, Ratings, distinct
from qgeval.analysis.systems import Claim, system_differences, system_means
from qgeval.reports.dataset import Dataset
from qgeval.reports.rows import Rows
from qgeval.reports.topics.combined.pool import MOST_MISSING, Pool
from qgeval.reports.topics.systems.scope import Scope

_SHARED = (
    "estimate low high note scope low_other_raters high_other_raters "
    "ratings_alone ratings_alone_low ratings_alone_high"
)
COLUMNS = {
    "combined_gains": "criterion metric figures weight narrower variance_removed unit rated "
    "scored worth note",
    "combined_systems": f"criterion metric system {_SHARED}",
    "combined_differences": f"criterion metric system other {_SHARED} p p_adjusted "
    "p_adjusted_other_raters",
}

NOT_RANDOM = (
    "The rated questions do not look like a random sample: their scores differ from the other "
    "questions' by more than chance explains."
)
_NO_SCORES = (
    f"Over {MOST_MISSING:.0%} of the rated or of the unrated questions have no score, or the "
    "scores do not vary."
)
_RATINGS_ALONE = "It rests on the ratings alone, for want of scores that vary."

# A combined figure, and the same from the ratings alone.
_Pair = tuple[Figure, Estimate]


def add_combined(rows: Rows, dataset: Dataset, pool: Pool, criterion: str) -> None:
    ratings, metric = pool.placed(dataset.ratings[criterion]), pool.metrics[criterion]
    scores = pool.filled_scores(metric) * (-1 if criterion in dataset.lower_is_better else 1)
    gaps = Gaps.of_systems(scores, pool.sampled, pool.design, pool.systems)
    names = {"criterion": criterion, "metric": metric}
    rated = distinct(pool.units[ratings.item])
    sizes = {"unit": pool.unit, "rated": rated, "scored": distinct(pool.units)}
    obstacle = _obstacle(ratings, gaps, dataset.unit)
    if not obstacle and is_unlike_the_rest(scores, pool.sampled, pool.design):
        obstacle = NOT_RANDOM
    if obstacle:
        rows.add("combined_gains", **names, **sizes, figures="", note=obstacle)
        return

    scope = Scope.of(dataset, criterion)
    plain_means = list(system_means(ratings).values())
    plain_differences = [pair.difference for pair in system_differences(ratings)]
    for figures, table, combined, plain in (
        ("means", "combined_systems", combined_means(ratings, gaps), plain_means),
        (
            "differences",
            "combined_differences",
            combined_differences(ratings, gaps),
            plain_differences,
        ),
    ):
        pairs = list(zip(combined.figures, plain, strict=True))
        for figure, alone in pairs:
            systems = [dataset.systems[code] for code in figure.systems]
            whose = dict(zip(("system", "other"), systems, strict=False))
            rows.add(table, **names, **whose, **_cells(figure, alone, scope))
        if gain := _gain(combined, pairs, scope, rated):
            rows.add("combined_gains", **names, **sizes, **gain, figures=figures, note="")


def _obstacle(ratings: Ratings, gaps: Gaps, unit: str) -> str:
    if distinct(ratings.cluster) < FEWEST_RATED:
        return f"That needs at least {FEWEST_RATED} rated {unit}s."
    return "" if gaps.by_chance.any() else _NO_SCORES


def _leading(figure: Figure, scope: Scope) -> Claim:
    return figure.these_raters if scope.raters_fixed else figure.other_raters


def _cells(figure: Figure, alone: Estimate, scope: Scope) -> dict[str, Any]:
    claim = _leading(figure, scope)
    others = figure.other_raters if scope.raters > 1 else Claim()
    return {
        "estimate": figure.estimate,
        **claim._asdict(),
        "note": f"{alone.note} {'' if figure.uses_scores else _RATINGS_ALONE}".strip(),
        "scope": scope.leading,
        # These are never surer than the leading claim.
        "low_other_raters": np.minimum(others.low, claim.low),
        "high_other_raters": np.maximum(others.high, claim.high),
        "p_adjusted_other_raters": np.maximum(others.p_adjusted, claim.p_adjusted),
        "ratings_alone": alone.estimate,
        "ratings_alone_low": alone.low,
        "ratings_alone_high": alone.high,
    }


def _gain(combined: Combined, pairs: list[_Pair], scope: Scope, rated: int) -> dict[str, float]:
    """Over the figures that the scores had a part in. Empty if there are none."""
    width = plain_width = variance = plain_variance = 0.0
    for figure, alone in pairs:
        claim = _leading(figure, scope)
        if figure.uses_scores and claim.low < claim.high:
            width += claim.high - claim.low
            plain_width += alone.high - alone.low
            variance += figure.variance
            plain_variance += figure.plain_variance
    if not width:
        return {}
    return {
        "weight": combined.weight,
        "narrower": 1 - width / plain_width,
        "variance_removed": 1 - variance / plain_variance,
        # So many would have to be rated to leave the same variance without the scores.
        "worth": round(rated * plain_variance / variance),
    }
