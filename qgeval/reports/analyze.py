"""From ratings and scores to a report."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import Any

from qgeval.reports.compute import count_steps, run_analyses
from qgeval.reports.dataset import Dataset, build_dataset
from qgeval.reports.folder import make_folder
from qgeval.reports.report import Report
from qgeval.reports.sources import read_sources
from qgeval.specs.report import ReportSettings
from qgeval.tables.source import Source


def analyze(
    ratings: Source | Sequence[Source],
    *,
    scores: Source | None = None,
    items: Source | None = None,
    out: str | Path | None = None,
    progress: Callable[[int, int], None] | None = None,
    columns: Mapping[str, str] | None = None,
    **settings: Any,
) -> Report:
    """Analyse ratings, and metrics' scores of the same items. Tables are files or data frames.

    `settings` are the fields of `ReportSettings`. `columns` maps our column names to the files'.
    The report is written to the folder `out`, if given. `progress(done, total)` is called often.
    """
    chosen = ReportSettings.parse(settings)
    files = [ratings] if isinstance(ratings, Source) else list(ratings)
    sources = read_sources(files, scores, items, columns, chosen)
    dataset = build_dataset(sources, sources.ratings[sources.ratings["counts"]])
    sources = replace(sources, notes=(*sources.notes, *_notes(dataset)))
    folder = None if out is None else make_folder(out)
    total = count_steps(dataset, chosen) + (len(chosen.formats) if folder else 0)
    steps = count(1)

    def advance() -> None:
        if progress is not None:
            progress(next(steps), total)

    report = Report(run_analyses(sources, dataset, chosen, advance))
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
