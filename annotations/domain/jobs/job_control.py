"""Jobs as researchers see them. The table is the truth; a message only wakes a worker."""

import json
import logging
from collections.abc import Sequence
from datetime import timedelta
from typing import Any

from django.conf import settings as site_settings
from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone
from django.utils.module_loading import import_string

from annotations.domain.accounts.access import has_role, require
from annotations.domain.database import insert_rows, locked
from annotations.models import Chunk, Job, Project, Role, System, WorkerSignal
from qgeval.errors import QgevalError

TASK_NAME = "qgeval.run_job"
HEARTBEAT: timedelta = site_settings.HEARTBEAT
STALE_AFTER = 8 * HEARTBEAT
_FAILURES_SHOWN_FOR = timedelta(days=3)

logger = logging.getLogger(__name__)


@transaction.atomic
def create_job(
    project: Project,
    *,
    kind: Job.Kind,
    title: str,
    settings: dict[str, Any],
    chunks: Sequence[list[int]],
    system: System | None = None,
    started_by: User | None = None,
) -> Job:
    job = project.jobs.create(
        kind=kind,
        title=title,
        settings=settings,
        total=sum(map(len, chunks)),
        system=system,
        started_by=started_by,
    )
    insert_rows(
        Chunk,
        ("job_id", "ids", "state", "attempt", "losses"),
        ((job.pk, json.dumps(ids), Chunk.State.WAITING.value, 0, 0) for ids in chunks),
    )
    wake(job)
    return job


def acting_editor(job: Job) -> User:
    """The user whose rights the job acts with, who must still have them when it runs."""
    if job.started_by is None or not has_role(job.started_by, job.project, Role.EDITOR):
        raise QgevalError("Whoever asked for this may no longer edit the project.")
    return job.started_by


def wake(job: Job) -> None:
    """Tell a worker about the job, once the transaction commits."""

    def send() -> None:
        app = import_string(site_settings.JOB_SENDER)
        try:
            app.send_task(TASK_NAME, args=[job.pk], queue=job.queue)
        except Exception as error:
            # Each transport has errors of its own, and the scheduler sends again.
            logger.warning("The broker did not take job %s: %s", job.pk, type(error).__name__)

    Job.objects.filter(pk=job.pk).update(woken_at=timezone.now())
    transaction.on_commit(send)


@transaction.atomic
def cancel_job(user: User, job: Job) -> None:
    """Stop the job. What it has stored stays, and a retry does the rest."""
    require(user, job.project)
    if not locked(job).is_active:
        raise QgevalError("This job has already ended.")
    stop(job, Job.State.CANCELLED)


@transaction.atomic
def retry_job(user: User, job: Job) -> None:
    require(user, job.project)
    if locked(job).state not in (Job.State.FAILED, Job.State.CANCELLED):
        raise QgevalError("Only a failed or cancelled job can be retried.")
    Job.objects.filter(pk=job.pk).update(state=Job.State.QUEUED, error="")
    job.chunks.update(losses=0)
    wake(job)


ACTIONS = {"cancel": cancel_job, "retry": retry_job}


def stop(job: Job, state: Job.State, error: str = "") -> None:
    """Call with the job locked. Running chunks lose their claim, so they store nothing."""
    Job.objects.filter(pk=job.pk).update(state=state, error=error)
    job.chunks.filter(state=Chunk.State.RUNNING).update(state=Chunk.State.WAITING)


def open_jobs(project: Project, kind: Job.Kind) -> QuerySet[Job]:
    """Jobs that are running, and those that came to nothing and were not started anew."""
    jobs = project.jobs.filter(kind=kind).order_by("-pk")
    same_system = Q(system=OuterRef("system"))
    same_work = Q(system=None, title=OuterRef("title"))
    started_anew = Exists(jobs.filter(same_system | same_work, pk__gt=OuterRef("pk")))
    # A system's failure shows until it is filled in or deleted. Nothing else would end the others.
    is_current = Q(system__isnull=False) | Q(woken_at__gt=timezone.now() - _FAILURES_SHOWN_FOR)
    stopped = Q(state__in=(Job.State.FAILED, Job.State.CANCELLED))
    return jobs.filter(Q(state__in=Job.ACTIVE) | (stopped & is_current & ~started_anew))


def signal_alive(queues: Sequence[str]) -> None:
    for queue in queues:
        WorkerSignal.objects.update_or_create(queue=queue, defaults={"seen_at": timezone.now()})


def served_queues() -> set[str]:
    recent = WorkerSignal.objects.filter(seen_at__gte=timezone.now() - STALE_AFTER)
    return set(recent.values_list("queue", flat=True))


def lacks_worker(job: Job, served: set[str]) -> bool:
    return job.is_active and job.queue not in served
