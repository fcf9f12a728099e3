"""Keeping in step: Prolific's statuses come here, and pausing, resuming and closing go there."""

import time
from contextlib import suppress
from datetime import timedelta

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import F, Q
from django.utils import timezone

from annotations.domain.database import locked
from annotations.domain.rating import places
from annotations.domain.rating.derived_results import outdate_reports
from annotations.models import Rater, Release, Study
from annotations.models.prolific import Listing, Payment, ProlificToken, Submission
from annotations.panels.prolific.client import Client, ProlificError, RemoteSubmission
from annotations.panels.prolific.listings import listing_for, mirror, require_linked, store
from annotations.panels.prolific.offer import open_places
from annotations.panels.prolific.review import AWAITING, PAID, UNPAID, submissions_of
from annotations.panels.prolific.tokens import client_of

WHILE_RECRUITING = timedelta(seconds=30)
OTHERWISE = timedelta(minutes=5)
AFTER_FAILURE = timedelta(minutes=1)
AT_THE_DOOR = timedelta(seconds=2)
# The scheduler has other duties, so a round starts no further study after this long.
ROUND_SECONDS = 5
STUDY_SECONDS = 25


def sync_studies() -> None:
    """Sync the studies that are due. Called by the scheduler every five seconds."""
    started = time.monotonic()
    due = (
        Listing.objects.filter(Q(due_at__lte=timezone.now()) | ~Q(seen_state=F("study__state")))
        .filter(study__project__in=ProlificToken.objects.values("project"))
        .exclude(remote_id="")
        .exclude(study__state=Study.State.CLOSED, status__in=("COMPLETED", "UNPUBLISHED"))
    )
    for listing in due.select_related("study").order_by("tried_at"):
        if time.monotonic() - started > ROUND_SECONDS:
            return
        if _claim(listing):
            _sync_quietly(listing)


def sync_now(user: User, study: Study) -> None:
    refresh(client_of(study.project_id), listing_for(user, study))


def catch_up(client: Client, listing: Listing) -> None:
    """Free what was returned in the last moments, unless another request has just done so."""
    now = timezone.now()
    if Listing.objects.filter(pk=listing.pk, tried_at__lte=now - AT_THE_DOOR).update(tried_at=now):
        with suppress(ProlificError):
            _apply(listing, client.submissions(listing.remote_id))


def refresh(client: Client, listing: Listing) -> None:
    require_linked(listing)
    mirror(listing, client.study(listing.remote_id))
    problem = ""
    if listing.is_published:
        try:
            _apply(listing, client.submissions(listing.remote_id))
        finally:
            # A pause must get through without the submissions, and pay without the pause.
            problem = _try_to_follow(client, listing)
        _settle_payments(listing)
    now = timezone.now()
    wait = WHILE_RECRUITING if problem or listing.status in ("ACTIVE", "PUBLISHING") else OTHERWISE
    store(listing, synced_at=now, due_at=now + wait, problem=problem)


def _claim(listing: Listing) -> bool:
    now = timezone.now()
    unclaimed = Listing.objects.filter(pk=listing.pk, tried_at=listing.tried_at)
    state = listing.study.state
    return bool(unclaimed.update(tried_at=now, due_at=now + AFTER_FAILURE, seen_state=state))


def _sync_quietly(listing: Listing) -> None:
    """Prolific's errors may quote panel ids, so they go to the study's page and not to the log."""
    try:
        refresh(client_of(listing.study.project_id, STUDY_SECONDS), listing)
    except ProlificError as error:
        wait = max(AFTER_FAILURE, timedelta(seconds=error.wait))
        store(listing, problem=str(error), due_at=timezone.now() + wait)


def _try_to_follow(client: Client, listing: Listing) -> str:
    try:
        _follow(client, listing)
    except ProlificError as error:
        return f"The study is still {listing.status.lower()} on Prolific. {error}"
    return ""


def _follow(client: Client, listing: Listing) -> None:
    listing.study.refresh_from_db(fields=["state", "open_places"])
    study = listing.study
    finished = places.holders(study.pk).filter(rater__finished_at__isnull=False).count()
    # Prolific refills the place of someone rejected or timed out, even if their ratings count.
    has_work = study.state == Study.State.OPEN and finished < open_places(study)
    if study.state == Study.State.CLOSED and listing.status in ("ACTIVE", "PAUSED"):
        mirror(listing, client.move_study(listing.remote_id, "STOP"))
    elif listing.status == "ACTIVE" and not has_work:
        # Noted first, so that the pause is lifted later even if its answer is lost.
        store(listing, paused_here=True)
        mirror(listing, client.move_study(listing.remote_id, "PAUSE"))
    elif listing.paused_here and has_work:
        if listing.status == "PAUSED":
            mirror(listing, client.move_study(listing.remote_id, "START"))
        store(listing, paused_here=False)


def _apply(listing: Listing, remote: list[RemoteSubmission]) -> None:
    _store_submissions(listing, remote)
    gone = Q(status="RETURNED", rater__assignment__released__in=("", Release.EXPIRED))
    silent = Q(status__in=UNPAID, rater__assignment__released="", rater__finished_at=None)
    back = Q(status__in=(AWAITING, *PAID), rater__assignment__released=Release.RETURNED)
    for submission in submissions_of(listing).filter(gone | silent | back):
        if submission.rater:
            _move_place(submission.rater, submission.status)


@transaction.atomic
def _store_submissions(listing: Listing, remote: list[RemoteSubmission]) -> None:
    locked(listing)
    rows = listing.study.raters.values_list("panel_id", "submission_id", "pk")
    raters = {(participant, session): pk for participant, session, pk in rows}
    codes = {code: name for name, code in listing.study.codes.items()}
    stored = listing.submissions.values_list("remote_id", "rater", "status", "code")
    known = {remote_id: rest for remote_id, *rest in stored}
    changed = []
    for row in remote:
        rater = raters.get((row.participant or "", row.id))
        code = codes.get((row.code or "").strip().upper(), "")
        if rater is None and row.status not in (AWAITING, *PAID, "REJECTED"):
            if row.id in known:
                listing.submissions.filter(remote_id=row.id, rater=None).delete()
        elif known.get(row.id) != [rater, row.status, code]:
            fields = {"remote_id": row.id, "rater_id": rater, "status": row.status, "code": code}
            changed.append(Submission(listing=listing, **fields))
    Submission.objects.bulk_create(
        changed,
        batch_size=1000,
        update_conflicts=True,
        unique_fields=["listing", "remote_id"],
        update_fields=["rater", "status", "code"],
    )


@transaction.atomic
def _move_place(rater: Rater, status: str) -> None:
    """Looks again under the lock: the rater may have finished or been excluded meanwhile."""
    if (assignment := places.lock_assignment(rater)) is None:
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
        places.release(rater, Release.EXPIRED)
        places.reclaim(rater)
    if assignment.rater.finished_at:
        outdate_reports(rater.study_id)


def _settle_payments(listing: Listing) -> None:
    """Where an answer was lost, Prolific's state shows what happened; only bonuses do not show."""
    uncertain = listing.payments.filter(state=Payment.State.UNCERTAIN)
    for payment in uncertain.exclude(kind=Payment.Kind.BONUS):
        row = uncertain.filter(pk=payment.pk)
        later = listing.payments.filter(kind=payment.kind, turn__gt=payment.turn)
        if payment.kind == Payment.Kind.APPROVAL:
            paid = set(listing.submissions.filter(status__in=PAID).values_list("pk", flat=True))
            happened = paid.issuperset(payment.terms["submissions"])
        elif later.filter(state=Payment.State.DONE).exists():
            row.update(state=Payment.State.FAILED, note="A later attempt took its place.")
            continue
        else:
            happened = listing.places >= payment.terms["places"]
        if happened:
            row.update(state=Payment.State.DONE, note="")
