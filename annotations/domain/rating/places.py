"""Who holds each place. Every change happens here, with the study's row locked."""

import json
import logging
from collections.abc import Iterator, Set
from contextlib import contextmanager
from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import Exists, Max, OuterRef, Q, QuerySet
from django.utils import timezone

from annotations.domain.database import digest, insert_rows
from annotations.domain.rating.launched import launched_study
from annotations.domain.rating.quality import Quality, measure_quality
from annotations.models import Assignment, Rater, Release, Step, Study, Workload
from qgeval.allocation.dealing import Workloads

# Where anyone can come, a rater who has rated nothing keeps the last places only this long.
LEASE_BEFORE_FIRST_RATING = timedelta(minutes=10)

logger = logging.getLogger(__name__)


def lock_study(study_id: int) -> Study:
    return Study.objects.select_for_update(no_key=True).defer("settings").get(pk=study_id)


def lock_assignment(rater: Rater) -> Assignment | None:
    """The rater's assignment as it is now; None if they have withdrawn."""
    lock_study(rater.study_id)
    rows = Assignment.objects.select_for_update(of=["self"]).select_related("rater")
    return rows.filter(rater=rater).first()


def holders(study_id: int) -> QuerySet[Assignment]:
    return Assignment.objects.filter(rater__study=study_id, released="")


def counting(study_id: int) -> QuerySet[Assignment]:
    """Those with responses that count: who has finished, and in a team who has begun."""
    return holders(study_id).filter(Q(rater__finished_at__isnull=False) | Q(answered__gt=0))


def free_places(study: Study) -> QuerySet[Workload]:
    free = study.workloads.filter(taken=False).order_by("number")
    return free if study.open_places is None else free.filter(number__lte=study.open_places)


def add_places(study: Study, workloads: Workloads) -> None:
    """Call with the study locked."""
    last = study.workloads.aggregate(last=Max("number"))["last"] or 0
    insert_rows(
        Workload,
        ("study_id", "number", "round", "task_ids", "digest", "taken"),
        (
            (study.pk, number, round_number, json.dumps(ids), workload_digest(ids), False)
            for number, (round_number, ids) in enumerate(workloads, last + 1)
        ),
    )


def workload_digest(task_ids: list[int]) -> str:
    return digest(str(sorted(task_ids)))


def next_free_place(study: Study, avoiding: Set[int] = frozenset()) -> Workload | None:
    """The first that holds none of the questions whose ids are in `avoiding`."""
    if not avoiding:
        return free_places(study).first()
    suitable = (one for one in free_places(study) if avoiding.isdisjoint(one.task_ids))
    return next(suitable, None)


def take_place(study: Study, avoiding: Set[int] = frozenset()) -> Workload | None:
    """The next free workload, now marked as taken. Call with the study locked."""
    workload = next_free_place(study, avoiding)
    if workload is None and expire_leases(study.pk):
        workload = next_free_place(study, avoiding)
    if workload:
        Workload.objects.filter(pk=workload.pk).update(taken=True)
    return workload


@transaction.atomic
def release(rater: Rater, reason: Release) -> None:
    """Free the rater's place. Their ratings stay, and no longer count."""
    assignment = lock_assignment(rater)
    if assignment is None:
        return
    Assignment.objects.filter(pk=assignment.pk).update(released=reason)
    if not assignment.released and not launched_study(rater.study_id).spec.is_team:
        _refill(assignment.workload)


@transaction.atomic
def reclaim(rater: Rater) -> None:
    """Give a rater whose lease ran out a place with the same tasks, if one is free."""
    assignment = lock_assignment(rater)
    if assignment is None or assignment.released != Release.EXPIRED:
        return
    equal = Workload.objects.filter(digest=assignment.workload.digest, taken=False)
    workload = equal.order_by("number").first()
    if workload:
        Workload.objects.filter(pk=workload.pk).update(taken=True)
        hold(assignment, workload)


@transaction.atomic
def restore(rater: Rater) -> None:
    """Give back a place that was taken away. Finished work goes before a newcomer's lease.

    The newcomer goes on like anyone whose lease ran out, so they can finish and are payable.
    """
    if launched_study(rater.study_id).spec.is_team:
        # An annotator's workload is never given to anyone else.
        Assignment.objects.filter(rater=rater).update(released="")
        return
    release(rater, Release.EXPIRED)
    reclaim(rater)
    assignment = lock_assignment(rater)
    if assignment is None or not assignment.released or not assignment.rater.finished_at:
        return
    working = holders(rater.study_id).filter(
        workload__digest=assignment.workload.digest, rater__finished_at=None
    )
    newest = working.order_by("-rater__number").first()
    if newest:
        Assignment.objects.filter(pk=newest.pk).update(released=Release.EXPIRED)
        hold(assignment, newest.workload)


def hold(assignment: Assignment, workload: Workload) -> None:
    """Call with the study locked, for a workload that is marked as taken and has no holder."""
    changes = {"workload": workload, "released": "", "active_at": timezone.now()}
    Assignment.objects.filter(pk=assignment.pk).update(**changes)


def finish(rater: Rater) -> None:
    """If the rater has done their whole workload, it counts, and they are payable.

    They may still correct a rating on the way out, so this can happen again.
    """
    before = Assignment.objects.select_related("rater").filter(rater=rater).first()
    if before is None or before.cursor <= before.length:
        return
    # Before the lock, since other raters would wait while a long workload is read.
    quality = _quality_of(before)
    with transaction.atomic():
        assignment = lock_assignment(rater)
        if assignment is None:
            return
        if assignment.active_at != before.active_at:
            # They may have corrected a rating meanwhile.
            quality = _quality_of(assignment)
        Assignment.objects.filter(pk=assignment.pk).update(quality=quality)
        unfinished = Rater.objects.filter(pk=rater.pk, finished_at=None)
        unfinished.update(finished_at=last_activity(assignment.pk))
        reclaim(rater)


@transaction.atomic
def expire_leases(study_id: int) -> int:
    """Free the places of raters who have been silent too long, and return how many."""
    lock_study(study_id)
    silent = overdue(study_id).select_for_update(of=["self"]).select_related("rater")
    freed = 0
    for assignment in silent:
        if assignment.cursor > assignment.length:
            # The server stopped between their last rating and its `finish`.
            finish(assignment.rater)
        else:
            release(assignment.rater, Release.EXPIRED)
            freed += 1
    return freed


def expire_all_leases() -> None:
    working = Assignment.objects.filter(released="", rater__finished_at=None)
    for study_id in working.values_list("rater__study", flat=True).distinct():
        with sparing_others(study_id):
            if overdue(study_id).exists():
                expire_leases(study_id)


@contextmanager
def sparing_others(study_id: int) -> Iterator[None]:
    """For the scheduler's rounds, in which one study's fault must not hold up the rest."""
    try:
        yield
    except Exception:
        logger.exception("Study %s was passed over, and will be tried again", study_id)


def overdue(study_id: int) -> QuerySet[Assignment]:
    launched = launched_study(study_id)
    if launched.spec.is_team:
        return Assignment.objects.none()
    now = timezone.now()
    answered = Step.objects.filter(assignment=OuterRef("pk"), answered_at__isnull=False)
    cutoff = now - launched.lease
    silent = Q(~Exists(answered.filter(answered_at__gte=cutoff)), active_at__lt=cutoff)
    if launched.spec.recruiting.panel in ("link", "generic") and not _has_free_place(study_id):
        silent |= Q(~Exists(answered), active_at__lt=now - LEASE_BEFORE_FIRST_RATING)
    return holders(study_id).filter(silent, rater__finished_at=None)


def last_activity(assignment_id: int) -> datetime:
    times = Assignment.objects.filter(pk=assignment_id).aggregate(
        page=Max("active_at"), step=Max("steps__answered_at")
    )
    return max(filter(None, times.values()), default=timezone.now())


def _quality_of(assignment: Assignment) -> Quality:
    study = launched_study(assignment.rater.study_id)
    return measure_quality(study, [assignment.pk])[assignment.pk]


def _has_free_place(study_id: int) -> bool:
    return free_places(Study.objects.only("open_places").get(pk=study_id)).exists()


def _refill(workload: Workload) -> None:
    """A late rater who finished the same tasks takes the place over; otherwise it is free."""
    late = Assignment.objects.filter(
        workload__digest=workload.digest, released=Release.EXPIRED, rater__finished_at__isnull=False
    )
    earliest = late.order_by("rater__finished_at").first()
    if earliest:
        hold(earliest, workload)
    else:
        Workload.objects.filter(pk=workload.pk).update(taken=False)
