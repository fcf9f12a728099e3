"""Coverage and false rejections for criteria with several categories, on simulated studies.

The systems are equal, so every difference that is found is false. Width is the intervals' mean
width over that of the narrowest fixed interval that would cover 95%. With six raters or more, every
study has new ones. With fewer, the claim is about these raters, so all studies share them.

    python -m benchmarks.category_coverage [--studies 1000]
"""

import argparse
from dataclasses import dataclass, replace

import numpy as np
from scipy.stats import norm

from qgeval.analysis.categories import compare_categories
from qgeval.analysis.coded import CodedResponses
from qgeval.analysis.data import Design, Estimate, Floats
from qgeval.analysis.distance_alpha import distance_alpha
from qgeval.analysis.intervals import ALPHA
from qgeval.analysis.resampling import draw_counts
from qgeval.analysis.scope import ENOUGH_RATERS
from qgeval.responses.multiple import MultipleCriterion

LABELS = ("a", "b", "c", "d")
CRITERION = MultipleCriterion(kind="multiple", name="c", title="C", definition="", labels=LABELS)
# Each set of categories, by the number whose bits say which it holds.
SETS = [[label for bit, label in enumerate(LABELS) if code >> bit & 1] for code in range(16)]
SYSTEMS = 3


@dataclass(frozen=True)
class Case:
    name: str
    # Roughly how often each category is ticked.
    rates: tuple[float, ...] = (0.4, 0.25, 0.15, 0.1)
    passages: int = 50
    raters: int = 3
    per_item: int = 3
    noise: float = 0.6

    def draw_raters(self, rng: np.random.Generator) -> Floats:
        """How readily each rater ticks each category."""
        return 0.25 * rng.normal(size=(self.raters, len(LABELS)))

    def draw(self, rng: np.random.Generator, habits: Floats) -> CodedResponses:
        passage, system = np.indices((self.passages, SYSTEMS)).reshape(2, -1)
        faults = 0.5 * rng.normal(size=(self.passages, len(LABELS)))[passage]
        faults += 0.7 * rng.normal(size=faults.shape)
        panels = rng.random((self.passages, self.raters)).argsort()[:, : self.per_item]
        item, rater = np.arange(len(passage)).repeat(self.per_item), panels[passage].ravel()
        seen = faults[item] + habits[rater] + self.noise * rng.normal(size=(len(item), len(LABELS)))
        value = (seen > norm.isf(self.rates)) @ 2.0 ** np.arange(len(LABELS)) + 1
        design = Design(passage, passage, system)
        return CodedResponses(item, item, rater, value, design, 1, len(SETS), CRITERION, SETS)


CASES = (
    Case("3 raters label all"),
    Case("Crowd of 30", raters=30),
    Case("2 raters, 15 passages", passages=15, raters=2, per_item=2),
    Case("Rare categories", rates=(0.05, 0.03, 0.02, 0.01)),
    Case("Raters who agree closely", noise=0.1, passages=30),
)


def has_category(coded: CodedResponses, label: str) -> Floats:
    return np.array([label in one for one in SETS], np.float64)[coded.codes]


def true_figures(
    case: Case, habits: Floats | None, rng: np.random.Generator
) -> tuple[float, Floats]:
    """The alpha and the shares that endless passages would give."""
    large = replace(case, passages=2000, raters=case.raters if habits is not None else 1000)
    alphas, shares = [], []
    for _ in range(30):
        coded = large.draw(rng, large.draw_raters(rng) if habits is None else habits)
        alphas.append(distance_alpha(coded, np.ones((large.passages, 1), np.uint8), rng).estimate)
        shares.append([has_category(coded, label).mean() for label in LABELS])
    return float(np.mean(alphas)), np.mean(shares, axis=0)


def coverage(found: list[Estimate], truth: float) -> tuple[float, float]:
    """The share of the intervals that hold the truth, and their relative width."""
    estimate, low, high = np.array([(one.estimate, one.low, one.high) for one in found]).T
    narrowest = 2 * np.nanquantile(np.abs(estimate - truth), 1 - ALPHA)
    return np.mean((low <= truth) & (truth <= high)), np.nanmean(high - low) / narrowest


def measure(case: Case, studies: int, rng: np.random.Generator) -> str:
    habits = case.draw_raters(rng) if case.raters < ENOUGH_RATERS else None
    true_alpha, true_shares = true_figures(case, habits, rng)
    alphas, rejections = [], []
    shares: dict[str, list[Estimate]] = {label: [] for label in LABELS}
    for _ in range(studies):
        coded = case.draw(rng, case.draw_raters(rng) if habits is None else habits)
        alphas.append(distance_alpha(coded, draw_counts(case.passages, 1000, rng), rng))
        chosen = {label: coded.as_ratings(has_category(coded, label), 0, 1) for label in LABELS}
        categories = compare_categories(chosen)
        pairs = [pair for category in categories.values() for pair in category.differences]
        rejections.append(any(pair.p_adjusted < ALPHA for pair in pairs))
        for label, category in categories.items():
            shares[label] += category.shares.values()
    covered, width = np.mean(list(map(coverage, shares.values(), true_shares)), axis=0)
    alpha_covered, alpha_width = coverage(alphas, true_alpha)
    return (
        f"| {case.name} | {covered:.1%} ({width:.2f}) | {alpha_covered:.1%} ({alpha_width:.2f}) "
        f"| {np.mean(rejections):.1%} |"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--studies", type=int, default=1000)
    studies = parser.parse_args().studies
    print("| Study | Shares | MASI alpha | False differences |\n|---|---|---|---|")
    for number, case in enumerate(CASES):
        print(measure(case, studies, np.random.default_rng(number)), flush=True)


if __name__ == "__main__":
    main()
