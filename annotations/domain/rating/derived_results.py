"""Reports and learned metrics hold a study's ratings, so they are outdated or erased with them."""

from datetime import datetime

from django.contrib.auth.models import User
from django.core.files.storage import default_storage
from django.db import transaction

from annotations.domain.accounts.access import require
from annotations.domain.database import locked
from annotations.domain.jobs.job_folders import erase
from annotations.models import Assignment, Calibration, Job, Report
from qgeval.specs.calibration import FILES

# The one file of a report that also holds the ratings that do not count.
_BUNDLE = "bundle.zip"


@transaction.atomic
def delete_report(user: User, report: Report) -> None:
    require(user, locked(report.study).project)
    _lock(report)
    _erase_report(report)
    report.job.delete()


def outdate_reports(study_id: int) -> None:
    """The metrics learned from the study go with its reports."""
    for model in (Report, Calibration):
        model.objects.filter(study=study_id).update(outdated=True)


def erase_results_holding(assignment: Assignment) -> None:
    """Call before a rater's work is erased. Results that hold none of it stay."""
    rater = assignment.rater
    first_step = assignment.steps.exclude(answered_at=None).order_by("answered_at").first()
    if first_step is None or first_step.answered_at is None:
        return
    for report in Report.objects.filter(study=rater.study_id).select_related("job"):
        _lock(report)
        has_read_them = _may_have_read_since(report, first_step.answered_at)
        # A report names those who are excluded, and gives the reason.
        if _may_count_in(report, assignment) or (has_read_them and assignment.decisions):
            _erase_report(report)
        elif has_read_them:
            _erase_raw_ratings(report)
    for calibration in Calibration.objects.filter(study=rater.study_id).select_related("job"):
        _lock(calibration)
        # A job that broke off may have left all the study's ratings in its folder.
        broke_off = calibration.job.state in (Job.State.FAILED, Job.State.CANCELLED)
        if _may_count_in(calibration, assignment) or broke_off:
            _erase_calibration(calibration)


def _lock(result: Report | Calibration) -> None:
    # The job may be finishing, and its folder may be newer than this row.
    locked(result.job)
    result.refresh_from_db()


def _may_count_in(result: Report | Calibration, assignment: Assignment) -> bool:
    finished_at = assignment.rater.finished_at
    # Whatever stops a finished rater from counting marks the results made until then as outdated.
    if finished_at is None or (assignment.released and not result.outdated):
        return False
    return result.job.is_active or _may_have_read_since(result, finished_at)


def _may_have_read_since(result: Report | Calibration, moment: datetime) -> bool:
    """A job reads the ratings before it writes its files, so their time is the latest possible."""
    if result.job.state != Job.State.DONE:
        return result.job.state != Job.State.QUEUED
    names = result.files if isinstance(result, Report) else FILES
    paths = (f"{result.folder}/{name}" for name in names)
    stored = filter(default_storage.exists, paths)
    return any(default_storage.get_modified_time(path) >= moment for path in stored)


def _erase_report(report: Report) -> None:
    erase(report.job, report.folder)
    Report.objects.filter(pk=report.pk).update(files=[], outdated=True)


def _erase_raw_ratings(report: Report) -> None:
    kept = [name for name in report.files if name != _BUNDLE]
    if not kept:
        # A report that is not done has all the ratings in its working folder.
        _erase_report(report)
        return
    default_storage.delete(f"{report.folder}/{_BUNDLE}")
    Report.objects.filter(pk=report.pk).update(files=kept)


def _erase_calibration(calibration: Calibration) -> None:
    """Its trees and predictions hold the study's ratings, in a small study almost one by one."""
    erase(calibration.job, calibration.folder)
    Calibration.objects.filter(pk=calibration.pk).update(result=None, outdated=True)
