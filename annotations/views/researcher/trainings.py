from typing import Any

from django import forms
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect
from django.views.decorators.http import require_POST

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
from annotations.views.transfers import uploads_of
from qgeval.specs.training import OBJECTIVE_TITLES, TrainingSettings

_GROUPS = {
    "": ("model", "name", "preset", "objective", "reward"),
    "Prompt": ("format", "template", "normalize_arabic", "remove_stop_words"),
    "Objective": ("cross_entropy_weight", "gamma", "judge", "file"),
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
        "file": forms.FileField(label="Question pairs", required=False, help_text="For QPP."),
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
        pairs = next(iter(uploads_of(request.FILES)), None)
        with errors_on(form):
            if pairs is None:
                return handover.start(request, "train", project, name=given["name"], values=values)
            training = trainings.start_training(
                user_of(request), project, name=given["name"], values=values, pairs=pairs
            )
            return redirect("training", training.pk)
    placed = {name for names in _GROUPS.values() for name in names}
    rest = {
        "Optimisation": [name for name in own if name not in placed],
        "Reward models": list(roles),
    }
    return show(
        request,
        "form",
        project,
        form=form,
        groups=_GROUPS | rest,
        section="trainings",
        title="Train a model",
        intro="It learns from this project's inputs, of which a tenth is held out for the test.",
        submit="Train",
    )


def training_detail(request: HttpRequest, pk: int) -> HttpResponse:
    training = find(user_of(request), Training, pk)
    return show(
        request,
        "training",
        training.project,
        training=training,
        curves=trainings.curves_of(training),
        served=job_control.served_queues(),
        own_systems=[system.name for system in deletion.systems_deleted_with(training)],
    )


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
