"""A study on Prolific: its page, the project's token, the options and the draft."""

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect
from django.urls import path
from django.views.decorators.http import require_POST

from annotations.domain.accounts.access import has_role, require
from annotations.models import Role
from annotations.panels.prolific import descriptions, drafts, listings, quotes, review, sync, tokens
from annotations.panels.prolific.settings import Options
from annotations.views.researcher import prolific_paying as paying
from annotations.views.researcher.base import act, errors_on, paged, posted, show, user_of
from annotations.views.researcher.forms import build_form, spec_fields, spec_values
from annotations.views.routes import each

ACTIONS = ("estimate", "draft", "sync", "take-over", "remove-token")


def overview(request: HttpRequest, pk: int) -> HttpResponse:
    listing = paying.listing_at(request, pk)
    data = descriptions.describe_listing(listing)
    page = paged(request, descriptions.listed_submissions(listing))
    return show(
        request,
        "prolific",
        listing.study,
        listing=listing,
        data=data,
        page=page,
        late_reason=review.LATE_REASON,
        rows=[descriptions.describe_submission(one) for one in page],
        by_hand=[] if listing.remote_id and data["has_token"] else descriptions.ids_due(listing),
        is_owner=has_role(user_of(request), listing.study.project, Role.OWNER),
    )


@require_POST
def run_action(request: HttpRequest, pk: int, action: str) -> HttpResponseBase:
    user, study = user_of(request), paying.listing_at(request, pk).study

    def run() -> None:
        if action == "estimate":
            messages.success(request, drafts.estimate_cost(user, study)["summary"])
        elif action == "draft":
            drafts.write_draft(user, study)
            messages.success(request, "The draft is on Prolific. Nothing has been spent.")
        elif action == "sync":
            sync.sync_now(user, study)
        elif action == "take-over":
            sync.take_over(user, study)
            messages.success(request, "This copy now runs the study on Prolific.")
        else:
            tokens.remove_token(user, study.project)

    return act(request, run, "prolific", pk)


def set_token(request: HttpRequest, pk: int) -> HttpResponse:
    user, study = user_of(request), paying.listing_at(request, pk).study
    require(user, study.project, Role.OWNER)
    widget = forms.PasswordInput({"autocomplete": "off"})
    form = build_form({"token": forms.CharField(label="API token", widget=widget)}, posted(request))
    if form.is_valid():
        with errors_on(form, "token"):
            tokens.set_token(user, study.project, form.cleaned_data["token"])
            return redirect("prolific", pk)
    intro = (
        "Make a token in your Prolific account. It is stored encrypted and never shown again. "
        "With it, every editor of this project can spend that account's money on its studies."
    )
    return paying.ask(request, study, form, "Prolific token", intro, "Check and save")


def edit_options(request: HttpRequest, pk: int) -> HttpResponse:
    listing = paying.listing_at(request, pk)
    fields = spec_fields(Options)
    fields["description"].widget = forms.Textarea({"rows": 5, "dir": "auto"})
    form = build_form(fields, posted(request), listing.options)
    if form.is_valid():
        with errors_on(form):
            listings.set_options(user_of(request), listing.study, spec_values(form, Options))
            return redirect("prolific", pk)
    intro = "Places, time and reward follow from the study's design."
    return paying.ask(request, listing.study, form, "Options for Prolific", intro, "Save")


def link_study(request: HttpRequest, pk: int) -> HttpResponse:
    study = paying.listing_at(request, pk).study
    field = forms.CharField(label="Study id", help_text="The last part of its address on Prolific.")
    form = build_form({"prolific_id": field}, posted(request))
    if form.is_valid():
        with errors_on(form, "prolific_id"):
            listings.link_study(user_of(request), study, form.cleaned_data["prolific_id"])
            return redirect("prolific", pk)
    intro = "A study that you made by hand on Prolific can be synced and paid from here too."
    return paying.ask(request, study, form, "Link a study", intro, "Link")


_AT = "studies/<int:pk>/prolific/"
urlpatterns = [
    path(_AT, overview, name="prolific"),
    *each(_AT + "*/", run_action, "prolific", "action", ACTIONS),
    path(_AT + "token/", set_token, name="prolific-token"),
    path(_AT + "options/", edit_options, name="prolific-options"),
    path(_AT + "link/", link_study, name="prolific-link"),
    *each(_AT + "*/", paying.quote, "prolific", "action", quotes.PLAIN_QUOTES),
    path(_AT + "bonus/", paying.bonus, name="prolific-bonus"),
    path(_AT + "payments/<int:payment_id>/", paying.payment, name="prolific-payment"),
    path(_AT + "submissions/<slug:name>/return/", paying.ask_to_return, name="prolific-return"),
    path(_AT + "submissions/<slug:name>/reject/", paying.reject, name="prolific-reject"),
]
