from collections import Counter

from django import forms
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect
from django.views.decorators.http import require_POST

from annotations.domain.accounts.access import find, require
from annotations.domain.items import systems
from annotations.domain.jobs import job_control
from annotations.domain.studies import system_renaming
from annotations.models import Job, Project, Role, System
from annotations.views.researcher.base import (
    errors_on,
    paged,
    posted,
    project_for,
    show,
    user_of,
)
from annotations.views.researcher.forms import build_form, spec_fields, spec_values
from annotations.views.researcher.handover import press
from annotations.views.researcher.model_fields import offer_models
from annotations.views.researcher.stale_forms import require_unchanged
from annotations.views.transfers import uploads_of
from qgeval.specs.base import SpecError
from qgeval.specs.generation import GenerationSettings
from qgeval.specs.methods import OWN_SETTINGS
from qgeval.specs.pipeline import PipelineSettings
from qgeval.tables.examples import read_examples

_PROMPT = ("format", "template", "system_message", "examples", "reply", "style", "max_input_tokens")
_TEXT = ("postprocess", "normalize_arabic", "remove_stop_words")
_METHODS = (*OWN_SETTINGS["yue"], *OWN_SETTINGS["liu"])
_NOT_PLAIN = ("examples", "pipeline")
_STATUSES = ("kept", "dropped", "failed")


def system_list(request: HttpRequest, pk: int) -> HttpResponse:
    project = project_for(request, pk)
    counts = {system: Counter[str]() for system in project.systems.order_by("pk")}
    by_reason = systems.item_counts(list(counts))
    for system, own in counts.items():
        for (status, _), count in by_reason[system.pk].items():
            own[status] += count
    return show(
        request,
        "systems",
        project,
        systems=counts,
        jobs=job_control.open_jobs(project, Job.Kind.GENERATE),
        served=job_control.served_queues(),
    )


def add_model(request: HttpRequest, pk: int) -> HttpResponse:
    project = project_for(request, pk, Role.EDITOR)
    names = [name for name in GenerationSettings.model_fields if name not in _NOT_PLAIN]
    own = spec_fields(GenerationSettings, names) | {"examples": _examples_field()}
    offer_models(own["model"], project)
    stages = spec_fields(PipelineSettings)
    only_documents = systems.holds_only_documents(project)
    choice = {} if only_documents else {"from_documents": _documents_field(project)}
    name = forms.CharField(
        label="Name", required=False, help_text="The model's name, if left empty."
    )
    fields = {"name": name} | own | choice | stages
    form = build_form(fields, posted(request), files=request.FILES or None)
    examples = []
    if form.is_valid() and form.cleaned_data["examples"]:
        with errors_on(form, "examples"):
            examples = read_examples(uploads_of(request.FILES, "examples")[0])
    if form.is_valid():
        with errors_on(form):
            values = spec_values(form, GenerationSettings) | {"examples": examples}
            if only_documents or form.cleaned_data["from_documents"]:
                values["pipeline"] = spec_values(form, PipelineSettings)
            elif stages.keys() & form.changed_data:
                advice = "tick this to use your settings for documents, or undo them"
                raise SpecError({"from_documents": advice})
            name_given = form.cleaned_data["name"]
            systems.add_model(user_of(request), project, name=name_given, values=values)
            return redirect("systems", project.pk)
    if request.FILES and "examples" not in form.errors:
        # A browser forgets the file, and the system would be added without its examples.
        form.add_error("examples", "Choose the file again.")
    groups = {
        "": ["model", "name"],
        "Prompt": _PROMPT,
        "Decoding": [key for key in own if key not in ("model", *_PROMPT, *_TEXT, *_METHODS)],
        "Cleaning": _TEXT,
        "From documents": list(stages),
        "For models trained with the presets of Yue and Liu": _METHODS,
    }
    intro = "A worker downloads the model and writes a question for every input."
    if only_documents:
        intro = "A worker finds what to ask about in each document, and filters the questions."
    elif systems.holds_documents(project):
        groups[""] = ["model", "name", "from_documents"]
    else:
        groups["From documents"] = ["from_documents", *stages]
    return show(
        request,
        "form",
        project,
        form=form,
        groups=groups,
        section="systems",
        title="Add a model",
        intro=intro,
        submit="Generate",
    )


def _examples_field() -> forms.Field:
    help_text = (
        "A table of a few inputs with good questions, in the columns context, answer and "
        "question. The model is shown them before each input."
    )
    return forms.FileField(label="Examples", help_text=help_text, required=False)


def _documents_field(project: Project) -> forms.Field:
    label = "Treat the inputs as documents with no answers marked"
    help_text = "Find what to ask about, then filter the questions, by the stages below."
    if systems.holds_documents(project):
        label = "Generate from the documents"
        help_text = "This project has both documents and inputs, and a system takes one kind."
    return forms.BooleanField(label=label, help_text=help_text, required=False)


@require_POST
def add_references(request: HttpRequest, pk: int) -> HttpResponseBase:
    return press(request, "add-references", project_for(request, pk))


def system_detail(request: HttpRequest, pk: int) -> HttpResponse:
    system = find(user_of(request), System, pk)
    items = system.items.select_related("input", "passage").order_by("input", "rank")
    status = request.GET.get("status", "")
    return show(
        request,
        "system",
        system.project,
        system=system,
        funnel=systems.funnel_of(system),
        status=status,
        statuses=_STATUSES,
        page=paged(request, items.filter(status=status) if status in _STATUSES else items),
    )


def rename_system(request: HttpRequest, pk: int) -> HttpResponse:
    user = user_of(request)
    system = find(user, System, pk)
    require(user, system.project)
    field = forms.CharField(label="Name", widget=forms.TextInput({"dir": "auto"}))
    form = build_form({"name": field}, posted(request), {"name": system.name})
    if form.is_valid():
        with errors_on(form):
            require_unchanged(request, system.name)
            system_renaming.rename_system(user, system, name=form.cleaned_data["name"])
            return redirect("system", pk)
    return show(
        request,
        "form",
        system.project,
        form=form,
        seen=system.name,
        section="systems",
        title="Rename the system",
        intro="Studies and exports take the new name. Reports that exist keep the old one.",
        submit="Rename",
    )


@require_POST
def system_action(request: HttpRequest, pk: int, action: str) -> HttpResponseBase:
    return press(request, f"{action}-system", find(user_of(request), System, pk))
