"""Reading the questions: lists of them, and an input's page with every system's side by side."""

from typing import Any

from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect
from django.urls import path
from django.views.decorators.http import require_POST

from annotations.domain.accounts.access import find, require
from annotations.domain.items import inputs
from annotations.domain.items.scores import current_metrics
from annotations.domain.results import item_lists
from annotations.domain.results.item_details import item_details
from annotations.domain.results.item_lists import ItemQuery
from annotations.models import Input, Project
from annotations.views.researcher import handover
from annotations.views.researcher.base import (
    ROWS_PER_PAGE,
    act,
    errors_on,
    posted,
    project_for,
    show,
    user_of,
)
from annotations.views.researcher.forms import build_form, spec_fields, spec_values
from annotations.views.researcher.stale_forms import require_unchanged
from qgeval.errors import QgevalError

_STATUSES = [("", "Any"), ("kept", "Kept"), ("dropped", "Dropped"), ("failed", "Failed")]
_ORDERS = [("lowest", "Lowest first"), ("highest", "Highest first")]


def item_list(request: HttpRequest, pk: int) -> HttpResponse:
    project = project_for(request, pk)
    form = build_form(_filter_fields(project), request.GET)
    page, rows, sorted_by = None, [], ""
    if form.is_valid():
        with errors_on(form):
            query = _query_in(form)
            pairs = item_lists.list_items(project, query)
            page = Paginator(pairs, ROWS_PER_PAGE).get_page(request.GET.get("page"))
            rows = item_lists.load_page(page)
            sorted_by = query.metric or query.criterion
    filters = request.GET.copy()
    filters.pop("page", None)
    return show(
        request,
        "items",
        project,
        form=form,
        page=page,
        rows=rows,
        sorted_by=sorted_by,
        filters=filters.urlencode(),
    )


def input_detail(request: HttpRequest, pk: int) -> HttpResponse:
    row = find(user_of(request), Input, pk)
    ids = row.project.inputs.values_list("pk", flat=True)
    return show(
        request,
        "input",
        row.project,
        input=row,
        details=item_details(row),
        previous=ids.filter(key__lt=row.key).order_by("-key").first(),
        next=ids.filter(key__gt=row.key).order_by("key").first(),
    )


def correct_input(request: HttpRequest, pk: int) -> HttpResponse:
    user = user_of(request)
    row = find(user, Input, pk)
    require(user, row.project)
    before = inputs.correctable_values(row)
    fields = spec_fields(inputs.InputCorrection)
    fields["context"].widget.attrs["rows"] = 10
    fields["answer"].widget = forms.Textarea({"rows": 2, "dir": "auto"})
    form = build_form(fields, posted(request), before)
    if form.is_valid():
        with errors_on(form):
            require_unchanged(request, before)
            inputs.correct_input(user, row, _corrections(form, before))
            messages.success(request, "The input is saved.")
            return redirect("input", pk)
    elif not form.is_bound:
        # Said at once, so that nobody types a correction in vain.
        try:
            inputs.require_unused(row.project, row.project.inputs.filter(pk=pk))
        except QgevalError as error:
            messages.error(request, str(error))
            return redirect("input", pk)
    sharing = row.project.inputs.filter(passage=row.passage_id).count()
    return show(
        request, "correct_input", row.project, input=row, form=form, seen=before, sharing=sharing
    )


@require_POST
def delete_input(request: HttpRequest, pk: int) -> HttpResponseBase:
    row = find(user_of(request), Input, pk)

    def run() -> HttpResponse:
        inputs.delete_input(user_of(request), row)
        messages.success(request, f"The input {row.key} is deleted.")
        return redirect("inputs", row.project_id)

    return act(request, run, "input", pk)


@require_POST
def delete_all_inputs(request: HttpRequest, pk: int) -> HttpResponseBase:
    project = project_for(request, pk)

    def run() -> HttpResponseBase:
        require_unchanged(request, project.inputs.count())
        return handover.press(request, "delete-inputs", project)

    return act(request, run, "inputs", pk)


def _corrections(form: forms.Form, before: dict[str, Any]) -> dict[str, Any]:
    """A form changes line ends and outer spaces by itself, which is no correction."""
    typed = spec_values(form, inputs.InputCorrection)
    corrections = {}
    for name, value in typed.items():
        if _words(value) != _words(before[name]):
            corrections[name] = value.replace("\r\n", "\n") if isinstance(value, str) else value
    return corrections


def _words(value: str | list[str]) -> list[list[str]]:
    text = value if isinstance(value, str) else "\n".join(value)
    return [line.split() for line in text.strip().splitlines()]


def _filter_fields(project: Project) -> dict[str, forms.Field]:
    systems = project.systems.order_by("pk").values_list("name", "name")
    studies = list(item_lists.rated_studies(project))
    sorts: list[tuple[str, Any]] = [("", "Input id")]
    sorts.append(("Scores", [(f"metric:{name}", name) for name in current_metrics(project)]))
    for study in studies:
        criteria = [(f"{study.pk}:{name}", name) for name in item_lists.criteria_of(study)]
        sorts.append((f"Ratings in {study.name}", criteria))
    choices: dict[str, tuple[str, list[Any]]] = {
        "system": ("System", [("", "All"), *systems]),
        "status": ("Status", _STATUSES),
        "study": ("Study", [("", "Any or none"), *((one.pk, one.name) for one in studies)]),
        "sort": ("Sort by", [entry for entry in sorts if entry[1]]),
        "order": ("Order", _ORDERS),
    }
    fields = spec_fields(ItemQuery, ["contains"])
    for name, (label, options) in choices.items():
        fields[name] = forms.ChoiceField(label=label, choices=options, required=False)
    return fields


def _query_in(form: forms.Form) -> ItemQuery:
    values = spec_values(form, ItemQuery)
    source, _, name = form.cleaned_data["sort"].partition(":")
    if source == "metric":
        values["metric"] = name
    elif source:
        values |= {"study": source, "criterion": name}
    return ItemQuery.parse(values)


urlpatterns = [
    path("projects/<int:pk>/questions/", item_list, name="questions"),
    path("projects/<int:pk>/inputs/delete/", delete_all_inputs, name="delete-inputs"),
    path("inputs/<int:pk>/", input_detail, name="input"),
    path("inputs/<int:pk>/correct/", correct_input, name="correct-input"),
    path("inputs/<int:pk>/delete/", delete_input, name="delete-input"),
]
