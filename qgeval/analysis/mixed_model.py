"""A cumulative-link mixed model: logit link, system fixed, cluster and rater random.

It maximises the Laplace approximation, as R's `ordinal::clmm` does, with an exact gradient.
"""

from dataclasses import dataclass

import numpy as np

from qgeval.analysis.data import (
    Codes,
    Estimate,
    Floats,
    Ratings,
    cross,
    distinct,
    recode,
)
from qgeval.analysis.intervals import effective_count
from qgeval.analysis.laplace import Laplace
from qgeval.analysis.variance import Variance

# A variance cannot be told from fewer levels, and `clmm` refuses them too.
FEWEST_LEVELS = 3
MOST_POINTS = 101


@dataclass(frozen=True)
class Effect:
    """A system's log odds of a higher rating than the reference's."""

    log_odds: Estimate
    se: float = np.nan
    # Clustered, since the model takes one question's ratings to be independent and gives raters
    # no rater-by-system variance. The interval and the p-value rest on this one.
    robust_se: float = np.nan
    p: float = np.nan


@dataclass(frozen=True)
class MixedModel:
    effects: dict[int, Effect]
    reference: int | None = None
    # Keyed by the rating below each threshold.
    thresholds: tuple[tuple[float, float], ...] = ()
    cluster_sd: float = np.nan
    rater_sd: float = np.nan
    log_likelihood: float = np.nan


def fit_mixed_model(ratings: Ratings) -> MixedModel:
    """The reference is the first system whose effect is finite."""
    system = ratings.design.system[ratings.item]
    everyone = [int(code) for code in np.unique(system)]
    stuck = [
        code
        for code in everyone
        for end in (ratings.value.min(), ratings.value.max())
        if (ratings.value[system == code] == end).all()
    ]
    infinite = Effect(Estimate(note="All its ratings lie at one end, so its odds are infinite."))
    usable = ~np.isin(system, stuck)
    ratings, systems = ratings[usable], [code for code in everyone if code not in stuck]
    points = np.unique(ratings.value)

    def failure(note: str) -> MixedModel:
        return MixedModel(dict.fromkeys(everyone, Effect(Estimate(note=note))))

    if len(systems) < 2 or len(points) < 2:
        return failure("The model needs two systems whose ratings vary.")
    if len(points) > MOST_POINTS:
        return failure(f"The model takes at most {MOST_POINTS} scale points.")
    if min(distinct(ratings.cluster), distinct(ratings.rater)) < FEWEST_LEVELS:
        return failure(f"The model needs {FEWEST_LEVELS} raters and {FEWEST_LEVELS} passages.")

    groups = map(recode, (system[usable], ratings.cluster, ratings.rater))
    model = Laplace(recode(ratings.value), *groups)
    fitted = model.maximise()
    if fitted is None:
        return failure("The model did not converge.")
    parameters, covariance = fitted
    cuts = len(points) - 1
    of_systems = slice(cuts, -2)
    variance = _sandwich(model, parameters, covariance, of_systems).pooled(len(systems))
    figures = zip(
        parameters[of_systems].tolist(),
        variance.half_width().tolist(),
        np.sqrt(covariance.diagonal()[of_systems]).tolist(),
        variance.standard_error().tolist(),
        variance.p_value(parameters[of_systems]).tolist(),
        strict=True,
    )
    sizes = np.bincount(system)
    effects = dict.fromkeys(stuck, infinite)
    effects[systems[0]] = Effect(Estimate(0.0, n=int(sizes[systems[0]]), note="The reference."))
    for code, (value, half_width, se, robust_se, p) in zip(systems[1:], figures, strict=True):
        log_odds = Estimate(value, value - half_width, value + half_width, int(sizes[code]))
        effects[code] = Effect(log_odds, se, robust_se, p)
    log_likelihood = model.evaluate(parameters)[0]
    thresholds = tuple(zip(points[:-1].tolist(), parameters[:cuts].tolist(), strict=True))
    cluster_sd, rater_sd = np.abs(parameters[-2:]).tolist()
    return MixedModel(effects, systems[0], thresholds, cluster_sd, rater_sd, log_likelihood)


def _sandwich(model: Laplace, parameters: Floats, covariance: Floats, wanted: slice) -> Variance:
    """The clustered variance of the wanted parameters, but never less than the model's own."""

    def by(group: Codes) -> Floats:
        influence = model.evaluate(parameters, group)[1] @ covariance[:, wanted]
        return np.asarray(len(influence) * influence.var(axis=0, ddof=1))

    by_cluster = np.maximum(by(model.cluster), covariance.diagonal()[wanted])

    def df(group: Codes) -> Floats:
        return np.full_like(by_cluster, effective_count(np.bincount(group)) - 1)

    by_cell = by(cross(model.cluster, model.rater))
    return Variance(by_cluster, by(model.rater), by_cell, df(model.cluster), df(model.rater))
