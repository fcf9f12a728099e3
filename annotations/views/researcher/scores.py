from functools import partial
from typing import Any

from django import forms
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.urls import path
from django.views.decorators.http import require_POST

from annotations.domain.items import scores
from annotations.domain.items.judge_answers import answer_counts
from annotations.domain.jobs import job_control
from annotations.domain.results import comparisons
from annotations.domain.studies.lifecycle import studies_of
from annotations.models import Job, Role, Study
from annotations.views.researcher import handover
from annotations.views.researcher.base import act, errors_on, posted, project_for, show, user_of
from annotations.views.researcher.forms import build_form, spec_fields, spec_values
from annotations.views.researcher.model_fields import chosen_models, metric_field, role_fields
from annotations.views.transfers import comparison_download
from qgeval.specs.judge import JudgeSettings
from qgeval.specs.scoring import ScoringSettings

_PRESELECTED = ("bleu4", "chrf", "rouge_l")
_JUDGE_OPTIONS = (
    "judge_rationale",
    "judge_weighted",
    "judge_together",
    "judge_pairs",
    "judge_prompt",
)


def score_list(request: HttpRequest, pk: int) -> HttpResponse:
    project = project_for(request, pk)
    comparison = comparisons.current_comparison(project)
    return show(
        request,
        "scores",
        project,
        summary=scores.score_summary(project),
        judged=answer_counts(project),
        comparison=comparison,
        overview=comparison.overview() if comparison and comparison.files else None,
        systems=project.systems.order_by("pk"),
        jobs=job_control.open_jobs(project, Job.Kind.SCORE),
        served=job_control.served_queues(),
    )


@require_POST
def compare(request: HttpRequest, pk: int) -> HttpResponseBase:
    start = partial(comparisons.start_comparison, user_of(request), project_for(request, pk))
    return act(request, start, "scores", pk)


def comparison_file(request: HttpRequest, pk: int, name: str) -> HttpResponseBase:
    project, inline = project_for(request, pk), "inline" in request.GET
    download = partial(comparison_download, user_of(request), project, name, inline=inline)
    return act(request, download, "scores", pk)


def start_scoring(request: HttpRequest, pk: int) -> HttpResponse:
    project = project_for(request, pk, Role.EDITOR)
    models = role_fields(project)
    designed = studies_of(project).exclude(state=Study.State.IMPORTED)
    study = forms.TypedChoiceField(
        label="Criteria",
        required=False,
        coerce=int,
        choices=[("", "The standard five"), *designed.values_list("pk", "name")],
        help_text="The judge is shown and asked what this study's raters are.",
    )
    options = spec_fields(JudgeSettings, _JUDGE_OPTIONS)
    options["judge_prompt"].widget = forms.Textarea({"rows": 5, "dir": "auto"})
    judge = {**spec_fields(JudgeSettings, ["judge"]), "study": study, **options}
    metrics = metric_field(project, initial=_PRESELECTED, required=True)
    speed = spec_fields(ScoringSettings, ["precision"])
    form = build_form({"metrics": metrics, **models, **speed, **judge}, posted(request))
    cost = None
    if form.is_valid():
        given = form.cleaned_data
        # Whoever names a judge wants it, whether or not they ticked it above.
        chosen = [*given["metrics"], "judge"] if given["judge"] else given["metrics"]
        values: dict[str, Any] = {
            "metrics": chosen,
            "models": chosen_models(form),
            "precision": given["precision"] or "float32",
            **spec_values(form, JudgeSettings),
        }
        if given["study"]:
            values["study"] = given["study"]
        with errors_on(form):
            if "judge" in chosen:
                cost = scores.judge_cost(user_of(request), project, values)
            if cost is None or request.POST.get("confirmed") == str(cost):
                return handover.start(request, "score", project, values=values)
    groups = {"": ["metrics"], "Other models": [*models, *speed], "Model judge": list(judge)}
    return show(request, "scoring", project, form=form, groups=groups, cost=cost)


@require_POST
def delete_metric(request: HttpRequest, pk: int) -> HttpResponseBase:
    project, name = project_for(request, pk), request.POST.get("name", "")
    return handover.press(request, "delete-metric", project, name=name)


urlpatterns = [
    path("projects/<int:pk>/comparison/", compare, name="compare"),
    path("projects/<int:pk>/comparison/<path:name>", comparison_file, name="comparison-file"),
]
