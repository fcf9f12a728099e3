from typing import Any

from django import forms
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect
from django.views.decorators.http import require_POST

from annotations.domain import large_actions
from annotations.domain.accounts.access import find
from annotations.domain.jobs import job_control
from annotations.domain.training import deletion, trainings
from annotations.models import Role, System, Training
from annotations.views.researcher import handover
from annotations.views.researcher.base import (
    act,
    errors_on,
    paged,
    posted,
    project_for,
    show,
    user_of,
)
from annotations.views.researcher.forms import build_form, left_blank, spec_fields
from annotations.views.researcher.model_fields import chosen_models, offer_models, role_fields
from annotations.views.researcher.stale_forms import require_unchanged
from annotations.views.training_files import curves_download, training_uploads
from qgeval.specs.training import OBJECTIVE_TITLES, TrainingSettings
from qgeval.specs.training_figures import figure_title

_GROUPS = {
    "": ("model", "name", "preset", "objective", "reward", "file"),
    "Validation and test": ("validation", "test", "metrics", "split_seed", "evaluation_size"),
    "Prompt": ("format", "template", "normalize_arabic", "remove_stop_words"),
    "Objective": ("kl_weight", "beta", "cross_entropy_weight", "gamma", "judge"),
    "For the presets of Lopez and Liu": ("questions_per_line", "delimiter", "clue_model"),
}


def training_list(request: HttpRequest, pk: int) -> HttpResponse:
    project = project_for(request, pk)
    rows = project.trainings.select_related("job", "base").defer("seen").order_by("-pk")
    return show(request, "trainings", project, page=paged(request, rows), titles=OBJECTIVE_TITLES)


def new_training(request: HttpRequest, pk: int) -> HttpResponse:
    project = project_for(request, pk, Role.EDITOR)
    flat = (name for name in TrainingSettings.model_fields if name != "reward_models")
    own, roles = left_blank(spec_fields(TrainingSettings, flat)), role_fields(project)
    offer_models(own["model"], project)
    others = {
        "name": forms.CharField(label="Name", required=False),
        "file": _file_field(
            "Pairs of questions",
            "For DPO: a table with the columns context, answer, chosen and rejected. For QPP: one "
            "with question1, question2 and label.",
        ),
        "validation": _file_field(
            "Official validation split", "Without one, a tenth of the data is held out."
        ),
        "test": _file_field(
            "Official test split",
            "Its inputs are added to the project. Without one, a tenth of the data is held out.",
        ),
    }
    form = build_form(own | roles | others, posted(request), files=request.FILES or None)
    if form.is_valid():
        given = form.cleaned_data
        values: dict[str, Any] = {
            name: given[name]
            for name in own
            if given[name] is not False and given[name] not in ("", None)
        }
        values["reward_models"] = chosen_models(form)
        arguments = {"name": given["name"], "values": values}
        files = training_uploads(request.FILES)
        with errors_on(form):
            user = user_of(request)
            return redirect(large_actions.start_training(user, project, arguments, files))
    placed = {name for names in _GROUPS.values() for name in names}
    rest = {
        "Optimisation": [name for name in own if name not in placed],
        "Models of the metrics": list(roles),
    }
    return show(
        request,
        "form",
        project,
        form=form,
        groups=_GROUPS | rest,
        section="trainings",
        title="Train a model",
        intro="It learns from this project's inputs, or from pairs of questions that you give. "
        "It is tested on passages that it has not seen.",
        submit="Train",
    )


def _file_field(label: str, help_text: str) -> forms.Field:
    return forms.FileField(label=label, required=False, help_text=help_text)


def training_detail(request: HttpRequest, pk: int) -> HttpResponse:
    training = find(user_of(request), Training, pk)
    return show(
        request,
        "training",
        training.project,
        training=training,
        curves=trainings.curves_of(training),
        figure_title=figure_title,
        served=job_control.served_queues(),
        own_systems=[system.name for system in deletion.systems_deleted_with(training)],
    )


def training_curves(request: HttpRequest, pk: int) -> HttpResponseBase:
    user = user_of(request)
    return curves_download(user, find(user, Training, pk))


@require_POST
def delete_training(request: HttpRequest, pk: int) -> HttpResponseBase:
    training = find(user_of(request), Training, pk)

    def run() -> HttpResponseBase:
        # A run that has ended since the page was opened has a model and systems to lose.
        require_unchanged(
            request, [system.name for system in deletion.systems_deleted_with(training)]
        )
        return handover.press(request, "delete-training", training)

    return act(request, run, "training", pk)


@require_POST
def compare_variants(request: HttpRequest, pk: int) -> HttpResponseBase:
    user = user_of(request)
    base = find(user, System, pk)

    def compare() -> HttpResponse:
        return redirect("design", trainings.compare_variants(user, base).pk)

    return act(request, compare, "trainings", base.project_id)
