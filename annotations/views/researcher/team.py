"""A team's annotators, and the adjudication of their disagreements."""

from contextlib import suppress

from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect
from django.urls import path
from django.views.decorators.http import require_POST

from annotations.domain.accounts.access import find
from annotations.domain.rating.entries import Invalid, as_entries
from annotations.domain.rating.launched import launched_study
from annotations.domain.studies.lifecycle import links_are_local
from annotations.domain.team import adjudication, annotators
from annotations.domain.team.annotators import NewAnnotator, Reassignment, find_team_study
from annotations.domain.team.links import personal_links
from annotations.domain.team.own_numbers import OwnNumber, task_seen_as
from annotations.domain.team.progress import annotators_progress
from annotations.models import Study, TeamTask
from annotations.views.rater.base import entries_of
from annotations.views.researcher import handover
from annotations.views.researcher.base import ROWS_PER_PAGE, act, errors_on, show, user_of
from annotations.views.researcher.forms import build_form, spec_fields, spec_values
from annotations.views.researcher.stale_forms import require_unchanged
from annotations.views.routes import each
from qgeval.errors import QgevalError
from qgeval.specs.base import Spec


def team_page(request: HttpRequest, pk: int, action: str = "") -> HttpResponse:
    """Each of its forms is sent to an address of its own, which names the `action`."""
    study = find_team_study(user_of(request), pk)
    links = personal_links(user_of(request), study)
    specs: dict[str, type[Spec]] = {"add-annotator": NewAnnotator, "reassign": Reassignment}
    page_forms = {}
    for name, spec in specs.items():
        data = request.POST if request.method == "POST" and name == action else None
        fields = spec_fields(spec)
        for key in fields.keys() & {"source", "target"}:
            fields[key] = _annotator_field(study, fields[key])
        form = page_forms[name] = build_form(fields, data)
        if form.is_valid():
            with errors_on(form):
                return handover.start(request, name, study, values=spec_values(form, spec))
    return show(
        request,
        "team",
        study,
        annotators=zip(links.items(), annotators_progress(study), strict=True),
        add_form=page_forms["add-annotator"],
        reassign_form=page_forms["reassign"],
        link_is_local=links_are_local(),
    )


def _annotator_field(study: Study, field: forms.Field) -> forms.ChoiceField:
    choices = [(name, name) for name in study.spec.recruiting.annotators]
    return forms.ChoiceField(label=field.label, choices=[("", ""), *choices])


@require_POST
def replace_link(request: HttpRequest, pk: int) -> HttpResponseBase:
    user, study = user_of(request), find_team_study(user_of(request), pk)
    name = request.POST.get("annotator", "")

    def run() -> None:
        require_unchanged(request, personal_links(user, study).get(name))
        annotators.replace_link(user, study, values={"annotator": name})
        messages.success(request, f"Send {name} their new link. The earlier one no longer works.")

    return act(request, run, "team", pk)


def adjudication_list(request: HttpRequest, pk: int) -> HttpResponse:
    user, study = user_of(request), find_team_study(user_of(request), pk)
    fields = spec_fields(OwnNumber)
    fields["annotator"] = _annotator_field(study, fields["annotator"])
    form = build_form(fields, request.GET if "number" in request.GET else None)
    if form.is_valid():
        with errors_on(form):
            seen = OwnNumber.parse(form.cleaned_data)
            found = task_seen_as(user, study, seen)
            messages.info(request, f"{seen} is task {found.number} in the editors' lists.")
            return redirect("adjudicate", found.pk)
    # Listed once, since finding them is the slow part once an annotator is excluded.
    ids: dict[str, list[int]] = {}
    for selection in adjudication.SELECTIONS:
        tasks = adjudication.tasks_to_review(user, study, selection)
        ids[selection] = list(tasks.values_list("pk", flat=True))
    chosen = request.GET["show"] if request.GET.get("show") in ids else "unsettled"
    page = Paginator(ids[chosen], ROWS_PER_PAGE).get_page(request.GET.get("page"))
    return show(
        request,
        "adjudication",
        study,
        form=form,
        chosen=chosen,
        counts={name: len(own) for name, own in ids.items()},
        page=page,
        reviews=adjudication.reviews_of(study, list(page)),
    )


def adjudicate(request: HttpRequest, pk: int) -> HttpResponseBase:
    user, team_task = user_of(request), find(user_of(request), TeamTask, pk)
    review = adjudication.review_task(user, team_task)
    entries, problems = entries_of(request), {}
    if request.method == "POST":
        try:
            return act(request, lambda: _record(request, team_task), "adjudicate", pk)
        except Invalid as invalid:
            problems = invalid.problems
    else:
        values = review.agreed if team_task.final is None else team_task.final
        with suppress(QgevalError):
            values = review.responses_of(request.GET.get("like", ""))
        entries = as_entries(review.criteria, values) | {"_version": review.version}
    study = team_task.study
    response = show(
        request,
        "adjudicate",
        study,
        launched=launched_study(study.pk),
        review=review,
        entries=entries,
        problems=problems,
        following=adjudication.next_unsettled(user, team_task),
    )
    response.status_code = 400 if problems else 200
    return response


@require_POST
def remove_final(request: HttpRequest, pk: int) -> HttpResponseBase:
    user, team_task = user_of(request), find(user_of(request), TeamTask, pk)

    def run() -> None:
        require_unchanged(request, len(team_task.decisions))
        adjudication.remove_final(user, team_task)

    return act(request, run, "adjudicate", pk)


def _record(request: HttpRequest, team_task: TeamTask) -> HttpResponse:
    user, entries = user_of(request), entries_of(request)
    adjudication.record_final(user, team_task, entries, version_shown=entries.get("_version"))
    following = adjudication.next_unsettled(user, team_task)
    if following:
        return redirect("adjudicate", following.pk)
    messages.success(request, "The final responses are saved. No disagreement is left.")
    return redirect("adjudication", team_task.study_id)


urlpatterns = [
    path("studies/<int:pk>/team/", team_page, name="team"),
    *each("studies/<int:pk>/team/*/", team_page, "team", "action", ("add-annotator", "reassign")),
    path("studies/<int:pk>/team/replace-link/", replace_link, name="team-replace-link"),
    path("studies/<int:pk>/adjudication/", adjudication_list, name="adjudication"),
    path("adjudications/<int:pk>/", adjudicate, name="adjudicate"),
    path("adjudications/<int:pk>/remove/", remove_final, name="remove-final"),
]
