"""Coverage, width and power of the intervals and tests for systems, on simulated studies.

Every study has new raters. A claim about these raters is judged against what they would give on
endless passages, and a claim about other raters against what all raters would give.

    python -m benchmarks.system_coverage --data ../shared/data
"""

import argparse
import re
import time
from collections import defaultdict
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
from scipy.special import ndtr, ndtri

from harness.design_worlds import Replay, design_of
from harness.simulated_studies import CASES, FIVE, Case
from qgeval.analysis.data import Ratings
from qgeval.analysis.intervals import ALPHA
from qgeval.analysis.mixed_model import fit_mixed_model
from qgeval.analysis.scope import ENOUGH_RATERS
from qgeval.analysis.systems import system_differences, system_means

ONE_EACH = {"per_item": 1, "severity": 0.7}
AWKWARD = (
    Case(
        "2 systems, 2 raters who differ",
        FIVE,
        systems=2,
        raters=2,
        per_item=2,
        rater_by_system=0.25,
    ),
    Case(
        "2 systems, 3 raters who differ widely", FIVE, passages=100, systems=2, rater_by_system=0.5
    ),
    Case("2 systems, 3 raters alike", FIVE, passages=100, systems=2),
    Case(
        "2 systems, 6 raters, one rating each",
        FIVE,
        passages=120,
        systems=2,
        raters=6,
        assignment="passage",
        rater_by_system=0.25,
        **ONE_EACH,
    ),
    Case("Sparse crowd of 100", FIVE, systems=3, raters=100, assignment="item", **ONE_EACH),
    Case(
        "Binary, 97% yes, crowd of 8",
        (0.03, 0.97),
        passages=100,
        systems=3,
        raters=8,
        assignment="passage",
        **ONE_EACH,
    ),
)
THESE, OTHERS = "these raters", "other raters"


class Truth:
    """A case's mean ratings, by integrating over the questions' quality and the raters' noise."""

    def __init__(self, case):
        self.case = case
        self.shifts = np.linspace(-8, 8, 801)
        spread = np.sqrt(0.5**2 + 0.7**2 + 0.6**2)

        def mean_rating(shifts):
            return ndtr((shifts[:, None] - case.cuts) / spread).sum(1)

        usual, failed = mean_rating(self.shifts), mean_rating(self.shifts - 3)
        self.means = (1 - case.failures) * usual + case.failures * failed
        normal = ndtri((np.arange(2000)[:, None] + 0.5) / 2000)
        self.for_all_raters = self.for_panel(
            normal * np.hypot(case.severity, case.rater_by_system_sds)
        )

    def for_panel(self, panel):
        return np.interp(self.case.profile[0] + panel, self.shifts, self.means).mean(0)


@dataclass
class Tally:
    """For one scope. A row of `means` or `differences` is the error and the limits' errors."""

    means: list = field(default_factory=list)
    differences: list = field(default_factory=list)
    rates: dict = field(default_factory=lambda: defaultdict(list))

    def add(self, ratings, pairs, scope, truth):
        means = system_means(ratings, raters_fixed=scope == THESE).values()
        self.means.append([(one.estimate, one.low, one.high) for one in means] - truth[:, None])
        claims = claims_of(pairs, scope)
        gaps = np.array([truth[pair.first] - truth[pair.second] for pair in pairs])
        estimates = [pair.difference.estimate for pair in pairs]
        limits = [(claim.low, claim.high) for claim in claims]
        self.differences.append(np.column_stack([estimates, limits]) - gaps[:, None])
        self.rates["Power"].append(np.mean([claim.p_adjusted < ALPHA for claim in claims]))

    def add_null(self, pairs, scope):
        claims = claims_of(pairs, scope)
        self.rates["False: one pair"].append(claims[0].p < ALPHA)
        self.rates["False: any pair"].append(any(claim.p_adjusted < ALPHA for claim in claims))

    def cells(self):
        """Coverage is for the worst-covered system, or its pairs; width is the median ratio."""
        mean_coverage, mean_widths = coverage_and_width(self.means)
        pair_coverage, pair_widths = coverage_and_width(self.differences)
        first, second = np.triu_indices(len(mean_coverage), 1)
        by_system = [
            pair_coverage[(first == system) | (second == system)].mean()
            for system in range(len(mean_coverage))
        ]
        cells = {
            "Mean covered": percent(mean_coverage.min()),
            "Its width": f"{np.median(mean_widths):.2f}",
            "Difference covered": percent(min(by_system)),
            "Width": f"{np.median(pair_widths):.2f}",
        }
        rates = ("Power", "False: one pair", "False: any pair")
        return cells | {name: percent(self.rates[name]) for name in rates}


def claims_of(pairs, scope):
    return [pair.these_raters if scope == THESE else pair.other_raters for pair in pairs]


def coverage_and_width(errors):
    """The width is relative to the narrowest fixed one that would cover 95% of the studies."""
    error, low, high = np.moveaxis(np.array(errors), 2, 0)
    narrowest = 2 * np.quantile(np.abs(error), 1 - ALPHA, axis=0)
    covered = (low <= 1e-9) & (high >= -1e-9)
    # A system that only ever gets the top rating has no error.
    with np.errstate(divide="ignore"):
        return covered.mean(0), (high - low).mean(0) / narrowest


def simulate(case, studies, rng):
    truth, equal = Truth(case), 0 * case.profile
    scopes = [THESE, OTHERS] if case.raters < ENOUGH_RATERS else [OTHERS]
    tallies = {scope: Tally() for scope in scopes}
    for _ in range(studies):
        panel = case.panel(rng)
        ratings = case.study(rng, panel).ratings
        pairs = system_differences(ratings)
        null_pairs = system_differences(case.study(rng, panel, profile=equal).ratings)
        tallies[OTHERS].add(ratings, pairs, OTHERS, truth.for_all_raters)
        tallies[OTHERS].add_null(null_pairs, OTHERS)
        if THESE in tallies:
            tallies[THESE].add(ratings, pairs, THESE, truth.for_panel(panel))
            if case.rater_by_system:
                # For these raters the systems are equal only if the panel as a whole prefers none.
                neutral = panel[:, [0] * case.systems]
                null_pairs = system_differences(case.study(rng, neutral, profile=equal).ratings)
            tallies[THESE].add_null(null_pairs, THESE)
    return tallies


def replay(values, studies, rng):
    """50 of QGEval's passages, drawn with replacement, for every third system."""
    values = values[:, ::3]
    design = design_of(50, values.shape[1])
    item, rater = np.indices((len(design.system), 3)).reshape(2, -1)
    tally = Tally()
    for _ in range(studies):
        drawn = values[rng.integers(len(values), size=50)]
        ratings = Ratings(item, item, rater, drawn.ravel(), design, 1, 3)
        tally.add(ratings, system_differences(ratings), THESE, values.mean((0, 2)))
    return {THESE: tally}


def mixed_model_errors(case, studies, rng):
    case = replace(case, systems=3)
    equal = (case.study(rng, case.panel(rng), profile=0 * case.profile) for _ in range(studies))
    return [fit_mixed_model(study.ratings).effects[2].p < ALPHA for study in equal]


def percent(values):
    return f"{100 * np.mean(values):.1f}" if np.size(values) else ""


def print_table(rows):
    for cells in (rows[0], ["---"] * len(rows[0]), *(row.values() for row in rows)):
        print("|", " | ".join(cells), "|")
    print()


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--studies", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--data", type=Path, default=Path("../shared/data"))
    parser.add_argument("--cases", default="", help="only those that match this pattern")
    options = parser.parse_args()
    qgeval = Replay(options.data)
    runs = {case.name: (simulate, case) for case in (*CASES, *AWKWARD)}
    for name in ("relevance", "answerability"):
        runs[f"QGEval {name}"] = replay, qgeval.values[qgeval.criteria.index(name)]

    tables = defaultdict(list)
    for name, (run, source) in runs.items():
        if not re.search(options.cases, name):
            continue
        rng = np.random.default_rng([options.seed, *name.encode()])
        for scope, tally in run(source, options.studies, rng).items():
            tables[scope].append({f"Case, for {scope}": name, **tally.cells()})
        if run is simulate and source.mixed_model:
            errors = mixed_model_errors(source, options.studies // 2, rng)
            tables["mixed"].append({"Mixed model": name, "False: one pair": percent(errors)})
    for rows in tables.values():
        print_table(rows)
    print(f"{time.process_time():.0f} CPU-seconds")


if __name__ == "__main__":
    main()
