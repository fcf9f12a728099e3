"""Our copy of a study's submissions on Prolific, and the places that follow their statuses."""

from collections import Counter

from django.db import transaction
from django.db.models import Q

from annotations.domain.database import locked
from annotations.domain.rating import places
from annotations.domain.rating.derived_results import outdate_reports
from annotations.models import Rater, Release
from annotations.models.prolific import Bonus, Listing, Submission
from annotations.panels.prolific.client import Client, RemoteSubmission
from annotations.panels.prolific.review import AWAITING, PAID, UNPAID, submissions_of

_COPIED_FIELDS = ("rater_id", "status", "code")


def read_submissions(client: Client, listing: Listing) -> None:
    remote = client.submissions(listing.remote_id)
    _store_submissions(listing, remote)
    _note_return_requests(listing, remote)
    gone = Q(status="RETURNED", rater__assignment__released__in=("", Release.EXPIRED))
    silent = Q(status__in=UNPAID, rater__assignment__released="", rater__finished_at=None)
    back = Q(status__in=(AWAITING, *PAID), rater__assignment__released=Release.RETURNED)
    for submission in submissions_of(listing).filter(gone | silent | back):
        if submission.rater:
            _move_place(submission.rater, submission.status)


def read_other_bonuses(client: Client, listing: Listing) -> None:
    """Find the bonuses that were paid on Prolific's site, or from another copy of the study.

    That takes a call for each submission, so it is done only while the totals differ.
    """
    submissions = list(submissions_of(listing))
    unexplained = client.bonus_total(listing.remote_id)
    for submission in submissions:
        unexplained -= sum(_sent_from_here(submission)) + sum(submission.other_bonuses)
    for submission in submissions:
        if unexplained <= 0:
            return
        paid = client.submission(submission.remote_id).bonus_payments or []
        # Read after Prolific's answer, since another tab may have paid one of ours meanwhile.
        ours = Bonus.objects.filter(submission=submission).values_list("amount", flat=True)
        others = Counter(map(round, paid)) - Counter(ours)
        unexplained -= sum(others.elements()) - sum(submission.other_bonuses)
        submission.other_bonuses = sorted(others.elements())
        submission.save(update_fields=["other_bonuses"])


def _sent_from_here(submission: Submission) -> list[int]:
    return [bonus.amount for bonus in submission.bonuses.all()]


@transaction.atomic
def _store_submissions(listing: Listing, remote: list[RemoteSubmission]) -> None:
    locked(listing)
    rows = listing.study.raters.values_list("panel_id", "submission_id", "pk")
    raters = {(participant, session): pk for participant, session, pk in rows}
    codes = {code: name for name, code in listing.study.codes.items()}
    stored = {one.remote_id: one for one in listing.submissions.all()}
    with_bonuses = set(listing.submissions.exclude(bonuses=None).values_list("pk", flat=True))
    changed = []
    for row in remote:
        before = stored.get(row.id)
        now = Submission(
            listing=listing,
            remote_id=row.id,
            rater_id=raters.get((row.participant or "", row.id)),
            status=row.status,
            code=codes.get((row.code or "").strip().upper(), ""),
        )
        # The record of a bonus must outlive a return.
        had_bonus = before is not None and before.pk in with_bonuses
        if now.rater_id or had_bonus or row.status in (AWAITING, *PAID, "REJECTED"):
            if before is None or _differs(before, now):
                changed.append(now)
        elif before:
            listing.submissions.filter(pk=before.pk, rater=None).delete()
    Submission.objects.bulk_create(
        changed,
        batch_size=1000,
        update_conflicts=True,
        unique_fields=["listing", "remote_id"],
        update_fields=_COPIED_FIELDS,
    )


def _note_return_requests(listing: Listing, remote: list[RemoteSubmission]) -> None:
    asked_at = {row.id: row.return_requested for row in remote if row.return_requested}
    unmarked = listing.submissions.filter(return_asked_at=None)
    for remote_id in unmarked.values_list("remote_id", flat=True):
        if remote_id in asked_at:
            unmarked.filter(remote_id=remote_id).update(return_asked_at=asked_at[remote_id])


def _differs(before: Submission, now: Submission) -> bool:
    return any(getattr(before, name) != getattr(now, name) for name in _COPIED_FIELDS)


@transaction.atomic
def _move_place(rater: Rater, status: str) -> None:
    """Looks again under the lock: the rater may have finished or been excluded meanwhile."""
    assignment = places.lock_assignment(rater)
    if assignment is None:
        return
    if status in UNPAID:
        if assignment.cursor > assignment.length:
            places.finish(rater)
        elif not assignment.released:
            places.release(rater, Release.EXPIRED)
        return
    if status == "RETURNED" and assignment.released in ("", Release.EXPIRED):
        places.release(rater, Release.RETURNED)
    elif status != "RETURNED" and assignment.released == Release.RETURNED:
        # The return was undone on Prolific.
        places.restore(rater)
    if assignment.rater.finished_at:
        outdate_reports(rater.study_id)
