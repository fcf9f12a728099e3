"""Resamples as matrices of counts, drawn once and shared by every statistic.

A matrix has a row for each cluster and a column for each resample. Column 0 is the data as they
are, so one call gives a statistic and its resampled values.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from qgeval.analysis.data import Codes, Design, Floats

Counts = NDArray[np.uint8]

# Counts are kept as bytes, and widened to floats only this many rows at a time.
_ROWS_AT_ONCE = 256


@dataclass(frozen=True, eq=False)
class Resamples:
    clusters: Counts
    # None when systems are fixed.
    systems: Counts | None = None

    def of_items(self, design: Design) -> tuple[Codes, Counts]:
        """A matrix of counts, and each item's row in it."""
        if self.systems is None:
            return design.cluster, self.clusters
        return design.cluster * len(self.systems) + design.system, self._crossed

    def sums(self, table: Floats, counts: Counts) -> Floats:
        """As `resample_sums`, for the `clusters` or for the counts that `of_items` gave."""
        return resample_sums(table, counts)

    @cached_property
    def _crossed(self) -> Counts:
        assert self.systems is not None
        return (self.clusters[:, None] * self.systems).reshape(-1, self.clusters.shape[1])


class Exchanges(Resamples):
    """Permutations of two sides whose clusters are listed one after the other.

    Each takes every cluster from one side or the other. The first side's permutations come first,
    and then the second's, which take what those left.
    """

    @classmethod
    def of(cls, swaps: Counts) -> "Exchanges":
        kept = 1 - swaps
        return cls(np.block([[kept, swaps], [swaps, kept]]))

    def sums(self, table: Floats, counts: Counts) -> Floats:
        """What a swap adds to one side it takes from the other, which saves most of the work."""
        first, second = np.hsplit(table, 2)
        swaps = counts[: first.shape[1], counts.shape[1] // 2 :]
        moved = resample_sums(second - first, swaps)
        first_total, second_total = (side.sum(axis=1, keepdims=True) for side in (first, second))
        return np.hstack([first_total + moved, second_total - moved])


def draw_counts(size: int, resamples: int, rng: np.random.Generator) -> Counts:
    """How often each of `size` things occurs in each bootstrap resample."""
    counts = np.ones((resamples + 1, size), np.uint8)
    for row in counts[1:]:
        row[:] = np.bincount(rng.integers(size, size=size), minlength=size)
    return np.ascontiguousarray(counts.T)


def draw_swaps(size: int, resamples: int, rng: np.random.Generator) -> Counts:
    """1 where a permutation swaps the two sides of a cluster."""
    swaps = rng.integers(2, size=(size, resamples + 1), dtype=np.uint8)
    swaps[:, 0] = 0
    return swaps


def no_resamples(design: Design) -> Resamples:
    return Resamples(np.ones((design.cluster.max(initial=0) + 1, 1), np.uint8))


def resample_sums(table: Floats, counts: Counts) -> Floats:
    """From sums by cluster (statistics x clusters) to sums by resample."""
    sums = np.zeros((len(table), counts.shape[1]))
    for start in range(0, len(counts), _ROWS_AT_ONCE):
        rows = slice(start, start + _ROWS_AT_ONCE)
        sums += table[:, rows] @ counts[rows].astype(np.float64)
    return sums
