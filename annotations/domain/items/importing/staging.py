"""Uploads that wait in storage while their preview is checked. Large ones go to jobs."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from datetime import timedelta
from typing import Any, BinaryIO, cast

from django.contrib.auth.models import User
from django.core.files import File
from django.core.files.storage import default_storage
from django.db import transaction
from django.urls import reverse
from django.utils import timezone

from annotations.domain.accounts.access import NotFound, require
from annotations.domain.database import locked
from annotations.domain.items.importing.imports import (
    ImportSettings,
    make_preview,
    read_and_check,
    tables_among,
)
from annotations.domain.items.importing.outcome import Imported, Preview
from annotations.domain.items.importing.pending import RowsDone
from annotations.domain.jobs import chunks
from annotations.domain.jobs.job_control import acting_editor, create_job, stop
from annotations.models import Chunk, Job, Project, StagedUpload
from annotations.models.studies import new_key
from qgeval.errors import QgevalError
from qgeval.specs.base import Spec
from qgeval.tables.rater_codes import without_addresses
from qgeval.tables.source import Upload
from qgeval.tables.workbook_sizes import size_to_read

KEPT_FOR = timedelta(days=1)
_FOLDER = "uploads"
# What can be imported in the time that a page may take. A number is short, and becomes a row.
_SMALL_BYTES = {"ratings": 50_000, "scores": 50_000}
_SMALL_TEXT_BYTES = 1_000_000
_GONE = "These files are no longer here. Upload them again."


class UploadSummary(Spec):
    id: int
    names: tuple[str, ...]
    settings: ImportSettings
    # None while a job is making it, and after the import.
    preview: Preview | None
    result: Imported | None


def stage_files(user: User, project: Project, files: Sequence[Upload], values: Any) -> StagedUpload:
    require(user, project)
    settings = ImportSettings.parse(values)
    tables_among(files, settings)
    small = _SMALL_BYTES.get(settings.kind, _SMALL_TEXT_BYTES)
    # The row comes first, since `clean_uploads` deletes files that have none.
    upload = project.uploads.create(
        folder=f"{_FOLDER}/{new_key()}",
        names=[one.name for one in files],
        is_large=sum(size_to_read(one.file, small) for one in files) > small,
        settings=settings.model_dump(mode="json"),
    )
    for number, one in enumerate(files):
        default_storage.save(f"{upload.folder}/{number}", File(one.file))
    return check_upload(user, upload, {})


def check_upload(user: User, upload: StagedUpload, values: Any) -> StagedUpload:
    """Change the settings that `values` names, and make the preview under them."""
    upload = _changed(user, upload, values, "Check")
    if upload.result is None and not upload.is_large:
        _store_preview(upload, transaction.atomic)
    return _current(upload)


def import_upload(user: User, upload: StagedUpload, values: Any) -> StagedUpload:
    """Asking again for an import that is done changes nothing."""
    upload = _changed(user, upload, values, "Import")
    if upload.result is None and not upload.is_large:
        _import(upload, transaction.atomic)
    return _current(upload)


@transaction.atomic
def discard_upload(user: User, upload: StagedUpload) -> None:
    require(user, upload.project)
    if upload.job and locked(upload.job).is_active:
        stop(upload.job, Job.State.CANCELLED)
    StagedUpload.objects.filter(pk=upload.pk).delete()
    transaction.on_commit(lambda: _delete_folder(upload.folder))


def upload_summary(user: User, upload: StagedUpload) -> UploadSummary:
    require(user, upload.project)
    return UploadSummary.model_validate(upload, from_attributes=True)


def run_upload_job(chunk: Chunk) -> None:
    job = chunk.job
    if (upload := StagedUpload.objects.filter(job=job).first()) is None:
        raise QgevalError("The upload has since been changed or removed.")
    acting_editor(job)
    if job.settings["step"] == "Check":
        _store_preview(upload, lambda: chunks.finishing(chunk))
        return
    total = job.settings["rows"]

    def progress(done: int) -> None:
        chunks.report_progress(chunk, min(done, total), total)

    progress(0)
    _import(upload, lambda: chunks.finishing(chunk), progress)


def clean_uploads() -> None:
    """Remove old uploads, and the files of any that are imported or gone with their project."""
    old = StagedUpload.objects.filter(created_at__lt=timezone.now() - KEPT_FOR)
    if ids := list(old.exclude(job__state__in=Job.ACTIVE).values_list("pk", flat=True)):
        StagedUpload.objects.filter(pk__in=ids).delete()
    with suppress(FileNotFoundError):
        folders = {f"{_FOLDER}/{name}" for name in default_storage.listdir(_FOLDER)[0]}
        waiting = StagedUpload.objects.filter(result__isnull=True).values_list("folder", flat=True)
        for folder in folders.difference(waiting):
            _delete_folder(folder)


@transaction.atomic
def _changed(user: User, upload: StagedUpload, values: Any, step: str) -> StagedUpload:
    """The upload with its new settings, and with a job for the step if it is large."""
    require(user, upload.project)
    upload = _current(upload, lock=True)
    if upload.result is not None:
        return upload
    if upload.job and upload.job.is_active:
        raise QgevalError("These files are still being read. Wait, or cancel that first.")
    changes = {**values, "kind": upload.settings["kind"]}
    upload.settings = ImportSettings.parse(upload.settings | changes).model_dump(mode="json")
    if upload.is_large:
        adds = (upload.preview or {}).get("adds") or {"count": 0}
        upload.job = create_job(
            upload.project,
            kind=Job.Kind.IMPORT,
            # Viewers see it, and a file may be named after its rater.
            title=without_addresses(f"{step} {', '.join(upload.names)}")[:200],
            settings={
                "step": step,
                "rows": adds["count"],
                "page": reverse("upload", args=[upload.pk]),
            },
            chunks=[[]],
            started_by=user,
        )
    if step == "Check":
        upload.preview = None
    upload.save()
    return upload


def _store_preview(upload: StagedUpload, last: Callable[[], AbstractContextManager[Any]]) -> None:
    with _opened(upload) as files:
        preview = make_preview(upload.project, files, ImportSettings.parse(upload.settings))
    with last():
        waiting = StagedUpload.objects.filter(pk=upload.pk, result__isnull=True)
        waiting.update(preview=preview.model_dump(mode="json"))


def _import(
    upload: StagedUpload,
    last: Callable[[], AbstractContextManager[Any]],
    progress: RowsDone | None = None,
) -> None:
    """`last` opens the transaction that adds everything and records that it did."""
    try:
        with _opened(upload) as files:
            pending = read_and_check(upload.project, files, ImportSettings.parse(upload.settings))
        with pending.prepared(progress) as add, last():
            if _current(upload, lock=True).result is None:
                result = add().model_dump(mode="json")
                StagedUpload.objects.filter(pk=upload.pk).update(result=result, preview=None)
    except QgevalError:
        # The settings may be new, and the user needs the preview under them to correct them.
        _store_preview(upload, transaction.atomic)
        raise
    _delete_folder(upload.folder)


def _current(upload: StagedUpload, *, lock: bool = False) -> StagedUpload:
    try:
        return locked(upload) if lock else StagedUpload.objects.get(pk=upload.pk)
    except StagedUpload.DoesNotExist:
        raise NotFound(_GONE) from None


@contextmanager
def _opened(upload: StagedUpload) -> Iterator[list[Upload]]:
    with ExitStack() as stack:
        try:
            files = [
                stack.enter_context(default_storage.open(f"{upload.folder}/{number}"))
                for number in range(len(upload.names))
            ]
        except FileNotFoundError:
            raise QgevalError(_GONE) from None
        named = zip(upload.names, files, strict=True)
        yield [Upload(name, cast(BinaryIO, one.file)) for name, one in named]


def _delete_folder(folder: str) -> None:
    with suppress(FileNotFoundError):
        for name in default_storage.listdir(folder)[1]:
            default_storage.delete(f"{folder}/{name}")
        default_storage.delete(folder)
