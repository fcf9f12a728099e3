"""Keeping in step: Prolific's statuses come here, and pausing, resuming and closing go there."""

import time
from contextlib import suppress
from datetime import timedelta

from django.contrib.auth.models import User
from django.db.models import Exists, F, OuterRef, Q
from django.utils import timezone

from annotations.domain.database import listed
from annotations.domain.rating import places
from annotations.models import Study
from annotations.models.prolific import Listing, Payment, ProlificToken, Submission
from annotations.panels.prolific.client import Client, ProlificError
from annotations.panels.prolific.listings import (
    OtherStudy,
    listing_for,
    mirror,
    own_study,
    require_linked,
    store,
)
from annotations.panels.prolific.offer import open_places
from annotations.panels.prolific.review import AWAITING, PAID
from annotations.panels.prolific.submissions import read_other_bonuses, read_submissions
from annotations.panels.prolific.tokens import client_of
from qgeval.errors import QgevalError

REPLACED = "A later attempt took its place."
WHILE_RECRUITING = timedelta(seconds=30)
OTHERWISE = timedelta(minutes=5)
AFTER_FAILURE = timedelta(minutes=1)
BETWEEN_CATCH_UPS = timedelta(seconds=2)
# The scheduler has other duties, so a round starts no further study after this long.
ROUND_SECONDS = 5
STUDY_SECONDS = 25


def sync_studies() -> None:
    """Sync the studies that are due. Called by the scheduler every five seconds."""
    started = time.monotonic()
    unsettled = Submission.objects.filter(listing=OuterRef("pk"), status__in=("ACTIVE", AWAITING))
    # Only by a sync since closing, for a draft may have been scheduled on Prolific's site.
    has_ended = Q(
        seen_state=Study.State.CLOSED,
        synced_at__gte=F("tried_at"),
        status__in=("COMPLETED", "UNPUBLISHED"),
    )
    due = (
        Listing.objects.filter(Q(due_at__lte=timezone.now()) | ~Q(seen_state=F("study__state")))
        .filter(study__project__in=ProlificToken.objects.values("project"))
        .filter(~has_ended | Exists(unsettled), awaits_take_over=False)
        .exclude(remote_id="")
    )
    for listing in due.select_related("study").order_by("tried_at"):
        if time.monotonic() - started > ROUND_SECONDS:
            return
        if _claim(listing):
            _sync_quietly(listing)


def sync_now(user: User, study: Study) -> None:
    listing = listing_for(user, study)
    refresh(client_of(study.project_id), listing)


def take_over(user: User, study: Study) -> None:
    """Confirm that this copy is the one in use, so that it pauses, stops and pays from now on."""
    listing = listing_for(user, study)
    if listing.awaits_take_over and listing.remote_id:
        client = client_of(study.project_id)
        try:
            _read_study(client, listing)
        except OtherStudy as error:
            raise QgevalError(f"{error} To recruit from this project, clone the study.") from None
        except ProlificError as error:
            # A draft may have been deleted since.
            if error.status != 404 or listing.is_published:
                raise
        if listing.is_published:
            read_submissions(client, listing)
            read_other_bonuses(client, listing)
    store(listing, awaits_take_over=False, due_at=timezone.now())


def catch_up(client: Client, listing: Listing) -> None:
    """Free what was returned in the last moments, unless another request has just done so."""
    now = timezone.now()
    not_just_tried = Listing.objects.filter(pk=listing.pk, tried_at__lte=now - BETWEEN_CATCH_UPS)
    if not_just_tried.update(tried_at=now):
        with suppress(ProlificError):
            read_submissions(client, listing)


def refresh(client: Client, listing: Listing) -> None:
    require_linked(listing)
    _read_study(client, listing)
    problem = ""
    if listing.is_published:
        try:
            read_submissions(client, listing)
        finally:
            # A pause must get through without the submissions, and pay without the pause.
            problem = _try_to_follow(client, listing)
        _settle_payments(listing)
    now = timezone.now()
    wait = WHILE_RECRUITING if problem or listing.status in Listing.RECRUITING else OTHERWISE
    store(listing, synced_at=now, due_at=now + wait, problem=problem)


def _read_study(client: Client, listing: Listing) -> None:
    remote = own_study(client, listing, listing.remote_id)
    # A draft can still be moved to another workspace.
    if not (listing.currency and listing.is_published):
        store(listing, currency=client.currency_of(remote))
    mirror(listing, remote)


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
        if error.status == 404 and not listing.is_published:
            store(listing, remote_id="", status="", problem="The draft was deleted on Prolific.")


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
    elif study.state == Study.State.CLOSED and listing.status == "SCHEDULED":
        mirror(listing, client.move_study(listing.remote_id, "CANCEL_PUBLISH"))
    elif listing.status == "ACTIVE" and not has_work:
        # Noted first, so that the pause is lifted later even if its answer is lost.
        store(listing, paused_here=True)
        mirror(listing, client.move_study(listing.remote_id, "PAUSE"))
    elif listing.paused_here and has_work:
        if listing.status == "PAUSED":
            mirror(listing, client.move_study(listing.remote_id, "START"))
        store(listing, paused_here=False)


def _settle_payments(listing: Listing) -> None:
    """Where an answer was lost, Prolific's state shows what happened; only bonuses do not show."""
    uncertain = listing.payments.filter(state=Payment.State.UNCERTAIN)
    for payment in uncertain.exclude(kind=Payment.Kind.BONUS):
        row = uncertain.filter(pk=payment.pk)
        later = listing.payments.filter(kind=payment.kind, turn__gt=payment.turn)
        if payment.kind == Payment.Kind.APPROVAL:
            covered = listing.submissions.filter(pk__in=listed(payment.terms["submissions"]))
            statuses = set(covered.values_list("status", flat=True))
            if statuses.isdisjoint((AWAITING, *PAID)):
                row.update(state=Payment.State.FAILED, note="Nobody was approved.")
            elif AWAITING not in statuses:
                row.update(state=Payment.State.DONE, note="")
        elif later.filter(state=Payment.State.DONE).exists():
            row.update(state=Payment.State.FAILED, note=REPLACED)
        elif listing.places >= payment.terms["places"]:
            row.update(state=Payment.State.DONE, note="")
