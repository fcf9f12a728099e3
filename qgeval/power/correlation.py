"""How wide a report's interval would be for a metric's correlation with the ratings.

It is the item-level Pearson correlation corrected for unreliability. Only that one is the same
figure under every design: fewer ratings for each question shrink the plain one.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np

from qgeval.analysis import reliability
from qgeval.analysis.correlations import corrected_correlation
from qgeval.analysis.data import Estimate, Floats, Ratings, distinct, group_means
from qgeval.analysis.resampling import Resamples, draw_counts
from qgeval.errors import QgevalError
from qgeval.power.noise import Noise, Simulator
from qgeval.reports.sources import check_names
from qgeval.specs.plan import PlanSettings

# The share of a metric's error that is common to the questions for one input.
SHARED_ERROR = 0.4
_ASSUMED_CORRELATION = 0.4
_HIGHEST_CORRELATION = 0.95
_RESAMPLES = 400
_PILOTS_SIMULATED = 40


@dataclass(frozen=True)
class Metric:
    correlation: float
    # A real metric catches some bad questions and misses others, so its errors are not normal.
    widening: float = 1.0
    # What that added to the squared half-width in the pilot, times the pilot's items.
    excess: float = 0.0
    # Empty unless it comes from a pilot.
    name: str = ""

    @classmethod
    def assumed(cls, settings: PlanSettings) -> "Metric":
        return cls(_ASSUMED_CORRELATION if settings.correlation is None else settings.correlation)

    def widened(self, half_width: float, items: int) -> float:
        """Its errors add as much to any design. The rest of a width is the raters' doing."""
        added = np.sqrt(max(half_width**2 + self.excess / items, 0))
        return float(np.median([half_width, added, self.widening * half_width]))


def fit_metric(
    scores: Mapping[str, Floats], ratings: Ratings, noise: Noise, settings: PlanSettings
) -> Metric:
    """Compares a metric's interval in the pilot with what simulating the pilot gives."""
    check_names(filter(None, [settings.metric]), scores, "metric in the pilot named")
    rng = np.random.default_rng(settings.seed)
    resamples = _resamples(ratings, rng)
    found = {
        name: _corrected(scores[name], ratings, resamples)
        for name in ([settings.metric] if settings.metric else scores)
    }
    usable = [name for name in found if np.isfinite(_half_width(found[name]))]
    if not usable:
        if settings.metric:
            raise QgevalError(f"{settings.metric} in the pilot: {found[settings.metric].note}")
        return Metric.assumed(settings)
    name = max(usable, key=lambda name: abs(found[name].estimate))
    own = Metric(min(abs(found[name].estimate), _HIGHEST_CORRELATION))
    scored = ratings[np.isfinite(scores[name])[ratings.item]]
    usual = float(np.median(list(islice(half_widths(scored, noise, own, rng), _PILOTS_SIMULATED))))
    correlation = own.correlation if settings.correlation is None else settings.correlation
    if usual == np.inf:
        return Metric(correlation, name=name)
    width, items = _half_width(found[name]), distinct(scored.item)
    return Metric(correlation, width / usual, (width**2 - usual**2) * items, name)


def half_widths(
    rows: Ratings, noise: Noise, metric: Metric, rng: np.random.Generator
) -> Iterator[float]:
    """Infinite where the report would give no interval."""
    design, simulator, resamples = rows.design, Simulator(noise, rows), _resamples(rows, rng)
    thresholds = noise.thresholds(design.system.max() + 1)
    cuts, items = thresholds[design.system], distinct(rows.item)
    errs_by = noise.deserved_spread(thresholds) * np.sqrt(1 - metric.correlation**2)
    while True:
        values, quality = simulator.draw(thresholds, rng)
        deserved = noise.deserved(cuts, group_means(rows.item, quality, len(cuts)))
        shared = rng.normal(0, np.sqrt(SHARED_ERROR), design.input.max() + 1)[design.input]
        error = shared + rng.normal(0, np.sqrt(1 - SHARED_ERROR), len(shared))
        scores = metric.correlation * deserved + errs_by * error
        found = _corrected(scores, replace(rows, value=values), resamples)
        yield metric.widened(_half_width(found), items)


def _corrected(scores: Floats, ratings: Ratings, resamples: Resamples) -> Estimate:
    """As a report would give it, if this were its strongest metric."""
    noise = reliability.Noise.of(ratings, scores)
    return corrected_correlation(scores, ratings, noise, resamples)[0]


def _resamples(ratings: Ratings, rng: np.random.Generator) -> Resamples:
    return Resamples(draw_counts(ratings.design.cluster.max() + 1, _RESAMPLES, rng))


def _half_width(found: Estimate) -> float:
    return float(np.nan_to_num((found.high - found.low) / 2, nan=np.inf))
