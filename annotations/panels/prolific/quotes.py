"""The first half of spending money: what would be bought, and its price. Nothing is spent here."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from datetime import timedelta
from decimal import Decimal
from typing import Any

from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.utils import timezone
from pydantic import Field, field_validator

from annotations.domain.database import batches, digest, listed
from annotations.models import Study
from annotations.models.prolific import Listing, Payment, Submission
from annotations.panels.prolific import fair_pay, offer, review
from annotations.panels.prolific.client import MOST_BONUSES, Client
from annotations.panels.prolific.listings import listing_for, money, options_of, require_in_use
from annotations.panels.prolific.submissions import read_other_bonuses
from annotations.panels.prolific.sync import refresh
from annotations.panels.prolific.tokens import client_of
from qgeval.errors import QgevalError
from qgeval.specs.base import Spec

LIFETIME = timedelta(minutes=30)
_NAMES_SHOWN = 20


class BonusSpec(Spec):
    amount: Decimal = Field(gt=0, le=1000, decimal_places=2)
    reason: str = Field(max_length=200)
    # Empty for everyone whose submission is approved.
    submissions: tuple[str, ...] = ()

    @field_validator("reason")
    @classmethod
    def _is_a_phrase(cls, reason: str) -> str:
        reason = " ".join(reason.split())
        if not reason or "\0" in reason:
            raise ValueError("give a reason in a few words")
        return reason


def confirmed_payments(listing: Listing) -> QuerySet[Payment]:
    return listing.payments.exclude(state=Payment.State.QUOTED).order_by("-turn")


def submissions_in(payment: Payment) -> list[Submission]:
    """Those whom it pays."""
    ids = list(payment.terms.get("submissions", []))
    for part in payment.terms.get("parts", {}).values():
        ids += part
    return list(review.submissions_of(payment.listing).filter(pk__in=listed(ids)))


def quote_publishing(user: User, study: Study) -> Payment:
    client, payment = _begin(user, study, Payment.Kind.PUBLISH)
    listing = payment.listing
    terms = publishing_terms(listing)
    summary = f"Publish {_count(listing.places, 'place')} at {money(listing, listing.reward)}"
    return _quote(payment, summary, terms, client.price(listing.reward, listing.places))


def publishing_terms(listing: Listing) -> dict[str, Any]:
    _require_open(listing)
    if listing.is_published:
        raise QgevalError("The study is published already.")
    if listing.drafted_options not in (None, options_of(listing).model_dump()):
        raise QgevalError("The options have changed since the draft. Update the draft first.")
    offer.check_nobody_came(listing.study)
    offer.check_currency(listing)
    most = offer.open_places(listing.study)
    if listing.places > most:
        raise QgevalError(f"The draft has more places than the {most:,} that are open here.")
    offer.check_pay(listing.study, listing.reward)
    return {"draft": listing.remote_id, "places": listing.places, "reward": listing.reward}


def quote_places(user: User, study: Study) -> Payment:
    client, payment = _begin(user, study, Payment.Kind.PLACES)
    listing = payment.listing
    terms = places_terms(listing)
    more = terms["places"] - listing.places
    summary = f"Add {_count(more, 'place')} at {money(listing, listing.reward)}"
    return _quote(payment, summary, terms, client.price(listing.reward, more))


def places_terms(listing: Listing) -> dict[str, Any]:
    _require_open(listing)
    if not listing.is_published:
        raise QgevalError("Publish the study first.")
    needed = review.places_needed(listing)
    if needed <= listing.places:
        raise QgevalError("Prolific has all the places that the study needs.")
    # The new total, not the increase, so that a repeated call adds nothing.
    return {"before": listing.places, "places": needed}


def quote_approval(user: User, study: Study, names: Sequence[str] = ()) -> Payment:
    """With no names: everyone who finished and gave no ground for rejection."""
    client, payment = _begin(user, study, Payment.Kind.APPROVAL)
    listing = payment.listing
    if names:
        chosen = review.find_submissions(listing, names)
        for one in chosen:
            review.require_undecided(one)
    else:
        waiting = review.submissions_of(listing).filter(status=review.AWAITING)
        chosen = [one for one in waiting if review.advice_on(one, study.minutes) == "approve"]
    if not chosen:
        raise QgevalError("Nobody is waiting to be approved.")
    who = _names_or_count([one.name for one in chosen])
    summary = f"Approve {who} at {money(listing, listing.reward)} each"
    terms = {"submissions": [one.pk for one in chosen], "digest": digest_of(chosen)}
    return _quote(payment, summary, terms, client.price(listing.reward, len(chosen)))


def quote_bonus(user: User, study: Study, values: Any) -> Payment:
    """Those who have had this bonus are left out."""
    listing_for(user, study)
    spec = BonusSpec.parse(values)
    client, payment = _begin_bonus(user, study)
    listing = payment.listing
    if spec.submissions:
        chosen = review.find_submissions(listing, spec.submissions)
    else:
        chosen = list(review.submissions_of(listing).filter(status__in=review.PAID))
    if not chosen:
        raise QgevalError("Nobody is approved yet.")
    reason = spec.reason.casefold()
    cents = int(spec.amount * 100)
    without_reason = [one for one in chosen if not _had_bonus_for(one, reason)]
    if not without_reason:
        raise QgevalError("They have had a bonus for this reason.")
    # Prolific keeps no reasons, so the amount has to tell.
    unpaid = [one for one in without_reason if cents not in one.other_bonuses]
    if not unpaid:
        raise QgevalError(
            "They have had a bonus of this amount, on Prolific's site or from another copy of "
            "this study. If you mean a further one, choose another amount."
        )
    who = _names_or_count([one.name for one in unpaid])
    summary = f"Pay {who} a bonus of {money(listing, cents)} each, for “{spec.reason}”"
    return _quote_bonuses(client, payment, summary, reason, dict.fromkeys(unpaid, cents))


def quote_top_up(user: User, study: Study) -> Payment:
    """Give each approved rater what they still lack of the planned pay at the median time."""
    client, payment = _begin_bonus(user, study)
    listing = payment.listing
    due = fair_pay.reward_due(listing)
    reason = f"top-up to {money(listing, due)}"
    short = fair_pay.shortfalls(listing, due)
    amounts = {one: cents for one, cents in short.items() if not _had_bonus_for(one, reason)}
    if not amounts:
        raise QgevalError("Nobody who is approved has had less than the planned pay per hour.")
    who = _names_or_count([f"{one.name} by {cents / 100:.2f}" for one, cents in amounts.items()])
    summary = f"Top up {who}, to {money(listing, due)} each"
    return _quote_bonuses(client, payment, summary, reason, amounts)


def digest_of(submissions: Sequence[Submission]) -> str:
    """It changes with anything that a person would want to know before paying these."""
    facts = [
        (one.remote_id, one.status, review.is_asked_to_return(one), review.bonuses_of(one))
        for one in submissions
    ]
    return digest(str(sorted(facts)))


# The quotes that need no further input.
PLAIN_QUOTES: dict[str, Callable[[User, Study], Payment]] = {
    "publish": quote_publishing,
    "add-places": quote_places,
    "approve": quote_approval,
    "top-up": quote_top_up,
}


def _begin(user: User, study: Study, kind: Payment.Kind) -> tuple[Client, Payment]:
    listing = listing_for(user, study)
    require_in_use(listing)
    client = client_of(study.project_id)
    # Counted before anything is read, so that a payment made from now on voids this quote.
    turn = confirmed_payments(listing).count()
    refresh(client, listing)
    return client, Payment(listing=listing, kind=kind, turn=turn)


def _begin_bonus(user: User, study: Study) -> tuple[Client, Payment]:
    client, payment = _begin(user, study, Payment.Kind.BONUS)
    if payment.listing.payments.filter(kind=payment.kind, state=Payment.State.UNCERTAIN).exists():
        raise QgevalError("An earlier bonus may or may not have been paid. Settle that one first.")
    read_other_bonuses(client, payment.listing)
    return client, payment


def _had_bonus_for(submission: Submission, reason: str) -> bool:
    return any(bonus.reason == reason for bonus in submission.bonuses.all())


def _quote_bonuses(
    client: Client, payment: Payment, summary: str, reason: str, amounts: dict[Submission, int]
) -> Payment:
    by_amount = defaultdict(list)
    for submission, cents in amounts.items():
        by_amount[cents].append(submission)
    # Both by the id under which Prolific has prepared the part.
    parts, part_amounts = {}, {}
    total = 0
    for cents, submissions in by_amount.items():
        for part in batches(submissions, MOST_BONUSES):
            ids = [one.remote_id for one in part]
            prepared = client.prepare_bonuses(payment.listing.remote_id, ids, cents)
            parts[prepared.id] = [one.pk for one in part]
            part_amounts[prepared.id] = cents
            total += round(prepared.total_amount)
    terms = {
        "reason": reason,
        "parts": parts,
        "amounts": part_amounts,
        "digest": digest_of(list(amounts)),
    }
    return _quote(payment, summary, terms, total)


def _quote(payment: Payment, summary: str, terms: dict[str, Any], total: int) -> Payment:
    quotes = payment.listing.payments.filter(state=Payment.State.QUOTED)
    quotes.filter(quoted_at__lt=timezone.now() - 2 * LIFETIME).delete()
    payment.summary = summary
    payment.terms = terms
    payment.total = total
    payment.save()
    return payment


def _require_open(listing: Listing) -> None:
    if listing.study.state != Study.State.OPEN:
        raise QgevalError(f"The study is {listing.study.state}, so nobody could take part.")


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def _names_or_count(names: list[str]) -> str:
    return ", ".join(names) if len(names) <= _NAMES_SHOWN else f"{len(names):,} participants"
