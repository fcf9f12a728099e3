"""The main results again: on slices of the items, and with the excluded raters put back."""

from collections.abc import Callable, Iterator
from functools import lru_cache

import numpy as np
import pandas as pd

from qgeval.analysis.agreement import agreement
from qgeval.analysis.coefficients import Paired
from qgeval.analysis.correlations import correlations
from qgeval.analysis.data import Floats
from qgeval.analysis.systems import system_means
from qgeval.errors import QgevalError
from qgeval.languages import profile
from qgeval.languages.tags import canonical_tag, named_languages
from qgeval.reports.dataset import KEY, Dataset, build_dataset
from qgeval.reports.draws import Draws
from qgeval.reports.rows import ESTIMATE, Rows
from qgeval.reports.sources import Sources, check_names
from qgeval.specs.base import Language
from qgeval.specs.report import COEFFICIENTS, ReportSettings
from qgeval.tables.language_check import check_text_language
from qgeval.tables.records import Input, Item, Reason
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
        labels = _question_types(items, language)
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


def _question_types(items: pd.DataFrame, study: Language) -> "pd.Series[str]":
    questions = list(zip(items["question"], _languages(items, study), strict=True))
    if "language" not in items:
        own = (Item(Input("", ""), "", text) for text, tag in questions if tag == study)
        check_text_language(own, study)
    types = [
        question_type(text, tag) or f"(no types for {profile(tag).name})" for text, tag in questions
    ]
    return pd.Series(types).mask(items["question"] == "", "")


def _languages(items: pd.DataFrame, study: Language) -> Iterator[Language]:
    """From a `language` column, else the study's; Arabic and Chinese are told by their script."""
    blank = [""] * len(items)
    for named, question in zip(
        items.get("language", blank), items.get("question", blank), strict=True
    ):
        yield _tag_of(named) or language_by_script(question, study)


@lru_cache(maxsize=256)
def _tag_of(name_or_tag: str) -> Language:
    try:
        return canonical_tag(named_languages().get(name_or_tag.title(), name_or_tag))
    except ValueError:
        return ""
