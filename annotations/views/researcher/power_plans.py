"""Planning a draft: how large it must be, what it costs, and filling in the design."""

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect
from django.urls import path
from django.views.decorators.http import require_POST

from annotations.domain import power_plans
from annotations.domain.jobs import job_control
from annotations.models import Role, Study
from annotations.views.researcher.base import act, errors_on, posted, show, study_for, user_of
from annotations.views.researcher.forms import build_form, spec_fields, spec_values
from annotations.views.researcher.stale_forms import require_unchanged
from qgeval.specs.plan import PlanSettings

_GROUPS = {
    "": ("goal", "precision", "budget", "pilot"),
    "More settings": (
        *("criterion", "pair", "power", "metric", "correlation"),
        *("inputs", "raters", "fee", "seed"),
    ),
}
_PAIRWISE_GROUPS = {
    "": ("precision", "budget"),
    "More settings": ("power", "inputs", "raters", "fee", "seed"),
}
_PILOTS_LISTED = 100


def plan_page(request: HttpRequest, pk: int) -> HttpResponse:
    user = user_of(request)
    study = study_for(request, pk, Role.EDITOR if request.method == "POST" else Role.VIEWER)
    if study.state != Study.State.DRAFT:
        return redirect("study", pk)
    plan = power_plans.last_plan(user, study)
    initial = {"goal": study.spec.goal, "precision": study.spec.margin}
    if plan:
        initial = plan.job.settings | {"pilot": plan.pilot_id}
    form = build_form(_fields(study), posted(request), initial)
    if form.is_valid():
        with errors_on(form):
            values = spec_values(form, PlanSettings)
            power_plans.start_plan(user, study, values, form.cleaned_data.get("pilot"))
            return redirect("plan", pk)
    return show(
        request,
        "plan",
        study,
        form=form,
        groups=_PAIRWISE_GROUPS if study.compares else _GROUPS,
        plan=plan,
        is_stale=plan is not None and power_plans.is_stale(plan, study),
        result=power_plans.result_of(plan),
        served=job_control.served_queues(),
    )


@require_POST
def fill_in(request: HttpRequest, pk: int, option: int) -> HttpResponseBase:
    study = study_for(request, pk)

    def run() -> HttpResponse:
        plan = power_plans.last_plan(user_of(request), study)
        require_unchanged(request, plan and plan.job_id)
        power_plans.apply_plan(user_of(request), study, option)
        messages.success(request, "The plan's goal, sample and workloads are filled in.")
        return redirect("design", pk)

    return act(request, run, "plan", pk)


def _fields(study: Study) -> dict[str, forms.Field]:
    fields = spec_fields(PlanSettings)
    fields["budget"].label = f"Budget in {study.spec.recruiting.currency}"
    if study.compares:
        fields["precision"].label = "Difference in win rate"
        fields["precision"].help_text = (
            "Such as 0.2, for one system winning 60% against the other's 40%. "
            "Leave empty to learn what the budget or the inputs allow."
        )
        return {name: fields[name] for names in _PAIRWISE_GROUPS.values() for name in names}
    fields["pair"].help_text += " One a line."
    fields["pair"].widget.attrs["rows"] = 2
    fields["criterion"] = forms.ChoiceField(
        label="Criterion",
        help_text="Otherwise the one whose ratings vary most, or those that decide the best.",
        required=False,
        choices=[("", "Automatic"), *((one.name, one.title) for one in study.spec.criteria)],
    )
    pilots = power_plans.pilots_for(study).values_list("pk", "name")[:_PILOTS_LISTED]
    fields["pilot"] = forms.TypedChoiceField(
        label="Pilot",
        help_text="An earlier or imported study, to learn how much ratings vary.",
        required=False,
        choices=[("", "None: use defaults"), *pilots],
        coerce=int,
        empty_value=None,
    )
    return fields


urlpatterns = [
    path("studies/<int:pk>/plan/", plan_page, name="plan"),
    path("studies/<int:pk>/plan/<int:option>/", fill_in, name="apply-plan"),
]
