"""Whether a report would tell two systems apart, after its correction for all pairs.

Only the two are simulated rating by rating, and they go through the report's own test. The other
systems matter only to the correction, for which their means and variances suffice.
"""

from collections.abc import Iterator
from dataclasses import astuple, replace
from functools import cache
from math import ceil
from typing import NamedTuple

import numpy as np
from scipy import special

from qgeval.analysis.cells import Cells
from qgeval.analysis.contrasts import Contrasts
from qgeval.analysis.data import Floats, Ratings
from qgeval.analysis.intervals import ALPHA
from qgeval.analysis.pairing import Pair, by_input, pair_up
from qgeval.analysis.scope import has_few_raters
from qgeval.analysis.systems import by_system
from qgeval.analysis.variance import Variance
from qgeval.power.layout import Layout
from qgeval.power.noise import Noise, Simulator
from qgeval.power.trials import Trial

# Where a pair lies decides how much its ratings vary, and how strict the correction is on it.
# Unless named, it takes the place of those whose gap is within about this share of the difference.
_NEAR = 0.2
# About this many studies are tested at once.
_BATCH = 20
_NULL_DRAWS = 500


class _Placed(NamedTuple):
    # Of the pair, once moved as far apart as was asked.
    cuts: Floats
    # Of all systems, the pair first. The variances are relative to the pair's sum.
    means: Floats
    variances: Floats


def detections(
    layout: Layout, systems: int, difference: float, noise: Noise, rng: np.random.Generator
) -> Iterator[Trial]:
    rows = layout.rows(noise.scale)
    raters_fixed, size = has_few_raters(rows.rater), (len(layout.workloads), layout.ratings)
    rows = rows[rows.design.system[rows.item] < 2]
    compared = _compared_rows(rows)
    while compared is None:
        yield Trial(False, *size)
    simulator, all_cuts = Simulator(noise, rows), noise.thresholds(systems)
    first, second = np.triu_indices(systems, 1)
    likeness = _likeness(noise, noise.means(all_cuts), difference)

    @cache
    def placed(pair: int) -> _Placed:
        both = [second[pair], first[pair]]
        own = noise.apart(all_cuts[both] if noise.named is None else noise.named, difference)
        everyone = np.r_[own, np.delete(all_cuts, both, axis=0)]
        variances = noise.variances_of(everyone)
        return _Placed(own, noise.means(everyone), variances / variances[:2].sum())

    # All pairs of the systems say as much of the rater-by-system variance as this many
    # independent ones, so the studies are pooled in rows of that length.
    shape = ceil(_BATCH / (systems - 1)), systems - 1
    while True:
        places = [placed(pair) for pair in rng.choice(len(likeness), np.prod(shape), p=likeness)]
        values = np.array([simulator.draw(place.cuts, rng)[0] for place in places]).T
        sides = [
            replace(side, value=values[side.value.astype(np.intp)])
            for side in (compared.first, compared.second)
        ]
        found = Contrasts.of([(Cells.of(sides), 0.0)], noise.scale[1] - noise.scale[0])
        variance = Variance(*(part.reshape(shape) for part in astuple(found.variance)))
        variance = variance.with_raters_fixed() if raters_fixed else variance.pooled(systems)
        p_values = variance.p_value(found.estimate.reshape(shape)).ravel()
        errors = variance.standard_error().ravel()
        for place, gap, error, p in zip(places, found.estimate, errors, p_values, strict=True):
            yield Trial(bool(gap > 0 and _survives_correction(place, gap, error, p, rng)), *size)


def _compared_rows(rows: Ratings) -> Pair | None:
    """The terms that the report would compare, each with its row's number as its value."""
    terms = by_system(replace(rows, value=np.arange(len(rows), dtype=np.float64)))
    if len(terms) < 2:
        return None
    pair = pair_up(by_input(terms[0]), by_input(terms[1]))
    return None if pair.confound == "raters" else pair


def _likeness(noise: Noise, means: Floats, difference: float) -> Floats:
    """For each pair of systems, the chance that the planned pair takes its place."""
    first, second = np.triu_indices(len(means), 1)
    if noise.named is None:
        off = ((means[second] - means[first]) / difference - 1) / _NEAR
        return np.asarray(special.softmax(-(off**2) / 2))
    off = np.abs(np.c_[means[second], means[first]] - noise.means(noise.named)).sum(1)
    return np.asarray(1.0 * (np.arange(len(off)) == off.argmin()))


def _survives_correction(
    place: _Placed, gap: float, error: float, p: float, rng: np.random.Generator
) -> bool:
    """Step-down max-T: would chance give so large a statistic among the pairs that are weaker?"""
    first, second = np.triu_indices(len(place.means), 1)
    if not p < ALPHA or p * len(first) < ALPHA:
        return p < ALPHA
    spreads = np.sqrt(place.variances)
    seen = rng.normal(place.means, error * spreads)
    seen[:2] = seen[:2].mean() + np.array([0.5, -0.5]) * gap
    errors = np.hypot(spreads[first], spreads[second])
    statistics = np.abs(seen[first] - seen[second]) / errors
    weaker = statistics <= statistics[0]
    by_chance = spreads[:, None] * rng.normal(size=(len(spreads), _NULL_DRAWS))
    gaps = np.abs(by_chance[first[weaker]] - by_chance[second[weaker]])
    largest = (gaps / errors[weaker, None]).max(0)
    return bool(np.mean(largest >= -special.ndtri(p / 2)) < ALPHA)
