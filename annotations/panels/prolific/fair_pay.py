"""Whether raters get the planned pay per hour, now that their median time is known."""

from django.db.models import Q, Sum

from annotations.domain.database import listed
from annotations.domain.results.dashboard import progress_of
from annotations.models.prolific import Listing, Submission
from annotations.panels.prolific import review
from annotations.panels.prolific.listings import currency_of
from annotations.panels.prolific.settings import environment
from qgeval.allocation.timing import pay_for


def median_minutes(listing: Listing) -> float | None:
    return progress_of(listing.study).median_minutes or None


def reward_due(listing: Listing) -> int:
    """At the median time; nothing until someone has finished."""
    recruiting = listing.study.spec.recruiting
    currency = currency_of(listing)
    planned = recruiting.pay_per_hour if currency == recruiting.currency else 0
    rates = environment().fair_pay.get(currency)
    return pay_for(median_minutes(listing) or 0, max(planned, rates.least if rates else 0))


def received(listing: Listing) -> dict[int, int]:
    """The reward and all bonuses of everyone who is approved and has finished, by submission."""
    approved = listing.submissions.filter(status__in=review.PAID, rater__finished_at__isnull=False)
    sent = Sum("bonuses__amount", filter=Q(bonuses__paid=True), default=0)
    rows = approved.annotate(sent=sent).values_list("pk", "sent", "other_bonuses")
    return {pk: listing.reward + from_here + sum(others) for pk, from_here, others in rows}


def shortfalls(listing: Listing, due: int) -> dict[Submission, int]:
    cents = received(listing)
    short = [pk for pk in cents if cents[pk] < due]
    submissions = review.submissions_of(listing).filter(pk__in=listed(short))
    return {one: due - cents[one.pk] for one in submissions}
