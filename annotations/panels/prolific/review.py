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
from annotations.panels.prolific.client import Client, ProlificError, Unanswered
from annotations.panels.prolific.listings import listing_for, require_linked, store
from annotations.panels.prolific.offer import CODES, open_places
from annotations.panels.prolific.tokens import client_of, has_token
from qgeval.errors import QgevalError

AWAITING = "AWAITING REVIEW"
PAID = ("APPROVED", "PARTIALLY APPROVED")
# Prolific gives the place of these to someone else, whether or not the work was done.
UNPAID = ("REJECTED", "TIMED-OUT", "SCREENED OUT")
SHORTEST_MESSAGE = 100
# The reason of the bonus that stands in for the reward of someone who timed out.
LATE_REASON = "finished late"
# Prolific pays in the background, within this time.
PAYING_TIME = timedelta(minutes=10)


class Ground(NamedTuple):
    category: str
    finding: str
    # What to tell the participant, unless the researcher words it.
    message: str


_APPEAL = "If you think that this is a mistake, please send us a message."
# The only valid grounds for rejection, by Prolific's category.
GROUNDS = {
    "FAILED_CHECK": Ground(
        "FAILED_CHECK",
        "failed the attention checks",
        f"You did not choose the ratings that the attention checks asked for. {_APPEAL}",
    ),
    "NO_DATA": Ground(
        "NO_DATA",
        "submitted without giving any rating",
        f"You submitted this study on Prolific, but we received no ratings from you. {_APPEAL}",
    ),
}


def submissions_of(listing: Listing) -> QuerySet[Submission]:
    rows = listing.submissions.select_related("rater__assignment").prefetch_related("bonuses")
    return rows.order_by("pk")


def find_submissions(listing: Listing, names: Sequence[str]) -> list[Submission]:
    known = {one.name: one for one in submissions_of(listing)}
    for name in names:
        if name not in known:
            raise NotFound(f"There is no submission {name}.")
    return [known[name] for name in dict.fromkeys(names)]


def is_undecided(submission: Submission) -> bool:
    """An approval that Prolific never carried out comes up again; repeating one is harmless."""
    sent = submission.approved_at
    return submission.status == AWAITING and (sent is None or timezone.now() - sent > PAYING_TIME)


def require_undecided(submission: Submission) -> None:
    if not is_undecided(submission):
        raise QgevalError(f"{submission.name} is not waiting for a decision.")


def is_due(rater: Rater | None, minutes: int) -> bool:
    """Whether they finished and gave no ground for rejection; their ratings need not count."""
    if rater is None or rater.finished_at is None:
        return False
    assignment = assignment_of(rater)
    return assignment is None or not failed_attention(assignment, minutes)


def ground_for_rejection(submission: Submission, minutes: int) -> str:
    """One of `GROUNDS`, or nothing. Speed, gold items and disagreement are never grounds."""
    if finished_in_another_copy(submission):
        return ""
    left_as_told = _code_asks_for_return(submission)
    if submission.rater is None:
        return "" if left_as_told else "NO_DATA"
    assignment = assignment_of(submission.rater)
    if assignment is None or assignment.released == Release.FAILED_COMPREHENSION:
        return ""
    if failed_attention(assignment, minutes):
        return "FAILED_CHECK"
    return "NO_DATA" if assignment.cursor == 1 and not left_as_told else ""


def finished_in_another_copy(submission: Submission) -> bool:
    """They gave the code for finishing, and may have earned it after the backup was made."""
    has_code = submission.code in ("finished", "failed_attention")
    return submission.listing.is_copy and has_code and not _has_finished(submission)


def is_asked_to_return(submission: Submission) -> bool:
    return submission.return_asked_at is not None or _code_asks_for_return(submission)


def bonuses_of(submission: Submission) -> int:
    from_here = sum(bonus.amount for bonus in submission.bonuses.all() if bonus.paid)
    return from_here + int(sum(submission.other_bonuses))


def advice_on(submission: Submission, minutes: int) -> str:
    """Only those whose advice is to approve are approved in bulk."""
    if submission.status == "TIMED-OUT" and _has_finished(submission):
        return "pay by bonus" if bonuses_of(submission) < submission.listing.reward else ""
    if not is_undecided(submission):
        return ""
    if is_asked_to_return(submission):
        return "wait for the return"
    if finished_in_another_copy(submission):
        return "finished in another copy"
    if not _has_finished(submission):
        return "ask to return"
    if any(bonus.reason == LATE_REASON for bonus in submission.bonuses.all()):
        return "paid by bonus already"
    return "approve" if is_due(submission.rater, minutes) else "approve or reject"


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
        is_owed = is_due(one.rater, study.minutes) and not is_asked_to_return(one)
        will_be_paid = one.status == AWAITING and (is_owed or one.approved_at is not None)
        if one.rater_id not in held and (one.status in PAID or will_be_paid):
            needed += 1
        elif one.rater_id in held and one.status in UNPAID:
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
    submission = _linked_submission(user, study, name)
    if not reason.strip():
        raise QgevalError("Give a reason; the participant will read it.")
    client = client_of(study.project_id)
    _read_again(client, submission)
    if not (submission.status == "ACTIVE" or is_undecided(submission)):
        raise QgevalError(f"{name} is neither active nor waiting for a decision.")
    row = Submission.objects.filter(pk=submission.pk)
    if not row.filter(return_asked_at=None).update(return_asked_at=timezone.now()):
        raise QgevalError(f"{name} has been asked already.")
    with undone_if_refused(row, "return_asked_at"):
        client.request_return(submission.remote_id, reason.strip())


def rejection_ground(user: User, study: Study, name: str) -> Ground:
    """Raises unless this submission may be rejected."""
    submission = _linked_submission(user, study, name)
    require_undecided(submission)
    ground = ground_for_rejection(submission, study.minutes)
    if not ground:
        raise QgevalError(
            f"There is no valid ground to reject {name}: that takes failed attention checks, or "
            "no ratings at all. You can still exclude a rater from the results."
        )
    return GROUNDS[ground]


def reject(user: User, study: Study, name: str, *, message: str, confirmed: bool) -> None:
    ground = rejection_ground(user, study, name)
    if len(message.strip()) < SHORTEST_MESSAGE:
        raise QgevalError(f"Prolific needs a message of at least {SHORTEST_MESSAGE} characters.")
    if not confirmed:
        raise QgevalError("A rejection counts against the participant, so it must be confirmed.")
    submission = _linked_submission(user, study, name)
    client = client_of(study.project_id)
    _read_again(client, submission)
    require_undecided(submission)
    client.reject(submission.remote_id, ground.category, message.strip())
    rejected = Submission.objects.filter(pk=submission.pk)
    rejected.update(status="REJECTED", rejected_by=user.get_username())
    store(submission.listing, due_at=timezone.now())


def _linked_submission(user: User, study: Study, name: str) -> Submission:
    listing = listing_for(user, study)
    (submission,) = find_submissions(listing, [name])
    require_linked(listing)
    return submission


def _read_again(client: Client, submission: Submission) -> None:
    """Someone may have decided on Prolific's site since the last sync."""
    remote = client.submission(submission.remote_id)
    submission.status = remote.status
    if remote.return_requested:
        submission.return_asked_at = remote.return_requested
        submission.save(update_fields=["return_asked_at"])


def _has_finished(submission: Submission) -> bool:
    return submission.rater is not None and submission.rater.finished_at is not None


def _code_asks_for_return(submission: Submission) -> bool:
    return bool(submission.code and CODES[submission.code].return_reason)
