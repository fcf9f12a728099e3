"""A project's systems compared on its metrics: a report without ratings, made by a job.

It can be made again at any time, so only the latest is kept, and archives leave it out.
"""

import json
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, TYPE_CHECKING, Any

from django.contrib.auth.models import User
from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import QuerySet

import qgeval
from annotations.domain.accounts.access import NotFound, require
from annotations.domain.database import digest, locked
from annotations.domain.items.scores import current_metrics
from annotations.domain.items.systems import item_counts
from annotations.domain.jobs import chunks
from annotations.domain.jobs.job_control import create_job
from annotations.domain.jobs.job_folders import publish, remove, workspace
from annotations.domain.results import export
from annotations.models import Chunk, Job, Project, Role, ScoreTally
from annotations.models.studies import new_key
from qgeval.errors import QgevalError
from qgeval.progress import Progress
from qgeval.reports.folder import LISTING
from qgeval.specs.manifest import Manifest
from qgeval.specs.report import FORMATS, ReportSettings

if TYPE_CHECKING:
    from qgeval.reports.report import Report

# What the Scores tab prints, so that it need not import the analysis.
_OVERVIEW = ".overview.json"


@dataclass(frozen=True)
class Comparison:
    job: Job

    @property
    def files(self) -> list[str]:
        """Empty until the job is done."""
        return list(self.job.settings.get("files", ()))

    def overview(self) -> dict[str, Any]:
        """The findings, and the main table with its caption."""
        with default_storage.open(f"{self.job.settings['folder']}/{_OVERVIEW}") as file:
            return dict(json.load(file))


def current_comparison(project: Project) -> Comparison | None:
    """The latest, finished or not, unless the scores have changed since it was asked for."""
    job = _jobs(project).last()
    return Comparison(job) if job and job.settings["basis"] == _basis(project) else None


def start_comparison(user: User, project: Project) -> Comparison:
    require(user, project, Role.VIEWER)
    _require_scores(project)
    return _start(project)


def compare_after_scoring(job: Job) -> None:
    job.refresh_from_db()
    if job.state == Job.State.DONE and _has_scores(job.project):
        _start(job.project)


def write_comparison(
    project: Project, settings: ReportSettings, out: Path, progress: Progress | None = None
) -> "Report":
    _require_scores(project)
    with TemporaryDirectory() as temporary:
        data = Path(temporary)
        export.write_project(project, data)
        # Listed, so that `t5` beside `T5` is not taken for a slip.
        systems = dict.fromkeys(project.systems.values_list("name", flat=True), "")
        manifest = Manifest(name=project.name, language=project.language, systems=systems)
        (data / "study.json").write_text(manifest.model_dump_json(), encoding="utf-8")
        return qgeval.analyze(
            scores=data / "scores.csv",
            items=data / "items.csv",
            out=out,
            progress=progress,
            **settings.model_dump(),
        )


def run_comparison(chunk: Chunk) -> None:
    job = chunk.job
    folder = Path(default_storage.path(job.settings["folder"]))
    with workspace(folder) as work:
        out, progress = work / "report", partial(chunks.report_progress, chunk)
        report = write_comparison(job.project, ReportSettings(formats=FORMATS), out, progress)
        (out / LISTING).unlink()
        files = sorted(
            path.relative_to(out).as_posix() for path in out.rglob("*") if path.is_file()
        )
        (out / _OVERVIEW).write_text(json.dumps(report.opening()), encoding="utf-8")
        with chunks.finishing(chunk):
            publish(out)
            Job.objects.filter(pk=job.pk).update(settings=job.settings | {"files": files})
    # An earlier one that is still running is left for the next to clear away.
    for earlier in _jobs(job.project).filter(pk__lt=job.pk).exclude(state__in=Job.ACTIVE):
        remove(Path(default_storage.path(earlier.settings["folder"])))
        earlier.delete()


def finished_comparison(user: User, project: Project) -> Comparison:
    require(user, project, Role.VIEWER)
    comparison = current_comparison(project)
    if comparison is None or not comparison.files:
        raise QgevalError("The systems are not yet compared on the present scores. Compare them.")
    return comparison


def open_file(comparison: Comparison, name: str) -> IO[bytes]:
    if name not in comparison.files:
        raise NotFound(f"This comparison has no file {name}.")
    return default_storage.open(f"{comparison.job.settings['folder']}/{name}")


def stored_folder(project: Project) -> str:
    return f"comparisons/{project.pk}"


@transaction.atomic
def _start(project: Project) -> Comparison:
    current = current_comparison(locked(project))
    if current and (current.job.is_active or current.files):
        return current
    settings = {"basis": _basis(project), "folder": f"{stored_folder(project)}/{new_key()}"}
    title = "Compare the systems"
    return Comparison(
        create_job(project, kind=Job.Kind.COMPARE, title=title, settings=settings, chunks=[[]])
    )


def _jobs(project: Project) -> QuerySet[Job]:
    return project.jobs.filter(kind=Job.Kind.COMPARE).order_by("pk")


def _basis(project: Project) -> str:
    """Changes whenever a score does, or a scored system's questions."""
    metrics = current_metrics(project)
    tallied = ScoreTally.objects.filter(metric__in=metrics.values()).values("system")
    systems = list(project.systems.filter(pk__in=tallied).order_by("pk"))
    counts = item_counts(systems)
    basis = (
        [(metric.pk, name, metric.used_at.isoformat()) for name, metric in metrics.items()],
        [(system.pk, system.name, sorted(counts[system.pk].items())) for system in systems],
    )
    return digest(json.dumps(basis))


def _has_scores(project: Project) -> bool:
    metrics = current_metrics(project).values()
    return ScoreTally.objects.filter(metric__in=metrics, scored=True).exists()


def _require_scores(project: Project) -> None:
    if not _has_scores(project):
        raise QgevalError("No question has a score yet. Score the questions, or upload scores.")
