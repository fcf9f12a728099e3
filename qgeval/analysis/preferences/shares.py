"""Figures that are means over judgements: win rates, best-worst scores, bias and accuracy."""

from dataclasses import replace

import numpy as np
import pandas as pd

from qgeval.analysis.cells import Terms
from qgeval.analysis.data import Codes, Estimate, Floats, cross, distinct, group_means, recode
from qgeval.analysis.means import commonest, mean_intervals
from qgeval.analysis.preferences.data import TIE, Judgements, Pairs
from qgeval.analysis.preferences.strengths import MOST_SYSTEMS

NO_PREFERENCE = "No comparison had a winner."
ONE_ORDER = (
    "Each pair of systems was decided in one order only, so position cannot be told from system."
)


def win_shares(judgements: Judgements) -> Floats:
    """For each output in each judgement, the share of the others that it beat. A tie is half."""
    pairs, size = judgements.pairs, len(judgements.item)
    rows = np.r_[pairs.first, pairs.second]
    return group_means(rows, np.r_[pairs.outcome, 1 - pairs.outcome], size)


def best_worst_points(judgements: Judgements) -> Floats:
    """1 for the best of a judgement, -1 for the worst, and 0 for the others or where all tie."""
    places = pd.Series(judgements.filled_place).groupby(judgements.judgement)
    is_best = judgements.filled_place == places.transform("min").to_numpy()
    is_worst = judgements.filled_place == places.transform("max").to_numpy()
    return np.asarray(1.0 * is_best - is_worst)


def means_by_system(judgements: Judgements, values: Floats, lowest: float) -> dict[int, Estimate]:
    """Of values between `lowest` and 1, one for each output in each judgement."""
    terms = judgements.terms(np.arange(len(values)), values, np.ones(len(values)))
    systems = terms.split(judgements.system)
    if len(systems) > MOST_SYSTEMS:
        return {code: Estimate(own.mean, n=len(own.value)) for code, own in systems.items()}
    # One at a time, since a system's usual ties say nothing of how far another can fall.
    raters_fixed = judgements.has_few_raters
    return {
        code: mean_intervals([own], lowest, 1, raters_fixed=raters_fixed, usual=_usual_result)[0]
        for code, own in systems.items()
    }


def _usual_result(terms: Terms) -> float:
    """Of whole clusters, since a system may lose to one rival and tie with another in them all."""
    return commonest(group_means(recode(terms.cluster), terms.value))


def decided_in_order(judgements: Judgements) -> Pairs:
    """The pairs that had a winner, and of which it is known which output was shown earlier."""
    pairs = judgements.asked
    earlier, later = judgements.position[pairs.first], judgements.position[pairs.second]
    return pairs[pairs.is_decided & (earlier > 0) & (earlier < later)]


def position_bias(judgements: Judgements) -> Estimate:
    """How often the output that was shown earlier wins a decided pair.

    The two orders of a pair of systems weigh the same, so that a better system that is often shown
    first does not pass for a bias.
    """
    pairs = decided_in_order(judgements)
    rows, outcome = pairs.first, pairs.outcome
    if not len(rows):
        return Estimate(note=NO_PREFERENCE)
    first, second = judgements.system[rows], judgements.system[pairs.second]
    pair, order = cross(np.minimum(first, second), np.maximum(first, second)), cross(first, second)
    in_any_order, in_this_order = np.bincount(pair)[pair], np.bincount(order)[order]
    weight = (in_any_order - in_this_order) / in_any_order
    both = weight > 0
    if not both.any():
        return Estimate(note=ONE_ORDER)
    return _share(judgements, rows[both], outcome[both], weight[both])


def metric_accuracy(judgements: Judgements, scores: Floats) -> Estimate:
    """How often the preferred output has the higher score. Equal scores count as half right."""
    pairs = judgements.asked
    gap = scores[judgements.item[pairs.first]] - scores[judgements.item[pairs.second]]
    usable = pairs.is_decided & np.isfinite(gap)
    if not usable.any():
        return Estimate(note="No pair that had a winner has both scores.")
    right = TIE + np.sign(gap[usable]) * (pairs.outcome[usable] - TIE)
    rows = pairs.first[usable]
    judgement = judgements.judgement[rows]
    return _share(judgements, rows, right, 1 / np.bincount(judgement)[judgement])


def _share(judgements: Judgements, rows: Codes, value: Floats, weight: Floats) -> Estimate:
    terms = judgements.terms(rows, value, weight)
    share = mean_intervals([terms], 0, 1, 1, judgements.has_few_raters)[0]
    return replace(share, n=distinct(judgements.judgement[rows]))
