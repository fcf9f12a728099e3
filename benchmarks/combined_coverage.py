"""Coverage, false rejections and width of figures that combine ratings with scores.

Every study has new simulated raters, and a metric that scores the rated passages and many more.

    python -m benchmarks.combined_coverage
"""

import argparse
import re
import time
from collections import defaultdict
from dataclasses import dataclass, replace

import numpy as np

from benchmarks.system_coverage import Truth, percent, print_table
from harness.simulated_studies import FIVE, Case
from qgeval.analysis.combined.sample import Gaps, is_unlike_the_rest
from qgeval.analysis.combined.systems import combined_differences, combined_means
from qgeval.analysis.data import group_means
from qgeval.analysis.intervals import ALPHA
from qgeval.analysis.scope import ENOUGH_RATERS
from qgeval.analysis.systems import system_differences, system_means

FOLDS = 5


def strong(study, _sampled, _rng):
    return study.scores[0]


def weak(study, _sampled, _rng):
    return study.scores[1]


def useless(study, _sampled, rng):
    return np.exp(rng.normal(size=len(study.lengths)))


def biased_judge(study, _sampled, _rng):
    """It gives whole points, is lenient, and most so towards the worst system."""
    favour = 1.5 * (study.ratings.design.system == 0)
    return np.clip(np.round(4 + study.scores[0] + favour), 1, 5)


def learned(study, sampled, rng):
    """Least squares on three features that matter and 20 that do not, held out by passage."""
    noise = rng.normal(size=(len(sampled), 20))
    features = np.column_stack([np.ones(len(sampled)), *study.scores, study.lengths, noise])
    target, fold = study.ratings.item_means, study.ratings.design.cluster % FOLDS

    def fitted(rows):
        return np.linalg.lstsq(features[rows], target[rows])[0]

    scores = features @ fitted(sampled)
    for held in range(FOLDS):
        rows = sampled & (fold == held)
        scores[rows] = features[rows] @ fitted(sampled & ~rows)
    return scores


@dataclass(frozen=True)
class Setting:
    case: Case
    metric: object = strong
    # Ten times as many passages are scored as rated, unless this says otherwise.
    scored: int = 0
    # With several inputs to a passage, the sample is of inputs.
    inputs_per_passage: int = 1

    def draw(self, rng, panel, profile=None):
        """The ratings of the sample, and all that the scores say."""
        case, scored = self.case, self.scored or 10 * self.case.passages
        study = case.study(rng, panel, passages=scored, profile=profile)
        design = study.ratings.design
        sampled = np.isin(design.input, rng.choice(scored, case.passages, replace=False))
        scores = self.metric(study, sampled, rng)
        design = replace(design, cluster=design.input // self.inputs_per_passage)
        ratings = replace(study.ratings[sampled[study.ratings.item]], design=design)
        return ratings, scores, sampled


TOP = (0.03, 0.06, 0.91)
FEW = {"passages": 10, "systems": 2}
CROWD = {"assignment": "passage", "severity": 0.7, "rater_by_system": 0.2}
SETTINGS = (
    Setting(Case("1-5", FIVE)),
    Setting(Case("1-5, weak metric", FIVE), weak),
    Setting(Case("1-5, biased judge", FIVE), biased_judge),
    Setting(Case("1-5, learned metric", FIVE), learned),
    Setting(Case("1-5, 15 passages, learned metric", FIVE, passages=15), learned),
    Setting(Case("1-5, 10 passages, 2 systems", FIVE, **FEW)),
    Setting(Case("1-5, half of all are rated", FIVE), scored=100),
    Setting(Case("1-5, 5 inputs to a passage", FIVE), inputs_per_passage=5),
    Setting(Case("1-3, 91% top", TOP, failures=0.03)),
    Setting(Case("1-3, 91% top, 20 passages, biased judge", TOP, 20, failures=0.03), biased_judge),
    Setting(Case("Binary, 30 passages", (0.2, 0.8), passages=30)),
    Setting(Case("Crowd of 30", FIVE, raters=30, **CROWD)),
    Setting(Case("Crowd of 8, one rating each", FIVE, raters=8, per_item=1, **CROWD)),
    Setting(Case("Useless metric", FIVE), useless),
    Setting(Case("Useless metric, 91% top", TOP, failures=0.03), useless),
    Setting(Case("Useless metric, 10 passages, 2 systems", FIVE, **FEW), useless),
)


def simulate(setting, studies, rng):
    case, truths = setting.case, Truth(setting.case)
    scope = "these_raters" if case.raters < ENOUGH_RATERS else "other_raters"
    found = defaultdict(list)
    for _ in range(studies):
        panel = case.panel(rng)
        truth = truths.for_panel(panel) if scope == "these_raters" else truths.for_all_raters
        ratings, scores, sampled = setting.draw(rng, panel)
        gaps = Gaps.of_systems(scores, sampled, ratings.design, case.systems)
        found["Alarms"].append(is_unlike_the_rest(scores, sampled, ratings.design))
        means = combined_means(ratings, gaps).figures
        pairs = combined_differences(ratings, gaps).figures
        first, second = np.triu_indices(case.systems, 1)
        found["means"].append(errors(means, scope, truth))
        found["pairs"].append(errors(pairs, scope, truth[first] - truth[second]))
        plain_means = system_means(ratings).values()
        plain_pairs = [pair.difference for pair in system_differences(ratings)]
        found["plain means"].append(plain_errors(plain_means, truth))
        found["plain pairs"].append(plain_errors(plain_pairs, truth[first] - truth[second]))

        # The systems are equal, but the metric still favours some.
        equal = case.profile * [[0], [1], [1]]
        ratings, scores, sampled = setting.draw(rng, panel, equal)
        gaps = Gaps.of_systems(scores, sampled, ratings.design, case.systems)
        claims = [getattr(one, scope) for one in combined_differences(ratings, gaps).figures]
        found["False: one pair"].append(np.mean([claim.p < ALPHA for claim in claims]))
        found["False: any pair"].append(any(claim.p_adjusted < ALPHA for claim in claims))
    rates = ("False: one pair", "False: any pair", "Alarms")
    return summary(found, case.systems) | {name: percent(found[name]) for name in rates}


def errors(figures, scope, truth):
    rows = [(one.estimate, *getattr(one, scope)[:2]) for one in figures]
    return np.array(rows) - truth[:, None]


def plain_errors(estimates, truth):
    return np.array([(one.estimate, one.low, one.high) for one in estimates]) - truth[:, None]


def summary(found, systems):
    """Coverage is for the worst-covered system or its pairs, and in brackets without the scores.

    Widths and mean squared errors are ratios to those without the scores.
    """
    cells = {}
    for kind, title in (("means", "Mean"), ("pairs", "Difference")):
        error, low, high = np.moveaxis(np.array(found[kind]), 2, 0)
        plain_error, plain_low, plain_high = np.moveaxis(np.array(found[f"plain {kind}"]), 2, 0)
        covered = worst_coverage(low, high, kind, systems)
        alone = worst_coverage(plain_low, plain_high, kind, systems)
        width = (high - low).mean() / (plain_high - plain_low).mean()
        cells[f"{title} covered"] = f"{percent(covered)} ({percent(alone)})"
        cells[f"{title} width"] = f"{width:.2f}"
        cells[f"{title} error"] = f"{(error**2).mean() / (plain_error**2).mean():.2f}"
    return cells


def worst_coverage(low, high, kind, systems):
    covered = ((low <= 1e-9) & (high >= -1e-9)).mean(0)
    if kind == "pairs":
        first, second = np.triu_indices(systems, 1)
        covered = group_means(np.r_[first, second], np.r_[covered, covered])
    return covered.min()


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--studies", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--cases", default="", help="only those that match this pattern")
    options = parser.parse_args()
    rows = []
    for setting in SETTINGS:
        name = setting.case.name
        if re.search(options.cases, name):
            rng = np.random.default_rng([options.seed, *name.encode()])
            rows.append({"Case": name, **simulate(setting, options.studies, rng)})
    print_table(rows)
    print(f"{time.process_time():.0f} CPU-seconds")


if __name__ == "__main__":
    main()
