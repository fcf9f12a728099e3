"""Reading the raters' responses to learn from: ratings, choices, comparisons or rankings."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from qgeval.analysis.data import Floats, group_means
from qgeval.analysis.preferences.data import Judgements
from qgeval.analysis.preferences.shares import win_shares
from qgeval.errors import QgevalError
from qgeval.reports.adjudication import with_final_placings, with_final_ratings
from qgeval.reports.dataset import KEY, Dataset, build_dataset
from qgeval.reports.preferences.sources import JudgedSources, read_judged_sources, with_placings
from qgeval.reports.sources import Sources, read_sources
from qgeval.reports.wording import plural
from qgeval.specs.calibration import CalibrationSettings
from qgeval.specs.manifest import Scale
from qgeval.specs.reading import Reading
from qgeval.specs.report import ReportSettings
from qgeval.tables.judgements.reader import judgement_layout
from qgeval.tables.records import Item
from qgeval.tables.source import Source
from worker.calibration.choices import good_shares
from worker.calibration.references import without_self_scored

_SHARE = Scale(low=0, high=1)

Key = tuple[str, str, int]
Questions = Mapping[Key, Item]


@dataclass(frozen=True)
class Responses:
    sources: Sources
    dataset: Dataset
    # The dataset's items, in its order.
    items: list[Item]
    scales: dict[str, Scale]
    # By criterion, each item's mean on its scale, with higher better; NaN where it has none.
    means: dict[str, Floats]
    # What a score stands for, where it is not a mean rating.
    meanings: dict[str, str]
    # Empty unless the questions were compared.
    judgements: dict[str, Judgements] = field(default_factory=dict)


def read_responses(
    files: Sequence[Source],
    scores: Source | None,
    items: Source,
    listed: list[Item],
    reading: Reading,
    values: Mapping[str, Any],
    settings: CalibrationSettings,
    notes: list[str],
) -> Responses:
    """`listed` is what `items` holds, and `values` says which cells are ratings."""
    good = settings.good_categories
    of_files = ReportSettings.parse({"scale": settings.scale, **values})
    if any(judgement_layout(file, reading) for file in files):
        if good:
            raise QgevalError("--good is for choices, and these are comparisons or rankings.")
        judged = read_judged_sources(files, scores, items, reading, of_files)
        sources, rows = judged.sources, judged.placings
        final = with_final_placings(rows)
    else:
        categories = (*of_files.categories, *good)
        of_files = of_files.model_copy(update={"categories": categories})
        sources = read_sources(files, scores, items, reading, of_files, scores_as_given=True)
        judged, rows = None, sources.ratings
        final = with_final_ratings(rows)
    # A predictor finds each metric's direction for itself, so those notes are left out.
    notes += sources.notes
    if final:
        rows = final.rows
        notes.append(f"Used an editor's final responses for {plural(final.tasks, 'task')}.")
    rows = without_self_scored(rows[rows["counts"]], sources, listed, settings.metrics, notes)
    questions = {_key(item): item for item in listed if _has_question(item)}
    rows = _with_passages(_with_questions(rows, questions, notes), questions, notes)
    if judged:
        return _of_judgements(judged, rows, questions)
    return _of_ratings(sources, rows, questions, good, notes)


def _key(item: Item) -> Key:
    return item.input.input_id, item.system, item.rank


def _has_question(item: Item) -> bool:
    return bool(item.question.strip()) and item.status != "failed"


def _with_questions(rows: pd.DataFrame, questions: Questions, notes: list[str]) -> pd.DataFrame:
    kept = _only(rows, list(questions), "with no question in the items", notes)
    if kept.empty:
        raise QgevalError(
            "None of the rated questions is in the items. Their input_id and system must be "
            "spelled alike."
        )
    return kept


def _with_passages(rows: pd.DataFrame, questions: Questions, notes: list[str]) -> pd.DataFrame:
    """A learned metric reads the passage, and knows by it which fit held a question out."""
    keys = [key for key, item in questions.items() if item.input.context.strip()]
    kept = _only(rows, keys, "without a passage", notes)
    if kept.empty:
        raise QgevalError(
            "A learned metric reads each question's passage, and the rated questions have none. "
            'Give the items a "context" column.'
        )
    return kept


def _only(rows: pd.DataFrame, keys: list[Key], reason: str, notes: list[str]) -> pd.DataFrame:
    rated = pd.MultiIndex.from_frame(rows[KEY])
    is_kept = rated.isin(keys)
    if left_out := rated[~is_kept].nunique():
        notes.append(f"Left out {plural(left_out, 'rated item')} {reason}.")
    return rows[is_kept]


def _items_of(dataset: Dataset, questions: Questions) -> list[Item]:
    return [questions[key] for key in dataset.items[KEY].itertuples(index=False, name=None)]


def _of_ratings(
    sources: Sources,
    rows: pd.DataFrame,
    questions: Questions,
    good: Mapping[str, list[str]],
    notes: list[str],
) -> Responses:
    dataset = build_dataset(sources, rows).with_higher_better()
    scales = {name: sources.manifest.scales[name] for name in dataset.ratings}
    means = {name: rated.item_means for name, rated in dataset.ratings.items()}
    meanings = {}
    for name, (shares, meaning) in good_shares(dataset, good, notes).items():
        scales[name], means[name], meanings[name] = _SHARE, shares, meaning
    return Responses(sources, dataset, _items_of(dataset, questions), scales, means, meanings)


def _of_judgements(
    judged: JudgedSources, placings: pd.DataFrame, questions: Questions
) -> Responses:
    # A question whose rivals were all left out was compared with nothing.
    has_rival = placings.groupby("judgement")["system"].transform("nunique") > 1
    if not has_rival.any():
        raise QgevalError("No comparison is left in which two of the questions are in the items.")
    judged = with_placings(judged, placings[has_rival])
    dataset, judgements = judged.dataset, judged.by_criterion
    if not any(one.pairs.is_decided.any() for one in judgements.values()):
        raise QgevalError("Every comparison is a tie, so there is nothing to learn.")
    means = {
        name: group_means(one.item, win_shares(one), len(dataset.items))
        for name, one in judgements.items()
    }
    return Responses(
        sources=judged.sources,
        dataset=dataset,
        items=_items_of(dataset, questions),
        scales=dict.fromkeys(means, _SHARE),
        means=means,
        meanings=dict.fromkeys(means, "the chance of being preferred to another question"),
        judgements=judgements,
    )
