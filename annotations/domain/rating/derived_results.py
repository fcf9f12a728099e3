"""Reports and learned metrics hold a study's ratings, so they are outdated or erased with them."""

from django.contrib.auth.models import User
from django.db import transaction

from annotations.domain.accounts.access import require
from annotations.domain.database import locked
from annotations.domain.jobs.job_folders import erase
from annotations.models import Calibration, Rater, Report, Step


@transaction.atomic
def delete_report(user: User, report: Report) -> None:
    require(user, locked(report.study).project)
    _erase_files(report)
    report.job.delete()


def outdate_reports(study_id: int) -> None:
    """The metrics learned from the study go with its reports."""
    for model in (Report, Calibration):
        model.objects.filter(study=study_id).update(outdated=True)


def erase_reports(rater: Rater) -> None:
    """Call before a rater's work is erased. Reports and learned metrics hold their ratings."""
    if Step.objects.filter(assignment__rater=rater, ratings__isnull=False).exists():
        for report in Report.objects.filter(study=rater.study_id).select_related("job"):
            _erase_files(report)
        erase_calibrations(rater.study_id)


def _erase_files(report: Report) -> None:
    # The job may be finishing, and its folder may be newer than this row.
    locked(report.job)
    report.refresh_from_db()
    erase(report.job, report.folder)
    Report.objects.filter(pk=report.pk).update(files=[], outdated=True)


def erase_calibrations(study_id: int) -> None:
    """Their trees and predictions hold the study's ratings, in a small study almost one by one."""
    for calibration in Calibration.objects.filter(study=study_id).select_related("job"):
        erase(calibration.job, calibration.folder)
    Calibration.objects.filter(study=study_id).update(result=None, outdated=True)
