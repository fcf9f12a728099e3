"""Whether a report would tell two systems apart, after its correction for all pairs.

Only the two are simulated rating by rating, and they go through the report's own test. The other
systems matter only to the correction, for which their means and variances suffice.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from typing import NamedTuple

import numpy as np
from scipy import special

from qgeval.analysis.data import Floats
from qgeval.analysis.intervals import ALPHA, holm
from qgeval.analysis.means import Contrast
from qgeval.analysis.systems import by_system, shared_terms
from qgeval.analysis.variance import pool_tastes
from qgeval.power.layout import Layout
from qgeval.power.noise import Noise, Simulator
from qgeval.power.trials import Trial

# Where a pair lies decides how much its ratings vary, and how strict the correction is on it.
# Unless named, it takes the place of those whose gap is within about this share of the difference.
_NEAR = 0.2


class _Placed(NamedTuple):
    # Of the pair, once moved as far apart as was asked.
    field: Floats
    # Of all systems, the pair first. The variances are relative to the pair's sum.
    means: Floats
    variances: Floats


def detections(
    layout: Layout, systems: int, difference: float, noise: Noise, rng: np.random.Generator
) -> Iterator[Trial]:
    rows, span = layout.rows(noise.scale), noise.scale[1] - noise.scale[0]
    size = len(layout.workloads), layout.ratings
    rows = rows[rows.design.system[rows.item] < 2]
    terms = by_system(replace(rows, value=np.arange(len(rows), dtype=np.float64)))
    while len(terms) < 2:
        yield Trial(False, *size)
    sides = [(side, side.value.astype(np.intp)) for side in shared_terms(terms[0], terms[1])[:2]]
    simulator, field = Simulator(noise, rows), noise.field(systems)
    first, second = np.triu_indices(systems, 1)
    means = noise.means(field)
    if noise.named is None:
        off = ((means[second] - means[first]) / difference - 1) / _NEAR
        likeness = special.softmax(-(off**2) / 2)
    else:
        off = np.abs(np.c_[means[second], means[first]] - noise.means(noise.named)).sum(1)
        likeness = 1.0 * (np.arange(len(off)) == off.argmin())

    @cache
    def placed(pair: int) -> _Placed:
        both = [second[pair], first[pair]]
        own = noise.apart(field[both] if noise.named is None else noise.named, difference)
        everyone = np.r_[own, np.delete(field, both, axis=0)]
        variances = noise.variances_of(everyone)
        return _Placed(own, noise.means(everyone), variances / variances[:2].sum())

    def contrast(pair: int) -> Contrast:
        values = simulator.draw(placed(pair).field, rng)[0]
        return Contrast.of([replace(side, value=values[at]) for side, at in sides], -span, span)

    def is_detected(pair: int, found: Contrast) -> bool:
        if not (found.estimate > 0 and (p := found.p_value()) < ALPHA):
            return False
        if p * len(first) < ALPHA:
            return True
        _, expected, shares = placed(pair)
        seen = rng.normal(expected, found.variance.error() * np.sqrt(shares))
        seen[:2] = seen[:2].mean() + np.array([0.5, -0.5]) * found.estimate
        errors = np.sqrt(shares[first] + shares[second])
        relative = np.abs(seen[first] - seen[second]) / errors / found.estimate
        return bool(holm(2 * special.ndtr(special.ndtri(p / 2) * relative))[0] < ALPHA)

    while True:
        # All pairs of the systems hold as much on raters' tastes as this many independent ones.
        pairs = rng.choice(len(likeness), systems - 1, p=likeness).tolist()
        batch = list(map(contrast, pairs))
        pooled = pool_tastes([one.variance for one in batch], systems)
        for pair, one, variance in zip(pairs, batch, pooled, strict=True):
            yield Trial(is_detected(pair, replace(one, variance=variance)), *size)
