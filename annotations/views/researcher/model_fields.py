"""Form fields that name models and metrics."""

from collections.abc import Callable
from typing import Any, get_args

from django import forms
from django.utils.html import format_html

from annotations.domain.items.model_names import learned_metrics, trained_models
from annotations.domain.items.systems import language_of
from annotations.models import Project
from annotations.views.researcher.forms import checkboxes
from qgeval.languages import profile
from qgeval.specs.metrics import CALIBRATED, Role, available_metrics
from qgeval.specs.operator import endpoint_names, model_folders


def offer_models(field: forms.Field, project: Project) -> None:
    """Add to the field's help what may be named besides the hub's models."""
    trained = (f"{one.model_name} ({one.name})" for one in trained_models(project))
    if listed := [*trained, *endpoint_names(), *map(str, model_folders())]:
        field.help_text = f"{field.help_text} Also here: {', '.join(listed)}."


def role_fields(project: Project) -> dict[str, forms.Field]:
    """One for each model that metrics use. What was last learned here is filled in."""
    language = language_of(project)
    trained = trained_models(project).select_related("job")
    latest = {one.job.settings["objective"]: one.model_name for one in trained}
    if learned := learned_metrics(project).last():
        latest[CALIBRATED] = learned.model_name
    return {
        role: forms.CharField(
            label=role.replace("_", " ").capitalize(),
            required=False,
            initial=latest.get(role),
            widget=forms.TextInput({"placeholder": profile(language).models.get(role, "")}),
        )
        for role in get_args(Role)
    }


def chosen_models(form: forms.Form) -> dict[str, str]:
    given = form.cleaned_data
    return {role: given[role] for role in get_args(Role) if given.get(role)}


def metric_field(
    project: Project, offered: Callable[[str], bool] = bool, **options: Any
) -> forms.Field:
    groups: dict[str, list[tuple[str, str]]] = {}
    for name, spec in available_metrics().items():
        if spec.is_defined_for(project.language) and offered(name):
            label = format_html("<b>{}</b> <small>{}</small>", spec.title, spec.description)
            groups.setdefault(spec.group, []).append((name, label))
    return checkboxes("Metrics", groups.items(), **options)
