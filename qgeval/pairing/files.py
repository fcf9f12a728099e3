"""From files of responses to a file of preferences."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import pandas as pd

from qgeval.errors import QgevalError
from qgeval.pairing import leads, questions
from qgeval.pairing.pairs import Pairs, decide
from qgeval.reports import adjudication
from qgeval.reports.preferences.sources import read_judged_sources
from qgeval.reports.sources import Sources, read_sources
from qgeval.specs.manifest import CHOICE, Scale
from qgeval.specs.preferences import EDIT, PairSettings, can_decide
from qgeval.specs.reading import Reading, pop_reading
from qgeval.specs.report import ReportSettings
from qgeval.tables.judgements.reader import judgement_layout
from qgeval.tables.rater_codes import RaterCodes
from qgeval.tables.records import Input
from qgeval.tables.source import Source, as_files, quoted
from qgeval.tables.writing import write_table

_AS_IN_REPORTS = (
    *("metrics", "categories", "lower_is_better", "higher_is_better", "missing", "labels"),
    *("key", "scale", "exclude_raters", "language"),
)
_NO_ANSWERS = "No input has an answer. If a column holds them, give --column answer=HEADER."


@dataclass(frozen=True)
class _Found:
    sources: Sources
    criteria: list[str]
    inputs: list[Input]
    leads: list[leads.Lead]


def preferences(
    responses: Source | Sequence[Source],
    *,
    items: Source | None = None,
    out: str | Path | None = None,
    **settings: Any,
) -> Pairs:
    """Pair the questions that were asked on one input, the better one as chosen, without ties.

    `responses` are ratings, edits, comparisons or rankings, as `analyze` reads them. `items` holds
    the questions, unless the ratings do. `settings` are those of `PairSettings` and `ReadSettings`,
    and those of `ReportSettings` that say how responses are read.
    """
    reading = pop_reading(settings, settings.get("language"))
    shared = {name: settings.pop(name) for name in _AS_IN_REPORTS if name in settings}
    chosen = PairSettings.parse(settings)
    report = ReportSettings.parse(shared | {"criteria": chosen.criteria})
    files = as_files(responses)
    if not files:
        raise QgevalError("Give at least one table of ratings, comparisons or rankings.")
    _refuse_overwriting(out, [*files, items])
    notes: Counter[str] = Counter()
    is_judged = any(judgement_layout(file, reading) for file in files)
    find = _in_judgements if is_judged else _in_ratings
    found = find(files, items, reading, report, chosen, notes)
    coded = [_with_codes(source, found.sources.codes) for source in found.inputs]
    inputs = decide(found.leads, coded, chosen.min_difference, notes)
    manifest = found.sources.manifest
    remarks = [*found.sources.notes, *_directions(found.criteria, manifest.scales)]
    if not any(source.answer for source in inputs):
        remarks.append(_NO_ANSWERS)
    pairs = Pairs(inputs, found.criteria, manifest.source, manifest.language, +notes, remarks)
    if not pairs:
        raise QgevalError(
            f"There are {pairs.summary} A pair needs two questions on the same passage and "
            "answer, of which one was judged better, or a question and its rewrite."
        )
    if out is not None:
        write_table(pairs.rows(), Path(out), first=("prompt", "chosen", "rejected"))
    return pairs


def _with_codes(source: Input, codes: RaterCodes) -> Input:
    """Questions that stand beside their ratings bring the column of raters along."""
    return replace(source, extra={name: codes.code(text) for name, text in source.extra.items()})


def _directions(criteria: Sequence[str], scales: Mapping[str, Scale]) -> Iterator[str]:
    """A wrong direction would reverse every pair, and nothing else would show it."""
    numeric = [name for name in criteria if name in scales and scales[name].is_numeric]
    if lower := [name for name in numeric if scales[name].lower_is_better]:
        yield f"Lower is better for {', '.join(lower)}."
    if higher := [name for name in numeric if name not in lower]:
        yield f"Higher, or yes, is better for {', '.join(higher)}; --lower-is-better reverses that."


def _refuse_overwriting(out: str | Path | None, given: Sequence[Source | None]) -> None:
    paths = {Path(file).resolve() for file in given if isinstance(file, str | Path)}
    if out is not None and Path(out).resolve() in paths:
        raise QgevalError(f"{out} is one of the files to read. Choose another name.")


def _in_judgements(
    files: Sequence[Source],
    items: Source | None,
    reading: Reading,
    report: ReportSettings,
    chosen: PairSettings,
    notes: Counter[str],
) -> _Found:
    if items is None:
        raise QgevalError("Comparisons name only systems. Give their questions with --items.")
    if report.directions:
        option = "--lower-is-better" if report.lower_is_better else "--higher-is-better"
        raise QgevalError(
            f"{option} is for ratings. In comparisons and rankings, the winner is chosen."
        )
    _accepting({}, chosen.accept)
    judged = read_judged_sources(files, None, None, reading, report)
    final = adjudication.with_final_placings(judged.placings)
    rows = final.rows if final else judged.placings
    rows = rows[rows["counts"]]
    placed, inputs = questions.with_questions(
        rows, questions.items_by_key(rows, items, reading), notes
    )
    found = list(leads.judgement_leads(placed, notes))
    return _Found(judged.sources, list(judged.by_criterion), inputs, found)


def _in_ratings(
    files: Sequence[Source],
    items: Source | None,
    reading: Reading,
    report: ReportSettings,
    chosen: PairSettings,
    notes: Counter[str],
) -> _Found:
    sources = read_sources(files, None, None, reading, report)
    final = adjudication.with_final_ratings(sources.ratings)
    rows = final.rows if final else sources.ratings
    rows = rows[rows["counts"]].astype({"criterion": "str", "rater": "str"})
    rated = set(rows["criterion"].unique())
    scales = {name: scale for name, scale in sources.manifest.scales.items() if name in rated}
    accepting = _accepting(scales, chosen.accept)
    scales = _deciding(scales, accepting, named=bool(chosen.criteria))
    rows = rows[rows["criterion"].isin(scales)]
    if items is None:
        own_items = questions.items_beside(rows, files, reading)
    else:
        own_items = questions.items_by_key(rows, items, reading)
    rows, inputs = questions.with_questions(rows, own_items, notes)

    edits = {name: scale.criterion(name) for name, scale in scales.items() if scale.kind == EDIT}
    is_edit = rows["criterion"].isin(edits)
    found = list(leads.edit_leads(rows[is_edit], edits, sources.cells))
    with_merits = [
        own.assign(merit=leads.merits(own["value"], scales[str(name)], accepting))
        for name, own in rows[~is_edit].groupby("criterion")
    ]
    if with_merits:
        found += leads.rating_leads(pd.concat(with_merits))
    return _Found(sources, list(scales), inputs, found)


def _accepting(scales: Mapping[str, Scale], accept: Sequence[str]) -> set[str]:
    """The categories that `accept` names, as the criteria spell them."""
    labels = [label for one in scales.values() if one.kind == CHOICE for label in one.labels]
    asked = {label.strip().casefold() for label in accept}
    if unknown := sorted(asked - {label.casefold() for label in labels}):
        advice = "--accept is for a choice, or for a column that --categories names."
        if labels:
            advice = f"Choose from: {', '.join(labels)}."
        raise QgevalError(f"No criterion has the category {quoted(unknown[0])}. {advice}")
    return {label for label in labels if label.casefold() in asked}


def _deciding(scales: Mapping[str, Scale], accepting: set[str], *, named: bool) -> dict[str, Scale]:
    deciding = {
        name: scale
        for name, scale in scales.items()
        if can_decide(scale) and (scale.kind != CHOICE or accepting.intersection(scale.labels))
    }
    others = [name for name in scales if name not in deciding]
    if others and (named or not deciding):
        advice = "Choose a scale, a slider, a choice or an edit."
        if scales[others[0]].kind == CHOICE:
            labels = ", ".join(scales[others[0]].labels)
            advice = f"Say which of its categories accept a question: {labels}."
        raise QgevalError(f"{others[0]} does not say which question is better. {advice}")
    return deciding
