"""Spending money on Prolific, and refusing to."""

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect
from django.views.decorators.http import require_POST

from annotations.models import Study
from annotations.models.prolific import Listing
from annotations.panels.prolific import descriptions, payments, quotes, review
from annotations.panels.prolific.listings import currency_of, listing_for
from annotations.views.researcher.base import act, errors_on, posted, show, study_for, user_of
from annotations.views.researcher.forms import build_form
from qgeval.errors import QgevalError


def listing_at(request: HttpRequest, pk: int) -> Listing:
    return listing_for(user_of(request), study_for(request, pk))


def ask(
    request: HttpRequest, study: Study, form: forms.Form, title: str, intro: str, submit: str
) -> HttpResponse:
    texts = {"title": title, "intro": intro, "submit": submit}
    return show(request, "form", study, form=form, section="recruiting", **texts)


@require_POST
def quote(request: HttpRequest, pk: int, action: str) -> HttpResponseBase:
    user, study = user_of(request), listing_at(request, pk).study

    def run() -> HttpResponse:
        names = request.POST.getlist("submission")
        if names:
            return redirect("prolific-payment", pk, quotes.quote_approval(user, study, names).pk)
        return redirect("prolific-payment", pk, quotes.PLAIN_QUOTES[action](user, study).pk)

    return act(request, run, "prolific", pk)


def bonus(request: HttpRequest, pk: int) -> HttpResponse:
    listing = listing_at(request, pk)
    study = listing.study
    fields = {
        "amount": forms.DecimalField(
            label=f"Amount for each, in {currency_of(listing)}",
            help_text="Such as 1.50.",
            decimal_places=2,
        ),
        "reason": forms.CharField(
            label="Reason", help_text="For your records. Nobody gets two bonuses for one reason."
        ),
        "submissions": forms.CharField(
            label="Raters",
            help_text="Such as r1 r4. Leave empty for everyone who is approved.",
            required=False,
        ),
    }
    form = build_form(fields, posted(request), request.GET.dict())
    if form.is_valid():
        names = form.cleaned_data["submissions"].replace(",", " ").split()
        with errors_on(form):
            values = form.cleaned_data | {"submissions": names}
            quoted = quotes.quote_bonus(user_of(request), study, values)
            return redirect("prolific-payment", pk, quoted.pk)
    intro = "You will see the total, with fees, before anything is paid."
    return ask(request, study, form, "Pay a bonus", intro, "See the total")


def payment(request: HttpRequest, pk: int, payment_id: int) -> HttpResponseBase:
    user, study = user_of(request), study_for(request, pk)
    found = payments.find_payment(user, study, payment_id)

    def run() -> None:
        if "paid" in request.POST:
            payments.settle_bonus(user, study, payment_id, paid=request.POST["paid"] == "yes")
        elif request.POST.get("total") == str(found.total):
            payments.confirm_payment(user, study, payment_id, total=found.total)
            messages.success(request, f"Sent to Prolific: {found.summary}.")
        else:
            raise QgevalError("The amount was not confirmed, so nothing was spent.")

    if request.method == "POST":
        return act(request, run, "prolific", pk)
    described = descriptions.describe_quote(found)
    lapsed = found.state == found.State.QUOTED and payments.has_lapsed(found)
    return show(request, "prolific_payment", study, payment=described, lapsed=lapsed)


def ask_to_return(request: HttpRequest, pk: int, name: str) -> HttpResponse:
    listing = listing_at(request, pk)
    review.find_submissions(listing, [name])
    field = forms.CharField(label="Reason", max_length=500, initial="Did not finish the study")
    form = build_form({"reason": field}, posted(request))
    if form.is_valid():
        with errors_on(form):
            review.ask_to_return(user_of(request), listing.study, name, **form.cleaned_data)
            return redirect("prolific", pk)
    intro = "Prolific sends them your reason. If they return, they are neither paid nor penalised."
    return ask(request, listing.study, form, f"Ask {name} to return", intro, "Send")


def reject(request: HttpRequest, pk: int, name: str) -> HttpResponseBase:
    user, study = user_of(request), listing_at(request, pk).study

    def run() -> HttpResponse:
        ground = review.rejection_ground(user, study, name)
        fields = {
            "message": forms.CharField(
                label="Message to the participant",
                help_text=f"At least {review.SHORTEST_MESSAGE} characters.",
                widget=forms.Textarea({"rows": 5, "dir": "auto"}),
                initial=ground.message,
            ),
            "confirmed": forms.BooleanField(label="I have checked this, and refuse their pay"),
        }
        form = build_form(fields, posted(request))
        if form.is_valid():
            with errors_on(form, "message"):
                review.reject(user, study, name, **form.cleaned_data)
                return redirect("prolific", pk)
        intro = (
            f"{name} {ground.finding}. A rejection leaves them unpaid and counts against them on "
            "Prolific. It does not exclude their ratings; that is decided under Raters."
        )
        return ask(request, study, form, f"Reject {name}", intro, "Reject")

    return act(request, run, "prolific", pk)
