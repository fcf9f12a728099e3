"""Designing a draft: its settings by section, and its lists of criteria, examples and questions."""

from collections.abc import Callable, Sequence
from typing import Any

from django import forms
from django.db import transaction
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect
from django.views.decorators.http import require_POST

from annotations.domain.rating.wording import standard_wording, wording_of
from annotations.domain.studies import launch, lifecycle
from annotations.domain.studies.estimates import estimate_study
from annotations.models import Role, Study
from annotations.views.researcher.base import act, errors_on, posted, show, study_for, user_of
from annotations.views.researcher.design_entries import entry_form
from annotations.views.researcher.forms import (
    CHOICE_TITLES,
    TASK_TITLES,
    build_form,
    checkboxes,
    spec_fields,
    spec_values,
)
from annotations.views.researcher.stale_forms import require_unchanged
from qgeval.errors import QgevalError
from qgeval.specs.study import StudySpec
from qgeval.specs.study_parts import Recruiting
from qgeval.specs.study_tasks import presets_for, protocols_for

SECTIONS = {
    "items": (
        "Items",
        (
            "name",
            "language",
            "systems",
            "shared_inputs",
            "sample_inputs",
            "include_dropped",
            "show",
            "seed",
        ),
    ),
    "task": ("Task", ("task", "questions_per_comparison", "comparisons_per_input")),
    "goal": ("Goal", ("goal", "margin", "deciding_criteria")),
    "workload": (
        "Workload",
        (
            "ratings_per_item",
            "overlap_share",
            "overlap_ratings",
            "questions_per_rater",
            "workload",
            "lease_minutes",
        ),
    ),
    "checks": ("Checks", ("attention_checks", "degraded_questions", "repeats", "feedback")),
}
# The title of an entry in each of a study's lists.
LISTS = {
    "criteria": "Criterion",
    "gold": "Gold item",
    "practice": "Practice question",
    "comprehension": "Comprehension question",
    "questionnaire": "Background question",
}
_MAIN_WORDING = ("title", "consent", "instructions")


def design(request: HttpRequest, pk: int) -> HttpResponse:
    study = _designed(request, pk, Role.VIEWER)
    estimate, problem = None, ""
    if study.state == Study.State.DRAFT:
        try:
            estimate = estimate_study(study.project, study.spec)
        except QgevalError as error:
            problem = launch.obstacle(study, error)
    spec = study.spec
    unused = [one for one in presets_for(spec.task, spec.language) if one.name not in spec.by_name]
    return show(
        request,
        "design",
        study,
        estimate=estimate,
        problem=problem,
        sections=SECTIONS,
        presets=unused,
        protocols=protocols_for(spec.task),
        fields=StudySpec.model_fields | Recruiting.model_fields,
        titles=CHOICE_TITLES,
        task_titles=TASK_TITLES,
        wording=wording_of(spec),
    )


def edit_section(request: HttpRequest, pk: int, section: str) -> HttpResponse:
    study = _designed(request, pk)
    title, names = SECTIONS[section]
    fields = spec_fields(StudySpec, names)
    if "systems" in fields:
        known = study.project.systems.order_by("pk").values_list("name", "name")
        fields["systems"] = checkboxes(
            "Systems", known, help_text="With none ticked, all are used."
        )
    if deciding := fields.get("deciding_criteria"):
        criteria = [(name, criterion.title) for name, criterion in study.spec.numeric.items()]
        fields["deciding_criteria"] = checkboxes(
            str(deciding.label), criteria, help_text=deciding.help_text
        )
    form = build_form(fields, posted(request), study.spec.model_dump(mode="json"))
    return _edit(request, study, title, form, names, lambda _: spec_values(form, StudySpec))


def edit_recruiting(request: HttpRequest, pk: int) -> HttpResponse:
    study = _designed(request, pk)
    form = build_form(spec_fields(Recruiting), posted(request), study.settings["recruiting"])

    def changes(current: Study) -> dict[str, Any]:
        return {"recruiting": spec_values(form, Recruiting)}

    return _edit(request, study, "Recruiting", form, ["recruiting"], changes)


def edit_wording(request: HttpRequest, pk: int) -> HttpResponse:
    study = _designed(request, pk)
    defaults = standard_wording(study.spec)
    fields = {
        key: forms.CharField(
            label=key.replace("_", " ").capitalize(),
            required=False,
            widget=forms.Textarea({"dir": "auto", "rows": 1 + len(text) // 55}),
        )
        for key, text in defaults.items()
    }
    form = build_form(fields, posted(request), wording_of(study.spec))

    def changes(current: Study) -> dict[str, Any]:
        texts = form.cleaned_data.items()
        return {"wording": {key: text.replace("\r\n", "\n") for key, text in texts}}

    rest = [key for key in defaults if key not in _MAIN_WORDING]
    intro = "An emptied field returns to the standard text. Words in {braces} are filled in."
    groups = {"": _MAIN_WORDING, "All other wording": rest}
    shown = ["wording", "language"]
    return _edit(request, study, "Wording", form, shown, changes, intro=intro, groups=groups)


def edit_entry(request: HttpRequest, pk: int, key: str, index: int | None = None) -> HttpResponse:
    """Add to one of the study's lists, or change an entry."""
    study = _designed(request, pk)
    initial = {}
    if index is not None and index < len(study.settings[key]):
        initial = dict(study.settings[key][index])
    elif index is not None and "seen" not in request.POST:
        raise Http404
    if "kind" in request.GET:
        initial["kind"] = request.GET["kind"]
    form, entry = entry_form(key, study.spec, initial, posted(request))

    def changes(current: Study) -> dict[str, Any]:
        entries = list(current.settings[key])
        if index is None:
            entries.append(entry())
        else:
            entries[index] = entry()
        return {key: entries}

    # A new entry goes to the end of the list as it is by then, and so replaces nothing.
    shown = [] if index is None else [key]
    return _edit(request, study, LISTS[key], form, shown, changes)


@require_POST
def rearrange(request: HttpRequest, pk: int, key: str) -> HttpResponseBase:
    """The buttons beside a list: use a protocol, add a preset, move an entry up, or remove it."""
    study = _designed(request, pk)

    @transaction.atomic
    def save() -> None:
        entries = list(lifecycle.locked_draft(study).settings[key])
        require_unchanged(request, entries)
        if "protocol" in request.POST:
            changes = {"protocol": request.POST["protocol"], "criteria": []}
            lifecycle.edit_study(user_of(request), study, changes)
            return
        positions = {str(index): index for index in range(len(entries))}
        to_raise = positions.get(request.POST.get("up", ""))
        to_remove = positions.get(request.POST.get("remove", ""))
        if "preset" in request.POST:
            entries.append(request.POST["preset"])
        elif to_raise:
            entries.insert(to_raise - 1, entries.pop(to_raise))
        elif to_remove is not None:
            del entries[to_remove]
        if key == "criteria" and not entries:
            raise QgevalError("A study needs a criterion. Add another before you remove this one.")
        lifecycle.edit_study(user_of(request), study, {key: entries})

    return act(request, save, "design", pk)


def _designed(request: HttpRequest, pk: int, role: Role = Role.EDITOR) -> Study:
    study = study_for(request, pk, role)
    if study.state == Study.State.IMPORTED:
        raise Http404
    return study


def _edit(
    request: HttpRequest,
    study: Study,
    title: str,
    form: forms.Form,
    shown: Sequence[str],
    changes: Callable[[Study], dict[str, Any]],
    **context: Any,
) -> HttpResponse:
    """`shown` names the settings that the form was filled from, and would overwrite."""
    if form.is_valid():
        with errors_on(form), transaction.atomic():
            current = lifecycle.locked_draft(study)
            require_unchanged(request, [current.settings.get(key) for key in shown])
            lifecycle.edit_study(user_of(request), current, changes(current))
            return redirect("design", study.pk)
    context["seen"] = [study.settings.get(key) for key in shown]
    return show(
        request, "form", study, form=form, section="design", title=title, submit="Save", **context
    )
