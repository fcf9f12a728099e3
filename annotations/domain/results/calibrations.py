"""Learning a metric from a study's ratings: exported to files, and calibrated like any files."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import IO, Any

from django.contrib.auth.models import User
from django.core.files.storage import default_storage
from django.db import transaction

import qgeval
from annotations.domain.accounts.access import NotFound, require
from annotations.domain.database import locked
from annotations.domain.items.model_names import resolve_models
from annotations.domain.jobs import chunks
from annotations.domain.jobs.job_control import create_job
from annotations.domain.jobs.job_folders import publish, workspace
from annotations.domain.rating.derived_results import NOBODY
from annotations.domain.results.export import export_for, has_ratings
from annotations.models import Calibration, Chunk, Job, Project, Role, Study
from qgeval.errors import QgevalError
from qgeval.specs.calibration import FILES, CalibrationSettings, check_features

# The download that holds the tables as XLSX.
WORKBOOKS = "xlsx.zip"
TABLES = [name for name in FILES if name.endswith(".csv")]


@transaction.atomic
def start_calibration(user: User, study: Study, values: Mapping[str, Any]) -> Calibration:
    project = study.project
    require(user, project)
    if study.compares:
        raise QgevalError("A metric is learned from ratings, and this study compares questions.")
    settings = CalibrationSettings.parse({**values, "language": project.language})
    check_features(settings.metrics or ())
    _resolved(project, settings)
    # Under the study's lock, a withdrawal either comes first or finds this calibration.
    if study.preview_of_id or not has_ratings(locked(study)):
        raise QgevalError("No ratings count yet, so there is nothing to learn from.")
    job = create_job(
        project,
        kind=Job.Kind.CALIBRATE,
        title=f"Learn a metric from {study.name}",
        settings=settings.model_dump(mode="json"),
        chunks=[[]],
    )
    return study.calibrations.create(project=project, job=job, name=study.name, raters_read=NOBODY)


def run_calibration(chunk: Chunk) -> None:
    """All is written in the calibration's folder, where a withdrawal finds it."""
    row = Calibration.objects.filter(job=chunk.job_id)
    calibration = row.get()
    if calibration.study is None:
        raise QgevalError("The study has been deleted.")
    settings = _resolved(calibration.project, CalibrationSettings.parse(chunk.job.settings))
    folder = Path(default_storage.path(calibration.folder))
    with workspace(folder) as work:
        export_for(calibration, calibration.study, work)
        learned = qgeval.calibrate(
            work / "ratings.csv",
            items=work / "items.csv",
            out=work / "learned",
            progress=partial(chunks.report_progress, chunk),
            **settings.model_dump(),
        )
        with chunks.finishing(chunk):
            publish(work / "learned")
            row.update(result=learned.findings.model_dump())


def open_file(user: User, calibration: Calibration, name: str) -> IO[bytes]:
    require(user, calibration.project, Role.VIEWER)
    if calibration.result is None or name not in FILES:
        raise NotFound(f"This calibration has no file {name}.")
    return default_storage.open(f"{calibration.folder}/{name}")


def _resolved(project: Project, settings: CalibrationSettings) -> CalibrationSettings:
    return resolve_models(project, settings, settings.models.values())
