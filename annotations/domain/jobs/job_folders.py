"""Stored folders that a job fills from ratings, and that a rater's withdrawal must erase."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from django.core.files.storage import default_storage

from annotations.domain.database import locked
from annotations.domain.jobs.job_control import stop
from annotations.models import Job


@contextmanager
def workspace(folder: Path) -> Iterator[Path]:
    """Inside the stored folder, so that even a killed worker leaves no ratings elsewhere."""
    folder.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=folder) as name:
        yield Path(name)


def publish(out: Path) -> None:
    """Move a workspace's subfolder's contents to the stored folder. Call while finishing."""
    work, folder = out.parent, out.parent.parent
    for left_over in folder.iterdir():
        if left_over != work and left_over.is_dir():
            shutil.rmtree(left_over, ignore_errors=True)
    for path in out.iterdir():
        path.replace(folder / path.name)


def remove(path: Path) -> None:
    """A stored file or folder, if it is there."""
    if path.is_dir():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


def erase(job: Job, folder: str) -> None:
    # A running job holds the ratings too, and once it is stopped it stores nothing.
    if locked(job).is_active:
        stop(job, Job.State.CANCELLED)
    if folder:
        # A worker that has not noticed yet may be writing there, and clears up after itself.
        shutil.rmtree(default_storage.path(folder), ignore_errors=True)
