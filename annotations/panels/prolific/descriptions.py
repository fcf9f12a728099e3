"""A study's state on Prolific as plain data, for the pages, the API and the commands."""

from typing import Annotated

from django.db.models import QuerySet
from typing_extensions import TypedDict

from annotations.domain.descriptions import Data, shaped
from annotations.domain.rating.rater_status import status_of
from annotations.domain.results.dashboard import raters_of
from annotations.models.prolific import Listing, Payment, Submission
from annotations.panels.prolific import fair_pay, offer, review
from annotations.panels.prolific.listings import currency_of, money, options_of
from annotations.panels.prolific.quotes import confirmed_payments, submissions_in
from annotations.panels.prolific.settings import Options
from annotations.panels.prolific.tokens import has_token


class PaymentData(TypedDict):
    id: int
    kind: str
    state: str
    summary: str
    confirmed_by: str
    note: str
    total_cents: int
    total: str


class Quote(PaymentData):
    cautions: list[str]


class PaySoFar(TypedDict):
    median_minutes: float | None
    pay_per_hour: float | None
    shortfall_cents: int
    to_top_up: int


class ListingData(PaySoFar):
    has_token: bool
    prolific_id: str
    status: str
    synced_at: str | None
    problem: str
    awaits_take_over: bool
    refused_visits: int
    last_refusal: str
    cautions: list[str]
    options: Annotated[Data, shaped(Options)]
    title: str
    description: str
    study_url: str
    completion_codes: dict[str, Data]
    minutes: int
    currency: str
    reward_cents: int
    places: int
    places_needed: int
    awaiting_review: int
    to_approve: int
    payments: list[PaymentData]


class SubmissionData(TypedDict):
    name: str
    submission_id: str
    participant_id: str | None
    status: str
    here: str
    code: str
    advice: str
    undecided: bool
    ground: str
    asked_to_return: bool
    rejected_by: str
    bonus_cents: int


def describe_listing(listing: Listing) -> ListingData:
    study = listing.study
    waiting = review.submissions_of(listing).filter(status=review.AWAITING)
    advice = [review.advice_on(one, study.minutes) for one in waiting]
    return {
        "has_token": has_token(study.project_id),
        "prolific_id": listing.remote_id,
        "status": listing.status,
        "synced_at": listing.synced_at.isoformat(timespec="seconds") if listing.synced_at else None,
        "problem": listing.problem,
        "awaits_take_over": listing.awaits_take_over,
        "refused_visits": listing.refused_visits,
        "last_refusal": listing.last_refusal,
        "cautions": offer.cautions(listing),
        "options": options_of(listing).model_dump(),
        "title": offer.title_of(listing),
        "description": offer.description_of(listing),
        "study_url": offer.study_url(study),
        "completion_codes": offer.completion_codes(study),
        "minutes": study.minutes,
        "currency": currency_of(listing),
        "reward_cents": offer.reward_for(listing),
        "places": listing.places,
        "places_needed": review.places_needed(listing),
        "awaiting_review": len(advice),
        "to_approve": advice.count("approve"),
        **pay_so_far(listing),
        "payments": [describe_payment(one) for one in confirmed_payments(listing)],
    }


def pay_so_far(listing: Listing) -> PaySoFar:
    """The lowest pay at the median time, and the bonus that would lift it to what was planned."""
    minutes = fair_pay.median_minutes(listing)
    due = fair_pay.reward_due(listing)
    received = fair_pay.received(listing).values()
    lowest = min(received, default=offer.reward_for(listing))
    return {
        "median_minutes": minutes,
        "pay_per_hour": round(lowest * 60 / minutes / 100, 2) if minutes else None,
        "shortfall_cents": max(due - lowest, 0),
        "to_top_up": sum(cents < due for cents in received),
    }


def listed_submissions(listing: Listing) -> QuerySet[Submission]:
    return review.submissions_of(listing)


def describe_submission(submission: Submission) -> SubmissionData:
    rater, minutes = submission.rater, submission.listing.study.minutes
    undecided = review.is_undecided(submission)
    approving = submission.status == review.AWAITING and not undecided
    return {
        "name": submission.name,
        "submission_id": submission.remote_id,
        "participant_id": rater.panel_id if rater else None,
        "status": "BEING APPROVED" if approving else submission.status,
        "here": status_of(rater) if rater else "never began",
        "code": submission.code,
        "advice": review.advice_on(submission, minutes),
        "undecided": undecided,
        "ground": review.ground_for_rejection(submission, minutes) if undecided else "",
        "asked_to_return": review.is_asked_to_return(submission),
        "rejected_by": submission.rejected_by,
        "bonus_cents": review.bonuses_of(submission),
    }


def describe_payment(payment: Payment) -> PaymentData:
    return {
        "id": payment.pk,
        "kind": payment.kind,
        "state": payment.state,
        "summary": payment.summary,
        "confirmed_by": payment.confirmed_by,
        "note": payment.note,
        "total_cents": payment.total,
        "total": money(payment.listing, payment.total),
    }


def describe_quote(payment: Payment) -> Quote:
    return {**describe_payment(payment), "cautions": _cautions_on(payment)}


def _cautions_on(payment: Payment) -> list[str]:
    listing = payment.listing
    if payment.kind == Payment.Kind.PUBLISH:
        return offer.cautions(listing)
    cautions = []
    if not listing.currency:
        cautions.append("Prolific does not say which currency it pays in. Check that on its site.")
    if payment.kind == Payment.Kind.APPROVAL:
        cautions.append("This comes out of the money that was set aside for the places.")
    if any(cents > listing.reward for cents in payment.terms.get("amounts", {}).values()):
        cautions.append("A bonus is more than the reward for the whole study.")
    for submission in submissions_in(payment):
        if submission.status in ("RETURNED", "REJECTED"):
            cautions.append(f"The submission of {submission.name} is {submission.status.lower()}.")
        elif submission.status == review.AWAITING and review.is_asked_to_return(submission):
            cautions.append(f"{submission.name} was asked to return their submission.")
    return cautions


def ids_due(listing: Listing) -> list[str]:
    """For Prolific's own form of bulk approval, when there is no token."""
    raters = raters_of(listing.study).reverse()
    due = [rater for rater in raters if review.is_due(rater, listing.study.minutes)]
    asked = set(listing.submissions.exclude(return_asked_at=None).values_list("rater", flat=True))
    return [one.panel_id for one in due if status_of(one) != "returned" and one.pk not in asked]
