"""What each submission deserves, and refusing pay. Exclusion from the results is separate."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import timedelta
from typing import NamedTuple

from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.utils import timezone

from annotations.domain.accounts.access import NotFound
from annotations.domain.rating import places
from annotations.domain.rating.quality import failed_attention
from annotations.domain.rating.rater_status import assignment_of
from annotations.models import Rater, Release, Study
from annotations.models.prolific import Listing, Submission
from annotations.panels.prolific.client import ProlificError, Unanswered
from annotations.panels.prolific.listings import listing_for, require_linked, store
from annotations.panels.prolific.offer import CODES, open_places
from annotations.panels.prolific.tokens import client_of, has_token
from qgeval.errors import QgevalError

AWAITING = "AWAITING REVIEW"
PAID = ("APPROVED", "PARTIALLY APPROVED")
# Prolific gives the place of these to someone else, whether or not the work was done.
UNPAID = ("REJECTED", "TIMED-OUT")
SHORTEST_MESSAGE = 100
# Prolific pays in the background, within this time.
PAYING_TIME = timedelta(minutes=10)


class Ground(NamedTuple):
    finding: str
    # What to tell the participant, unless the researcher words it.
    message: str


_APPEAL = "If you think that this is a mistake, please send us a message."
# The only valid grounds for rejection, by Prolific's category.
GROUNDS = {
    "FAILED_CHECK": Ground(
        "failed the attention checks",
        f"You did not choose the ratings that the attention checks asked for. {_APPEAL}",
    ),
    "NO_DATA": Ground(
        "submitted without giving any rating",
        f"You submitted this study on Prolific, but we received no ratings from you. {_APPEAL}",
    ),
}


def submissions_of(listing: Listing) -> QuerySet[Submission]:
    return listing.submissions.select_related("rater__assignment").order_by("pk")


def find_submissions(listing: Listing, names: Sequence[str]) -> list[Submission]:
    known = {one.name: one for one in submissions_of(listing)}
    if missing := [name for name in names if name not in known]:
        raise NotFound(f"There is no submission {missing[0]}.")
    return [known[name] for name in dict.fromkeys(names)]


def is_undecided(submission: Submission) -> bool:
    """An approval that Prolific never carried out comes up again; repeating one is harmless."""
    sent = submission.approved_at
    return submission.status == AWAITING and (sent is None or timezone.now() - sent > PAYING_TIME)


def is_due(rater: Rater | None, minutes: int) -> bool:
    """Whether they finished and gave no ground for rejection; their ratings need not count."""
    if rater is None or rater.finished_at is None:
        return False
    assignment = assignment_of(rater)
    return assignment is None or not failed_attention(assignment, minutes)


def ground_for_rejection(submission: Submission, minutes: int) -> str:
    """One of `GROUNDS`, or nothing. Speed, gold items and disagreement are never grounds."""
    left_as_told = _code_asks_for_return(submission)
    if submission.rater is None:
        return "" if left_as_told else "NO_DATA"
    assignment = assignment_of(submission.rater)
    if assignment is None or assignment.released == Release.FAILED_COMPREHENSION:
        return ""
    if failed_attention(assignment, minutes):
        return "FAILED_CHECK"
    return "NO_DATA" if assignment.cursor == 1 and not left_as_told else ""


def bonuses_of(submission: Submission) -> int:
    return sum(bonus.amount for bonus in submission.bonuses.all() if bonus.paid)


def advice_on(submission: Submission, minutes: int) -> str:
    finished = submission.rater is not None and submission.rater.finished_at is not None
    if submission.status == "TIMED-OUT" and finished:
        return "pay by bonus" if bonuses_of(submission) < submission.listing.reward else ""
    if not is_undecided(submission):
        return ""
    if finished:
        return "approve" if is_due(submission.rater, minutes) else "approve or reject"
    asked = submission.return_asked_at or _code_asks_for_return(submission)
    return "wait for the return" if asked else "ask to return"


def places_needed(listing: Listing) -> int:
    """The places to have on Prolific: those open here, and one for each paid rater replaced."""
    study = listing.study
    held = set(places.holders(study.pk).values_list("rater", flat=True))
    finished = study.raters.filter(finished_at__isnull=False)
    if listing.synced_at is None or not has_token(study.project_id):
        # With no word from Prolific, everyone who finished is taken to be paid.
        return open_places(study) + len(set(finished.values_list("pk", flat=True)) - held)
    needed = open_places(study)
    for one in submissions_of(listing):
        # Whoever may yet be rejected or return is left out: Prolific refills those places itself.
        owed = one.approved_at or (is_due(one.rater, study.minutes) and not one.return_asked_at)
        if one.rater_id not in held:
            needed += one.status in PAID or (one.status == AWAITING and bool(owed))
        elif one.status in UNPAID:
            needed -= 1
    return needed


@contextmanager
def undone_if_refused(rows: QuerySet[Submission], field: str) -> Iterator[None]:
    """`field` marks an attempt. It stays if the answer is lost, since Prolific may have acted."""
    try:
        yield
    except ProlificError as error:
        if not isinstance(error, Unanswered):
            rows.update(**{field: None})
        raise


def ask_to_return(user: User, study: Study, name: str, *, reason: str) -> None:
    listing, client = listing_for(user, study), client_of(study.project_id)
    (submission,) = find_submissions(listing, [name])
    require_linked(listing)
    if not reason.strip():
        raise QgevalError("Give a reason; the participant will read it.")
    if not (submission.status == "ACTIVE" or is_undecided(submission)):
        raise QgevalError(f"{name} is neither active nor waiting for a decision.")
    row = Submission.objects.filter(pk=submission.pk)
    if not row.filter(return_asked_at=None).update(return_asked_at=timezone.now()):
        raise QgevalError(f"{name} has been asked already.")
    with undone_if_refused(row, "return_asked_at"):
        client.request_return(submission.remote_id, reason.strip())


def rejection_of(user: User, study: Study, name: str) -> tuple[Submission, str]:
    """The submission and the ground on which it may be rejected."""
    (submission,) = find_submissions(listing := listing_for(user, study), [name])
    require_linked(listing)
    if not is_undecided(submission):
        raise QgevalError(f"{name} is not waiting for a decision.")
    if not (ground := ground_for_rejection(submission, study.minutes)):
        raise QgevalError(
            f"There is no valid ground to reject {name}: that takes failed attention checks, or "
            "no ratings at all. You can still exclude a rater from the results."
        )
    return submission, ground


def reject(user: User, study: Study, name: str, *, message: str, confirmed: bool) -> None:
    submission, ground = rejection_of(user, study, name)
    if len(message.strip()) < SHORTEST_MESSAGE:
        raise QgevalError(f"Prolific needs a message of at least {SHORTEST_MESSAGE} characters.")
    if not confirmed:
        raise QgevalError("A rejection counts against the participant, so it must be confirmed.")
    client_of(study.project_id).reject(submission.remote_id, ground, message.strip())
    rejected = Submission.objects.filter(pk=submission.pk)
    rejected.update(status="REJECTED", rejected_by=user.get_username())
    store(submission.listing, due_at=timezone.now())


def _code_asks_for_return(submission: Submission) -> bool:
    return bool(submission.code and CODES[submission.code][1])
