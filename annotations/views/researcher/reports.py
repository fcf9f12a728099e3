"""Making, reading and downloading a study's reports, and exporting its data."""

from functools import partial

from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect
from django.urls import path
from django.views.decorators.http import require_POST

from annotations.domain.accounts.access import find
from annotations.domain.items.importing.rater_addresses import addresses_for, holds_addresses
from annotations.domain.jobs import job_control
from annotations.domain.rating import derived_results
from annotations.domain.results import export, reports
from annotations.models import Report, Study
from annotations.views.researcher.base import act, errors_on, posted, show, study_for, user_of
from annotations.views.researcher.forms import (
    Lines,
    build_form,
    checkboxes,
    spec_fields,
    spec_values,
)
from annotations.views.transfers import (
    datasheet_download,
    download_of,
    export_download,
    report_download,
)
from qgeval.specs.report import FOR_JUDGEMENTS, FORMATS, ReportSettings

_STATISTICS = (
    *("coefficient", "resamples", "seed"),
    *("resample_systems", "all_metric_pairs", "mixed_model", "rater_type"),
)
_WORDING = ("item_noun",)
_DIRECTIONS = ("lower_is_better", "higher_is_better")
_LISTED = 20


def report_list(request: HttpRequest, pk: int) -> HttpResponse:
    study = study_for(request, pk)
    choices = reports.report_choices(study)
    picks = {
        "metrics": ("Metrics", "With none ticked, all are used."),
        "judges": (
            "Test as raters",
            "Could these replace a rater? qgeval's own model judges are always tested.",
        ),
        "combine_with": (
            "Combine the ratings with",
            "Scores of the unrated questions can narrow the intervals. Tick one for all criteria, "
            "or one for each. With none ticked, a learned metric or judge is used.",
        ),
        "slice_by": ("Slice by", "Repeats the analysis within each group."),
        "exclude_raters": ("Leave out raters", "For this report only; it shows what that changes."),
    }
    fields = {
        name: checkboxes(label, [(one, one) for one in choices[name]], help_text=text)
        for name, (label, text) in picks.items()
        if choices[name]
    }
    for field in fields.values():
        field.widget.attrs["class"] = "inline"
    fields.setdefault(
        "exclude_raters", Lines(label="Leave out raters", help_text="One a line.", required=False)
    )
    statistics = list(_STATISTICS)
    if study.state == Study.State.IMPORTED and choices["combine_with"]:
        statistics.append("random_sample")
    if reports.may_be_adjudicated(study):
        statistics.append("original_responses")
    if study.compares:
        fields = {name: field for name, field in fields.items() if name in FOR_JUDGEMENTS}
        statistics = [name for name in statistics if name in FOR_JUDGEMENTS]
    directions = _DIRECTIONS if study.state == Study.State.IMPORTED and not study.compares else ()
    groups = {
        "Metrics and raters" if study.compares else "Metrics, slices and raters": list(fields),
        "Which way is better": directions,
        "Statistics": statistics,
        "Wording": _WORDING,
    }
    earlier = list(study.reports.select_related("job").order_by("-pk")[:_LISTED])
    # Raters are left out of one report only. The other choices carry over.
    last = earlier[0].job.settings | {"exclude_raters": []} if earlier else {}
    fields |= spec_fields(ReportSettings, (*directions, *statistics, *_WORDING))
    form = build_form(fields, posted(request), last)
    if form.is_valid():
        values = spec_values(form, ReportSettings) | {"formats": FORMATS}
        with errors_on(form):
            return redirect("report", reports.start_report(user_of(request), study, values).pk)
    ready = export.has_ratings(study)
    listed = {report: _choices_of(report) for report in earlier}
    return show(
        request,
        "reports",
        study,
        form=form,
        groups=groups,
        carried_over=ReportSettings.parse(last).departures(),
        reports=listed,
        ready=ready,
        addresses=addresses_for(user_of(request), study),
    )


def report_detail(request: HttpRequest, pk: int) -> HttpResponse:
    report = find(user_of(request), Report, pk)
    return show(
        request,
        "report",
        report.study,
        report=report,
        choices=_choices_of(report),
        holds_addresses=holds_addresses(report),
        served=job_control.served_queues(),
        has_page=reports.has_page(report),
    )


def _choices_of(report: Report) -> list[str]:
    return ReportSettings.parse(report.job.settings).departures()


def report_file(request: HttpRequest, pk: int, name: str) -> HttpResponseBase:
    report = find(user_of(request), Report, pk)
    return report_download(user_of(request), report, name, inline="inline" in request.GET)


def export_study(request: HttpRequest, pk: int) -> HttpResponseBase:
    study = study_for(request, pk)
    return act(
        request, lambda: export_download(user_of(request), study, download_of(request)), "study", pk
    )


@require_POST
def delete_report(request: HttpRequest, pk: int) -> HttpResponseBase:
    report = find(user_of(request), Report, pk)
    delete = partial(derived_results.delete_report, user_of(request), report)
    return act(request, delete, "reports", report.study_id)


def datasheet(request: HttpRequest, pk: int) -> HttpResponseBase:
    download = partial(datasheet_download, user_of(request), study_for(request, pk))
    return act(request, download, "study", pk)


urlpatterns = [
    path("studies/<int:pk>/datasheet/", datasheet, name="datasheet"),
    path("reports/<int:pk>/delete/", delete_report, name="report-delete"),
]
