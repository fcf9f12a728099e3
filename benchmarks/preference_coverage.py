"""Coverage and width of the intervals for comparisons and rankings, on simulated studies.

Width is the intervals' mean width over that of the narrowest fixed interval that would cover 95%.
With six raters or more, every study has new ones. With fewer, the claim is about these raters, so
all studies share them.

    python -m benchmarks.preference_coverage [--studies 1000]
"""

import argparse
from dataclasses import replace

import numpy as np

from harness.simulated_judgements import JudgedStudy
from qgeval.analysis.data import Floats, group_means
from qgeval.analysis.intervals import ALPHA
from qgeval.analysis.preferences.bradley_terry import count_wins, fit_bradley_terry
from qgeval.analysis.preferences.shares import means_by_system, win_shares
from qgeval.analysis.preferences.strengths import Strengths
from qgeval.analysis.scope import ENOUGH_RATERS

STUDIES = (
    JudgedStudy("4 systems, crowd of 20"),
    JudgedStudy("2 systems, crowd of 20", systems=2, tasks=1, passages=100),
    JudgedStudy("8 systems, one judgement each", systems=8, tasks=6, per_task=1, raters=30),
    JudgedStudy(
        "8 systems, 13 passages, crowd of 60",
        systems=8,
        passages=13,
        tasks=20,
        raters=60,
        keeps_raters=False,
    ),
    JudgedStudy("3 raters judge all", raters=3),
    JudgedStudy("6 raters who differ widely", raters=6, rater_by_system=0.6),
    JudgedStudy("10 raters alike", raters=10, rater_by_system=0),
    JudgedStudy("20 passages, many ties", passages=20, tie_margin=2),
    JudgedStudy("2 systems, 12 passages, 3 raters", systems=2, passages=12, tasks=1, raters=3),
    JudgedStudy("Systems far apart, first favoured", spread=4, first_bonus=0.5),
    JudgedStudy("Rankings of 4", shown=4, tasks=1),
    JudgedStudy("Best-worst, 4 of 6", systems=6, shown=4, tasks=2, best_worst=True),
)
_LARGE_STUDIES = 6


def true_figures(
    study: JudgedStudy, tastes: Floats | None, rng: np.random.Generator
) -> tuple[Floats, Floats]:
    """The strengths and win rates that endless passages would give."""
    large = replace(study, passages=40_000 // (study.tasks * study.per_task))
    wins, rates = np.zeros((study.systems, study.systems)), []
    for _ in range(_LARGE_STUDIES):
        if tastes is None:
            # With every taste in every position, the raters drawn favour no system.
            drawn = replace(large, raters=300 // study.systems).draw_raters(rng)
            balanced = np.vstack([np.roll(drawn, by, axis=1) for by in range(study.systems)])
            judged = replace(large, raters=len(balanced)).draw(rng, balanced)
        else:
            judged = large.draw(rng, tastes)
        pairs = judged.pairs
        first, second = judged.system[pairs.first], judged.system[pairs.second]
        wins += count_wins(first, second, pairs.outcome, pairs.weight, study.systems)
        rates.append(group_means(judged.system, win_shares(judged)))
    return fit_bradley_terry(wins).strength, np.mean(rates, axis=0)


def coverage_and_width(found: list[Floats], truth: Floats) -> str:
    """Each of `found` holds one study's estimates, lower limits and upper limits."""
    estimate, low, high = np.stack(found, axis=1)
    # An empty limit is an open one.
    covered = ~(low > truth) & ~(high < truth)
    narrowest = 2 * np.quantile(np.abs(estimate - truth), 1 - ALPHA, axis=0)
    width = np.mean(np.nanmean(high - low, axis=0) / narrowest)
    return f"{covered.mean():.1%}, {width:.2f}"


def false_rejections(study: JudgedStudy, studies: int, rng: np.random.Generator) -> float:
    """How often the corrected tests separate any two of equal systems."""
    equal = replace(study, spread=0)
    if study.raters < ENOUGH_RATERS:
        equal = replace(equal, rater_by_system=0)
    rejected = 0
    for _ in range(studies):
        judged = equal.draw(rng)
        tests = Strengths(judged).tests(raters_fixed=judged.has_few_raters)
        rejected += bool((tests.p_adjusted < ALPHA).any())
    return rejected / studies


def measure(study: JudgedStudy, studies: int, rng: np.random.Generator) -> list[str]:
    tastes = study.draw_raters(rng) if study.raters < ENOUGH_RATERS else None
    true_strength, true_rate = true_figures(study, tastes, rng)
    differences, strengths, rates = [], [], []
    for _ in range(studies):
        judged = study.draw(rng, tastes)
        fit = Strengths(judged)
        tests = fit.tests(raters_fixed=judged.has_few_raters)
        differences.append(np.array([fit.difference, tests.low, tests.high]))
        limits = fit.limits(raters_fixed=judged.has_few_raters)
        strengths.append(np.array([fit.model.strength, *limits]))
        means = means_by_system(judged, win_shares(judged), 0).values()
        rates.append(np.array([[mean.estimate, mean.low, mean.high] for mean in means]).T)
    return [
        study.name,
        coverage_and_width(differences, true_strength[fit.first] - true_strength[fit.second]),
        coverage_and_width(strengths, true_strength),
        coverage_and_width(rates, true_rate),
        f"{false_rejections(study, studies, rng):.1%}",
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--studies", type=int, default=1000)
    studies = parser.parse_args().studies
    print("| Simulated study | Differences | Strengths | Win rates | False rejections |")
    print("|---|---|---|---|---|")
    for seed, study in enumerate(STUDIES):
        cells = measure(study, studies, np.random.default_rng(seed))
        print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
