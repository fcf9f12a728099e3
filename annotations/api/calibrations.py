"""Metrics that are learned from a study's ratings."""

from typing import Annotated, Any

from django.http import FileResponse
from typing_extensions import TypedDict

from annotations.api.calls import Call, Page
from annotations.api.operations import Routes
from annotations.domain.descriptions import Data, JobData, describe_job, shaped
from annotations.domain.jobs import job_control
from annotations.domain.results import calibrations
from annotations.models import Study
from annotations.models.training import Calibration
from annotations.views.transfers import calibration_download
from qgeval.specs.calibration import FILES, CalibrationSettings, Findings

route = Routes("Calibration")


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


@route("GET studies/<int:pk>/calibrations/")
def list_calibrations(call: Call, study: Study) -> Page[CalibrationData]:
    rows, served = (
        study.calibrations.select_related("job").order_by("-pk"),
        job_control.served_queues(),
    )
    return call.page_of_each(rows, lambda one: _describe(one, served))


@route("POST studies/<int:pk>/calibrations/", body=CalibrationSettings, status=202)
def start_calibration(call: Call, study: Study) -> CalibrationData:
    """The language is always the project's."""
    return _describe(calibrations.start_calibration(call.user, study, call.body))


@route("GET calibrations/<int:pk>/")
def get_calibration(call: Call, calibration: Calibration) -> CalibrationData:
    return _describe(calibration)


@route("GET calibrations/<int:pk>/<path:name>", media="*/*")
def download_calibration_file(call: Call, calibration: Calibration, name: str) -> FileResponse:
    return calibration_download(call.user, calibration, name)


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
