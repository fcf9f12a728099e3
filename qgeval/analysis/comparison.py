"""Is one metric really closer to the ratings than another?"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np
from scipy import special

from qgeval.analysis.coefficients import (
    Paired,
    attenuation,
    correlate,
    pooled_pearson,
    pooled_ranks,
    system_means,
)
from qgeval.analysis.correlations import effective_clusters
from qgeval.analysis.data import Design, Floats, Level, midranks, varies
from qgeval.analysis.intervals import stretch
from qgeval.analysis.metric_family import ROUNDING, adjust_for_all_pairs
from qgeval.analysis.resampling import Counts, Exchanges, Resamples, no_resamples

Pair = tuple[str, str]


@dataclass(frozen=True)
class Comparison:
    """The first metric's correlation less the second's, on the items that have both."""

    difference: float = np.nan
    p: float = np.nan
    p_adjusted: float = np.nan
    permutation_p: float = np.nan
    williams_p: float = np.nan
    n: int = 0
    undefined_permutations: int = 0
    note: str = ""


class Metrics:
    """Several metrics' scores, each paired with one criterion's mean ratings."""

    def __init__(self, scores: Mapping[str, Floats], human: Floats, design: Design) -> None:
        self._scores, self._human, self._design = scores, human, design
        self.paired = {name: Paired.complete(one, human, design) for name, one in scores.items()}

    def on_shared_items(self, first: str, second: str) -> tuple[Paired, Paired]:
        return self._beside(first, second), self._beside(second, first)

    def _beside(self, metric: str, rival: str) -> Paired:
        scores = np.where(np.isfinite(self._scores[rival]), self._scores[metric], np.nan)
        shared = Paired.complete(scores, self._human, self._design)
        # If the rival lacks none of its items, the metric's earlier resamples are reused.
        return self.paired[metric] if len(shared.x) == len(self.paired[metric].x) else shared


def compare_metrics(
    metrics: Metrics, pairs: Sequence[Pair], level: Level, swaps: Counts, resamples: Resamples
) -> dict[Pair, list[Comparison]]:
    """Pearson, Spearman and Kendall for each of these pairs, corrected for many tests.

    The correction covers all pairs of the metrics named, even if only those with the best metric
    are tested, since the best is known only after looking at them all. It is Westfall and Young's
    step-down max-T, so metrics that are much alike cost little more than one of them would.
    """
    tested = {pair: metrics.on_shared_items(*pair) for pair in pairs}
    exchanges = Exchanges.of(swaps)
    found = {pair: _compare_two(*tested[pair], level, exchanges, resamples) for pair in pairs}
    names = sorted({name for pair in pairs for name in pair})
    if len(names) <= 2:
        return found
    # The other pairs only stand for what chance could do, so they need not share their items.
    family = {
        frozenset(pair): (metrics.paired[pair[0]], metrics.paired[pair[1]])
        for pair in combinations(names, 2)
    }
    family.update({frozenset(pair): sides for pair, sides in tested.items()})
    by_coefficient = adjust_for_all_pairs(list(family.values()), level, resamples)
    adjusted = dict(zip(family, by_coefficient.T, strict=True))
    return {
        pair: [
            replace(comparison, p_adjusted=float(np.maximum(comparison.p, p_adjusted)))
            for comparison, p_adjusted in zip(comparisons, adjusted[frozenset(pair)], strict=True)
        ]
        for pair, comparisons in found.items()
    }


@dataclass(frozen=True)
class _Difference:
    """The first metric's correlations less the second's."""

    first: Paired
    second: Paired
    level: Level
    resamples: Resamples

    def with_errors(self, row: int) -> tuple[float, Floats]:
        """One coefficient's difference, and how far each resample moves it."""
        sides = self.first, self.second
        one, other = (correlate(side, self.level, self.resamples)[row] for side in sides)
        draws = one - other
        errors = draws[1:] - draws[0]
        if self.level == "system" and np.isfinite(draws[0]):
            errors /= min(attenuation(side, self.resamples)[row] for side in sides)
        return float(draws[0]), errors

    def clusters(self, row: int) -> float:
        sides = self.first, self.second
        return min(float(effective_clusters(one, self.level, self.resamples)[row]) for one in sides)


def _compare_two(
    first: Paired, second: Paired, level: Level, exchanges: Exchanges, resamples: Resamples
) -> list[Comparison]:
    """`p` is the larger of a permutation test's p-value and a bootstrap's.

    The first is exact only for metrics that are interchangeable, and two can correlate equally
    yet favour different systems. The second needs many clusters.
    """
    n = len(first.x)
    if not (varies(first.x) and varies(second.x)):
        return [Comparison(n=n, note="Too few items have both scores.")] * 3
    difference = _Difference(first, second, level, resamples)
    permuted = swapped_differences(first, second, level, exchanges)[:, 1:]
    williams = _williams(first, second, level)
    found = []
    for row in range(3):
        observed, errors = difference.with_errors(row)
        if level == "system" and np.isfinite(observed):
            # Permutations are too lenient here, so the bootstrap must allow for few clusters.
            errors = errors * stretch(difference.clusters(row))
        permutation_p = _tail(observed, permuted[row])
        p = float(np.maximum(permutation_p, _tail(observed, errors)))
        if np.isnan(p):
            note = "A correlation is undefined on the items that have both."
            found.append(Comparison(n=n, note=note))
            continue
        comparison = Comparison(
            difference=observed,
            p=p,
            p_adjusted=p,
            permutation_p=permutation_p,
            williams_p=williams if row == 0 else np.nan,
            n=n,
            undefined_permutations=int(np.isnan(permuted[row]).sum()),
        )
        found.append(comparison)
    return found


def swapped_differences(first: Paired, second: Paired, level: Level, taken: Exchanges) -> Floats:
    """The difference in each coefficient when whole clusters swap their two standardised scores.

    Both metrics' items are laid side by side, so that a permutation is a resample which takes
    each cluster from one side or the other.
    """
    design = first.design
    both = Design(
        np.r_[design.cluster, design.cluster + len(taken.clusters) // 2],
        np.r_[design.input, design.input + design.input.max() + 1],
        np.tile(design.system, 2),
    )

    def side_by_side(standardise: Callable[[Floats], Floats]) -> Paired:
        return Paired(np.r_[standardise(first.x), standardise(second.x)], np.tile(first.y, 2), both)

    scores = side_by_side(_z_scores)
    if level == "item":
        found = np.vstack(
            [pooled_pearson(scores, taken), pooled_ranks(side_by_side(midranks), taken)]
        )
    else:
        found = correlate(scores, level, taken)
    of_first, of_second = np.hsplit(found, 2)
    return np.asarray(of_first - of_second)


def williams_p(first: float, second: float, between: float, n: int) -> float:
    """Williams' (1959) two-sided test of two correlations that share a variable."""
    determinant = 1 - first**2 - second**2 - between**2 + 2 * first * second * between
    if n < 4 or not determinant > ROUNDING:
        return np.nan
    spread = 2 * determinant * (n - 1) / (n - 3) + (first + second) ** 2 * (1 - between) ** 3 / 4
    t = (first - second) * np.sqrt((n - 1) * (1 + between) / spread)
    return float(2 * special.stdtr(n - 3, -abs(t)))


def _williams(first: Paired, second: Paired, level: Level) -> float:
    if level == "input":
        return np.nan
    columns = [first.x, second.x, first.y]
    if level == "system":
        plain = no_resamples(first.design)
        one, human, _ = system_means(first, plain)
        columns = [one[:, 0], system_means(second, plain)[0][:, 0], human[:, 0]]
    if not all(map(varies, columns)):
        return np.nan
    r = np.asarray(np.corrcoef(columns))
    return williams_p(r[0, 2], r[1, 2], r[0, 1], len(columns[0]))


def _tail(observed: float, by_chance: Floats) -> float:
    """The two-sided p-value. The data count as one draw, so it is never 0."""
    by_chance = by_chance[np.isfinite(by_chance)]
    if np.isnan(observed) or not len(by_chance):
        return np.nan
    reached = int((np.abs(by_chance) >= abs(observed) - ROUNDING).sum())
    return (1 + reached) / (1 + len(by_chance))


def _z_scores(values: Floats) -> Floats:
    return (values - float(values.mean())) / float(values.std())
