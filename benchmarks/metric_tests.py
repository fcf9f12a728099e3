"""False rejections and power of the tests between metrics, on simulated studies.

python -m benchmarks.metric_tests [--studies 2000] [--data ../shared/data]
"""

import argparse
import re
from dataclasses import replace
from pathlib import Path

import numpy as np

from harness.resampled_studies import qgeval_study, redrawn, resamples_for, swaps_for
from harness.simulated_studies import CASES
from qgeval.analysis.coefficients import pooled_pearson
from qgeval.analysis.comparison import Metrics, compare_metrics
from qgeval.analysis.data import LEVELS
from qgeval.analysis.intervals import ALPHA
from qgeval.analysis.resampling import no_resamples

# Power needs less precision, and QGEval's studies are slow, so these get a share of the studies.
FOR_POWER, FOR_QGEVAL = 0.2, 0.25
EQUAL_METRICS = 8


def metrics_of(study):
    """Named by their places, on the items that have every score."""
    known = np.isfinite(study.scores).all(axis=0)
    scores = {place: np.where(known, own, np.nan) for place, own in enumerate(study.scores)}
    return Metrics(scores, study.ratings.item_means, study.ratings.design)


def two_metrics(study, rng):
    """The p-values of the first against the second, for each level and coefficient."""
    metrics, pair = metrics_of(study), (0, 1)
    swaps, resamples = swaps_for(study, rng), resamples_for(study, rng)
    found = [compare_metrics(metrics, [pair], level, swaps, resamples)[pair] for level in LEVELS]
    return [[comparison.p for comparison in level] for level in found]


def behind_the_best(study, rng):
    """The metrics that a report would put behind the best, by item-level Pearson."""
    metrics, plain = metrics_of(study), no_resamples(study.ratings.design)
    pearson = {name: pooled_pearson(paired, plain)[0] for name, paired in metrics.paired.items()}
    best = max(pearson, key=pearson.get)
    pairs = [(best, other) for other in pearson if other != best]
    swaps, resamples = swaps_for(study, rng), resamples_for(study, rng)
    found = compare_metrics(metrics, pairs, "item", swaps, resamples)
    return [other for (_, other), tests in found.items() if tests[0].p_adjusted < ALPHA]


def with_second_halved(study, rng):
    """Noise halves the second metric's item-level correlation."""
    scores = list(study.scores)
    noise = rng.normal(size=len(scores[1]))
    scores[1] = scores[1] + np.sqrt(3) * np.nanstd(scores[1]) * noise
    return replace(study, scores=scores)


def rejected(p_values):
    """The share for each level and coefficient, among the studies that could be tested."""
    p_values = np.array(p_values)
    return (p_values < ALPHA).sum(axis=0) / np.isfinite(p_values).sum(axis=0).clip(1)


def simulated(case, studies, rng):
    panel = case.panel(np.random.default_rng(1))
    equal = [case.equal_metrics(rng, panel) for _ in range(studies)]
    unequal = [with_second_halved(study, rng) for study in equal[: int(FOR_POWER * studies)]]
    return [
        rejected([two_metrics(study, rng) for study in equal]).max(),
        np.mean([bool(behind_the_best(study, rng)) for study in equal]),
        rejected([two_metrics(study, rng) for study in unequal])[0, 0],
        np.mean([1 in behind_the_best(study, rng) for study in unequal]),
    ]


def replayed(data, criterion, studies, rng):
    """QGEval's best metrics, with as much noise as makes them all correlate like the weakest."""
    whole, _ = qgeval_study(data, criterion)
    pearson = np.array([np.corrcoef(x, whole.ratings.item_means)[0, 1] for x in whole.scores])
    best = np.argsort(-pearson)[:EQUAL_METRICS]
    whole = replace(whole, scores=[whole.scores[place] for place in best])
    noise = np.std(whole.scores, axis=1) * np.sqrt((pearson[best] / pearson[best].min()) ** 2 - 1)
    wrong = []
    for _ in range(int(FOR_QGEVAL * studies)):
        study = redrawn(whole, 200, rng)
        scores = rng.normal(study.scores, noise[:, None])
        wrong.append(bool(behind_the_best(replace(study, scores=list(scores)), rng)))
    return np.mean(wrong)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--studies", type=int, default=2000)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--data", type=Path, default=Path("../shared/data"))
    parser.add_argument("--cases", default="", help="only those that match this pattern")
    options = parser.parse_args()
    print("| Case | False: two metrics | False: any of four | Power: two | Power: among four |")
    print("|---|---|---|---|---|")
    for case in CASES:
        if re.search(options.cases, case.name):
            rng = np.random.default_rng([options.seed, *case.name.encode()])
            rates = [f"{100 * rate:.1f}" for rate in simulated(case, options.studies, rng)]
            print(f"| {case.name} | {' | '.join(rates)} |", flush=True)
    name = f"QGEval clarity, {EQUAL_METRICS} metrics"
    if re.search(options.cases, name):
        rng = np.random.default_rng(options.seed)
        wrong = replayed(options.data, "clarity", options.studies, rng)
        print(f"| {name} | | {100 * wrong:.1f} | | |")


if __name__ == "__main__":
    main()
