"""Jobs as workers see them: claim a chunk, keep the claim alive, store the result once."""

import errno
import logging
import sqlite3
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta

import psycopg
from django.db import Error as DatabaseFailure
from django.db import connection, transaction
from django.db.models import F, QuerySet
from django.utils import timezone

from annotations.domain.jobs.job_control import HEARTBEAT, STALE_AFTER, stop, wake
from annotations.models import Chunk, Job

# A chunk that keeps killing its worker must not be tried for ever.
MOST_LOSSES = 5
_SQLITE_OUTAGES = (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR, sqlite3.SQLITE_BUSY)
# No answer at all, a broken connection, too few resources, and a shutdown.
_POSTGRESQL_OUTAGES = ("", "08", "53", "57")

logger = logging.getLogger(__name__)


class Superseded(Exception):
    """The job was cancelled, or the chunk was given to another worker."""


@transaction.atomic
def claim_chunk(job_id: int) -> Chunk | None:
    job = _locked_job(job_id)
    if job is None:
        return None
    waiting = list(job.chunks.filter(state=Chunk.State.WAITING).order_by("pk")[:2])
    if not waiting:
        return None
    chunk = waiting[0]
    chunk.state, chunk.heartbeat_at = Chunk.State.RUNNING, timezone.now()
    chunk.attempt += 1
    chunk.save()
    Job.objects.filter(pk=job_id).update(state=Job.State.RUNNING)
    if len(waiting) > 1:
        # Passing the message on before working spreads the job over every idle worker.
        wake(job)
    return chunk


def keep_claim(chunk: Chunk) -> bool:
    """False if the work is no longer wanted: its job has stopped, or another worker has it."""
    own = Chunk.objects.filter(pk=chunk.pk, attempt=chunk.attempt)
    return bool(own.exclude(state=Chunk.State.WAITING).update(heartbeat_at=timezone.now()))


def report_progress(chunk: Chunk, done: int, total: int) -> None:
    """For a job of one long chunk."""
    if not _claimed(chunk).exists():
        raise Superseded
    Job.objects.filter(pk=chunk.job_id).update(done=done, total=total)


@contextmanager
def finishing(chunk: Chunk) -> Iterator[None]:
    """A transaction for the chunk's results, entered only by the attempt that holds the claim."""
    with transaction.atomic():
        job = _locked_job(chunk.job_id)
        if job is None or not _claimed(chunk).update(state=Chunk.State.DONE):
            raise Superseded
        yield
        row = Job.objects.filter(pk=job.pk)
        if job.chunks.exclude(state=Chunk.State.DONE).exists():
            row.update(done=F("done") + len(chunk.ids))
        else:
            row.update(done=F("total"), state=Job.State.DONE)
            transaction.on_commit(lambda: logger.info("Job %s (%s) is done", job.pk, job.kind))


def add_closing_chunk(chunk: Chunk) -> None:
    """Call inside `finishing`. The last chunk to finish adds one without ids, for work on them all.

    The job is locked, so exactly one chunk is the last, and the job does not end in between.
    """
    if not chunk.job.chunks.exclude(state=Chunk.State.DONE).exists():
        chunk.job.chunks.create(ids=[])
        wake(chunk.job)


@transaction.atomic
def fail_chunk(chunk: Chunk, error: str) -> None:
    job = _locked_job(chunk.job_id)
    if job and _claimed(chunk).exists():
        stop(job, Job.State.FAILED, error)
        logger.info("Job %s (%s) failed; its page says why", job.pk, job.kind)


def is_outage(error: BaseException | None) -> bool:
    """Whether the database is away or a disk is full, which is no fault of the job's."""
    match error:
        case None:
            return False
        case OSError() if error.errno in (errno.ENOSPC, errno.EDQUOT):
            return True
        case sqlite3.OperationalError():
            return error.sqlite_errorcode % 256 in _SQLITE_OUTAGES
        case psycopg.OperationalError():
            return (error.sqlstate or "")[:2] in _POSTGRESQL_OUTAGES
    # Libraries wrap these errors in their own.
    return is_outage(error.__cause__ or error.__context__)


def give_back(chunk: Chunk) -> None:
    """After an outage: wait for the database, and have the chunk run again at no cost to it."""
    logger.warning("Job %s is waiting for the database, or for room on a disk", chunk.job_id)
    while True:
        time.sleep(HEARTBEAT.total_seconds())
        connection.close()
        with suppress(DatabaseFailure), transaction.atomic():
            job = _locked_job(chunk.job_id)
            if job and _claimed(chunk).update(state=Chunk.State.WAITING):
                wake(job)
            return


def revive_jobs() -> None:
    """Take chunks back from workers that went silent, and re-send messages that may be lost."""
    for job_id in Job.objects.filter(state__in=Job.ACTIVE).values_list("pk", flat=True):
        with transaction.atomic():
            # A job that is locked is being stored, which must not hold up the scheduler.
            if job := _locked_job(job_id, skip_locked=True):
                _revive(job)


def silent_chunks() -> QuerySet[Chunk]:
    long_ago = timezone.now() - STALE_AFTER
    return Chunk.objects.filter(state=Chunk.State.RUNNING, heartbeat_at__lt=long_ago)


def prune_chunks() -> None:
    """A job that is done never runs again, and its chunks list every item that it worked on."""
    long_ago = timezone.now() - timedelta(days=1)
    Chunk.objects.filter(job__state=Job.State.DONE, heartbeat_at__lt=long_ago).delete()


def _revive(job: Job) -> None:
    long_ago = timezone.now() - STALE_AFTER
    silent = silent_chunks().filter(job=job)
    lost = silent.update(state=Chunk.State.WAITING, losses=F("losses") + 1)
    if lost:
        logger.warning("Job %s lost a worker, whose part will run again", job.pk)
    waiting = job.chunks.filter(state=Chunk.State.WAITING)
    if lost and waiting.filter(losses__gte=MOST_LOSSES).exists():
        error = f"Workers died {MOST_LOSSES} times on the same part. They may be short of memory."
        stop(job, Job.State.FAILED, error)
    elif lost or (job.woken_at < long_ago and waiting.exists()):
        wake(job)


def _locked_job(job_id: int, *, skip_locked: bool = False) -> Job | None:
    rows = Job.objects.select_for_update(no_key=True, skip_locked=skip_locked)
    return rows.filter(pk=job_id, state__in=Job.ACTIVE).first()


def _claimed(chunk: Chunk) -> QuerySet[Chunk]:
    return Chunk.objects.filter(pk=chunk.pk, attempt=chunk.attempt, state=Chunk.State.RUNNING)
