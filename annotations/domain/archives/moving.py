"""Exporting and importing a project: at once for commands, and as jobs for pages and the API."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime, timedelta
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO

from django.contrib.auth.models import User
from django.core.files import File
from django.core.files.storage import default_storage
from django.db import transaction
from django.urls import reverse
from django.utils import timezone

from annotations.domain.accounts.access import NotFound, require
from annotations.domain.accounts.projects import create_project
from annotations.domain.archives import unpacking
from annotations.domain.archives.packing import pack
from annotations.domain.database import locked
from annotations.domain.jobs import chunks
from annotations.domain.jobs.job_control import create_job
from annotations.domain.jobs.job_folders import remove
from annotations.models import Chunk, Job, Project, Rater, Role
from annotations.models.studies import new_key
from qgeval.errors import QgevalError
from qgeval.progress import Progress
from qgeval.tables.source import Upload

KEPT_FOR = timedelta(days=1)
_FOLDER = "archives"
# An upload is stored before its job is.
_UNCLAIMED_FOR = timedelta(minutes=10)


def export_project(user: User, project: Project, path: Path, progress: Progress) -> None:
    require(user, project, Role.OWNER)
    pack(project, path, progress)


def import_project(user: User, file: IO[bytes], progress: Progress) -> Project:
    """A new project, which the user owns."""
    spec = unpacking.inspect(file).project
    with transaction.atomic():
        project = create_project(user, spec.model_dump())
        # Hidden until it is filled, and purged by the scheduler should this process be killed.
        row = Project.objects.filter(pk=project.pk)
        row.update(purge_at=timezone.now() + KEPT_FOR)

    @contextmanager
    def revealing() -> Iterator[None]:
        with transaction.atomic():
            yield
            row.update(purge_at=None)

    try:
        with _scratch(_new_name()) as scratch:
            unpacking.unpack(file, project, scratch, progress, revealing())
    except BaseException:
        project.delete()
        raise
    return project


@transaction.atomic
def start_export(user: User, project: Project) -> Job:
    require(user, project, Role.OWNER)
    if locked(project).jobs.filter(kind=Job.Kind.PACK, state__in=Job.ACTIVE).exists():
        raise QgevalError("The project is being exported already.")
    return _start(user, project, Job.Kind.PACK, "Export the project", _new_name(), "archive")


def start_import(user: User, upload: Upload) -> Job:
    """The job's project is new, and stays empty until the job is done."""
    spec = unpacking.inspect(upload.file).project
    name = default_storage.save(_new_name(), File(upload.file))
    with transaction.atomic():
        project = create_project(user, spec.model_dump())
        return _start(user, project, Job.Kind.UNPACK, "Import the project", name, "project")


def last_export(project: Project) -> Job | None:
    return project.jobs.filter(kind=Job.Kind.PACK).order_by("pk").last()


def is_ready(job: Job) -> bool:
    finished = job.kind == Job.Kind.PACK and job.state == Job.State.DONE
    return finished and _is_wanted(job) and _path(job).exists()


def open_export(user: User, job: Job) -> IO[bytes]:
    require(user, job.project, Role.OWNER)
    if not is_ready(job):
        raise NotFound("This job has no archive, or has none any longer. Export the project again.")
    return _path(job).open("rb")


def run_export(chunk: Chunk) -> None:
    path = _path(chunk.job)
    if not _is_wanted(chunk.job):
        raise QgevalError("This export is out of date. Export the project again.")
    path.parent.mkdir(parents=True, exist_ok=True)
    path.unlink(missing_ok=True)
    pack(chunk.job.project, path, partial(chunks.report_progress, chunk))
    with chunks.finishing(chunk):
        pass


def run_import(chunk: Chunk) -> None:
    path = _path(chunk.job)
    if not path.exists():
        raise QgevalError("The uploaded archive is no longer here. Import it again.")
    progress = partial(chunks.report_progress, chunk)
    with path.open("rb") as file, _scratch(chunk.job.settings["file"]) as scratch:
        unpacking.unpack(file, chunk.job.project, scratch, progress, chunks.finishing(chunk))
    path.unlink(missing_ok=True)


def prune_archives() -> None:
    for path in Path(default_storage.path(_FOLDER)).glob("*"):
        # Its job may remove it at any moment.
        with suppress(FileNotFoundError):
            if not _is_kept(path):
                remove(path)


def _is_kept(path: Path) -> bool:
    # The name of a draft or a scratch folder is the archive's, and more.
    name = f"{_FOLDER}/{path.name.partition('.')[0]}.zip"
    own = Job.objects.filter(kind__in=(Job.Kind.PACK, Job.Kind.UNPACK), settings__file=name)
    job = own.first()
    if job:
        return _is_wanted(job) and (job.kind, job.state) != (Job.Kind.UNPACK, Job.State.DONE)
    # An import by command has a folder and no job.
    age = timezone.now() - datetime.fromtimestamp(path.stat().st_mtime, UTC)
    return age < (KEPT_FOR if path.is_dir() else _UNCLAIMED_FOR)


@contextmanager
def _scratch(name: str) -> Iterator[Path]:
    """Beside the archive of this name, where `prune_archives` finds what a killed import left."""
    path = Path(default_storage.path(name))
    path.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=f"{path.name}.", dir=path.parent) as folder:
        yield Path(folder)


def _is_wanted(job: Job) -> bool:
    """No copy of a rater's work may outlive their withdrawal, nor a project's its deletion."""
    withdrawn = Rater.objects.filter(study__project=job.project, withdrawn_at__gte=job.created_at)
    later = job.project.jobs.filter(kind=job.kind, pk__gt=job.pk)
    is_recent = job.created_at > timezone.now() - KEPT_FOR
    return is_recent and not (job.project.purge_at or withdrawn.exists() or later.exists())


def _start(user: User, project: Project, kind: Job.Kind, title: str, file: str, page: str) -> Job:
    settings = {"file": file, "page": reverse(page, args=[project.pk])}
    return create_job(
        project, kind=kind, title=title, settings=settings, chunks=[[]], started_by=user
    )


def _new_name() -> str:
    return f"{_FOLDER}/{new_key()}.zip"


def _path(job: Job) -> Path:
    return Path(default_storage.path(job.settings["file"]))
