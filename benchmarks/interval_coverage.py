"""How often intervals cover the truth, and tests reject a true null, on simulated studies.

python benchmarks/interval_coverage.py [--studies 2000] [--data ../shared/data]
"""

import argparse
import re
import sys
from collections import defaultdict
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
from simulated_studies import CASES, Study

from qgeval.analysis.agreement import agreement
from qgeval.analysis.coefficients import Paired, correlate
from qgeval.analysis.comparison import compare_metrics
from qgeval.analysis.correlations import correlations, partial_correlation
from qgeval.analysis.data import LEVELS, Design
from qgeval.analysis.raters import rater_profiles
from qgeval.analysis.resampling import Resamples, draw_counts, draw_swaps, no_resamples
from qgeval.reports.dataset import build_dataset
from qgeval.reports.sources import read_sources
from qgeval.reports.topics.subsets.tables import question_lengths
from qgeval.specs.report import COEFFICIENTS, ReportSettings

RESAMPLES = 1000
# The truth is each figure's value in a study of this many passages.
POPULATION = 100_000


class Tally:
    def __init__(self):
        self.found = defaultdict(list)

    def intervals(self, estimates, truths):
        for key, found in estimates.items():
            truth = truths[key].estimate
            if np.isfinite(truth):
                covered = found.low - 1e-9 <= truth <= found.high + 1e-9
                self.found[key].append((covered, found.high - found.low))

    def test(self, key, p):
        self.found[key].append((p < 0.05, 0 * p))

    def rows(self):
        """Rates are over the studies in which an interval or p-value was given."""
        for (figure, variant), outcomes in self.found.items():
            hit, width = np.array(outcomes, dtype=float).T
            given = np.isfinite(width)
            rate, width = (side[given].mean() if given.any() else np.nan for side in (hit, width))
            yield figure, variant, len(hit), int(given.sum()), rate, width


@cache
def drawn(size, draw, number):
    """A pool of resamples, since drawing them takes longer than using them."""
    return draw(size, RESAMPLES, np.random.default_rng([size, number]))


def resamples_for(study, rng, systems=False):
    design = study.ratings.design
    sizes = [design.cluster.max() + 1, *[design.system.max() + 1] * systems]
    return Resamples(*(drawn(size, draw_counts, rng.integers(20)) for size in sizes))


def of_raters(study, resamples, rng):
    found = agreement(study.ratings, resamples.clusters, rng)
    estimates = {("Agreement", name): estimate for name, estimate in found.items()}
    if profile := rater_profiles(study.ratings).get(0):
        estimates |= {
            ("Rater", "severity"): profile.severity,
            ("Rater", "agreement"): profile.agreement,
        }
    return estimates


def of_metrics(study, resamples):
    estimates = {}
    for metric, scores in enumerate(study.scores):
        paired = Paired.complete(scores, study.ratings.item_means, study.ratings.design)
        for level in LEVELS:
            found = correlations(paired, study.ratings.scale, level, resamples).estimates
            for name, estimate in zip(COEFFICIENTS, found, strict=True):
                estimates[f"{level.title()} level", f"{name} {metric}"] = estimate
        partial = partial_correlation(scores, study.ratings, study.lengths, resamples)
        estimates["Item level", f"partial {metric}"] = partial
    return estimates


def fixed_part(measure):
    def part(case, studies, rng, tally):
        """The same raters in every study, as these intervals assume."""
        panel = case.panel(np.random.default_rng(1))
        everything = case.study(rng, panel, POPULATION)
        truths = measure(everything, no_resamples(everything.ratings.design), rng)
        for _ in range(studies):
            study = case.study(rng, panel)
            tally.intervals(measure(study, resamples_for(study, rng), rng), truths)

    return part


def comparisons_part(case, studies, rng, tally):
    panel = case.panel(np.random.default_rng(1))
    for _ in range(studies):
        study = case.equal_metrics(rng, panel)
        human, design = study.ratings.item_means, study.ratings.design
        resamples, swaps = (
            resamples_for(study, rng),
            drawn(case.passages, draw_swaps, rng.integers(20)),
        )
        known = np.isfinite([human, *study.scores]).all(axis=0)
        metrics = [Paired(scores[known], human[known], design[known]) for scores in study.scores]
        for level in LEVELS:
            found = compare_metrics(*metrics[:2], level, swaps, resamples, 2)
            for name, comparison in zip(COEFFICIENTS, found, strict=True):
                tally.test(("Test: two metrics", f"{level} {name}"), comparison.p)
        pooled = [correlate(paired, "item", no_resamples(design))[0, 0] for paired in metrics]
        best, *others = (metrics[place] for place in np.argsort(pooled)[::-1])
        found = [compare_metrics(best, other, "item", swaps, resamples, 4)[0] for other in others]
        tally.test(("Test: best metric", ""), min(one.p_adjusted for one in found))


def new_systems_part(case, studies, rng, tally):
    """With --resample-systems: every study has new systems."""
    if case.failures or case.systems < 10:
        return
    spread = np.array([[0.4], [0.1], [0.5]])
    panel = case.panel(np.random.default_rng(1))

    def measure(study, resamples):
        return {
            ("New systems", " ".join(key)): e for key, e in of_metrics(study, resamples).items()
        }

    many = replace(case, systems=4000)
    vars(many)["cuts"] = case.cuts
    wide = many.study(rng, panel[:, [0] * 4000], 400, spread * rng.normal(size=(3, 4000)))
    # An input has only as many items as a study has systems.
    design = replace(wide.ratings.design, input=np.arange(400 * 4000) // case.systems)
    wide = replace(wide, ratings=replace(wide.ratings, design=design))
    truths = measure(wide, no_resamples(design))
    for _ in range(studies):
        study = case.study(rng, panel, profile=spread * rng.normal(size=(3, case.systems)))
        tally.intervals(measure(study, resamples_for(study, rng, systems=True)), truths)


PARTS = {
    "raters": fixed_part(of_raters),
    "metrics": fixed_part(lambda study, resamples, _: of_metrics(study, resamples)),
    "comparisons": comparisons_part,
    "new-systems": new_systems_part,
}


def replay(folder, criterion, studies, rng, tally):
    """50 of QGEval's passages, drawn with replacement; the truth is the figure on all 200."""
    files = [folder / "qgeval" / f"{name}.csv" for name in ("ratings", "scores", "items")]
    sources = read_sources(files[:1], *files[1:], None, ReportSettings())
    dataset = build_dataset(sources, sources.ratings)
    rated, lengths = dataset.ratings[criterion], question_lengths(dataset, "en")
    scores = [dataset.scores[name] for name in ("GPTScore-src", "RQUGE", "BLEU-4")]

    def measure(study, resamples):
        return of_raters(study, resamples, rng) | of_metrics(study, resamples)

    truths = measure(Study(rated, scores, lengths), no_resamples(dataset.design))
    passage, system = np.indices((50, 15)).reshape(2, -1)
    item, rater = np.indices((750, 3)).reshape(2, -1)
    for _ in range(studies):
        items = rng.integers(200, size=50)[passage] * 15 + system
        value, design = rated.value[items[item] * 3 + rater], Design(passage, passage, system)
        ratings = replace(rated, item=item, question=item, rater=rater, value=value, design=design)
        study = Study(ratings, [column[items] for column in scores], lengths[items])
        tally.intervals(measure(study, resamples_for(study, rng)), truths)


def summary(table, tests):
    """The worst variant of each figure, among those given in at least 200 studies."""
    table = table[table["figure"].str.startswith("Test") == tests]
    cells = {}
    for (case, figure), rows in table.groupby(["case", "figure"], sort=False):
        given, judged = rows["given"].sum() / rows["studies"].sum(), rows[rows["given"] >= 200]
        text = (
            f"{100 * judged['rate'].max():.1f}"
            if tests
            else f"{100 * judged['rate'].min():.1f} ({judged['width'].median():.2f})"
        )
        text = text if len(judged) else "none"
        cells.setdefault(case, {})[figure] = text + f", {given:.0%} given" * bool(
            0.005 < given < 0.995
        )
    frame = pd.DataFrame(cells).T.fillna("")
    lines = [["Case", *frame.columns], ["---"] * (1 + frame.shape[1]), *frame.itertuples()]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--studies", type=int, default=2000)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--data", type=Path, default=Path("../shared/data"))
    parser.add_argument(
        "--parts", nargs="+", choices=[*PARTS, "replay"], default=[*PARTS, "replay"]
    )
    parser.add_argument("--out", type=Path, help="a CSV file for every variant's figures")
    parser.add_argument("--cases", default="", help="only those that match this pattern")
    options = parser.parse_args()
    jobs = [
        (case.name, PARTS[part], (case,))
        for case in CASES
        for part in options.parts
        if part in PARTS
    ]
    if "replay" in options.parts:
        jobs += [
            (f"QGEval {name}", replay, (options.data, name))
            for name in ("relevance", "answerability")
        ]
    rows = []
    for name, run, arguments in jobs:
        if not re.search(options.cases, name):
            continue
        print(name, file=sys.stderr)
        tally = Tally()
        run(
            *arguments,
            options.studies,
            np.random.default_rng([options.seed, *name.encode()]),
            tally,
        )
        rows += [(name, *row) for row in tally.rows()]
    table = pd.DataFrame(
        rows, columns=["case", "figure", "variant", "studies", "given", "rate", "width"]
    )
    if options.out:
        table.to_csv(options.out, index=False)
    print(summary(table, tests=False), summary(table, tests=True), sep="\n\n")


if __name__ == "__main__":
    main()
