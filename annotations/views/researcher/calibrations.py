"""Learning a metric from a study's responses, and reading how well it does."""

from django import forms
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect
from django.urls import path

from annotations.domain.accounts.access import find
from annotations.domain.jobs import job_control
from annotations.domain.results import calibrations, export
from annotations.models import Calibration, Study
from annotations.views.researcher.base import errors_on, posted, show, study_for, user_of
from annotations.views.researcher.forms import build_form, checkboxes, spec_fields, spec_values
from annotations.views.researcher.model_fields import chosen_models, metric_field, role_fields
from annotations.views.transfers import calibration_download
from qgeval.reports.wording import spoken
from qgeval.specs.calibration import DEFAULT_METRICS, FILES, CalibrationSettings, is_feature
from qgeval.specs.metrics import CALIBRATED

_TESTING = ("transfer", "folds", "seed")
_LISTED = 20


def calibration_list(request: HttpRequest, pk: int) -> HttpResponse:
    study = study_for(request, pk)
    metrics = metric_field(study.project, is_feature, initial=DEFAULT_METRICS)
    metrics.help_text = "With none ticked, it learns from text features alone."
    models = role_fields(study.project)
    del models[CALIBRATED]
    good = _good_fields(study)
    fields = {**good, "metrics": metrics, **models, **spec_fields(CalibrationSettings, _TESTING)}
    form = build_form(fields, posted(request))
    if form.is_valid():
        values = spec_values(form, CalibrationSettings) | {"models": chosen_models(form)}
        # The defaults do without a model that cannot be downloaded; a choice does not.
        if set(values["metrics"]) == set(DEFAULT_METRICS):
            del values["metrics"]
        with errors_on(form):
            started = calibrations.start_calibration(user_of(request), study, values)
            return redirect("calibration", started.pk)
    return show(
        request,
        "calibrations",
        study,
        form=form,
        groups={
            "": [*good],
            "Metrics to learn from": ["metrics"],
            "Other models": [*models],
            "Test": _TESTING,
        },
        learnable=bool(good) or calibrations.has_numbers(study),
        earlier=list(study.calibrations.select_related("job").order_by("-pk")[:_LISTED]),
        ready=export.has_ratings(study),
    )


def _good_fields(study: Study) -> dict[str, forms.Field]:
    """Empty unless the study has choices."""
    groups = [
        (spoken(name).capitalize(), [(f"{name}={label}", label) for label in one.options.values()])
        for name, one in calibrations.choices_of(study).items()
    ]
    help_text = (
        "The metric predicts how many raters would choose a category that you tick. A criterion "
        "without a tick is left out."
    )
    field = checkboxes("Which categories are good?", groups, help_text=help_text)
    return {"good": field} if groups else {}


def calibration_detail(request: HttpRequest, pk: int) -> HttpResponse:
    found = find(user_of(request), Calibration, pk)
    place, served = found.study or found.project, job_control.served_queues()
    return show(request, "calibration", place, calibration=found, files=FILES, served=served)


def calibration_file(request: HttpRequest, pk: int, name: str) -> HttpResponseBase:
    user = user_of(request)
    return calibration_download(user, find(user, Calibration, pk), name)


urlpatterns = [
    path("studies/<int:pk>/calibrations/", calibration_list, name="calibrations"),
    path("calibrations/<int:pk>/", calibration_detail, name="calibration"),
    path("calibrations/<int:pk>/<path:name>", calibration_file, name="calibration-file"),
]
