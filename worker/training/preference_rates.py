"""How often a model prefers the chosen question, with intervals that are clustered by passage."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import sqrt

import numpy as np
from scipy import special

from qgeval.analysis.cells import Cells, Terms
from qgeval.analysis.contrasts import Contrasts
from qgeval.analysis.data import Estimate, Floats
from qgeval.analysis.intervals import ALPHA
from qgeval.analysis.means import mean_intervals
from qgeval.splits.memory import passage_digest

# Below this, a variance is rounding.
_NO_VARIANCE = 1e-18


@dataclass(frozen=True)
class Share:
    value: float
    # The 95% interval; None if the pairs are all on one passage.
    low: float | None = None
    high: float | None = None


@dataclass(frozen=True)
class PreferenceRates:
    before: Share
    after: Share
    gain: Share
    pairs: int
    passages: int


def wins(margins: Sequence[float], tie: float = 0.0) -> Floats:
    """1 where the chosen question is ahead, 0 where it is behind, and a half for a tie."""
    values = np.array(margins)
    return np.where(np.abs(values) <= tie, 0.5, values > 0)


def preference_rates(
    before: Sequence[float], after: Sequence[float], passages: Sequence[str]
) -> PreferenceRates:
    """From each pair's margin: the chosen question's log probability less the rejected one's."""
    names, cluster = np.unique([passage_digest(text) for text in passages], return_inverse=True)
    one_judge = np.zeros_like(cluster)
    old = Terms(wins(before), np.ones(len(cluster)), cluster, cluster, cluster, one_judge)
    new = replace(old, value=wins(after))
    counts = len(cluster), len(names)
    if len(names) < 2:
        return PreferenceRates(
            Share(old.mean), Share(new.mean), Share(new.mean - old.mean), *counts
        )
    first, second = mean_intervals([old, new], 0, 1, raters_fixed=True)
    return PreferenceRates(_share(old, first), _share(new, second), _gain(old, new), *counts)


def _share(terms: Terms, as_in_reports: Estimate) -> Share:
    """Each limit is the farther of two.

    The reports' interval is too short for a share near a half on a few passages that differ widely.
    Korn and Graubard's is too short where such passages give a lopsided share.
    """
    low, high = _korn_graubard(terms)
    return Share(terms.mean, min(low, as_in_reports.low), max(high, as_in_reports.high))


def _gain(old: Terms, new: Terms) -> Share:
    """Each limit is the farther of two.

    The reports' paired interval is too short for lopsided shares. One that is recovered from the
    shares' own limits (Zou and Donner, 2008) is too short for three or four passages.
    """
    gain, paired = new.mean - old.mean, Cells.of([new, old])
    (low,), (high,) = Contrasts.of([(paired, 0.0)], 1.0).with_raters_fixed().limits()
    of_old, of_new = _variance(Cells.of([old])), _variance(Cells.of([new]))
    correlation = 0.0
    if min(of_old, of_new) >= _NO_VARIANCE:
        correlation = (of_old + of_new - _variance(paired)) / (2 * sqrt(of_old * of_new))

    def together(one: float, other: float) -> float:
        return sqrt(max(one**2 + other**2 - 2 * correlation * one * other, 0))

    (old_low, old_high), (new_low, new_high) = _korn_graubard(old), _korn_graubard(new)
    low = min(low, gain - together(new.mean - new_low, old_high - old.mean))
    high = max(high, gain + together(new_high - new.mean, old.mean - old_low))
    return Share(gain, float(max(low, -1)), float(min(high, 1)))


def _korn_graubard(terms: Terms) -> tuple[float, float]:
    """Their interval (1998) is Clopper and Pearson's, for the effective sample size."""
    share, variance = terms.mean, Cells.of([terms]).variance()
    by_passage, df = variance.by_cluster.item(), variance.cluster_df.item()
    tail = ALPHA / 2
    if by_passage < _NO_VARIANCE:
        # Nothing shows that a passage's pairs are independent, so each passage counts once.
        size = df + 1
    else:
        size = min(share * (1 - share) / by_passage, terms.total)
        size *= (special.ndtri(tail) / special.stdtrit(max(df, 1), tail)) ** 2
    won, lost = size * share, size * (1 - share)
    low = special.betaincinv(won, lost + 1, tail) if won else 0
    high = special.betaincinv(won + 1, lost, 1 - tail) if lost else 1
    return float(low), float(high)


def _variance(cells: Cells) -> float:
    return float(cells.variance().by_cluster.item())
