"""Deleting a training run, with its model and the systems that generate for its test inputs."""

import json
from pathlib import Path

from django.contrib.auth.models import User
from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from annotations.domain.accounts.access import require
from annotations.domain.database import locked
from annotations.domain.items.systems import delete_system
from annotations.domain.jobs import job_control
from annotations.domain.jobs.job_folders import remove
from annotations.models import Job, System, Training
from qgeval.errors import QgevalError


def systems_deleted_with(training: Training) -> QuerySet[System]:
    """A base model's system stays if another training is compared with it too."""
    others = training.project.trainings.exclude(pk=training.pk).exclude(base=None)
    shared_base = Q(pk__in=others.values("base"))
    return System.objects.filter(held_out_from=training).exclude(shared_base).order_by("pk")


@transaction.atomic
def delete_training(user: User, training: Training) -> None:
    require(user, training.project)
    job = locked(training.job)
    _require_no_worker(job)
    _require_model_unused(training)
    for system in systems_deleted_with(training):
        delete_system(user, system)
    for base in System.objects.filter(held_out_from=training):
        others = training.project.trainings.exclude(pk=training.pk)
        base.held_out_from = others.filter(base=base).earliest("pk")
        base.save(update_fields=["held_out_from"])
    stored = [name for name in (training.folder, training.pairs) if name]
    job.delete()
    transaction.on_commit(lambda: _remove_files(stored))


def is_stopping(job: Job) -> bool:
    """A worker may write a checkpoint until it notices that its job was cancelled."""
    lately = timezone.now() - job_control.STALE_AFTER
    return job.state == Job.State.CANCELLED and job.chunks.filter(heartbeat_at__gt=lately).exists()


def _require_no_worker(job: Job) -> None:
    if job.state == Job.State.RUNNING:
        raise QgevalError("This training is running. Cancel it first.")
    if is_stopping(job):
        raise QgevalError("Its worker is still stopping. Delete the training in a minute.")


def _require_model_unused(training: Training) -> None:
    """By what would load the model again: other trainings, learned metrics, and running jobs."""
    lasting = Q(kind__in=(Job.Kind.TRAIN, Job.Kind.CALIBRATE))
    jobs = training.project.jobs.filter(lasting | Q(kind=Job.Kind.SCORE, state__in=Job.ACTIVE))
    for job in jobs:
        if json.dumps(training.model_name) in json.dumps(job.settings):
            raise QgevalError(f"“{job.title}” uses this model, so it cannot be deleted.")


def _remove_files(names: list[str]) -> None:
    for name in names:
        remove(Path(default_storage.path(name)))
