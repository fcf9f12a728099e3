"""Reports and datasheets."""

from django.http import FileResponse, HttpResponseBase

from annotations.api.calls import Call, Page
from annotations.api.operations import Routes
from annotations.domain.descriptions import ReportData, describe_report
from annotations.domain.jobs import job_control
from annotations.domain.rating import derived_results
from annotations.domain.results import reports
from annotations.models import Report, Role, Study
from annotations.views.transfers import datasheet_download, report_download
from qgeval.specs.report import ReportSettings

route = Routes("Reports")


@route("GET studies/<int:pk>/reports/")
def list_reports(call: Call, study: Study) -> Page[ReportData]:
    rows, served = study.reports.select_related("job").order_by("-pk"), job_control.served_queues()
    return call.page_of_each(rows, lambda one: describe_report(one, served))


@route("POST studies/<int:pk>/reports/", Role.VIEWER, body=ReportSettings, status=202)
def start_report(call: Call, study: Study) -> ReportData:
    return describe_report(reports.start_report(call.user, study, call.body))


@route("GET studies/<int:pk>/reports/choices/")
def get_report_choices(call: Call, study: Study) -> dict[str, list[str]]:
    """What a report's settings may name for this study."""
    return reports.report_choices(study)


@route("GET reports/<int:pk>/")
def get_report(call: Call, report: Report) -> ReportData:
    return describe_report(report)


@route("DELETE reports/<int:pk>/")
def delete_report(call: Call, report: Report) -> None:
    derived_results.delete_report(call.user, report)


@route("GET reports/<int:pk>/<path:name>", media="*/*")
def download_report_file(call: Call, report: Report, name: str) -> HttpResponseBase:
    """One of the report's `files`."""
    return report_download(call.user, report, name)


@route("GET studies/<int:pk>/datasheet/", media="application/zip")
def download_datasheet(call: Call, study: Study) -> FileResponse:
    """The Human Evaluation Datasheet, from the study's design."""
    return datasheet_download(call.user, study)
