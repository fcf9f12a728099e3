"""What is made from a study's ratings is outdated or erased with them."""

from typing import TypeVar

from django.contrib.auth.models import User
from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet
from typing_extensions import TypedDict

from annotations.domain.accounts.access import require
from annotations.domain.database import locked
from annotations.domain.jobs.job_folders import erase
from annotations.domain.rating import places
from annotations.models import Assignment, Calibration, Job, Release, Report, Step, Training

Result = TypeVar("Result", Report, Calibration, Training)

# The one file of a report that also holds the ratings that do not count.
_BUNDLE = "bundle.zip"


class RatersRead(TypedDict):
    """Whose data a job was given, by the raters' numbers, which outlast an import or a restore."""

    counting: list[int]
    excluded: list[int]
    with_ratings: list[int]


NOBODY = RatersRead(counting=[], excluded=[], with_ratings=[])


def raters_in_export(study_id: int) -> RatersRead:
    """Call in the snapshot in which the study is exported."""
    everyone = Assignment.objects.filter(rater__study=study_id)
    answered = Step.objects.filter(assignment=OuterRef("pk"), answered_at__isnull=False)
    return RatersRead(
        counting=_numbers(places.counting(study_id)),
        excluded=_numbers(everyone.filter(released=Release.EXCLUDED)),
        with_ratings=_numbers(everyone.filter(Exists(answered))),
    )


@transaction.atomic
def delete_report(user: User, report: Report) -> None:
    require(user, locked(report.study).project)
    _erase_report(_locked_with_job(report))
    report.job.delete()


def outdate_reports(study_id: int) -> None:
    """The metrics and models learned from the study go with its reports."""
    for model in (Report, Calibration, Training):
        model.objects.filter(study=study_id).update(outdated=True)


def erase_results_holding(assignment: Assignment) -> None:
    """Call before a rater's work is erased. Results that hold none of it stay."""
    rater = assignment.rater
    if_unknown = _at_most_read(assignment)
    for report in map(_locked_with_job, Report.objects.filter(study=rater.study_id)):
        read = report.raters_read or if_unknown
        # A report names those who are excluded, and gives the reason.
        if rater.number in read["counting"] + read["excluded"] or _broke_off(report):
            _erase_report(report)
        elif rater.number in read["with_ratings"]:
            _erase_raw_ratings(report)
    for calibration in map(_locked_with_job, Calibration.objects.filter(study=rater.study_id)):
        read = calibration.raters_read or if_unknown
        if rater.number in read["counting"] or _broke_off(calibration):
            _erase_calibration(calibration)
    for training in map(_locked_with_job, Training.objects.filter(study=rater.study_id)):
        if rater.number in (training.raters_read or if_unknown)["counting"]:
            _erase_pairs(training)


def _numbers(assignments: QuerySet[Assignment]) -> list[int]:
    return sorted(assignments.values_list("rater__number", flat=True))


def _at_most_read(assignment: Assignment) -> RatersRead:
    """All that a job can have read of this rater, at any time."""
    own = [assignment.rater.number]
    return RatersRead(
        counting=own if assignment.rater.finished_at or assignment.answered else [],
        excluded=own if assignment.decisions else [],
        with_ratings=own if assignment.cursor > 1 else [],
    )


def _locked_with_job(result: Result) -> Result:
    """As it is now. Its job can neither begin to read nor finish until the transaction ends."""
    locked(result.job)
    return locked(result)


def _broke_off(result: Report | Calibration) -> bool:
    """Such a job may have left the study's whole export in its folder."""
    has_begun = result.raters_read != NOBODY
    return has_begun and result.job.state not in (Job.State.RUNNING, Job.State.DONE)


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


def _erase_pairs(training: Training) -> None:
    """A finished model stays, since another study may be rating its questions."""
    if training.result is None:
        erase(training.job, training.folder)
        training.points.all().delete()
    default_storage.delete(training.given_file)
    Training.objects.filter(pk=training.pk).update(outdated=True, rater_withdrew=True)
