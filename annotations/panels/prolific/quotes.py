"""The first half of spending money: what would be bought, and its price. Nothing is spent here."""

from collections.abc import Callable, Sequence
from datetime import timedelta
from decimal import Decimal
from typing import Any

from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.utils import timezone
from pydantic import Field, field_validator

from annotations.domain.database import batches
from annotations.models import Study
from annotations.models.prolific import Bonus, Listing, Payment
from annotations.panels.prolific import offer, review
from annotations.panels.prolific.client import MOST_BONUSES, Client
from annotations.panels.prolific.listings import listing_for, money, options_of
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
        if not (reason := " ".join(reason.split())) or "\0" in reason:
            raise ValueError("give a reason in a few words")
        return reason


def confirmed_payments(listing: Listing) -> QuerySet[Payment]:
    return listing.payments.exclude(state=Payment.State.QUOTED).order_by("-turn")


def quote_publishing(user: User, study: Study) -> Payment:
    client, payment = _begin(user, study, Payment.Kind.PUBLISH)
    listing = payment.listing
    terms = publishing_terms(listing)
    currency = client.study(listing.remote_id).currency_code
    if currency not in (None, study.spec.recruiting.currency):
        raise QgevalError(
            f"The workspace on Prolific pays in {currency}, but the study's pay is in "
            f"{study.spec.recruiting.currency}. Clone the study and change its currency."
        )
    summary = f"Publish {_count(listing.places, 'place')} at {money(listing, listing.reward)}"
    return _quote(payment, summary, terms, client.price(listing.reward, listing.places))


def publishing_terms(listing: Listing) -> dict[str, Any]:
    _require_open(listing)
    if listing.is_published:
        raise QgevalError("The study is published already.")
    if listing.drafted_options not in (None, options_of(listing).model_dump()):
        raise QgevalError("The options have changed since the draft. Update the draft first.")
    if listing.places > (most := offer.open_places(listing.study)):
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
    if (needed := review.places_needed(listing)) <= listing.places:
        raise QgevalError("Prolific has all the places that the study needs.")
    # The new total, not the increase, so that a repeated call adds nothing.
    return {"before": listing.places, "places": needed}


def quote_approval(user: User, study: Study, names: Sequence[str] = ()) -> Payment:
    """With no names: everyone who finished and gave no ground for rejection."""
    client, payment = _begin(user, study, Payment.Kind.APPROVAL)
    listing = payment.listing
    if names:
        chosen = review.find_submissions(listing, names)
        if decided := [one.name for one in chosen if not review.is_undecided(one)]:
            raise QgevalError(f"{decided[0]} is not waiting for a decision.")
    else:
        waiting = review.submissions_of(listing).filter(status=review.AWAITING)
        chosen = [one for one in waiting if review.advice_on(one, study.minutes) == "approve"]
    if not chosen:
        raise QgevalError("Nobody is waiting to be approved.")
    who = _listed([one.name for one in chosen])
    summary = f"Approve {who} at {money(listing, listing.reward)} each"
    terms = {"submissions": [one.pk for one in chosen]}
    return _quote(payment, summary, terms, client.price(listing.reward, len(chosen)))


def quote_bonus(user: User, study: Study, values: Any) -> Payment:
    """Those who have had a bonus for the same reason are left out."""
    listing_for(user, study)
    spec = BonusSpec.parse(values)
    client, payment = _begin(user, study, Payment.Kind.BONUS)
    listing = payment.listing
    if confirmed_payments(listing).filter(kind=payment.kind, state=Payment.State.UNCERTAIN):
        raise QgevalError("An earlier bonus may or may not have been paid. Settle that one first.")
    if spec.submissions:
        chosen = review.find_submissions(listing, spec.submissions)
    else:
        chosen = list(review.submissions_of(listing).filter(status__in=review.PAID))
    reason, cents = spec.reason.casefold(), int(spec.amount * 100)
    earlier = Bonus.objects.filter(payment__listing=listing, reason=reason)
    had = set(earlier.values_list("submission", flat=True))
    if not (unpaid := [one for one in chosen if one.pk not in had]):
        problem = "They have had a bonus for this reason." if chosen else "Nobody is approved yet."
        raise QgevalError(problem)
    parts = []
    for part in batches(unpaid, MOST_BONUSES):
        ready = client.prepare_bonuses(listing.remote_id, [one.remote_id for one in part], cents)
        parts.append((ready, [one.pk for one in part]))
    who = _listed([one.name for one in unpaid])
    summary = f"Pay {who} a bonus of {money(listing, cents)} each, for “{spec.reason}”"
    terms = {"reason": reason, "amount": cents, "parts": {ready.id: pks for ready, pks in parts}}
    return _quote(payment, summary, terms, sum(round(ready.total_amount) for ready, _ in parts))


# The quotes that need no further input.
PLAIN_QUOTES: dict[str, Callable[[User, Study], Payment]] = {
    "publish": quote_publishing,
    "add-places": quote_places,
    "approve": quote_approval,
}


def _begin(user: User, study: Study, kind: Payment.Kind) -> tuple[Client, Payment]:
    listing, client = listing_for(user, study), client_of(study.project_id)
    # Counted before anything is read, so that a payment made from now on voids this quote.
    turn = confirmed_payments(listing).count()
    refresh(client, listing)
    return client, Payment(listing=listing, kind=kind, turn=turn)


def _quote(payment: Payment, summary: str, terms: dict[str, Any], total: int) -> Payment:
    quotes = payment.listing.payments.filter(state=Payment.State.QUOTED)
    quotes.filter(quoted_at__lt=timezone.now() - 2 * LIFETIME).delete()
    payment.summary, payment.terms, payment.total = summary, terms, total
    payment.save()
    return payment


def _require_open(listing: Listing) -> None:
    if listing.study.state != Study.State.OPEN:
        raise QgevalError(f"The study is {listing.study.state}, so nobody could take part.")


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def _listed(names: list[str]) -> str:
    return ", ".join(names) if len(names) <= _NAMES_SHOWN else f"{len(names):,} participants"
