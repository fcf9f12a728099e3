"""How much of the mean ratings' variance is the questions' own, and not the raters' noise.

The questions that have several ratings, the overlap, show how far ratings of one question vary.
That noise is then carried over to all questions, however few ratings each has.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from scipy.sparse.linalg import lsqr

from qgeval.analysis.data import (
    Design,
    Floats,
    Mask,
    Ratings,
    divide,
    group_means,
    group_sums,
    recode,
    varies,
)
from qgeval.analysis.intervals import FEWEST_CLUSTERS, effective_count
from qgeval.analysis.resampling import Resamples, resample_sums

NO_OVERLAP = "Too few questions have two ratings."


# Raters disagree most on the rare poor questions, so where the ratings vary more than in the
# overlap, they are noisier too, though not quite in proportion. Fitted on simulated studies.
_NOISE_GROWTH = 0.75


@dataclass(frozen=True)
class Noise:
    """One criterion's ratings, summed up for every item of the design."""

    design: Design
    # The ratings' number, their mean less the overall mean, and their variance about their mean.
    sizes: Floats
    means: Floats
    spread: Floats
    # The means, less what a metric predicts of them.
    residuals: Floats
    # What all ratings' variance, and the overlap's, lack of the differences in raters' severity,
    # because pairs of ratings often share their rater.
    shared_severity: float
    shared_severity_in_overlap: float

    @classmethod
    def of(cls, ratings: Ratings, scores: Floats | None = None) -> "Noise":
        """A metric's `scores` sharpen the estimate: what they predict cannot be noise."""
        means = ratings.item_means
        sizes = np.bincount(ratings.item, minlength=len(means)).astype(np.float64)
        spread = group_means(ratings.item, (ratings.value - means[ratings.item]) ** 2, len(means))
        means = means - np.nanmean(means)
        residuals = means if scores is None else _residuals(means, scores)

        everywhere = in_overlap = 0.0
        _, error = fit_severity(ratings.once)
        if np.isfinite(error):
            several = sizes > 1
            within_items = spread[several] * sizes[several] / (sizes[several] - 1)
            severity = float(within_items.mean()) - error
            weight = 1 / sizes[ratings.item]
            everywhere = severity / effective_count(group_sums(ratings.rater, weight))
            weight = weight * several[ratings.item]
            in_overlap = severity / effective_count(group_sums(ratings.rater, weight))
        return cls(ratings.design, sizes, means, spread, residuals, everywhere, in_overlap)

    def reliability(self, items: Mask, resamples: Resamples) -> Floats:
        """Of these items' mean ratings, in every resample. It is NaN without an overlap."""
        whole = self._variances(items & (self.sizes > 0), resamples)
        overlap = self._variances(items & (self.sizes > 1), resamples)
        in_whole = (whole.unpredicted + self.shared_severity).clip(0)
        in_overlap = (overlap.unpredicted + self.shared_severity_in_overlap).round(12)
        noise = overlap.within_items * divide(in_whole, in_overlap) ** _NOISE_GROWTH
        # Raters who never differ add no noise, even if a metric leaves nothing to predict.
        noise = np.where(overlap.within_items == 0, 0, noise)
        noise_of_means = noise * whole.noise_weight - self.shared_severity
        return 1 - divide(noise_of_means, whole.of_means.round(12))

    def support(self, items: Mask) -> float:
        """The effective number of clusters behind the overlap's variation and its noise."""
        rated = self.sizes > 0
        usual = np.median(self.means[rated])
        shown = items & (self.sizes > 1) & ((self.spread > 0) | (self.means != usual))
        cluster = self.design.cluster[shown]
        varying = effective_count(np.bincount(cluster))
        noisy = effective_count(group_sums(cluster, self.spread[shown])) or varying
        return min(varying, max(noisy, FEWEST_CLUSTERS))

    def _variances(self, items: Mask, resamples: Resamples) -> "_Variances":
        rows, counts = resamples.of_items(self.design[items])
        size, spread = self.sizes[items], self.spread[items]
        terms = {
            "n": np.ones_like(size),
            "means": self.means[items],
            "means squared": self.means[items] ** 2,
            "residuals": self.residuals[items],
            "residuals squared": self.residuals[items] ** 2,
            "spread": spread,
            "unbiased spread": spread * size / (size - 1).clip(1),
            "inverse size": 1 / size,
        }
        table = np.array([group_sums(rows, term, len(counts)) for term in terms.values()])
        sums = dict(zip(terms, resample_sums(table, counts), strict=True))
        n = sums["n"]

        def variance(name: str) -> Floats:
            return divide(sums[f"{name} squared"] - divide(sums[name] ** 2, n), n - 1)

        return _Variances(
            of_means=variance("means"),
            unpredicted=variance("residuals") + divide(sums["spread"], n),
            within_items=divide(sums["unbiased spread"], n),
            noise_weight=divide(sums["inverse size"], n),
        )


@dataclass(frozen=True)
class _Variances:
    """Of some items' ratings, in every resample."""

    of_means: Floats
    # Of single ratings, about what the metric predicts.
    unpredicted: Floats
    within_items: Floats
    # The share of one rating's noise that is left in an item's mean, on average.
    noise_weight: Floats


def _residuals(means: Floats, scores: Floats) -> Floats:
    known = np.isfinite(means) & np.isfinite(scores)
    if not varies(scores[known]):
        return means
    centred = np.where(known, scores - scores[known].mean(), 0)
    slope = centred[known] @ means[known] / (centred @ centred)
    return np.asarray(means - slope * centred)


def fit_severity(ratings: Ratings) -> tuple[Floats, float]:
    """Least squares for question plus rater: the raters' effects and the variance left over."""
    question, rater = recode(ratings.question), ratings.rater
    sizes = np.bincount(question)
    links = sparse.csr_array((1 / np.sqrt(sizes[question]), (question, rater)))
    overlap = links.T @ links
    within = ratings.value - group_means(question, ratings.value)[question]
    normal = sparse.diags_array(np.bincount(rater).astype(np.float64)) - overlap
    effects = lsqr(normal, group_sums(rater, within), atol=1e-12, btol=1e-12)[0]
    residuals = within - effects[rater] + group_means(question, effects[rater])[question]
    df = len(ratings) - len(sizes) - len(effects) + connected_components(overlap)[0]
    return effects, float(residuals @ residuals / df) if df > 0 else np.nan
