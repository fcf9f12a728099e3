"""How far raters agree with each other, and how far the systems' figures would replicate."""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from qgeval.analysis.data import Codes, Estimate, recode, varies
from qgeval.analysis.preferences.data import Judgements
from qgeval.analysis.preferences.shares import win_shares
from qgeval.analysis.preferences.verdicts import STATISTICS, Verdicts, verdict_agreement
from qgeval.analysis.resampling import Counts

SPLITS = 100
# Any two systems' figures correlate perfectly.
_FEWEST_SYSTEMS = 3


def pair_agreement(
    judgements: Judgements, counts: Counts, rng: np.random.Generator
) -> dict[str, Estimate]:
    """On which of two outputs is better, or whether they tie. `n` counts the pairs judged twice."""
    pairs = judgements.asked
    question = _questions(judgements)
    first, second = question[pairs.first], question[pairs.second]
    if judgements.raters < 2 or not len(first):
        return dict.fromkeys(STATISTICS, Estimate(note="There are no two raters to compare."))
    verdicts = Verdicts(first, second, judgements.rater[pairs.first], pairs.outcome)
    return verdict_agreement(verdicts, judgements.design, counts, rng)


def split_half_reliability(judgements: Judgements, rng: np.random.Generator) -> Estimate:
    """The mean Pearson correlation between systems' win rates in two halves of the judgements.

    Each task's judgements are split evenly (Kiritchenko and Mohammad, 2017). `n` counts systems.
    """
    # A response's copies stay in one half, or it would be correlated with itself.
    judgement, system = recode(judgements.response), recode(judgements.system)
    systems = int(system.max()) + 1
    if systems < _FEWEST_SYSTEMS:
        return Estimate(n=systems, note="It needs three systems.")
    shown = sparse.csr_array((np.ones(len(system)), (system, judgement)))
    won = sparse.csr_array((win_shares(judgements), (system, judgement)))
    task = _tasks(judgement, judgements.item)
    correlations = []
    for _ in range(SPLITS):
        in_first = _random_half(task, rng)
        halves = np.c_[in_first, 1 - in_first]
        appearances, wins = shown @ halves, won @ halves
        in_both = appearances.all(axis=1)
        one, other = (wins[in_both] / appearances[in_both]).round(12).T
        if len(one) >= _FEWEST_SYSTEMS and varies(one) and varies(other):
            correlations.append(np.corrcoef(one, other)[0, 1])
    if not correlations:
        return Estimate(n=systems, note="The halves are too small, or their win rates do not vary.")
    undefined = SPLITS - len(correlations)
    note = f"It is undefined in {undefined} of {SPLITS} splits." if undefined else ""
    return Estimate(float(np.mean(correlations)), n=systems, note=note)


def _questions(judgements: Judgements) -> Codes:
    """For each row, the first item with its question, which its own set may not have held."""
    pairs, item = judgements.pairs[judgements.pairs.is_automatic], judgements.item
    twins = (np.ones(len(pairs.first)), (item[pairs.first], item[pairs.second]))
    size = int(item.max()) + 1
    group = connected_components(sparse.csr_array(twins, (size, size)), directed=False)[1]
    return np.asarray(np.unique(group, return_index=True)[1][group[item]])


def _tasks(judgement: Codes, item: Codes) -> Codes:
    """A code for each judgement, the same for those that show the same outputs."""
    order = np.lexsort((item, judgement))
    shown = np.split(item[order], np.bincount(judgement).cumsum()[:-1])
    codes: dict[bytes, int] = {}
    return np.array([codes.setdefault(items.tobytes(), len(codes)) for items in shown])


def _random_half(task: Codes, rng: np.random.Generator) -> Codes:
    """1 for every second judgement of each task, in a random order and from a random start."""
    order = np.argsort(task + rng.random(len(task)))
    start = rng.integers(2, size=task.max() + 1)
    half = np.empty(len(task), np.intp)
    half[order] = (np.arange(len(task)) + start[task[order]]) % 2
    return half
