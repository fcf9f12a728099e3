"""A training's files, while they wait in storage for the job that reads them."""

from collections.abc import Mapping
from contextlib import ExitStack, suppress
from datetime import timedelta
from functools import partial
from pathlib import Path
from typing import Any, BinaryIO, cast

from django.contrib.auth.models import User
from django.core.files import File
from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from annotations.domain.items.importing.staging import KEPT_FOR
from annotations.domain.jobs.job_folders import remove
from annotations.domain.training.trainings import start_training
from annotations.models import Job, Project, Training
from annotations.models.studies import new_key
from qgeval.errors import QgevalError
from qgeval.tables.source import Upload
from qgeval.tables.workbook_sizes import size_to_read

_FOLDER = "training-files"
# What can be read and split in the time that a page may take.
SMALL_BYTES = 200_000
# Files are stored a moment before their job is.
_WAIT_FOR_JOB = timedelta(minutes=10)


def are_large(files: Mapping[str, Upload]) -> bool:
    return sum(size_to_read(one.file, SMALL_BYTES) for one in files.values()) > SMALL_BYTES


def store_files(files: Mapping[str, Upload]) -> dict[str, Any]:
    """`files` are keywords of `start_training`. Gives those of `train_on_stored`."""
    key = new_key()
    for role, one in files.items():
        default_storage.save(f"{_FOLDER}/{key}/{role}", File(one.file))
    return {"key": key, "file_names": {role: one.name for role, one in files.items()}}


def train_on_stored(
    user: User, project: Project, *, name: str, values: Any, key: str, file_names: Mapping[str, str]
) -> Training:
    folder = Path(default_storage.path(f"{_FOLDER}/{key}"))
    if not folder.is_dir():
        raise QgevalError("The training's files are no longer here. Fill in the form again.")
    with ExitStack() as stack:
        files = {}
        for role, file_name in file_names.items():
            file = stack.enter_context((folder / role).open("rb"))
            files[role] = Upload(file_name, cast(BinaryIO, file))
        training = start_training(user, project, name=name, values=values, **files)
    transaction.on_commit(partial(remove, folder))
    return training


def clean_waiting_files() -> None:
    """Those of a job that failed or was cancelled stay for a day, so that it can be retried."""
    now = timezone.now()
    may_run = Q(state__in=Job.ACTIVE) | Q(woken_at__gt=now - KEPT_FOR)
    jobs = Job.objects.filter(may_run, kind=Job.Kind.ACTION)
    with suppress(FileNotFoundError):
        for key in default_storage.listdir(_FOLDER)[0]:
            folder = f"{_FOLDER}/{key}"
            is_new = default_storage.get_modified_time(folder) > now - _WAIT_FOR_JOB
            if not is_new and not jobs.filter(settings__arguments__key=key).exists():
                remove(Path(default_storage.path(folder)))
