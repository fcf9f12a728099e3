"""Krippendorff's alpha under any distance between responses, such as MASI between sets."""

from itertools import combinations

import numpy as np
from scipy import sparse

from qgeval.analysis.agreement import bootstrap_interval
from qgeval.analysis.coded import CodedResponses
from qgeval.analysis.data import Codes, Estimate, Floats, divide, group_sums, pairs_within
from qgeval.analysis.intervals import FEWEST_CLUSTERS, effective_count
from qgeval.analysis.resampling import Counts


def distance_alpha(coded: CodedResponses, counts: Counts, rng: np.random.Generator) -> Estimate:
    """By the criterion's `distance`. Time grows with the square of the distinct responses."""
    coded = coded.once
    sizes = np.bincount(coded.question)
    n = int((sizes > 1).sum())
    if not n:
        return Estimate(note="No question has two responses.")
    shared = coded[sizes[coded.question] > 1]
    used, code = np.unique(shared.codes, return_inverse=True)
    distances = _distances(shared, used)
    if not distances.any():
        return Estimate(n=n, note="The responses do not vary.")

    size = sizes[shared.question]
    first, second = pairs_within(shared.question)
    apart = 2 * distances[code[first], code[second]] / (size[first] - 1)
    observed = group_sums(shared.cluster[first], apart, len(counts)) @ counts
    cells = np.ones(len(code)), (code, shared.cluster)
    totals = sparse.csr_array(cells, shape=(len(used), len(counts))) @ counts
    expected = (totals * (distances @ totals)).sum(axis=0)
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


def _alpha(observed: Floats, expected: Floats, total: Floats) -> Floats:
    return 1 - divide((total - 1) * observed, expected)


def _distances(coded: CodedResponses, used: Codes) -> Floats:
    responses = [coded.distinct[code] for code in used]
    distances = np.zeros((len(used), len(used)))
    for one, other in combinations(range(len(used)), 2):
        distances[one, other] = coded.criterion.distance(responses[one], responses[other])
    return distances + distances.T
