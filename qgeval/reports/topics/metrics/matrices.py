"""The correlations of the metrics with each other, and of the criteria with each other."""

from itertools import combinations

import numpy as np

from qgeval.analysis.coefficients import Paired, correlate
from qgeval.analysis.data import Estimate
from qgeval.analysis.resampling import no_resamples
from qgeval.reports.dataset import Dataset
from qgeval.reports.rows import Rows
from qgeval.reports.sources import Sources
from qgeval.reports.topics.metrics.references import judged_dataset
from qgeval.specs.report import COEFFICIENTS

# Which matrix, and the two measures.
Entry = tuple[str, str, str]

_ENTRIES_IN_A_BATCH = 1000


def batches(dataset: Dataset) -> list[list[Entry]]:
    """Hundreds of metrics have enough pairs to share among the cores."""
    entries = [
        (matrix, first, second)
        for matrix, names in (("metric", dataset.scores), ("criterion", dataset.ratings))
        for first, second in combinations(names, 2)
    ]
    starts = range(0, len(entries), _ENTRIES_IN_A_BATCH)
    return [entries[start : start + _ENTRIES_IN_A_BATCH] for start in starts]


def add_batch(rows: Rows, sources: Sources, dataset: Dataset, batch: list[Entry]) -> None:
    """A pair of metrics that are both rewards also enters the matrix of rewards."""
    dataset = judged_dataset(sources, dataset).with_higher_better()
    means = {name: rated.item_means for name, rated in dataset.ratings.items()}
    rewards = {name for name, info in sources.manifest.metrics.items() if info.reward}
    as_they_are = no_resamples(dataset.design)
    for matrix, first, second in batch:
        columns = dataset.scores if matrix == "metric" else means
        paired = Paired.complete(columns[first], columns[second], dataset.design)
        found = correlate(paired, "item", as_they_are)[:, 0].tolist()
        for coefficient, value in zip(COEFFICIENTS, found, strict=True):
            note = "One of the two does not vary." if np.isnan(value) else ""
            estimate = Estimate(value, n=len(paired.x), note=note)
            cells = {"first": first, "second": second, "coefficient": coefficient}
            rows.add("matrices", estimate, matrix=matrix, **cells)
            if matrix == "metric" and {first, second} <= rewards:
                rows.add("matrices", estimate, matrix="reward", **cells)
