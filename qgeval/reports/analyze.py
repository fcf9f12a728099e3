"""From ratings and scores to a report."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import Any

from qgeval.errors import QgevalError
from qgeval.progress import Progress
from qgeval.reports.compute import count_steps, run_analyses
from qgeval.reports.dataset import Dataset, build_dataset
from qgeval.reports.folder import make_folder
from qgeval.reports.report import Report
from qgeval.reports.sources import read_sources
from qgeval.reports.topics.scores.dataset import scored_dataset
from qgeval.specs.reading import pop_reading
from qgeval.specs.report import ReportSettings
from qgeval.tables.source import Source, as_files


def analyze(
    ratings: Source | Sequence[Source] | None = None,
    *,
    scores: Source | Sequence[Source] | None = None,
    items: Source | None = None,
    out: str | Path | None = None,
    progress: Progress | None = None,
    **settings: Any,
) -> Report:
    """Analyse ratings, and metrics' scores of the same items. Tables are files or data frames.

    With scores and no ratings, the report compares the systems on the metrics.
    `settings` are the fields of `ReportSettings` and of `ReadSettings`.
    The report is written to the folder `out`, if given. `progress(done, total)` is called often.
    """
    reading = pop_reading(settings, settings.get("language"))
    chosen = ReportSettings.parse(settings)
    files = as_files(ratings)
    if not files and not as_files(scores):
        raise QgevalError("There is nothing to analyse. Give ratings, or scores with --scores.")
    sources = read_sources(files, scores, items, reading, chosen)
    dataset = scored = scored_dataset(sources)
    if files:
        dataset = build_dataset(sources, sources.ratings[sources.ratings["counts"]])
    if dataset is None:
        raise QgevalError("There are no ratings, and no kept question has a score.")
    sources = replace(sources, notes=(*sources.notes, *_notes(dataset)))
    folder = None if out is None else make_folder(out)
    total = count_steps(dataset, scored, chosen) + (len(chosen.formats) if folder else 0)
    steps = count(1)

    def advance() -> None:
        if progress is not None:
            progress(next(steps), total)

    report = Report(run_analyses(sources, dataset, scored, chosen, advance))
    if folder is not None:
        for name in chosen.formats:
            report.write(folder, [name])
            advance()
    return report


def _notes(dataset: Dataset) -> Iterator[str]:
    if dataset.dropped:
        yield (
            f"Rated questions that a filter had dropped: {dataset.dropped:,}. They count as "
            'systems of their own, marked "(dropped)".'
        )
