"""From ratings and scores to a report."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple

from qgeval.errors import QgevalError
from qgeval.progress import Progress
from qgeval.reports import adjudication
from qgeval.reports.compute import count_steps, run_analyses
from qgeval.reports.dataset import Dataset, build_dataset
from qgeval.reports.folder import make_folder
from qgeval.reports.kind_topics import with_measures
from qgeval.reports.preferences import compute as preferences
from qgeval.reports.preferences.report import PreferenceReport
from qgeval.reports.preferences.results import PreferenceResults
from qgeval.reports.preferences.sources import JudgedSources, read_judged_sources, with_placings
from qgeval.reports.report import Report
from qgeval.reports.results import Results
from qgeval.reports.sources import Sources, read_sources
from qgeval.reports.topics.scores.dataset import scored_dataset
from qgeval.specs.reading import Reading, pop_reading
from qgeval.specs.report import ReportSettings
from qgeval.tables.judgements.reader import judgement_layout
from qgeval.tables.ratings.answer_sheets import read_key
from qgeval.tables.source import Frame, Source, as_files


class _Analyses(NamedTuple):
    """Those of files that have been read. `run` calls its argument `steps` times."""

    steps: int
    run: Callable[[Callable[[], None]], Results]


def analyze(
    ratings: Source | Sequence[Source] | None = None,
    *,
    scores: Source | Sequence[Source] | None = None,
    items: Source | Sequence[Source] | None = None,
    out: str | Path | None = None,
    progress: Progress | None = None,
    **settings: Any,
) -> Report:
    """Analyse ratings, and metrics' scores of the same items. Tables are files or data frames.

    Comparisons and rankings may stand in place of the ratings, and are known by their columns.
    So may answers to multiple-choice questions, whose `key` may be a table.
    With scores and no ratings, the report compares the systems on the metrics.
    `settings` are the fields of `ReportSettings` and of `ReadSettings`.
    The report is written to the folder `out`, if given. `progress(done, total)` is called often.
    """
    reading = pop_reading(settings, settings.get("language"))
    if _is_a_table(settings.get("key")):
        settings["key"] = read_key(settings["key"])
    chosen = ReportSettings.parse(settings)
    files = as_files(ratings)
    if not files and not as_files(scores):
        raise QgevalError("There is nothing to analyse. Give ratings, or scores with --scores.")
    is_judged = any(judgement_layout(file, reading) for file in files)
    prepare = _on_judgements if is_judged else _on_ratings
    analyses = prepare(files, scores, items, reading, chosen)
    folder = None if out is None else make_folder(out)
    total = analyses.steps + (len(chosen.formats) if folder else 0)
    steps = count(1)

    def advance() -> None:
        if progress is not None:
            progress(next(steps), total)

    results = analyses.run(advance)
    report = (
        PreferenceReport(results) if isinstance(results, PreferenceResults) else Report(results)
    )
    if folder is not None:
        report.write(folder, chosen.formats, advance)
    return report


def _is_a_table(key: object) -> bool:
    """A study's own report gives a tuple, so no request can name a file here."""
    return isinstance(key, Path | Frame) or (isinstance(key, str) and Path(key).is_file())


def _with_codes(settings: ReportSettings, sources: Sources) -> ReportSettings:
    """A report records its settings, and these may name raters by their addresses."""
    excluded = tuple(map(sources.codes.code, settings.exclude_raters))
    return settings.model_copy(update={"exclude_raters": excluded})


def _on_ratings(
    files: Sequence[Source],
    scores: Source | Sequence[Source] | None,
    items: Source | Sequence[Source] | None,
    reading: Reading,
    settings: ReportSettings,
) -> _Analyses:
    sources = read_sources(files, scores, items, reading, settings)
    settings = _with_codes(settings, sources)
    final = adjudication.with_final_ratings(sources.ratings)
    sources = replace(sources, adjudication=adjudication.method(final, sources.manifest, settings))
    of_originals = _of_ratings(sources, settings)
    if final is None or settings.original_responses:
        return of_originals
    return _adjudicated(_of_ratings(replace(sources, ratings=final.rows), settings), of_originals)


def _of_ratings(sources: Sources, settings: ReportSettings) -> _Analyses:
    dataset = scored = scored_dataset(sources)
    if len(sources.ratings):
        dataset = with_measures(build_dataset(sources, sources.ratings[sources.ratings["counts"]]))
    if dataset is None:
        raise QgevalError("There are no ratings, and no kept question has a score.")
    sources = replace(sources, notes=(*sources.notes, *_notes(dataset)))
    return _Analyses(
        count_steps(dataset, scored, settings),
        lambda advance: run_analyses(sources, dataset, scored, settings, advance),
    )


def _on_judgements(
    files: Sequence[Source],
    scores: Source | Sequence[Source] | None,
    items: Source | Sequence[Source] | None,
    reading: Reading,
    settings: ReportSettings,
) -> _Analyses:
    judged = read_judged_sources(files, scores, items, reading, settings)
    settings = _with_codes(settings, judged.sources)
    final = adjudication.with_final_placings(judged.placings)
    method = adjudication.method(final, judged.sources.manifest, settings)
    judged = replace(judged, sources=replace(judged.sources, adjudication=method))
    of_originals = _of_judgements(judged, settings)
    if final is None or settings.original_responses:
        return of_originals
    return _adjudicated(_of_judgements(with_placings(judged, final.rows), settings), of_originals)


def _of_judgements(judged: JudgedSources, settings: ReportSettings) -> _Analyses:
    scored = scored_dataset(judged.sources)
    return _Analyses(
        preferences.count_steps(judged, scored),
        lambda advance: preferences.run_analyses(judged, scored, settings, advance),
    )


def _adjudicated(of_final: _Analyses, of_originals: _Analyses) -> _Analyses:
    return _Analyses(
        of_final.steps + of_originals.steps,
        lambda advance: adjudication.joined(of_final.run(advance), of_originals.run(advance)),
    )


def _notes(dataset: Dataset) -> Iterator[str]:
    if dataset.dropped:
        yield (
            f"Rated questions that a filter had dropped: {dataset.dropped:,}. They count as "
            'systems of their own, marked "(dropped)".'
        )
