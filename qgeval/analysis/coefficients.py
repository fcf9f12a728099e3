"""Pearson, Spearman and Kendall at item, input and system level, in every resample at once."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from qgeval.analysis.data import Codes, Design, Floats, Level, divide, group_sums, quantile, recode
from qgeval.analysis.kernels import correlate_columns, sweep_ranks
from qgeval.analysis.resampling import Resamples, no_resamples
from qgeval.remembering import remembered

# Sums in floating point differ by less than this share of their terms when they are really equal.
_ROUNDING = 1e-12
# The means' reliability is read at this quantile of the resamples, a little below the median.
_CAUTION = 0.4
# Bounds the sweep's tables of levels x resamples, which continuous ratings would make huge.
_CELLS_AT_ONCE = 2_000_000
# So many keep the sweep's running sums in the processor's nearest cache.
_RESAMPLES_AT_ONCE = 256
# For an input with more items than this, sorting them is quicker than visiting every pair.
_MOST_VISITED_IN_PAIRS = 200


@dataclass(frozen=True)
class Paired:
    """Two measures of the same items, usually a metric's score and the mean rating."""

    x: Floats
    y: Floats
    design: Design

    @classmethod
    def complete(cls, x: Floats, y: Floats, design: Design) -> Self:
        """The items that have both."""
        both = np.isfinite(x) & np.isfinite(y)
        return cls(x, y, design) if both.all() else cls(x[both], y[both], design[both])

    @cached_property
    def centred(self) -> tuple[Floats, Floats]:
        """Both sides less their medians."""
        return self.x - quantile(self.x, 0.5), self.y - quantile(self.y, 0.5)

    @cached_property
    def ties(self) -> tuple[float, float]:
        """How close two means of x, and of y, are when only rounding parts them."""
        sizes = (np.abs(side[side != 0]) for side in (self.x, self.y))
        x, y = (_ROUNDING * float(quantile(size, 0.5)) if len(size) else 0.0 for size in sizes)
        return x, y

    @cached_property
    def by_input(self) -> tuple[Codes, Floats]:
        """Each input's cluster, and its three coefficients, NaN where a side is constant."""
        clusters, found = [np.empty(0, np.intp)], [np.empty((3, 0))]
        for items in _inputs(self.design):
            clusters.append(self.design.cluster[items[0]])
            found.append(_correlate_inputs(self.x[items], self.y[items]))
        return np.concatenate(clusters), np.concatenate(found, axis=1)


@remembered
def correlate(paired: Paired, level: Level, resamples: Resamples) -> Floats:
    """The three coefficients (rows) in every resample (columns), NaN where undefined."""
    if not len(paired.x):
        return np.full((3, resamples.clusters.shape[1]), np.nan)
    if level == "item":
        found = np.vstack([pooled_pearson(paired, resamples), pooled_ranks(paired, resamples)])
    elif level == "input":
        found = _within_inputs(paired, resamples)
    else:
        found = _between_systems(paired, resamples)
    return found.clip(-1, 1)


def pooled_pearson(paired: Paired, resamples: Resamples) -> Floats:
    rows, counts = resamples.of_items(paired.design)
    x, y = paired.centred
    terms = (np.ones_like(x), x, y, x * x, y * y, x * y)
    table = np.array([group_sums(rows, term, len(counts)) for term in terms])
    n, sx, sy, xx, yy, xy = resamples.sums(table, counts)
    x_spread, y_spread = n * xx - sx * sx, n * yy - sy * sy
    defined = (x_spread > _ROUNDING * n * xx) & (y_spread > _ROUNDING * n * yy)
    return divide(n * xy - sx * sy, np.sqrt(np.where(defined, x_spread * y_spread, 0)))


def pooled_ranks(paired: Paired, resamples: Resamples) -> Floats:
    """Spearman and Kendall."""
    rows, counts = resamples.of_items(paired.design)
    x, y = recode(paired.x), recode(paired.y)
    if y.max() > x.max():
        x, y = y, x
    levels = int(y.max()) + 1
    order = np.argsort(x * levels + y)
    step = max(1, min(_CELLS_AT_ONCE // levels, _RESAMPLES_AT_ONCE))
    parts = (counts[:, at : at + step] for at in range(0, counts.shape[1], step))
    items = x[order], y[order], levels, rows[order]
    return np.hstack([sweep_ranks(*items, np.ascontiguousarray(part)) for part in parts])


@remembered
def system_means(paired: Paired, resamples: Resamples) -> tuple[Floats, Floats, Floats]:
    """The systems' means of x and of y (systems x resamples), and how often each system counts."""
    systems, system = np.unique(paired.design.system, return_inverse=True)
    shape = len(systems), len(resamples.clusters)
    cell = system * shape[1] + paired.design.cluster
    terms = (np.ones_like(paired.x), paired.x, paired.y)
    table = np.vstack(
        [group_sums(cell, term, shape[0] * shape[1]).reshape(shape) for term in terms]
    )
    n, x, y = np.split(resamples.sums(table, resamples.clusters), 3)
    weights = (n > 0).astype(np.float64)
    if resamples.systems is not None:
        weights *= resamples.systems[systems]
    return x / np.maximum(n, 1), y / np.maximum(n, 1), weights


@remembered
def attenuation(paired: Paired, resamples: Resamples) -> Floats:
    """The factor by which noise in the systems' means may have shrunk each coefficient.

    It is all but 0 where the means could be nothing but noise.
    """
    fixed = resamples if resamples.systems is None else Resamples(resamples.clusters)
    *sides, weights = system_means(paired, fixed)
    reliability = np.ones(3)
    for means, tie in zip(sides, paired.ties, strict=True):
        observed = means[:, :1].repeat(means.shape[1], axis=1)
        steady = np.nan_to_num(correlate_columns(means, observed, weights, tie, tie))
        # Resampled means hold the noise twice: their squared correlation with the observed means
        # is 1 / (2 - reliability).
        reliability *= (2 - 1 / quantile(steady, _CAUTION).clip(0.5) ** 2).clip(0)
    return np.sqrt(reliability).clip(_ROUNDING)


def _between_systems(paired: Paired, resamples: Resamples) -> Floats:
    x, y, weights = system_means(paired, resamples)
    return correlate_columns(x, y, weights, *paired.ties)


def _within_inputs(paired: Paired, resamples: Resamples) -> Floats:
    """The mean over the inputs in which the coefficient is defined."""
    if resamples.systems is None:
        cluster, found = paired.by_input
        terms = (*np.nan_to_num(found), np.isfinite(found[0]).astype(np.float64))
        table = np.array([group_sums(cluster, term, len(resamples.clusters)) for term in terms])
        sums = resamples.sums(table, resamples.clusters)
        return divide(sums[:3], sums[3])

    width = resamples.clusters.shape[1]
    sums = np.zeros((4, width))
    for block in _inputs(paired.design):
        for items in block.T[np.ptp(paired.y[block], axis=0) > 0]:
            x, y = (side[items, None].repeat(width, axis=1) for side in (paired.x, paired.y))
            weights = resamples.systems[paired.design.system[items]].astype(np.float64)
            found = correlate_columns(x, y, weights, 0.0, 0.0)
            drawn = resamples.clusters[paired.design.cluster[items[0]]]
            sums += drawn * np.vstack([np.nan_to_num(found), np.isfinite(found[0])])
    return divide(sums[:3], sums[3])


def _correlate_inputs(x: Floats, y: Floats) -> Floats:
    """The three coefficients of each column."""
    if len(x) <= _MOST_VISITED_IN_PAIRS:
        return correlate_columns(x, y, np.ones(x.shape), 0.0, 0.0)
    zeros = np.zeros(len(x), np.intp)
    design = Design(zeros, zeros, zeros)
    columns = (Paired(*sides, design) for sides in zip(x.T, y.T, strict=True))
    return np.hstack([correlate(column, "item", no_resamples(design)) for column in columns])


def _inputs(design: Design) -> list[Codes]:
    """The items of the inputs that have several: for each size, a matrix with a column an input."""
    order = np.argsort(design.input, kind="stable")
    sizes = np.bincount(design.input)
    starts = sizes.cumsum() - sizes
    return [
        order[starts[sizes == size] + np.arange(size)[:, None]]
        for size in np.unique(sizes[sizes > 1])
    ]
