"""How far raters agree on which of two items is better. Reports and the dashboard share it."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from qgeval.analysis.agreement import agreement
from qgeval.analysis.data import Codes, Design, Estimate, Floats, Ratings, cross
from qgeval.analysis.resampling import Counts

STATISTICS = ("alpha_nominal", "raw_agreement")


class Verdicts(NamedTuple):
    """A row for each time that a rater judged two items. `outcome` is that of the first."""

    first: Codes
    second: Codes
    rater: Codes
    outcome: Floats


def verdict_agreement(
    verdicts: Verdicts, design: Design, counts: Counts, rng: np.random.Generator
) -> dict[str, Estimate]:
    first, second, rater, outcome = verdicts
    # Each pair enters both ways round, or alpha would depend on which system is called the first.
    both_ways = Ratings(
        item=np.r_[first, second],
        question=cross(np.r_[first, second], np.r_[second, first]),
        rater=np.r_[rater, rater],
        value=2 * np.r_[outcome, 1 - outcome],
        design=design,
        low=0,
        high=2,
    )
    found = agreement(both_ways[_by_judgement(len(first))], counts, rng)
    if not found["raw_agreement"].n:
        return dict.fromkeys(STATISTICS, Estimate(note="No pair was judged by two raters."))
    return {name: replace(found[name], n=found[name].n // 2) for name in STATISTICS}


def _by_judgement(pairs: int) -> Codes:
    """Each pair next to its mirror image, so that both keep the same one of a rater's repeats."""
    return np.arange(2 * pairs).reshape(2, pairs).T.ravel()
