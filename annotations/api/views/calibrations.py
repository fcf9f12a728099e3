"""Metrics that are learned from a study's ratings."""

from typing import Annotated, Any

from django.http import HttpResponseBase
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response
from typing_extensions import TypedDict

from annotations.api.base import ObjectView, ObjectViewSet
from annotations.api.parsers import split_off
from annotations.domain.descriptions import (
    Data,
    JobData,
    describe_job,
    shaped,
)
from annotations.domain.jobs import job_control
from annotations.domain.results import calibrations
from annotations.models import (
    Calibration,
    Study,
)
from annotations.views.transfers import (
    calibration_download,
)
from qgeval.specs.base import Language, Spec
from qgeval.specs.calibration import FILES, CalibrationSettings, Findings


class UnusedLanguage(Spec):
    language: Language = "en"


class CalibrationData(TypedDict):
    """To score with it, give `model` as the model for the metric `calibrated`."""

    id: int
    study: int | None
    model: str
    settings: Annotated[Data, shaped(CalibrationSettings)]
    job: JobData
    result: Annotated[Any, shaped(Findings | None)]
    files: list[str]
    outdated: bool


class StudyCalibrationsViewSet(ObjectViewSet[Study]):
    model = Study

    @extend_schema(responses=CalibrationData)
    def list(self, request: Request, pk: int) -> Response:
        page = self.get_page(self.get_object().calibrations.select_related("job").order_by("-pk"))
        served = job_control.served_queues()
        return self.get_paginated_response([_describe(one, served) for one in page])

    @extend_schema(request=CalibrationSettings, responses={202: CalibrationData})
    def create(self, request: Request, pk: int) -> Response:
        """The language is always the project's."""
        study = self.get_object()
        _, settings = split_off(UnusedLanguage, request.data)
        calibration = calibrations.start_calibration(self.user, study, settings)
        return Response(_describe(calibration), status=202)


class CalibrationViewSet(ObjectViewSet[Calibration]):
    model = Calibration

    @extend_schema(responses=CalibrationData)
    def retrieve(self, request: Request, pk: int) -> Response:
        return Response(_describe(self.get_object()))


class CalibrationFileView(ObjectView[Calibration]):
    model = Calibration

    @extend_schema(
        operation_id="calibrations_file_retrieve", responses={(200, "*/*"): OpenApiTypes.ANY}
    )
    def get(self, request: Request, pk: int, name: str) -> HttpResponseBase:
        """One of the calibration's `files`."""
        return calibration_download(self.user, self.get_object(), name)


def _describe(calibration: Calibration, served: set[str] | None = None) -> CalibrationData:
    return CalibrationData(
        id=calibration.pk,
        study=calibration.study_id,
        model=calibration.model_name,
        settings=calibration.job.settings,
        job=describe_job(calibration.job, served),
        result=calibration.result,
        files=list(FILES) if calibration.result else [],
        outdated=calibration.outdated,
    )
