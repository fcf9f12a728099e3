"""The findings on combining ratings with scores: what it gained, and what it then shows."""

from collections.abc import Iterator
from typing import Any

from qgeval.analysis.intervals import ALPHA
from qgeval.reports.results import Results
from qgeval.reports.topics.combined.pool import is_drawn_by_study
from qgeval.reports.topics.systems.scope import Scope
from qgeval.reports.wording import listed, number, percent, plural

# A smaller share of an interval's width is not worth a sentence of its own.
_LEAST_GAIN = 0.03


def combined_findings(results: Results) -> Iterator[str]:
    gains = results.tables["combined_gains"]
    refused = gains[gains["note"] != ""]
    for note, rows in refused.groupby("note", sort=False):
        names = listed(map(results.spoken, rows["criterion"]))
        yield f"The ratings of {names} were not combined with scores. {note}"
    # A criterion is told by its differences, or else by its means.
    told: list[Any] = list(
        gains[gains["note"] == ""].drop_duplicates("criterion", keep="last").itertuples()
    )
    if not told:
        return
    yield _premise(results, told[0])
    yield from (_gain(results, row) for row in told if row.narrower >= _LEAST_GAIN)
    if idle := [row for row in told if row.narrower < _LEAST_GAIN]:
        names = listed([f"{results.spoken(row.criterion)} ({row.metric})" for row in idle])
        yield f"The scores hardly narrow the intervals, if at all, for {names}."


def _premise(results: Results, row: Any) -> str:
    sizes = (
        f"The combined figures rest on the ratings of {plural(row.rated, row.unit)} and on "
        f"automatic scores for {row.scored:,}."
    )
    if is_drawn_by_study(results.sources):
        return f"{sizes} The study drew its sample at random."
    doubt = ", yet they are simply the first in the scores" * _are_the_first(results)
    return f"{sizes} They hold only if the rated ones were drawn at random{doubt}."


def _are_the_first(results: Results) -> bool:
    scores = results.sources.given_scores
    if scores is None or results.sources.unrated_scores is not None:
        return False
    rated = set(results.dataset.items["input_id"])
    inputs = scores["input_id"].unique()
    return len(rated) < len(inputs) and rated == set(inputs[: len(rated)])


def _gain(results: Results, row: Any) -> str:
    intervals = "intervals of differences" if row.figures == "differences" else "means' intervals"
    return (
        f"On {results.spoken(row.criterion)}, {row.metric} makes the {intervals} "
        f"{percent(row.narrower)} narrower, which is like rating about "
        f"{plural(int(row.worth), row.unit)} instead of {row.rated:,}."
        f"{_differences(results, row.criterion)}"
    )


def _differences(results: Results, criterion: str) -> str:
    pairs = results.select("combined_differences", criterion=criterion).dropna(subset="p")
    if pairs.empty:
        return ""
    differing = pairs[pairs["p_adjusted"] < ALPHA]
    alone = int((results.select("differences", criterion=criterion)["p_adjusted"] < ALPHA).sum())
    if differing.empty:
        shown = "no two systems are shown to differ"
    elif len(differing) == 1:
        pair = differing.iloc[0]
        systems = [pair["system"], pair["other"]]
        above, below = systems if pair["estimate"] > 0 else systems[::-1]
        shown = f"{above} is {number(abs(pair['estimate']))} above {below}"
    else:
        shown = f"{len(differing)} of {len(pairs)} pairs differ"
    scope = Scope.of(results.dataset, criterion)
    if len(differing) and scope.limits:
        shown += f", for {scope.limits}"
    if alone == len(differing) == 0:
        return f" Combined, {shown}."
    return f" Combined, {shown}; the ratings alone separate {plural(alone, 'pair')}."
