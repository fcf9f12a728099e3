"""Each rater against the rest, and against themselves."""

from dataclasses import dataclass, replace

import numpy as np

from qgeval.analysis.cells import Terms
from qgeval.analysis.data import (
    Estimate,
    Floats,
    Ratings,
    cross,
    group_means,
    group_sums,
    recode,
    varies,
)
from qgeval.analysis.means import mean_interval


@dataclass(frozen=True)
class RaterProfile:
    """Over the questions that someone else rated too."""

    # How far below the others' mean this rater's ratings lie.
    severity: Estimate
    # The share of the others' ratings that equal this rater's.
    agreement: Estimate
    # Pearson's, with the others' mean.
    correlation: float


def rater_profiles(ratings: Ratings) -> dict[int, RaterProfile]:
    ratings = ratings.once
    ratings = ratings[np.bincount(ratings.question)[ratings.question] > 1]
    question, value = ratings.question, ratings.value
    others = np.bincount(question)[question] - 1
    their_mean = (group_sums(question, value)[question] - value) / others
    same = cross(question, recode(value))
    own = Terms.of(ratings, value, np.ones(len(value)))
    rest = replace(own, value=their_mean).split(ratings.rater)
    matches = replace(own, value=(np.bincount(same)[same] - 1) / others).split(ratings.rater)
    span = ratings.high - ratings.low
    return {
        rater: RaterProfile(
            mean_interval(replace(terms, value=rest[rater].value - terms.value), -span, span),
            mean_interval(matches[rater], 0, 1),
            _pearson(terms.value, rest[rater].value),
        )
        for rater, terms in own.split(ratings.rater).items()
    }


def self_agreement(first: Ratings, again: Floats) -> dict[int, tuple[Estimate, float]]:
    """How often each rater repeated their own rating, and by how much it moved on average."""
    same = Terms.of(first, (first.value == again).astype(np.float64), np.ones(len(again)))
    moved = group_means(first.rater, np.abs(first.value - again))
    return {
        rater: (mean_interval(terms, 0, 1), float(moved[rater]))
        for rater, terms in same.split(first.rater).items()
    }


def _pearson(x: Floats, y: Floats) -> float:
    return float(np.corrcoef(x, y)[0, 1]) if varies(x) and varies(y.round(12)) else np.nan
