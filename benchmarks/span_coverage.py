"""How often the intervals of marked spans hold the truth: `python -m benchmarks.span_coverage`.

Simulated raters find each error of a question with their own probability, miss its edges by a few
characters, and mark some words that are right. Two of the three systems are equally good.
"""

import argparse
from typing import NamedTuple

import numpy as np

from qgeval.analysis.data import Design, Floats, Ratings
from qgeval.analysis.intervals import ALPHA
from qgeval.analysis.resampling import draw_counts
from qgeval.analysis.span_agreement import MarkedText, span_agreement
from qgeval.analysis.systems import system_differences, system_means
from qgeval.responses.spans import SEVERITY_WEIGHTS

LENGTH, SPAN = 60, 10
RATINGS_PER_ITEM = 3
RELATIVE_RATES = (1, 1, 2)
MAJOR_SHARE, FALSE_MARKS = 0.3, 0.2


class World(NamedTuple):
    passages: int
    raters: int
    errors_per_question: float


WORLDS = (World(20, 12, 0.8), World(60, 30, 0.8), World(60, 30, 0.15), World(20, 12, 0.15))


def simulate(
    world: World, keenness: Floats, rng: np.random.Generator
) -> tuple[Ratings, list[MarkedText]]:
    """Error scores, and the marks behind them. `keenness` is each rater's chance to find one."""
    rows, texts = [], []
    for passage in range(world.passages):
        difficulty = rng.gamma(3, 1 / 3) * world.errors_per_question
        raters = rng.choice(len(keenness), RATINGS_PER_ITEM, replace=False)
        for system, rate in enumerate(RELATIVE_RATES):
            errors = _errors(rng.poisson(difficulty * rate), rng)
            for rater in raters:
                found = [error for error in errors if rng.random() < keenness[rater]]
                found += _errors(rng.poisson(FALSE_MARKS * world.errors_per_question), rng)
                spans = [(start + rng.integers(3), start + SPAN) for start, _ in found]
                texts.append(MarkedText(LENGTH, spans))
                item = passage * len(RELATIVE_RATES) + system
                rows.append((item, rater, sum(weight for _, weight in found)))
    item, rater, score = np.array(rows).T
    inputs, systems = np.divmod(np.arange(item.max() + 1), len(RELATIVE_RATES))
    design = Design(inputs, inputs, systems)
    return Ratings(item, item, rater, score.astype(float), design, 0, max(1, score.max())), texts


def _errors(count: int, rng: np.random.Generator) -> list[tuple[int, int]]:
    """Each one's start and weight."""
    errors = []
    for _ in range(count):
        severity = "major" if rng.random() < MAJOR_SHARE else "minor"
        errors.append((int(rng.integers(LENGTH - SPAN)), SEVERITY_WEIGHTS[severity]))
    return errors


def check_scores(world: World, studies: int, rng: np.random.Generator) -> str:
    """Each study has new raters."""
    weight = MAJOR_SHARE * SEVERITY_WEIGHTS["major"] + (1 - MAJOR_SHARE) * SEVERITY_WEIGHTS["minor"]
    truth = (np.array(RELATIVE_RATES) * 0.6 + FALSE_MARKS) * world.errors_per_question * weight
    means, gaps, false = [], [], []
    for _ in range(studies):
        scores, _ = simulate(world, rng.beta(6, 4, world.raters), rng)
        for system, mean in system_means(scores).items():
            means.append(mean.low <= truth[system] <= mean.high)
        for pair in system_differences(scores):
            gap = truth[pair.first] - truth[pair.second]
            gaps.append(pair.difference.low <= gap <= pair.difference.high)
            if not gap:
                false.append(pair.p < ALPHA)
    return (
        f"means {np.mean(means):.1%}, differences {np.mean(gaps):.1%}, false {np.mean(false):.1%}"
    )


def check_agreement(world: World, studies: int, rng: np.random.Generator) -> str:
    """The raters stay the same, as these intervals assume."""
    keenness = rng.beta(6, 4, world.raters)
    large = simulate(world._replace(passages=20_000), keenness, rng)
    truth = span_agreement(*large, draw_counts(20_000, 0, rng), rng)["character_alpha"].estimate
    found = []
    for _ in range(studies):
        counts = draw_counts(world.passages, 500, rng)
        alpha = span_agreement(*simulate(world, keenness, rng), counts, rng)["character_alpha"]
        found.append((alpha.estimate, alpha.low, alpha.high))
    estimate, low, high = np.array(found)[np.isfinite(found).all(axis=1)].T
    needed = np.ptp(np.quantile(estimate, [ALPHA / 2, 1 - ALPHA / 2]))
    covered = np.mean((low <= truth) & (truth <= high))
    return f"alpha {covered:.1%} at {np.mean(high - low) / needed:.2f} times the needed width"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--studies", type=int, default=1000)
    studies = parser.parse_args().studies
    rng = np.random.default_rng(0)
    for world in WORLDS:
        scores, agreement = (
            check(world, studies, rng) for check in (check_scores, check_agreement)
        )
        print(f"{world}: {scores}; {agreement}")


if __name__ == "__main__":
    main()
