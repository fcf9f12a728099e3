"""How often a model prefers the chosen question, with intervals that are clustered by passage."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from qgeval.analysis.cells import Cells, Terms
from qgeval.analysis.contrasts import Contrasts
from qgeval.analysis.data import Floats
from qgeval.analysis.means import mean_intervals
from qgeval.splits.memory import passage_digest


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
    difference = Contrasts.of([(Cells.of([new, old]), 0.0)], 1.0).with_raters_fixed()
    (low,), (high,) = np.clip(difference.limits(), -1, 1).tolist()
    return PreferenceRates(
        Share(first.estimate, first.low, first.high),
        Share(second.estimate, second.low, second.high),
        Share(new.mean - old.mean, low, high),
        *counts,
    )
