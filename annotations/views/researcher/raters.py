"""A study's raters, their remarks, and inviting more."""

from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect

from annotations.domain.accounts.access import find, find_launched, require
from annotations.domain.rating import exclusions, leaving
from annotations.domain.rating.rater_status import assignment_of, can_resume
from annotations.domain.results import dashboard, remarks
from annotations.domain.studies import invitations
from annotations.domain.studies.lifecycle import entry_link, links_are_local
from annotations.models import Rater
from annotations.panels.links import completion_code
from annotations.views.researcher.base import (
    ROWS_PER_PAGE,
    act,
    errors_on,
    paged,
    posted,
    show,
    user_of,
)
from annotations.views.researcher.forms import Lines, build_form


def rater_list(request: HttpRequest, pk: int) -> HttpResponse:
    study = find_launched(user_of(request), pk)
    page = paged(request, dashboard.raters_of(study))
    rows = dashboard.describe_raters(study, list(page))
    ids = {rater.pk: rater.panel_id for rater in page}
    codes = {rater.pk: completion_code(rater) for rater in page}
    return show(request, "raters", study, page=page, rows=rows, ids=ids, codes=codes)


def rater_detail(request: HttpRequest, pk: int) -> HttpResponseBase:
    user = user_of(request)
    rater = find(user, Rater, pk)
    require(user, rater.study.project)
    if "reinstate" in request.POST:
        return act(request, lambda: _reinstate(request, rater), "rater-detail", pk)
    if "erase" in request.POST:
        return act(request, lambda: leaving.erase_rater(user, rater), "rater-detail", pk)
    reason = forms.CharField(label="Reason", max_length=500, help_text="Reported with the results.")
    form = build_form({"reason": reason}, posted(request))
    if form.is_valid():
        # Not as the form's errors: the page of a rater who cannot be excluded has no form.
        why = form.cleaned_data["reason"]
        return act(request, lambda: _exclude(request, rater, why), "raters", rater.study_id)
    (row,) = dashboard.describe_raters(rater.study, [rater])
    assignment = assignment_of(rater)
    return show(
        request,
        "rater",
        rater.study,
        rater=rater,
        row=row,
        form=form,
        code=completion_code(rater),
        can_resume=assignment is not None and can_resume(assignment),
    )


def _reinstate(request: HttpRequest, rater: Rater) -> None:
    shown = request.POST["reinstate"]
    outcome = exclusions.reinstate_rater(user_of(request), rater, status_shown=shown)
    messages.success(request, outcome)


def _exclude(request: HttpRequest, rater: Rater, reason: str) -> None:
    exclusions.exclude_rater(user_of(request), rater, reason=reason)
    messages.success(request, f"{rater.pseudonym} is excluded.")


def remark_list(request: HttpRequest, pk: int) -> HttpResponse:
    study = find_launched(user_of(request), pk)
    page = Paginator(remarks.remarks_of(study), ROWS_PER_PAGE).get_page(request.GET.get("page"))
    described = remarks.describe_remarks(list(page))
    team = study.raters.all() if study.spec.is_team else []
    names = {rater.pseudonym: rater.panel_id for rater in team}
    return show(request, "remarks", study, page=page, remarks=described, names=names)


def recruiting(request: HttpRequest, pk: int) -> HttpResponse:
    user, study = user_of(request), find_launched(user_of(request), pk)
    if study.spec.recruiting.panel == "prolific":
        return redirect("prolific", pk)
    if study.spec.is_team:
        return redirect("team", pk)
    names = Lines(label="People to invite", help_text="One name a line. Exports never show them.")
    form = build_form({"names": names}, posted(request))
    if form.is_valid():
        with errors_on(form, "names"):
            invitations.invite(user, study, form.cleaned_data["names"])
            return redirect("recruiting", pk)
    links = invitations.invitation_links(user, study)
    return show(
        request,
        "recruiting",
        study,
        form=form,
        link=entry_link(study),
        links=links,
        link_is_local=links_are_local(),
    )
