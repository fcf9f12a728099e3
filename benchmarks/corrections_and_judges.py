"""Coverage of correlations corrected for unreliability, and error rates of the test of judges.

python -m benchmarks.corrections_and_judges --data ../shared/data
"""

import argparse
from dataclasses import replace
from pathlib import Path

import numpy as np

from harness.simulated_studies import FIVE, SLIDER, Case
from qgeval.analysis.alt_test import replacement
from qgeval.analysis.correlations import corrected_correlation
from qgeval.analysis.data import Design, Ratings
from qgeval.analysis.reliability import Noise
from qgeval.analysis.resampling import Resamples, draw_counts, no_resamples
from qgeval.reports.dataset import build_dataset
from qgeval.reports.sources import read_sources
from qgeval.specs.report import ReportSettings

SKEWED = (0.03, 0.06, 0.91)
CROWD = {"raters": 30, "assignment": "passage", "severity": 0.7, "rater_by_system": 0.2}
# Each with the share of its passages that keep all their ratings.
CORRECTED = (
    (Case("1-5, 3 raters on everything", FIVE), 1),
    (Case("1-5, 3 raters far apart", FIVE, passages=150, severity=0.8), 0.2),
    (Case("1-5, crowd of 30", FIVE, passages=150, per_item=2, **CROWD), 0.2),
    (Case("1-5, crowd of 30, 50 passages", FIVE, per_item=2, **CROWD), 0.2),
    (Case("1-3, 91% top", SKEWED, passages=150, failures=0.03), 0.2),
    (Case("0-100, crowd of 30", SLIDER, passages=150, per_item=2, **CROWD), 0.2),
)
EPSILON = 0.1


def thinned(ratings, overlap, rng):
    """One rating of each item, by one rater for a whole passage, except in the overlap."""
    clusters = ratings.cluster.max() + 1
    whole = rng.permutation(clusters) < overlap * clusters
    luck = rng.random((clusters, ratings.rater.max() + 1))[ratings.cluster, ratings.rater]
    best = np.zeros(len(ratings.design.system))
    np.maximum.at(best, ratings.item, luck)
    return ratings[whole[ratings.cluster] | (luck == best[ratings.item])]


def measure(draw, truths, studies, rng):
    """`draw` gives ratings and each metric's scores."""
    found = []
    for _ in range(studies):
        ratings, scores = draw()
        resamples = Resamples(draw_counts(ratings.cluster.max() + 1, 500, rng))
        # As in a report, the strongest metric helps to estimate the noise.
        noise = Noise.of(ratings, scores[0])
        pairs = [corrected_correlation(x, ratings, noise, resamples) for x in scores]
        found.append([(e.estimate, e.low, e.high, e.estimate * rel**0.5) for e, rel in pairs])
    for truth, (estimate, low, high, plain) in zip(
        truths, np.transpose(found, (1, 2, 0)), strict=True
    ):
        given = np.isfinite(low)
        covered = np.mean((low <= truth)[given] & (truth <= high)[given])
        narrowest = 2 * np.quantile(np.abs(estimate - truth)[given], 0.95)
        width = np.mean((high - low)[given]) / narrowest
        yield (
            f"{truth:.3f} | {plain[given].mean():.3f} | {estimate[given].mean():.3f} | "
            f"{covered:.1%} ({width:.2f}) | {given.mean():.0%}"
        )


def simulated(case, overlap, studies, rng):
    # With 200 raters, the mean rating is all but free of noise.
    many = replace(case, raters=200, per_item=200, assignment="all", rater_by_system=0)
    many = replace(many, severity=float(np.hypot(case.severity, case.rater_by_system)))
    large = many.study(rng, passages=10_000)
    truths = [np.corrcoef(x, large.ratings.item_means)[0, 1] for x in large.scores]

    def draw():
        study = case.study(rng, case.panel(rng))
        return thinned(study.ratings, overlap, rng), study.scores

    return measure(draw, truths, studies, rng)


def replayed(ratings, scores, studies, rng):
    """The truth is the corrected correlation in all the data, with three ratings each."""
    nothing = no_resamples(ratings.design)
    truth = corrected_correlation(scores, ratings, Noise.of(ratings), nothing)[0].estimate
    passages = ratings.cluster.max() + 1
    items = np.argsort(ratings.design.input, kind="stable").reshape(-1, 15)
    values = ratings.value.reshape(-1, 3)

    def draw():
        chosen = items[rng.integers(len(items), size=passages)].ravel()
        cluster, system = np.divmod(np.arange(len(chosen)), 15)
        item, rater = np.divmod(np.arange(3 * len(chosen)), 3)
        design = Design(cluster, cluster, system)
        drawn = Ratings(item, item, rater, values[chosen].ravel(), design, *ratings.scale)
        return thinned(drawn, 0.2, rng), [scores[chosen]]

    return measure(draw, [truth], studies, rng)


def judge_passes(passages, questions, raters, behind, together, studies, rng):
    """How often a judge passes, and how often it would with independent questions.

    The raters always agree, and the judge is wrong on the share `behind` of the questions. With
    `together`, its errors gather in a quarter of the passages.
    """
    cluster, system = np.divmod(np.arange(passages * questions), questions)
    item, rater = np.divmod(np.arange(len(cluster) * raters), raters)
    passed = []
    for _ in range(studies):
        truth = rng.integers(1, 6, len(cluster)).astype(float)
        risk = 4 * behind * (rng.random(passages) < 0.25)[cluster] if together else behind
        scores = np.where(rng.random(len(cluster)) < risk, truth % 5 + 1, truth)
        ratings = Ratings(item, item, rater, truth[item], Design(cluster, cluster, system), 1, 5)
        test = replacement(scores, ratings, EPSILON).judge
        passed.append([test.passed, test.winning_rate_independent >= 0.5])
    return np.mean(passed, axis=0)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=Path("../shared/data"))
    parser.add_argument("--studies", type=int, default=2000)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--skip-judges", action="store_true")
    options = parser.parse_args()
    rng, studies = np.random.default_rng(options.seed), options.studies

    print("| Case | Truth | Uncorrected | Corrected | Coverage (width) | Given |")
    for case, overlap in CORRECTED:
        for metric, row in zip(
            ("strong", "weak"), simulated(case, overlap, studies, rng), strict=True
        ):
            print(f"| {case.name}, {metric} metric | {row} |", flush=True)
    folder = options.data / "qgeval"
    files = [folder / "ratings.csv"], folder / "subscores.csv", None
    sources = read_sources(*files, {}, ReportSettings())
    dataset = build_dataset(sources, sources.ratings)
    for name, ratings in dataset.ratings.items():
        for row in replayed(ratings, dataset.scores[f"UniEval.{name}"], studies, rng):
            print(f"| QGEval {name}, UniEval | {row} |", flush=True)

    if options.skip_judges:
        return
    print("\n| Passages x questions | Errors | Passes at epsilon | As published | Passes at half |")
    for passages, questions in ((12, 5), (50, 5), (50, 15), (200, 15)):
        for together in (False, True):
            null, power = (
                judge_passes(passages, questions, 3, behind, together, studies, rng)
                for behind in (EPSILON, EPSILON / 2)
            )
            print(
                f"| {passages} x {questions} | {'by passage' if together else 'independent'} | "
                f"{null[0]:.1%} | {null[1]:.1%} | {power[0]:.1%} |",
                flush=True,
            )


if __name__ == "__main__":
    main()
