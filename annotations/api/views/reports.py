"""Reports."""

from django.http import HttpResponseBase
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from annotations.api.base import ObjectView, ObjectViewSet
from annotations.api.permissions import IsViewer
from annotations.domain.descriptions import (
    ReportData,
    describe_report,
)
from annotations.domain.jobs import job_control
from annotations.domain.rating import derived_results
from annotations.domain.results import reports
from annotations.models import (
    Report,
    Study,
)
from annotations.views.transfers import (
    report_download,
)
from qgeval.specs.report import ReportSettings

ReportChoices = dict[str, list[str]]


class StudyReportsViewSet(ObjectViewSet[Study]):
    model = Study
    permission_classes = [IsViewer]

    @extend_schema(responses=ReportData)
    def list(self, request: Request, pk: int) -> Response:
        page = self.get_page(self.get_object().reports.select_related("job").order_by("-pk"))
        served = job_control.served_queues()
        return self.get_paginated_response([describe_report(report, served) for report in page])

    @extend_schema(request=ReportSettings, responses={202: ReportData})
    def create(self, request: Request, pk: int) -> Response:
        report = reports.start_report(self.user, self.get_object(), request.data)
        return Response(describe_report(report), status=202)

    @extend_schema(responses=ReportChoices)
    @action(detail=False)
    def choices(self, request: Request, pk: int) -> Response:
        """What a report's settings may name for this study."""
        return Response(reports.report_choices(self.get_object()))


class ReportViewSet(ObjectViewSet[Report]):
    model = Report

    @extend_schema(responses=ReportData)
    def retrieve(self, request: Request, pk: int) -> Response:
        return Response(describe_report(self.get_object()))

    @extend_schema(responses={204: None})
    def destroy(self, request: Request, pk: int) -> Response:
        derived_results.delete_report(self.user, self.get_object())
        return Response(status=204)


class ReportFileView(ObjectView[Report]):
    model = Report

    @extend_schema(operation_id="reports_file_retrieve", responses={(200, "*/*"): OpenApiTypes.ANY})
    def get(self, request: Request, pk: int, name: str) -> HttpResponseBase:
        """One of the report's `files`; or `latex.zip`, or `report.zip` for them all."""
        return report_download(self.user, self.get_object(), name)
