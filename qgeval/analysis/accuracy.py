"""How often a metric orders two items, or two systems, as people do."""

from dataclasses import dataclass

import numpy as np

from qgeval.analysis.coefficients import Paired
from qgeval.analysis.data import Codes, Estimate, Floats, cross, group_means, pairs_within, recode
from qgeval.analysis.resampling import Counts, resample_sums

_FOLDS = 5
_PAIRS_AT_ONCE = 256
_ROUNDING = 1e-9
# The pairs of an input grow with the square of its items, and so many already fix its accuracy.
_MOST_ITEMS_PAIRED = 200
_SAMPLED = f"Inputs with over {_MOST_ITEMS_PAIRED} items give a random sample of their pairs."


@dataclass(frozen=True)
class PairwiseAccuracy:
    accuracy: Estimate
    # What a metric scores by calling every pair a tie.
    always_tie: float = np.nan
    # Scores this close count as tied; the median over the folds.
    threshold: float = np.nan


def tie_calibrated_accuracy(paired: Paired) -> PairwiseAccuracy:
    """Accuracy over pairs of items for one input, ties included (Deutsch et al., 2023).

    Inputs weigh alike. Each fold of clusters is judged with the threshold fitted on the others.
    """
    first, second = pairs_within(_in_small_groups(paired.design.input))
    cluster = recode(paired.design.cluster[first])
    if cluster.max(initial=0) == 0:
        note = "It needs two passages with several items for an input."
        return PairwiseAccuracy(Estimate(n=len(first), note=note))
    inputs = paired.design.input[first]
    pairs = np.bincount(inputs)
    weight = 1 / (pairs[inputs] * np.count_nonzero(pairs))
    score_gap, rating_gap = paired.x[first] - paired.x[second], paired.y[first] - paired.y[second]
    ordered = np.sign(score_gap) * np.sign(rating_gap) > 0
    tied = rating_gap == 0

    # What each fold gains by calling the pairs up to each distance tied, from 0 upwards.
    distances, step = np.unique(np.r_[0, np.abs(score_gap)], return_inverse=True)
    folds = min(_FOLDS, cluster.max() + 1)
    gains = np.bincount(
        cluster % folds * len(distances) + step[1:],
        weight * tied - weight * ordered,
        folds * len(distances),
    )
    gains = gains.reshape(folds, -1).cumsum(axis=1)
    fitted = (gains.sum(axis=0) - gains).round(12).argmax(axis=1)
    accuracy = weight @ ordered + gains[np.arange(folds), fitted].sum()
    is_sampled = np.bincount(paired.design.input).max() > _MOST_ITEMS_PAIRED
    return PairwiseAccuracy(
        Estimate(float(accuracy), n=len(first), note=_SAMPLED if is_sampled else ""),
        float(weight @ tied),
        float(np.median(distances[fitted])),
    )


def _in_small_groups(inputs: Codes) -> Codes:
    """Each item's input, except that a very large input is dealt at random into several groups."""
    sizes = np.bincount(inputs)
    if sizes.max(initial=0) <= _MOST_ITEMS_PAIRED:
        return inputs
    groups = np.ceil(sizes / _MOST_ITEMS_PAIRED).astype(np.intp)
    return cross(inputs, np.random.default_rng(len(inputs)).integers(groups[inputs]))


def soft_pairwise_accuracy(paired: Paired, swaps: Counts) -> Estimate:
    """One less the mean gap between the metric's and people's p-values (Thompson et al., 2024).

    Each p-value is one-sided, for a pair of systems, from swapping whole clusters.
    """
    system = recode(paired.design.system)
    shape = system.max(initial=0) + 1, len(swaps)
    cell = system * shape[1] + paired.design.cluster
    first, second = np.triu_indices(shape[0], 1)
    x, y = (
        group_means(cell, side, shape[0] * shape[1]).reshape(shape) for side in (paired.x, paired.y)
    )
    shared = (np.isfinite(x[first]) & np.isfinite(x[second])).any(axis=1)
    if not shared.any():
        return Estimate(note="No two systems share a passage.")
    first, second = first[shared], second[shared]
    gaps = []
    for start in range(0, len(first), _PAIRS_AT_ONCE):
        some = slice(start, start + _PAIRS_AT_ONCE)
        of_metric, of_people = (
            _p_values(side, first[some], second[some], swaps) for side in (x, y)
        )
        gaps.append(np.abs(of_metric - of_people))
    return Estimate(float(1 - np.concatenate(gaps).mean()), n=len(first))


def _p_values(means: Floats, first: Codes, second: Codes, swaps: Counts) -> Floats:
    """Mid-p values, which do not depend on which system of a pair comes first."""
    gaps = np.nan_to_num(means[first] - means[second])
    # A permutation beats the observed difference when the swapped clusters sum to less than 0.
    swapped = resample_sums(gaps, swaps)[:, 1:]
    tie = _ROUNDING * np.abs(gaps).max(axis=1, keepdims=True)
    below = np.count_nonzero(swapped < -tie, axis=1)
    at_most = np.count_nonzero(swapped <= tie, axis=1)
    return np.asarray((below + at_most) / (2 * swapped.shape[1]))
