"""Learning a metric from a study's responses: exported to files, and calibrated like any files."""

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
from annotations.domain.rating.responses import criteria_by_name
from annotations.domain.results.export import export_for, has_ratings, responses_file
from annotations.models import Calibration, Chunk, Job, Project, Role, Study
from qgeval.errors import QgevalError
from qgeval.responses.categories import CategoryCriterion
from qgeval.responses.numeric import NumericCriterion
from qgeval.specs.base import SpecError
from qgeval.specs.calibration import FILES, CalibrationSettings, check_features
from qgeval.tables.good_categories import good_categories

# The download that holds the tables as XLSX.
WORKBOOKS = "xlsx.zip"
TABLES = [name for name in FILES if name.endswith(".csv")]


@transaction.atomic
def start_calibration(user: User, study: Study, values: Mapping[str, Any]) -> Calibration:
    project = study.project
    require(user, project)
    settings = CalibrationSettings.parse({**values, "language": project.language})
    check_features(settings.metrics or ())
    _check_learnable(study, settings)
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


def choices_of(study: Study) -> dict[str, CategoryCriterion]:
    criteria = criteria_by_name(study).items()
    return {name: one for name, one in criteria if isinstance(one, CategoryCriterion)}


def has_numbers(study: Study) -> bool:
    """Whether there is something to learn without naming a good category."""
    if study.compares:
        return True
    if study.state == Study.State.IMPORTED:
        return study.imported_responses.exclude(criterion__in=criteria_by_name(study)).exists()
    return any(isinstance(one, NumericCriterion) for one in study.spec.criteria)


def _check_learnable(study: Study, settings: CalibrationSettings) -> None:
    choices = choices_of(study)
    if good_categories(settings.good_categories, choices) or has_numbers(study):
        return
    if choices:
        raise SpecError({"good": "name a category that is good, so that the metric can predict it"})
    raise QgevalError("A metric is learned from ratings, choices or comparisons. This has none.")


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
            work / responses_file(calibration.study),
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
