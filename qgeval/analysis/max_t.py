"""Westfall and Young's step-down max-T correction, which uses the dependence between tests.

If systems are equal, each cluster's differences could as well have had the other sign. Flipping
the signs of whole clusters shows how large the largest of the statistics gets by chance.
"""

from collections.abc import Callable
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray
from scipy import special

from qgeval.analysis.cells import ratio
from qgeval.analysis.data import Codes, Floats
from qgeval.analysis.intervals import holm

FLIPS = 4000
# Clusters are flipped so many at a time, which bounds the memory.
_BLOCK = 256
# Hundreds of systems or metrics have too many pairs to hold all their draws at once.
_TESTS_AT_ONCE = 512


def max_t_adjusted(p: Floats, by_cluster: Floats, df: Floats) -> Floats:
    """Adjusted p-values. `by_cluster` has each cluster's part of each difference, by column.

    Tests that could not be made stay NaN and do not count.
    """
    adjusted = holm(p)
    tested = np.flatnonzero(np.isfinite(p))
    if len(tested) < 2:
        return adjusted
    p, df = p[tested], np.maximum(df[tested], 1)
    # The statistic is the sum over the root of the sum of squares. This one has the p-value `p`.
    t = -special.stdtrit(df, np.maximum(p, 1e-30) / 2)
    observed = t * np.sqrt((df + 1) / (df + t**2))
    flipped = step_down(observed, lambda some: _flipped_statistics(by_cluster[:, tested[some]]))
    # Flips cannot show a very small chance, nor any with very few clusters, but Holm's bound can.
    adjusted[tested] = np.clip(flipped, p, adjusted[tested])
    return adjusted


def step_down(observed: Floats, by_chance: Callable[[Codes], NDArray[np.floating]]) -> Floats:
    """For each statistic, how often the largest of it and the smaller ones would reach it.

    `by_chance` gives a row for each statistic asked for, and a column for each draw under the null.
    """
    rising = np.argsort(observed, kind="stable")
    # The margin keeps a draw that equals the data from falling short by rounding.
    targets = (observed * (1 - 1e-5)).tolist()
    largest: NDArray[np.floating] | float = 0.0
    reached = []
    for start in range(0, len(rising), _TESTS_AT_ONCE):
        some = rising[start : start + _TESTS_AT_ONCE]
        for statistic, draws in zip(some.tolist(), by_chance(some), strict=True):
            largest = np.maximum(largest, draws)
            reached.append(np.count_nonzero(largest >= targets[statistic]))
    shares = (np.array(reached) + 1) / (len(draws) + 1)
    adjusted = np.empty(len(observed))
    adjusted[rising[::-1]] = np.maximum.accumulate(shares[::-1])
    return adjusted


def _flipped_statistics(by_cluster: Floats) -> NDArray[np.float32]:
    scaled = ratio(by_cluster, np.sqrt((by_cluster**2).sum(0))).astype(np.float32)
    sums = np.zeros((scaled.shape[1], FLIPS), np.float32)
    for start in range(0, len(scaled), _BLOCK):
        block = scaled[start : start + _BLOCK]
        sums += block.T @ _signs(start)[: len(block)]
    return np.abs(sums)


@lru_cache(maxsize=4)
def _signs(seed: int) -> NDArray[np.float32]:
    """The same for every study, so that the same ratings give the same p-values."""
    heads = np.random.default_rng(seed).integers(2, size=(_BLOCK, FLIPS), dtype=np.bool_)
    return heads * np.float32(2) - np.float32(1)
