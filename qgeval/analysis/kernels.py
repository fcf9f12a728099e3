"""The compiled loops behind the correlations. Their innermost loops run across resamples."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np

from qgeval.analysis.data import Codes, Floats
from qgeval.analysis.resampling import Counts

_Function = TypeVar("_Function", bound=Callable[..., Any])


def _compiled(function: _Function) -> _Function:
    try:
        return cast(_Function, numba.njit(cache=True, nogil=True, error_model="numpy")(function))
    except RuntimeError:
        # Neither the package nor the home folder can be written to: compile on every run.
        return cast(_Function, numba.njit(nogil=True, error_model="numpy")(function))


@_compiled
def sweep_ranks(x: Codes, y: Codes, levels: int, rows: Codes, counts: Counts) -> Floats:
    """Spearman's rho and Kendall's tau-b in every resample, from one pass over the items.

    The items come sorted by the codes `x`, then `y`; item i occurs counts[rows[i]] times. A
    Fenwick tree over the levels of y counts discordant pairs, so a fine scale costs only its log.
    """
    width = counts.shape[1]
    at_level = np.zeros((levels, width), np.int32)
    for i in range(len(x)):
        level, row = y[i], rows[i]
        for b in range(width):
            at_level[level, b] += counts[row, b]

    # A centred rank is the number of items below less the number above.
    y_rank = np.empty((levels, width), np.int32)
    total = np.zeros(width, np.int32)
    for level in range(levels):
        for b in range(width):
            y_rank[level, b] = 2 * total[b] + at_level[level, b]
            total[b] += at_level[level, b]
    yy, y_ties = np.zeros(width), np.zeros(width)
    for level in range(levels):
        for b in range(width):
            y_rank[level, b] -= total[b]
            size = np.float64(at_level[level, b])
            yy[b] += size * y_rank[level, b] * y_rank[level, b]
            y_ties[b] += size * size

    tree = np.zeros((levels + 1, width), np.int32)
    seen, run, tied = np.zeros(width, np.int32), np.zeros(width, np.int32), np.zeros(width)
    xx, xy, tied_y = np.zeros(width), np.zeros(width), np.zeros(width)
    x_ties, discordant = np.zeros(width), np.zeros(width)
    both_ties, above = np.zeros(width), np.zeros(width, np.int32)
    for i in range(len(x)):
        level, row = y[i], rows[i]
        for b in range(width):
            run[b] += counts[row, b]
        x_ends = i + 1 == len(x) or x[i + 1] != x[i]
        if not x_ends and y[i + 1] == level:
            continue
        node = levels - level - 1
        while node > 0:
            for b in range(width):
                above[b] += tree[node, b]
            node -= node & -node
        node = levels - level
        while node < levels:
            for b in range(width):
                tree[node, b] += run[b]
            node += node & -node
        for b in range(width):
            size = np.float64(run[b])
            discordant[b] += size * above[b]
            both_ties[b] += size * size
            tied[b] += size
            tied_y[b] += size * y_rank[level, b]
            run[b] = above[b] = 0
        if x_ends:
            for b in range(width):
                size = tied[b]
                x_rank = 2.0 * seen[b] + size - total[b]
                xy[b] += x_rank * tied_y[b]
                xx[b] += size * x_rank * x_rank
                x_ties[b] += size * size
                seen[b] += np.int32(size)
                tied[b] = tied_y[b] = 0.0

    found = np.empty((2, width))
    for b in range(width):
        pairs = np.float64(total[b]) * total[b]
        lead = pairs - x_ties[b] - y_ties[b] + both_ties[b] - 4 * discordant[b]
        found[0, b] = xy[b] / np.sqrt(xx[b] * yy[b])
        found[1, b] = lead / np.sqrt((pairs - x_ties[b]) * (pairs - y_ties[b]))
    return found


@_compiled
def correlate_columns(x: Floats, y: Floats, weights: Floats, x_tie: float, y_tie: float) -> Floats:
    """Pearson, Spearman and Kendall for each of many short columns, by visiting every pair.

    Row i occurs weights[i] times. Values no further apart than `x_tie` or `y_tie` are equal.
    """
    size, width = x.shape
    x_rank, y_rank = np.zeros((size, width)), np.zeros((size, width))
    xy, xx, yy = np.zeros(width), np.zeros(width), np.zeros(width)
    lead, x_apart, y_apart = np.zeros(width), np.zeros(width), np.zeros(width)
    x_sign, y_sign = np.empty(width), np.empty(width)
    for i in range(size):
        for j in range(i):
            # Several short loops, since the compiler does not vectorise one over so many arrays.
            for b in range(width):
                dx, dy = x[i, b] - x[j, b], y[i, b] - y[j, b]
                x_sign[b] = np.float64(dx > x_tie) - np.float64(dx < -x_tie)
                y_sign[b] = np.float64(dy > y_tie) - np.float64(dy < -y_tie)
            for b in range(width):
                pair = weights[i, b] * weights[j, b]
                dx, dy = (x[i, b] - x[j, b]) * abs(x_sign[b]), (y[i, b] - y[j, b]) * abs(y_sign[b])
                xy[b] += pair * dx * dy
                xx[b] += pair * dx * dx
                yy[b] += pair * dy * dy
            for b in range(width):
                pair = weights[i, b] * weights[j, b]
                lead[b] += pair * x_sign[b] * y_sign[b]
                x_apart[b] += pair * abs(x_sign[b])
                y_apart[b] += pair * abs(y_sign[b])
            for b in range(width):
                x_rank[i, b] += weights[j, b] * x_sign[b]
                y_rank[i, b] += weights[j, b] * y_sign[b]
            for b in range(width):
                x_rank[j, b] -= weights[i, b] * x_sign[b]
                y_rank[j, b] -= weights[i, b] * y_sign[b]
    # Sums of xy, xx and yy for the ranks.
    sums = np.zeros((3, width))
    for i in range(size):
        for b in range(width):
            sums[0, b] += weights[i, b] * x_rank[i, b] * y_rank[i, b]
            sums[1, b] += weights[i, b] * x_rank[i, b] * x_rank[i, b]
            sums[2, b] += weights[i, b] * y_rank[i, b] * y_rank[i, b]
    found = np.empty((3, width))
    for b in range(width):
        found[0, b] = xy[b] / np.sqrt(xx[b] * yy[b])
        found[1, b] = sums[0, b] / np.sqrt(sums[1, b] * sums[2, b])
        found[2, b] = lead[b] / np.sqrt(x_apart[b] * y_apart[b])
    return found
