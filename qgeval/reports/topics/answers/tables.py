"""Tables about raters' answers to the questions: by system, and for the test as a whole."""

from dataclasses import replace

import numpy as np
import pandas as pd

from qgeval.analysis.coded import CodedResponses
from qgeval.analysis.data import Floats, Ratings, group_means
from qgeval.analysis.item_analysis import whole_test
from qgeval.analysis.systems import system_means
from qgeval.reports.dataset import Dataset
from qgeval.reports.draws import Draws
from qgeval.reports.kind_topic import Measure, measure_amounts
from qgeval.reports.rows import ESTIMATE, Rows
from qgeval.reports.topics.answers import item_tables
from qgeval.responses.answer import ACCURACY, OMITTED, OPTION, UNANSWERABLE
from qgeval.tables.options import is_about_options, options_in
from qgeval.text.answer_keys import without_labels

KIND = "answer"
COLUMNS = {
    "answers": f"criterion measure system {ESTIMATE} answers by_option chance unanswerable "
    "omitted f1",
    "answer_tests": "criterion raters questions mean_score kr20",
    **item_tables.COLUMNS,
}


def share_right(dataset: Dataset, criterion: str) -> Measure:
    measure = measure_amounts(dataset, criterion)
    return measure._replace(ratings=replace(measure.ratings, low=0, high=1))


def add_answers(rows: Rows, dataset: Dataset, criterion: str, draws: Draws) -> None:
    options = _options_of(dataset.items)
    measure = share_right(dataset, criterion)
    _add_systems(rows, dataset, criterion, measure, options)
    if test := whole_test(measure.ratings.once):
        rows.add("answer_tests", criterion=criterion, **test._asdict())
    if measure.title == ACCURACY:
        item_tables.add_items(rows, dataset, criterion, measure.ratings, options)


def _add_systems(
    rows: Rows, dataset: Dataset, criterion: str, measure: Measure, options: list[list[str]]
) -> None:
    coded = dataset.coded[criterion]
    answers = coded.responses
    given_by = np.array([answer["by"] for answer in answers])
    chances = np.array([1 / len(own) if own else np.nan for own in options])
    figures = {
        "chance": _by_system(coded, chances[coded.item]),
        "unanswerable": _by_system(coded, 1.0 * (given_by == UNANSWERABLE)),
        "omitted": _by_system(coded, 1.0 * (given_by == OMITTED)),
        "f1": _by_system(coded, np.array([answer.get("f1", np.nan) for answer in answers])),
    }
    system_of_answer = coded.design.system[coded.item]
    for code, share in system_means(measure.ratings, dataset.interim_analyses).items():
        own = system_of_answer == code
        rows.add(
            "answers",
            share,
            criterion=criterion,
            measure=measure.title,
            system=dataset.systems[code],
            answers=int(own.sum()),
            by_option=int((given_by[own] == OPTION).sum()),
            **{name: values[code] for name, values in figures.items()},
        )


def _by_system(coded: CodedResponses, values: Floats) -> Floats:
    """The mean over each system's questions, of those that have a value."""
    ratings: Ratings = coded.as_ratings(values, 0, 1)
    known = np.isfinite(ratings.item_means)
    systems = coded.design.system
    return group_means(systems[known], ratings.item_means[known], int(systems.max()) + 1)


def _options_of(items: pd.DataFrame) -> list[list[str]]:
    """Each item's distinct options. There are none without the file of items."""
    names = list(filter(is_about_options, items.columns))
    found = []
    for cells in items[names].to_numpy():
        options = without_labels(options_in(dict(zip(names, cells, strict=True))))
        found.append(list(dict.fromkeys(options)))
    return found
