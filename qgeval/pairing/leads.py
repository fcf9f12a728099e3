"""How far one question is ahead of another, by each kind of response."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations, groupby
from operator import itemgetter
from statistics import fmean
from typing import NamedTuple

import pandas as pd

from qgeval.analysis.preferences.data import BETWEEN
from qgeval.responses.criterion import Criterion
from qgeval.specs.manifest import CHOICE, Scale

OTHER_INPUTS = "comparisons of questions with different passages or answers"


class Lead(NamedTuple):
    # The number of the input on which both questions were asked.
    input: int
    first: str
    second: str
    # From -1 to 1; above 0 if the first is the better.
    amount: float


def merits(values: "pd.Series[float]", scale: Scale, accepting: set[str]) -> "pd.Series[float]":
    """From 0 for the worst response to 1 for the best."""
    if scale.kind == CHOICE:
        codes = [code for code, label in enumerate(scale.labels, 1) if label in accepting]
        return values.isin(codes).astype("float64")
    share = (values - scale.low) / (scale.high - scale.low)
    return 1 - share if scale.lower_is_better else share


def rating_leads(rows: pd.DataFrame) -> Iterator[Lead]:
    """The difference of two questions' mean merits, over the criteria on which both were rated."""
    # Systems that asked the same question share its ratings, which must count once.
    by_rater = rows.groupby(["input", "question", "criterion", "rater"])["merit"].mean()
    means = by_rater.groupby(["input", "question", "criterion"]).mean().reset_index()
    inputs: dict[int, dict[str, dict[str, float]]] = defaultdict(lambda: defaultdict(dict))
    for number, question, criterion, merit in means.itertuples(index=False):
        inputs[number][question][criterion] = merit
    for number, questions in inputs.items():
        for (first, own), (second, other) in combinations(questions.items(), 2):
            differences = [own[name] - other[name] for name in own if name in other]
            if differences:
                yield Lead(number, first, second, fmean(differences))


def judgement_leads(placings: pd.DataFrame, notes: Counter[str]) -> Iterator[Lead]:
    """A question's wins less its losses, as a share of all the judgements of the pair."""
    filled = placings.fillna({"place": BETWEEN})
    # A question that several systems asked has the mean of their places.
    distinct = filled.groupby(["judgement", "question", "input"], as_index=False)[["place"]].mean()
    rows = distinct[["judgement", "input", "question", "place"]].itertuples(index=False, name=None)
    outcomes: dict[tuple[int, str, str], list[int]] = defaultdict(list)
    for _, shown in groupby(rows, itemgetter(0)):
        for one, other in combinations(shown, 2):
            _, number, first, first_place = one
            _, other_number, second, second_place = other
            if number == other_number:
                outcome = int(first_place < second_place) - int(first_place > second_place)
                outcomes[number, first, second].append(outcome)
            else:
                notes[OTHER_INPUTS] += 1
    for pair, own in outcomes.items():
        yield Lead(*pair, fmean(own))


def edit_leads(
    rows: pd.DataFrame, criteria: Mapping[str, Criterion], cells: Mapping[str, Sequence[str]]
) -> Iterator[Lead]:
    """A rewrite is wholly ahead of the question that it mends."""
    edits = rows[["input", "question", "criterion", "value"]].drop_duplicates()
    for number, question, name, code in edits.itertuples(index=False):
        edit = criteria[name].imported(cells[name][int(code) - 1])
        rewrite = edit["text"].strip()
        if edit["changed"] and rewrite not in ("", question):
            yield Lead(number, rewrite, question, 1.0)
