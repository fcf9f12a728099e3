"""Letting someone into a study, and giving them a place and its steps."""

import json
from collections.abc import Collection
from dataclasses import dataclass
from random import Random

from django.db import transaction
from django.db.models import Max, Q
from django.utils import timezone

from annotations.domain.accounts import throttling
from annotations.domain.database import insert_rows
from annotations.domain.rating import places
from annotations.domain.rating.comparisons import tasks_sharing_items
from annotations.domain.rating.launched import launched_study
from annotations.domain.rating.page_order import DONE, FIRST_PAGE, RATING
from annotations.domain.rating.screens import plan_screens
from annotations.domain.rating.search_state import may_need_more_raters
from annotations.models import Assignment, Rater, Release, Step, Study, Workload
from annotations.models.studies import new_key
from qgeval.errors import QgevalError

# In a quarter of an hour, one network may take every place and this many more.
SPARE_CONSENTS = 60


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
def rejoin(rater: Rater, earlier_raters: Collection[int]) -> None:
    """For a rater whose lease ran out before they saw a question.

    Any free place will do that holds no question of the `earlier_raters` in their browser.
    """
    places.reclaim(rater)
    study, assignment = places.lock_study(rater.study_id), places.lock_assignment(rater)
    if assignment is None or assignment.released != Release.EXPIRED:
        return
    if assignment.page in (RATING, DONE) or study.state != Study.State.OPEN:
        return
    workload = places.take_place(study, _questions_given_to(study, earlier_raters))
    if workload:
        places.hold(assignment, workload)
        assignment.steps.all().delete()
        _store_steps(assignment, workload)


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
    """Those who lost their place without finishing are passed over, and shut nobody out."""
    assignments = Assignment.objects.filter(rater__study=study, rater__number__in=rater_numbers)
    staying = assignments.filter(Q(released="") | Q(rater__finished_at__isnull=False))
    given = {pk for ids in staying.values_list("workload__task_ids", flat=True) for pk in ids}
    return tasks_sharing_items(study, given) if given and study.compares else given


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
