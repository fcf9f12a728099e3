"""Krippendorff's alpha between sets of categories, by the MASI distance.

Between single categories that distance is 0 or 1, which gives nominal alpha.
"""

import numpy as np
from scipy import sparse

from qgeval.analysis.agreement import bootstrap_interval
from qgeval.analysis.coded import CodedResponses
from qgeval.analysis.data import Codes, Estimate, Floats, divide, group_sums, pairs_within
from qgeval.analysis.intervals import FEWEST_CLUSTERS, effective_count
from qgeval.analysis.resampling import Counts
from qgeval.responses.categories import CategoryCriterion

# Bounds the part of the table of distances that is held, in cells.
_CELLS_AT_ONCE = 250_000


def distance_alpha(coded: CodedResponses, counts: Counts, rng: np.random.Generator) -> Estimate:
    """Time grows with the square of the distinct responses, and memory with their number."""
    coded = coded.once
    sizes = np.bincount(coded.question)
    n = int((sizes > 1).sum())
    if not n:
        return Estimate(note="No question has two responses.")
    shared = coded[sizes[coded.question] > 1]
    used, code = np.unique(shared.codes, return_inverse=True)
    if len(used) == 1:
        return Estimate(n=n, note="The responses do not vary.")

    size = sizes[shared.question]
    first, second = pairs_within(shared.question)
    sets = _memberships(shared, used)
    one, other = sets[code[first]], sets[code[second]]
    distances = masi_distance((one * other).sum(axis=1), one.sum(axis=1), other.sum(axis=1))
    apart = 2 * distances / (size[first] - 1)
    observed = group_sums(shared.cluster[first], apart, len(counts)) @ counts
    cells = np.ones(len(code)), (code, shared.cluster)
    totals = sparse.csr_array(cells, shape=(len(used), len(counts))) @ counts
    expected = _summed_distances(sets, totals)
    total = totals.sum(axis=0)
    estimate = float(_alpha(observed, expected, total)[0])
    clusters = effective_count(np.bincount(shared.cluster))
    if clusters < FEWEST_CLUSTERS or counts.shape[1] == 1:
        return Estimate(estimate, n=n, note="No interval: too few passages were rated twice.")

    # A resample cannot show what the sample lacks, so each gains part of an imagined question with
    # responses unlike all others. Its raters differ for the lower limit, and agree for the upper.
    unseen = np.median(size) * rng.exponential(size=counts.shape[1])
    expected, total = expected + 2 * unseen * total, total + unseen
    lower = _alpha(observed + unseen, expected, total)
    upper = _alpha(observed, expected, total)
    return bootstrap_interval(estimate, lower[1:], upper[1:], clusters, n)


def masi_distance(common: Floats, size: Floats, other_size: Floats) -> Floats:
    """Jaccard's distance, and more unless one set holds the other (Passonneau, 2006).

    It is given the sizes of two sets, neither of them empty, and of their intersection.
    """
    weight = (1 + (common == size) + (common == other_size)) / 3
    distance: Floats = 1 - weight * common / (size + other_size - common)
    return distance


def _alpha(observed: Floats, expected: Floats, total: Floats) -> Floats:
    return 1 - divide((total - 1) * observed, expected)


def _memberships(coded: CodedResponses, used: Codes) -> Floats:
    """A row for each response, with 1 for each of its categories."""
    criterion = coded.criterion
    assert isinstance(criterion, CategoryCriterion)
    columns = {label: column for column, label in enumerate(criterion.options.values())}
    sets = np.zeros((len(used), len(columns)))
    for row, code in enumerate(used):
        sets[row, [columns[label] for label in criterion.chosen(coded.distinct[code])]] = 1
    return sets


def _summed_distances(sets: Floats, totals: Floats) -> Floats:
    """Over all ordered pairs of responses, in each resample. `totals` counts each set in each."""
    sizes, summed = sets.sum(axis=1), np.zeros(totals.shape[1])
    rows_at_once = max(_CELLS_AT_ONCE // len(sets), 64)
    for start in range(0, len(sets), rows_at_once):
        rows, onward = slice(start, start + rows_at_once), slice(start, None)
        distances = masi_distance(sets[rows] @ sets[onward].T, sizes[rows, None], sizes[onward])
        # Distances are symmetric, so each one above the diagonal stands for two.
        summed += 2 * (totals[rows] * (np.triu(distances) @ totals[onward])).sum(axis=0)
    return summed
