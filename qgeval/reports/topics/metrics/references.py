"""Judging metrics without the references, where those were scored against themselves."""

from dataclasses import replace

import numpy as np
import pandas as pd

from qgeval.analysis.data import Floats, Mask
from qgeval.reports.dataset import KEY, Dataset
from qgeval.reports.results import Results
from qgeval.reports.sources import Sources
from qgeval.reports.wording import listed

AS_GIVEN, WITHOUT_REFERENCES = "correlations", "correlations_without_references"


def judged_table(sources: Sources) -> str:
    """The table of correlations that findings, figures and tests rest on."""
    return WITHOUT_REFERENCES if sources.references.metrics else AS_GIVEN


def judged_correlations(results: Results, **cells: object) -> pd.DataFrame:
    return results.select(judged_table(results.sources), **cells)


def reference_items(sources: Sources, dataset: Dataset) -> Mask:
    return dataset.items["system"].isin(sources.references.systems).to_numpy()


def judged_dataset(sources: Sources, dataset: Dataset) -> Dataset:
    """No metric keeps the references' scores, so that all are judged on the same questions."""
    if not sources.references.metrics:
        return dataset
    own = reference_items(sources, dataset)
    scores = {name: np.where(own, np.nan, values) for name, values in dataset.scores.items()}
    return replace(dataset, scores=scores)


def given_scores(sources: Sources, dataset: Dataset) -> dict[str, Floats]:
    """Like `dataset.scores`, with the references' scores against themselves."""
    assert sources.given_scores is not None
    matched = dataset.items[KEY].merge(sources.given_scores, on=KEY, how="left")
    return {
        name: matched[name].to_numpy(np.float64) * (-1 if info.lower_is_better else 1)
        for name, info in sources.manifest.metrics.items()
    }


def references_finding(results: Results) -> str:
    references = results.sources.references
    return (
        f"The questions of {listed(references.systems)} are the references, and "
        f"{listed(references.metrics, 4)} scored them against themselves. The findings on metrics "
        "leave them out. The table named correlations keeps them, for comparison with other work."
    )


def references_caption(results: Results) -> str:
    references = results.sources.references
    if not references.metrics:
        return ""
    return results.isolate(f" The references ({listed(references.systems)}) are left out.")
