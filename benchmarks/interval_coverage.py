"""Coverage and width of the intervals for agreement and correlations, on simulated studies.

python -m benchmarks.interval_coverage [--studies 2000] [--data ../shared/data]
"""

import argparse
import re
import sys
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from harness.resampled_studies import qgeval_study, redrawn, resamples_for
from harness.simulated_studies import CASES
from qgeval.analysis.agreement import agreement
from qgeval.analysis.coefficients import Paired
from qgeval.analysis.correlations import correlations, partial_correlation
from qgeval.analysis.data import LEVELS
from qgeval.analysis.raters import rater_profiles
from qgeval.analysis.resampling import no_resamples
from qgeval.specs.report import COEFFICIENTS

# The truth is each figure's value in a study of this many passages.
POPULATION = 100_000
FEWEST_GIVEN = 200
_ROUNDING = 1e-9


class Tally:
    def __init__(self):
        self.errors = defaultdict(list)

    def intervals(self, estimates, truths):
        for key, found in estimates.items():
            truth = truths[key].estimate if key in truths else np.nan
            if np.isfinite(truth):
                self.errors[key].append(np.array([found.estimate, found.low, found.high]) - truth)

    def rows(self):
        """Over the studies that gave an interval. The width is a multiple of the narrowest."""
        for (figure, variant), errors in self.errors.items():
            errors = np.array(errors)
            estimate, low, high = errors[np.isfinite(errors[:, 1])].T
            row = {"figure": figure, "variant": variant, "studies": len(errors), "given": len(low)}
            if len(low) >= FEWEST_GIVEN:
                row["coverage"] = np.mean((low <= _ROUNDING) & (high >= -_ROUNDING))
                narrowest = 2 * np.quantile(np.abs(estimate), 0.95)
                # A rank correlation of a few systems can be exactly right nearly every time.
                row["width"] = np.mean(high - low) / narrowest if narrowest > _ROUNDING else np.nan
            yield row


def of_raters(study, resamples, rng):
    found = agreement(study.ratings, resamples.clusters, rng)
    estimates = {("Agreement", name): estimate for name, estimate in found.items()}
    profile = rater_profiles(study.ratings).get(0)
    if profile:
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
    "new-systems": new_systems_part,
}


def replay(folder, criterion, studies, rng, tally):
    """50 of QGEval's passages, drawn with replacement; the truth is the figure on all 200."""
    whole, names = qgeval_study(folder, criterion)
    scores = [whole.scores[names.index(name)] for name in ("GPTScore-src", "RQUGE", "BLEU-4")]
    whole = replace(whole, scores=scores)

    def measure(study, resamples):
        return of_raters(study, resamples, rng) | of_metrics(study, resamples)

    truths = measure(whole, no_resamples(whole.ratings.design))
    for _ in range(studies):
        study = redrawn(whole, 50, rng)
        tally.intervals(measure(study, resamples_for(study, rng)), truths)


def summary(table):
    """Each figure's worst coverage and median width among its variants, and the cases' median."""
    cells, widths = defaultdict(dict), defaultdict(list)
    for (case, figure), rows in table.groupby(["case", "figure"], sort=False):
        if rows["coverage"].isna().all():
            continue
        text = f"{100 * rows['coverage'].min():.1f}"
        if rows["width"].notna().any():
            widths[figure].append(rows["width"].median())
            text += f" ({widths[figure][-1]:.2f})"
        given = rows["given"].sum() / rows["studies"].sum()
        cells[case][figure] = text if given >= 0.995 else f"{text}, {given:.0%} given"
    cells["Median"] = {figure: f"({np.median(found):.2f})" for figure, found in widths.items()}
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
        rng = np.random.default_rng([options.seed, *name.encode()])
        run(*arguments, options.studies, rng, tally)
        rows += [{"case": name, **row} for row in tally.rows()]
    table = pd.DataFrame(rows)
    if options.out:
        table.to_csv(options.out, index=False)
    print(summary(table))


if __name__ == "__main__":
    main()
