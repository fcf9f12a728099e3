"""Ranking the metrics for one criterion, and testing the best against the others."""

from dataclasses import asdict
from itertools import combinations

import numpy as np

from qgeval.analysis.comparison import Metrics, Pair, compare_metrics
from qgeval.analysis.data import Estimate, Level
from qgeval.analysis.intervals import ALPHA
from qgeval.reports.draws import Draws
from qgeval.reports.rows import Rows
from qgeval.specs.report import COEFFICIENTS

# Each metric's Pearson, Spearman and Kendall.
Estimates = dict[str, tuple[Estimate, ...]]


def add_ranking(
    rows: Rows,
    metrics: Metrics,
    estimates: Estimates,
    draws: Draws,
    *,
    criterion: str,
    level: Level,
    all_pairs: bool,
) -> None:
    rankings = [_ranked(estimates, row) for row in range(len(COEFFICIENTS))]
    wanted = [_pairs(ranked, all_pairs) for ranked in rankings]
    every_pair = list(dict.fromkeys(pair for pairs in wanted for pair in pairs))
    comparisons = compare_metrics(metrics, every_pair, level, draws.swaps, draws.resamples)
    for row, coefficient in enumerate(COEFFICIENTS):
        cell = {"criterion": criterion, "level": level, "coefficient": coefficient}
        ranked, beaten = rankings[row], set()
        for first, second in wanted[row]:
            found = comparisons[first, second][row]
            rows.add("comparisons", metric=first, other=second, **cell, **asdict(found))
            if first == ranked[0] and found.difference > 0 and found.p_adjusted < ALPHA:
                beaten.add(second)
        for rank, metric in enumerate(ranked, 1):
            rows.add(
                "best_metrics",
                metric=metric,
                estimate=estimates[metric][row].estimate,
                rank=rank,
                ties_for_best=metric not in beaten,
                **cell,
            )


def _ranked(estimates: Estimates, row: int) -> list[str]:
    """A correlation that rests on too little for an interval never leads one that has one."""
    defined = {name: found[row] for name, found in estimates.items()}
    defined = {name: found for name, found in defined.items() if np.isfinite(found.estimate)}
    return sorted(defined, key=lambda name: (np.isnan(defined[name].low), -defined[name].estimate))


def _pairs(ranked: list[str], all_pairs: bool) -> list[Pair]:
    if all_pairs:
        return list(combinations(ranked, 2))
    return [(ranked[0], other) for other in ranked[1:]]
