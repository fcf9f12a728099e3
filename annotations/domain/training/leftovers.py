"""The checkpoints of runs that have stopped. They serve only a retry, and are large."""

from pathlib import Path

from django.core.files.storage import default_storage
from django.db import transaction

from annotations.domain.database import locked
from annotations.domain.jobs.job_folders import remove
from annotations.domain.training.deletion import is_stopping
from annotations.models import Job, Training
from qgeval.specs.sizes import bytes_allowed, folder_size
from qgeval.specs.training_figures import CHECKPOINTS

_DEFAULT_GB = 20
_DISCARDED = "discarded"


def prune_checkpoints() -> None:
    """Keep those of the latest failed or cancelled runs that fit. The others would start anew."""
    room = bytes_allowed("QGEVAL_CHECKPOINTS_GB", _DEFAULT_GB)
    stopped = Training.objects.exclude(job__state__in=Job.ACTIVE).select_related("job")
    for training in stopped.only("key", "job__state").order_by("-job__woken_at"):
        folder = Path(default_storage.path(training.folder))
        if (folder / CHECKPOINTS).is_dir() and not is_stopping(training.job):
            size = folder_size(folder / CHECKPOINTS)
            if training.job.state != Job.State.DONE and size <= room:
                room -= size
            else:
                _set_aside(training.job, folder)
        remove(folder / _DISCARDED)


def _set_aside(job: Job, folder: Path) -> None:
    """Renamed under the job's lock, so that a retry finds all of them or none."""
    remove(folder / _DISCARDED)
    with transaction.atomic():
        if not locked(job).is_active:
            (folder / CHECKPOINTS).rename(folder / _DISCARDED)
