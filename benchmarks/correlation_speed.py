"""QGEval's 945 correlations with bootstrap intervals: qgeval against scipy.stats.bootstrap.

OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 python benchmarks/correlation_speed.py [../shared/data]
"""

import sys
import warnings
from itertools import product
from pathlib import Path
from time import process_time

import numpy as np
from report_scaling import run_command
from scipy import stats

from qgeval.analysis.coefficients import Paired, correlate
from qgeval.analysis.correlations import correlations
from qgeval.analysis.data import LEVELS
from qgeval.analysis.resampling import Resamples, draw_counts
from qgeval.reports.dataset import build_dataset
from qgeval.reports.sources import read_sources
from qgeval.specs.report import ReportSettings

RESAMPLES = 1000


def by_qgeval(cells, clusters):
    resamples = Resamples(draw_counts(clusters, RESAMPLES, np.random.default_rng(0)))
    for scores, ratings in cells:
        paired = Paired.complete(scores, ratings.item_means, ratings.design)
        for level in LEVELS:
            correlations(paired, ratings.scale, level, resamples)


def coefficients(x, y):
    ranks = stats.rankdata(x, axis=-1), stats.rankdata(y, axis=-1)
    tests = (
        stats.pearsonr(x, y, axis=-1),
        stats.pearsonr(*ranks, axis=-1),
        stats.kendalltau(x, y, axis=-1),
    )
    return np.array([test.statistic for test in tests])


def by_scipy(x, y):
    """One vectorised call for a metric and criterion, on inputs x systems."""
    within = coefficients(x, y)
    drawn = []

    def statistic(inputs, axis):
        drawn.append(inputs)
        sides = x[inputs], y[inputs]
        pooled = coefficients(*(side.reshape(*inputs.shape[:-1], -1) for side in sides))
        systems = coefficients(*(side.mean(axis=-2).round(11) for side in sides))
        return np.concatenate([pooled, np.nanmean(within[:, inputs], axis=axis), systems])

    found = stats.bootstrap(
        (np.arange(len(x)),), statistic, n_resamples=RESAMPLES, method="percentile", rng=0
    )
    return found.bootstrap_distribution, drawn[0]


def main():
    folder = Path(sys.argv[1] if len(sys.argv) > 1 else "../shared/data") / "qgeval"
    sources = read_sources(
        [folder / "ratings.csv"], folder / "scores.csv", None, {}, ReportSettings()
    )
    dataset = build_dataset(sources, sources.ratings)
    cells, clusters = (
        list(product(dataset.scores.values(), dataset.ratings.values())),
        dataset.clusters,
    )

    # The first call loads the compiled loops.
    by_qgeval(cells[:1], clusters)
    ours, theirs, gap = [], 0.0, 0.0
    warnings.simplefilter("ignore", stats.DegenerateDataWarning)
    for number, (scores, ratings) in enumerate(cells):
        if number % 21 == 0:
            start = process_time()
            by_qgeval(cells, clusters)
            ours.append(process_time() - start)
        start = process_time()
        expected, drawn = by_scipy(
            scores.reshape(clusters, -1), ratings.item_means.reshape(clusters, -1)
        )
        theirs += process_time() - start
        counts = np.array(
            [np.bincount(row, minlength=clusters) for row in drawn], np.uint8
        ).T.copy()
        paired = Paired(scores, ratings.item_means, dataset.design)
        found = np.vstack([correlate(paired, level, Resamples(counts)) for level in LEVELS])
        assert (np.isnan(found) == np.isnan(expected)).all()
        gap = max(gap, np.nanmax(np.abs(found - expected)))

    print(f"scipy: {theirs:.1f} CPU-seconds")
    print(f"qgeval: {np.median(ours):.2f} (median), {theirs / np.median(ours):.0f} times faster")
    print(f"largest difference on the same resamples: {gap:.1e}")
    for formats, cold in (("csv", True), ("csv", False), ("csv,html", False), ("all", False)):
        seconds, _ = run_command(folder, formats, cold=cold)
        name = f"qgeval analyze --format {formats}{', first run' * cold}"
        print(f"{name}: {seconds:.1f} CPU-seconds, {seconds / theirs:.3f} of scipy's grid")


if __name__ == "__main__":
    main()
