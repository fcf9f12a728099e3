"""Joining a study, and leaving it or being left out of it."""

import json
from collections.abc import Collection
from dataclasses import dataclass
from random import Random

from django.contrib.auth.models import User
from django.core import signing
from django.db import transaction
from django.db.models import Max
from django.utils import timezone

from annotations.domain.accounts import throttling
from annotations.domain.accounts.access import require
from annotations.domain.database import insert_rows
from annotations.domain.rating import places
from annotations.domain.rating.derived_results import erase_results_holding, outdate_reports
from annotations.domain.rating.launched import launched_study
from annotations.domain.rating.page_order import DONE, FIRST_PAGE, RATING, page_to_resume
from annotations.domain.rating.rater_status import can_resume, has_stopped, status_of
from annotations.domain.rating.screens import plan_screens
from annotations.domain.rating.search_state import may_need_more_raters
from annotations.models import Assignment, Rater, Release, Step, Study, Workload
from annotations.models.studies import new_key
from qgeval.errors import QgevalError

# In a quarter of an hour, one network may take every place and this many more.
SPARE_CONSENTS = 60
_SALT = "qgeval.rater"
_AFTER_REINSTATING = {
    "finished": "Their ratings count again.",
    "late": "Another rater has finished their place, so their ratings count only if it is freed.",
    "working": "They have a place again, and can go on from their own address.",
    "expired": "They can go on and be paid, but their ratings count only if their place is freed.",
    "quit": "They had stopped, and their ratings count only if they come back and finish.",
}


class TurnedAway(Exception):
    """`reason` is the key of the wording that explains why."""

    def __init__(self, reason: str) -> None:
        self.reason = reason


@dataclass(frozen=True)
class Entrant:
    """Someone who opens the study's link, as far as their panel says."""

    panel_id: str = ""
    submission_id: str = ""
    is_simulated: bool = False


def token_of(key: str) -> str:
    return signing.Signer(salt=_SALT, sep=".").sign(key)


def key_of(token: str) -> str | None:
    try:
        return signing.Signer(salt=_SALT, sep=".").unsign(token)
    except signing.BadSignature:
        return None


def returning_rater(study: Study, entrant: Entrant) -> Rater | None:
    if not entrant.panel_id:
        return None
    rater = study.raters.filter(panel_id=entrant.panel_id).first()
    if rater and rater.submission_id != entrant.submission_id:
        raise TurnedAway("took_part")
    return rater


def check_admission(study: Study, entrant: Entrant, earlier_raters: Collection[int] = ()) -> None:
    """Raise `TurnedAway` unless a newcomer could start now. Changes nothing."""
    _check_entrant(study, entrant)
    free = places.next_free_place(study, _questions_given_to(study, earlier_raters))
    if free is None and not places.overdue(study.pk).exists():
        raise _no_place(study)


def consent(
    study: Study,
    entrant: Entrant,
    *,
    key: str | None = None,
    network: str = "",
    earlier_raters: Collection[int] = (),
) -> Rater:
    """Reserve a workload. Consenting twice with one key or panel id gives the same rater.

    `earlier_raters` are the numbers of those who joined in the same browser. None of their
    questions is given to it again.
    """
    with transaction.atomic():
        study = places.lock_study(study.pk)
        known = study.raters.filter(key=key).first() or returning_rater(study, entrant)
        if known:
            return known
        _check_entrant(study, entrant)
        workload = places.take_place(study, _questions_given_to(study, earlier_raters))
        if workload:
            if network:
                _count_consent(study, network)
            return _enrol(study, entrant, workload, key or new_key())
    # Raised outside the transaction, which may have finished or expired other raters.
    raise _no_place(study)


@transaction.atomic
def rejoin(rater: Rater) -> None:
    """For a rater whose lease ran out before they saw a question: any free place will do."""
    places.reclaim(rater)
    study, assignment = places.lock_study(rater.study_id), places.lock_assignment(rater)
    if assignment is None or assignment.released != Release.EXPIRED:
        return
    if assignment.page in (RATING, DONE):
        return
    if study.state == Study.State.OPEN and (workload := places.take_place(study)):
        places.hold(assignment, workload)
        assignment.steps.all().delete()
        _store_steps(assignment, workload)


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
        rejoin(rater)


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


@transaction.atomic
def exclude_rater(user: User, rater: Rater, *, reason: str) -> None:
    """Leave the rater out of the results and reopen their place. Their pay is not affected."""
    if not reason.strip():
        raise QgevalError("Give a reason for the exclusion; it is reported with the results.")
    assignment = _decide(user, rater, "excluded", reason.strip())
    if assignment.released == Release.EXCLUDED:
        raise QgevalError(f"{rater.pseudonym} is excluded already.")
    if assignment.released not in ("", Release.EXPIRED, Release.QUIT):
        raise QgevalError(f"The ratings of {rater.pseudonym} do not count as it is.")
    places.release(rater, Release.EXCLUDED)


@transaction.atomic
def reinstate_rater(user: User, rater: Rater) -> str:
    """Undo an exclusion, or else the rater's own stop. Returns a sentence on what came of it."""
    assignment = _decide(user, rater, "reinstated", "")
    if assignment.released == Release.EXCLUDED and has_stopped(assignment):
        places.release(rater, Release.QUIT)
    elif assignment.released == Release.EXCLUDED:
        places.restore(rater)
    elif can_resume(assignment):
        resume_study(rater)
    else:
        raise QgevalError(f"{rater.pseudonym} is not excluded, so there is nothing to undo.")
    status = status_of(Rater.objects.get(pk=rater.pk))
    return f"{rater.pseudonym} is reinstated. {_AFTER_REINSTATING[status]}"


def _decide(user: User, rater: Rater, what: str, why: str) -> Assignment:
    require(user, rater.study.project)
    if (assignment := places.lock_assignment(rater)) is None:
        raise QgevalError(f"{rater.pseudonym} has withdrawn.")
    assignment.exclusion = why
    assignment.decisions.append([timezone.now().isoformat(), user.get_username(), what, why])
    assignment.save(update_fields=["exclusion", "decisions"])
    outdate_reports(rater.study_id)
    return assignment


def _check_entrant(study: Study, entrant: Entrant) -> None:
    if study.state != Study.State.OPEN:
        raise TurnedAway("paused" if study.state == Study.State.PAUSED else "closed")
    if entrant.is_simulated != (study.source == Study.Source.SIMULATED):
        raise TurnedAway("closed")
    if entrant.panel_id and launched_study(study.pk).spec.recruiting.keep_out_earlier_raters:
        earlier = Rater.objects.filter(study__project=study.project_id, panel_id=entrant.panel_id)
        if earlier.exists():
            raise TurnedAway("took_part")


def _questions_given_to(study: Study, rater_numbers: Collection[int]) -> set[int]:
    """Those who left without finishing are passed over, so that they shut nobody out."""
    assignments = Assignment.objects.filter(rater__study=study, rater__number__in=rater_numbers)
    staying = assignments.exclude(page=DONE, rater__finished_at=None)
    return {pk for ids in staying.values_list("workload__task_ids", flat=True) for pk in ids}


def _count_consent(study: Study, network: str) -> None:
    limit = study.workloads.count() + SPARE_CONSENTS
    try:
        throttling.spend({("consent", study.slug, network): limit})
    except QgevalError:
        raise TurnedAway("too_many") from None


def _no_place(study: Study) -> TurnedAway:
    if places.free_places(study).exists():
        return TurnedAway("same_browser")
    working = places.holders(study.pk).filter(rater__finished_at=None)
    unfinished = working.exists() or study.workloads.filter(taken=False).exists()
    return TurnedAway("busy" if unfinished or may_need_more_raters(study) else "full")


def _enrol(study: Study, entrant: Entrant, workload: Workload, key: str) -> Rater:
    number = (study.raters.aggregate(last=Max("number"))["last"] or 0) + 1
    rater = study.raters.create(
        key=key, number=number, panel_id=entrant.panel_id, submission_id=entrant.submission_id
    )
    assignment = Assignment.objects.create(
        rater=rater,
        workload=workload,
        active_at=timezone.now(),
        page=FIRST_PAGE,
        answers=[["consent", launched_study(study.pk).wording["agree"], "yes"]],
        length=0,
    )
    _store_steps(assignment, workload)
    return rater


def _store_steps(assignment: Assignment, workload: Workload) -> None:
    study = launched_study(workload.study_id)
    screens = plan_screens(study, workload, Random(f"{study.spec.seed} {assignment.rater.number}"))
    assignment.length = len(screens)
    assignment.save(update_fields=["length"])
    insert_rows(
        Step,
        (
            *("assignment_id", "number", "task_id", "criteria", "is_repeat"),
            *("comment", "broken", "history"),
        ),
        (
            (assignment.pk, place, task_id, json.dumps(criteria), is_repeat, "", False, "[]")
            for place, (task_id, criteria, is_repeat) in enumerate(screens, 1)
        ),
    )
