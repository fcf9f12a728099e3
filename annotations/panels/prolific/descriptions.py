"""A study's standing on Prolific as plain data, for the pages, the API and the commands."""

from typing import Annotated

from django.db.models import Q, QuerySet, Sum
from typing_extensions import TypedDict

from annotations.domain.descriptions import Data, shaped
from annotations.domain.rating.rater_status import status_of
from annotations.domain.results.dashboard import progress_of, raters_of
from annotations.models.prolific import Listing, Payment, Submission
from annotations.panels.prolific import offer, review
from annotations.panels.prolific.listings import money, options_of
from annotations.panels.prolific.quotes import confirmed_payments
from annotations.panels.prolific.settings import Options, environment
from annotations.panels.prolific.tokens import has_token
from qgeval.allocation.timing import pay_for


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


class ListingData(PaySoFar):
    has_token: bool
    prolific_id: str
    status: str
    synced_at: str | None
    problem: str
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
        "cautions": offer.cautions(listing),
        "options": options_of(listing).model_dump(),
        "title": offer.title_of(listing),
        "description": offer.description_of(listing),
        "study_url": offer.study_url(study),
        "completion_codes": offer.completion_codes(study),
        "minutes": study.minutes,
        "currency": study.spec.recruiting.currency,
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
    approved = listing.submissions.filter(status__in=review.PAID)
    paid = Sum("bonuses__amount", filter=Q(bonuses__paid=True), default=0)
    bonuses = approved.annotate(sum=paid).values_list("sum", flat=True)
    reward = offer.reward_for(listing) + min(bonuses, default=0)
    recruiting = listing.study.spec.recruiting
    if not (minutes := progress_of(listing.study).median_minutes):
        return {"median_minutes": None, "pay_per_hour": None, "shortfall_cents": 0}
    least = environment().fair_pay.get(recruiting.currency, (0, 0))[0]
    due = pay_for(minutes, max(recruiting.pay_per_hour, least))
    return {
        "median_minutes": minutes,
        "pay_per_hour": round(reward * 60 / minutes / 100, 2),
        "shortfall_cents": max(due - reward, 0),
    }


def listed_submissions(listing: Listing) -> QuerySet[Submission]:
    return review.submissions_of(listing).prefetch_related("bonuses")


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
        "asked_to_return": submission.return_asked_at is not None,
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
    if payment.kind == Payment.Kind.PUBLISH:
        return offer.cautions(payment.listing)
    if payment.kind == Payment.Kind.BONUS and payment.terms["amount"] > payment.listing.reward:
        return ["Each bonus is more than the reward for the whole study."]
    if payment.kind == Payment.Kind.APPROVAL:
        return ["This comes out of the money that was set aside for the places."]
    return []


def ids_due(listing: Listing) -> list[str]:
    """For Prolific's own form of bulk approval, when there is no token."""
    raters = raters_of(listing.study).reverse()
    due = [rater for rater in raters if review.is_due(rater, listing.study.minutes)]
    return [rater.panel_id for rater in due if status_of(rater) != "returned"]
