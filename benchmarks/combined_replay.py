"""How much of the variance a metric removes on QGEval, if only some of its passages are rated.

    python -m benchmarks.combined_replay --data ../shared/data

Each study draws rated and unrated passages with replacement, so that the truth is the mean over
all of QGEval. The learned metric cannot be tried in that way, since a rated passage would come
again as an unrated one. For it, the 200 passages are divided at random, and the variance is the
one that the intervals use.
"""

import argparse
import time
from collections import defaultdict
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.combined_coverage import errors, plain_errors, summary
from benchmarks.system_coverage import percent, print_table
from harness.resampled_studies import redrawn
from harness.simulated_studies import Study
from qgeval.analysis.combined.sample import Gaps
from qgeval.analysis.combined.systems import combined_differences, combined_means
from qgeval.analysis.data import group_means
from qgeval.analysis.systems import system_differences, system_means
from qgeval.reports.dataset import build_dataset
from qgeval.reports.sources import read_sources
from qgeval.specs.report import ReportSettings
from worker.calibration.fitting import assign_folds, fit

RATED, SCORED, FOLDS = 50, 500, 5


def read(data):
    """Without the references, which the similarity metrics compare with themselves."""
    folder = data / "qgeval"
    scores = [folder / "scores.csv", folder / "subscores.csv"]
    sources = read_sources([folder / "ratings.csv"], scores, None, {}, ReportSettings())
    return build_dataset(sources, sources.ratings[sources.ratings["system"] != "reference"])


def with_unieval(dataset, criterion, studies, rng):
    whole, systems = dataset.ratings[criterion], len(dataset.systems)
    scores = dataset.scores[f"UniEval.{criterion}"]
    truth = group_means(whole.design.system, whole.item_means)
    first, second = np.triu_indices(systems, 1)
    found = defaultdict(list)
    for _ in range(studies):
        study = redrawn(Study(whole, [scores], scores), SCORED, rng)
        sampled = study.ratings.design.input < RATED
        ratings = study.ratings[sampled[study.ratings.item]]
        gaps = Gaps.of_systems(study.scores[0], sampled, ratings.design, systems)
        plain_pairs = [pair.difference for pair in system_differences(ratings)]
        for kind, combine, plain, true in (
            ("means", combined_means, system_means(ratings).values(), truth),
            ("pairs", combined_differences, plain_pairs, truth[first] - truth[second]),
        ):
            found[kind].append(errors(combine(ratings, gaps).figures, "these_raters", true))
            found[f"plain {kind}"].append(plain_errors(plain, true))
    return summary(found, systems)


def learned_scores(dataset, sampled, seed):
    """Fitted as `qgeval calibrate` does, on the published scores. Rated passages are held out."""
    features = np.column_stack(list(dataset.scores.values()))
    targets = np.column_stack([(one.item_means - 1) / 2 for one in dataset.ratings.values()])
    groups = dataset.design.cluster

    def predicted(learned_from, rows):
        predictor = fit(features[learned_from], targets[learned_from], groups[learned_from], seed)
        return predictor.predict(features[rows])

    scores = np.empty_like(targets)
    scores[~sampled] = predicted(sampled, ~sampled)
    fold = np.full(len(groups), -1)
    fold[sampled] = assign_folds(groups[sampled], FOLDS, seed)
    for held in range(FOLDS):
        scores[fold == held] = predicted(sampled & (fold != held), fold == held)
    return scores


def with_learned(dataset, splits, rng):
    """The share of variance removed, and how the error from all passages' figures changes."""
    design, systems = dataset.design, len(dataset.systems)
    first, second = np.triu_indices(systems, 1)
    rows = []
    for seed in range(splits):
        sampled = np.isin(design.cluster, rng.permutation(dataset.clusters)[:RATED])
        predictions = learned_scores(dataset, sampled, seed).T
        for (criterion, whole), scores in zip(dataset.ratings.items(), predictions, strict=True):
            ratings = whole[sampled[whole.item]]
            gaps = Gaps.of_systems(scores, sampled, design, systems)
            pairs = combined_differences(ratings, gaps).figures
            truth = group_means(design.system, whole.item_means)
            plain = group_means(design.system[sampled], whole.item_means[sampled]) - truth
            error = np.array([one.estimate for one in pairs]) - (truth[first] - truth[second])
            rows.append(
                {
                    "criterion": criterion,
                    "variance": sum(one.variance for one in pairs),
                    "plain variance": sum(one.plain_variance for one in pairs),
                    "error": (error**2).sum(),
                    "plain error": ((plain[first] - plain[second]) ** 2).sum(),
                }
            )
    totals = pd.DataFrame(rows).groupby("criterion", sort=False).sum()
    return [
        {
            "Learned metric": criterion,
            "Variance removed": percent(1 - row["variance"] / row["plain variance"]),
            "Squared error removed": percent(1 - row["error"] / row["plain error"]),
        }
        for criterion, row in totals.iterrows()
    ]


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--data", type=Path, default=Path("../shared/data"))
    parser.add_argument("--studies", type=int, default=300)
    parser.add_argument("--splits", type=int, default=10)
    options = parser.parse_args()
    dataset, rng = read(options.data), np.random.default_rng(0)
    if options.studies:
        rows = [
            {"UniEval": criterion, **with_unieval(dataset, criterion, options.studies, rng)}
            for criterion in dataset.ratings
        ]
        print_table(rows)
    if options.splits:
        print_table(with_learned(dataset, options.splits, np.random.default_rng(1)))
    print(f"{time.process_time():.0f} CPU-seconds")


if __name__ == "__main__":
    main()
