"""What training on a reward changed: the reward itself, and what people saw."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from qgeval.analysis.data import Estimate, Floats, Ratings, varies
from qgeval.analysis.intervals import holm
from qgeval.analysis.systems import Difference, system_differences
from qgeval.reports.dataset import Dataset
from qgeval.reports.rows import ESTIMATE, Rows
from qgeval.specs.manifest import Variant

COLUMNS = {
    "rewards": f"system base kind name {ESTIMATE} p p_adjusted",
}


def add_rewards(rows: Rows, dataset: Dataset, variants: tuple[Variant, ...]) -> None:
    """Each variant less its base. The p-values are corrected over its rewards, and its criteria."""
    if not variants:
        return
    people = {
        name: system_differences(rated, dataset.interim_analyses)
        for name, rated in dataset.ratings.items()
    }
    for variant in variants:
        rewards = {
            name: _score_differences(dataset, dataset.scores.get(name), variant)
            for name in variant.rewards
        }
        for kind, measures, absent in (
            ("reward", rewards, "The two systems' rated items have no scores that differ."),
            ("criterion", people, "One of the two systems has no ratings."),
        ):
            changes = [
                next(_changes(dataset, pairs, variant), (Estimate(note=absent), np.nan))
                for pairs in measures.values()
            ]
            adjusted = holm(np.array([p for _, p in changes]))
            for name, (change, p), p_adjusted in zip(measures, changes, adjusted, strict=True):
                if kind == "reward" and np.isfinite(change.low):
                    # Scores have no raters to allow for.
                    change = replace(change, note="")
                names = {"system": variant.system, "base": variant.base, "kind": kind, "name": name}
                rows.add("rewards", change, **names, p=p, p_adjusted=p_adjusted)


def _score_differences(
    dataset: Dataset, scores: Floats | None, variant: Variant
) -> list[Difference]:
    """Scores are compared as one rater's ratings would be, on the range that they span."""
    if scores is None:
        return []
    both = np.isin(dataset.systems, [variant.system, variant.base])[dataset.design.system]
    item = np.flatnonzero(both & np.isfinite(scores))
    value = scores[item]
    if not varies(value):
        return []
    scale = float(value.min()), float(value.max())
    scored = Ratings(item, item, 0 * item, value, dataset.design, *scale)
    return system_differences(scored, dataset.interim_analyses)


def _changes(
    dataset: Dataset, pairs: list[Difference], variant: Variant
) -> Iterator[tuple[Estimate, float]]:
    for pair in pairs:
        names, found = (dataset.systems[pair.first], dataset.systems[pair.second]), pair.difference
        if names == (variant.system, variant.base):
            yield found, pair.p
        elif names == (variant.base, variant.system):
            yield replace(found, estimate=-found.estimate, low=-found.high, high=-found.low), pair.p
