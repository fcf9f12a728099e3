"""The second half of spending money: a person confirms a quote, and it is sent at most once."""

from collections.abc import Callable

from django.contrib.auth.models import User
from django.db import IntegrityError, transaction
from django.utils import timezone

from annotations.domain.accounts.access import NotFound
from annotations.domain.database import batches, locked
from annotations.models import Study
from annotations.models.prolific import Bonus, Payment, Submission
from annotations.panels.prolific import quotes, review
from annotations.panels.prolific.client import MOST_APPROVALS, Client, ProlificError, Unanswered
from annotations.panels.prolific.listings import listing_for, mirror, money, store
from annotations.panels.prolific.submissions import read_other_bonuses
from annotations.panels.prolific.sync import REPLACED, refresh
from annotations.panels.prolific.tokens import client_of
from qgeval.errors import QgevalError

Kind, State = Payment.Kind, Payment.State
_OUT_OF_DATE = "This quote is out of date, and nothing was spent on it. Ask for a new one."
_CONFIRMED = "This was confirmed already, and is not sent again."


def find_payment(user: User, study: Study, pk: int) -> Payment:
    payment = listing_for(user, study).payments.filter(pk=pk).first()
    if payment is None:
        raise NotFound(f"There is no payment {pk}.")
    return payment


def confirm_payment(user: User, study: Study, pk: int, *, total: int) -> Payment:
    """`total` is the amount that the person saw."""
    payment = find_payment(user, study, pk)
    if payment.state != State.QUOTED:
        raise QgevalError(_CONFIRMED)
    if total != payment.total:
        raise QgevalError(f"The amount to confirm is {money(payment.listing, payment.total)}.")
    client = client_of(study.project_id)
    refresh(client, payment.listing)
    if payment.kind == Kind.BONUS:
        read_other_bonuses(client, payment.listing)
    if has_lapsed(payment) or not _still_holds(payment):
        raise QgevalError(_OUT_OF_DATE)
    _claim(user, payment)
    try:
        _SENDERS[payment.kind](client, payment)
    except Unanswered as error:
        _correct_earlier_approvals(payment)
        raise QgevalError(_record(payment, State.UNCERTAIN, f"{error} {_doubt(payment)}")) from None
    except ProlificError as error:
        raise QgevalError(_fail(payment, str(error))) from None
    finally:
        store(payment.listing, due_at=timezone.now())
    _correct_earlier_approvals(payment)
    _record(payment, State.DONE, "")
    return payment


def has_lapsed(quote: Payment) -> bool:
    """Whether it is too old, or another payment has been made since."""
    is_old = timezone.now() - quote.quoted_at > quotes.LIFETIME
    return is_old or quotes.confirmed_payments(quote.listing).filter(turn=quote.turn).exists()


@transaction.atomic
def settle_bonus(user: User, study: Study, pk: int, *, paid: bool) -> Payment:
    """Record what a person found on Prolific about a bonus whose answer was lost."""
    payment = locked(find_payment(user, study, pk))
    if (payment.kind, payment.state) != (Kind.BONUS, State.UNCERTAIN) or not payment.confirmed_at:
        raise QgevalError("Only a bonus whose outcome is uncertain needs settling.")
    if timezone.now() - payment.confirmed_at < review.PAYING_TIME:
        raise QgevalError("Prolific pays in the background. Look again ten minutes after sending.")
    if paid:
        payment.bonuses.update(paid=True)
    note = f"{user.get_username()} found it {'paid' if paid else 'unpaid'} on Prolific."
    if payment.bonuses.filter(paid=True).count() == _recipients(payment):
        _record(payment, State.DONE, note)
    else:
        _fail(payment, note)
    return payment


def _still_holds(payment: Payment) -> bool:
    if payment.kind == Kind.PUBLISH:
        return bool(payment.terms == quotes.publishing_terms(payment.listing))
    if payment.kind == Kind.PLACES:
        return bool(payment.terms == quotes.places_terms(payment.listing))
    covered = quotes.submissions_in(payment)
    if payment.kind == Kind.APPROVAL and not all(map(review.is_undecided, covered)):
        return False
    return bool(payment.terms.get("digest") == quotes.digest_of(covered))


def _claim(user: User, payment: Payment) -> None:
    """Commit the attempt before making it. Of all who race here, one gets through."""
    payment.confirmed_at, payment.confirmed_by = timezone.now(), user.get_username()
    try:
        claimed = Payment.objects.filter(pk=payment.pk, state=State.QUOTED).update(
            state=State.UNCERTAIN,
            confirmed_at=payment.confirmed_at,
            confirmed_by=payment.confirmed_by,
            note=_doubt(payment),
        )
    except IntegrityError:
        raise QgevalError(_OUT_OF_DATE) from None
    if not claimed:
        raise QgevalError(_CONFIRMED)


def _publish(client: Client, payment: Payment) -> None:
    mirror(payment.listing, client.move_study(payment.listing.remote_id, "PUBLISH"))


def _add_places(client: Client, payment: Payment) -> None:
    values = {"total_available_places": payment.terms["places"]}
    mirror(payment.listing, client.change_study(payment.listing.remote_id, values))


def _approve(client: Client, payment: Payment) -> None:
    for part in batches(payment.terms["submissions"], MOST_APPROVALS):
        rows = Submission.objects.filter(pk__in=part)
        rows.update(approved_at=timezone.now())
        with review.undone_if_refused(rows, "approved_at"):
            client.approve(list(rows.values_list("remote_id", flat=True)))


def _pay_bonuses(client: Client, payment: Payment) -> None:
    reason = payment.terms["reason"]
    for prepared_id, part in payment.terms["parts"].items():
        amount = payment.terms["amounts"][prepared_id]
        Bonus.objects.bulk_create(
            Bonus(payment=payment, submission_id=pk, reason=reason, amount=amount) for pk in part
        )
        client.pay_bonuses(prepared_id)
        payment.bonuses.update(paid=True)


_SENDERS: dict[str, Callable[[Client, Payment], None]] = {
    Kind.PUBLISH: _publish,
    Kind.PLACES: _add_places,
    Kind.APPROVAL: _approve,
    Kind.BONUS: _pay_bonuses,
}


@transaction.atomic
def _correct_earlier_approvals(payment: Payment) -> None:
    """Whoever had to be approved again was not paid by the earlier attempt."""
    if payment.kind != Kind.APPROVAL:
        return
    again = set(payment.terms["submissions"])
    approvals = payment.listing.payments.filter(kind=Kind.APPROVAL, turn__lt=payment.turn)
    for earlier in approvals.filter(state__in=(State.UNCERTAIN, State.DONE)):
        covered = earlier.terms["submissions"]
        rest = [pk for pk in covered if pk not in again]
        if not rest:
            _record(earlier, State.FAILED, REPLACED)
        elif rest != covered:
            earlier.total = round(earlier.total * len(rest) / len(covered))
            earlier.terms["submissions"] = rest
            earlier.note = f"This paid {len(rest):,} of them. A later attempt took the rest."
            earlier.save(update_fields=["total", "terms", "note"])


def _doubt(payment: Payment) -> str:
    if payment.kind == Kind.BONUS:
        return "The bonus may have been paid. Look on Prolific, then settle it here."
    return "It may have gone through, which a sync will show. If not, it is safe to try again."


@transaction.atomic
def _fail(payment: Payment, why: str) -> str:
    payment.bonuses.filter(paid=False).delete()
    paid = payment.bonuses.count()
    if paid:
        why += f" {paid:,} of {_recipients(payment):,} were paid. Repeat it to pay only the rest."
    return _record(payment, State.FAILED, why)


def _recipients(payment: Payment) -> int:
    return sum(map(len, payment.terms["parts"].values()))


def _record(payment: Payment, state: str, note: str) -> str:
    payment.state, payment.note = state, note
    payment.save(update_fields=["state", "note"])
    return note
