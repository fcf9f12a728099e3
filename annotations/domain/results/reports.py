"""Reports on a study: exported to files, analysed like any files, and kept in Django's storage."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from glob import glob
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, TYPE_CHECKING, Any

from django.contrib.auth.models import User
from django.core.files.storage import default_storage
from django.db import transaction

import qgeval
from annotations.domain.accounts.access import NotFound, require
from annotations.domain.database import locked
from annotations.domain.items.importing.rater_addresses import holds_addresses
from annotations.domain.items.scores import current_metrics
from annotations.domain.jobs import chunks
from annotations.domain.jobs.job_control import create_job
from annotations.domain.jobs.job_folders import publish, workspace
from annotations.domain.rating import places
from annotations.domain.rating.derived_results import NOBODY
from annotations.domain.results.export import export_for, has_ratings, responses_file, write_export
from annotations.domain.results.unrated import may_be_combined
from annotations.models import Chunk, Job, Report, Role, Study
from annotations.models.studies import new_key
from qgeval.errors import QgevalError
from qgeval.progress import Progress
from qgeval.reports.folder import LISTING
from qgeval.specs.report import ReportSettings

if TYPE_CHECKING:
    from qgeval.reports.report import Report as AnalysisReport

_OUT, _PAGE = "report", "report.html"
_ITEMS_SAMPLED = 1000
_MOST_RATERS_LISTED = 100
_MOST_RATINGS_SEARCHED = 100_000


@transaction.atomic
def start_report(user: User, study: Study, values: Any) -> Report:
    require(user, study.project, Role.VIEWER)
    settings = ReportSettings.parse(values)
    if study.compares:
        settings.check_for_judgements()
    # Under the study's lock, a withdrawal either comes first or finds this report.
    _require_ratings(locked(study))
    job = create_job(
        study.project,
        kind=Job.Kind.REPORT,
        title=f"Report on {study.name}",
        settings=settings.model_dump(mode="json"),
        chunks=[[]],
    )
    return study.reports.create(job=job, raters_read=NOBODY)


def report_choices(study: Study) -> dict[str, list[str]]:
    """What `ReportSettings` may name for this study. Very many raters are not listed."""
    extras = study.study_items.values_list("item__extra", flat=True)[:_ITEMS_SAMPLED]
    columns = sorted({name for extra in extras for name in extra})
    metrics = list(current_metrics(study.project))
    raters = _some_raters(study)
    return {
        "metrics": metrics,
        "judges": [name for name in metrics if not name.startswith("judge_")],
        "combine_with": metrics if may_be_combined(study) else [],
        "slice_by": ["question_type", *columns],
        "exclude_raters": raters if len(raters) <= _MOST_RATERS_LISTED else [],
    }


def may_be_adjudicated(study: Study) -> bool:
    if study.state == Study.State.IMPORTED:
        return "adjudication" in study.manifest.get("design", {})
    return study.spec.is_team


def _some_raters(study: Study) -> list[str]:
    if study.state != Study.State.IMPORTED:
        first = places.counting(study.pk).select_related("rater").order_by("rater__number")
        return [one.rater.pseudonym for one in first[: _MOST_RATERS_LISTED + 1]]
    if study.imported_responses.all()[_MOST_RATINGS_SEARCHED:].exists():
        return []
    counting = study.imported_responses.filter(counts=True)
    names = counting.exclude(rater="").values_list("rater", flat=True)
    return list(names.order_by("rater").distinct())


def write_report(
    study: Study, settings: ReportSettings, out: Path, progress: Progress | None = None
) -> "AnalysisReport":
    _require_ratings(study)
    with TemporaryDirectory() as data:
        write_export(study, Path(data))
        return _analyze(study, settings, Path(data), out, progress)


def run_report(chunk: Chunk) -> None:
    row = Report.objects.filter(job=chunk.job_id)
    row.filter(folder="").update(folder=f"reports/{new_key()}")
    report, settings = row.get(), ReportSettings.parse(chunk.job.settings)
    _require_ratings(report.study)
    with workspace(Path(default_storage.path(report.folder))) as work:
        export_for(report, report.study, work)
        out = work / _OUT
        _analyze(report.study, settings, work, out, partial(chunks.report_progress, chunk))
        (out / LISTING).unlink()
        files = [path.relative_to(out).as_posix() for path in out.rglob("*") if path.is_file()]
        with chunks.finishing(chunk):
            publish(out)
            row.update(files=sorted(files))


def _analyze(
    study: Study, settings: ReportSettings, data: Path, out: Path, progress: Progress | None
) -> "AnalysisReport":
    return qgeval.analyze(
        data / responses_file(study),
        items=data / "items.csv",
        scores=data / "scores.csv" if study.project.metrics.exists() else None,
        out=out,
        progress=progress,
        **settings.model_dump(),
    )


def has_page(report: Report) -> bool:
    return any(_early_pages(report)) or _PAGE in _finished_files(report)


def _early_pages(report: Report) -> Iterator[Path]:
    """Where the page is while its job still writes the other formats."""
    if report.job.state != Job.State.RUNNING or not report.folder:
        return
    folder = Path(default_storage.path(report.folder))
    # In the order in which the job moves it, so that it cannot slip past.
    for pattern in (f"*/{_OUT}/*/{_PAGE}", f"*/{_OUT}/{_PAGE}", _PAGE):
        # Unlike `Path.glob`, this passes over a folder that has just been removed.
        yield from (folder / name for name in glob(pattern, root_dir=folder, include_hidden=True))  # noqa: PTH207


def _finished_files(report: Report) -> list[str]:
    # The job may have ended since the report's row was read.
    if not report.files and report.job.state == Job.State.DONE:
        report.refresh_from_db()
    return list(report.files)


def require_reader(user: User, report: Report) -> None:
    require(user, report.study.project, Role.EDITOR if holds_addresses(report) else Role.VIEWER)


def open_file(user: User, report: Report, name: str) -> IO[bytes]:
    require_reader(user, report)
    for page in _early_pages(report) if name == _PAGE else ():
        # The job may have moved it since.
        with suppress(FileNotFoundError):
            return page.open("rb")
    if name not in _finished_files(report):
        raise NotFound(f"This report has no file {name}.")
    return default_storage.open(f"{report.folder}/{name}")


def _require_ratings(study: Study) -> None:
    if not has_ratings(study) and study.launched_at and study.spec.is_team:
        raise QgevalError("No ratings count yet. A report needs at least one finished task.")
    if not has_ratings(study):
        raise QgevalError("No ratings count yet. A report needs at least one rater who finished.")
