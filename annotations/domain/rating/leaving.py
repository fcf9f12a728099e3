"""Stopping, going on after all, and withdrawing."""

from django.contrib.auth.models import User
from django.db import transaction
from django.utils import timezone

from annotations.domain.accounts.access import require
from annotations.domain.rating import places
from annotations.domain.rating.derived_results import erase_results_holding
from annotations.domain.rating.launched import launched_study
from annotations.domain.rating.page_order import DONE, page_to_resume
from annotations.domain.rating.rater_status import can_resume
from annotations.models import Assignment, Rater, Release


@transaction.atomic
def quit_study(rater: Rater) -> None:
    assignment = places.lock_assignment(rater)
    if assignment is None or assignment.page == DONE:
        return
    if assignment.cursor > assignment.length:
        places.finish(rater)
    elif assignment.released in ("", Release.EXPIRED):
        places.release(rater, Release.QUIT)
    Assignment.objects.filter(pk=assignment.pk).update(page=DONE)


@transaction.atomic
def resume_study(rater: Rater) -> None:
    """Undo a stop. The rater goes on like one whose lease ran out."""
    assignment = places.lock_assignment(rater)
    if assignment is None or not can_resume(assignment):
        return
    page = page_to_resume(launched_study(rater.study_id).spec, assignment)
    Assignment.objects.filter(pk=assignment.pk).update(page=page)
    if assignment.released == Release.QUIT:
        places.release(rater, Release.EXPIRED)
        places.reclaim(rater)


@transaction.atomic
def withdraw(rater: Rater) -> None:
    """Erase all that the rater entered. The record needed to pay them stays."""
    assignment = places.lock_assignment(rater)
    if assignment is None:
        return
    erase_results_holding(assignment)
    places.release(rater, Release.QUIT)
    Assignment.objects.filter(rater=rater).delete()
    Rater.objects.filter(pk=rater.pk).update(withdrawn_at=timezone.now())


def erase_rater(user: User, rater: Rater) -> None:
    """Withdraw on behalf of a rater who asked for it by other means."""
    require(user, rater.study.project)
    withdraw(rater)
