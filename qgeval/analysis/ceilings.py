"""The Pearson correlation that a flawless metric could expect with noisy mean ratings.

It is the square root of their reliability.
"""

import numpy as np

from qgeval.analysis.data import (
    Estimate,
    Floats,
    Mask,
    Ratings,
    group_sums,
    quantile,
    recode,
    varies,
)
from qgeval.analysis.intervals import ALPHA, FEWEST_CLUSTERS, stretch
from qgeval.analysis.reliability import NO_OVERLAP, Noise, fit_severity
from qgeval.analysis.resampling import Resamples

CONSTANT = "The mean ratings do not vary."
ALL_NOISE = "Raters agree no more than chance would have it, so no ceiling can be estimated."
RAISED = "Raised to a metric's correlation, which shows the ratings to be at least so reliable."
NO_METRIC = Estimate()


def item_ceiling(
    noise: Noise, items: Mask, resamples: Resamples, reached: Estimate = NO_METRIC
) -> tuple[Estimate, Floats]:
    """For these items' mean ratings, with its value in every resample.

    `reached` is a metric's correlation with them. No metric can follow the raters' noise, so
    the ceiling is at least as high, whatever a small overlap suggests.
    """
    items = items & (noise.sizes > 0)
    n = int(items.sum())
    reliability = noise.reliability(items, resamples)
    draws = np.sqrt(reliability.clip(0, 1))
    if not varies(noise.means[items]):
        return Estimate(n=n, note=CONSTANT), draws
    support = noise.support(items)
    if support < FEWEST_CLUSTERS or np.isnan(reliability[0]):
        return Estimate(n=n, note=NO_OVERLAP), draws
    # The limit of the metric's interval that is nearer to 0, or 0 if the interval holds it.
    shown = float(np.nanmax([0, reached.low, -reached.high]))
    if reliability[0] <= 0 and not shown:
        return Estimate(n=n, note=ALL_NOISE), draws

    estimate = float(np.fmax(draws[0], abs(reached.estimate)))
    note = RAISED if estimate > draws[0] else ""
    errors = np.abs(reliability[1:] - reliability[0])
    errors = errors[np.isfinite(errors)]
    if not len(errors):
        return Estimate(estimate, n=n, note=note), draws
    margin = quantile(errors, 1 - ALPHA) * stretch(support)
    low, high = np.sqrt(np.clip([reliability[0] - margin, estimate**2 + margin], 0, 1))
    return Estimate(estimate, max(float(low), shown), float(high), n, note), draws


def system_ceiling(ratings: Ratings, reached: float = 0.0) -> Estimate:
    """For the systems' means. `reached` is the strongest of the metrics' correlations."""
    severity, error = fit_severity(ratings.once)
    system = recode(ratings.design.system[ratings.item])
    weight = 1 / np.bincount(ratings.item)[ratings.item]
    share = weight / group_sums(system, weight)[system]
    means = group_sums(system, share * ratings.value).round(12)
    n = len(means)
    if np.isnan(error):
        return Estimate(n=n, note=NO_OVERLAP)
    if not varies(means):
        return Estimate(n=n, note=CONSTANT)
    without_severity = means - group_sums(system, share * severity[ratings.rater])
    true_variance = without_severity.var(ddof=1) - error * group_sums(system, share**2).mean()
    ceiling = float(np.sqrt(np.clip(true_variance / means.var(ddof=1), 0, 1)))
    # Among a few noisy means, a metric can pass the ceiling by luck.
    if ceiling <= 0 or ceiling < reached:
        return Estimate(n=n, note="The systems' means are too few or too noisy to give a ceiling.")
    return Estimate(ceiling, n=n)
