"""A researcher's decisions to leave a rater out of the results, and to take them back."""

from django.contrib.auth.models import User
from django.db import transaction
from django.utils import timezone

from annotations.domain.accounts.access import require
from annotations.domain.rating import places
from annotations.domain.rating.derived_results import outdate_reports
from annotations.domain.rating.leaving import resume_study
from annotations.domain.rating.rater_status import can_resume, has_stopped, status_of
from annotations.models import Assignment, Rater, Release
from qgeval.errors import QgevalError

_AFTER_REINSTATING = {
    "finished": "Their ratings count again.",
    "late": "Another rater has finished their place, so their ratings count only if it is freed.",
    "working": "They have a place again, and can go on from their own address.",
    "expired": "They can go on and be paid, but their ratings count only if their place is freed.",
    "quit": "They had stopped, and their ratings count only if they come back and finish.",
}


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
def reinstate_rater(user: User, rater: Rater, *, status_shown: str = "") -> str:
    """Undo an exclusion, or else the rater's own stop. Returns a sentence on what came of it.

    A page names the status that it showed, so that a stale tab does not undo the other thing.
    """
    assignment = _decide(user, rater, "reinstated", "")
    if status_shown not in ("", status_of(assignment.rater)):
        raise QgevalError(
            f"Nothing was changed, since {rater.pseudonym} is no longer as that page showed."
        )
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
