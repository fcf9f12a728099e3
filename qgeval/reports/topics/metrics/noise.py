"""What the raters' noise means for the metrics: their ceiling, and corrected correlations."""

import numpy as np

from qgeval.analysis.ceilings import NO_METRIC, item_ceiling, system_ceiling
from qgeval.analysis.correlations import corrected_correlation
from qgeval.analysis.data import Estimate, Floats, Level, Ratings
from qgeval.analysis.reliability import Noise
from qgeval.analysis.resampling import Resamples
from qgeval.reports.rows import Rows
from qgeval.reports.topics.metrics.ranking import Estimates


def add_noise(
    rows: Rows,
    ratings: Ratings,
    scores: dict[str, Floats],
    estimates: dict[Level, Estimates],
    resamples: Resamples,
    *,
    criterion: str,
) -> None:
    """Ceilings and corrections rest on one estimate of the noise, so they cannot disagree."""
    pearson = {metric: found[0] for metric, found in estimates["item"].items()}
    rated = np.isfinite(ratings.item_means)
    scored = rated & np.isfinite(list(scores.values())).any(axis=0)
    strongest = _strongest(pearson, int(scored.sum()))
    noise = Noise.of(ratings, scores[strongest] if strongest else None)
    reached = pearson[strongest] if strongest else NO_METRIC

    ceiling, _ = item_ceiling(noise, scored if scored.any() else rated, resamples, reached)
    rows.add("ceilings", ceiling, criterion=criterion, level="item")
    of_systems = [abs(found[0].estimate) for found in estimates["system"].values()]
    ceiling = system_ceiling(ratings, float(np.nanmax([0, *of_systems])))
    rows.add("ceilings", ceiling, criterion=criterion, level="system")

    for metric, own in scores.items():
        corrected, reliability = corrected_correlation(own, ratings, noise, resamples, reached)
        rows.add(
            "corrected_correlations",
            corrected,
            metric=metric,
            criterion=criterion,
            uncorrected=pearson[metric].estimate,
            reliability=reliability,
        )


def _strongest(pearson: dict[str, Estimate], scored_items: int) -> str | None:
    """The metric that says most about the ratings, of those that scored enough of them."""
    strengths = {
        metric: abs(found.estimate)
        for metric, found in pearson.items()
        if np.isfinite(found.low) and found.n >= scored_items / 2
    }
    return max(strengths, key=lambda metric: strengths[metric], default=None)
