"""Correlations with bootstrap intervals over clusters. Raters are treated as fixed.

A plain percentile interval is far too narrow for skewed ratings and noisy system means. Ours is
symmetric, and is widened for few clusters, for an unseen extreme and for noise.
"""

from dataclasses import dataclass

import numpy as np

from qgeval.analysis.ceilings import NO_METRIC, item_ceiling
from qgeval.analysis.coefficients import Paired, attenuation, correlate, pooled_pearson
from qgeval.analysis.data import (
    Estimate,
    Floats,
    Level,
    Ratings,
    distinct,
    divide,
    group_sums,
    quantile,
    varies,
)
from qgeval.analysis.intervals import ALPHA, FEWEST_CLUSTERS, effective_count, stretch
from qgeval.analysis.reliability import NO_OVERLAP, Noise
from qgeval.analysis.resampling import Resamples
from qgeval.remembering import remembered

# Below this, a system-level correlation can be near 1 or -1 by chance alone.
FEWEST_SYSTEMS = 8
# An interval is withheld when more than this share of the resamples is undefined.
_MOST_UNDEFINED = 0.05
# Fisher's transform is infinite at 1, so correlations are shrunk by this factor first.
_EDGE = 0.99
# Below this, a correction would more than double a correlation, and its error with it.
_LEAST_RELIABILITY = 0.2
# The values that are tried as limits of a corrected correlation.
_CANDIDATES = np.linspace(-1, 1, 2001)
# The directions of the low and the high limit.
_ENDS = np.array([[-1], [1]])


@dataclass(frozen=True)
class Correlations:
    """Pearson, Spearman and Kendall at one level."""

    estimates: tuple[Estimate, ...]
    # Inputs in which a side is constant, or that have one item.
    undefined_inputs: int
    undefined_resamples: int


def correlations(
    paired: Paired, scale: tuple[float, float], level: Level, resamples: Resamples
) -> Correlations:
    """Of a metric's scores with the items' mean ratings on this scale."""
    draws = correlate(paired, level, resamples)
    n, inputs = len(paired.x), 0
    if level == "input":
        n = int(np.isfinite(paired.by_input[1][0]).sum())
        inputs = distinct(paired.design.input) - n
    elif level == "system":
        n = distinct(paired.design.system)
    undefined = int(np.isnan(draws[0, 1:]).sum())
    if np.isnan(draws[0, 0]):
        missing = Estimate(n=n, note=_why_undefined(paired, level))
        return Correlations((missing,) * 3, inputs, undefined)

    note = _why_no_interval(draws, paired, level)
    if note:
        limits = np.full((2, 3), np.nan)
    elif level == "system":
        limits = _system_limits(draws, paired, resamples)
    else:
        unseen = [_unseen_share(paired, scale), 0, 0] if level == "item" else [1 / (n + 1)] * 3
        limits = _limits(draws, effective_clusters(paired, level, resamples), np.array(unseen))
    if level == "system" and n < FEWEST_SYSTEMS:
        note = f"Only {n} systems: too few for a system-level figure to mean anything. {note}"
    rows = np.vstack([draws[:, 0], limits]).T.tolist()
    estimates = tuple(Estimate(value, low, high, n, note.strip()) for value, low, high in rows)
    return Correlations(estimates, inputs, undefined)


def partial_correlation(
    scores: Floats, ratings: Ratings, control: Floats, resamples: Resamples
) -> Estimate:
    """Item-level Pearson correlation of what `control` leaves unexplained on both sides."""
    known = np.isfinite(scores) & np.isfinite(ratings.item_means) & np.isfinite(control)
    paired = Paired(scores[known], ratings.item_means[known], ratings.design[known])
    n = len(paired.x)
    if not (varies(paired.x) and varies(paired.y)):
        return Estimate(n=n, note=_why_undefined(paired, "item"))
    # A constant control explains nothing.
    xc, yc = (
        np.nan_to_num(pooled_pearson(Paired(side, control[known], paired.design), resamples))
        for side in (paired.x, paired.y)
    )
    left = (1 - xc**2) * (1 - yc**2)
    draws = divide(pooled_pearson(paired, resamples) - xc * yc, np.sqrt(left * (left > 1e-10)))
    if np.isnan(draws[0]):
        return Estimate(n=n, note="Length explains the scores or the ratings completely.")
    return _pooled_estimate(draws.clip(-1, 1), paired, ratings.scale, resamples)


def corrected_correlation(
    scores: Floats,
    ratings: Ratings,
    noise: Noise,
    resamples: Resamples,
    reached: Estimate = NO_METRIC,
) -> tuple[Estimate, float]:
    """Item-level Pearson as endless raters would give it, and the mean ratings' reliability.

    This is Spearman's correction for attenuation: the correlation divided by its ceiling.
    `reached` is the strongest of the metrics' correlations, below which no ceiling lies.
    """
    paired = Paired.complete(scores, ratings.item_means, ratings.design)
    n = len(paired.x)
    if not (varies(paired.x) and varies(paired.y)):
        return Estimate(n=n, note=_why_undefined(paired, "item")), np.nan
    draws = pooled_pearson(paired, resamples).clip(-1, 1)
    plain = _pooled_estimate(draws, paired, ratings.scale, resamples)
    if not abs(reached.estimate) >= abs(plain.estimate):
        reached = plain
    ceiling, ceiling_draws = item_ceiling(noise, np.isfinite(scores), resamples, reached)
    reliability = ceiling.estimate**2
    if ceiling.note == NO_OVERLAP:
        return Estimate(n=n, note=NO_OVERLAP), np.nan
    if not reliability >= _LEAST_RELIABILITY:
        note = f"The ratings' reliability is below {_LEAST_RELIABILITY}, too low to correct for."
        return Estimate(n=n, note=note), reliability
    estimate = plain.estimate / ceiling.estimate
    if np.isnan(plain.low) or np.isnan(ceiling.low):
        return Estimate(estimate, n=n, note=plain.note), reliability
    low, high = _ratio_limits(plain, ceiling, _dependence(draws, ceiling_draws))
    note = "The correction reached its limit, so rely on the interval." * (abs(estimate) == 1)
    return Estimate(estimate, low, high, n, note), reliability


def effective_clusters(paired: Paired, level: Level, resamples: Resamples) -> Floats:
    """How many independent observations each coefficient rests on."""
    clusters = _informative_clusters(paired, level)
    if resamples.systems is None:
        return clusters
    return clusters.clip(max=distinct(paired.design.system))


def _why_undefined(paired: Paired, level: Level) -> str:
    if len(paired.x) < 2:
        return "Fewer than two items have both a score and a rating."
    if not varies(paired.y):
        return "The ratings do not vary."
    if not varies(paired.x):
        return "The scores do not vary."
    if level == "input":
        return "No input has items that differ in both score and rating."
    if distinct(paired.design.system) == 1:
        return "There is only one system."
    return "The systems' means do not vary."


def _why_no_interval(draws: Floats, paired: Paired, level: Level) -> str:
    """`draws` has a row for each coefficient, Pearson first."""
    if _informative_clusters(paired, level)[: len(draws)].max() < FEWEST_CLUSTERS:
        return "No interval: too few passages show any variation."
    defined = np.isfinite(draws[0, 1:])
    if not defined.any() or defined.mean() < 1 - _MOST_UNDEFINED:
        return "No interval: too many resamples are undefined."
    return ""


def _pooled_estimate(
    draws: Floats, paired: Paired, scale: tuple[float, float], resamples: Resamples
) -> Estimate:
    """From the draws of an item-level Pearson correlation, plain or partial."""
    estimate, n = float(draws[0]), len(paired.x)
    note = _why_no_interval(draws[None], paired, "item")
    if note:
        return Estimate(estimate, n=n, note=note)
    clusters = effective_clusters(paired, "item", resamples)[:1]
    low, high = _limits(draws[None], clusters, np.array([_unseen_share(paired, scale)]))
    return Estimate(estimate, low.item(), high.item(), n)


def _margin(draws: Floats, clusters: Floats) -> Floats:
    """Half the width of each row's symmetric interval."""
    defined = draws[:, 1:].compress(np.isfinite(draws[0, 1:]), axis=1)
    margin = quantile(np.abs(defined - draws[:, :1]), 1 - ALPHA)
    return np.asarray(margin * [stretch(count) for count in clusters])


def _limits(draws: Floats, clusters: Floats, unseen: Floats) -> Floats:
    """The low and high limits (rows) of each coefficient, from Fisher's scale.

    `unseen` is the share of the way to 1 or -1 that one more observation could move each.
    """
    estimate = draws[:, 0]
    z = np.arctanh(_EDGE * draws)
    by_resampling = np.tanh(z[:, 0] + _ENDS * _margin(z, clusters)) / _EDGE - estimate
    by_unseen = unseen * (_ENDS - estimate)
    return np.asarray(estimate + _ENDS * np.hypot(by_resampling, by_unseen)).clip(-1, 1)


def _system_limits(draws: Floats, paired: Paired, resamples: Resamples) -> Floats:
    """Noise in the systems' means pulls a correlation towards 0, and resampling only adds more.

    So the margin is corrected for attenuation, and the outer limit allows for that pull as well.
    Fisher's scale is no help here, since a few systems often correlate perfectly in a resample.
    """
    estimate, factor = draws[:, 0], attenuation(paired, resamples)
    margin = _margin(draws, effective_clusters(paired, "system", resamples)) / factor
    pull = (estimate / factor).clip(-1, 1) - estimate
    outward_pull = (_ENDS * pull).clip(0)
    return np.asarray(estimate + _ENDS * np.hypot(margin, outward_pull)).clip(-1, 1)


def _ratio_limits(plain: Estimate, ceiling: Estimate, dependence: float) -> tuple[float, float]:
    """Of a correlation over its ceiling, from the two intervals (Donner and Zou's MOVER method).

    A ratio is kept if both figures can be moved to fit it, within their joint error.
    """
    gap = plain.estimate - _CANDIDATES * ceiling.estimate
    plain_error = np.where(gap > 0, plain.estimate - plain.low, plain.high - plain.estimate)
    above, below = ceiling.high - ceiling.estimate, ceiling.estimate - ceiling.low
    ceiling_error = _CANDIDATES * np.where(gap * _CANDIDATES > 0, above, below)
    variance = plain_error**2 + ceiling_error**2 - 2 * dependence * plain_error * ceiling_error
    kept = np.append(_CANDIDATES[gap**2 <= variance], plain.estimate / ceiling.estimate)
    # No ceiling is above 1, so a correction never moves a limit towards 0.
    low = max(kept.min(), plain.low) if plain.low > 0 else min(kept.min(), plain.low)
    high = max(kept.max(), plain.high) if plain.high > 0 else min(kept.max(), plain.high)
    return float(low), float(high)


def _dependence(first: Floats, second: Floats) -> float:
    """The correlation of two figures over the resamples."""
    both = np.isfinite(first) & np.isfinite(second)
    first, second = first[both].round(12), second[both].round(12)
    return float(np.corrcoef(first, second)[0, 1]) if varies(first) and varies(second) else 0.0


@remembered
def _informative_clusters(paired: Paired, level: Level) -> Floats:
    """The effective number of clusters behind each coefficient.

    When nearly all ratings are the top score, the few clusters with another are all that count.
    Pearson's also rests on whichever hold the largest deviations.
    """
    if level == "input":
        cluster, found = paired.by_input
        return np.full(3, effective_count(group_sums(cluster, np.isfinite(found[0]) * 1.0)))
    cluster = paired.design.cluster
    squares = min(effective_count(group_sums(cluster, side**2)) for side in paired.centred)
    signs = min(effective_count(group_sums(cluster, np.sign(side) ** 2)) for side in paired.centred)
    pearson = max(squares, min(signs, FEWEST_CLUSTERS))
    return np.array([pearson, signs, signs])


def _unseen_share(paired: Paired, scale: tuple[float, float]) -> float:
    """The share of the ratings' variance that one item at the scale's far end would hold."""
    mean = paired.y.mean()
    far = max(mean - scale[0], scale[1] - mean) ** 2
    return float(far / (far + len(paired.y) * paired.y.var()))
