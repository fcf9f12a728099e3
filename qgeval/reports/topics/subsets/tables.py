"""The main results again: on slices of the items, and with the excluded raters put back."""

from collections.abc import Callable, Iterator

import numpy as np
import pandas as pd

from qgeval.analysis.agreement import agreement
from qgeval.analysis.coefficients import Paired
from qgeval.analysis.correlations import correlations
from qgeval.analysis.data import Floats
from qgeval.analysis.systems import system_means
from qgeval.errors import QgevalError
from qgeval.languages import LANGUAGE_TAGS, profile
from qgeval.reports.dataset import KEY, Dataset, build_dataset
from qgeval.reports.draws import Draws
from qgeval.reports.rows import ESTIMATE, Rows
from qgeval.reports.sources import Sources, check_names
from qgeval.specs.base import Language
from qgeval.specs.report import COEFFICIENTS, ReportSettings
from qgeval.tables.records import Reason
from qgeval.text.question_types import question_type
from qgeval.text.scripts import language_by_script
from qgeval.text.tokens import words

COLUMNS = {
    "slices": f"slice_by value criterion statistic name {ESTIMATE}",
    "exclusions": f"raters criterion statistic name {ESTIMATE}",
}

_MOST_SLICES = 20
_EMPTY, _REST = "(empty)", "(all others)"


def slice_labels(dataset: Dataset, name: str, language: Language) -> "pd.Series[str]":
    """Each item's slice. Beyond the commonest values, the rest share one."""
    items = dataset.items
    check_names([name], dict.fromkeys([*items, "language", "question_type"]), "column to slice by")
    if name in items:
        labels = items[name].astype("str").fillna("")
    elif name == "language":
        labels = pd.Series(list(map(str, _languages(items, language))))
    elif "question" in items:
        types = map(question_type, items["question"], _languages(items, language))
        labels = pd.Series(list(types)).mask(items["question"] == "", "")
    else:
        raise QgevalError("Slicing by question_type needs the questions. Give them with --items.")
    labels = labels.replace("", _EMPTY)
    commonest = labels.value_counts().sort_index().nlargest(_MOST_SLICES).index
    return labels.where(labels.isin(commonest), _REST)


def question_lengths(dataset: Dataset, language: Language) -> Floats | None:
    """In words; NaN for an item that the items file lacks."""
    items = dataset.items
    if "question" not in items:
        return None
    lengths = list(map(len, map(words, items["question"], _languages(items, language))))
    return np.where(items["status"] == "", np.nan, lengths)


def add_slices(
    rows: Rows, dataset: Dataset, name: str, labels: "pd.Series[str]", settings: ReportSettings
) -> None:
    for label in sorted(labels.unique()):
        part = dataset.only((labels == label).to_numpy())
        _add_summary(rows, "slices", part, settings, slice_by=name, value=label)


def add_exclusions(
    rows: Rows,
    sources: Sources,
    dataset: Dataset,
    settings: ReportSettings,
    with_measures: Callable[[Dataset], Dataset],
) -> None:
    ratings = sources.ratings
    excluded = (ratings["reason"] == Reason.EXCLUDED) & ratings["value"].notna()
    if excluded.any():
        everyone = ratings[ratings["counts"] | excluded].drop_duplicates(
            [*KEY, "rater", "criterion"]
        )
        _add_summary(rows, "exclusions", dataset, settings, raters="without excluded")
        with_them = with_measures(build_dataset(sources, everyone))
        _add_summary(rows, "exclusions", with_them, settings, raters="with excluded")


def _add_summary(
    rows: Rows, table: str, dataset: Dataset, settings: ReportSettings, **labels: str
) -> None:
    draws = Draws(dataset, settings)
    higher_better = dataset.with_higher_better().ratings
    for criterion, ratings in dataset.ratings.items():
        cells = labels | {"criterion": criterion}
        found = agreement(ratings, draws.resamples.clusters, draws.for_agreement())
        rows.add(table, found["alpha_ordinal"], statistic="alpha_ordinal", name="", **cells)
        for code, mean in system_means(ratings, dataset.interim_analyses).items():
            rows.add(table, mean, statistic="mean", name=dataset.systems[code], **cells)
        for metric, scores in dataset.scores.items():
            paired = Paired.complete(scores, higher_better[criterion].item_means, dataset.design)
            estimates = correlations(paired, ratings.scale, "item", draws.resamples).estimates
            for coefficient, estimate in zip(COEFFICIENTS, estimates, strict=True):
                rows.add(table, estimate, statistic=coefficient, name=metric, **cells)


def _languages(items: pd.DataFrame, study: Language) -> Iterator[Language]:
    """From a `language` column, else the study's; Arabic is told by its script."""
    blank = [""] * len(items)
    known = {tag: tag for tag in LANGUAGE_TAGS}
    known |= {profile(tag).name.lower(): tag for tag in LANGUAGE_TAGS}
    for named, question in zip(
        items.get("language", blank), items.get("question", blank), strict=True
    ):
        guess = language_by_script(question, study)
        yield known.get(named.lower().partition("-")[0], guess)
